"""The vote of the nearest training rows."""

from dataclasses import dataclass

import numpy as np

from swarmdx.engine.pairs import pair_margins
from swarmdx.messages import message
from swarmdx.model.checks import check_indices, check_numbers, require
from swarmdx.model.learners.base import Description, Learner


@dataclass(frozen=True, eq=False)
class Neighbours(Learner, kind="neighbours"):
    """For each pair of classes, the difference in votes among the k nearest stored rows."""

    holds_rows = True

    vectors: np.ndarray  # (rows, inputs)
    labels: np.ndarray  # (rows,)
    k: int

    def scores(self, X: np.ndarray) -> np.ndarray:
        from swarmdx.engine.neighbours import neighbour_votes

        return pair_margins(neighbour_votes(self.vectors, self.labels, self.k, X))

    def describe(self) -> Description:
        rows = ((message("Neighbours that vote"), self.k), (message("Stored rows"), len(self.labels)))
        return Description(message("Nearest neighbours"), rows)

    def check(self, inputs: int, outputs: int) -> None:
        check_numbers(self.vectors, None, inputs)
        check_indices(self.labels, outputs + 1, len(self.vectors))
        classes = int(self.labels.max()) + 1
        require(classes * (classes - 1) // 2 == outputs and 0 < self.k <= 1000)
