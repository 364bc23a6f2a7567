"""A figure as SVG, pixels and PDF, in the one style that all pages share."""

import io
import pickle
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from math import ceil
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Sheet
from matplotlib.rcsetup import cycler
from PIL import Image

from swarmdx.report.document import Figure
from swarmdx.report.figures import COLOURS
from swarmdx.report.fonts import SANS_SERIF, can_draw
from swarmdx.report.layout import TITLE_SIZE, Margins, Panel
from swarmdx.report.overlay import INK, TEXT_SIZE

DPI = 300
TIFF_DPI = 600  # what journals ask of line art
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings are shared by all threads
EAST_ASIAN = "\u2e80"  # where those scripts begin
WHOLE = (0, 0, 1, 1)
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


class Drawing(NamedTuple):
    """A finished figure. A page sets the `panels` (each an SVG) one by one, so that they can reflow.

    `lacks_glyphs` says that no installed font had some character of the pixels.
    """

    svg: str
    panels: list[str]
    tiles: list[Image.Image]
    columns: int
    lacks_glyphs: bool

    @property
    def pixels(self) -> Image.Image:
        """The panels as one RGB picture."""
        width, height = self.tiles[0].size
        across, down = min(self.columns, len(self.tiles)), ceil(len(self.tiles) / self.columns)
        whole = Image.new("RGB", (width * across, height * down), "white")
        for index, tile in enumerate(self.tiles):
            whole.paste(tile, (index % across * width, index // across * height))
        return whole

    def png(self) -> bytes:
        """The picture as a file. This releases the GIL, so it can run beside the next drawing."""
        stream = io.BytesIO()
        self.pixels.save(stream, "PNG", compress_level=1, dpi=(DPI, DPI))
        return stream.getvalue()


def draw(figure: Figure) -> Drawing:
    """Lay `figure` out once, for both SVG and pixels. The SVG keeps its text as text."""
    with _styled():
        sheets: list[Sheet] = [pickle.loads(_blank_sheet()) for _ in figure.panels]
        panels, margins, height = _filled(figure, [sheet.axes[0] for sheet in sheets])
        for sheet, panel in zip(sheets, panels, strict=True):
            sheet.set_size_inches(figure.size[0], height / 72)
            panel.place(margins, height)
        tiles = [_pixels(sheet) for sheet in sheets]
        svgs = [_svg(sheet, f"{figure.name} {index}") for index, sheet in enumerate(sheets)]
    return Drawing(
        _joined(svgs, figure, height), svgs, tiles, figure.columns, not all(map(can_draw, _texts(panels)))
    )


def for_print(figure: Figure, formats: Sequence[str]) -> dict[str, bytes]:
    """The figure as a journal takes it: "tiff" (RGB, LZW), "pdf" (vectors, fonts embedded), or both."""
    files = {name: io.BytesIO() for name in ("tiff", "pdf") if name in formats}
    if not files:
        return {}
    with _styled():
        sheet = Sheet(dpi=TIFF_DPI)
        panels, margins, height = _filled(figure, [sheet.add_axes(WHOLE) for _ in figure.panels])
        rows = ceil(len(panels) / figure.columns)
        sheet.set_size_inches(figure.width, rows * height / 72)
        for index, panel in enumerate(panels):
            row, column = divmod(index, figure.columns)
            panel.place(margins, height, (column * panel.width, (rows - 1 - row) * height))
        if "tiff" in files:
            pixels = _pixels(sheet).convert("RGB")
            pixels.save(files["tiff"], "TIFF", compression="tiff_lzw", dpi=(TIFF_DPI, TIFF_DPI))
        if "pdf" in files:
            # Journals prefer TrueType (42), but many East Asian fonts can only be embedded as Type 3.
            mpl.rcParams["pdf.fonttype"] = (
                42 if all(max(text, default="") < EAST_ASIAN for text in _texts(panels)) else 3
            )
            sheet.savefig(files["pdf"], format="pdf", metadata={"CreationDate": None})
    return {name: stream.getvalue() for name, stream in files.items()}


@contextmanager
def _styled() -> Iterator[None]:
    with _ONE_AT_A_TIME, mpl.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # see lacks_glyphs
        for name, value in _style().items():
            if mpl.rcParams[name] is not value:
                mpl.rcParams[name] = value
        yield


@cache
def _style() -> dict[Any, Any]:
    return {
        **{key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"},
        "font.sans-serif": SANS_SERIF,
        "font.size": TITLE_SIZE,
        "text.color": INK,
        "text.parse_math": False,  # a column may be called "cost $ per $"
        "text.hinting": "none",
        "svg.fonttype": "none",
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.titley": 1.0,
        "lines.linewidth": 1.3,
        "lines.scale_dashes": False,
        "legend.fontsize": TEXT_SIZE,
        "legend.edgecolor": "none",
        "legend.handlelength": 1.6,
        "legend.labelspacing": 0.3,
    }


@cache
def _blank_sheet() -> bytes:
    """A copy of an empty Axes takes a quarter of the time that a new one does."""
    sheet = Sheet(dpi=DPI)
    sheet.add_axes(WHOLE)
    return pickle.dumps(sheet)


def _filled(figure: Figure, blanks: Sequence[Axes]) -> tuple[list[Panel], Margins, float]:
    """Each panel filled, the margins that suit them all, and a panel's height with its key."""
    panels = []
    for fill, axes in zip(figure.panels, blanks, strict=True):
        fill(axes)
        panels.append(Panel(axes, 72 * figure.size[0], figure.row_labels))
    margins = Margins(*map(max, zip(*(panel.margins for panel in panels), strict=True)))
    return panels, margins, 72 * figure.size[1] + margins.key


def _texts(panels: Sequence[Panel]) -> list[str]:
    return [label.text for panel in panels for label in panel.overlay.labels]


def _pixels(sheet: Sheet) -> Image.Image:
    canvas = FigureCanvasAgg(sheet)
    canvas.draw()
    buffer = canvas.buffer_rgba()
    return Image.frombuffer("RGBA", buffer.shape[1::-1], buffer, "raw", "RGBA", 0, 1)


def _svg(sheet: Sheet, name: str) -> str:
    mpl.rcParams["svg.hashsalt"] = name  # its ids are then the same in each run, and its own
    stream = io.StringIO()
    FigureCanvasSVG(sheet).print_svg(stream, metadata=NO_METADATA)
    svg = stream.getvalue()
    # Drop the prologue, characters that XML forbids, and ids that would clash when figures share a page.
    return re.sub(r'(?<=<g) id="[^"]*"|[\x00-\x08\x0b\x0c\x0e-\x1f]', "", svg[svg.index("<svg") :])


def _joined(svgs: list[str], figure: Figure, height: float) -> str:
    if len(svgs) == 1:
        return svgs[0]
    width, down = 72 * figure.width, height * ceil(len(svgs) / figure.columns)
    # A nested SVG's size is in points, which are 4/3 of its parent's units.
    placed = "".join(
        f'<g transform="translate({index % figure.columns * 72 * figure.size[0]:g} '
        f'{index // figure.columns * height:g}) scale(.75)">{svg}</g>'
        for index, svg in enumerate(svgs)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}pt" height="{down:g}pt" '
        f'viewBox="0 0 {width:g} {down:g}">{placed}</svg>\n'
    )
