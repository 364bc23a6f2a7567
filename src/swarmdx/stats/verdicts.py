"""What the estimates allow one to say. Every page takes its verdicts from here."""

from typing import Literal

from swarmdx.stats.estimates import Direction, Estimate, Metrics, Record

Discrimination = Literal["beats_chance", "unproven", "chance", "no_interval", "undefined"]
Grade = Literal["very_well", "well", "moderately_well", "poorly"]
Calibration = Literal["no_link", "departs", "cannot_tell", "no_clear_departure"]

GRADES: dict[Grade, float] = {"very_well": 0.9, "well": 0.8, "moderately_well": 0.7, "poorly": 0.0}
PROMISING_AUC = 0.8
PERFECT_AUC = 0.9995
WIDE_AUC_INTERVAL = 0.15
WIDE_SLOPE_INTERVAL = 1.0


class Verdict(Record, frozen=True):
    """The judgements in a report's summary."""

    discrimination: Discrimination  # "unproven": the AUC is high, but its interval reaches 0.5
    grade: Grade | None
    too_good: bool  # so near 1 that a column may give the outcome away
    imprecise: bool  # the AUC's interval is wide
    calibration: Calibration
    slope: Direction  # beside 1. "lower": the risks are too extreme; "higher": too near their average
    intercept: Direction  # beside 0. "lower": the risks are too high; "higher": too low


def beats_chance(auc: Estimate) -> bool:
    """Whether the AUC has an interval, and all of it lies above 0.5."""
    return auc.against(0.5) == "higher"


def discrimination(auc: Estimate) -> Discrimination:
    """The verdict on an AUC."""
    if auc.value is None:
        return "undefined"
    if auc.low is None:
        return "no_interval"
    if beats_chance(auc):
        return "beats_chance"
    return "unproven" if auc.value >= PROMISING_AUC else "chance"


def judge(metrics: Metrics, calibration_intercept: Estimate) -> Verdict:
    """Every verdict on one model in one cohort."""
    auc = metrics.auc
    slope, intercept = metrics.calibration_slope.against(1), calibration_intercept.against(0)
    calibration: Calibration = "no_clear_departure"
    if discrimination(auc) == "chance":
        calibration = "no_link"
    elif {slope, intercept} & {"higher", "lower"}:
        calibration = "departs"
    elif _is_wider(metrics.calibration_slope, WIDE_SLOPE_INTERVAL):
        calibration = "cannot_tell"
    return Verdict(
        discrimination=discrimination(auc),
        grade=None if auc.value is None else next(grade for grade, low in GRADES.items() if auc.value >= low),
        too_good=auc.value is not None and auc.value > PERFECT_AUC,
        imprecise=_is_wider(auc, WIDE_AUC_INTERVAL),
        calibration=calibration,
        slope=slope,
        intercept=intercept,
    )


def _is_wider(estimate: Estimate, width: float) -> bool:
    return estimate.low is None or estimate.high is None or estimate.high - estimate.low > width
