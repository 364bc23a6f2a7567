"""Repeated runs of one optimiser on one test function."""

from typing import NamedTuple

import numpy as np

from swarmdx.optimize.base import Optimizer
from swarmdx.optimize.problems import PROBLEMS
from swarmdx.optimize.search import Search

CHECKPOINTS = 100


class Conditions(NamedTuple):
    """What all the optimisers in a comparison share."""

    dimensions: int
    population: int
    evaluations: int
    runs: int
    seed: int

    def checkpoints(self) -> np.ndarray:
        """The numbers of evaluations at which progress is recorded. The last is the whole budget."""
        first = min(self.population, self.evaluations)
        return np.unique(np.linspace(first, self.evaluations, CHECKPOINTS + 1).astype(int))


class Trial(NamedTuple):
    """An optimiser, and a function by its name in `PROBLEMS`."""

    optimizer: str | Optimizer
    function: str
    shifted: bool


def run_trial(conditions: Conditions, trial: Trial) -> np.ndarray:
    """The best cost so far, as (runs, checkpoints).

    A run's seed depends on the function and not on the optimiser, so adding a rival changes no result.
    """
    problem = PROBLEMS[trial.function]
    seeds = np.random.default_rng([conditions.seed, list(PROBLEMS).index(trial.function)])
    curves = []
    for rng in seeds.spawn(conditions.runs):
        cost = problem.objective(conditions.dimensions, rng, shifted=trial.shifted)
        search = Search(
            problem.bounds(conditions.dimensions),
            trial.optimizer,
            population=conditions.population,
            iterations=None,
            max_evaluations=conditions.evaluations,
            random_state=rng,
        )
        costs = []
        while not search.done:
            costs.append(cost(search.ask()))
            search.tell(costs[-1])
        curves.append(np.fmin.accumulate(np.concatenate(costs))[conditions.checkpoints() - 1])
    return np.array(curves)
