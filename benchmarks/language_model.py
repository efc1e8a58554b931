"""Sampling many replies to many system prompts from a Hugging Face chat model, fast enough for a CPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

TEMPERATURE = 0.8
TOP_K = 50
MOST_NEW_TOKENS = 48
_PAIR = torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5
_OCTET = torch.kron(_PAIR, torch.kron(_PAIR, _PAIR))
_HADAMARD = torch.kron(_OCTET, _OCTET)


def _quantized(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Whole numbers within 127 of zero, and each row's scale. The rotation spreads outliers, and keeps dot products."""
    rotated = (rows.float().reshape(-1, len(_HADAMARD)) @ _HADAMARD).view(-1, rows.shape[-1])
    scales = rotated.abs().amax(1, keepdim=True).clamp_min(1e-8) / 127
    return rotated.div_(scales).round_(), scales


def _use_int8(layer: torch.nn.Linear) -> None:
    """Twice as fast as bfloat16 on a CPU with VNNI."""
    numbers, scales = _quantized(layer.weight.detach())
    weight = torch.ops.onednn.qlinear_prepack(numbers.to(torch.int8), [64, layer.in_features])
    packed = (weight, scales[:, 0], torch.zeros(len(scales), dtype=torch.long), None, 1.0, 0, torch.float32)
    bias = layer.bias

    def forward(rows: torch.Tensor) -> torch.Tensor:
        numbers, scales = _quantized(rows)
        product = torch.ops.onednn.qlinear_pointwise(numbers.add_(128).byte(), 1.0, 128, *packed, "none", [], "")
        result = product.mul_(scales).to(rows.dtype)[None]
        return result if bias is None else result + bias

    layer.forward, layer.weight = forward, None


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    count: int
    seed: int


class _Chat:
    """One request's replies. They share its prompt's keys and values, and a mask hides them from each other."""

    def __init__(self, request: Request, prefix: list[int]) -> None:
        self.prefix, self.generator = prefix, torch.Generator().manual_seed(request.seed)
        self.written: list[list[int]] = [[] for _ in range(request.count)]
        self.active, self.owners = torch.arange(request.count), torch.full((len(prefix),), -1)
        self.cache: dict[int, torch.Tensor] = {}

    def sample(self, logits: torch.Tensor, end: int) -> torch.Tensor:
        """The next token of each reply that goes on."""
        top = logits.float().expand(len(self.active), -1).topk(TOP_K)
        picks = torch.multinomial((top.values / TEMPERATURE).softmax(-1), 1, generator=self.generator)
        tokens = top.indices.gather(1, picks)[:, 0]
        self.active, tokens = self.active[tokens != end], tokens[tokens != end]
        for reply, token in zip(self.active.tolist(), tokens.tolist(), strict=True):
            self.written[reply].append(token)
        self.owners = torch.cat([self.owners, self.active])
        return tokens

    def attend(self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        first, end = layer not in self.cache, len(self.owners)
        if first:
            room = end + MOST_NEW_TOKENS * len(self.written)
            self.cache[layer] = key.new_empty(2, *key.shape[:2], room, key.shape[3])
        keys, values = self.cache[layer][:, :, :, :end]
        keys[:, :, -key.shape[2] :], values[:, :, -key.shape[2] :] = key, value
        visible = None if first else (self.owners == -1) | (self.owners == self.active[:, None])
        return scaled_dot_product_attention(query, keys, values, visible, is_causal=first, enable_gqa=True)


def _attention(module: Any, *states: torch.Tensor, chats: Sequence[_Chat], **_: Any) -> tuple[torch.Tensor, None]:
    """The new tokens of all the chats lie side by side in one sequence."""
    sizes = [len(chat.active) for chat in chats] if len(chats) > 1 else [states[0].shape[2]]
    parts = zip(chats, *(state.split(sizes, 2) for state in states[:3]), strict=True)
    return torch.cat([chat.attend(module.layer_idx, *part) for chat, *part in parts], 2).transpose(1, 2), None


AttentionInterface.register("side_by_side", _attention)


class LanguageModel:
    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.bfloat16, attn_implementation="side_by_side"
        )
        for module in self.model.modules():
            if isinstance(module, torch.nn.Linear):
                _use_int8(module)

    @torch.inference_mode()
    def replies(self, requests: Sequence[Request]) -> list[list[str]]:
        """Independent samples. All the requests are worked on at once, so each takes memory."""
        going = chats = [_Chat(request, self._prefix(request)) for request in requests]
        logits = [self._logits([chat], torch.tensor(chat.prefix), range(len(chat.prefix)), 1) for chat in chats]
        for step in range(MOST_NEW_TOKENS):
            tokens = [chat.sample(rows, self.tokenizer.eos_token_id) for chat, rows in zip(going, logits, strict=True)]
            going = [chat for chat in going if len(chat.active)]
            if not going:
                break
            places = [len(chat.prefix) + step for chat in going for _ in chat.active]
            logits = self._logits(going, torch.cat(tokens), places, 0).split([len(chat.active) for chat in going])
        return [[self.tokenizer.decode(reply) for reply in chat.written] for chat in chats]

    def _prefix(self, request: Request) -> list[int]:
        chat = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        return self.tokenizer.encode(text)

    def _logits(self, chats: list[_Chat], tokens: torch.Tensor, places: Sequence[int], keep: int) -> torch.Tensor:
        positions = torch.tensor([list(places)])
        state = self.model(tokens[None], position_ids=positions, use_cache=False, logits_to_keep=keep, chats=chats)
        return state.logits[0]
