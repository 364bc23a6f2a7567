"""The measures of performance: their titles, how each is written, and tables of them."""

from collections.abc import Mapping, Sequence

from swarmdx.messages import message
from swarmdx.report.document import Quantity, Table
from swarmdx.report.wording import Style, Text, number, percent, two_decimals
from swarmdx.stats.estimates import METRICS, Estimate, Metrics

MEASURES = {
    "auc": message("AUC"),
    "accuracy": message("Accuracy"),
    "sensitivity": message("Sensitivity"),
    "specificity": message("Specificity"),
    "ppv": message("PPV"),
    "npv": message("NPV"),
    "f1": message("F1"),
    "youden": message("Youden's index"),
    "brier": message("Brier score"),
    "calibration_slope": message("Calibration slope"),
    "calibration_intercept": message("Calibration intercept"),
}
PERCENTAGES = ("accuracy", "sensitivity", "specificity", "ppv", "npv")
ALL_IN_CSV = message("The CSV file lists them all.")
WITH_INTERVALS = message("Values in brackets are 95% confidence intervals.")


def style(measure: str) -> Style:
    """The function that words a value of this measure."""
    if measure.startswith("calibration"):
        return two_decimals
    return percent if measure in PERCENTAGES else number


def quantity(measure: str, estimate: Estimate) -> Quantity:
    """One measure with its interval, as a cell."""
    return Quantity.of(estimate, style(measure))


def measure_table(
    name: str,
    caption: Text,
    heading: Text,
    rows: Mapping[Text, Metrics] | Mapping[str, Metrics],
    measures: Sequence[str],
    key: str = "model",
) -> Table:
    """Some measures for each of several models or classes. The CSV file has them all, by `key`."""
    cells = [[label, *(quantity(m, metrics[m]) for m in measures)] for label, metrics in rows.items()]
    data = [record for label, metrics in rows.items() for record in measure_records(metrics, **{key: label})]
    return Table(name, caption, [heading, *(MEASURES[measure] for measure in measures)], cells, data)


def measure_records(metrics: Metrics, /, **keys: object) -> list[dict[str, object]]:
    """Each measure at full precision, as rows of a CSV file that begin with `keys`."""
    return [record(metrics[measure], **keys, measure=measure) for measure in METRICS]


def record(estimate: Estimate, /, **keys: object) -> dict[str, object]:
    """One estimate as a row of a CSV file that begins with `keys`."""
    return {**keys, "value": estimate.value, "low": estimate.low, "high": estimate.high}
