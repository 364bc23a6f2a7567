"""Zhou et al.: what the paper reports, and its tables and figures redrawn from our runs."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from swarmdx.papers.exhibits import HALF_PAGE, comparison_table
from swarmdx.papers.paper import Claim, Paper, Rerun
from swarmdx.papers.protocols import zhou as protocol
from swarmdx.report.document import Block, Details, Figure, Section, Table
from swarmdx.report.figures import PAGE_WIDTH, lines
from swarmdx.report.wording import number

MODELS = ("Untuned SVM", *protocol.SEARCHES)
COLUMNS = (*protocol.ACCURACIES, "evaluations", "seconds")
TENTHS = partial(number, digits=1)


def notices(data: protocol.Tumours) -> list[str]:
    """Say so if the second table is missing."""
    return [] if data.tissue else [f"The Breast Tissue part was not run. {data.why_no_tissue}"]


def sections(rerun: Rerun) -> list[Section]:
    """The paper's three tables and four figures."""
    tables = {
        "scaled": ("Wisconsin Diagnostic, scaled.", MODELS),
        "unscaled": ("Wisconsin Diagnostic, unscaled.", [f"{model}, unscaled" for model in MODELS]),
    }
    if rerun.data.tissue:
        tables["breast-tissue"] = ("Breast Tissue.", ["Untuned SVM, tissue", "GWO-SVC, tissue"])
    models: list[Block] = [
        comparison_table(name, f"{caption} A fit includes its search.", rerun, names, COLUMNS)
        for name, (caption, names) in tables.items()
    ]
    split = protocol.sequential_split(rerun.data.wisconsin.y)
    models += [_labels(rerun, "training", split.train), _labels(rerun, "test", split.test)]
    features: list[Block] = [
        _weights(rerun),
        _prefixes(rerun),
        Details("Every feature’s rank", [_ranks(rerun)]),
    ]
    return [Section("Features", features), Section("Models", models)]


def _weights(rerun: Rerun) -> Figure:
    weights, order = rerun.as_published["weights"][0], rerun.as_published["order"][0]

    def draw(axes: Axes) -> None:
        kept, dropped = np.split(order, [protocol.PUBLISHED_SIZE])
        axes.bar(kept + 1, weights[kept], label="Kept")
        axes.bar(dropped + 1, weights[dropped], label="Dropped")
        axes.set(xticks=range(1, len(order) + 1), xlabel="Feature", ylabel="Squared weight", xmargin=0.01)
        axes.legend(loc="upper left")

    caption = (
        "The weights of the 30 features, as published. Features 1 to 10 are means, 11 to 20 standard errors "
        "and 21 to 30 worst values."
    )
    return Figure("weights", caption, draw, (PAGE_WIDTH, 2.6))


def _prefixes(rerun: Rerun) -> Figure:
    curves = {
        mode: {
            title: 100 * runs[f"Prefixes: {quantity}"].mean(axis=0)
            for title, quantity in zip(("Training", "Test"), protocol.ACCURACIES, strict=True)
        }
        for mode, runs in rerun.modes().items()
    }
    lowest = min(curve.min() for both in curves.values() for curve in both.values())

    def draw(axes: Axes, mode: str) -> None:
        lines(axes, {title: (range(1, len(y) + 1), y) for title, y in curves[mode].items()}, "lower right")
        axes.set(title=mode, xlabel="Number of features", ylabel="Accuracy (%)", ylim=(lowest - 1, 100))

    caption = "The untuned SVM’s mean accuracy on the top features. Clean runs choose nothing from this."
    return Figure("prefixes", caption, [partial(draw, mode=mode) for mode in curves], HALF_PAGE, 2)


def _ranks(rerun: Rerun) -> Table:
    frame = pd.DataFrame(
        {"Feature": [f"{n}. {name}" for n, name in enumerate(rerun.data.wisconsin.names, 1)]}
    )
    frame["Published"] = 1 + protocol.PUBLISHED_RANKING.argsort()
    for mode, runs in rerun.modes().items():
        frame[mode] = (1 + runs["order"].argsort(axis=1).mean(axis=0)).round(1)
    return Table("ranking", "Each feature’s rank, averaged over the runs.", frame.sort_values("Published"))


def _labels(rerun: Rerun, part: str, rows: np.ndarray) -> Figure:
    true, predicted = rerun.data.wisconsin.y[rows], rerun.as_published["GWO-SVC: predictions"][0][rows]

    def draw(axes: Axes) -> None:
        numbers, wrong = np.arange(1, len(rows) + 1), true != predicted
        axes.plot(numbers, true, "o", markersize=5, fillstyle="none", markeredgewidth=0.5, label="True")
        axes.plot(numbers, predicted, ".", markersize=3.5, label="Predicted")
        axes.vlines(numbers[wrong], 0, 1, color="C1", linewidth=0.6)
        axes.set_xlabel(f"{part.capitalize()} row")
        axes.legend(loc="center left")

    caption = (
        f"GWO-SVC’s label for each {part} row, in the first run as published. A line marks each error: "
        f"{np.sum(true != predicted)} of {len(rows)}."
    )
    return Figure(f"{part}-labels", caption, draw, (PAGE_WIDTH, 1.7), row_labels=("Benign", "Malignant"))


PAPER = Paper(
    title="SVM-RFE with GWO-SVC: breast tumours",
    source="Zhou et al., on Wisconsin Diagnostic and Breast Tissue.",
    runs=30,
    claims=(
        Claim("GWO-SVC test accuracy", "GWO-SVC: accuracy", 0.9911),
        Claim("GWO-SVC training accuracy", "GWO-SVC: training accuracy", 0.9933),
        Claim("GWO-SVC cross-validated accuracy (the search’s own score)", "GWO-SVC: search score", 0.8928),
        Claim("CS-SVC test accuracy", "CS-SVC: accuracy", 0.9911),
        Claim("ABC-SVC training accuracy", "ABC-SVC: training accuracy", 1.0),
        Claim("Unscaled training accuracy, mean of the models", "All unscaled: training accuracy", 1.0),
        Claim("Unscaled test accuracy, mean of the models", "All unscaled: accuracy", 0.6301),
        Claim("Rank correlation with the paper’s feature ranking", "rank correlation", 1.0, number),
        Claim("The paper’s 18 features among our best 18", "shared with the paper's 18", 18, TENTHS),
        Claim("Features kept", "features kept", 18, TENTHS),
        Claim("Largest feature weight", "largest weight", 4.87, partial(number, digits=2), 0.005),
        Claim("Peak of the training curve by number of features", "Best prefix: training accuracy", 0.9821),
        Claim("Peak of the test curve by number of features", "Best prefix: accuracy", 0.9821),
        Claim("Breast Tissue: GWO-SVC test accuracy", "GWO-SVC, tissue: accuracy", 0.9615),
        Claim("Breast Tissue: GWO-SVC training accuracy", "GWO-SVC, tissue: training accuracy", 1.0),
        Claim("Breast Tissue: untuned SVM test accuracy", "Untuned SVM, tissue: accuracy", 0.8462),
        Claim(
            "Breast Tissue: untuned SVM training accuracy", "Untuned SVM, tissue: training accuracy", 0.8125
        ),
    ),
    protocol=protocol,
    steps=(
        ("Rows", "The first† 350 benign and 210 malignant", "The same 560"),
        ("Split", "The first† 280 and 168 train, in every run", "448 and 112, stratified, new in each run"),
        ("Scaling to [0, 1]", "On all rows†", "On the training rows"),
        ("Ranking", "One linear fit†, on all rows", "Recursive elimination, on the training rows"),
        (
            "Features kept",
            "18, which the paper read off the test curve",
            "The fewest with the best 5-fold accuracy",
        ),
        ("Search", "10 individuals, 20 iterations, 5-fold accuracy†", "The same"),
        ("C and gamma", "0.01† to 100, on linear scales", "0.01 to 100, on log scales"),
        (
            "Breast Tissue",
            "80 and 26 rows at random; scaled and selected on all†",
            "Scaled and selected on the 80",
        ),
    ),
    inferences=(
        "The paper calls its split both random and sequential. We take it as sequential, so the as-published "
        "runs on the main table differ only in the searches’ random numbers and folds.",
        "It names an RBF kernel and recursion, but its ranking and weights match a single linear fit with C "
        "= 1.",
        "Its steps for GWO create mutant and offspring populations and never use them, so we run plain GWO. "
        "The other optimisers have their default settings. One individual starts at the untuned setting.",
        "The untuned SVM has C = 2 and gamma = 1. The unscaled runs use the same features as the scaled "
        "ones.",
        "In Breast Tissue, disease is carcinoma, fibro-adenoma or mastopathy, which fits the paper’s totals, "
        "and the number of features is chosen by cross-validation. Its test accuracy and the untuned SVM’s "
        "figures are worked out from the one error and the gains that the paper states.",
    ),
    remarks=(
        "One test row is worth 0.9 points on the main table, and 3.8 on Breast Tissue. The paper’s 99.11% is "
        "one error in 112, and its gain from tuning is one row.",
        "On Breast Tissue our untuned SVM agrees with the paper’s and our tuned one falls well short. "
        "Searches that maximised test accuracy would score higher on both tables, but the paper mentions "
        "cross-validation, so we do not assume that. Its cross-validated 89.28% sits oddly beside its 99%, "
        "and we cannot account for it.",
        "Unscaled, the area features put rows so far apart that every allowed gamma gives an almost zero "
        "kernel. Nearly every new row is then called benign, which is right for 62.5%. Where all candidates "
        "tie, our searches take the smallest C, which does not memorise the training rows.",
        "Cuckoo search spends twice GWO’s evaluations in an iteration, which alone would make it slower.",
    ),
    sections=sections,
    notices=notices,
)
