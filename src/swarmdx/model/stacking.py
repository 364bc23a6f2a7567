"""Weighing a committee's members by their out-of-fold scores, which also calibrates it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swarmdx.model.links import Softmax
from swarmdx.stats.softmax import class_targets, losses_and_risks, prior_logits

_SHARE_DOUBT = 0.1
_LEAST_FIRST_WEIGHT = 0.05  # so that even a useless model keeps its order
_MOST_STEPS, _MOST_HALVINGS = 30, 20


class Stack(NamedTuple):
    weights: np.ndarray  # for each member
    link: Softmax  # for the weighted sum of their scores


def stack(
    scores: np.ndarray, y: np.ndarray, row_weights: np.ndarray, usual: ArrayLike, doubt: float
) -> Stack:
    """Logistic regression on the (members, outputs, rows) scores, with no weight below zero.

    Few cases cannot tell members apart, so a prior holds the weights near their `usual` shares, and their sum
    within about `doubt` of 1. Scores are first brought to the spread of the first member's, which are logits.
    """
    members, outputs, _ = scores.shape
    means = scores.mean(axis=2)
    centred = scores - means[:, :, None]
    if outputs > 1:
        centred -= centred.mean(axis=1, keepdims=True)
    spreads = centred.std(axis=(1, 2))
    units = spreads[0] / np.where(spreads > 1e-6, spreads, np.inf)
    centred *= units[:, None, None]

    # The slight hold on the offsets settles their sum, which a softmax ignores.
    prior, precision = np.append(usual, prior_logits(y)), 1e-4 * np.eye(members + outputs)
    covariance = _SHARE_DOUBT**2 * (np.eye(members) - 1 / members) + (doubt / members) ** 2
    precision[:members, :members] = np.linalg.inv(covariance)
    lowest = np.concatenate([[_LEAST_FIRST_WEIGHT], np.zeros(members - 1), np.full(outputs, -np.inf)])
    found = _minimise(centred, class_targets(y), row_weights, prior, precision, lowest)
    weights = found[:members] * units
    return Stack(weights, Softmax(1.0, found[members:] - weights @ means))


def _minimise(
    scores: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    prior: np.ndarray,
    precision: np.ndarray,
    lowest: np.ndarray,
) -> np.ndarray:
    """The weights and then the offsets, by Newton's method on those that do not press on their bound."""

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits = np.tensordot(point[: len(scores)], scores, 1) + point[len(scores) :, None]
        losses, risks = losses_and_risks(logits, targets)
        return losses @ row_weights + (point - prior) @ precision @ (point - prior) / 2, risks

    point, (current, risks) = prior, loss(prior)
    for _ in range(_MOST_STEPS):
        errors = (risks - targets) * row_weights
        slope = np.append(np.tensordot(scores, errors, 2), errors.sum(axis=1)) + precision @ (point - prior)
        free, step = (point > lowest) | (slope < 0), np.zeros(len(point))
        hessian = _information(scores, risks, row_weights) + precision
        step[free] = -np.linalg.solve(hessian[np.ix_(free, free)], slope[free])
        if -slope @ step < 1e-6:
            break
        for halvings in range(_MOST_HALVINGS):
            reached, risks = loss(moved := np.maximum(point + step / 2**halvings, lowest))
            if reached <= current:
                break
        point, current = moved, reached
    return point


def _information(scores: np.ndarray, risks: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """The Hessian of the log loss: each row's covariance, under its risks, of the scores and class marks."""
    weighted = scores * (risks * row_weights)
    mixed, means = weighted.sum(axis=2), np.vstack([np.einsum("mor,or->mr", scores, risks), risks])
    squares = np.tensordot(weighted, scores, ((1, 2), (1, 2)))
    return (
        np.block([[squares, mixed], [mixed.T, np.diag(risks @ row_weights)]]) - means * row_weights @ means.T
    )
