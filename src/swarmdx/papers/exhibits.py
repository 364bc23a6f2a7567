"""Tables and figures that set the two modes side by side."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from swarmdx.papers.paper import Rerun
from swarmdx.report.document import Figure, Table
from swarmdx.report.figures import PAGE_WIDTH, lines
from swarmdx.report.wording import ABSENT, number, percent, significant
from swarmdx.stats.spread import mean_and_sd

HALF_PAGE = (PAGE_WIDTH / 2, 2.7)
# The heading and the number format of each quantity that a comparison can show.
QUANTITIES: dict[str, tuple[str, Callable[[float], str]]] = {
    "accuracy": ("Test accuracy", percent),
    "training accuracy": ("Training accuracy", percent),
    "search score": ("Search’s own score", percent),
    "sensitivity": ("Sensitivity (recall)", percent),
    "specificity": ("Specificity", percent),
    "ppv": ("Precision", percent),
    "f1": ("F1", percent),
    "youden": ("Youden index", number),
    "mse": ("Test MSE", number),
    "C": ("C", significant),
    "gamma": ("Gamma", significant),
    "sigma": ("Width, 1/√(2 gamma)", significant),
    "fitness": ("Fitness", partial(number, digits=4)),
    "features": ("Features", partial(number, digits=1)),
    "evaluations": ("Evaluations", partial(number, digits=0)),
    "search seconds": ("Search (s)", number),
    "seconds": ("Fit (s)", number),
}
TIMED = ("search seconds", "seconds")
TIMES = "Times are medians, in processor seconds on one thread."


def with_spread(values: np.ndarray | None, style: Callable[[float], str] = percent) -> str:
    """Such as "80.1% (8.8%)", or a dash for what was not measured."""
    if values is None:
        return ABSENT
    found = mean_and_sd(values)
    return style(found["mean"]) + (f" ({style(found['sd'])})" if len(values) > 1 else "")


def comparison_table(
    name: str, caption: str, rerun: Rerun, models: Sequence[str], quantities: Sequence[str]
) -> Table:
    """A row for each mode and model that ran, from the measurements named "<model>: <quantity>"."""
    rows = []
    for (mode, runs), model in product(rerun.modes().items(), models):
        cells = {QUANTITIES[each][0]: _cell(each, runs.get(f"{model}: {each}")) for each in quantities}
        if set(cells.values()) != {ABSENT}:
            rows.append({"Model": model, "Mode": mode, **cells})
    notes = [TIMES if quantity in TIMED else "Mean (SD) over the runs." for quantity in quantities]
    return Table(name, " ".join([caption, *dict.fromkeys(notes)]), pd.DataFrame(rows))


def _cell(quantity: str, values: np.ndarray | None) -> str:
    style = QUANTITIES[quantity][1]
    if quantity in TIMED and values is not None:
        return style(np.median(values))  # a worker's first run also loads or compiles the engine
    return with_spread(values, style)


def curve_figure(name: str, caption: str, rerun: Rerun, key: str, y_label: str, legend: str) -> Figure:
    """A measurement by iteration in each mode: the mean, in a band that holds the middle half of the runs."""

    def draw(axes: Axes) -> None:
        curves = {mode: runs[key] for mode, runs in rerun.modes().items()}
        lines(
            axes, {mode: (range(runs.shape[1]), runs.mean(axis=0)) for mode, runs in curves.items()}, legend
        )
        for line, runs in zip(axes.lines, curves.values(), strict=True):
            quartiles = np.percentile(runs, [25, 75], axis=0)
            axes.fill_between(line.get_xdata(), *quartiles, color=line.get_color(), alpha=0.13, linewidth=0)
        axes.set(xlabel="Iteration", ylabel=y_label)

    caption = f"{caption} Lines are means, and bands hold the middle half of the runs."
    return Figure(name, caption, draw, (PAGE_WIDTH, 2.8))


def mode_bars(
    name: str, caption: str, features: Sequence[str], values: Mapping[str, np.ndarray], label: str
) -> Figure:
    """A bar for each feature in each mode, the largest first."""
    order = np.argsort(-np.sum(list(values.values()), axis=0), kind="stable")

    def draw(axes: Axes) -> None:
        for offset, (mode, lengths) in zip((-0.19, 0.19), values.items(), strict=True):
            axes.barh(np.arange(len(order)) + offset, lengths[order], height=0.36, label=mode)
        axes.set_xlabel(label)
        axes.legend(loc="lower right")

    size = (PAGE_WIDTH, 0.7 + 0.26 * len(order))
    return Figure(name, caption, draw, size, row_labels=[features[index] for index in order])
