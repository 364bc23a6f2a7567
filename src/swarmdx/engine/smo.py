"""The SVM dual problem, by sequential minimal optimisation.

With coefficients b_i = y_i * alpha_i and f = K b:

    maximise  sum(y * b) - b'Kb / 2   subject to  sum(b) = 0  and  low <= b <= high

The gradient is g = y - f. At the optimum, no row that can rise has a larger g than a row that can
fall. Pairs are chosen by second-order gain (Fan, Chen and Lin 2005).

A held-out row has low = high = 0. It is never chosen, yet f there gives its decision value for free.

Work goes in rounds. Each takes the rows that could still move, steps on them in single precision, then brings
f up to date for all rows in double precision. So rounding never builds up, and the last check is exact.
"""

from typing import NamedTuple

import numpy as np

from swarmdx.engine.compiler import compiled, inlined
from swarmdx.engine.kernel import Kernel, add_rows, compute_row, typical_entry
from swarmdx.engine.simd import (
    LANES,
    TAG_LIMIT,
    aligned,
    full_like,
    largest,
    load,
    position,
    store,
    tag,
    total,
    where,
)

# The most rows that a round gathers into a dense problem of their own.
GATHER_LIMIT = 1024
# Up to this many rows a round may step on the cached kernel rows themselves, so the cache must hold them all.
DIRECT_LIMIT = TAG_LIMIT
# Up to this many rows, gathering never pays.
_SMALL = 128
_FLAT = 1e-12
# Added to zeros before they are tagged: a tagged zero would be subnormal, and slow.
_TINY = 1e-35
# Stands in for infinity.
FAR = 1e18
# Stepping a little past each pair's optimum damps zigzags, and saves about an eighth of the steps.
_OVERSHOOT = 1.25


class Problem(NamedTuple):
    """One binary problem over all rows, padded to whole vectors."""

    y: np.ndarray
    low: np.ndarray
    high: np.ndarray
    coefficients: np.ndarray
    f: np.ndarray


class Round(NamedTuple):
    """The rows of one round, side by side."""

    members: np.ndarray  # their rows in the problem
    coefficients: np.ndarray
    gradient: np.ndarray  # float32, less the current intercept
    rise_bar: np.ndarray  # float32: about 0 where the coefficient can rise, else -FAR
    fall_bar: np.ndarray  # float32: 0 where it can fall, else FAR
    gathered: np.ndarray  # flat float32 room for the kernel among the members
    slot_of: np.ndarray  # where each member's gathered row is, or -1
    changes: np.ndarray  # (1, members) float32


def new_round(width: int) -> Round:
    """Scratch arrays for one thread."""
    gradient, rise_bar, fall_bar = aligned((3, width), np.float32)
    changes = np.zeros((1, width + LANES), np.float32)
    gathered = aligned((min(width, GATHER_LIMIT) ** 2,), np.float32, zeroed=False)
    members, slot_of = np.zeros(width, np.uint32), np.zeros(width, np.int32)
    return Round(members, np.zeros(width), gradient, rise_bar, fall_bar, gathered, slot_of, changes)


@inlined
def solve(
    kernel: Kernel, problem: Problem, work: Round, tolerance: float, max_steps: int
) -> tuple[float, int]:
    """Optimise from the problem's coefficients, in place. Return the intercept and the number of steps."""
    n = len(kernel.cache.slot_of)
    steps = 0
    while True:
        top, bottom, spread, widest = _extremes(problem)
        gap = top - bottom
        # With a tiny C or gamma all decision values are tiny, and the tolerance must shrink with them.
        # They can also cancel to nothing, so it goes no lower than what one coefficient is worth.
        goal = tolerance * min(max(spread, widest * typical_entry(kernel), 1e-9), 1.0)
        if gap < goal or steps >= max_steps:
            return _intercept(problem, top, bottom), steps
        count = _choose_members(problem, work, top, bottom)
        crowded = n > _SMALL and count > min(0.4 * n, GATHER_LIMIT)
        direct = n <= _SMALL or (crowded and n <= DIRECT_LIMIT)
        if direct:
            count = n
            for row in range(n):
                work.members[row] = row
        elif count > GATHER_LIMIT:
            count = _keep_worst(problem, work, count, top, bottom)
        _load_round(problem, work, count, (top + bottom) / 2)
        # A crowded round only narrows the gap, so that the next can choose fewer and better rows.
        stop = max(0.9 * goal, (0.1 if crowded else 1e-4) * min(gap, 2.0))
        steps += _step(kernel, problem, work, count, direct, stop, min(max_steps - steps, 50 * count))
        _finish_round(kernel, problem, work, count)


@inlined
def _extremes(problem: Problem) -> tuple[float, float, float, float]:
    """The top gradient that can rise, the lowest that can fall, f's range in training, the widest bound."""
    y, low, high, coefficients, f = problem
    top = bottom = f_top = f_bottom = widest = full_like(f, -FAR)
    for start in range(0, len(f), LANES):
        value, b = load(f, start), load(coefficients, start)
        floor, ceiling = load(low, start), load(high, start)
        gradient = load(y, start) - value
        top = max(top, where(b < ceiling, gradient, -FAR))
        bottom = max(bottom, where(b > floor, 0.0 - gradient, -FAR))
        f_top = max(f_top, where(floor < ceiling, value, -FAR))
        f_bottom = max(f_bottom, where(floor < ceiling, 0.0 - value, -FAR))
        widest = max(widest, ceiling - floor)
    return largest(top), -largest(bottom), largest(f_top) + largest(f_bottom), largest(widest)


@inlined
def _intercept(problem: Problem, top: float, bottom: float) -> float:
    """The mean gradient of the free rows or, with none, the middle of the feasible range."""
    y, low, high, coefficients, f = problem
    sums = counts = zero = full_like(f, 0.0)
    for start in range(0, len(f), LANES):
        b = load(coefficients, start)
        free = where(min(b - load(low, start), load(high, start) - b) > 0.0, 1.0, zero)
        sums += free * (load(y, start) - load(f, start))
        counts += free
    return total(sums) / total(counts) if total(counts) > 0 else (top + bottom) / 2


@inlined
def _choose_members(problem: Problem, work: Round, top: float, bottom: float) -> int:
    """List the rows that belong to some violating pair."""
    y, low, high, coefficients, f = problem
    count = 0
    for row in range(len(f)):
        gradient, b = y[row] - f[row], coefficients[row]
        work.members[count] = row
        count += ((b < high[row]) & (gradient >= bottom)) | ((b > low[row]) & (gradient <= top))
    return count


@inlined
def _keep_worst(problem: Problem, work: Round, count: int, top: float, bottom: float) -> int:
    """Cut the members down to those that most want to rise and those that most want to fall."""
    y, low, high, coefficients, f = problem
    members, rise, fall = work.members, work.rise_bar, work.fall_bar
    for member in range(count):
        row = members[member]
        rise[member] = y[row] - f[row] - bottom if coefficients[row] < high[row] else -FAR
        fall[member] = top - y[row] + f[row] if coefficients[row] > low[row] else -FAR
    rise_cut, rise_ties = _cut_off(rise[:count], top - bottom)
    fall_cut, fall_ties = _cut_off(fall[:count], top - bottom)
    kept = 0
    for member in range(count):
        rises = rise[member] > rise_cut[1] or (rise[member] > rise_cut[0] and rise_ties > 0)
        falls = fall[member] > fall_cut[1] or (fall[member] > fall_cut[0] and fall_ties > 0)
        rise_ties -= rise_cut[0] < rise[member] <= rise_cut[1]
        fall_ties -= fall_cut[0] < fall[member] <= fall_cut[1]
        members[kept] = members[member]
        kept += rises or falls
    return kept


@inlined
def _cut_off(urges: np.ndarray, gap: float) -> tuple[tuple[float, float], int]:
    """By bisection, a narrow range where half of a round fills up, and the room left for rows in it."""
    lower, upper, room = -1e-3 * gap, 1.001 * gap, GATHER_LIMIT // 2
    for _ in range(12):
        middle, above = (lower + upper) / 2, 0
        for member in range(len(urges)):
            above += urges[member] > middle
        if above > GATHER_LIMIT // 2:
            lower = middle
        else:
            upper, room = middle, GATHER_LIMIT // 2 - above
    return (lower, upper), room


@inlined
def _load_round(problem: Problem, work: Round, count: int, intercept: float) -> None:
    y, low, high, coefficients, f = problem
    for member in range(count):
        row = work.members[member]
        work.coefficients[member] = coefficients[row]
        work.gradient[member] = y[row] - f[row] - intercept
        work.rise_bar[member] = _TINY if coefficients[row] < high[row] else -FAR
        work.fall_bar[member] = 0.0 if coefficients[row] > low[row] else FAR
        work.slot_of[member] = -1
    for member in range(count, count + -count % LANES):
        work.gradient[member], work.rise_bar[member], work.fall_bar[member] = 0.0, -FAR, FAR


@inlined
def _fetch(kernel: Kernel, work: Round, count: int, direct: bool, member: int, rows: np.ndarray) -> int:
    """Make a member's kernel row available in `rows`, and return where."""
    row = np.intp(work.members[member])
    slot = kernel.cache.slot_of[row]
    if slot < 0:
        slot = compute_row(kernel, row)
    if not direct:
        values, members = kernel.cache.values, work.members
        for other in range(count):
            rows[member, other] = values[slot, members[other]]
        for other in range(count, rows.shape[1]):
            rows[member, other] = 0.0
        slot = member
    work.slot_of[member] = slot
    return slot


@compiled
def _step(
    kernel: Kernel, problem: Problem, work: Round, count: int, direct: bool, stop: float, max_steps: int
) -> int:
    """Step on pairs of members until their gap is under `stop`. Return the number of steps."""
    members, coefficients, gradient, rise_bar, fall_bar, gathered, slot_of, _ = work
    low, high = problem.low, problem.high
    width = count + -count % LANES
    rows = kernel.cache.values if direct else gathered[: width * width].reshape((width, width))
    zero = full_like(gradient, 0.0)
    slot_i = slot_j = -1
    change = 0.0
    for steps in range(max_steps):
        # Apply the previous step, and find the row that most wants to rise.
        best = zero - FAR
        for start in range(0, width, LANES):
            g = load(gradient, start)
            if slot_i >= 0:
                g -= (load(rows, (slot_i, start)) - load(rows, (slot_j, start))) * change
                store(gradient, start, g)
            best = max(best, tag(g + load(rise_bar, start), start))
        i = position(largest(best))
        top = gradient[i] + rise_bar[i]
        slot_i = slot_of[i] if slot_of[i] >= 0 else _fetch(kernel, work, count, direct, i, rows)

        # Its partner gains most: difference^2 / curvature.
        best = gaps = zero
        for start in range(0, width, LANES):
            difference = max(top - load(gradient, start) - load(fall_bar, start), 0.0)
            gain = difference * difference / (_FLAT - load(rows, (slot_i, start)))
            best, gaps = max(best, tag(gain + _TINY, start)), max(gaps, difference)
        if largest(gaps) < stop:
            return max(steps, 1)
        j = position(largest(best))
        slot_j = slot_of[j] if slot_of[j] >= 0 else _fetch(kernel, work, count, direct, j, rows)

        low_i, high_i, low_j, high_j = low[members[i]], high[members[i]], low[members[j]], high[members[j]]
        room_i, room_j = high_i - coefficients[i], coefficients[j] - low_j
        change = min(_OVERSHOOT * (top - gradient[j]) / (2 * (_FLAT - rows[slot_i, j])), room_i, room_j)
        # Land exactly on a bound: a row that rounding leaves just free would fix the intercept.
        full_i, full_j = (
            room_i - change <= _FLAT * (high_i - low_i),
            room_j - change <= _FLAT * (high_j - low_j),
        )
        coefficients[i] = high_i if full_i else coefficients[i] + change
        coefficients[j] = low_j if full_j else coefficients[j] - change
        # Bars seldom change late on, and storing one would stall the next vector load.
        if full_i or full_j or fall_bar[i] or rise_bar[j] < 0:
            rise_bar[i], fall_bar[i] = -FAR if full_i else _TINY, 0.0
            rise_bar[j], fall_bar[j] = _TINY, FAR if full_j else 0.0
    return max_steps


@inlined
def _finish_round(kernel: Kernel, problem: Problem, work: Round, count: int) -> None:
    """Move the problem to the round's coefficients, and update f for all rows."""
    members, moved = work.members, 0
    for member in range(count):
        row, new = members[member], work.coefficients[member]
        members[moved], work.changes[0, moved] = row, new - problem.coefficients[row]
        moved += new != problem.coefficients[row]
        problem.coefficients[row] = new
    add_rows(kernel, members[:moved], work.changes, problem.f[None])
