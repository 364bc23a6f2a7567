"""Summaries of one quantity over repeated runs."""

import math
import statistics

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from swarmdx.stats.estimates import Difference, Record


class Spread(Record, frozen=True):
    """The mean and the sample standard deviation, which is NaN for a single value."""

    mean: float
    sd: float


def spread(values: ArrayLike) -> Spread:
    """The spread of one or more values."""
    numbers = np.asarray(values, dtype=float).tolist()
    mean = statistics.mean(numbers)  # exact, so equal values have no spread
    # hypot scales before it squares, so costs near 1e-200 keep their spread.
    distance = math.hypot(*(number - mean for number in numbers))
    return Spread(mean, distance / math.sqrt(len(numbers) - 1) if len(numbers) > 1 else math.nan)


def resampled_difference(differences: ArrayLike, test_share: float) -> Difference:
    """The mean of paired differences over random splits of one table, by Nadeau and Bengio's corrected t.

    The splits share most of their rows, so the usual standard error would be far too small.
    """
    found, count = spread(differences), np.size(differences)
    if not found.sd > 0:
        return Difference(found.mean, None, None, p=None)
    error, t = found.sd * math.sqrt(1 / count + test_share / (1 - test_share)), stats.t(count - 1)
    reach, p = float(t.ppf(0.975)) * error, float(2 * t.sf(abs(found.mean) / error))
    return Difference(found.mean, found.mean - reach, found.mean + reach, p=p)
