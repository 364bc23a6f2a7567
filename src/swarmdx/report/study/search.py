"""How the swarm's search went, and how far its own scores overstate the truth."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from swarmdx.messages import _, message, plural
from swarmdx.model.record import SearchTrace
from swarmdx.report.document import Block, Citation, Details, Figure, Paragraph, Quantity, Section, Table
from swarmdx.report.figures import SECOND, lines
from swarmdx.report.measures import MEASURES, WITH_INTERVALS
from swarmdx.report.study.curves import SHADES
from swarmdx.report.wording import Text, number, p_equals, words
from swarmdx.validation.result.study import FitResult

MARKED_STEPS = 12
SCORES = {
    "neg_brier_score": MEASURES["brier"],
    "roc_auc": MEASURES["auc"],
    "accuracy": MEASURES["accuracy"],
    "balanced_accuracy": message("Balanced accuracy"),
    "neg_log_loss": message("Log loss"),
    "explained_variance": message("Explained variance"),
    "log_evidence": message("Log evidence"),
}


def checks_section(result: FitResult) -> list[Section]:
    """The search's optimism and the permutation test; nothing if neither ran."""
    text: list[Text | Citation] = []
    searches = result.training.searches
    exhibits: list[Block] = [*_convergence_figures(searches), *_plane_figures(searches)]
    if result.optimism:
        table = _optimism_table(result)
        exhibits.insert(0, table)
        text.append(
            Citation(
                message(
                    "A search keeps the best of many settings, so scores on the rows that it saw tend to "
                    "overstate the truth; {table} sets them beside held-out scores. All other results come "
                    "from held-out rows alone."
                ),
                table=table,
            )
        )
    if test := result.permutation_test:
        text.append(
            plural(
                "With {count:,} permutation of the outcomes, the AUC was {lowest}, "
                "against {observed} in the first repeat with the real outcomes ({p}).",
                "Over {count:,} permutations of the outcomes, the AUC ranged from {lowest} to {highest}, "
                "against {observed} in the first repeat with the real outcomes ({p}).",
                len(test.shuffled),
                lowest=number(min(test.shuffled)),
                highest=number(max(test.shuffled)),
                observed=number(test.observed),
                p=p_equals(test.p),
            )
        )
    blocks: list[Block] = [Paragraph(text)] if text else []
    blocks += [Details(message("How the search went"), exhibits)] if exhibits else []
    return [Section(message("Checks on overfitting"), blocks)] if blocks else []


def _optimism_table(result: FitResult) -> Table:
    return Table(
        "optimism",
        message("The whole model on the rows that its search saw, and on held-out rows."),
        [message("Measure"), message("On the search's rows"), message("Held out"), message("Difference")],
        [
            [MEASURES[name], Quantity(each.search), Quantity(each.held_out), Quantity.of(each.gap)]
            for name, each in result.optimism.items()
        ],
        note=WITH_INTERVALS,
    )


def _convergence_figures(searches: tuple[SearchTrace, ...]) -> list[Figure]:
    """One figure for each kind of score."""
    scorings = dict.fromkeys(search.scoring for search in searches)
    return [
        _convergence(
            f"convergence_{index}" if index > 1 else "convergence",
            [each for each in searches if each.scoring == scoring],
        )
        for index, scoring in enumerate(scorings, 1)
    ]


def _convergence(name: str, searches: list[SearchTrace]) -> Figure:
    scoring = searches[0].scoring
    sign = -1 if scoring.startswith("neg_") else 1  # scikit-learn's convention negates a loss
    series = {
        words(each.name): (each.history_nfev, sign * np.array(each.history, float)) for each in searches
    }

    marker = "o" if len(searches[0].history) <= MARKED_STEPS else ""

    def draw(axes: Axes) -> None:
        lines(axes, series, "below", drawstyle="steps-post", marker=marker, markersize=3)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set_xlabel(_("Evaluations"))
        axes.set_ylabel(str(SCORES.get(scoring, scoring.replace("_", " "))))

    if sign < 0:
        return Figure(
            name, message("The best score so far in the final fit's search. Lower is better."), draw
        )
    return Figure(name, message("The best score so far in the final fit's search. Higher is better."), draw)


def _plane_figures(searches: tuple[SearchTrace, ...]) -> list[Figure]:
    """The candidates of the best search over C and gamma, if there was one."""
    planar = [search for search in searches if search.C]
    if not planar:
        return []
    search = max(planar, key=lambda each: each.history[-1])
    order = np.argsort(np.nan_to_num(np.array(search.scores, float), nan=-np.inf), kind="stable")
    C, gamma = np.array(search.C)[order], np.array(search.gamma)[order]

    def draw(axes: Axes) -> None:
        # A few shades, each drawn at once, are much quicker than a colour for each dot.
        for shade, chosen in zip(np.linspace(0.2, 1, 5), np.array_split(np.arange(len(C)), 5), strict=True):
            axes.plot(C[chosen], gamma[chosen], "o", color=SHADES(shade), markersize=4.2, markeredgewidth=0)
        axes.plot(
            search.best["C"], search.best["gamma"], "o", markersize=9, markerfacecolor="none", color=SECOND
        )
        axes.set(xscale="log", yscale="log", xlabel="C", ylabel="γ")

    caption = message(
        "Candidates tried in the search “{name}”. Darker scored higher; the ring marks the choice.",
        name=search.name,
    )
    return [Figure("search_plane", caption, draw)]
