"""From a table's columns to numbers without gaps: filling blanks, and one column for each category."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from swarmdx.model.checks import check_indices, check_numbers
from swarmdx.tables.schema import NUMBER, Schema

VALUE, IS_BLANK = -1, -2
# A blank gets a column of its own when at least this many training rows, and this share of them, have it.
_FLAGGED_BLANKS, _FLAGGED_SHARE = 5, 0.02
_MOST_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Encoder:
    """Output column k comes from input column sources[k]."""

    sources: np.ndarray
    roles: np.ndarray  # VALUE, IS_BLANK, or the code of the category that the column marks
    fills: np.ndarray  # for a blank: the median, or the category's share of the training rows

    def transform(self, X: np.ndarray) -> np.ndarray:
        encoded = X.take(self.sources, axis=1)
        blank = np.isnan(encoded)
        marks = self.roles != VALUE
        encoded[:, marks] = encoded[:, marks] == self.roles[marks]
        np.copyto(encoded, self.fills, where=blank)
        return encoded.clip(-1e100, 1e100, out=encoded)

    @property
    def features(self) -> np.ndarray:
        """For each output column, a number from 0 upwards that one input's columns share."""
        starts_feature = np.diff(self.sources, prepend=-1) != 0
        return starts_feature.cumsum() - 1

    def check(self, columns: int) -> None:
        check_indices(self.sources, columns)
        check_indices(self.roles, 2**31, len(self.sources), lowest=IS_BLANK)
        check_numbers(self.fills, len(self.sources))


def fit_encoder(X: np.ndarray, schema: Schema, *, flag_blanks: bool) -> Encoder:
    """Learn from training rows. Every input column gives at least one output column."""
    present = len(X) - np.isnan(X).sum(axis=0)
    ordered, columns = np.sort(X, axis=0), np.arange(X.shape[1])
    medians = np.nan_to_num(ordered[(present - 1) // 2, columns] / 2 + ordered[present // 2, columns] / 2)
    flagged = (
        flag_blanks & (len(X) - present >= max(_FLAGGED_BLANKS, _FLAGGED_SHARE * len(X))) & (present > 0)
    )
    outputs = []
    for source in order_by_content(X):
        if schema.columns[source].kind == NUMBER:
            outputs.append((source, VALUE, medians[source]))
        else:
            outputs += [(source, *level) for level in _levels(ordered[: present[source], source])]
        if flagged[source]:
            outputs.append((source, IS_BLANK, 1.0))
    return Encoder(*map(np.array, zip(*outputs, strict=True)))


def order_by_content(X: np.ndarray) -> np.ndarray:
    """An order of the columns that their names and places do not affect, so that neither changes a result."""
    return np.argsort(np.nansum(X * np.linspace(1, 2, len(X))[:, None], axis=0), kind="stable")


def _levels(codes: np.ndarray) -> Iterator[tuple[int, float]]:
    """The categories to mark, with their shares. Of two, one says it all."""
    counts = np.bincount(codes.astype(np.intp), minlength=1)
    seen = np.count_nonzero(counts)
    for code in np.argsort(-counts, kind="stable")[: min(seen, _MOST_LEVELS) if seen > 2 else 1]:
        yield int(code), counts[code] / max(len(codes), 1)
