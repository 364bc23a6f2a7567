"""Which rows must stay in one fold: those of one patient, and copies of one row."""

import numpy as np
import pandas as pd

from swarmdx.tables._old.categories import find_levels
from swarmdx.tables._old.identifiers import Reason
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import NO_NUMBER, counted, quoted


def patient_groups(
    table: Table, given: int | None, reasons: dict[int, Reason]
) -> tuple[int | None, np.ndarray | None, list[str]]:
    """The column that names the patient, each row's patient, and a note. Without repeats there is none."""
    if given is not None:
        candidates = [given]
    else:
        candidates = [
            index for index, reason in reasons.items() if reason in (Reason.PATIENT, Reason.IDENTIFIER)
        ]
    codes = {index: _patient_codes(table.texts(index)) for index in candidates}
    repeating = [index for index in candidates if codes[index].max() + 1 < len(table.rows)]
    if not repeating:
        return given, None, []
    chosen = max(repeating, key=lambda index: (reasons.get(index) is Reason.PATIENT, codes[index].max()))
    note = (
        f"{quoted(table.names[chosen])} repeats: the {len(table.rows):,} rows form "
        f"{counted(codes[chosen].max() + 1, 'group')}, and each group stays in one fold."
    )
    return chosen, codes[chosen], [note]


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
