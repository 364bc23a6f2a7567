"""Repeated patients in a table with no ID: rows that are identical, agree in several columns, or lie close."""

import numpy as np
import pandas as pd

from swarmdx.audit.likeness import MAX_ROWS, Measurements

MIN_ROWS = 40
MANY_VALUES = 15  # a column with as many is treated as continuous
MAX_COLUMNS = 200
LINK_CHANCE = 0.2  # rows are joined if chance would put fewer other patients as close
PROBES = 400  # rows that are looked at first, so that an ordinary table costs little


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The finest grouping in which rows that are together in either stay together."""
    if first.max() + 1 == len(first):
        return pd.factorize(second)[0]
    offset = first.max() + 1
    return pd.factorize(_components(first, offset + second, offset + second.max() + 1)[first])[0]


def row_codes(columns: list[np.ndarray]) -> np.ndarray:
    """A code shared by the rows that are equal in all of `columns`."""
    codes = np.zeros(len(columns[0]), dtype=np.intp)
    for column in columns:
        values, distinct = pd.factorize(column, use_na_sentinel=False)
        codes, patterns = pd.factorize(codes * len(distinct) + values)
        if len(patterns) == len(codes):
            break
    return codes


def identical_rows(columns: list[np.ndarray]) -> np.ndarray | None:
    """A code shared by identical rows, or None if there are no more of them than chance explains.

    Chance is the same table with each column shuffled on its own: three yes/no symptoms repeat just as much
    then, and a copied row of measurements does not.
    """
    codes = row_codes(columns)
    rows, sizes = len(codes), np.bincount(codes)
    if len(sizes) == rows:
        return None
    rng = np.random.default_rng(0)
    shuffled = row_codes([rng.permutation(column) for column in columns]).max() + 1
    more_repeats = rows - len(sizes) > min(3 * (rows - shuffled) + 15, 10_000 * identical_by_chance(columns))
    all_copied = len(columns) >= 5 and 50 < len(sizes) < 0.6 * shuffled and np.mean(sizes == 1) < 0.1
    if not (all_copied or (more_repeats and _outnumber_near_twins(columns))):
        return None
    # A pattern that a twentieth of the table shares, such as "all normal", is many patients and no copy.
    common = sizes[codes] > max(20, rows // 20)
    return pd.factorize(np.where(common, len(sizes) + np.arange(rows), codes))[0]


def _outnumber_near_twins(columns: list[np.ndarray]) -> bool:
    """Shuffling overlooks correlation. By chance, a twin that is one step off is as likely as an exact one."""
    codes = np.array(
        [np.unique(column[:MAX_ROWS], return_inverse=True)[1] for column in columns[:MAX_COLUMNS]]
    )
    return _twins(codes, None) >= 2 * _twins(codes, int(codes.max(axis=1).argmax()))


def identical_by_chance(columns: list[np.ndarray]) -> float:
    """How many pairs of rows would be identical if the columns were independent."""
    pairs = len(columns[0]) ** 2 / 2
    for column in columns[:MAX_COLUMNS]:
        pairs *= np.sum(np.square(np.unique(column, return_counts=True)[1] / len(column)))
    return float(pairs)


def fixed_columns(measurements: Measurements, rows: np.ndarray) -> list[int]:
    """Columns such as age, sex and height, in all of which many of `rows` have an exact twin, beyond chance."""
    rows, indices = rows[: MAX_ROWS // 4], measurements.spread_out(60)
    if len(rows) < MIN_ROWS or len(indices) < 2:
        return []
    codes = np.array(
        [np.unique(measurements.columns[index][rows], return_inverse=True)[1] for index in indices]
    )
    chosen = _columns_that_match(codes)
    if len(chosen) < 2 or (twins := _twins(codes[chosen], None)) < 0.15 * len(rows):
        return []
    needed = _without_derived(codes, chosen)
    ordered = [
        at for at in needed if indices[at] not in measurements.categories and _is_continuous(codes[at])
    ]
    if len(needed) < 2 or not ordered:
        return []
    near = max(_twins(codes[needed], needed.index(at)) for at in ordered)
    return [indices[at] for at in chosen] if twins > 1.5 * near + 20 else []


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
    probes = np.random.default_rng(0).permutation(codes.shape[1])[: PROBES // 4]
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


def _is_continuous(values: np.ndarray) -> bool:
    counts = np.unique(values, return_counts=True)[1]  # blanks count as one value
    return bool(len(counts) >= MANY_VALUES and counts.max() < 0.3 * len(values))


def continuous_points(measurements: Measurements, rows: np.ndarray) -> np.ndarray:
    """`rows` as ranks in the continuous columns. Ties are broken at random, so rounding brings no rows together."""
    rng, ranks = np.random.default_rng(0), []
    for index in measurements.spread_out(MAX_COLUMNS):
        values = measurements.columns[index][rows]
        if index not in measurements.categories and _is_continuous(values):
            ranks.append(np.lexsort((rng.random(len(rows)), values)).argsort() / len(rows) - 0.5)
    return np.array(ranks, dtype=np.float32).reshape(-1, len(rows)).T


def nearest(points: np.ndarray, probes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each probe, the `count` nearest other points and their distances, the nearest first."""
    norms, found = np.square(points).sum(axis=1), []
    for block in np.array_split(probes, -(-len(probes) * len(points) // 4_000_000)):
        squares = norms - 2 * points[block] @ points.T
        squares[np.arange(len(block)), block] = np.inf
        found.append(np.argpartition(squares, count - 1, axis=1)[:, :count])
    indices = np.vstack(found)
    distances = np.array([np.linalg.norm(points[column] - points[probes], axis=1) for column in indices.T]).T
    order = distances.argsort(axis=1)
    return np.take_along_axis(indices, order, axis=1), np.take_along_axis(distances, order, axis=1)


def close_rows(points: np.ndarray) -> np.ndarray | None:
    """A code shared by points that form tight clusters, or None if they are spread as separate patients are.

    The further neighbours give the table's own density and dimension, and so how many neighbours chance would
    put within any shorter distance.
    """
    if points.shape[1] < 3:
        return None
    probes = np.random.default_rng(0).permutation(len(points))[:PROBES]
    for size in (24, 6):  # must be more than the rows of one patient
        if len(points) < max(MIN_ROWS, 8 * size):
            continue
        distances = nearest(points, probes, 4 * size)[1]
        dimension = np.log(4) / np.median(np.log(distances[:, -1] / distances[:, size - 1]))
        by_chance = size * (distances[:, 0] / distances[:, size - 1]) ** dimension
        limits = np.geomspace(0.001, 0.3, 12)
        excess = np.mean(by_chance[:, None] < limits, axis=0) - 2 * limits
        if excess.max() > 0.1 + 1.5 / np.sqrt(len(probes)):
            return _clusters(points, size, dimension)
    return None


def _clusters(points: np.ndarray, size: int, dimension: float) -> np.ndarray:
    indices, distances = nearest(points, np.arange(len(points)), size)
    reach = np.minimum(distances[:, -1, None], distances[indices, -1])
    by_chance, rows_each = size * (distances / reach) ** dimension, 1.0
    for _ in range(3):  # strangers come a patient at a time, so larger clusters may reach further
        rows, places = np.nonzero(by_chance < LINK_CHANCE * rows_each)
        codes = _components(rows, indices[rows, places], len(points))
        rows_each = min(len(points) / (codes.max() + 1), size / 2)
    return codes


def nearest_share_outcome(points: np.ndarray, y: np.ndarray) -> bool:
    """Whether a row's very nearest neighbour has its outcome far more often than the next ones do.

    A real signal is smooth, so that the tenth neighbour is nearly as good a guide as the first.
    """
    sizes = np.bincount(y)
    probes = np.random.default_rng(0).permutation(np.flatnonzero(sizes[y] >= 15))[: 2 * PROBES]
    if points.shape[1] < 2 or len(probes) < 1.5 * MIN_ROWS:
        return False
    agrees = y[nearest(points, probes, 10)[0]] == y[probes, None]
    gains = agrees[:, 0] - agrees[:, 5:].mean(axis=1)
    weights = 1 / sizes[y[probes]] / np.sum(1 / sizes[y[probes]])
    gain = weights @ gains
    above_chance = weights @ (agrees[:, 0] - sizes[y[probes]] / len(y))
    return bool(
        gain > max(0.15, 0.55 * above_chance) and gain > 4.5 * np.linalg.norm(weights * (gains - gain))
    )


def next_share_outcome(points: np.ndarray, y: np.ndarray) -> bool:
    """Whether a row is more like the next one than like the tenth below it, both in its values and its outcome."""
    if not points.shape[1] or len(y) < MIN_ROWS or np.count_nonzero(np.diff(y)) < y.max() + 8:
        return False
    farther = np.mean(np.abs(points[10:] - points[:-10]) - np.abs(points[1:-9] - points[:-10]), axis=1)
    gains = (y[1:-9] == y[:-10]).astype(float) - (y[10:] == y[:-10])
    is_clear = all(each.mean() > 3.5 * each.std() / np.sqrt(len(each)) for each in (farther, gains))
    return bool(is_clear and farther.mean() > 0.02 and gains.mean() > 0.3 * np.mean(y[10:] != y[:-10]))


def _components(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph  # slow to import, and few tables need it

    links = coo_array((np.ones(len(starts)), (starts, ends)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1]
