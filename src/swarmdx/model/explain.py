"""How much each measurement moved one patient's risk: Shapley values against a background of patients.

A measurement is "left out" by putting a background patient's value in its place. The baseline is the mean
risk of the background, and a patient's contributions add up to the distance from it.
"""

from collections.abc import Callable
from functools import partial
from math import comb

import numpy as np

Risk = Callable[[np.ndarray], np.ndarray]

MAX_EXACT_FEATURES = 9
SAMPLED_ROWS = 4096  # model evaluations spent on a patient when there are more features than that
CELLS_AT_ONCE = 2_000_000


def contributions(risk: Risk, X: np.ndarray, background: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The baseline, and each feature's share of every row's distance from it.

    `risk` maps rows to shape (n,) or (n, k); the shares then have shape (n, p) or (n, p, k). They are exact
    up to `MAX_EXACT_FEATURES`. Every row is explained alone and by the same plan, so its answer does not
    depend on the rows beside it.
    """
    baseline = risk(background).mean(axis=0)
    features = X.shape[1]
    if features <= MAX_EXACT_FEATURES:
        explain = partial(_exact, *_coalitions(features))
    else:
        explain = partial(_sampled, _orders(features, len(background)))
    shares = np.array([explain(risk, row, background) for row in X])
    return baseline, shares.reshape(*X.shape, *baseline.shape)


def _coalitions(features: int) -> tuple[np.ndarray, np.ndarray]:
    """Every subset of the features, and the weight of its risk in each feature's Shapley value."""
    members = (np.arange(2**features)[:, None] >> np.arange(features) & 1).astype(bool)
    by_others = np.array([1 / (features * comb(features - 1, size)) for size in range(features)])
    others = members.sum(axis=1, keepdims=True) - members
    return members, (np.where(members, 1, -1) * by_others[others]).T


def _exact(
    members: np.ndarray, weights: np.ndarray, risk: Risk, row: np.ndarray, background: np.ndarray
) -> np.ndarray:
    mixed = np.where(members[:, None, :], row, background)
    risks = risk(mixed.reshape(-1, len(row))).reshape(len(members), len(background), -1)
    return weights @ risks.mean(axis=1)


def _orders(features: int, backgrounds: int) -> np.ndarray:
    """For each walk from a background row to the patient, the step at which each feature changes.

    Every background row gets as many walks, which makes the shares add up. Every walk is also taken in
    reverse, which makes them exact where features interact only in pairs.
    """
    rounds = max(1, SAMPLED_ROWS // (2 * backgrounds * features))
    steps = np.random.default_rng(0).permuted(np.tile(np.arange(features), (rounds * backgrounds, 1)), axis=1)
    return np.concatenate([steps, features - 1 - steps])


def _sampled(orders: np.ndarray, risk: Risk, row: np.ndarray, background: np.ndarray) -> np.ndarray:
    walks, features = orders.shape
    starts = background[np.arange(walks) % len(background)]
    # A step that swaps in an equal value, as most yes/no answers do, needs no evaluation.
    is_new = np.ones((walks, features + 1), dtype=bool)
    np.put_along_axis(is_new, orders + 1, starts != row, axis=1)
    walk, step = is_new.nonzero()
    at_once = max(1, CELLS_AT_ONCE // features)
    parts = []
    for first in range(0, len(walk), at_once):
        these, reached = walk[first : first + at_once], step[first : first + at_once, None]
        parts.append(risk(np.where(orders[these] < reached, row, starts[these])))
    risks = np.concatenate(parts)[is_new.cumsum() - 1].reshape(walks, features + 1, -1)
    return np.take_along_axis(np.diff(risks, axis=1), orders[:, :, None], axis=1).mean(axis=0)
