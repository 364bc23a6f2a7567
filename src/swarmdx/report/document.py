"""The parts that every page is made of. All text is plain: rendering escapes it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

HALF_PAGE = (3.5, 3.1)


@dataclass(frozen=True)
class Table:
    """A table of ready-worded cells, saved as tables/<name>.csv. The first column heads each row.

    `data` goes to the CSV file instead, where full precision or more rows are wanted. `prose` aligns the
    cells for sentences rather than numbers, and a `narrow` table stands beside a narrow figure.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    data: pd.DataFrame | None = None
    prose: bool = False
    narrow: bool = False


@dataclass(frozen=True)
class Figure:
    """A chart, saved as figures/<name>.svg and .png. Neighbouring narrow figures stand side by side.

    `draw` fills one Axes; a list of such functions makes a grid of titled panels, `columns` across. `size` is
    each panel's width and height in inches, and the page is 7.2 across. Layout is fixed, for speed, except
    that the left margin grows to fit `row_labels`, which name the positions 0, 1, ... from the top down.
    """

    name: str
    caption: str
    draw: Callable[[Axes], None] | Sequence[Callable[[Axes], None]]
    size: tuple[float, float] = HALF_PAGE
    columns: int = 1
    row_labels: Sequence[str] = ()


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[str]


@dataclass(frozen=True)
class Callout:
    """Paragraphs set apart from the rest, as a finding or, with `caution`, as a warning."""

    paragraphs: Sequence[str]
    caution: bool = False


class Tile(NamedTuple):
    """One headline number."""

    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Tiles:
    """A row of headline numbers."""

    items: Sequence[Tile]


@dataclass(frozen=True)
class Details:
    """Blocks folded away under one line. They open for printing."""

    summary: str
    blocks: Sequence[Block]


Block = str | Table | Figure | Bullets | Callout | Tiles | Details  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A whole page."""

    title: str
    subtitle: str
    sections: Sequence[Section]

    def blocks(self) -> Iterator[Block]:
        """Every block in reading order, the folded ones included."""
        for section in self.sections:
            yield from _unfolded(section.blocks)


def _unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Details):
            yield from _unfolded(block.blocks)
