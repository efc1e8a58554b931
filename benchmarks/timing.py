"""Timing actions side by side, and printing the tables."""

import os
import time
from collections.abc import Callable
from statistics import median

Action = Callable[[], object]


def timed(*actions: Action, before: Action = lambda: None, repeats: int = 15) -> list[float]:
    """Median milliseconds. The actions take turns, so that they meet the same machine; the first turn is a warm-up."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(repeats + 1):
        for action, taken in zip(actions, times, strict=True):
            before()
            # Otherwise our fsync would pay for what the baseline has left unwritten.
            getattr(os, "sync", list)()
            start = time.perf_counter()
            action()
            taken.append(1000 * (time.perf_counter() - start))
    return [median(taken[1:]) for taken in times]


def row(*cells: object) -> None:
    text = (f"{cell:,.{int(cell < 100)}f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(text) + " |", flush=True)


def table(*heads: str) -> None:
    print()
    row(*heads)
    row(*["---"] * len(heads))
