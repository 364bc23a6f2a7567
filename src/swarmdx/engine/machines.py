"""A fitted SVM as plain arrays. It scores every pair of classes; positive favours the second."""

from dataclasses import dataclass

import numpy as np

from swarmdx.engine.decisions import kernel_sums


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
