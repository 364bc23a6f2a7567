"""A figure as SVG text and as pixels, in the one style that all pages share."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Sheet
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from PIL import Image

from swarmdx.report.document import Figure
from swarmdx.report.figures import COLOURS, INK

DPI = 300
LEFT, RIGHT, BOTTOM, TOP, TITLE = 0.64, 0.14, 0.48, 0.1, 0.2  # margins in inches
LABEL_LINE = 48  # characters of a row label before it wraps
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# matplotlib ships no font for Chinese, Japanese or Korean; these come with the usual systems.
EAST_ASIAN_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
    "Malgun Gothic",
)


class Drawn(NamedTuple):
    """A finished figure. `lacks_glyphs` says that no installed font had some character of the pixels."""

    svg: str
    pixels: Image.Image
    lacks_glyphs: bool


def draw(figure: Figure) -> Drawn:
    """Draw `figure` in both forms. The SVG keeps its text as text."""
    style = {**_style(), "svg.hashsalt": figure.name}
    with mpl.rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        canvas = _lay_out(figure)
        canvas.draw()
        pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        svg = io.StringIO()
        FigureCanvasSVG(canvas.figure).print_svg(
            svg, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return Drawn(_tidy(svg.getvalue()), pixels, any("Glyph" in str(entry.message) for entry in caught))


def png(pixels: Image.Image) -> bytes:
    """Encode a drawn figure. This releases the GIL, so it can run beside the next drawing."""
    stream = io.BytesIO()
    pixels.convert("RGB").save(stream, "PNG", compress_level=1, dpi=(DPI, DPI))
    return stream.getvalue()


@cache
def _style() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    return {
        **{key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"},
        "font.family": ["sans-serif", "DejaVu Sans", *(f for f in EAST_ASIAN_FONTS if f in installed)],
        "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
        "font.size": 8.5,
        "text.parse_math": False,  # a column may be called "cost $ per $"
        "text.hinting": "none",
        "svg.fonttype": "none",
        **dict.fromkeys(
            ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK
        ),
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 9,
        "axes.titley": 1.0,
        "axes.formatter.useoffset": False,
        **dict.fromkeys(("xtick.major.width", "ytick.major.width"), 0.6),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
        **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 8),
        "lines.linewidth": 1.3,
        "legend.edgecolor": "none",
        "legend.fancybox": False,
        "legend.handlelength": 1.6,
        "legend.labelspacing": 0.3,
    }


def _lay_out(figure: Figure) -> FigureCanvasAgg:
    panels = [figure.draw] if callable(figure.draw) else figure.draw
    top = TOP if callable(figure.draw) else TOP + TITLE
    width, height = figure.size
    rows = math.ceil(len(panels) / figure.columns)
    sheet = Sheet((width * figure.columns, height * rows), dpi=DPI)
    canvas = FigureCanvasAgg(sheet)
    labels = [textwrap.fill(label, LABEL_LINE, max_lines=2, placeholder="…") for label in figure.row_labels]
    left = min(_widest(canvas, labels) + 0.18, 0.7 * width) if labels else LEFT
    for index, fill in enumerate(panels):
        row, column = divmod(index, figure.columns)
        axes = sheet.add_axes(
            (
                (column + left / width) / figure.columns,
                (rows - 1 - row + BOTTOM / height) / rows,
                (1 - (left + RIGHT) / width) / figure.columns,
                (1 - (BOTTOM + top) / height) / rows,
            )
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        fill(axes)
        _finish(axes, labels)
    return canvas


def _widest(canvas: FigureCanvasAgg, labels: Sequence[str]) -> float:
    measure = canvas.get_renderer().get_text_width_height_descent
    font = FontProperties(size=mpl.rcParams["ytick.labelsize"])
    return (
        max((measure(line, font, False)[0] for text in labels for line in text.splitlines()), default=0) / DPI
    )


def _finish(axes: Axes, row_labels: Sequence[str]) -> None:
    if row_labels:
        axes.set_yticks(range(len(row_labels)), row_labels)
        axes.set_ylim(len(row_labels) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
    # Left to itself, matplotlib measures every tick label at every draw to place these.
    width, height = axes.bbox.width / DPI, axes.bbox.height / DPI
    axes.xaxis.set_label_coords(0.5, -0.27 / height)
    axes.yaxis.set_label_coords(-0.47 / width, 0.5)
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":
            low, high = sorted(axis.get_view_interval())
            axis.set_major_locator(LogLocator(numticks=6) if high > 30 * low else MaxNLocator(4))
            axis.set_major_formatter(_power_of_ten)
            axis.set_minor_locator(NullLocator())


def _power_of_ten(value: float, _position: float) -> str:
    """A logarithmic axis's label without mathematics, which is switched off."""
    if 1e-3 <= value <= 1e4 or value <= 0:
        return f"{value:.4g}".replace("1e+04", "10000")
    mantissa, exponent = f"{value:.1e}".split("e")
    return ("" if mantissa == "1.0" else f"{mantissa}×") + "10" + str(int(exponent)).translate(SUPERSCRIPTS)


def _tidy(svg: str) -> str:
    """Drop the prologue, characters that XML forbids, and ids that would clash when figures share a page."""
    return re.sub(r'(?<=<g) id="[^"]*"|[\x00-\x08\x0b\x0c\x0e-\x1f]', "", svg[svg.index("<svg") :])
