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
    return Calibration(weights, sigmoids, pair_probabilities(combined, sigmoids))
