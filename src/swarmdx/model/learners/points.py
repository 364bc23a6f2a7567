"""A bedside score: whole points for measurements on one side of a cut-off."""

from dataclasses import dataclass

import numpy as np

from swarmdx.messages import message
from swarmdx.model.checks import check_indices, check_numbers, require
from swarmdx.model.learners.additive import Additive
from swarmdx.model.learners.base import Description

_MOST_RULES, _MOST_POINTS = 1000, 100


@dataclass(frozen=True, eq=False)
class Points(Additive, kind="points"):
    """The total of the rules that a row meets. Several rules on one input divide it into bands."""

    inputs: np.ndarray  # (rules,)
    cuts: np.ndarray
    above: np.ndarray  # 1 where the rule is met from the cut upwards, and 0 where it is met below the cut
    points: np.ndarray

    def terms(self, X: np.ndarray) -> np.ndarray:
        earned = ((X[:, self.inputs] >= self.cuts) == self.above) * self.points
        terms = np.zeros((X.shape[1], len(X), 1))
        np.add.at(terms, self.inputs, earned.T[:, :, None])
        return terms

    def describe(self) -> Description:
        return Description(message("Points score"), ((message("Cut-offs"), len(self.cuts)),))

    def check(self, inputs: int, outputs: int) -> None:
        check_indices(self.inputs, inputs)
        require(outputs == 1 and len(self.inputs) <= _MOST_RULES)
        check_numbers(self.cuts, len(self.inputs))
        check_indices(self.above, 2, len(self.inputs))
        check_indices(self.points, _MOST_POINTS + 1, len(self.inputs))
