"""Repeated runs of one optimiser on one test function."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swarmdx.optimize.base import Optimizer
from swarmdx.optimize.problems import Objective
from swarmdx.optimize.search import Search
from swarmdx.optimize.suites import SUITES

CHECKPOINTS = 100
# As in the CEC rules. Beside a minimum other than 0, smaller errors would rank optimisers by rounding.
TOLERANCE = 1e-8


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
    """An optimiser, and a function by its name in a suite."""

    optimizer: str | Optimizer
    function: str
    shifted: bool
    suite: str = "classic"


@dataclass(frozen=True)
class Runs:
    """A trial's outcome, with a first axis for the runs."""

    curves: np.ndarray  # the best cost so far, at each checkpoint
    seconds: np.ndarray  # processor time, the function's included
    evaluations: np.ndarray  # fewer than the budget only if the rule stopped by itself


def run_trial(conditions: Conditions, trial: Trial) -> Runs:
    """A run's seed depends on the function and not on the optimiser, so adding a rival changes no result."""
    suite = SUITES[trial.suite]
    problem, checkpoints = suite.problems[trial.function], conditions.checkpoints().tolist()
    seeds = np.random.default_rng([conditions.seed, suite.number(trial.function) - 1])
    curves, seconds, evaluations = [], [], []
    for rng in seeds.spawn(conditions.runs):
        search = Search(
            problem.bounds(conditions.dimensions),
            trial.optimizer,
            population=conditions.population,
            iterations=None,
            max_evaluations=conditions.evaluations,
            random_state=rng,
        )
        cost = problem.objective(conditions.dimensions, rng, shifted=trial.shifted)
        started = time.thread_time()
        curves.append(_best_so_far(search, cost, checkpoints))
        seconds.append(time.thread_time() - started)
        evaluations.append(search.nfev)
    costs, minimum = np.array(curves), problem.minimum(conditions.dimensions)
    if minimum:
        costs[np.abs(costs - minimum) < TOLERANCE] = minimum
    return Runs(costs, np.array(seconds), np.array(evaluations))


def _best_so_far(search: Search, cost: Objective, checkpoints: list[int]) -> list[float]:
    curve: list[float] = []
    while not search.done:
        costs = cost(search.ask())
        while len(curve) < len(checkpoints) and (due := checkpoints[len(curve)] - search.nfev) <= len(costs):
            curve.append(np.fmin.reduce(costs[:due], initial=search.best_cost))
        search.tell(costs)
    return curve + [search.best_cost] * (len(checkpoints) - len(curve))
