"""What an update rule must provide, and what the search loop gives it."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from swarmdx.optimize.batch import Batch

Moves = Generator[np.ndarray, Batch, None]


@dataclass(slots=True)
class Swarm:
    """One run, as an update rule sees it. The loop keeps `best_x`, the best point so far, up to date."""

    low: np.ndarray
    high: np.ndarray
    population: int
    iterations: int
    rng: np.random.Generator
    best_x: np.ndarray = field(init=False)
    completed: int = 0

    @property
    def dimensions(self) -> int:
        """The number of parameters."""
        return len(self.low)

    @property
    def width(self) -> np.ndarray:
        """The length of the box along each parameter."""
        return self.high - self.low

    def uniform(self, count: int) -> np.ndarray:
        """`count` points drawn uniformly from the box."""
        return self.low + self.width * self.rng.random((count, self.dimensions))

    def schedule(self) -> Iterator[float]:
        """Count off the iterations, giving the share of the run gone by: u = t/T for t = 0 .. T-1."""
        while self.completed < self.iterations:
            yield self.completed / self.iterations
            self.completed += 1


class Optimizer(ABC):
    """An update rule. Subclass it as a frozen dataclass of settings and write `moves`.

    An instance holds no state of a run, so any number of searches can share it.
    """

    min_population: ClassVar[int] = 1

    def initial(self, swarm: Swarm) -> np.ndarray:
        """The first points to score."""
        return swarm.uniform(swarm.population)

    def evaluations_per_iteration(self, population: int) -> int:
        """The usual cost of an iteration, from which the loop fits the schedule to a budget."""
        return population

    @abstractmethod
    def moves(self, swarm: Swarm, first: Batch) -> Moves:
        """Loop over `swarm.schedule()`, yielding the points to score as (m, D) arrays.

        `first` holds the initial points with their costs. Each `yield` returns the yielded points,
        clipped to the box and scored, as a `Batch` that the rule may keep or change.
        """
