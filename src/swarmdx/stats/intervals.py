"""95% intervals, each returned as an estimate: plain data with a value, its limits and perhaps a note."""

from math import isfinite, sqrt
from typing import NotRequired, TypedDict

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, stdtr, stdtrit

from swarmdx.stats.metrics import share_below

TAIL = 0.025
Z = float(ndtri(1 - TAIL))
NO_SPREAD = 1e-12  # scores that differ by less are equal but for rounding


class Estimate(TypedDict):
    """A value and its 95% limits. What is undefined is None, and `note` says why."""

    value: float | None
    low: float | None
    high: float | None
    note: NotRequired[str]
    p: NotRequired[float | None]


def estimate(value: float, low: float | None = None, high: float | None = None, note: str = "") -> Estimate:
    """Build an estimate from numbers that may be NumPy's, or NaN."""
    found = Estimate(value=_defined(value), low=_defined(low), high=_defined(high))
    if note:
        found["note"] = note
    return found


def _defined(value: float | None) -> float | None:
    return float(value) if value is not None and isfinite(value) else None


def wilson(share: float, n: float) -> tuple[float, float]:
    """Wilson's score interval for a share of `n` independent patients."""
    centre = share + Z**2 / (2 * n)
    half = Z * sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    scale = 1 + Z**2 / n
    return 0.0 if share == 0 else (centre - half) / scale, 1.0 if share == 1 else (centre + half) / scale


def corrected_error(scores: np.ndarray, n_folds: int) -> float:
    """Nadeau and Bengio's standard error for the mean of fold scores, which share training rows."""
    return sqrt((1 / len(scores) + 1 / (n_folds - 1)) * scores.var(ddof=1)) if len(scores) > 1 else 0.0


def fold_interval(scores: np.ndarray, n_folds: int, *, share: bool = True) -> Estimate:
    """The mean of the defined fold scores with the corrected interval, on the logit scale for a `share`."""
    scores = scores[~np.isnan(scores)]
    if not len(scores):
        return estimate(np.nan, note="Undefined in every fold.")
    mean, error = scores.mean(), corrected_error(scores, n_folds)
    if error < NO_SPREAD:
        return estimate(mean, note="No interval: every fold gave the same value.")
    half = stdtrit(len(scores) - 1, 1 - TAIL) * error
    if not share:
        return estimate(mean, max(mean - half, -1), min(mean + half, 1))
    half /= mean * (1 - mean)
    return estimate(mean, expit(logit(mean) - half), expit(logit(mean) + half))


def fold_difference(first: np.ndarray, second: np.ndarray, n_folds: int) -> Estimate:
    """First minus second on shared folds, with the corrected interval and the t-test's two-sided `p`."""
    differences = (first - second)[~np.isnan(first - second)]
    found = fold_interval(differences, n_folds, share=False)
    found["p"] = None
    if found["low"] is not None:
        t = differences.mean() / corrected_error(differences, n_folds)
        found["p"] = float(2 * stdtr(len(differences) - 1, -abs(t)))
    return found


def percentile_interval(value: float, draws: np.ndarray) -> Estimate:
    """The bootstrap's percentile interval, from the draws in which the measure is defined."""
    defined = draws[np.isfinite(draws)]
    if len(defined) < len(draws) / 2 or np.ptp(defined) < NO_SPREAD:
        return estimate(value, note="No interval: too few errors or patients to resample.")
    low, high = np.quantile(defined, [TAIL, 1 - TAIL])
    return estimate(value, min(low, value), max(high, value))


def placements(case: np.ndarray, score: np.ndarray) -> np.ndarray:
    """DeLong's V: for each row, the share of the other class that it is rightly ordered against."""
    values = np.empty(len(case))
    values[case] = share_below(score[case], score[~case])
    values[~case] = 1 - share_below(score[~case], score[case])
    return values


def delong_variance(case: np.ndarray, values: np.ndarray) -> float:
    """The variance of an AUC from its placements, or of a difference in AUC from theirs."""
    if min(case.sum(), (~case).sum()) < 2:
        return 0.0
    return float(sum(values[side].var(ddof=1) / side.sum() for side in (case, ~case)))


def delong(case: np.ndarray, score: np.ndarray) -> Estimate:
    """The AUC of a fixed model on independent patients, with DeLong's interval."""
    values = placements(case, score)
    auc, half = values[case].mean(), Z * sqrt(delong_variance(case, values))
    if half < NO_SPREAD:
        return estimate(auc, note="No interval: the ordering is perfect or constant, or a class has one row.")
    return estimate(auc, max(auc - half, 0), min(auc + half, 1))


def delong_test(case: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """z and the two-sided p-value for two fixed models' AUCs on the same patients."""
    differences = placements(case, first) - placements(case, second)
    error = sqrt(delong_variance(case, differences))
    z = float(differences[case].mean() / error) if error else np.nan
    return z, float(2 * ndtr(-abs(z)))
