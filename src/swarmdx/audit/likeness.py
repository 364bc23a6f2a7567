"""Whether the rows that share a key, such as a column's value, resemble each other as one patient's do.

Pairs of rows with the same key are compared with pairs whose keys are adjacent. For a measurement the two
kinds of pair are equally alike, however strongly it is correlated with the rest. For an ID they are not.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

MAX_ROWS = 20_000  # of a longer table, only the rows with the middle keys are paired
MANY_VALUES = 15
MAX_PAIRS = 600
PAIRS_PER_KEY = 3
MAX_REFERENCES = 60
FIXED = 0.9  # a column that is equal in this share of the pairs is fixed for each key


class Contrast(NamedTuple):
    """The distance within pairs that share a key, against that within other pairs."""

    ratio: float = 1.0
    z: float = 0.0


class Evidence(NamedTuple):
    """What the rows that share a key have in common."""

    overall: Contrast = Contrast()
    varying: Contrast = Contrast()  # less the fixed columns: a district fixes its income, and is no patient
    outcome: Contrast | None = None
    agreement: float = 0.0  # on the outcome: Cohen's kappa, less two standard errors

    @property
    def is_suggestive(self) -> bool:
        """Whether there is enough to believe a column that is named like an ID, or looks like one."""
        return (self.overall.z > 2.5 and self.overall.ratio < 0.9) or (self.outcome or Contrast()).z > 2.5

    def is_convincing(self, rows_each: float, groups: int) -> bool:
        """Whether this alone shows patients. The many rows of a hospital are somewhat alike too."""
        overall, varying, outcome = self.overall, self.varying, self.outcome
        if groups < 20 and rows_each > 6:
            return False
        if varying.z > 5 and varying.ratio < (0.35 if rows_each > 15 else 0.7 if outcome else 0.8):
            return True
        if outcome is None:
            return overall.z > 5 and overall.ratio < 0.75 and rows_each <= 5
        if overall.z > 4 and overall.ratio < 0.93 and self.agreement > (0.3 if rows_each < 15 else 0.6):
            return True
        return outcome.z > 4 and self.agreement > 0.45 and (groups >= 40 or rows_each <= 5)


@dataclass(frozen=True, eq=False)
class Measurements:
    """The columns in which rows are compared, by their index, and the outcome if it may be used."""

    columns: dict[int, np.ndarray]
    categories: frozenset[int]
    y: np.ndarray | None

    def without(self, indices: Collection[int]) -> "Measurements":
        """The same, less these columns."""
        return replace(
            self, columns={index: values for index, values in self.columns.items() if index not in indices}
        )

    def spread_out(self, limit: int) -> list[int]:
        """At most `limit` of the columns: the first, which hold a wide table's clinical facts, and more."""
        indices = list(self.columns)
        if len(indices) <= limit:
            return indices
        first, rest = indices[: limit // 4], indices[limit // 4 :]
        return first + [rest[at] for at in np.linspace(0, len(rest) - 1, limit - len(first), dtype=int)]


class Likeness:
    """Weighs the evidence for any number of keys in one table."""

    def __init__(self, measurements: Measurements, rows: int) -> None:
        self._y = measurements.y
        self._indices = measurements.spread_out(MAX_REFERENCES)
        self._is_category = np.isin(self._indices, list(measurements.categories))
        self._columns = [measurements.columns[index] for index in self._indices]
        rng = np.random.default_rng(0)
        sample = rng.permutation(rows)[:2000]
        self._scales = [np.sort(column[sample][~np.isnan(column[sample])]) for column in self._columns]
        self._ranks = self._rank(np.arange(rows)) if rows <= MAX_ROWS else None
        self._strangers = rng.integers(rows, size=(2, MAX_PAIRS))
        self._stranger_distances = self._distances(self._strangers)

    def weigh(self, key: np.ndarray, source: int | None, groups: np.ndarray) -> Evidence:
        """The evidence for `key`, made from the column `source`, among rows that `groups` keeps apart."""
        same, adjacent = _pairs(key, groups)
        if not same.size:
            return Evidence()
        others = np.array([index != source for index in self._indices], dtype=bool)
        distances = [self._distances(same), self._distances(adjacent), self._stranger_distances]
        if self._y is not None:
            differ = [np.not_equal(*self._y[pairs]) for pairs in (same, adjacent, self._strangers)]
            # Rows of one class are alike anyway, and a code that tells the class must earn nothing by that.
            if differ[0].mean() < differ[1].mean() / 2:
                control = 1 if differ[1].mean() < 0.9 else 2
                distances[1] = distances[control][~differ[control]]
        varies = np.sum(distances[0] == 0, axis=0) < FIXED * np.sum(distances[0] >= 0, axis=0)
        overall, varying = (
            _contrast(*(_row_means(each[:, chosen]) for each in distances))
            for chosen in (others, others & varies)
        )
        if self._y is None:
            return Evidence(overall, varying)
        chance = max(differ[2].mean(), 1e-9)
        agreement = 1 - (differ[0].mean() + 2 * differ[2].std() / np.sqrt(same.shape[1])) / chance
        return Evidence(overall, varying, _contrast(*differ), float(agreement))

    def _rank(self, rows: np.ndarray) -> np.ndarray:
        ranks = np.empty((len(rows), len(self._columns)), dtype=np.float32)
        for at, (column, scale) in enumerate(zip(self._columns, self._scales, strict=True)):
            values = column[rows]
            places = scale.searchsorted(values, "left") + scale.searchsorted(values, "right")
            ranks[:, at] = np.where(np.isnan(values), np.nan, places / max(2 * len(scale), 1))
        return ranks

    def _distances(self, pairs: np.ndarray) -> np.ndarray:
        first, second = map(self._rank, pairs) if self._ranks is None else self._ranks[pairs]
        distances = np.abs(first - second)
        return np.where(self._is_category & (distances > 0), 0.5, distances)


def is_continuous(values: np.ndarray) -> bool:
    """Whether a column has many values, and none of them, nor a blank, is common."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(len(counts) >= MANY_VALUES and counts.max() < 0.3 * len(values))


def _pairs(key: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows with the same key, and each of those rows paired with one whose key is next to it."""
    rng, rows = np.random.default_rng(0), np.flatnonzero(~np.isnan(key))
    if len(rows) > MAX_ROWS:
        sample = key[rng.choice(rows, 2000)]
        low, high = np.quantile(sample, [0.5, min(0.5 + MAX_ROWS / len(rows), 1)])
        rows = np.flatnonzero((key >= low) & (key <= high))
    rows = rng.permutation(rows)
    rows = rows[np.argsort(key[rows], kind="stable")]
    _, starts, runs, sizes = np.unique(key[rows], return_index=True, return_inverse=True, return_counts=True)
    if len(sizes) < 3:
        return np.empty((2, 0), dtype=np.intp), np.empty((2, 0), dtype=np.intp)
    places = np.arange(len(rows)) - starts[runs]
    seconds = np.flatnonzero((places % 2 == 1) & (places < 2 * PAIRS_PER_KEY))
    seconds = rng.permutation(seconds[groups[rows[seconds]] != groups[rows[seconds - 1]]])[:MAX_PAIRS]
    same = rows[np.array([seconds - 1, seconds])]
    run, last = runs[seconds], len(sizes) - 1
    beside = np.concatenate([np.where(run > 0, run - 1, 1), np.where(run < last, run + 1, last - 1)])
    return same, np.array([same.ravel(), rows[starts[beside] + rng.integers(sizes[beside])]])


def _row_means(distances: np.ndarray) -> np.ndarray:
    counts = np.sum(distances >= 0, axis=1)
    return np.nansum(distances, axis=1)[counts > 0] / counts[counts > 0]


def _contrast(same: np.ndarray, adjacent: np.ndarray, strangers: np.ndarray) -> Contrast:
    if not (len(same) and len(strangers) and adjacent.any() and strangers.std()):
        return Contrast()
    error = strangers.std() * np.sqrt(1 / len(same) + 1 / len(adjacent))
    return Contrast(float(same.mean() / adjacent.mean()), float((adjacent.mean() - same.mean()) / error))
