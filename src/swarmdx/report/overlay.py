"""A chart's text, ticks and key, handed straight to the renderer.

matplotlib builds five artists for each tick and measures each text several times for each format, which is
most of the time that a small chart takes. One `Overlay` draws them all.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from swarmdx.messages import printable
from swarmdx.report.fonts import families, font, outline, text_width

INK = "#22303c"
TEXT_SIZE = 8.0  # points, as are all lengths here
LEADING = 1.2
CAP_HEIGHT = 0.72  # of the font's size
ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}

Alignment = Literal["left", "center", "right"]
Point = tuple[float, float]


class Label(NamedTuple):
    """Text centred vertically on a place. With no `transform`, `at` is in points from the lower left."""

    text: str
    at: Point
    align: Alignment = "center"
    size: float = TEXT_SIZE
    colour: str = INK
    turned: bool = False
    transform: Transform | None = None
    offset: Point = (0, 0)


class Stroke(NamedTuple):
    """Straight segments, each from one point to the next, in points from the lower left."""

    ends: Sequence[Point]
    colour: str = INK
    width: float = 0.6
    dashes: Sequence[float] | None = None


class KeyEntry(NamedTuple):
    """A line of a chart's key."""

    label: str
    colour: str
    dashes: Sequence[float] | None = None
    width: float = 1.3
    dot: bool = False


class Overlay(Artist):
    """Everything on one Axes that is not data. `corner` is where the key goes, or "below"."""

    zorder = 10

    def __init__(self) -> None:
        super().__init__()
        self.labels: list[Label] = []
        self.strokes: list[Stroke] = []
        self.key: Sequence[KeyEntry] = ()
        self.corner = "below"

    def draw(self, renderer: RendererBase) -> None:
        """Called by matplotlib, once for each format."""
        scale = cast(float, renderer.points_to_pixels(1.0))
        for stroke in self.strokes:
            pen = renderer.new_gc()
            pen.set_foreground(to_rgba(stroke.colour), isRGBA=True)
            pen.set_linewidth(stroke.width)
            pen.set_dashes(0, stroke.dashes)
            codes = [Path.MOVETO, Path.LINETO] * (len(stroke.ends) // 2)
            renderer.draw_path(pen, Path(stroke.ends, codes), Affine2D().scale(scale))
            pen.restore()
        # SVG aligns each line by this anchor, so that it stays in place in the reader's own font.
        anchor = Text(rotation_mode="anchor")
        for label in self.labels:
            _draw_label(renderer, label, anchor, scale)


def _draw_label(renderer: RendererBase, label: Label, anchor: Text, scale: float) -> None:
    x, y = label.transform.transform(label.at) / scale if label.transform else label.at
    x, y = x + label.offset[0], y + label.offset[1]
    pen = renderer.new_gc()
    pen.set_foreground(to_rgba(label.colour), isRGBA=True)
    anchor.set_horizontalalignment(label.align)
    pen.set_linewidth(0)
    pen.set_snap(False)
    lines, angle = label.text.split("\n"), 90 if label.turned else 0
    for index, line in enumerate(lines):
        if not line:
            continue
        back = ALIGNMENTS[label.align] * text_width(line, label.size)
        down = label.size * (CAP_HEIGHT / 2 + LEADING * (index - (len(lines) - 1) / 2))
        left, bottom = (x + down, y - back) if label.turned else (x - back, y - down)
        left, bottom = left * scale, bottom * scale
        if isinstance(renderer, RendererAgg) and line.isascii():
            place = Affine2D().scale(label.size * scale).rotate_deg(angle).translate(left, bottom)
            renderer.draw_path(pen, outline(line), place, pen.get_rgb())
            continue
        if renderer.flipy():
            bottom = renderer.get_canvas_width_height()[1] - bottom
        anchor.set_position((x * scale, y * scale))
        face = font(families(line), label.size)
        renderer.draw_text(pen, left, bottom, line, face, angle, False, anchor)
    pen.restore()


def overlay_of(axes: Axes) -> Overlay:
    """The overlay of `axes`, which is added at first need."""
    for artist in axes.artists:
        if isinstance(artist, Overlay):
            return artist
    axes.add_artist(overlay := Overlay())
    return overlay


def write(
    axes: Axes,
    x: float,
    y: float,
    text: str,
    align: Alignment = "center",
    *,
    size: float = TEXT_SIZE,
    colour: str = INK,
    offset: Point = (0, 0),
) -> None:
    """A quick `axes.text`: at a place in the data, moved by `offset` points."""
    lines = "\n".join(map(printable, text.split("\n")))
    overlay_of(axes).labels.append(Label(lines, (x, y), align, size, colour, False, axes.transData, offset))


def key(axes: Axes, entries: Sequence[KeyEntry], corner: str = "below") -> None:
    """A quick `axes.legend`, in a corner such as "lower right". One too large for that goes below."""
    overlay = overlay_of(axes)
    overlay.key, overlay.corner = [each._replace(label=printable(each.label)) for each in entries], corner
