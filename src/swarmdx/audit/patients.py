"""Which rows must stay in one fold: those of one patient, and copies of one row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from swarmdx.audit.features import Columns
from swarmdx.audit.identifiers import Reason
from swarmdx.audit.roles import Roles
from swarmdx.findings import WARNING, Finding
from swarmdx.messages import message, quoted
from swarmdx.tables.categories import find_levels
from swarmdx.tables.table import Table
from swarmdx.tables.words import NO_NUMBER


@dataclass(frozen=True, eq=False)
class Centres:
    """The hospitals, or the like, that the user gave to `group`."""

    column: str
    names: tuple[str, ...]
    codes: np.ndarray  # into `names`, for each row


@dataclass(frozen=True, eq=False)
class Grouping:
    """How a table's rows belong together."""

    patients: np.ndarray
    groups: np.ndarray | None
    column: str | None
    id_column: str | None
    findings: tuple[Finding, ...]
    centres: Centres | None = None
    identifiers: frozenset[int] = frozenset()


def group_rows(table: Table, columns: Columns, roles: Roles, y: np.ndarray | None) -> Grouping:
    """Group the rows by the ID that repeats, and identical rows."""
    ids = [
        index for index, why in sorted(columns.seeming.items()) if why in (Reason.PATIENT, Reason.IDENTIFIER)
    ]
    codes = {
        index: _patient_codes(table.texts(index)) for index in (ids if roles.group is None else [roles.group])
    }
    chosen, groups, findings = roles.group, None, []
    if repeating := [index for index in codes if codes[index].max() + 1 < len(table)]:
        chosen = max(
            repeating, key=lambda index: (columns.seeming.get(index) is Reason.PATIENT, codes[index].max())
        )
        groups = codes[chosen]
        text = message(
            "{column} repeats: the {rows:,} rows form {count:,} groups, and each group stays in one fold.",
            column=quoted(table.names[chosen]),
            rows=len(table),
            count=groups.max() + 1,
        )
        findings.append(Finding("repeated-patients", WARNING, text, table.names[chosen]))
    features = [profile.values for profile in columns.features.values()]
    copies = copied_rows(np.column_stack(features)) if features else None
    if copies is not None and copies.max() + 1 < len(copies):
        groups = copies if groups is None else merge_groups(groups, copies)
        text = message("Some rows are identical, more than chance explains. Identical rows stay in one fold.")
        findings.append(Finding("identical-rows", WARNING, text))
    name = None if chosen is None else table.names[chosen]
    return Grouping(np.arange(len(table)) if groups is None else groups, groups, name, name, tuple(findings))


def _patient_codes(texts: list[str]) -> np.ndarray:
    levels, codes = find_levels(texts, NO_NUMBER)
    blank = np.isnan(codes)
    # An ID written only on each patient's first row is what merged cells become in a CSV file.
    if blank.mean() > 0.3 and not blank[0] and len(levels) == np.count_nonzero(~blank):
        return np.cumsum(~blank) - 1
    codes[blank] = len(levels) + np.arange(np.count_nonzero(blank))
    return pd.factorize(codes)[0]


def copied_rows(X: np.ndarray) -> np.ndarray | None:
    """A code shared by identical rows, or None if there are no more of them than chance explains.

    Chance is the same table with each column shuffled on its own: three yes/no symptoms repeat just as much
    then, and a copied row of measurements does not.
    """
    rows = _row_codes(X)
    distinct = rows.max() + 1
    if distinct == len(X):
        return None
    by_chance = _row_codes(np.random.default_rng(0).permuted(X, axis=0)).max() + 1
    more_repeats = len(X) - distinct > 2 * (len(X) - by_chance)
    fewer_patterns = 50 < distinct < 0.6 * by_chance
    if not (more_repeats or fewer_patterns):
        return None
    # A pattern that a twentieth of the table shares, such as "all normal", is many patients and no copy.
    common = np.bincount(rows)[rows] > max(20, len(X) // 20)
    return pd.factorize(np.where(common, distinct + np.arange(len(X)), rows))[0]


def _row_codes(X: np.ndarray) -> np.ndarray:
    comparable = np.where(np.isnan(X), np.inf, X + 0.0)  # adding zero turns -0.0 into 0.0
    return pd.factorize(np.array([row.tobytes() for row in comparable], dtype=object))[0]


def merge_groups(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The finest grouping in which rows together in either stay together."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and prediction never needs it

    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][first])[0]
