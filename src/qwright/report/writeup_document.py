"""A document as plain data, which the HTML, LaTeX and PDF writers each set in their own way."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy import sparse

Style = Literal["plain", "italic", "sub", "sup", "break"]
# A larger matrix is drawn with several entries to a cell.
_MOST_CELLS_A_SIDE = 64
_POSITIVE, _NEGATIVE = np.array([194, 65, 12]), np.array([29, 78, 216])
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Span:
    """Text that is never markup."""

    text: str
    style: Style = "plain"

    def __post_init__(self) -> None:
        text = self.text.replace("\r\n", "\n").expandtabs(4)
        object.__setattr__(self, "text", _UNSHOWABLE.sub(lambda m: ascii(m[0])[1:-1], text))


Line = list[Span]
BREAK = Span("", "break")


@dataclass(frozen=True)
class Picture:
    """A square grid; each cell is (row, column, colour as six hex digits)."""

    side: int
    cells: list[tuple[int, int, str]]


@dataclass(frozen=True)
class Element:
    """One piece of a document; `rows[0]` is a table's header, and `widths` are proportions."""

    kind: Literal["heading", "paragraph", "note", "formula", "quote", "code", "table", "picture"]
    line: Line = field(default_factory=list)
    rows: list[list[Line]] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)
    picture: Picture | None = None


@dataclass(frozen=True)
class Document:
    title: Span
    blocks: list[Element]


def as_line(content: str | Line) -> Line:
    """Keep a text's line breaks."""
    if not isinstance(content, str):
        return content
    return [span for text in content.splitlines() for span in (BREAK, Span(text))][1:]


def table(columns: dict[str, int], rows: list[list[str | Line]]) -> Element:
    """Make a table from headings with their widths, leaving out columns that are empty."""
    kept = [k for k in range(len(columns)) if any(row[k] for row in rows)]
    headings, widths = list(columns), list(columns.values())
    lines = [[as_line(headings[k]) for k in kept]]
    lines += [[as_line(row[k]) for k in kept] for row in rows]
    return Element("table", rows=lines, widths=[widths[k] for k in kept])


def draw_matrix(matrix: Any) -> Picture:
    """Colour by sign, and shade by the logarithm of size; a shared cell shows its largest entry."""
    entries, side = sparse.coo_array(matrix), min(matrix.shape[0], _MOST_CELLS_A_SIDE)
    order = np.argsort(np.abs(entries.data))
    grid = np.zeros((side, side))
    rows, columns = (axis[order].astype(int) * side // matrix.shape[0] for axis in entries.coords)
    grid[rows, columns] = entries.data[order]
    sizes = np.log(np.abs(grid[grid != 0]))
    shades = (
        0.25 + 0.75 * (sizes - sizes.min(initial=np.inf)) / (np.ptp(sizes) or 1.0)
        if sizes.size
        else []
    )
    cells = []
    for row, column, shade in zip(*grid.nonzero(), shades, strict=True):
        colour = 255 + shade * ((_POSITIVE if grid[row, column] > 0 else _NEGATIVE) - 255)
        cells.append((int(row), int(column), bytes(round(c) for c in colour).hex().upper()))
    return Picture(side, cells)
