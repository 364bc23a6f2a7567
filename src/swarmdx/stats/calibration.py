"""Whether predicted risks can be taken at face value."""

import numpy as np
from scipy.special import expit, logit

CLIP = 1e-6
NEWTON_STEPS = 50


def log_odds(risk: np.ndarray) -> np.ndarray:
    """The logit of risks, kept finite."""
    return logit(np.clip(risk, CLIP, 1 - CLIP))


def recalibration_line(case: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Intercept and slope of the unpenalised logistic fit of `case` on the log-odds.

    Both are NaN when the risks are constant or separate the classes, because no best fit exists then.
    """
    cases, controls = odds[case], odds[~case]
    if not (len(cases) and len(controls)) or cases.min() >= controls.max() or cases.max() <= controls.min():
        return np.full(2, np.nan)
    return _logistic_fit(case, np.stack([np.ones_like(odds), odds]), 0.0)


def calibration_intercept(case: np.ndarray, odds: np.ndarray) -> float:
    """The shift in log-odds that makes the mean risk right. Negative: risks are too high."""
    if case.all() or not case.any():
        return np.nan
    return float(_logistic_fit(case, np.ones((1, len(odds))), odds)[0])


def _logistic_fit(case: np.ndarray, design: np.ndarray, offset: np.ndarray | float) -> np.ndarray:
    """Newton's method from zero. Steps that worsen the fit are halved, so wild risks cannot derail it."""
    coefficients = np.zeros(len(design))
    fitted = expit(coefficients @ design + offset)
    for _ in range(NEWTON_STEPS):
        information = (design * (fitted * (1 - fitted))) @ design.T
        step = np.linalg.lstsq(information, design @ (case - fitted))[0]
        worst = _log_loss(case, fitted) + 1e-12
        while _log_loss(case, fitted := expit((coefficients + step) @ design + offset)) > worst:
            step /= 2
        coefficients += step
        if np.abs(step).max() < 1e-5:
            break
    return coefficients


def _log_loss(case: np.ndarray, risk: np.ndarray) -> float:
    with np.errstate(divide="ignore"):
        return float(-np.log(np.where(case, risk, 1 - risk)).mean())


def cox_snell(case: np.ndarray, risk: np.ndarray) -> float:
    """The Cox-Snell R² of given risks, against always predicting the prevalence."""
    gain = _log_loss(case, np.full(len(case), case.mean())) - _log_loss(case, np.clip(risk, CLIP, 1 - CLIP))
    return float(1 - np.exp(-2 * gain))


def lowess(x: np.ndarray, y: np.ndarray, at: np.ndarray, fraction: float = 2 / 3) -> np.ndarray:
    """Cleveland's local linear smoother, without robustness steps, at the points `at`."""
    offsets = x - at[:, None]
    distances = np.abs(offsets)
    last = max(int(fraction * len(x)) - 1, 1)
    reach = np.maximum(np.partition(distances, last, axis=1)[:, last, None], 1e-9)
    weights = (1 - np.minimum(distances / reach, 1 - 1e-5) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centre = (weights * offsets).sum(axis=1)
    centred = offsets - centre[:, None]
    slope = (weights * centred) @ y / ((weights * centred**2).sum(axis=1) + 1e-12)
    return weights @ y - slope * centre


def calibration_curve(case: np.ndarray, risk: np.ndarray) -> dict[str, np.ndarray]:
    """The smoothed share of cases along the predicted risks, and a histogram of those risks."""
    order = np.argsort(risk, kind="stable")
    # Smoothing the means of equal runs of neighbours bounds the cost on a large table.
    starts = np.unique(np.linspace(0, len(risk), 2000, endpoint=False).astype(int))
    sizes = np.diff(starts, append=len(risk))
    x, y = (np.add.reduceat(values[order].astype(float), starts) / sizes for values in (risk, case))
    low, high = np.quantile(risk, [0.01, 0.99])
    at = np.linspace(low, high, 50)
    return {
        "risk": at,
        "observed": np.clip(lowess(x, y, at), 0, 1),
        "histogram": np.histogram(risk, bins=40, range=(0, 1))[0] / len(risk),
    }
