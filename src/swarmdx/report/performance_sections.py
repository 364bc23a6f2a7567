"""The parts of a report that say how a model performs, whether in folds or in another cohort."""

from collections.abc import Iterable

import pandas as pd

from swarmdx.report import charts
from swarmdx.report.document import Block, Bullets, Callout, Details, Section, Table, Tile, Tiles
from swarmdx.report.summary import (
    MEASURES,
    WARNINGS_SHOWN,
    Results,
    calibration,
    measure_cell,
    measure_frame,
    style,
)
from swarmdx.report.wording import limits, number, percent, with_limits

MEANINGS = {
    "auc": "Chance that a case is ranked above a non-case",
    "accuracy": "Share of all answers that are right",
    "sensitivity": "Share of cases that are found",
    "specificity": "Share of non-cases that are cleared",
    "ppv": "Share of positive answers that are right, in this sample",
    "npv": "Share of negative answers that are right, in this sample",
    "f1": "Harmonic mean of sensitivity and PPV",
    "youden": "Sensitivity + specificity − 1",
    "brier": "Mean squared error of the risks; lower is better",
    "calibration_slope": "1 is ideal; below 1, the risks are too extreme",
}


def headline(results: Results) -> Tiles:
    """The four numbers that most readers want."""
    metrics = results["metrics"]
    return Tiles(
        [
            Tile(MEASURES[name], style(name)(metrics[name]["value"]), _interval_line(metrics, name))
            for name in ("auc", "sensitivity", "specificity", "accuracy")
        ]
    )


def _interval_line(metrics: Results, name: str) -> str:
    return "no interval" if metrics[name]["low"] is None else f"95%: {limits(metrics[name], style(name))}"


def cautions(results: Results) -> list[Block]:
    """The first few warnings and all approximations in view, and the other warnings folded."""
    shown = [*results["warnings"][:WARNINGS_SHOWN], *results.get("approximations", [])]
    blocks: list[Block] = [Callout(shown, caution=True)] if shown else []
    if rest := results["warnings"][WARNINGS_SHOWN:]:
        blocks.append(Details(f"More notes on the data ({len(rest)})", [Bullets(rest)]))
    return blocks


def estimate_data(heading: str, rows: dict[str, Results], measures: Iterable[str] = MEASURES) -> pd.DataFrame:
    """Every measure of every row at full precision, for a CSV file."""
    records = [
        {heading: label, "measure": name} | {key: metrics[name][key] for key in ("value", "low", "high")}
        for label, metrics in rows.items()
        for name in measures
    ]
    return pd.DataFrame(records)


def performance_section(results: Results, interval_methods: str) -> Section:
    """Every measure with its meaning, the ROC curve and the confusion matrix."""
    metrics = results["metrics"]
    meanings = MEANINGS | {
        "accuracy": (
            f"{MEANINGS['accuracy']}; the commonest answer gives {percent(results['majority_accuracy'])}"
        ),
        "brier": f"{MEANINGS['brier']}; no information gives {number(results['no_information_brier'])}",
    }
    frame = pd.DataFrame(
        [(title, measure_cell(metrics, name), meanings[name]) for name, title in MEASURES.items()],
        columns=["Measure", "Value (95% interval)", "What it means"],
    )
    caption = "Performance on held-out rows." if "baselines" in results else "Performance in this cohort."
    if "per_class" in results:
        caption += (
            " Except for accuracy, each class is judged against the rest, and the classes are averaged."
        )
    data = estimate_data("model", {"model": metrics}).drop(columns="model")
    notes = [
        f"{title}. {metrics[name]['note']}" for name, title in MEASURES.items() if "note" in metrics[name]
    ]
    blocks: list[Block] = [Table("metrics", caption, frame, data, prose=True)]
    blocks += [Bullets(notes)] if notes else []
    blocks += [*_per_class(results), charts.roc_figure(results), charts.confusion_figure(results)]
    if "per_class" not in results:
        blocks.append(Details("Precision-recall curve", [charts.precision_recall_figure(results)]))
    return Section("Performance", [*blocks, Details("How the intervals were found", [interval_methods])])


def _per_class(results: Results) -> list[Block]:
    if not (classes := results.get("per_class")):
        return []
    frame = measure_frame("Class", classes, ("auc", "sensitivity", "specificity", "ppv"))
    return [
        Table(
            "per_class", "Each class against the rest (95% interval).", frame, estimate_data("class", classes)
        )
    ]


def risk_section(results: Results) -> Section:
    """Calibration, net benefit, and what changes at another prevalence."""
    blocks: list[Block] = [calibration(results), charts.calibration_figure(results)]
    if "per_class" in results:
        blocks += [charts.precision_recall_figure(results), results["model"]["prevalence_note"]]
    else:
        blocks += [charts.decision_figure(results), *_prevalence(results)]
    return Section("Can the risks be trusted?", blocks)


def _prevalence(results: Results) -> list[Block]:
    model, rows = results["model"], results["predictive_values"]
    text = f"{model['prevalence_note']} The model answers “{results['data']['positive']}” from a risk of "
    text += f"{percent(model['threshold'], 1 if model['threshold'] >= 0.01 else 3)}."
    for row in rows:
        if row["prevalence"] == model["prevalence"]:
            text += (
                f" At this prevalence the PPV is {with_limits(row['ppv'], percent)} and the NPV is "
                f"{with_limits(row['npv'], percent)}."
            )
    labelled = {f"{100 * row['prevalence']:g}%": row for row in rows}
    caption = (
        "Predictive values at other prevalences (95% interval), if cases and non-cases resemble those here."
    )
    frame, data = (
        measure_frame("Prevalence", labelled, ("ppv", "npv")),
        estimate_data("prevalence", labelled, ("ppv", "npv")),
    )
    tables: list[Block] = [Table("predictive_values", caption, frame, data)]
    if shifted := results.get("shifted_risks"):
        columns = ["Risk in this sample", f"Risk at a prevalence of {100 * model['prevalence']:g}%"]
        frame = pd.DataFrame([(percent(old, 0), percent(new, 2)) for old, new in shifted], columns=columns)
        tables.append(Table("shifted_risks", "How the saved model's risks are shifted.", frame))
    return [text, Details("At another prevalence", tables)]
