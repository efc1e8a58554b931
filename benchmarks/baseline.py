"""The earlier pack's method, written from its description: the whole JSON for each operation, one image at a time."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from aiohttp import web
from PIL import Image
from PIL.PngImagePlugin import PngInfo


class Baseline:
    def __init__(self, folder: Path, document: dict[str, Any]) -> None:
        self.folder, self.path = folder, folder / "session.json"
        folder.mkdir(parents=True)
        self._dump(document)

    def _load(self) -> dict[str, Any]:
        with open(self.path, encoding="utf-8") as file:
            return json.load(file)

    def _dump(self, document: dict[str, Any]) -> None:
        with open(self.path, "w", encoding="utf-8") as file:
            json.dump(document, file, indent=2, ensure_ascii=False)

    def write(self, prompt: str, summary: str) -> None:
        document = self._load()
        document["run_count"] += 1
        header = f"--- RUN {document['run_count']} ---\n"
        document["entries"].append({"prompt": header + prompt, "summary": header + summary})
        self._dump(document)

    def rate(self, run: int, rating: int) -> None:
        document = self._load()
        document["feedback"].setdefault(str(run), {"prompts": {}})["prompts"]["1"] = {"rating": rating, "notes": ""}
        self._dump(document)

    def read(self) -> tuple[str, str]:
        document = self._load()
        directives = [
            f"RUN {run}, PROMPT {number}, {given['rating']} stars, {'REPLICATE' if given['rating'] > 3 else 'AVOID'}"
            for run, feedback in document["feedback"].items()
            for number, given in feedback["prompts"].items()
            if given["rating"] != 3
        ]
        return "\n".join(entry["summary"] for entry in document["entries"]), "\n".join(directives)

    def thumbnails(self, images: torch.Tensor) -> None:
        for number, tensor in enumerate(images):
            image = Image.fromarray(np.clip(255 * tensor.numpy(), 0, 255).astype(np.uint8))
            scale = min(1, math.sqrt(1_000_000 / (image.width * image.height)))
            image = image.resize((int(image.width * scale), int(image.height * scale)), Image.Resampling.LANCZOS)
            image.save(self.folder / f"img_{number}.jpg", quality=85)

    def save_images(self, images: torch.Tensor, graph: str) -> None:
        """As ComfyUI's Save Image does: Pillow's PNG at level 4, with the graph as text."""
        for number, tensor in enumerate(images):
            texts = PngInfo()
            texts.add_text("prompt", graph)
            image = Image.fromarray(np.clip(255 * tensor.numpy(), 0, 255).astype(np.uint8))
            image.save(self.folder / f"img_{number}.png", pnginfo=texts, compress_level=4)

    async def get_run(self, request: web.Request) -> web.Response:
        document, run = self._load(), request.query["run"]
        return web.json_response(
            {"entry": document["entries"][int(run) - 1], "feedback": document["feedback"].get(run)}
        )

    async def post_feedback(self, request: web.Request) -> web.Response:
        body = await request.json()
        self.rate(body["run"], next(iter(body["prompts"].values()))["rating"])
        return web.json_response({"ok": True})
