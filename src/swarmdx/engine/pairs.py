"""From one-against-one scores to classes and probabilities. Two classes are the case of one pair."""

from functools import cache
from itertools import combinations
from math import isqrt

import numpy as np


@cache
def class_pairs(n_classes: int) -> np.ndarray:
    """(0, 1), (0, 2), ... in the order of the last axis of every array of scores."""
    return np.array(list(combinations(range(n_classes), 2)), dtype=np.intp)


def class_count(scores: np.ndarray) -> int:
    return (1 + isqrt(1 + 8 * scores.shape[-1])) // 2


def pair_margins(votes: np.ndarray) -> np.ndarray:
    """Per-class votes as pair scores."""
    first, second = class_pairs(votes.shape[-1]).T
    return votes[..., second] - votes[..., first]


def class_totals(for_first: np.ndarray, for_second: np.ndarray) -> np.ndarray:
    """Add up, by class, what each pair awards to its first and to its second class."""
    identity = np.eye(class_count(for_first))
    first, second = class_pairs(len(identity)).T
    return for_first @ identity[first] + for_second @ identity[second]


def winners(scores: np.ndarray) -> np.ndarray:
    """The class that wins most pairs; of several, the first, as in LIBSVM."""
    if scores.shape[-1] == 1:
        return (scores[..., 0] > 0).view(np.uint8)
    return class_totals(scores <= 0, scores > 0).argmax(axis=-1)


def pair_probabilities(scores: np.ndarray, sigmoids: np.ndarray, sharpness: float = 1.0) -> np.ndarray:
    """Class probabilities (rows, classes), given a (slope, intercept) row in `sigmoids` for each pair.

    Several classes are coupled by the second method of Wu, Lin and Weng (2004), then raised to the
    power `sharpness`.
    """
    second_wins = 1 / (1 + np.exp(-np.clip(scores * sigmoids[:, 0] + sigmoids[:, 1], -30, 30)))
    n_classes = class_count(scores)
    if n_classes == 2:
        return np.hstack([1 - second_wins, second_wins])
    first, second = class_pairs(n_classes).T
    system = np.ones((len(scores), n_classes + 1, n_classes + 1))
    system[:, first, second] = system[:, second, first] = -second_wins * (1 - second_wins)
    system[:, range(n_classes), range(n_classes)] = class_totals(second_wins**2, (1 - second_wins) ** 2)
    system[:, -1, -1] = 0
    coupled = np.linalg.solve(system, np.eye(n_classes + 1)[-1])[:, :-1].clip(1e-13, None) ** sharpness
    return coupled / coupled.sum(axis=1, keepdims=True)
