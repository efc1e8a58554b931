"""Small nodes that the tests install beside the pack, in place of an LLM and a sampler."""

import zlib

import torch


class Probe:
    CATEGORY = "probes"
    FUNCTION = "call"


class Llm(Probe):
    """Deterministic: its reply changes when what it reads does. It notes each call in a file."""

    RETURN_TYPES = ("STRING",)

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"system": ("STRING", {}), "log": ("STRING", {}), "seed": ("INT", {})}}

    def call(self, system, log, seed):
        with open(log, "a") as file:
            file.write(".")
        mark = zlib.crc32(f"{system}{seed}".encode())
        return (f"PROMPT 1: fox {mark}\nPROMPT 2: owl {mark}",)


class Sampler(Probe):
    """A flat grey of `seed`, or 100 more for an owl."""

    RETURN_TYPES = ("IMAGE",)

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"text": ("STRING", {}), "seed": ("INT", {}), "ckpt_name": ("STRING", {})}}

    def call(self, text, seed, ckpt_name):
        return (torch.full((1, 32, 32, 3), (seed + 100 * ("owl" in text) + 0.5) / 255),)


class Sink(Probe):
    OUTPUT_NODE = True
    RETURN_TYPES = ()

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"image": ("IMAGE", {})}}

    def call(self, image=None):
        return {"ui": {"greys": [None if image is None else int(image.mean() * 255)]}}


class OptionalSink(Sink):
    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {}, "optional": {"image": ("IMAGE", {})}}


# The last three are the ids of the earlier packs, which must be able to stand beside ours.
NAMES = ("ProbeLlm", "ProbeSampler", "ProbeSink", "ProbeOptionalSink")
NAMES += ("SessionMemoryReader", "SessionFeedbackEditor", "EmAySee_ContextManager")
NODE_CLASS_MAPPINGS = dict(zip(NAMES, (Llm, Sampler, Sink, OptionalSink, Llm, Sink, Llm), strict=True))
