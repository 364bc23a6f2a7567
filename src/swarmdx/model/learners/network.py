"""A neural network with one hidden layer."""

from dataclasses import dataclass

import numpy as np

from swarmdx.messages import message
from swarmdx.model.checks import check_numbers
from swarmdx.model.learners.base import Description, Learner


@dataclass(frozen=True, eq=False)
class Network(Learner, kind="network"):
    """A weighted sum of logistic units."""

    hidden: np.ndarray  # (units, inputs)
    hidden_intercepts: np.ndarray  # (units,)
    coefficients: np.ndarray  # (outputs, units)
    intercepts: np.ndarray  # (outputs,)

    def scores(self, X: np.ndarray) -> np.ndarray:
        units = (1 + np.tanh((X @ self.hidden.T + self.hidden_intercepts) / 2)) / 2
        return units @ self.coefficients.T + self.intercepts

    def describe(self) -> Description:
        return Description(message("Neural network"), ((message("Hidden units"), len(self.hidden)),))

    def check(self, inputs: int, outputs: int) -> None:
        check_numbers(self.hidden, None, inputs)
        check_numbers(self.hidden_intercepts, len(self.hidden))
        check_numbers(self.coefficients, outputs, len(self.hidden))
        check_numbers(self.intercepts, outputs)
