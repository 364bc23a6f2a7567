"""Rows that are exactly equal, in every column or in those that are fixed for a patient, beyond chance."""

from collections.abc import Iterable

import numpy as np

from swarmdx.audit.groups import count, row_codes, set_apart
from swarmdx.audit.likeness import Measurements, is_continuous

MIN_ROWS = 40
MAX_ROWS = 5000  # twins are looked for among so many rows at the top
MAX_COLUMNS = 60
PROBES = 100


def identical_rows(columns: list[np.ndarray]) -> np.ndarray | None:
    """A code shared by identical rows, or None if there are no more of them than chance explains.

    Chance is the same table with each column shuffled on its own: three yes/no symptoms repeat just as much
    then, and a copied row of measurements does not.
    """
    codes = row_codes(columns)
    if count(codes) == (rows := len(codes)):
        return None
    # Tests are left undone together, and the little that remains of such rows is often equal.
    measured = np.sum([~np.isnan(column) for column in columns], axis=0)
    codes = set_apart(codes, measured < min(5, len(columns) / 2))
    if len(sizes := np.bincount(codes)) == rows:
        return None
    rng = np.random.default_rng(0)
    shuffled = count(row_codes([rng.permutation(column) for column in columns]))
    copies = rows - len(sizes)
    all_copied = len(columns) >= 5 and 50 < len(sizes) < 0.6 * shuffled and np.mean(sizes == 1) < 0.1
    # Where signs go together, "none of them" and "all of them" are common without any copying.
    scattered = copies - np.sum(np.sort(sizes)[-2:] - 1)
    if not (
        all_copied
        or copies > 10_000 * identical_by_chance(columns)
        or (scattered > 3 * (rows - shuffled) + 15 and _outnumber_near_twins(columns))
    ):
        return None
    # A pattern that a twentieth of the table shares, such as "all normal", is many patients and no copy.
    return set_apart(codes, sizes[codes] > max(20, rows // 20))


def _outnumber_near_twins(columns: list[np.ndarray]) -> bool:
    """Shuffling overlooks correlation. By chance, a twin one step off is as likely as an exact one."""
    codes = _steps(column[:MAX_ROWS] for column in columns[:MAX_COLUMNS])
    codes = codes[_without_derived(codes, list(range(len(codes))))]
    return _twins(codes, None) >= 2 * _twins(codes, int(codes.max(axis=1).argmax()))


def identical_by_chance(columns: list[np.ndarray]) -> float:
    """How many pairs of rows would be identical if the columns were independent."""
    pairs = len(columns[0]) ** 2 / 2
    for column in columns[:MAX_COLUMNS]:
        pairs *= np.sum(np.square(np.unique(column, return_counts=True)[1] / len(column)))
    return float(pairs)


def fixed_columns(measurements: Measurements, rows: np.ndarray) -> list[int]:
    """Columns such as age, sex and height, in all of which many of `rows` have an exact twin."""
    rows, indices = rows[:MAX_ROWS], measurements.spread_out(MAX_COLUMNS)
    if len(rows) < MIN_ROWS or len(indices) < 2:
        return []
    codes = _steps(measurements.columns[index][rows] for index in indices)
    chosen = _columns_that_match(codes)
    if len(chosen) < 2 or (twins := _twins(codes[chosen], None)) < 0.15 * len(rows):
        return []
    needed = _without_derived(codes, chosen)
    ordered = [at for at in needed if indices[at] not in measurements.categories and is_continuous(codes[at])]
    if len(needed) < 2 or not ordered:
        return []
    near = max(_twins(codes[needed], needed.index(at)) for at in ordered)
    return [indices[at] for at in chosen] if twins > 1.5 * near + 20 else []


def _steps(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Each value's place among its column's different values."""
    return np.array([np.unique(column, return_inverse=True)[1] for column in columns])


def _without_derived(codes: np.ndarray, chosen: list[int]) -> list[int]:
    """A column that follows from the others, as BMI does, would make any agreement look beyond chance."""
    needed, patterns, rows = list(chosen), row_codes(list(codes[chosen])).max(), codes.shape[1]
    for at in sorted(chosen, key=lambda at: -codes[at].max()):
        if rest := [other for other in needed if other != at]:
            design = np.vstack([codes[rest], np.ones(rows)]).T
            residuals = codes[at] - design @ np.linalg.lstsq(design, codes[at])[0]
            adds_nothing = patterns - row_codes(list(codes[rest])).max() < 0.1 * (rows - patterns)
            needed = rest if adds_nothing or residuals.var() < 0.15 * codes[at].var() else needed
    return needed


def _columns_that_match(codes: np.ndarray) -> list[int]:
    """The columns in which a row usually equals the one with which it shares the rarest values."""
    probes = np.random.default_rng(0).permutation(codes.shape[1])[:PROBES]
    rates = np.ones(len(codes))
    for _ in range(3):  # each round trusts the columns that matched in the last
        scores = np.zeros((len(probes), codes.shape[1]), dtype=np.float32)
        for column, rate in zip(codes[rates > 0.1], rates[rates > 0.1], strict=True):
            rarity = -np.log(np.bincount(column)[column[probes]] / len(column))
            scores += (column[probes, None] == column) * (rate * rarity[:, None]).astype(np.float32)
        scores[np.arange(len(probes)), probes] = -1
        best = np.argsort(-scores.max(axis=1))[: len(probes) // 2]
        rates = np.mean(codes[:, probes[best]] == codes[:, scores.argmax(axis=1)[best]], axis=1)
    return np.flatnonzero(rates >= 0.9).tolist()


def _twins(codes: np.ndarray, one_off: int | None) -> int:
    """How many rows have a twin, and no crowd of them: exact, or one step higher in the column `one_off`."""
    wanted = codes + (np.arange(len(codes)) == one_off)[:, None]
    own, sought = np.split(row_codes(list(np.hstack([codes, wanted]))), 2)
    others = np.bincount(own, minlength=sought.max() + 1)[sought] - (own == sought)
    return int(np.count_nonzero((others > 0) & (others < 30)))
