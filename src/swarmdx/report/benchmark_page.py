"""The page and the terminal summary of `swarmdx benchmark`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from swarmdx.optimize.problems import PROBLEMS, SHIFT_SHARE
from swarmdx.report.document import Block, Callout, Details, Document, Figure, Section, Table
from swarmdx.report.figures import PAGE_WIDTH, lines
from swarmdx.report.wording import ABSENT, number, p_value, percent, significant
from swarmdx.tables.words import counted, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Results = Mapping[str, Any]

PANELS_ACROSS = 3
OPTIMIZERS_PER_TABLE = 4
WHY_SHIFTED = (
    "Most test functions are least at or near the origin, and some optimisers drift towards the origin "
    "whatever the function. The shifted form moves the optimum by a different amount in each coordinate, "
    f"from −{percent(SHIFT_SHARE, 0)} to {percent(SHIFT_SHARE, 0)} of the bound, so it is the better guide "
    "to a real problem. Schwefel 2.26 has no shifted form, because its optimum is already near the wall."
)


def benchmark_page(results: Results) -> Document:
    """The whole report."""
    forms = results["forms"]
    overview: list[Block] = [
        Callout([_verdict(form, found) for form, found in forms.items()]),
        WHY_SHIFTED,
        Table("ranks", "Mean rank over the functions, by mean final cost. 1 is best.", _rank_frame(forms)),
    ]
    sections = [Section(f"{form.capitalize()} functions", _form_blocks(form, results)) for form in forms]
    return Document("Optimiser benchmark", _conditions(results), [Section("Summary", overview), *sections])


def benchmark_summary(results: Results) -> str:
    """The mean ranks, as text."""
    ranks = _rank_frame(results["forms"]).to_string(index=False)
    return f"{_conditions(results)}\n\nMean rank (1 is best):\n{ranks}\n"


def cost_table(name: str, caption: str, functions: Results, optimizers: list[str]) -> Table:
    """The mean and SD of the final cost, with a row for each function and a column for each optimiser."""
    shown = [
        {"Function": PROBLEMS[function].title} | {o: _mean_with_sd(found[o]) for o in optimizers}
        for function, found in functions.items()
    ]
    exact = [
        {"function": function, "optimizer": o, "mean": found[o]["mean"], "sd": found[o]["sd"]}
        for function, found in functions.items()
        for o in optimizers
    ]
    return Table(name, caption, pd.DataFrame(shown), pd.DataFrame(exact))


def draw_convergence(
    axes: Axes, title: str, x: np.ndarray, gaps: Mapping[str, np.ndarray], x_label: str = "Evaluations"
) -> None:
    """Each optimiser's distance above the minimum, on a log scale. A line ends where that reaches 0."""
    visible = {name: np.where((gap > 0) & np.isfinite(gap), gap, np.nan) for name, gap in gaps.items()}
    lines(axes, {name: (x, gap) for name, gap in visible.items()}, None, linewidth=1)
    if not np.isnan(list(visible.values())).all():
        axes.set_yscale("log")
    axes.set(title=title, xlabel=x_label)


def draw_key(axes: Axes, names: list[str]) -> None:
    """A panel that holds only the legend of its neighbours."""
    lines(axes, dict.fromkeys(names, ((), ())), "center")
    axes.set_axis_off()


def _conditions(results: Results) -> str:
    settings = results["settings"]
    return (
        f"{counted(settings['runs'], 'run')} of {counted(settings['evaluations'], 'evaluation')} each, in "
        f"{settings['dimensions']:,} dimensions, with a population of {settings['population']:,}. "
        f"Seed {settings['seed']}."
    )


def _verdict(form: str, found: Results) -> str:
    ranks, test = found["mean_ranks"], found["friedman"]
    best = min(ranks.values())
    leaders = listing([name for name, rank in ranks.items() if rank == best])
    functions = counted(len(found["functions"]), f"{form} function")
    sentence = f"On {functions}, the best mean rank is {number(best, 1)}, for {leaders}."
    if test is None:
        return sentence
    finding = "differ" if test["p"] < 0.05 else "cannot be told apart"
    return f"{sentence} By Friedman's test the optimisers {finding} (p-value {p_value(test['p'])})."


def _rank_frame(forms: Results) -> pd.DataFrame:
    ranks = pd.DataFrame({form.capitalize(): found["mean_ranks"] for form, found in forms.items()})
    ordered = ranks.sort_values(ranks.columns[-1], kind="stable")
    return ordered.map(number, digits=1).reset_index(names="Optimiser")


def _form_blocks(form: str, results: Results) -> list[Block]:
    found, names = results["forms"][form], results["settings"]["optimizers"]
    blocks: list[Block] = [_convergence(form, results)]
    for part, start in enumerate(range(0, len(names), OPTIMIZERS_PER_TABLE), start=1):
        some = names[start : start + OPTIMIZERS_PER_TABLE]
        caption = f"Mean (SD) of the final cost on the {form} functions, for {listing(some)}."
        blocks.append(cost_table(f"costs-{form}-{part}", caption, found["functions"], some))
    if found["pairs"]:
        blocks.append(Details("Tests between pairs of optimisers", [_pair_table(form, found)]))
    return blocks


def _convergence(form: str, results: Results) -> Figure:
    panels = []
    for function, found in results["forms"][form]["functions"].items():
        problem = PROBLEMS[function]
        minimum = problem.minimum_per_dimension * results["settings"]["dimensions"]
        gaps = {name: runs["median_curve"] - minimum for name, runs in found.items()}
        panels.append(partial(draw_convergence, title=problem.title, x=results["checkpoints"], gaps=gaps))
    return Figure(
        f"convergence-{form}",
        f"How far the best cost so far lies above the minimum, on the {form} functions: the median over the "
        "runs. A line that stops early has reached the minimum.",
        [partial(draw_key, names=results["settings"]["optimizers"]), *panels],
        size=(PAGE_WIDTH / PANELS_ACROSS, 2.0),
        columns=PANELS_ACROSS,
    )


def _pair_table(form: str, found: Results) -> Table:
    names = sorted(found["mean_ranks"], key=found["mean_ranks"].get)
    grid = pd.DataFrame(ABSENT, index=names, columns=names)
    for pair in found["pairs"]:
        first, second = pair["first"], pair["second"]
        grid.loc[first, second] = grid.loc[second, first] = p_value(pair["p_holm"])
    caption = (
        f"Wilcoxon signed-rank p-values after Holm's correction, on the {form} functions, best rank first. "
        "Each function gives one difference of mean costs, so functions with large costs weigh most. With "
        "fewer than six functions no p-value can fall below 0.05."
    )
    return Table(f"pairs-{form}", caption, grid.reset_index(names="Optimiser"), pd.DataFrame(found["pairs"]))


def _mean_with_sd(runs: Results) -> str:
    spread = f" ({significant(runs['sd'])})" if np.isfinite(runs["sd"]) else ""
    return significant(runs["mean"]) + spread
