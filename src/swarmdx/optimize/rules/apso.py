"""Particle swarm with inertia set by fitness (Miao and Zhu's PSO-FWSVM)."""

import math
from dataclasses import dataclass

import numpy as np

from swarmdx.optimize.checks import check_number
from swarmdx.optimize.rules.pso import ParticleSwarm

LEAST_INERTIA = 0.4


@dataclass(frozen=True, kw_only=True)
class APSO(ParticleSwarm):
    """Good particles slow down to refine; poor ones speed up as the swarm collapses.

    This is a reconstruction: the paper's formula is missing from our copy, and only its description
    survives. Particles split at the mean cost into a good and a poor group, with means m1 and m2.

        delta  = 100*(m2 - m1) / max(1, |m1|, |m2|)
        w_poor = 1.5 - 1/(1 + k1*exp(-k2*delta))
        w_top  = min(0.9 - 0.5*u, w_poor)
        w_good = from w_top at a cost of m1 or more, down to 0.4 at the lowest cost

    A particle without a finite cost is poor, and is left out of the means.

    Parameters
    ----------
    k1, k2 : float
        The shape of w_poor. k1 = 1 gives the range that the paper states, 0.5 to 1.
    c1, c2, max_speed : float
        As for `PSO`.
    """

    c1: float = 1.0
    c2: float = 1.0
    k1: float = 1.0
    k2: float = 0.3

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("k1", self.k1)
        check_number("k2", self.k2)

    def inertia(self, costs: np.ndarray, u: float) -> float | np.ndarray:
        finite = np.isfinite(costs)
        if not finite.any():
            return self._poor_inertia(0.0)
        scored = costs[finite]
        lowest = scored.min()
        good = finite & (costs <= max(scored.mean(), lowest))  # the mean can round to below the lowest
        poor = costs[finite & ~good]
        m1 = costs[good].mean()
        m2 = poor.mean() if len(poor) else m1
        w_poor = self._poor_inertia(100 * (m2 - m1) / max(1, abs(m1), abs(m2)))
        w_top = min(0.9 - 0.5 * u, w_poor)
        merit = np.maximum((m1 - costs[good]) / (m1 - lowest), 0) if m1 > lowest else 1.0
        w = np.full(len(costs), w_poor)
        w[good] = w_top - (w_top - LEAST_INERTIA) * merit
        return w[:, None]

    def _poor_inertia(self, delta: float) -> float:
        return 1.5 - 1 / (1 + self.k1 * math.exp(-self.k2 * delta))
