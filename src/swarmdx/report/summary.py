"""The findings in plain sentences, for the top of a report, a terminal or a notebook."""

import textwrap
from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd

from swarmdx.report.wording import limits, number, p_value, percent, with_limits
from swarmdx.tables.words import counted, listing, printable

Results = dict[str, Any]

MEASURES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "youden": "Youden's index",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
}
PERCENTAGES = ("accuracy", "sensitivity", "specificity", "ppv", "npv")
BASELINE_TITLES = {"logistic": "Logistic regression", "svm": "Untuned SVM", "forest": "Random forest"}
GRADES = ((0.9, "very well"), (0.8, "well"), (0.7, "moderately well"), (0.0, "poorly"))
PROMISING_AUC = 0.8
TERMINAL_WIDTH = 100
WARNINGS_SHOWN = 4


def style(measure: str) -> Any:
    """The function that words a value of this measure."""
    if measure == "calibration_slope":
        return lambda value: number(value, 2)
    return percent if measure in PERCENTAGES else number


def measure_cell(metrics: Results, measure: str) -> str:
    """One measure with its interval."""
    return with_limits(metrics[measure], style(measure))


def measure_frame(heading: str, rows: dict[str, Results], measures: Iterable[str]) -> pd.DataFrame:
    """Some measures, with their intervals, for each of several models or classes."""
    columns = {
        MEASURES[name]: [measure_cell(metrics, name) for metrics in rows.values()] for name in measures
    }
    return pd.DataFrame({heading: list(rows), **columns})


def model_and_baselines(results: Results) -> dict[str, Results]:
    """The metrics of the model and of each baseline, by title."""
    baselines = {BASELINE_TITLES[name]: metrics for name, metrics in results["baselines"].items()}
    return {"This model": results["metrics"], **baselines}


def beats_chance(auc: Results) -> bool:
    """Whether the AUC's whole interval lies above 0.5."""
    return bool((auc["low"] or auc["value"] or 0) > 0.5)


def looks_like_chance(auc: Results) -> bool:
    """Whether the AUC fails to beat chance, and not merely because a high one has a very wide interval."""
    return auc["value"] is not None and auc["value"] < PROMISING_AUC and not beats_chance(auc)


def cohort_line(data: Results) -> str:
    """Such as "569 rows: 357 benign and 212 malignant (positive)"."""
    sizes = [
        f"{rows:,} “{label}”" + (" (positive)" if label == data["positive"] else "")
        for label, rows in zip(data["classes"], data["class_rows"], strict=True)
    ]
    groups = f" in {counted(data['patients'], 'group')}" if data.get("group") else ""
    return f"{counted(data['rows'], 'row')}{groups}: {listing(sizes, 6)}"


def study_findings(results: Results) -> list[str]:
    """How good the model is, how sure that is, and whether it beats chance and logistic regression."""
    found = [discrimination(results), decisions(results), _against_logistic(results)]
    if test := results["permutation_test"]:
        found[0] += (
            f" A test with {counted(len(test['shuffled']), 'permutation')} gives p = {p_value(test['p'])}."
        )
    return [
        *found,
        "All figures come from rows held out of training. No other cohort has tested the model yet.",
    ]


def discrimination(results: Results) -> str:
    """The verdict on the AUC."""
    auc, classes = results["metrics"]["auc"], results["data"]["classes"]
    name = "AUC" if len(classes) == 2 else "mean AUC"
    figure = f"{name} {_with_interval(auc)}"
    if auc["value"] is None:
        return (
            "The mean AUC is undefined, because a class has no rows here. Each other class is judged below."
        )
    if looks_like_chance(auc):
        return (
            f"The model is no better than chance, as far as these data can show ({figure}; guessing gives "
            "0.5). Do not rely on its predictions."
        )
    grade = next(words for floor, words in GRADES if auc["value"] >= floor)
    task = f"“{classes[1]}” from “{classes[0]}”" if len(classes) == 2 else f"the {len(classes)} classes apart"
    if not beats_chance(auc):
        return (
            f"The model seems to tell {task} {grade} ({figure}), but there are too few patients or folds to "
            "rule out chance. Do not rely on it yet."
        )
    verdict = f"The model tells {task} {grade} and beats chance ({figure}; guessing gives 0.5)."
    if auc["value"] > 0.9995:
        return f"{verdict} So good a result is rare: check that no column gives the outcome away."
    if auc["low"] is not None and auc["high"] - auc["low"] > 0.15:
        return f"{verdict} The interval is wide, so the true figure could be much lower."
    return verdict


def decisions(results: Results) -> str:
    """What the model's yes or no amounts to, beside always giving the commonest answer."""
    metrics, data = results["metrics"], results["data"]
    commonest = data["classes"][data["class_rows"].index(max(data["class_rows"]))]
    accuracy = (
        f"Its accuracy is {percent(metrics['accuracy']['value'])}; always saying “{commonest}” would give "
        f"{percent(results['majority_accuracy'])}."
    )
    if data["positive"] is None:
        return accuracy
    required = results["model"].get("required_sensitivity")
    aim = f", set on training rows for a sensitivity of {percent(required)}" if required else ""
    return (
        f"At its threshold{aim}, it finds {percent(metrics['sensitivity']['value'])} of "
        f"“{data['positive']}” (sensitivity) and clears {percent(metrics['specificity']['value'])} of the "
        f"rest (specificity). {accuracy}"
    )


def calibration(results: Results) -> str:
    """The verdict on whether the risks can be taken at face value."""
    slope, intercept = results["metrics"]["calibration_slope"], results["calibration_intercept"]
    faults = [
        _fault(slope, 1, "too extreme", "too close to their average"),
        _fault(intercept, 0, "too high", "too low"),
    ]
    if looks_like_chance(results["metrics"]["auc"]):
        verdict = "The predicted risks show no link with what happened."
    elif any(faults):
        verdict = f"The predicted risks are {' and '.join(filter(None, faults))}."
    elif slope["low"] is None or slope["high"] - slope["low"] > 1:
        verdict = "These data cannot tell whether the predicted risks match what happened."
    else:
        verdict = "The predicted risks show no clear departure from what happened."
    words = style("calibration_slope")
    return (
        f"{verdict} The calibration slope is {with_limits(slope, words)} and the intercept is "
        f"{with_limits(intercept, words)}; the ideal values are 1 and 0."
    )


def _fault(estimate: Results, ideal: float, below: str, above: str) -> str:
    if estimate["low"] is None or estimate["low"] <= ideal <= estimate["high"]:
        return ""
    return below if estimate["high"] < ideal else above


def _against_logistic(results: Results) -> str:
    gap, auc = results["differences"]["logistic"]["auc"], results["baselines"]["logistic"]["auc"]
    rival = f"logistic regression (AUC {number(auc['value'])}; difference {_with_interval(gap)})"
    if gap["low"] is not None and gap["low"] > 0:
        return f"It beats {rival}."
    if gap["low"] is not None and gap["high"] < 0:
        return f"It is worse than {rival}{', so prefer that simpler model' * beats_chance(auc)}."
    return (
        f"It does not clearly beat {rival}{', which is simpler and may serve as well' * beats_chance(auc)}."
    )


def _with_interval(estimate: Results) -> str:
    interval = "" if estimate["low"] is None else f", 95% interval {limits(estimate)}"
    return number(estimate["value"]) + interval


def study_text(results: Results) -> str:
    """The summary of a fit, for a terminal."""
    return terminal_text(results, study_findings(results), _study_table(results))


def study_html(results: Results) -> str:
    """The summary of a fit, for a notebook, which must not read a `$` in a label as mathematics."""
    above, below = (
        "".join(f"<p>{escape(text)}</p>" for text in texts)
        for texts in ([cohort_line(results["data"]), *study_findings(results)], _remarks(results))
    )
    table = _study_table(results).to_html(index=False, border=0)
    return f'<div class="tex2jax_ignore mathjax_ignore">{above}{table}{below}</div>'


def _study_table(results: Results) -> pd.DataFrame:
    measures = ("auc", "sensitivity", "specificity") if results["data"]["positive"] else ("auc", "accuracy")
    return measure_frame("Held out (95% interval)", model_and_baselines(results), measures)


def terminal_text(results: Results, findings: list[str], table: pd.DataFrame) -> str:
    """The cohort, the findings, one table, and whatever the user should know about the data."""
    data = results["data"]
    parts = [
        _wrap(f"{data['name']}, {cohort_line(data)}"),
        "\n".join(map(_wrap, findings)),
        _aligned(table),
        "\n".join(_wrap(f"- {remark}", indent="  ") for remark in _remarks(results)),
    ]
    return "\n\n".join(filter(None, parts))


def _remarks(results: Results) -> list[str]:
    data = results["data"]
    remarks = results["warnings"][:WARNINGS_SHOWN]
    if hidden := len(results["warnings"][WARNINGS_SHOWN:]):
        remarks.append(f"The report has {counted(hidden, 'more note')} on the data.")
    remarks += results.get("approximations", [])
    if left_out := data.get("left_out"):
        remarks.insert(0, f"Left out, for the reasons in the report: {listing(list(left_out))}.")
    if "model" in results and data["positive"]:
        remarks.append(results["model"]["prevalence_note"])
    return remarks


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(printable(text), TERMINAL_WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _aligned(table: pd.DataFrame) -> str:
    rows = [list(table.columns), *table.to_numpy(object)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
