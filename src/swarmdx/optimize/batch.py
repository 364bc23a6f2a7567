"""Scored points, and the one rule that says which of two is better."""

from dataclasses import dataclass

import numpy as np

TIE_TOLERANCE = 1e-12


@dataclass(slots=True)
class Batch:
    """Points, one a row, with their costs. A failed evaluation costs +infinity.

    The lower cost is better. Where the caller gave `ties`, costs within `TIE_TOLERANCE` count as
    equal and the smaller tie value is better. Update rules compare only through these methods, so
    the rule holds for personal bests and leaders alike.
    """

    points: np.ndarray
    costs: np.ndarray
    ties: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.costs)

    def __getitem__(self, rows: np.ndarray) -> "Batch":
        """A copy of the rows that an array of indices picks."""
        ties = None if self.ties is None else self.ties[rows]
        return Batch(self.points.take(rows, axis=0), self.costs[rows], ties)

    def __setitem__(self, rows: np.ndarray, other: "Batch") -> None:
        self.points[rows] = other.points
        self.costs[rows] = other.costs
        if self.ties is not None:
            self.ties[rows] = other.ties

    def join(self, other: "Batch") -> "Batch":
        """These rows followed by the other's."""
        ties = None if self.ties is None or other.ties is None else np.concatenate((self.ties, other.ties))
        points = np.concatenate((self.points, other.points))
        return Batch(points, np.concatenate((self.costs, other.costs)), ties)

    def beats(self, other: "Batch") -> np.ndarray:
        """Whether each row is strictly better than the same row of `other`."""
        if self.ties is None or other.ties is None:
            return self.costs < other.costs
        wins_tie = (self.costs <= other.costs + TIE_TOLERANCE) & (self.ties < other.ties)
        return wins_tie | (self.costs < other.costs - TIE_TOLERANCE)

    def adopt(self, other: "Batch", where: np.ndarray) -> None:
        """Overwrite the rows marked in `where` with the same rows of `other`."""
        rows = where.nonzero()[0]
        if len(rows):
            self[rows] = other[rows]

    def order(self) -> np.ndarray:
        """Row indices, best first. Of two equal rows the earlier comes first."""
        by_cost = self.costs.argsort(kind="stable")
        if self.ties is None:
            return by_cost
        ascending = self.costs[by_cost]
        level = np.zeros(len(self), dtype=np.intp)
        level[by_cost[1:]] = (ascending[1:] > ascending[:-1] + TIE_TOLERANCE).cumsum()
        return np.lexsort((self.ties, level))

    def standing(self) -> np.ndarray:
        """Each row's place from 0, the best. Equal rows share a place."""
        order = self.order()
        places = np.zeros(len(self), dtype=np.intp)
        places[order[1:]] = self[order[:-1]].beats(self[order[1:]]).cumsum()
        return places
