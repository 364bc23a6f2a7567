"""Fitted classifiers as plain arrays. Each scores every pair of classes; positive favours the second."""

from dataclasses import dataclass

import numpy as np

from swarmdx.engine.decisions import kernel_sums
from swarmdx.engine.neighbours import neighbour_votes
from swarmdx.engine.pairs import pair_margins


@dataclass(frozen=True, eq=False)
class SupportVectorMachine:
    """One-against-one SVMs with the kernel exp(-gamma * distance), sharing their support vectors."""

    vectors: np.ndarray  # (vectors, d)
    coefficients: np.ndarray  # (pairs, vectors)
    intercepts: np.ndarray  # (pairs,)
    gamma: float
    manhattan: bool

    def scores(self, X: np.ndarray) -> np.ndarray:
        return kernel_sums(self.vectors, self.coefficients, self.gamma, self.manhattan, X) + self.intercepts


@dataclass(frozen=True, eq=False)
class NeighbourMachine:
    """The k nearest of the stored rows vote."""

    vectors: np.ndarray  # (rows, d)
    labels: np.ndarray  # (rows,)
    k: int

    def scores(self, X: np.ndarray) -> np.ndarray:
        return pair_margins(neighbour_votes(self.vectors, self.labels, self.k, X))


Machine = SupportVectorMachine | NeighbourMachine
