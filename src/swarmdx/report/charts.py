"""The figures that show how a model performs, whether in folds or in another cohort."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from swarmdx.report.document import HALF_PAGE, Figure
from swarmdx.report.figures import GREY, INK, MAIN, PAGE_WIDTH, guide, lines
from swarmdx.report.summary import BASELINE_TITLES, Results
from swarmdx.report.wording import number, percent

SHADES = LinearSegmentedColormap.from_list("shades", ["#eef4f9", MAIN])
AS_IN_ROC = " Classes are drawn as in the ROC figure."
SCORES = {"neg_brier_score": "Brier score", "roc_auc": "AUC"}
UNIT = (-0.01, 1.01)
TITLES = {"model": "This model", **BASELINE_TITLES}


def roc_figure(results: Results) -> Figure:
    """The model beside its baselines or, with several classes, each class against the rest."""
    curves = results["curves"]
    if results["data"]["positive"]:
        rocs = {
            "model": curves["classes"][results["data"]["positive"]]["roc"],
            **results.get("baseline_rocs", {}),
        }
        metrics = {"model": results["metrics"], **results.get("baselines", {})}
        labelled = [(TITLES[name], metrics[name], roc) for name, roc in rocs.items()]
    else:
        labelled = [
            (name, results["per_class"][name], each["roc"]) for name, each in curves["classes"].items()
        ]
    series = {
        f"{label} ({number(each['auc']['value'])})": ([0, *curves["false_positive_rates"]], [0, *roc])
        for label, each, roc in labelled
    }

    crowded = results["data"]["positive"] is None and _crowded(results["data"]["classes"])

    def draw(axes: Axes) -> None:
        lines(axes, series, None if crowded else "lower right")
        if crowded:
            box = axes.get_position()
            axes.set_position((box.x0, box.y0, 0.4, box.height))
            axes.legend(axes.get_lines(), list(series), loc="upper left", bbox_to_anchor=(1.03, 1))
        guide(axes, [0, 1], [0, 1])
        axes.set(xlim=UNIT, ylim=UNIT, xlabel="1 − specificity", ylabel="Sensitivity")

    caption = "ROC curves, with the AUC in brackets. Top left is best; the diagonal is chance."
    return Figure("roc", caption, draw, (PAGE_WIDTH, max(3.3, 0.17 * len(series))) if crowded else HALF_PAGE)


def _crowded(classes: list[str]) -> bool:
    """Whether these labels need a figure as wide as the page."""
    return len(classes) > 6 or max(map(len, classes)) > 18


def precision_recall_figure(results: Results) -> Figure:
    """PPV against sensitivity."""
    classes = results["curves"]["classes"]

    def draw(axes: Axes) -> None:
        series = {name: (results["curves"]["recalls"], each["precision"]) for name, each in classes.items()}
        lines(axes, series, None)
        if len(series) == 1:
            guide(axes, [0, 1], [each["share"] for each in classes.values()] * 2)
        axes.set(xlim=UNIT, ylim=UNIT, xlabel="Sensitivity (recall)", ylabel="PPV (precision)")

    caption = "Precision-recall curve: how often a positive call is right, as more of the cases are found."
    return Figure(
        "precision_recall",
        caption + (" The dotted line is chance." if len(classes) == 1 else AS_IN_ROC),
        draw,
    )


def calibration_figure(results: Results) -> Figure:
    """The smoothed share of cases against the predicted risk, over a histogram of the risks."""
    curves = {name: each["calibration"] for name, each in results["curves"]["classes"].items()}
    caption = "Calibration, smoothed. On the diagonal, risks can be taken at face value."

    def draw(axes: Axes) -> None:
        guide(axes, [0, 1], [0, 1])
        series = {name: (curve["risk"], curve["observed"]) for name, curve in curves.items()}
        lines(axes, series, None)
        if len(series) == 1:
            shares = np.array(next(iter(curves.values()))["histogram"])
            axes.stairs(
                0.2 * shares / shares.max(), np.linspace(0, 1, len(shares) + 1), fill=True, color="#cfd6dc"
            )
        axes.set(xlim=UNIT, ylim=(0, 1.01), xlabel="Predicted risk", ylabel="Observed share")

    return Figure(
        "calibration",
        caption + (" Grey bars show where the risks fall." if len(curves) == 1 else AS_IN_ROC),
        draw,
    )


def decision_figure(results: Results) -> Figure:
    """Net benefit against the risk at which one would act."""
    curves = results["decision_curves"]
    thresholds, prevalence = curves["thresholds"], curves["prevalence"]

    def draw(axes: Axes) -> None:
        series = {TITLES[name]: (thresholds, benefit) for name, benefit in curves["models"].items()}
        lines(axes, series, None)
        axes.plot(thresholds, curves["treat_all"], color=GREY, linewidth=1)
        axes.plot([0, 1], [0, 0], color=INK, linewidth=0.8)
        axes.legend(
            axes.get_lines(),
            [*series, "Treat all", "Treat none"],
            loc="upper right",
            ncols=2,
            columnspacing=1,
        )
        axes.set(xlim=(0, min(0.95, max(0.2, 8 * prevalence))), ylim=(-0.12 * prevalence, 1.25 * prevalence))
        axes.set(xlabel="Risk at which one would act", ylabel="Net benefit")

    caption = (
        f"Decision curve at a prevalence of {percent(prevalence)}. "
        "The model helps where its line is above both treating all and treating none."
    )
    return Figure("decision_curve", caption, draw)


def confusion_figure(results: Results) -> Figure:
    """Rows by their true and predicted class."""
    counts = np.array(results["confusion"])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    classes, size = results["data"]["classes"], len(counts)
    digits = 0 if np.all(counts % 1 == 0) or counts.max() >= 1000 else 1
    # Beyond two short labels there is no room under the columns, so the classes are lettered.
    lettered = size > 2 or max(map(len, classes)) > 12
    keys = (
        [chr(ord("A") + code) if size <= 26 else str(code + 1) for code in range(size)]
        if lettered
        else classes
    )
    labels = [f"{label} ({key})" for label, key in zip(classes, keys, strict=True)] if lettered else classes

    def draw(axes: Axes) -> None:
        edges = np.arange(size + 1) - 0.5
        axes.pcolormesh(edges, edges, shares, cmap=SHADES, vmin=0, vmax=1, edgecolors="white", linewidth=1.5)
        for row, column in np.argwhere(counts > 0 if size > 4 else counts >= 0):
            text = number(counts[row, column], digits) + f"\n{percent(shares[row, column], 0)}" * (size <= 3)
            colour = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, text, ha="center", va="center", color=colour, size=10 if size <= 3 else 7)
        axes.set_xticks(range(size), keys)
        axes.set_xlabel("Predicted class")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    repeated = ", averaged over the repeats" if results.get("validation", {}).get("repeats", 1) > 1 else ""
    caption = f"Confusion matrix: rows of each true class (left) by the model's answer{repeated}."
    inches = (PAGE_WIDTH, 1.6 + 0.3 * size) if _crowded(classes) else HALF_PAGE
    return Figure(
        "confusion",
        caption,
        draw,
        inches,
        row_labels=labels,
    )


def convergence_figures(results: Results) -> list[Figure]:
    """The final fit's searches, one figure for each kind of score."""
    by_scoring: dict[str, dict[str, Any]] = {}
    for search in results["searches"]:
        history = np.array(search["history"], dtype=float)
        by_scoring.setdefault(search["scoring"], {})[search["name"]] = history
    return [
        _convergence(f"convergence{f'_{index}' if index > 1 else ''}", scoring, series)
        for index, (scoring, series) in enumerate(by_scoring.items(), 1)
    ]


def _convergence(name: str, scoring: str, histories: dict[str, np.ndarray]) -> Figure:
    falls = scoring.startswith("neg_")  # a loss, which scikit-learn's convention negates
    series = {label: (np.arange(len(best)), -best if falls else best) for label, best in histories.items()}
    title = SCORES.get(scoring, scoring.replace("_", " "))

    def draw(axes: Axes) -> None:
        corner = "upper right" if falls else "lower right"
        lines(axes, series, corner if len(series) > 1 else None, drawstyle="steps-post")
        low, high = axes.get_ylim()
        room = 0.09 * len(series) * (high - low)  # for the legend
        axes.set_ylim((low, high + room) if falls else (low - room, high))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set(xlabel="Iteration", ylabel=f"Best {title} so far")

    return Figure(
        name, f"Convergence of the final fit's search; {'lower' if falls else 'higher'} is better.", draw
    )


def plane_figures(results: Results) -> list[Figure]:
    """The candidates of the best search over C and gamma, if there was one."""
    searches = [search for search in results["searches"] if search["C"] is not None]
    if not searches:
        return []
    search = max(searches, key=lambda each: each["history"][-1])
    order = np.argsort(np.nan_to_num(np.array(search["scores"], dtype=float), nan=-np.inf), kind="stable")
    C, gamma = np.array(search["C"])[order], np.array(search["gamma"])[order]

    def draw(axes: Axes) -> None:
        axes.scatter(C, gamma, c=np.linspace(0.15, 1, len(C)), cmap=SHADES, vmin=0, s=18, linewidths=0)
        best = search["best"]
        axes.plot(best["C"], best["gamma"], "o", markersize=9, markerfacecolor="none", color="#d55e00")
        axes.set(xscale="log", yscale="log", xlabel="C", ylabel="gamma")

    caption = (
        f"Candidates tried in the search “{search['name']}”. Darker scored higher; the ring marks the choice."
    )
    return [Figure("search_plane", caption, draw)]


def panel_figure(results: Results) -> Figure:
    """The AUC against the number of measurements allowed."""
    panels = results["panels"]
    value, low, high = (
        np.array([each["auc"][key] for each in panels], float) for key in ("value", "low", "high")
    )
    labels = [str(each["size"]) for each in panels[:-1]] + [f"all {panels[-1]['size']:,}"]

    def draw(axes: Axes) -> None:
        axes.vlines(range(len(panels)), low, high, color=MAIN, linewidth=1)
        axes.plot(value, "o-", color=MAIN, markersize=4.5)
        axes.set_xticks(range(len(panels)), labels)
        axes.set(xlim=(-0.4, len(panels) - 0.6), xlabel="Measurements allowed", ylabel="Held-out AUC")

    return Figure("panel_size", "AUC by panel size, with 95% intervals.", draw)
