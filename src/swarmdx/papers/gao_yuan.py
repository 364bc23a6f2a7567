"""Gao and Yuan 2024: what the paper reports, and its tables and figures redrawn from our runs."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from swarmdx.model.methods.published import paper_pipeline
from swarmdx.optimize import PAWOA
from swarmdx.papers.exhibits import HALF_PAGE, comparison_table, curve_figure
from swarmdx.papers.paper import Claim, Paper, Rerun
from swarmdx.papers.protocols import gao_yuan as protocol
from swarmdx.report.document import Block, Figure, Section, Table
from swarmdx.report.wording import number, significant

MODELS = ("PAWOA-SVM", "SVM", "Random forest", "Logistic regression")
UNITS = {"Resistin": "ng/mL", "Glucose": "mg/dL", "Age": "years", "BMI": "kg/m²"}
CLASSES = ("Controls", "Patients")


def sections(rerun: Rerun) -> list[Section]:
    """The paper's four tables, and its figures 2 to 4."""
    comparison = comparison_table(
        "comparison",
        "The four models on the test rows.",
        rerun,
        MODELS,
        ("accuracy", "sensitivity", "ppv", "f1"),
    )
    caption = (
        "The search’s best score by iteration. As published, this is test accuracy. Clean, it is "
        "cross-validated accuracy on the training rows, which flatters the model."
    )
    curve = curve_figure("convergence", caption, rerun, "PAWOA-SVM: history", "Best accuracy", "lower right")
    data: list[Block] = [
        _features(rerun),
        _split_counts(rerun),
        _preprocessing(rerun, "BMI"),
        _preprocessing(rerun, "Glucose"),
    ]
    return [Section("Models", [comparison, _settings(), curve]), Section("Data", data)]


def _features(rerun: Rerun) -> Table:
    sample = rerun.data
    frame = pd.DataFrame({"Feature": [f"{name} ({UNITS[name]})" for name in sample.names]})
    for code, title in enumerate(CLASSES):
        quartiles = np.percentile(sample.X[sample.y == code], [50, 25, 75], axis=0).T
        frame[f"{title} ({np.sum(sample.y == code)})"] = [
            "{:.1f} ({:.1f} to {:.1f})".format(*q) for q in quartiles
        ]
    return Table("features", "The four features in Breast Cancer Coimbra: median (quartiles).", frame)


def _split_counts(rerun: Rerun) -> Table:
    rows = [
        (f"{mode}, {part}", *counts, counts.sum())
        for mode, runs in rerun.modes().items()
        for part, counts in zip(("training", "test"), runs["class counts"][0], strict=True)
    ]
    return Table(
        "split", "Rows in the first run’s split.", pd.DataFrame(rows, columns=["Rows", *CLASSES, "All"])
    )


def _settings() -> Table:
    search, rule = paper_pipeline(protocol.METHOD)["classify"], PAWOA()
    rows = [
        ("Threshold’s lambda and mu", f"{rule.lam:g} and {rule.mu:g}", "The paper"),
        ("Population and iterations", f"{search.population} and {search.iterations}", "Our default"),
        ("Weight’s exponent k", f"{rule.k:g}", "Our default"),
        ("Spiral constant b", f"{rule.b:g}", "Our default"),
    ]
    frame = pd.DataFrame(rows, columns=["Setting", "Value", "From"])
    return Table("settings", "PAWOA’s settings.", frame, prose=True)


def _preprocessing(rerun: Rerun, feature: str) -> Figure:
    column, runs = rerun.data.names.index(feature), rerun.as_published
    before = (rerun.data.X[:, column], rerun.data.y, "Before", f"{feature} ({UNITS[feature]})")
    after = (runs["prepared rows"][0][:, column], runs["prepared classes"][0], "After", f"{feature}, scaled")
    panels = [partial(_histogram, *panel) for panel in (before, after)]
    caption = f"{feature} before and after undersampling and scaling, in the first run as published."
    return Figure(f"{feature.lower()}-preprocessing", caption, panels, HALF_PAGE, 2)


def _histogram(values: np.ndarray, y: np.ndarray, title: str, label: str, axes: Axes) -> None:
    axes.hist([values[y == 0], values[y == 1]], bins=12, label=CLASSES)
    axes.set(title=title, xlabel=label, ylabel="People")
    axes.margins(y=0.2)
    axes.legend(loc="upper right")


PAPER = Paper(
    title="PAWOA-SVM: breast cancer from blood markers",
    source="Gao and Yuan (2024), on Breast Cancer Coimbra.",
    runs=100,
    claims=(
        Claim("PAWOA-SVM test accuracy", "PAWOA-SVM: accuracy", 0.9524),
        Claim("Untuned SVM test accuracy", "SVM: accuracy", 0.8286),
        Claim("Random forest test accuracy", "Random forest: accuracy", 0.7714),
        Claim("Logistic regression test accuracy", "Logistic regression: accuracy", 0.8667),
        Claim("Gain in precision over the untuned SVM", "gain in ppv", 0.1244),
        Claim("Gain in recall over the untuned SVM", "gain in sensitivity", 0.1357),
        Claim("Gain in F1 over the untuned SVM", "gain in f1", 0.1314),
        Claim("Tuned C", "PAWOA-SVM: C", 0.376, significant),
        Claim("Tuned gamma", "PAWOA-SVM: gamma", 0.545, significant),
        Claim("Last iteration with a gain", "last iteration with a gain", 15, partial(number, digits=1)),
    ),
    protocol=protocol,
    steps=(
        ("Undersampling", "All 116 rows, to 52 of each class", "The training rows only"),
        ("Scaling to [0, 1]", "On all rows", "On the training rows"),
        ("Split", "80/20, stratified†, after those steps", "80/20, stratified, before them"),
        ("Fitness", "Accuracy on the test rows†", "5-fold accuracy on the training rows"),
        ("C and gamma", "0.01 to 100†, on linear scales†", "0.01 to 100, on log scales"),
    ),
    inferences=(
        "The fitness was test accuracy. The paper’s tuning curve peaks at exactly its test result, 20/21, "
        "which is not a possible accuracy on 83 training rows.",
        "PAWOA’s weight and threshold are reconstructed from garbled formulas. Its population, its "
        "iterations and the ranges are not given. One whale starts at the untuned setting.",
        "The paper’s g is gamma, and its cleaning removed no row.",
        "The gains in its abstract are percentage points over the untuned SVM. We use the standard recall "
        "and F1; the formula it prints for recall is that of precision.",
        "The comparators have scikit-learn’s default settings and share the split.",
    ),
    remarks=(
        "As published, one test row is worth 4.8 points, so a single split says little.",
        "As published, the search picks the best of about 1,500 candidates on the 21 rows that are then "
        "reported. The comparators get no such choice, which is where most of the gain over them comes from.",
        "The paper’s comparator figures are not possible on 21 rows: 82.86% and 77.14% are 29/35 and 27/35, "
        "and 86.67% is 13/15. They seem to come from other test sets.",
        "Scaled to [0, 1], these columns vary little, so scikit-learn’s default penalty holds logistic "
        "regression back.",
        "The four features come from an earlier analysis of the same people (Patrício et al. 2018, quoted at "
        "85%). No split can undo that, so even the clean figure may be somewhat high.",
    ),
    sections=sections,
)
