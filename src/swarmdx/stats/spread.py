"""Summaries of one quantity over repeated runs."""

import math
import statistics

import numpy as np
from numpy.typing import ArrayLike


def mean_and_sd(values: ArrayLike) -> dict[str, float]:
    """The mean and the sample standard deviation, which is NaN for a single value."""
    numbers = np.asarray(values, dtype=float).tolist()
    mean = statistics.mean(numbers)  # exact, so equal values have no spread
    # hypot scales before it squares, so costs near 1e-200 keep their spread.
    distance = math.hypot(*(number - mean for number in numbers))
    return {"mean": mean, "sd": distance / math.sqrt(len(numbers) - 1) if len(numbers) > 1 else math.nan}
