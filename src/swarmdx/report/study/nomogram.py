"""A linear model as scales that a ruler can add up."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from swarmdx.messages import _, message, printable
from swarmdx.model.equations import Axis, Nomogram
from swarmdx.report.document import Figure
from swarmdx.report.figures import MEDIUM, row_chart, segments
from swarmdx.report.fonts import fitted, text_width
from swarmdx.report.layout import ROW_LABEL_SHARE
from swarmdx.report.overlay import INK, TEXT_SIZE, write
from swarmdx.report.study.view import View
from swarmdx.report.wording import measured

SIZE = 7.2  # points
LONGEST_LABEL = 60  # points
TICK = 0.09  # of a row
SPAN = (-10, 110)  # the points from 0 to 100, with room for the labels at their ends

Ticks = Sequence[tuple[str, float]]


class Mark(NamedTuple):
    """A labelled place on a scale. `side` is 1 above the line and -1 below it."""

    label: str
    place: float
    side: int


def nomogram_figure(nomogram: Nomogram, view: View) -> Figure:
    """A scale of points, one for each measurement, then the total and its risk."""
    most = sum(max(points for _value, points in axis.ticks) for axis in nomogram.axes)
    totals = [total for total in MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(0, most) if total >= 0]
    shrink = 100 / totals[-1]
    titles = [
        _("Points"),
        *(view.labels.title(axis.column) for axis in nomogram.axes),
        _("Total points"),
        _("Risk (%)"),
    ]
    whole = 72 * MEDIUM
    margin = 18 + min(
        ROW_LABEL_SHARE * whole, max(text_width(printable(title), TEXT_SIZE) for title in titles)
    )
    scale = (whole - margin) / (SPAN[1] - SPAN[0])
    scales = [
        [_legible([(str(points), points) for points in range(0, 101, 10)], scale)],
        *(_predictor_scales(axis, scale, view) for axis in nomogram.axes),
        [_legible([(measured(total), total * shrink) for total in totals], scale)],
        [_legible([(measured(100 * risk, 3), total * shrink) for total, risk in nomogram.risks], scale)],
    ]
    rows = [(title, marks) for title, lines in zip(titles, scales, strict=True) for marks in lines]

    def draw(axes: Axes) -> None:
        ends: list[tuple[float, float, float, float]] = []
        for row, (_title, marks) in enumerate(rows):
            places = [mark.place for mark in marks]
            ends.append((min(places), max(places), row, row))
            for label, place, side in marks:
                ends.append((place, place, row, row - side * TICK))
                write(axes, place, row, _short(label), size=SIZE, offset=(0, side * 7))
        left, right, top, bottom = zip(*ends, strict=True)
        segments(axes, [left, right], [top, bottom], INK, 0.7)
        axes.set_xlim(SPAN)
        axes.xaxis.set_major_locator(NullLocator())
        axes.spines["bottom"].set_visible(False)

    caption = message(
        "Nomogram for the risk of “{case}”. For each predictor, read its points straight up on the top "
        "scale. Add them, find the total, and read the risk below it. Every value must be known.",
        case=view.class_name(view.data.classes[1]),
    )
    return row_chart("nomogram", caption, draw, [title for title, _marks in rows], 0.37)


def _predictor_scales(axis: Axis, scale: float, view: View) -> list[list[Mark]]:
    """A number's scale may skip values. Every category must be shown, so those take more lines if need be."""
    ticks = [
        (view.level(axis.column, value if isinstance(value, str) else measured(value)), points)
        for value, points in axis.ticks
    ]
    lines = [_legible(ticks, scale)]
    while isinstance(axis.ticks[0][0], str):
        shown = {mark.label for mark in lines[-1]}
        if not (ticks := [tick for tick in ticks if tick[0] not in shown]):
            break
        lines.append(_legible(ticks, scale))
    return lines


def _legible(ticks: Ticks, scale: float) -> list[Mark]:
    """The ticks whose labels have room. The ends go first."""
    ordered = sorted(ticks, key=lambda tick: tick[1])
    taken: dict[int, list[tuple[float, float]]] = {1: [], -1: []}
    marks = []
    for label, place in [*ordered[:1], *ordered[1:][-1:], *ordered[1:-1]]:
        half = text_width(_short(label), SIZE) / 2 + 1.2
        left, right = place * scale - half, place * scale + half
        for side, spans in taken.items():
            if all(right <= start or end <= left for start, end in spans):
                spans.append((left, right))
                marks.append(Mark(label, place, side))
                break
    return marks


def _short(label: str) -> str:
    return fitted(printable(label), SIZE, LONGEST_LABEL, 1)
