"""The report of `evaluate`."""

import pandas as pd

from swarmdx.report.document import Block, Callout, Document, Section, Table
from swarmdx.report.performance_sections import (
    cautions,
    estimate_data,
    headline,
    performance_section,
    risk_section,
)
from swarmdx.report.summary import (
    Results,
    beats_chance,
    calibration,
    cohort_line,
    decisions,
    discrimination,
    measure_cell,
    measure_frame,
    terminal_text,
)
from swarmdx.report.wording import number, percent, significant
from swarmdx.tables.words import counted, listing

MARKED_DIFFERENCE = 0.5  # standard deviations
MEASUREMENTS_SHOWN = 30
COMPARED = ("auc", "sensitivity", "specificity")


def evaluation_page(results: Results) -> Document:
    """Lay out the results of an external validation."""
    data = results["data"]
    doubtful = bool(results["shared_with_training"]) or not beats_chance(results["metrics"]["auc"])
    sections = [
        Section(
            "Summary", [Callout(_findings(results), caution=doubtful), headline(results), *cautions(results)]
        ),
        performance_section(results, _interval_methods(data)),
        risk_section(results),
        *([_differences(results)] if results["cohort_shift"] else []),
        Section("Methods", [_methods(results)]),
    ]
    return Document("A frozen model on another cohort", f"{data['name']} · {cohort_line(data)}", sections)


def evaluation_text(results: Results) -> str:
    """The summary of an external validation, for a terminal."""
    return terminal_text(
        results, _findings(results), measure_frame("(95% interval)", _cohorts(results), COMPARED)
    )


def _cohorts(results: Results) -> dict[str, Results]:
    internal = {"Internal validation": results["internal_metrics"]} if results["internal_metrics"] else {}
    return {"This cohort": results["metrics"], **internal}


def _findings(results: Results) -> list[str]:
    found = [discrimination(results), decisions(results), calibration(results)]
    if share := results["shared_with_training"]:
        found.insert(
            0,
            (
                f"This is not an external validation: about {percent(share, 0)} of these rows are identical "
                "to rows that the model was trained on, so the figures below flatter it."
            ),
        )
    if results["internal_metrics"]:
        found.append(
            f"Its internal validation gave an AUC of {measure_cell(results['internal_metrics'], 'auc')}."
        )
    if moved := [
        each["name"] for each in results["cohort_shift"] if abs(each["difference"] or 0) >= MARKED_DIFFERENCE
    ]:
        found.append(f"This cohort differs markedly from the training data in {listing(moved, 6)}.")
    return found


def _differences(results: Results) -> Section:
    shift, cohorts = results["cohort_shift"], _cohorts(results)
    rows = [
        (
            each["name"] if each["level"] is None else f"{each['name']}: {each['level']}",
            _centre(each["training"], each["level"]),
            _centre(each["new"], each["level"]),
            number(each["difference"], 2),
            f"{percent(each['training']['missing'], 0)} / {percent(each['new']['missing'], 0)}",
            percent(each["outside_range"], 0),
        )
        for each in shift
    ]
    frame = pd.DataFrame(
        rows,
        columns=[
            "Measurement",
            "Training",
            "This cohort",
            "Standardised difference",
            "Missing, training / here",
            "Outside the training range",
        ],
    )
    caption = (
        "Mean (SD), or the share of the level that moved most, with the largest differences first. "
        f"A standardised difference of {MARKED_DIFFERENCE} or more either way counts as marked."
    )
    blocks: list[Block] = [
        Table(
            "cohorts",
            "Performance in both cohorts (95% interval).",
            measure_frame("Cohort", cohorts, COMPARED),
            estimate_data("cohort", cohorts),
        ),
        Table("cohort_shift", caption, frame[:MEASUREMENTS_SHOWN], frame),
    ]
    if results["data"]["positive"]:
        data, before = results["data"], results["model"]["training_shares"][1]
        blocks.insert(
            0,
            (
                f"Here {percent(data['class_rows'][1] / data['rows'])} of rows are “{data['positive']}”, "
                f"against {percent(before)} in the training data."
            ),
        )
    return Section("How this cohort differs", blocks)


def _centre(summary: Results, level: str | None) -> str:
    return (
        f"{significant(summary['mean'])} ({significant(summary['sd'])})"
        if level is None
        else percent(summary["mean"], 0)
    )


def _interval_methods(data: Results) -> str:
    if data["patients"] < data["rows"]:
        return (
            "Because patients have several rows, the 95% intervals come from a bootstrap of whole patients."
        )
    return (
        "The 95% intervals are DeLong's for an AUC and Wilson's for a proportion. Those of the other "
        "measures, and of averages over classes, come from a bootstrap of patients."
    )


def _methods(results: Results) -> str:
    data, model = results["data"], results["model"]
    skipped = (
        f", leaving out {counted(data['rows_without_outcome'], 'row')} with no outcome"
        if data["rows_without_outcome"]
        else ""
    )
    return (
        f"A model built by the method {model['method']} on {counted(len(model['features']), 'measurement')} "
        f"was applied, without refitting, to {cohort_line(data)}{skipped}. {model['prevalence_note']} "
        f"{_interval_methods(data)} The analysis used swarmdx {results['versions']['swarmdx']}."
    )
