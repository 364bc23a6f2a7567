"""Repeated patients in a table with no ID, whose rows lie closer together than strangers' do."""

import numpy as np

from swarmdx.audit.groups import components
from swarmdx.audit.likeness import Measurements, is_continuous

MIN_ROWS = 40
MAX_COLUMNS = 200
LINK_CHANCE = 0.2  # rows are joined if chance would put fewer other patients as close
PROBES = 400  # rows that are looked at first, so that an ordinary table costs little


def continuous_points(measurements: Measurements, rows: np.ndarray) -> np.ndarray:
    """`rows` as ranks in the continuous columns. Ties are broken at random, lest rounding join rows."""
    rng, ranks = np.random.default_rng(0), []
    for index in measurements.spread_out(MAX_COLUMNS):
        values = measurements.columns[index][rows]
        if index not in measurements.categories and is_continuous(values):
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
        codes = components(rows, indices[rows, places], len(points))
        rows_each = min(len(points) / (codes.max() + 1), size / 2)
    return codes


def nearest_share_outcome(points: np.ndarray, y: np.ndarray) -> float:
    """By how many standard errors a row's nearest neighbour has its outcome more often than the next ones.

    A real signal is smooth, so that the tenth neighbour is nearly as good a guide as the first. A gain
    that is small beside the signal counts as none.
    """
    sizes = np.bincount(y)
    # Ten neighbours use up a small class, the sooner the more classes there are.
    large = sizes[y] >= (15 if len(sizes) == 2 else 35)
    probes = np.random.default_rng(0).permutation(np.flatnonzero(large))[: 2 * PROBES]
    if points.shape[1] < 2 or len(probes) < 1.5 * MIN_ROWS:
        return 0.0
    indices, distances = nearest(points, probes, 24)
    # A sharply curved signal is not so smooth, but it brings no rows closer than their density would.
    first, sixth, last = np.log(distances[:, [0, 5, -1]]).mean(axis=0)
    if sixth - first < 1.55 * (last - sixth):
        return 0.0
    agrees = y[indices[:, :10]] == y[probes, None]
    gains = agrees[:, 0] - agrees[:, 5:].mean(axis=1)
    weights = 1 / sizes[y[probes]] / np.sum(1 / sizes[y[probes]])
    gain = weights @ gains
    above_chance = weights @ (agrees[:, 0] - sizes[y[probes]] / len(y))
    error = np.linalg.norm(weights * (gains - gain))
    return float(gain / max(error, 1e-9)) if gain > max(0.1, 0.6 * above_chance) else 0.0


def stand_in_long_runs(points: np.ndarray, y: np.ndarray) -> bool:
    """Whether rows come in long runs of one outcome, far more alike than the rest of their class."""
    if points.shape[1] < 3 or len(y) < 200 or not 5 <= np.count_nonzero(np.diff(y)) < len(y) / 10:
        return False
    pairs = [np.abs(points[lag:] - points[:-lag])[y[lag:] == y[:-lag]] for lag in (1, 50, 100)]
    if min(map(len, pairs)) < 20:
        return False
    near, far, further = (each.mean() for each in pairs)
    return bool(near < 0.5 * far and far > 0.8 * further)  # in a sorted table, likeness goes on fading


def next_share_outcome(points: np.ndarray, y: np.ndarray) -> bool:
    """Whether rows stand in short runs that are alike and share their outcome.

    A patient's run is over by the tenth row below. In a sorted table the likeness goes on fading beyond it.
    """
    if not points.shape[1] or len(y) < 2 * MIN_ROWS:
        return False
    first, tenth, twentieth = (
        np.abs(points[lag:][: len(y) - 20] - points[:-20]).mean(axis=1) for lag in (1, 10, 20)
    )
    gains, by_chance = tenth - first, 1 - np.sum(np.square(np.bincount(y) / len(y)))
    # Where the classes stand in blocks, the outcome proves little, and batches are somewhat alike too.
    fading = max(np.mean(twentieth - tenth), 0)
    in_blocks = np.mean(y[10:] != y[:-10]) < 0.5 * by_chance
    least, errors = (0.06 + 1.5 * fading, 7) if in_blocks else (0.025, 5)
    needed = max(least, errors * gains.std() / np.sqrt(len(gains)), 3 * fading)
    return bool(gains.mean() > needed and np.mean(y[1:] != y[:-1]) < 0.7 * by_chance)
