"""ROC, precision-recall and decision curves and the confusion matrix, with a panel for each cohort."""

from collections.abc import Callable
from functools import partial
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from rich.cells import cell_len

from swarmdx.messages import _, message
from swarmdx.report.document import HALF_PAGE, Figure
from swarmdx.report.figures import GREY, MAIN, MEDIUM, PAGE_WIDTH, guide, label_axes, line, lines, name_ticks
from swarmdx.report.overlay import INK, KeyEntry, key, write
from swarmdx.report.study.view import View, model_title
from swarmdx.report.wording import Text, number, percent, prevalence, sentences
from swarmdx.validation.result.assessment import Assessment

SHADES = LinearSegmentedColormap.from_list("shades", ["#eef4f9", MAIN])
UNIT = (-0.01, 1.01)

Draw = Callable[[View, Assessment, Axes], None]


def cohort_figure(
    name: str,
    caption: Text,
    draw: Draw,
    view: View,
    size: tuple[float, float] = HALF_PAGE,
    rows: list[str] | None = None,
) -> Figure:
    """The same chart for each cohort, lettered and side by side if there are two."""

    def panel(index: int, axes: Axes) -> None:
        draw(view, view.cohorts[index].result, axes)
        if view.is_joint:
            axes.set_title(f"{ascii_uppercase[index]}  {view.cohorts[index].title}")

    panels = [partial(panel, index) for index in range(len(view.cohorts))]
    return Figure(name, caption, panels, size, int(PAGE_WIDTH // size[0]), rows or ())


def roc_figure(view: View) -> Figure:
    """The model beside its baselines and existing scores or, with several classes, each class."""
    caption = sentences(
        message("ROC curves, with the AUC in brackets. The diagonal is chance."),
        "" if view.data.positive else message("Each class is judged against the rest."),
        message(
            "Cross-validated curves pool all held-out predictions, and their AUC is the mean over the folds."
        )
        if view.cohorts[0].key == "development"
        else "",
    )
    return cohort_figure("roc", caption, _draw_roc, view)


def _draw_roc(view: View, result: Assessment, axes: Axes) -> None:
    curves = result.curves
    labelled: list[tuple[Text, float | None, tuple[float, ...]]]
    if positive := result.data.positive:
        labelled = (
            [
                (model_title("model"), result.metrics.auc.value, curves.classes[positive].roc),
                *(
                    (view.labels.name(column), result.against[column].auc.value, score.roc)
                    for column, score in result.existing_scores.items()
                ),
                *(
                    (model_title(name), result.baselines[name].auc.value, roc)
                    for name, roc in result.baseline_rocs.items()
                ),
            ]
            if positive in curves.classes
            else []
        )
    else:
        # A class that the cohort lacks keeps its place, so that the others keep their colours.
        labelled = [
            (view.class_name(label), result.per_class[label].auc.value, curves.classes[label].roc)
            if label in curves.classes
            else (view.class_name(label), None, ())
            for label in result.data.classes
        ]
    series = {
        f"{label} ({number(auc)})": ([0, *curves.false_positive_rates[: len(roc)]], [0, *roc])
        for label, auc, roc in labelled
    }
    guide(axes, [0, 1], [0, 1])
    lines(axes, series, "lower right")
    label_axes(axes, _("1 − specificity"), _("Sensitivity"), UNIT, UNIT)


def precision_recall_figure(view: View) -> Figure:
    """PPV against sensitivity."""
    caption = sentences(
        message(
            "Precision-recall curve: how often a positive answer is right, as more of the cases are found."
        ),
        message("The dotted line is chance.") if view.data.positive else "",
    )
    return cohort_figure("precision_recall", caption, _draw_precision_recall, view)


def _draw_precision_recall(view: View, result: Assessment, axes: Axes) -> None:
    classes = result.curves.classes
    shown = [result.data.positive] if result.data.positive else result.data.classes
    series = {
        view.class_name(label): (result.curves.recalls, classes[label].precision)
        if label in classes
        else ((), ())
        for label in shown
    }
    lines(axes, series, None if result.data.positive else "below")
    if result.data.positive in classes:
        guide(axes, [0, 1], [classes[result.data.positive].share] * 2)
    label_axes(axes, _("Sensitivity (recall)"), _("PPV (precision)"), UNIT, UNIT)


def decision_figure(view: View) -> Figure:
    """Net benefit against the risk at which one would act."""
    prevalences = [
        prevalence(curves.prevalence) for cohort in view.cohorts if (curves := cohort.result.decision_curves)
    ]
    caption = message(
        "Decision curves, at a prevalence of {prevalence}. A model helps where its line is above both "
        "treating all and treating none.",
        prevalence=list(dict.fromkeys(prevalences)),
    )
    return cohort_figure("decision_curve", caption, _draw_decision_curves, view)


def _draw_decision_curves(view: View, result: Assessment, axes: Axes) -> None:
    if not (curves := result.decision_curves):
        return
    scores = {
        view.labels.name(column): score.decision_curve for column, score in result.existing_scores.items()
    }
    models = {str(model_title(name)): benefit for name, benefit in curves.models.items()}
    # In the order of the ROC curves, so that a line has one colour in both figures.
    benefits = {str(model_title("model")): curves.models["model"]} | scores | models
    entries = lines(axes, {label: (curves.thresholds, benefit) for label, benefit in benefits.items()}, None)
    everyone, no_one = KeyEntry(_("Treat all"), GREY, None, 1), KeyEntry(_("Treat none"), INK, None, 0.7)
    line(axes, curves.thresholds, curves.treat_all, everyone)
    line(axes, [0, 1], [0, 0], no_one)
    key(axes, [*entries, everyone, no_one])
    share = curves.prevalence or 1
    widest = min(0.8 if share < 0.6 else 0.95, max(0.2, 8 * share))
    label_axes(axes, _("Threshold probability"), _("Net benefit"), (0, widest), (-0.12 * share, 1.08 * share))


def confusion_figure(view: View) -> Figure:
    """Rows by their true and predicted class."""
    names = [view.class_name(label) for label in view.data.classes]
    # Only short names have room under the columns. Otherwise the classes get letters or numbers.
    numbered = len(names) * max(map(cell_len, names)) > 36
    keys = [str(code) for code in range(1, len(names) + 1)] if numbered else names
    if numbered and len(names) <= len(ascii_uppercase):
        keys = list(ascii_uppercase[: len(names)])
    rows = [f"{name} ({short})" for name, short in zip(names, keys, strict=True)] if numbered else names
    averaged = any(count % 1 for row in view.cohorts[0].result.confusion for count in row)
    caption = sentences(
        message(
            "Confusion matrix: each true class (left) by the model's answer. Darker is a larger share of "
            "the class."
        ),
        message("It counts rows, of which a patient may have several.") if view.has_repeated_rows else "",
        message("Cross-validated counts are means over the repeats.") if averaged else "",
    )
    width = HALF_PAGE[0] if len(names) <= 5 else MEDIUM if len(names) <= 14 else PAGE_WIDTH
    size = (width, max(HALF_PAGE[1], 0.8 + 0.24 * len(names)))
    return cohort_figure("confusion", caption, partial(_draw_confusion, keys), view, size, rows)


def _draw_confusion(keys: list[str], view: View, result: Assessment, axes: Axes) -> None:
    counts, size = np.array(result.confusion), len(keys)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    digits = 0 if np.all(counts % 1 == 0) or counts.max() >= (1000 if size <= 6 else 100) else 1
    edges = np.arange(size + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=SHADES, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for row, column in np.argwhere(counts > 0 if size > 4 else counts >= 0):
        text = number(counts[row, column], digits)
        if size <= 3:
            text += "\n" + percent(shares[row, column])
        colour = "white" if shares[row, column] > 0.6 else INK
        write(axes, column, row, text, size=9.5 if size <= 3 else 7.5, colour=colour)
    name_ticks(axes.xaxis, keys)
    axes.set_xlabel(_("Predicted class"))
    axes.spines["bottom"].set_visible(False)
