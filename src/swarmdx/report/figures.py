"""Colours, and the kinds of chart that several pages use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from swarmdx.report.document import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK = "#22303c"
GREY = "#8a959e"
# Okabe and Ito's colours, which colour-blind readers can tell apart, and then some of Paul Tol's.
COLOURS = (
    *("#0b63a5", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#777777", "#000000"),
)
MAIN = COLOURS[0]
DASHES = ("-", "--", "-.", ":")  # so that lines also differ when printed in grey
PAGE_WIDTH = 7.2


def lines(axes: Axes, series: Mapping[str, tuple[ArrayLike, ArrayLike]], legend: Any, **style: Any) -> None:
    """Draw each (x, y) of `series`, the first on top. `legend` is a corner, such as "upper right"."""
    handles = [
        axes.plot(x, y, color=colour, linestyle=dashes, zorder=3 - index / 100, **style)[0]
        for index, ((x, y), colour, dashes) in enumerate(zip(series.values(), cycle(COLOURS), cycle(DASHES)))
    ]
    if legend:
        axes.legend(handles, list(series), loc=legend, ncols=1 + len(series) // 9)


def guide(axes: Axes, x: ArrayLike, y: ArrayLike) -> None:
    """A faint line to judge by, such as chance."""
    axes.plot(x, y, color=GREY, linewidth=0.7, linestyle=(0, (2, 2)), zorder=1)


def interval_chart(
    name: str,
    caption: str,
    estimates: Mapping[str, Mapping[str, Any]],
    axis_label: str,
    reference: float | None = None,
) -> Figure:
    """One row for each label, with a dot at its `value` and a bar from `low` to `high`."""
    value, low, high = (
        np.array([e[key] for e in estimates.values()], float) for key in ("value", "low", "high")
    )
    rows = np.arange(len(estimates))

    def draw(axes: Axes) -> None:
        if reference is not None:
            guide(axes, [reference, reference], [-0.5, len(rows) - 0.5])
        axes.hlines(rows, low, high, color=MAIN, linewidth=1.3)
        axes.plot(value, rows, "o", color=MAIN, markersize=4.5)
        axes.set_xlabel(axis_label)

    return _row_chart(name, caption, draw, list(estimates))


def bar_chart(name: str, caption: str, values: Mapping[str, float], axis_label: str) -> Figure:
    """One horizontal bar for each label."""

    def draw(axes: Axes) -> None:
        bars = axes.hlines(range(len(values)), 0, list(values.values()), color=MAIN, linewidth=9)
        bars.sticky_edges.x[:] = [0]
        axes.set_xlabel(axis_label)

    return _row_chart(name, caption, draw, list(values))


def _row_chart(name: str, caption: str, draw: Any, labels: Sequence[str]) -> Figure:
    row_height = 0.3 if max(map(len, labels)) > 48 else 0.21  # long labels take two lines
    return Figure(name, caption, draw, (PAGE_WIDTH, 0.7 + row_height * len(labels)), row_labels=labels)
