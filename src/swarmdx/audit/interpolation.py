"""Rows that were made up by SMOTE and its relatives, each on the line between two rows of its class."""

import numpy as np

from swarmdx.audit.likeness import MANY_VALUES, MAX_ROWS, Measurements
from swarmdx.audit.neighbours import nearest
from swarmdx.findings import STOP, WARNING, Finding, remedy
from swarmdx.messages import message

NEIGHBOURS = 40
PROBES = 120
MIN_SHARE = 0.12


def interpolated_rows(
    measurements: Measurements, patients: np.ndarray, target: str, allowed: bool
) -> list[Finding]:
    """A refusal if a class was oversampled before the table was saved."""
    y = measurements.y
    assert y is not None
    shares = (
        _interpolated_share(measurements, np.flatnonzero(y == code), patients) for code in range(y.max() + 1)
    )
    if not (share := next(filter(None, shares), 0)):
        return []
    text = message(
        "About {share:.0%} of one class's rows lie exactly between two others, as the rows that SMOTE makes "
        "up do. The model would be tested on blends of its own training rows, and look excellent even on "
        "noise. Use the original rows: unequal classes need no balancing.",
        share=share,
    )
    if allowed:
        return [Finding("allowed-interpolation", WARNING, text, target)]
    vouch = remedy(message("Go on, if every row is a real patient's."), allow=[target])
    return [Finding("interpolated-rows", STOP, text, target, remedies=(vouch,))]


def _interpolated_share(measurements: Measurements, rows: np.ndarray, patients: np.ndarray) -> float:
    """The share of a class's `rows` that lie straight between two others; 0 if chance explains it."""
    rows = rows[-MAX_ROWS:]  # made-up rows are appended
    points = _continuous(measurements, rows)
    if points.shape[1] < 3 or len(rows) < 20:
        return 0.0
    probes = np.random.default_rng(0).permutation(len(rows))[:PROBES]
    standardised = ((points - points.mean(axis=0)) / points.std(axis=0)).astype(np.float32)
    neighbours = nearest(standardised, probes, min(NEIGHBOURS, len(rows) - 1))[0]
    # In units of each column's last digit, rounding moves a row off its line by no more than this.
    tolerance = 0.5 * np.sqrt(points.shape[1])
    arms = (points[neighbours] - points[probes, None]) / np.array(list(map(_last_digit, points.T)))
    # Short arms line up by chance, and so do visits that were filled in between a patient's own.
    usable = np.count_nonzero(np.abs(arms) > 2, axis=2) >= max(2, points.shape[1] / 3)
    usable &= patients[rows[neighbours]] != patients[rows[probes], None]
    offsets = _offsets(arms * usable[..., None])
    hits, near_misses = offsets < tolerance, (offsets >= tolerance) & (offsets < 2 * tolerance)
    between = hits.any(axis=(1, 2))
    if between.sum() < max(10, MIN_SHARE * len(probes)) or hits.sum() > 0.5 * np.isfinite(offsets).sum():
        return 0.0  # where nearly every pair hits, the columns are one measurement in several units
    # By chance, near misses outnumber hits. Coarsely rounded blends have some too, but beside a hit.
    only_near = np.sum(near_misses.any(axis=(1, 2)) & ~between)
    allowance = 1.3 if points.shape[1] >= 6 and only_near < 0.15 * between.sum() else 0.4
    return float(between.mean()) if near_misses.sum() < allowance * hits.sum() else 0.0


def _offsets(arms: np.ndarray) -> np.ndarray:
    """How far each probe is from the line through two of its neighbours; infinite unless between them."""
    products = arms @ arms.transpose(0, 2, 1)
    squares = np.diagonal(products, axis1=1, axis2=2)
    first, second = squares[:, :, None], squares[:, None, :]
    areas = np.maximum(first * second - products**2, 0)
    return np.where(products < 0, np.sqrt(areas / np.maximum(first + second - 2 * products, 1)), np.inf)


def _continuous(measurements: Measurements, rows: np.ndarray) -> np.ndarray:
    columns = {index: measurements.columns[index][rows] for index in measurements.spread_out(40)}
    usable = [
        values
        for index, values in columns.items()
        if index not in measurements.categories
        and not np.isnan(values).any()
        and len(np.unique(values)) >= MANY_VALUES
    ]
    return np.array(usable).reshape(-1, len(rows)).T


def _last_digit(values: np.ndarray) -> float:
    """The step to which a column is rounded, or a thousandth of its spread if that is more."""
    return float(max(np.diff(np.unique(values)).min(), values.std() / 1000))
