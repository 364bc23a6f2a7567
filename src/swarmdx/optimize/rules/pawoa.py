"""Whale optimisation with a Tent start and adaptive parameters (Gao and Yuan 2024)."""

from dataclasses import dataclass

import numpy as np

from swarmdx.optimize.base import Swarm
from swarmdx.optimize.checks import check_flag, check_number
from swarmdx.optimize.rules.woa import WOA

TENT_SCALE = 2**53


@dataclass(frozen=True, kw_only=True)
class PAWOA(WOA):
    """`WOA` started on a Tent orbit, with moves centred on w*X* and a falling threshold p*.

        w  = exp(-u^k)
        p* = 1 - (lam*u^lam + mu*u^mu) / (1 + lam)

    Both formulas are reconstructions: they are garbled in the paper, and k is not given. Its list
    of steps contradicts its equation 10; we follow the equation, and leave the search move unweighted.

    Parameters
    ----------
    k, lam, mu : float
        As above. lam and mu are the paper's.
    weighted : bool
        False fixes w at 1. The weight gathers the whales around 0.37*X* late in a run, which helps
        only if the optimum is the origin.
    b : float
        As for `WOA`.
    """

    k: float = 1.0
    lam: float = 0.5
    mu: float = 0.2
    weighted: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("k", self.k)
        check_number("lam", self.lam)
        check_number("mu", self.mu)
        check_flag("weighted", self.weighted)

    def initial(self, swarm: Swarm) -> np.ndarray:
        return swarm.low + swarm.width * tent_orbits(swarm.population, swarm.dimensions, swarm.rng)

    def weight(self, u: np.ndarray) -> np.ndarray:
        return np.exp(-(u**self.k)) if self.weighted else super().weight(u)

    def threshold(self, u: np.ndarray) -> np.ndarray:
        return np.clip(1 - (self.lam * u**self.lam + self.mu * u**self.mu) / (1 + self.lam), 0, 1)


def tent_orbits(length: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` independent orbits of z <- 2*min(z, 1 - z), one a column.

    In floating point each step loses a bit, and any orbit is exactly 0 within 54 steps. So z is held
    as a 53-bit integer, and each step reveals one more random digit of its starting value.
    """
    orbits = rng.integers(2, size=(length, count))
    orbits[0] = rng.integers(TENT_SCALE, size=count)
    for step in range(1, length):
        z = orbits[step - 1]
        orbits[step] += 2 * np.minimum(z, TENT_SCALE - 1 - z)
    return orbits / TENT_SCALE
