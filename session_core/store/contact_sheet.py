"""The one HTML page of an export. It holds its own previews, so it opens offline and can be sent by itself."""

import base64
from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

_STYLE = """
* { box-sizing: border-box; }
body { max-width: 1500px; margin: 0 auto; padding: 24px; font: 15px/1.4 system-ui, sans-serif; }
body { background: #fff; color: #1c1c1c; overflow-wrap: anywhere; }
h1 { margin: 0 8px 16px; font-size: 1.6em; font-weight: 600; }
main { margin: 0 -8px; }
/* Not a grid, whose rows some browsers cut in two when they print. */
figure { display: inline-block; width: 33.33%; margin: 0; padding: 0 8px 20px; vertical-align: top; }
figure { break-inside: avoid; }
a { display: block; position: relative; padding-top: 100%; border: 1px solid #ddd; }
img { position: absolute; inset: 0; width: 100%; height: 100%; object-fit: contain; }
figcaption { padding-top: 6px; }
span { color: #595959; }
p { margin: 2px 0 0; font-size: 0.85em; white-space: pre-wrap; }
@media screen and (min-width: 1200px) { figure { width: 25%; } }
@media screen and (max-width: 640px) { figure { width: 50%; } }
@page { margin: 12mm; }
@media print {
  body { padding: 0 8px; font-size: 9pt; }
  figure { padding-bottom: 10px; }
  /* Four rows and the title fit on A4 and on Letter. */
  a { padding-top: 85%; }
}
@media print and (orientation: landscape) { figure { width: 25%; } a { padding-top: 70%; } }
"""


class Cell(NamedTuple):
    label: str
    file_name: str
    preview: bytes
    """A JPEG; empty if there is none."""
    remark: str
    text: str


def page(title: str, cells: Iterable[Cell]) -> Iterator[str]:
    title = escape(title.strip() or "Selection")
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; """
        """style-src 'unsafe-inline'">\n"""
        f'<title>{title}</title>\n<style>{_STYLE}</style>\n<main><h1 dir="auto">{title}</h1>'
    )
    # With no white space between them, which would take room in a row.
    yield from map(_figure, cells)
    yield "</main>\n</html>\n"


def _figure(cell: Cell) -> str:
    source = f"data:image/jpeg;base64,{base64.b64encode(cell.preview).decode()}"
    remark = f" <span>{cell.remark}</span>" if cell.remark else ""
    text = f'<p dir="auto">{escape(cell.text)}</p>' if cell.text else ""
    return (
        f'<figure><a href="{cell.file_name}"><img src="{source}" alt="Picture {cell.label}"></a>\n'
        f"<figcaption><b>{cell.label}</b>{remark}{text}</figcaption></figure>"
    )
