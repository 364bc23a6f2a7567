"""Scalings of columns, each stored as one piecewise-linear curve for each column."""

from functools import cached_property

import numpy as np

from swarmdx.model.scaler import Scaler

# Shares of the rows at which curves bend. They crowd towards the ends, where a rare outcome's cases lie.
_SHARES = (1 - np.cos(np.linspace(0, np.pi, 33))) / 2
_MOST_DEVIATIONS = 5.0
_TRIMMED_SHARE = 0.025
# log(x - lowest + offset), in deviations of x: from all but straight to strongly bent.
_OFFSETS = np.array([1000, 3, 1, 0.3, 0.1, 0.03, 0.01])


class Scalings:
    """Four scalings learned from the same rows. Each is flat beyond its last knots, so no value can run away.

    Except by rank, columns get a deviation of about 1. A yes/no column gets a span of 2 however rare the yes.
    """

    def __init__(self, X: np.ndarray) -> None:
        self._ordered = np.sort(X.T, axis=1)
        self._deviations = self._ordered.std(axis=1, keepdims=True)
        self._lowest, self._highest = self._ordered[:, :1], self._ordered[:, -1:]
        self._two_valued = ((self._ordered == self._lowest) | (self._ordered == self._highest)).all(axis=1)
        # The end knots are doubled, which holds a curve flat outside them.
        self._knots = self._at(np.concatenate([[0], _SHARES, [1]]))

    @cached_property
    def standard(self) -> Scaler:
        """Linear within five deviations of the mean."""
        means, reach = self._ordered.mean(axis=1, keepdims=True), _MOST_DEVIATIONS * self._deviations
        return self._linear_between(means - reach, means + reach, self._deviations)

    @cached_property
    def trimmed(self) -> Scaler:
        """Linear over the middle 95% of the rows."""
        low, high = np.hsplit(self._at(np.array([_TRIMMED_SHARE, 1 - _TRIMMED_SHARE])), 2)
        low, high = np.where(low < high, low, self._lowest), np.where(low < high, high, self._highest)
        return self._linear_between(low, high, self._ordered.clip(low, high).std(axis=1, keepdims=True))

    @cached_property
    def log(self) -> Scaler:
        """The shifted logarithm that leaves the least skew."""
        unit = np.where(self._deviations > 0, self._deviations, 1)
        sample = (self._at(np.linspace(0, 1, min(self._ordered.shape[1], 400))) - self._lowest) / unit
        bent = np.log(sample + _OFFSETS[:, None, None])
        bent -= bent.mean(axis=2, keepdims=True)
        squares = bent * bent
        deviations = np.sqrt(squares.mean(axis=2))
        best = np.abs((squares * bent).mean(axis=2) / (deviations**3 + 1e-300)).argmin(axis=0)
        values = np.log((self._knots - self._lowest) / unit + _OFFSETS[best, None])
        return self._evened(self._knots, values, deviations[best, np.arange(len(best)), None])

    @cached_property
    def rank(self) -> Scaler:
        """The share of the rows below a value, ties counting a half."""
        columns = zip(self._ordered, self._knots, strict=True)
        below = np.array(
            [row.searchsorted(at, "left") + row.searchsorted(at, "right") for row, at in columns]
        )
        return Scaler(self._knots, below / (2 * self._ordered.shape[1]))

    def _at(self, shares: np.ndarray) -> np.ndarray:
        return self._ordered[:, np.round(shares * (self._ordered.shape[1] - 1)).astype(np.intp)]

    def _linear_between(self, low: np.ndarray, high: np.ndarray, deviations: np.ndarray) -> Scaler:
        low = np.where(self._two_valued[:, None], self._lowest, low)
        high = np.where(self._two_valued[:, None], self._highest, high)
        knots = np.hstack([low, low, high, high])
        return self._evened(knots, knots, deviations)

    def _evened(self, knots: np.ndarray, values: np.ndarray, deviations: np.ndarray) -> Scaler:
        values = values - values[:, :1]
        units = np.where(self._two_valued[:, None] | (deviations == 0), values[:, -1:] / 2, deviations)
        return Scaler(knots, values / np.where(units > 0, units, 1))
