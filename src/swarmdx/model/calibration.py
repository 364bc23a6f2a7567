"""Platt scaling of members that score each pair of classes, from their out-of-fold scores."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from swarmdx.engine.fitness import negative_brier
from swarmdx.engine.folds import Folds
from swarmdx.engine.pairs import class_pairs, pair_probabilities
from swarmdx.engine.sigmoid import fit_pair_sigmoids
from swarmdx.messages import message
from swarmdx.model.links import PairSigmoids
from swarmdx.model.record import Step
from swarmdx.model.risk import Member
from swarmdx.model.training_set import TrainingSet

FitMembers = Callable[[TrainingSet], tuple[Member, ...]]

PLATT_STEP = Step(
    "calibration", message("Probabilities were calibrated by Platt scaling of out-of-fold scores.")
)


def calibrate(data: TrainingSet, fit: FitMembers) -> tuple[tuple[Member, ...], PairSigmoids, np.ndarray]:
    """The members for all the learning rows with their weights, their link, and the out-of-fold risks."""
    y, counts = data.y, np.bincount(data.y)
    scores = _out_of_fold_scores(data, fit)
    briers = -negative_brier(scores, y, Folds(np.ones((1, len(y))), np.arange(len(y)), np.array([0, len(y)])))
    # A better member counts for more, and the more so the more cases there are to tell members apart.
    trust = np.exp(-np.sqrt(counts.min()) * (briers / (briers.min() + 1e-12) - 1))
    slopes = np.array([fit_pair_sigmoids(each, y)[:, 0] for each in scores])
    weights = slopes * trust / trust.sum()
    combined = np.einsum("mrp,mp->rp", scores, weights)
    sigmoids = pair_sigmoids(combined, y, data.shares)
    sharpness = 1.0 if data.classes == 2 else _sharpness(combined, sigmoids, y, (data.shares / counts)[y])
    link = PairSigmoids(sigmoids, sharpness)
    members = tuple(
        replace(member, weights=w) for member, w in zip(fit(data.learning_set()), weights, strict=True)
    )
    return members, link, link.probabilities(combined)


def pair_sigmoids(scores: np.ndarray, y: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each pair's sigmoid, for the classes' `shares` before any rows were drawn."""
    sigmoids = fit_pair_sigmoids(scores, y)
    first, second = class_pairs(len(shares)).T
    surplus = np.log(np.bincount(y) / shares)
    sigmoids[:, 1] -= surplus[second] - surplus[first]
    return sigmoids


def _out_of_fold_scores(data: TrainingSet, fit: FitMembers) -> np.ndarray:
    """(members, rows, pairs), from fits that did not see the row."""
    # Other folds than the search's, whose luck the tuned settings would share.
    splits = data.full_splits(variant=1)
    scores = [[member.scores(data.X[test]) for member in fit(data.subset(train))] for train, test in splits]
    return np.concatenate(scores, axis=1)[:, np.argsort(np.concatenate([test for _, test in splits]))]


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
