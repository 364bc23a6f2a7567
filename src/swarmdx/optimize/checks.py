"""Checks on what a user hands to a search, each with a message that gives the fix."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from swarmdx.errors import InputError

RandomState = int | np.random.SeedSequence | np.random.Generator | np.random.RandomState | None


def check_count(name: str, value: object, least: int) -> None:
    """Require a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_number(name: str, value: object, low: float = 0, high: float = math.inf) -> None:
    """Require a finite number from `low` to `high`."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a number {span}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Require one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")


def as_numbers(values: ArrayLike, expected: str) -> np.ndarray:
    """A float copy of `values`. The error for anything else opens with `expected`."""
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected} ({error}).") from None


def as_box(bounds: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the upper corner of a list of (low, high) pairs."""
    expected = "bounds must be a list of (low, high) pairs, one for each parameter, such as [(0, 1), (-5, 5)]"
    pairs = as_numbers(bounds, expected)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError(f"{expected}; these have the shape {pairs.shape}.")
    for number, (low, high) in enumerate(pairs.tolist(), start=1):
        if not 0 <= high - low < math.inf:
            raise InputError(
                f"The bounds of parameter {number} are ({low:g}, {high:g}). "
                "Give two finite numbers, the lower one first."
            )
    return pairs[:, 0].copy(), pairs[:, 1].copy()


def as_generator(random_state: RandomState) -> np.random.Generator:
    """A generator from anything that NumPy or scikit-learn takes as a seed."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1, size=4))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            f"The seed must be a whole number of at least 0, or a NumPy generator, not {random_state!r}."
        ) from None
