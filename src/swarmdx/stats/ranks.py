"""Comparing several competitors over several problems, by rank."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Pair(NamedTuple):
    """One pairwise test: the two competitors' columns, the p-value, and that value after Holm's step."""

    first: int
    second: int
    p: float
    p_holm: float


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down correction for making several tests."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def mean_ranks(costs: ArrayLike) -> np.ndarray:
    """Each column's mean rank over the rows of `costs` (problems x competitors). Rank 1 is the lowest."""
    return stats.rankdata(costs, axis=1).mean(axis=0)


def friedman(costs: ArrayLike) -> tuple[float, float] | None:
    """Friedman's statistic and p-value; None with under 3 competitors or 2 problems, or if all tie."""
    table = np.asarray(costs, dtype=float)
    if table.shape[1] < 3 or table.shape[0] < 2 or (table == table[:, :1]).all():
        return None
    statistic, p = stats.friedmanchisquare(*table.T)
    return float(statistic), float(p)


def wilcoxon(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of the signed-rank test; 1 when every pair ties."""
    differences = np.subtract(first, second, dtype=float)
    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0


def pairwise_wilcoxon(costs: ArrayLike) -> list[Pair]:
    """Signed-rank tests between every two columns of `costs`, corrected together."""
    table = np.asarray(costs, dtype=float)
    pairs = list(combinations(range(table.shape[1]), 2))
    p_values = [wilcoxon(table[:, a], table[:, b]) for a, b in pairs]
    return [Pair(*pair, p, float(q)) for pair, p, q in zip(pairs, p_values, holm(p_values), strict=True)]
