"""Installed beside the pack to run its templates. Loaders give models without weights, and no service is called.

Every node keeps its own sockets, and all the others run as they are. What an LLM or an encoder gets is noted in
heard.jsonl. While a file named `hold` exists, decoding waits.
"""

import json
import time
import zlib
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import comfy.model_base
import comfy.model_management
import comfy.model_patcher
import comfy.sd
import comfy.supported_models
import folder_paths
import torch

import nodes

NODE_CLASS_MAPPINGS = {}
BASE = Path(folder_paths.base_path)
SCENES = ("a wheat field, oil painting", "a harbour, linocut", "a forest path, charcoal", "an orchard, 35mm film")
SUBJECTS = ("fox", "heron", "hare", "owl", "whale", "moth", "stag")


def note(role, text, **more):
    with open(BASE / "heard.jsonl", "a", encoding="utf-8") as file:
        print(json.dumps({"role": role, "text": text, **more}), file=file)


def reply_to(text):
    note("llm", text)
    if (failure := BASE / "failure").exists():
        return failure.read_text()
    subject, mark = SUBJECTS[len(text) % len(SUBJECTS)], zlib.crc32(text.encode()) % 9973
    lines = (f"PROMPT {n}: {subject} {mark} in {scene}\nNegative prompt: flaw {n}" for n, scene in enumerate(SCENES, 1))
    return "\n".join(lines)


class Denoiser(torch.nn.Module):
    dtype = torch.float32

    def __init__(self, **config):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))

    def forward(self, latent, *arguments, **options):
        return torch.zeros_like(latent)


def model():
    cpu = torch.device("cpu")
    made = comfy.model_base.BaseModel(comfy.supported_models.SD15({}), device=cpu, unet_model=Denoiser)
    return comfy.model_patcher.ModelPatcher(made, cpu, cpu)


class Encoder:
    def tokenize(self, text, images=(), **options):
        note("encoder", text, colours=[image.mean((0, 1, 2)).tolist() for image in images])

    def encode_from_tokens_scheduled(self, tokens):
        return [[torch.zeros(1, 1, 8), {}]]


class Qwen:
    """With the real tokenizer that ComfyUI chooses for the loader's type, since that decides whether it thinks."""

    def __init__(self, clip_type):
        layers = ("post_attention_layernorm", "self_attn.q_norm")
        weights = {f"model.layers.0.{layer}.weight": torch.zeros(2560) for layer in layers}
        with patch("comfy.sd.CLIP", lambda target, **_: target):
            target = comfy.sd.load_text_encoder_state_dicts([weights], clip_type=comfy.sd.CLIPType[clip_type.upper()])
        self._tokenizer = target.tokenizer()

    def tokenize(self, text, **options):
        ((tokens,),) = self._tokenizer.tokenize_with_weights(text, **options).values()
        return self._tokenizer.decode([token for token, _ in tokens], skip_special_tokens=False)

    def generate(self, text, **options):
        return reply_to(text)

    def decode(self, text):
        return text


class Vae:
    _random = torch.Generator()

    def encode(self, images):
        return torch.zeros(1, 4, 8, 8)

    def decode(self, latents):
        while (BASE / "hold").exists():
            (BASE / "holding").touch()
            comfy.model_management.throw_exception_if_processing_interrupted()
            time.sleep(0.05)
        colours = torch.rand(len(latents), 3, 3, 3, generator=self._random)
        return torch.nn.functional.interpolate(colours, (256, 256), mode="bicubic").clamp(0, 1).movedim(1, -1)


async def hosted(cls, prompt, system_prompt="", **settings):
    if system_prompt.startswith("Summarize"):
        return ("Four animals, each in another medium.",)
    return (reply_to(f"{system_prompt}\n{prompt}"),)


def stand_in_for_service(node):
    """It is then no API node, for which a front end would ask to sign in."""
    schema = node.define_schema
    node.define_schema = classmethod(lambda cls: replace(schema(), is_api_node=False, price_badge=None))
    node.execute = classmethod(hosted)


def overheard(execute):
    """The canned templates' stand-in for an LLM runs as it is."""

    def call(cls, string, **settings):
        note("llm", string)
        return execute(string, **settings)

    return classmethod(call)


nodes.CheckpointLoaderSimple.load_checkpoint = lambda self, **_: (model(), Encoder(), Vae())
nodes.UNETLoader.load_unet = lambda self, **_: (model(),)
nodes.VAELoader.load_vae = lambda self, **_: (Vae(),)
nodes.CLIPLoader.load_clip = lambda self, clip_name, type, **_: (Qwen(type) if "qwen_3" in clip_name else Encoder(),)
extract = nodes.NODE_CLASS_MAPPINGS["RegexExtract"]
extract.execute = overheard(extract.execute)
# Older ComfyUIs lack it.
if hosted_llm := nodes.NODE_CLASS_MAPPINGS.get("OpenRouterLLMNode"):
    stand_in_for_service(hosted_llm)
(BASE / "stood_in").touch()
