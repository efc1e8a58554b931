"""A stored picture. Its run's id, its prompt's number and its own are its identity: none of them is used twice."""

from dataclasses import dataclass, field

from .recipe import Recipe


@dataclass(frozen=True)
class Record:
    """What is kept beside a thumbnail. One from format 1 or an earlier pack has an empty record."""

    pixels: str = ""
    """A hash of the full-size pixels."""
    recipe: Recipe = field(default_factory=Recipe)
    video: bool = False
    keep: bool = False
    """Its original stays whatever its stars."""
    trashed: str = ""
    """The trash item that the picture went to. Such a record only holds its number."""


@dataclass(frozen=True)
class Picture:
    prompt: int
    number: int
    path: str
    """Its thumbnail's."""
    version: str
    """After a reset the same path holds another picture; this tells them apart."""
    original: str
    """The ending of its original's file, or of a link to it; empty if there is neither. See `original_files`."""
    has_workflow: bool
    record: Record
