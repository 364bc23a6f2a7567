"""A linear model as scales that a ruler can add up."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from swarmdx.messages import _, message, printable
from swarmdx.model.equations import Nomogram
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
SPAN = (-7, 109)  # the points from 0 to 100, with room for the labels at their ends

Ticks = Sequence[tuple[str, float]]


def nomogram_figure(nomogram: Nomogram, view: View) -> Figure:
    """A scale of points, one for each measurement, then the total and its risk."""
    most = sum(max(points for _value, points in axis.ticks) for axis in nomogram.axes)
    totals = [total for total in MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(0, most) if total >= 0]
    shrink = 100 / totals[-1]
    scales: list[tuple[str, Ticks]] = [
        (_("Points"), [(str(points), points) for points in range(0, 101, 10)]),
        *(
            (
                view.labels.title(axis.column),
                [
                    (view.level(axis.column, value if isinstance(value, str) else measured(value)), points)
                    for value, points in axis.ticks
                ],
            )
            for axis in nomogram.axes
        ),
        (_("Total points"), [(measured(total), total * shrink) for total in totals]),
        (_("Risk (%)"), [(measured(100 * risk, 3), total * shrink) for total, risk in nomogram.risks]),
    ]
    titles = [title for title, _ticks in scales]
    whole = 72 * MEDIUM
    room = (
        whole
        - 18
        - min(ROW_LABEL_SHARE * whole, max(text_width(printable(title), TEXT_SIZE) for title in titles))
    )

    def draw(axes: Axes) -> None:
        ends: list[tuple[float, float, float, float]] = []
        for row, (_title, ticks) in enumerate(scales):
            places = [place for _label, place in ticks]
            ends.append((min(places), max(places), row, row))
            for label, place, side in _legible(ticks, room / (SPAN[1] - SPAN[0])):
                ends.append((place, place, row, row - side * TICK))
                write(axes, place, row, label, size=SIZE, offset=(0, side * 7))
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
    return row_chart("nomogram", caption, draw, titles, 0.37)


def _legible(ticks: Ticks, scale: float) -> list[tuple[str, float, int]]:
    """The labels that have room, each with its place and its side: 1 is above. The ends go first."""
    ordered = sorted(ticks, key=lambda tick: tick[1])
    taken: dict[int, list[tuple[float, float]]] = {1: [], -1: []}
    shown = []
    for label, place in [*ordered[:1], *ordered[1:][-1:], *ordered[1:-1]]:
        text = fitted(printable(label), SIZE, LONGEST_LABEL, 1)
        half = text_width(text, SIZE) / 2 + 1.2
        left, right = place * scale - half, place * scale + half
        free = [
            side
            for side, spans in taken.items()
            if all(right <= start or end <= left for start, end in spans)
        ]
        if free:
            taken[free[0]].append((left, right))
            shown.append((text, place, free[0]))
    return shown
