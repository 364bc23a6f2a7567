"""Convergence curves and box plots, one panel for each function."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from swarmdx.messages import _, message
from swarmdx.report.document import Figure
from swarmdx.report.figures import MAIN, PAGE_WIDTH, SECOND, lines, segments
from swarmdx.report.ranks import Names
from swarmdx.report.wording import Text, sentences
from swarmdx.validation.result.benchmark import BenchmarkResult, FormName

Draw = Callable[[Axes], None]

PAGE_HEIGHT = 8.2  # inches left beside a caption
WHISKER = 1.5  # interquartile ranges
LOG_FROM = 100  # the ratio of the largest error to the least


def convergence(result: BenchmarkResult, form: FormName, names: Names) -> list[Figure]:
    """Each optimiser's median error so far."""
    panels = [
        partial(
            draw_convergence,
            title=result.functions[function].label,
            x=result.checkpoints,
            errors={
                str(names[name]): np.array(costs.median_curve) - result.functions[function].minimum
                for name, costs in each.items()
            },
            x_label=_("Evaluations"),
        )
        for function, each in result.forms[form].functions.items()
    ]
    caption = message(
        "Convergence: the error, or how far the best cost so far lies above the minimum, as the median over "
        "the runs. A line that stops early has reached the minimum."
    )
    return with_key(f"convergence-{form}", caption, panels, list(map(str, names.values())))


def box_plots(result: BenchmarkResult, form: FormName, names: Names) -> list[Figure]:
    """The spread of each optimiser's final errors."""
    panels = [
        partial(
            _draw_errors,
            title=result.functions[function].label,
            errors=np.array([costs.finals for costs in each.values()]) - result.functions[function].minimum,
        )
        for function, each in result.forms[form].functions.items()
    ]
    caption = message(
        "Box plots of the final cost above the minimum: the median, the quartiles, and whiskers to the last "
        "run within 1.5 times their range. On a log scale, runs that reached the minimum stand at the far "
        "left."
    )
    labels = list(map(str, names.values()))
    across = 3 if max(map(len, labels)) <= 8 else 2
    height = 0.8 + 0.13 * len(labels)
    return _paged(f"box-plots-{form}", caption, panels, across, height, row_labels=labels)


def with_key(name: str, caption: Text, panels: Sequence[Draw], labels: Sequence[str]) -> list[Figure]:
    """Panels of lines, a page at a time, with a last panel on each page for their key."""
    across = 3 if max(map(len, labels)) <= 26 else 2
    height = max(1.9, 0.3 + 0.15 * len(labels))
    return _paged(name, caption, panels, across, height, key=partial(_draw_key, labels=labels))


def draw_convergence(
    axes: Axes,
    title: str,
    x: ArrayLike,
    errors: Mapping[str, np.ndarray],
    x_label: str,
    legend: str | None = None,
) -> None:
    """Each optimiser's distance above the minimum, on a log scale. A line ends where that reaches 0."""
    visible = {name: np.where((gap > 0) & np.isfinite(gap), gap, np.nan) for name, gap in errors.items()}
    lines(axes, {name: (x, gap) for name, gap in visible.items()}, legend, linewidth=1)
    if not np.isnan(list(visible.values())).all():
        axes.set_yscale("log")
    axes.set(title=title, xlabel=x_label, ylabel=_("Error"))


def _paged(
    name: str,
    caption: Text,
    panels: Sequence[Draw],
    across: int,
    height: float,
    key: Draw | None = None,
    row_labels: Sequence[str] = (),
) -> list[Figure]:
    extra = [key] if key else []
    room = across * max(1, int(PAGE_HEIGHT / height)) - len(extra)
    pages = ceil(len(panels) / room)
    figures = []
    for page in range(pages):
        part = message("Part {number} of {count}.", number=page + 1, count=pages) if pages > 1 else ""
        some = [*panels[page * room : (page + 1) * room], *extra]
        title = f"{name}-{page + 1}" if pages > 1 else name
        figures.append(
            Figure(title, sentences(caption, part), some, (PAGE_WIDTH / across, height), across, row_labels)
        )
    return figures


def _draw_key(axes: Axes, labels: Sequence[str]) -> None:
    lines(axes, dict.fromkeys(labels, ((), ())), "center")
    axes.set_axis_off()


def _draw_errors(axes: Axes, title: str, errors: np.ndarray) -> None:
    errors = np.minimum(errors, 1e300)
    positive = errors[errors > 0]
    if len(positive) and positive.max() > LOG_FROM * positive.min():
        errors = np.maximum(errors, max(positive.min() / 10, 1e-300))
        axes.set_xscale("log")
    low, median, high = np.percentile(errors, [25, 50, 75], axis=1)
    reach = WHISKER * (high - low)
    inside = (errors >= (low - reach)[:, None]) & (errors <= (high + reach)[:, None])
    first = np.minimum(np.where(inside, errors, np.inf).min(axis=1), low)
    last = np.maximum(np.where(inside, errors, -np.inf).max(axis=1), high)

    rows = np.arange(len(errors))
    top, bottom = rows - 0.3, rows + 0.3
    x = np.hstack([[first, low], [high, last], [low, high], [low, high], [low, low], [high, high]])
    y = np.hstack([[rows, rows], [rows, rows], [top, top], [bottom, bottom], [top, bottom], [top, bottom]])
    segments(axes, x, y, width=0.7)
    segments(axes, [median, median], [top, bottom], SECOND, 1.4)
    axes.plot(errors[~inside], (~inside).nonzero()[0], ".", color=MAIN, markersize=2.5)
    axes.set(title=title, xlabel=_("Error"))
