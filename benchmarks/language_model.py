"""Sampling many replies to one prompt from a Hugging Face chat model, fast enough for a CPU."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

TEMPERATURE = 0.8
TOP_K = 50
MOST_NEW_TOKENS = 56


def _use_onednn(layer: torch.nn.Linear) -> None:
    """The same arithmetic, more than twice as fast for a dozen rows."""
    weight, bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), 12), layer.bias
    layer.forward = lambda input: torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
    layer.weight = None


class LanguageModel:
    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        for module in self.model.modules():
            if isinstance(module, torch.nn.Linear) and torch.backends.mkldnn.is_available():
                _use_onednn(module)

    def count(self, text: str) -> int:
        return len(self.tokenizer.encode(text))

    @torch.inference_mode()
    def replies(self, system: str, user: str, count: int, seed: int) -> list[str]:
        """Independent samples. They share one sequence and its cache; a mask hides them from each other."""
        chat = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        prefix = self.tokenizer.encode(
            self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        )
        state = self.model(torch.tensor([prefix]), use_cache=True, logits_to_keep=1)
        logits = state.logits[0].expand(count, -1)
        generator = torch.Generator().manual_seed(seed)
        written: list[list[int]] = [[] for _ in range(count)]
        active, owners = torch.arange(count), torch.full((len(prefix),), -1)
        for step in range(MOST_NEW_TOKENS):
            top = logits.topk(TOP_K)
            picks = torch.multinomial((top.values / TEMPERATURE).softmax(-1), 1, generator=generator)
            tokens = top.indices.gather(1, picks)[:, 0]
            going = tokens != self.tokenizer.eos_token_id
            active, tokens = active[going], tokens[going]
            if not len(active):
                break
            for reply, token in zip(active.tolist(), tokens.tolist(), strict=True):
                written[reply].append(token)
            owners = torch.cat([owners, active])
            visible = (owners == -1) | (owners == active[:, None])
            state = self.model(
                tokens[None],
                past_key_values=state.past_key_values,
                position_ids=torch.full((1, len(active)), len(prefix) + step),
                attention_mask=torch.where(visible, 0.0, -torch.inf)[None, None],
            )
            logits = state.logits[0]
        return [self.tokenizer.decode(reply) for reply in written]
