"""How often the recipe reader finds the prompt in ComfyUI's own image and video workflows. See docs/recipes.md."""

import argparse
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from comfyui_session_memory.session_core.graph import recipes
from comfyui_session_memory.session_core.graph.workflow import Wire, Workflow
from shipped_graphs import converted
from shipped_truth import COMPUTED, Truth, filled

WORST_FIRST = ("negative", "wrong", "missed", "right", "computed", "no prompt")
TYPED = WORST_FIRST[:4]


def verdicts(graph: Mapping[str, Any], classes: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """For each output that is saved or previewed, what an Editor wired to it would store, and a line on why."""
    truth, workflow = Truth(graph, classes), Workflow.from_api(graph)
    negatives = truth.negatives()
    for output, kind in truth.outputs().items():
        wanted = {maker.positive for maker in truth.makers(output[0])} - {frozenset()}
        # A clip is one picture, however many samplers made its frames.
        wire = Wire(*output)
        parts = recipes.traced(workflow, wire, [1]) if kind == "VIDEO" else recipes.parts(workflow, wire)
        found = {part.prompt for part in parts} - {""}
        shown = f"{output[0]}: {[text[:40] for text in found]} for {[text[:40] for one in wanted for text in one]}"
        yield _verdict(wanted, found, negatives), shown


def _verdict(wanted: set[frozenset[str]], found: set[str], negatives: set[str]) -> str:
    texts = {text for one in wanted for text in one}
    if any(negative in _less(text, texts) for negative in negatives for text in found):
        return "negative"
    if any(_less(text, texts) for text in found):
        return "wrong"
    typed = {text for one in wanted if COMPUTED not in one for text in one}
    if not typed:
        return "wrong" if found else "computed" if texts else "no prompt"
    return "right" if all(any(text in one for one in found) for text in typed) else "missed"


def _less(text: str, pieces: set[str]) -> str:
    for piece in sorted(pieces, key=len, reverse=True):
        text = text.replace(piece, "")
    return text.strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a file for the converted workflows, made if it is not there")
    parser.add_argument("--folder", type=Path, help="workflows to take in place of the shipped ones")
    arguments = parser.parse_args()
    shipped = converted(arguments.cache, arguments.folder)
    classes, groups = shipped["classes"], dict[str, Counter[str]]()
    for name, graph in shipped["graphs"].items():
        group = name.partition("/")[0]
        if any(node.get("class_type") not in classes for node in graph.values()):
            verdict = "lacks a node"
        else:
            found = list(verdicts(filled(graph, classes) if group == "blueprints" else graph, classes))
            verdict = min((one for one, _ in found), key=WORST_FIRST.index, default="no picture")
            for one, line in found:
                if one in TYPED[:-1]:
                    print(f"{one:8} {name} {line}")
        for key in (group, "with subgraphs" if any(":" in node for node in graph) else "without", "all"):
            groups.setdefault(key, Counter())[verdict] += 1
    for group, counts in groups.items():
        typed = sum(counts[verdict] for verdict in TYPED)
        print(f"{group}: {counts['right']} of {typed} right ({counts['right'] / typed:.1%}); {dict(counts)}")


if __name__ == "__main__":
    main()
