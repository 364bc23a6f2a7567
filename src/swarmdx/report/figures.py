"""Colours, and the kinds of chart that several pages use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator
from numpy.typing import ArrayLike
from rich.cells import cell_len

from swarmdx.messages import printable
from swarmdx.report.document import HALF_PAGE, Figure
from swarmdx.report.overlay import INK, KeyEntry, key
from swarmdx.report.wording import Interval, Text

# A journal's widths of one column, one and a half, and two: 85, 120 and 170 mm, in inches.
SINGLE, MEDIUM, PAGE_WIDTH = HALF_PAGE[0], 4.72, 6.7
SMALL_PANEL = (PAGE_WIDTH / 3, 2.0)
GREY = "#8a959e"
PALE = "#cfd6dc"
# Okabe and Ito's colours, which colour-blind readers can tell apart, and then some of Paul Tol's.
COLOURS = (
    *("#0b63a5", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#777777", INK),
)
MAIN, SECOND = COLOURS[:2]
DASHES = (None, (4.5, 2), (6, 2, 1.3, 2), (1.3, 1.8))  # so that lines also differ when printed in grey
ONE_LINE = 36  # characters of a row's label

Ends = Sequence[Any] | np.ndarray


def lines(
    axes: Axes, series: Mapping[str, tuple[ArrayLike, ArrayLike]], legend: str | None, **style: Any
) -> list[KeyEntry]:
    """Draw each (x, y) of `series`, the first on top, and return their key.

    `legend` is where the key goes: a corner such as "upper right", "center" or "below".
    """
    entries = line_looks(series)
    for index, ((x, y), entry) in enumerate(zip(series.values(), entries, strict=True)):
        line(axes, x, y, entry, zorder=3 - index / 100, **style)
    if legend:
        key(axes, entries, legend)
    return entries


def line_looks(labels: Iterable[str]) -> list[KeyEntry]:
    """A colour and a pattern of dashes for each label."""
    return [KeyEntry(*look) for look in zip(labels, cycle(COLOURS), cycle(DASHES))]


def line(axes: Axes, x: ArrayLike, y: ArrayLike, look: KeyEntry, **style: Any) -> None:
    """One line, drawn as its entry in the key is."""
    dashes = (0, look.dashes) if look.dashes else "-"
    axes.plot(x, y, **{"color": look.colour, "linestyle": dashes, "linewidth": look.width, **style})


def key_panel(entries: Sequence[KeyEntry], axes: Axes) -> None:
    """A panel that holds only the key of its neighbours."""
    key(axes, entries, "center")
    axes.set_axis_off()


def guide(axes: Axes, x: ArrayLike, y: ArrayLike) -> None:
    """A faint line to judge by, such as chance."""
    line(axes, x, y, KeyEntry("", GREY, (1.5, 1.5), 0.7), zorder=1)


def segments(axes: Axes, x: Ends, y: Ends, colour: str = MAIN, width: float = 1.3) -> None:
    """Separate straight lines. `x` and `y` each hold all the starts, then all the ends."""
    both = np.broadcast_arrays(np.array(x, float), np.array(y, float))
    breaks = np.full((1, both[0].shape[1]), np.nan)
    across, up = (np.vstack([ends, breaks]).T.ravel() for ends in both)
    axes.plot(across, up, color=colour, linewidth=width, solid_capstyle="butt")


def label_axes(
    axes: Axes, x: str, y: str, x_range: tuple[float, float], y_range: tuple[float, float]
) -> None:
    """Name and bound both axes."""
    axes.set_xlabel(x)
    axes.set_ylabel(y)
    axes.set_xlim(x_range)
    axes.set_ylim(y_range)


def name_ticks(axis: Axis, names: Sequence[str]) -> None:
    """Name the positions 0, 1, ... along an axis."""
    axis.set_major_locator(FixedLocator(range(len(names))))
    axis.set_major_formatter(FixedFormatter([printable(name) for name in names]))


def bounds(estimates: Sequence[Interval]) -> np.ndarray:
    """The values, the lower limits and the upper limits as three rows, with NaN for what is undefined."""
    return np.array([(each.value, each.low, each.high) for each in estimates], float).reshape(-1, 3).T


def interval_chart(
    name: str,
    caption: Text,
    estimates: Mapping[str, Interval],
    axis_label: str,
    reference: float | None = None,
) -> Figure:
    """One row for each label, with a dot at its value and a bar across its interval."""
    value, low, high = bounds(list(estimates.values()))
    rows = np.arange(len(estimates))

    def draw(axes: Axes) -> None:
        if reference is not None:
            guide(axes, [reference, reference], [-0.5, len(rows) - 0.5])
        segments(axes, [low, high], [rows, rows])
        axes.plot(value, rows, "o", color=MAIN, markersize=4.5)
        axes.set_xlabel(axis_label)

    return row_chart(name, caption, draw, list(estimates))


def bar_chart(name: str, caption: Text, values: Mapping[str, float], axis_label: str) -> Figure:
    """One horizontal bar for each label."""
    rows = np.arange(len(values))

    def draw(axes: Axes) -> None:
        segments(axes, [0 * rows, list(values.values())], [rows, rows], width=9)
        axes.lines[-1].sticky_edges.x[:] = [0]
        axes.set_xlabel(axis_label)

    return row_chart(name, caption, draw, list(values))


def row_chart(
    name: str, caption: Text, draw: Callable[[Axes], None], labels: Sequence[str], row_height: float = 0.2
) -> Figure:
    """A figure as tall as its labelled rows need."""
    if max(map(cell_len, labels)) > ONE_LINE:
        row_height = max(row_height, 0.3)
    return Figure(name, caption, draw, (MEDIUM, 0.6 + row_height * len(labels)), row_labels=labels)
