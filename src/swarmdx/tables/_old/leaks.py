"""Columns that give the outcome away.

A leak is a column that, alone, removes nearly all the errors of always naming the commonest class. The best
honest markers remove about four fifths. The match must also be far beyond what chance gives among as many
columns as the table has, counting each patient once.
"""

from typing import NamedTuple

import numpy as np

from swarmdx.tables._old.columns import FEW_VALUES
from swarmdx.tables._old.schema import CATEGORY, Column

LEAK_SHARE = 0.92
SUSPECT_SHARE = 0.85
SEPARATION_SHARE = 0.97  # a measurement gets more room, since a cut-off can be placed to flatter it
FALSE_ALARMS = 1e-3  # in a table of noise, however wide
MAX_CODES = 30


class Finding(NamedTuple):
    """How one column tells the outcome."""

    how: str
    is_leak: bool  # otherwise only suspect


def find_leaks(
    X: np.ndarray, columns: list[Column], y: np.ndarray, groups: np.ndarray | None
) -> dict[int, Finding]:
    """The leaking and the suspect columns, by their index in X."""
    # Tables are often sorted by class, which would break ties in the outcome's favour.
    order = np.random.default_rng(0).permutation(len(y))
    patients = np.arange(len(y)) if groups is None else groups[order]
    judge = _Judge(y[order], patients, np.log(len(columns) / FALSE_ALARMS))
    found = {index: judge.examine(X[order, index], column) for index, column in enumerate(columns)}
    return {index: finding for index, finding in found.items() if finding}


class _Judge:
    def __init__(self, y: np.ndarray, patients: np.ndarray, evidence_needed: float) -> None:
        self.y, self.patients = y, patients
        self.classes = int(y.max()) + 1
        self.evidence_needed = evidence_needed
        self.patients_per_row = len(np.unique(patients)) / len(y)

    def examine(self, values: np.ndarray, column: Column) -> Finding | None:
        blank = np.isnan(values)
        if not blank.any():
            return self._by_values(values, self.y, self.patients, column)
        if self._blanks_tell(blank):
            return Finding("is blank or filled in according to the outcome", True)
        if blank.mean() > 0.5:
            return None
        return self._by_values(values[~blank], self.y[~blank], self.patients[~blank], column)

    def _blanks_tell(self, blank: np.ndarray) -> bool:
        """Whether being filled, or being blank, is usual in one class and all but unknown in the others."""
        counts = self._cross(blank.astype(np.intp), self.y)
        sizes = counts.sum(axis=0)
        within = counts / np.maximum(sizes, 1)
        without = (counts.sum(axis=1, keepdims=True) - counts) / np.maximum(sizes.sum() - sizes, 1)
        one_sided = ((within >= 0.5) & (without <= 0.01)).any()
        share = _errors_removed(counts.max(axis=1).sum(), sizes)
        return (one_sided or share >= SUSPECT_SHARE) and self._beyond_chance(counts)

    def _by_values(
        self, values: np.ndarray, y: np.ndarray, patients: np.ndarray, column: Column
    ) -> Finding | None:
        sizes = np.bincount(y, minlength=self.classes)
        order = values.argsort()
        ordered = values[order]
        codes = np.concatenate([[0], np.cumsum(ordered[1:] != ordered[:-1])])
        y, patients, distinct = y[order], patients[order], codes[-1] + 1
        is_category = column.kind == CATEGORY
        findings = [] if is_category else [self._by_cut_offs(codes, y, sizes)]
        if is_category or distinct <= max(MAX_CODES, len(y) / 4):
            leak_share = LEAK_SHARE if is_category or distinct <= MAX_CODES else SEPARATION_SHARE
            findings.insert(0, self._by_lookup(codes, y, patients, leak_share))
        if self.classes > 2 and (is_category or distinct <= FEW_VALUES):
            findings.append(self._names_a_class(codes, y))
        return max(filter(None, findings), key=lambda finding: finding.is_leak, default=None)

    def _names_a_class(self, codes: np.ndarray, y: np.ndarray) -> Finding | None:
        """Among several classes: whether one has values all of its own, as "cancer: no" has for "healthy"."""
        counts = self._cross(codes, y)
        for own in counts.T:
            others = counts.sum(axis=1) - own
            if not (own * others).any() and self._beyond_chance(np.column_stack([own, others])):
                return Finding("tells one class from the others without a single error", True)
        return None

    def _by_cut_offs(self, codes: np.ndarray, y: np.ndarray, sizes: np.ndarray) -> Finding | None:
        """Cut the sorted column into one block a class, in the order of the classes' mean ranks."""
        ranks = np.bincount(y, weights=codes, minlength=self.classes) / np.maximum(sizes, 1)
        blocks = np.repeat(ranks.argsort(), sizes[ranks.argsort()])
        share = _errors_removed(np.count_nonzero(blocks == y), sizes)
        if share < SUSPECT_SHARE or not self._beyond_chance(self._cross(blocks, y)):
            return None
        if share >= SEPARATION_SHARE:
            return Finding("separates the classes all but perfectly", True)
        return Finding("nearly separates the classes", False)

    def _by_lookup(
        self, codes: np.ndarray, y: np.ndarray, patients: np.ndarray, leak_share: float
    ) -> Finding | None:
        """Predict each row's class from the other patients who have the same value."""
        counts = self._cross(codes, y)
        sizes = counts.sum(axis=0)
        if _errors_removed(counts.max(axis=1).sum(), sizes) < SUSPECT_SHARE or not self._beyond_chance(
            counts
        ):
            return None
        own = np.unique(patients * len(counts) + codes, return_inverse=True)[1]
        votes = counts[codes] - self._cross(own, y)[own]
        right = np.count_nonzero((votes + sizes / (len(y) + 1)).argmax(axis=1) == y)
        share = _errors_removed(right, sizes)
        if right == len(y) and np.count_nonzero(counts) == np.count_nonzero(sizes) == len(counts):
            return Finding("is a copy of the outcome", True)
        how = f"gives the outcome in {right / len(y):.1%} of rows"
        never_mixed = np.count_nonzero(counts) == len(counts)
        return Finding(how, share >= leak_share or never_mixed) if share >= SUSPECT_SHARE else None

    def _cross(self, codes: np.ndarray, y: np.ndarray) -> np.ndarray:
        cells = (codes.max() + 1) * self.classes
        return np.bincount(codes * self.classes + y, minlength=cells).reshape(-1, self.classes)

    def _beyond_chance(self, counts: np.ndarray) -> bool:
        """A likelihood-ratio test of independence, charged one unit for each free parameter."""
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        seen = counts > 0
        evidence = (counts[seen] * np.log(counts[seen] / expected[seen])).sum() * self.patients_per_row
        return bool(evidence - (len(counts) - 1) * (counts.shape[1] - 1) > self.evidence_needed)


def _errors_removed(right: int | np.integer, sizes: np.ndarray) -> float:
    errors = sizes.sum() - sizes.max()
    return float((right - sizes.max()) / errors) if errors else 0.0
