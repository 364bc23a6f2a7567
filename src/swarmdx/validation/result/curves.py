"""Curves, on fixed grids. Each pools all the rows of predictions.csv."""

from swarmdx.stats.estimates import Estimate, Record


class RiskGroup(Record, frozen=True):
    """Patients with similar risks: one point of the calibration figure."""

    risk: float
    observed: Estimate
    rows: int


class CalibrationCurve(Record, frozen=True):
    """The smoothed share of cases along the risks, with its 95% band. None where there is no patient."""

    risk: tuple[float, ...]
    observed: tuple[float | None, ...]
    low: tuple[float | None, ...]
    high: tuple[float | None, ...]
    groups: tuple[RiskGroup, ...]
    histogram: tuple[float, ...]  # the share of risks in each of equal bins from 0 to 1


class ClassCurves(Record, frozen=True):
    """One class against the rest."""

    share: float
    roc: tuple[float, ...]  # the sensitivity at each of `Curves.false_positive_rates`
    precision: tuple[float, ...]  # the PPV at each of `Curves.recalls`
    calibration: CalibrationCurve


class Curves(Record, frozen=True):
    """`classes` has the positive class alone, or with more than two, each that the cohort has."""

    false_positive_rates: tuple[float, ...]
    recalls: tuple[float, ...]
    classes: dict[str, ClassCurves]


class DecisionCurves(Record, frozen=True):
    """Net benefit at each of `thresholds`. `models` has "model", and "logistic" if there are baselines."""

    prevalence: float
    thresholds: tuple[float, ...]
    treat_all: tuple[float, ...]
    models: dict[str, tuple[float, ...]]


class RiskScale(Record, frozen=True):
    """The one scale of the model's threshold, the calibration figure and the decision curves."""

    prevalence: float  # at which the model's risks hold
    shifted: bool  # whether that is --prevalence, and not the share of cases in the training rows
    reweighted: bool  # whether the figures weigh the rows to stand for a population of that prevalence
    cohort_share: float  # of cases among this cohort's rows
    explains_intercept: bool  # whether the gap between the two shares accounts for risks too high or low
