"""How well the model separates and classifies the patients of each cohort."""

from dataclasses import replace

from swarmdx.messages import Message, message
from swarmdx.report.document import Block, Bullets, Cell, Citation, Details, Paragraph, Section, Table
from swarmdx.report.measures import MEASURES, WITH_INTERVALS, measure_records, measure_table, quantity, record
from swarmdx.report.study.curves import confusion_figure, precision_recall_figure, roc_figure
from swarmdx.report.study.view import Cohort, View
from swarmdx.report.wording import Text, number, percent, risk, sentences, with_interval
from swarmdx.stats.estimates import METRICS, Estimate, Metrics
from swarmdx.validation.result.assessment import Assessment

DOUBTS = {
    "chance": message(
        "The interval does not lie above 0.5, so the model was not shown to be better than chance."
    ),
    "unproven": message("The interval reaches 0.5, so chance could not be ruled out."),
    "no_interval": message("One class had too few patients for an interval, so no conclusion can be drawn."),
    "undefined": message("The AUC is undefined, because a class had no patients."),
}


def performance_section(view: View, internal: Metrics | None = None) -> Section:
    """Every measure, the ROC curves and the confusion matrix. `internal` is the model's own study."""
    table, roc, confusion = _metrics_table(view, internal), roc_figure(view), confusion_figure(view)
    per_class = [_per_class(view, cohort) for cohort in view.cohorts if cohort.result.per_class]
    shown = Citation(
        message("{table} gives every measure, {roc} the ROC curves and {confusion} the confusion matrix."),
        table=table,
        roc=roc,
        confusion=confusion,
    )
    by_class = [
        Citation(message("{table} gives the results for each class."), table=each) for each in per_class[:1]
    ]
    paragraphs: list[list[Text]] = [[_auc(view, cohort), *_answers(view, cohort)] for cohort in view.cohorts]
    blocks: list[Block] = [
        *map(Paragraph, paragraphs[:-1]),
        Paragraph([*paragraphs[-1], shown, *by_class]),
        table,
        *per_class,
        roc,
        confusion,
        Details(message("What the measures mean"), [Bullets(_meanings(view.cohorts[-1].result))]),
        Details(message("Precision-recall curve"), [precision_recall_figure(view)]),
    ]
    return Section(message("Model performance"), blocks)


def _auc(view: View, cohort: Cohort) -> str:
    auc = with_interval(cohort.result.metrics.auc)
    opening = {
        "development": message("In cross-validation, the AUC was {auc}.", auc=auc),
        "hold_out": message("In the validation cohort, the AUC was {auc}.", auc=auc),
        "external": message("In this cohort, the AUC was {auc}.", auc=auc),
    }[cohort.key]
    return sentences(
        opening if cohort.result.metrics.auc.value is not None else "",
        DOUBTS.get(cohort.result.verdict.discrimination, ""),
    )


def _answers(view: View, cohort: Cohort) -> list[Message]:
    metrics = cohort.result.metrics
    shares = {
        name: with_interval(metrics[name], percent)
        for name in ("accuracy", "sensitivity", "specificity", "ppv", "npv")
    }
    if view.data.positive is None:
        return [
            message(
                "The accuracy was {accuracy}, against {majority} for always giving the commonest class.",
                accuracy=shares["accuracy"],
                majority=percent(cohort.result.majority_accuracy),
            )
        ]
    found = message(
        "Sensitivity was {sensitivity} and specificity {specificity}; the PPV was {ppv} and the NPV {npv}.",
        **shares,
    )
    if cohort is not view.cohorts[0]:
        return [found]
    threshold = message(
        "The final model predicts “{case}” at a risk of {threshold} or more.",
        case=view.class_name(view.data.positive),
        threshold=risk(view.model.threshold),
    )
    return [found, threshold]


def _estimates(result: Assessment) -> dict[str, Estimate]:
    return {name: result.metrics[name] for name in METRICS} | {
        "calibration_intercept": result.calibration_intercept
    }


def _metrics_table(view: View, internal: Metrics | None) -> Table:
    columns: dict[Text, dict[str, Estimate]] = {
        cohort.title: _estimates(cohort.result) for cohort in view.cohorts
    }
    if internal:
        columns[message("Internal validation")] = {name: internal[name] for name in METRICS}
    rows: list[list[Cell]] = [
        [title, *(quantity(name, each[name]) if name in each else "" for each in columns.values())]
        for name, title in MEASURES.items()
    ]
    data = [
        record(estimate, **view.cohort_column(cohort), measure=name)
        for cohort in view.cohorts
        for name, estimate in _estimates(cohort.result).items()
    ]
    notes = (
        message("{measure}. {note}", measure=MEASURES[name], note=each.note)
        for column in columns.values()
        for name, each in column.items()
        if each.note
    )
    note = sentences(
        WITH_INTERVALS,
        message("The development cohort's figures are cross-validated.") if view.is_joint else "",
        ""
        if view.data.positive
        else message(
            "Except for accuracy, each class is judged against the rest, and the classes are averaged."
        ),
        message("The measures count rows; their intervals allow for patients with several.")
        if view.has_repeated_rows
        else "",
        message(
            "AUC is the area under the ROC curve; PPV and NPV are the positive and negative predictive "
            "values in this sample."
        ),
        *dict.fromkeys(notes),
    )
    cross_validated = view.cohorts[0].key == "development" and not view.is_joint
    caption = (
        message("Cross-validated performance of the model.")
        if cross_validated
        else message("Performance of the model.")
    )
    headings = list(columns) if len(columns) > 1 else [message("Estimate (95% CI)")]
    return Table("metrics", caption, [message("Measure"), *headings], rows, data, note)


def _per_class(view: View, cohort: Cohort) -> Table:
    classes = cohort.result.per_class
    table = measure_table(
        f"per_class{cohort.suffix}",
        view.about(cohort, message("Each class against the rest.")),
        message("Class"),
        {view.class_name(label): metrics for label, metrics in classes.items()},
        ("auc", "sensitivity", "specificity", "ppv"),
    )
    data = [row for label, metrics in classes.items() for row in measure_records(metrics, **{"class": label})]
    return replace(table, data=data, note=WITH_INTERVALS)


def _meanings(result: Assessment) -> list[Message]:
    return [
        message("The AUC is the chance that a patient with the outcome gets a higher risk than one without."),
        message(
            "Accuracy is the share of all answers that are right. The commonest answer gives {share}.",
            share=percent(result.majority_accuracy),
        ),
        message(
            "Sensitivity is the share of patients with the outcome who are found, and specificity the share "
            "of the others who are cleared."
        ),
        message(
            "The PPV is the share of positive answers that are right, and the NPV that of negative answers. "
            "Both change with the prevalence."
        ),
        message(
            "F1 is the harmonic mean of sensitivity and PPV. Youden's index is sensitivity + specificity − 1."
        ),
        message(
            "The Brier score is the mean squared error of the risks, so lower is better. No information "
            "gives {score}.",
            score=number(result.no_information_brier),
        ),
        message(
            "A calibration slope below 1 means that the risks are too extreme, and a negative intercept "
            "that they are too high."
        ),
    ]
