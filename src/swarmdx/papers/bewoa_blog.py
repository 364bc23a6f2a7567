"""The BE-WOA write-up: what it reports, and its figures and statistics redrawn from our runs."""

from functools import partial

import pandas as pd

from swarmdx.papers.exhibits import QUANTITIES, comparison_table, curve_figure, mode_bars
from swarmdx.papers.paper import Claim, Paper, Rerun
from swarmdx.papers.protocols import bewoa_blog as protocol
from swarmdx.report.document import Block, Section, Table
from swarmdx.report.wording import ABSENT, number
from swarmdx.stats.spread import mean_and_sd
from swarmdx.tables.words import counted

SUBSETS = ("BE-WOA", "Exhaustive optimum", "All features")
FITNESS = partial(number, digits=4)
TENTHS = partial(number, digits=1)
# Mean, SD, least and greatest over the write-up's 30 runs.
PUBLISHED_STATISTICS = {
    "fitness": ("0.027", "0.0007", ABSENT, ABSENT),
    "features": ("5.7", ABSENT, "3", "7"),
    "accuracy": ("95.1%", "0.58%", "about 94%", "96.2%"),
}


def sections(rerun: Rerun) -> list[Section]:
    """The write-up's two figures and its statistics, and the exhaustive check that it lacks."""
    found = [int(runs["BE-WOA: found the optimum"].sum()) for runs in rerun.modes().values()]
    caption = "The search beside the best of all 511 subsets on the same folds, and beside all nine features."
    exhaustive: list[Block] = [
        f"The search reached the exhaustive optimum in {found[0]} of {counted(rerun.runs, 'run')} as "
        f"published, and in {found[1]} of the clean ones.",
        comparison_table("exhaustive", caption, rerun, SUBSETS, ("fitness", "features", "accuracy")),
    ]
    chosen = {mode: 100 * runs["BE-WOA: mask"].mean(axis=0) for mode, runs in rerun.modes().items()}
    runs: list[Block] = [
        curve_figure(
            "convergence", "The best fitness so far.", rerun, "BE-WOA: history", "Fitness", "upper right"
        ),
        mode_bars("frequency", "How often each feature was chosen.", rerun.data.names, chosen, "Runs (%)"),
        _statistics(rerun),
    ]
    return [Section("The exhaustive optimum", exhaustive), Section("The runs", runs)]


def _statistics(rerun: Rerun) -> Table:
    rows: list[tuple[str, ...]] = []
    for quantity, published in PUBLISHED_STATISTICS.items():
        (title, style), key = QUANTITIES[quantity], f"BE-WOA: {quantity}"
        rows.append((title, "Published", *published))
        for source, values in (
            ("To the letter", rerun.as_published[f"To the letter: {quantity}"]),
            ("As published", rerun.as_published[key]),
            ("Clean", rerun.clean[key]),
        ):
            rows.append(
                ("", source, *map(style, (*mean_and_sd(values).values(), values.min(), values.max())))
            )
    frame = pd.DataFrame(rows, columns=["Quantity", "Runs", "Mean", "SD", "Least", "Greatest"])
    exported = frame.assign(Quantity=frame["Quantity"].replace("", None).ffill())
    return Table("statistics", "Summary statistics over the runs.", frame, exported)


PAPER = Paper(
    title="BE-WOA feature selection: breast cytology",
    source="An unsigned write-up of Nadimi-Shahraki, Zamani and Mirjalili (2022), on Wisconsin Original.",
    runs=30,
    claims=(
        Claim("BE-WOA test accuracy", "BE-WOA: accuracy", 0.951, half_unit=5e-4),
        Claim("BE-WOA fitness", "BE-WOA: fitness", 0.027, FITNESS, 5e-4),
        Claim("Features chosen", "BE-WOA: features", 5.7, TENTHS),
        Claim("Test accuracy, to the letter", "To the letter: accuracy", 0.951, half_unit=5e-4),
        Claim("Fitness, to the letter", "To the letter: fitness", 0.027, FITNESS, 5e-4),
        Claim("Features chosen, to the letter", "To the letter: features", 5.7, TENTHS),
    ),
    protocol=protocol,
    steps=(
        ("Split", "70/30, stratified†, new in each run†", "70/30, by patient ID"),
        ("16 missing values", "The training median†", "The same"),
        ("Scaling", "None", "To [0, 1], on the training rows"),
        (
            "Optimiser",
            "The write-up’s variant of E-WOA; 25 whales, 100 iterations",
            "E-WOA as its authors wrote it",
        ),
        ("Fitness", "0.99 × error + 0.01 × share of features†, with 5 neighbours", "The same"),
        ("Folds", "10, shuffled, fixed within a run†", "10, stratified, by patient ID"),
    ),
    inferences=(
        "The write-up makes 30 runs on one split, which we cannot recover. So our runs each take a split of "
        "their own, and fix their folds so that the exhaustive optimum is an exact check. The rows marked "
        "“to the letter” instead share one split and draw new folds at every evaluation, as the write-up "
        "does.",
        "It gives the weight 0.99 but not the fitness formula, so we use the standard one.",
        "It shows neither how moves are accepted nor how bounds are kept, so those follow the authors’ "
        "program.",
        "The test rows are classified by their 5 nearest training rows.",
    ),
    remarks=(
        "No test row reaches the write-up’s search, so the two modes should agree closely.",
        "The write-up draws new folds at every evaluation, so its best fitness is the luckiest of about "
        "2,500 noisy scores. The rows marked “to the letter” do the same. With folds fixed a subset has one "
        "score, so the best fitness is higher even when the search finds the best subset there is.",
        "Fitness is the search’s own score. It implies a lower error than the test rows show.",
        "Nine features allow only 511 subsets, so we score them all and show the best beside the search’s, "
        "and beside no selection. The write-up has neither.",
    ),
    sections=sections,
)
