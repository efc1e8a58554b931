"""A model, a LoRA, an encoder and a sampler in miniature. The pixels depend on all that a real picture's would."""

import zlib

import torch

LINE, MODEL, CONDITIONING = ("STRING", {}), ("MODEL", {}), ("CONDITIONING", {})
SEED = ("INT", {"max": 2**50, "control_after_generate": True})


class Probe:
    CATEGORY = "probes"
    FUNCTION = "call"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": dict(cls.INPUTS)}


class KeyedLlm(Probe):
    """Never the same reply twice. It notes each call in a file."""

    RETURN_TYPES = ("STRING",)
    INPUTS = (("system", LINE), ("api_key", LINE), ("log", LINE), ("seed", SEED))

    def call(self, system, api_key, log, seed):
        with open(log, "a") as file:
            call = file.write(".") + file.tell()
        return (f"PROMPT 1: a {{red|blue}} fox, take {call}\nPROMPT 2: an owl // at dusk, take {call}",)


class Loader(Probe):
    RETURN_TYPES = ("MODEL",)
    INPUTS = (("ckpt_name", LINE), ("hf_token", LINE))

    def call(self, ckpt_name, hf_token):
        return (ckpt_name,)


class Lora(Probe):
    RETURN_TYPES = ("MODEL",)
    INPUTS = (("model", MODEL), ("lora_name", LINE), ("strength_model", ("FLOAT", {"step": 0.01})))

    def call(self, model, lora_name, strength_model):
        return (f"{model} {lora_name} {strength_model}",)


class Encoder(Probe):
    RETURN_TYPES = ("CONDITIONING",)
    INPUTS = (("text", ("STRING", {"multiline": True, "dynamicPrompts": True})),)

    def call(self, text):
        return (text,)


class NoiseSampler(Probe):
    RETURN_TYPES = ("IMAGE",)
    INPUTS = (
        ("model", MODEL),
        ("positive", CONDITIONING),
        ("negative", CONDITIONING),
        ("latent_image", ("LATENT", {})),
        ("seed", SEED),
        ("steps", ("INT", {})),
    )

    def call(self, latent_image, **inputs):
        noise = torch.Generator().manual_seed(zlib.crc32(repr(sorted(inputs.items())).encode()))
        return (torch.randint(256, (len(latent_image["samples"]), 16, 16, 3), generator=noise) / 255,)


NODE_CLASS_MAPPINGS = {f"Probe{node.__name__}": node for node in (KeyedLlm, Loader, Lora, Encoder, NoiseSampler)}
