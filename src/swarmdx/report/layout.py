"""Where a panel's plot, axes, title and key go. All lengths are in points."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import AutoLocator, LogFormatter, LogLocator, MaxNLocator, ScalarFormatter

from swarmdx.messages import printable
from swarmdx.report.fonts import families, fitted, text_width
from swarmdx.report.overlay import LEADING, TEXT_SIZE, Label, Stroke, overlay_of
from swarmdx.report.wording import scientific

TITLE_SIZE = 8.5
LINE = LEADING * TITLE_SIZE
TICK, GAP = 2.5, 3.0
SAMPLE = 17.0  # the length of a line in the key
ROW_LABEL_SHARE = 0.45  # of the width, before a row's label wraps
KEY_ROWS_INSIDE = 6


class Margins(NamedTuple):
    """The room around the plot. `key` is added under the panel's own height."""

    left: float
    bottom: float
    right: float
    top: float
    key: float


class Tick(NamedTuple):
    """A place on an axis, in the data's units, and its label."""

    at: float
    label: str


class Panel:
    """A filled Axes, measured and then placed. Its overlay stands in for matplotlib's axes and title."""

    def __init__(self, axes: Axes, width: float, row_labels: Sequence[str]) -> None:
        self.axes, self.width, self.overlay = axes, width, overlay_of(axes)
        framed, spines = axes.axison, axes.spines
        self.x_line = framed and spines["bottom"].get_visible()
        self.y_line = framed and spines["left"].get_visible() and not row_labels
        self.x_ticks = _ticks(axes.xaxis, 6 if width > 200 else 4) if framed else []
        if row_labels:
            axes.set_ylim(len(row_labels) - 0.5, -0.5)
            names = [fitted(printable(label), TEXT_SIZE, ROW_LABEL_SHARE * width) for label in row_labels]
            self.y_ticks = [Tick(row, name) for row, name in enumerate(names)]
        else:
            ticks = _ticks(axes.yaxis, 6 if width > 200 else 5) if framed else []
            self.y_ticks = [
                Tick(at, fitted(label, TEXT_SIZE, ROW_LABEL_SHARE * width, 1)) for at, label in ticks
            ]
        self.x_label, self.y_label, self.title = (
            printable(text) for text in (axes.get_xlabel(), axes.get_ylabel(), axes.get_title())
        )
        axes.title.set_visible(False)
        axes.set_axis_off()
        legend = axes.get_legend()
        for text in (*axes.texts, *(legend.get_texts() if legend else ())):
            text.set_fontfamily(list(families(text.get_text())))
        self.margins = self._measure()

    def _measure(self) -> Margins:
        left = GAP + _widest(self.y_ticks) + TICK + GAP + (LINE + GAP if self.y_label else 0)
        right = max(2 * GAP, min(_widest(self.x_ticks[-1:]) / 2 + 1, 0.1 * self.width))
        room = self.width - left - right
        self.x_label, self.title = (fitted(text, TITLE_SIZE, room) for text in (self.x_label, self.title))
        if len(self.x_ticks) > 1 and _widest(self.x_ticks) > (share := room / len(self.x_ticks) - 1):
            self.x_ticks = self._thinned_or_wrapped(share)
        self.tick_height = TICK + GAP + max((_height(tick.label) for tick in self.x_ticks), default=0)
        key = self.overlay.key
        widest = max((text_width(entry.label, TEXT_SIZE) for entry in key), default=0)
        self.key_width = min(SAMPLE + GAP + widest + 2 * GAP, self.width - 2 * GAP)
        too_large = len(key) > KEY_ROWS_INSIDE or self.key_width > 0.8 * room
        self.key_below = self.overlay.corner == "below" or (too_large and self.overlay.corner != "center")
        self.key_columns = max(1, min(len(key), int((self.width - 2 * GAP) // self.key_width)))
        below = ceil(len(key) / self.key_columns) * LINE + GAP if key and self.key_below else 0
        bottom = self.tick_height + _height(self.x_label) + GAP
        return Margins(left, bottom, right, 2 * GAP + _height(self.title), below)

    def _thinned_or_wrapped(self, share: float) -> list[Tick]:
        if _is_numeric(self.axes.xaxis):
            return self.x_ticks[:: ceil(_widest(self.x_ticks) / share)]
        words = [Tick(at, word) for at, label in self.x_ticks for word in label.split()]
        if _widest(words) <= share:
            return [Tick(at, fitted(label, TEXT_SIZE, share, 3)) for at, label in self.x_ticks]
        # Rather than break a word, neighbours take turns on different lines.
        turns = min(3, len(self.x_ticks), ceil(_widest(self.x_ticks) / share))
        return [
            Tick(at, "\n" * (index % turns) + fitted(label, TEXT_SIZE, min(turns, 2) * share, 1))
            for index, (at, label) in enumerate(self.x_ticks)
        ]

    def place(self, margins: Margins, height: float, origin: tuple[float, float] = (0, 0)) -> None:
        """Fill a box of this height, whose lower left corner is at `origin` on the Axes' own figure.

        `margins` are those shared with its neighbours. The left one stays its own.
        """
        x, y = origin
        left, right = x + self.margins.left, x + self.width - margins.right
        bottom, top = y + margins.key + margins.bottom, y + height - margins.top
        sheet = self.axes.figure
        across, up = (72 * pixels / sheet.dpi for pixels in sheet.bbox.size)
        self.axes.set_position((left / across, bottom / up, (right - left) / across, (top - bottom) / up))
        self._add_axes(left, bottom, right, top)
        middle, under = (left + right) / 2, bottom - self.tick_height
        texts = [
            Label(self.x_label, (middle, under - _height(self.x_label) / 2), size=TITLE_SIZE),
            Label(self.title, (middle, top + GAP + _height(self.title) / 2), size=TITLE_SIZE),
            Label(
                fitted(self.y_label, TITLE_SIZE, height - margins.key - 2 * GAP, 1),
                (x + GAP + LINE / 2, (bottom + top) / 2),
                size=TITLE_SIZE,
                turned=True,
            ),
        ]
        self.overlay.labels += [label for label in texts if label.text]
        if self.key_below:
            spare = self.width - self.key_columns * self.key_width
            self._add_key(x + min(self.margins.left, spare - GAP), y + margins.key, self.key_columns)
        else:
            self._add_key(*self._key_corner(left, bottom, right, top), 1)

    def _add_axes(self, left: float, bottom: float, right: float, top: float) -> None:
        to_points = 72 / self.axes.figure.dpi
        ends, labels = [], self.overlay.labels
        if self.x_line:
            ends += [(left, bottom), (right, bottom)]
        if self.y_line:
            ends += [(left, bottom), (left, top)]
        for at, label in self.x_ticks:
            x = self.axes.get_xaxis_transform().transform((at, 0))[0] * to_points
            ends += [(x, bottom), (x, bottom - TICK)] if self.x_line else []
            labels.append(Label(label, (x, bottom - TICK - 1 - _height(label) / 2)))
        for at, label in self.y_ticks:
            y = self.axes.get_yaxis_transform().transform((0, at))[1] * to_points
            ends += [(left, y), (left - TICK, y)] if self.y_line else []
            labels.append(Label(label, (left - TICK - 2, y), "right"))
        if ends:
            self.overlay.strokes.append(Stroke(ends))

    def _key_corner(self, left: float, bottom: float, right: float, top: float) -> tuple[float, float]:
        corner, height = self.overlay.corner.split(), len(self.overlay.key) * LINE
        across = 0 if "left" in corner else 1 if "right" in corner else 0.5
        down = 0 if "upper" in corner else 1 if "lower" in corner else 0.5
        return (
            left + 2 * GAP + across * (right - left - self.key_width - GAP),
            top - down * (top - bottom - height - GAP),
        )

    def _add_key(self, left: float, top: float, columns: int) -> None:
        rows = ceil(len(self.overlay.key) / columns)
        for index, entry in enumerate(self.overlay.key):
            column, row = divmod(index, rows)
            x, y = left + column * self.key_width, top - (row + 0.5) * LINE
            text = fitted(entry.label, TEXT_SIZE, self.key_width - SAMPLE - GAP, 1)
            self.overlay.labels.append(Label(text, (x + SAMPLE + GAP, y), "left"))
            if entry.dot:
                self.overlay.labels.append(Label("●", (x + SAMPLE / 2, y), colour=entry.colour))
            else:
                ends = [(x, y), (x + SAMPLE, y)]
                self.overlay.strokes.append(Stroke(ends, entry.colour, entry.width, entry.dashes))


def _ticks(axis: Axis, most: int) -> list[Tick]:
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "log" and axis.isDefault_majloc:
        axis.set_major_locator(LogLocator(numticks=most) if high > 30 * low else MaxNLocator(4))
    elif isinstance(axis.get_major_locator(), AutoLocator):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    places = [float(at) for at in axis.get_majorticklocs()]
    labels = _numerals(places) if _is_numeric(axis) else axis.get_major_formatter().format_ticks(places)
    slack = 0 if axis.get_scale() == "log" else 1e-9 * (high - low)
    return [
        Tick(at, label)
        for at, label in zip(places, labels, strict=True)
        if label and low - slack <= at <= high + slack
    ]


def _is_numeric(axis: Axis) -> bool:
    return isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatter)


def _numerals(places: list[float]) -> list[str]:
    """Evenly spaced ticks share their number of decimals."""
    steps = np.diff(places)
    if len(steps) and np.allclose(steps, steps[0], atol=0) and 1e-4 <= abs(steps[0]) <= 1e5:
        digits = next((n for n in range(6) if np.allclose(np.round(places, n), places, 0, 1e-9)), 6)
        return [f"{at:z.{digits}f}".replace("-", "−") for at in places]
    return [scientific(at) for at in places]


def _widest(ticks: Sequence[Tick]) -> float:
    return max((text_width(tick.label, TEXT_SIZE) for tick in ticks), default=0)


def _height(text: str) -> float:
    return LINE * len(text.splitlines())
