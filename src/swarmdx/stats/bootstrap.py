"""A bootstrap of stored predictions that resamples patients, each with all their rows and repeats.

Every measure is written as a function of sums over rows, so all resamples together are one matrix product.
"""

from typing import Any

import numpy as np
from scipy.special import expit

from swarmdx.stats.calibration import calibration_intercept, log_odds, recalibration_line
from swarmdx.stats.intervals import placements
from swarmdx.stats.metrics import confusion_cells, rates, ratio

RESAMPLES = 1000
MOST_UNITS = 1000  # beyond this, patients are dealt at random into this many bundles, which are resampled


class PatientBootstrap:
    """Fixed resamples. Each method returns 1 + RESAMPLES values: the data's own, then the resamples'."""

    def __init__(self, patients: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        distinct, patient = np.unique(patients, return_inverse=True)
        units = min(len(distinct), MOST_UNITS)
        self._unit = rng.permutation(len(distinct))[patient] % units
        drawn = rng.integers(units, size=(RESAMPLES, units)) + units * np.arange(RESAMPLES)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        self._counts = np.vstack([np.ones(units), counts])

    def sums(self, *terms: np.ndarray) -> np.ndarray:
        """For each term, which has one value a row, its sum in every resample."""
        return np.array([np.bincount(self._unit, term) for term in terms]) @ self._counts.T

    def rates(self, case: np.ndarray, called: np.ndarray) -> dict[str, Any]:
        """Sensitivity, PPV and the other measures of a two-by-two table."""
        return rates(*self.sums(*confusion_cells(case, called)))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of one value a row."""
        return ratio(*self.sums(values, np.ones(len(values))))

    def auc(self, case: np.ndarray, risk: np.ndarray) -> np.ndarray:
        """The AUC, to first order in the resampling, which is DeLong's approximation."""
        values = placements(case, risk)
        from_cases, from_controls = (ratio(*self.sums(values * side, side)) for side in (case, ~case))
        return np.clip(from_cases + from_controls - from_controls[0], 0, 1)

    def calibration(self, case: np.ndarray, risk: np.ndarray) -> dict[str, np.ndarray]:
        """Slope and intercept. A resample's fit is one Newton step from the exact fit to the data."""
        odds = log_odds(risk)
        offset, slope = recalibration_line(case, odds)
        fitted = expit(offset + slope * odds)
        residual, weight = case - fitted, fitted * (1 - fitted)
        g0, g1, h00, h01, h11 = self.sums(residual, residual * odds, weight, weight * odds, weight * odds**2)
        intercept = calibration_intercept(case, odds)
        shifted = expit(intercept + odds)
        return {
            "calibration_slope": slope + ratio(h00 * g1 - h01 * g0, h00 * h11 - h01**2),
            "calibration_intercept": intercept + ratio(*self.sums(case - shifted, shifted * (1 - shifted))),
        }
