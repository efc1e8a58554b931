"""SigLIP's two towers (Zhai et al. 2023), as functions of the weights in a safetensors file.

transformers has the same model, and the tests compare the two. But its loader swaps torch's default dtype and
initialisers for the whole process, which is not safe on a thread beside a sampler, and its API differs between the
versions that ComfyUI brings. Here the file is only mapped, so a tower that is not used takes no memory.
"""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from .vectors import Rows

# What config.json leaves out is at these values.
_DEFAULTS = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}


class Tower:
    def __init__(self, folder: Path, name: str, between_layers: Callable[[], None]) -> None:
        """`name` is "vision" or "text"."""
        self._between_layers = between_layers
        self._config = _DEFAULTS | json.loads((folder / "config.json").read_bytes())[f"{name}_config"]
        prefix, weights = f"{name}_model.", load_file(folder / "model.safetensors", "cpu")
        self._weights = {key.removeprefix(prefix): value for key, value in weights.items() if key.startswith(prefix)}
        self.positions = len(self._weights["embeddings.position_embedding.weight"])

    @property
    def side(self) -> int:
        """Of the square pictures that the vision tower takes."""
        return round(self.positions**0.5) * self._weights["embeddings.patch_embedding.weight"].shape[-1]

    def see(self, pictures: NDArray[np.uint8]) -> tuple[Rows, Rows]:
        """The embeddings of RGB pictures, and the mean of their patches three quarters of the way up the tower."""
        pixels = torch.from_numpy(pictures).permute(0, 3, 1, 2).float() / 127.5 - 1
        weight, bias = self._pair("embeddings.patch_embedding")
        layers = self._layers(functional.conv2d(pixels, weight, bias, weight.shape[-1]).flatten(2).transpose(1, 2))
        patches = self._norm("post_layernorm", layers[-1])
        probe = self._weight("head.probe").expand(len(pixels), -1, -1)
        weights, biases = (self._weight(f"head.attention.in_proj_{part}").chunk(3) for part in ("weight", "bias"))
        pooled = self._attend("head.attention", *map(functional.linear, (probe, patches, patches), weights, biases))
        pooled = pooled + self._mlp("head.mlp", self._norm("head.layernorm", pooled))
        # Without the norm, a few patches of huge magnitude would be all that the mean shows.
        middle = functional.layer_norm(layers[(len(layers) - 1) * 3 // 4], patches.shape[-1:])
        return pooled[:, 0].numpy(), middle.mean(dim=1).numpy()

    def read(self, tokens: NDArray[np.int64]) -> Rows:
        """The embeddings of texts, each padded to `positions` tokens as in training."""
        layers = self._layers(self._weights["embeddings.token_embedding.weight"][torch.from_numpy(tokens)].float())
        return self._linear("head", self._norm("final_layer_norm", layers[-1][:, -1])).numpy()

    def _layers(self, x: Tensor) -> list[Tensor]:
        x, outputs = x + self._weight("embeddings.position_embedding.weight"), []
        for layer in (f"encoder.layers.{at}" for at in range(self._config["num_hidden_layers"])):
            normed = self._norm(f"{layer}.layer_norm1", x)
            projected = (self._linear(f"{layer}.self_attn.{part}_proj", normed) for part in "qkv")
            x = x + self._attend(f"{layer}.self_attn", *projected)
            x = x + self._mlp(f"{layer}.mlp", self._norm(f"{layer}.layer_norm2", x))
            outputs.append(x)
        return outputs

    def _attend(self, name: str, *projected: Tensor) -> Tensor:
        query, key, value = (
            x.unflatten(2, (self._config["num_attention_heads"], -1)).transpose(1, 2) for x in projected
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        return self._linear(f"{name}.out_proj", attended.transpose(1, 2).flatten(2))

    def _mlp(self, name: str, x: Tensor) -> Tensor:
        return self._linear(f"{name}.fc2", functional.gelu(self._linear(f"{name}.fc1", x), approximate="tanh"))

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self._pair(name), self._config["layer_norm_eps"])

    def _linear(self, name: str, x: Tensor) -> Tensor:
        self._between_layers()
        return functional.linear(x, *self._pair(name))

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _weight(self, name: str) -> Tensor:
        return self._weights[name].float()
