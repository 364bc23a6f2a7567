"""Shapley values of many patients at once, precise enough for a summary and far cheaper than one by one."""

import numpy as np

from swarmdx.model.fitted import Model

CELLS_AT_ONCE = 4_000_000
CELLS_IN_WALKS, FEWEST_WALKS = 800, 8  # a wide model, which is slower, gets fewer walks for each patient


def sampled_shapley(model: Model, X: np.ndarray, columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(rows, `columns`, classes). The model's other columns act together, as one more player.

    One background row after another is changed into the patient, one player at a time, in an order of its
    own.
    """
    walks = min(max(CELLS_IN_WALKS // X.shape[1], FEWEST_WALKS), len(model.background))
    starts = np.arange(len(X) * walks).reshape(len(X), walks) % len(model.background)
    player = np.full(X.shape[1], len(columns))
    player[columns] = np.arange(len(columns))
    players = player.max() + 1
    turns = rng.permuted(np.tile(np.arange(players), (len(X), walks, 1)), axis=2)
    parts, step = [], max(CELLS_AT_ONCE // (walks * X.shape[1] * (players + 1)), 1)
    for start in range(0, len(X), step):
        rows, turn = X[start : start + step], turns[start : start + step]
        changed = turn[:, :, None, player] < np.arange(players + 1)[:, None]
        mixed = np.where(changed, rows[:, None, None], model.background[starts[start : start + step], None])
        risks = model.probabilities(mixed.reshape(-1, X.shape[1])).reshape(*mixed.shape[:3], -1)
        parts.append(np.take_along_axis(np.diff(risks, axis=2), turn[..., None], axis=2).mean(axis=1))
    return np.concatenate(parts)[:, : len(columns)]
