"""From the members' out-of-fold scores to their weights in the committee, and to calibrated risks."""

from typing import NamedTuple

import numpy as np

from swarmdx.engine.fitness import negative_brier
from swarmdx.engine.folds import Folds
from swarmdx.engine.pairs import class_pairs, pair_probabilities
from swarmdx.engine.sigmoid import fit_pair_sigmoids


class Calibration(NamedTuple):
    weights: np.ndarray  # (members, pairs)
    sigmoids: np.ndarray  # (pairs, 2)
    sharpness: float
    probabilities: np.ndarray  # of the scored rows


def calibrate(scores: np.ndarray, y: np.ndarray, shares: np.ndarray) -> Calibration:
    """`scores` is (members, rows, pairs), and `shares` are the classes' shares before any rows were drawn."""
    counts = np.bincount(y)
    briers = -negative_brier(scores, y, Folds(np.ones((1, len(y))), np.arange(len(y)), np.array([0, len(y)])))
    # A better member counts for more, and the more so the more cases there are to tell members apart.
    trust = np.exp(-np.sqrt(counts.min()) * (briers / (briers.min() + 1e-12) - 1))
    slopes = np.array([fit_pair_sigmoids(each, y)[:, 0] for each in scores])
    weights = slopes * trust / trust.sum()
    combined = np.einsum("mrp,mp->rp", scores, weights)
    sigmoids = fit_pair_sigmoids(combined, y)
    first, second = class_pairs(len(shares)).T
    surplus = np.log(counts / shares)
    sigmoids[:, 1] -= surplus[second] - surplus[first]
    sharpness = 1.0 if len(shares) == 2 else _sharpness(combined, sigmoids, y, (shares / counts)[y])
    return Calibration(weights, sigmoids, sharpness, pair_probabilities(combined, sigmoids, sharpness))


def _sharpness(scores: np.ndarray, sigmoids: np.ndarray, y: np.ndarray, row_weights: np.ndarray) -> float:
    """Every pair's sigmoid leaves a little doubt, and with many classes that adds up to too much."""
    # As in Platt scaling, one row's worth of doubt keeps separable classes from becoming certain.
    targets = np.eye(y.max() + 1)[y] + 1 / (len(y) * (y.max() + 1))
    powers = np.geomspace(0.7, 3, 16)
    fits = [
        row_weights @ (targets * np.log(pair_probabilities(scores, sigmoids, power))).sum(axis=1)
        for power in powers
    ]
    return float(powers[np.argmax(fits)])
