"""One thread's share of a batch: every fold and pair of classes of each of its candidates."""

from typing import NamedTuple

import numpy as np

from swarmdx.engine.compiler import compiled, inlined
from swarmdx.engine.distances import padded
from swarmdx.engine.folds import Folds
from swarmdx.engine.kernel import Geometry, Kernel, RowCache, add_rows
from swarmdx.engine.simd import LANES, aligned, full_like, load, store, total
from swarmdx.engine.smo import Problem, Round, new_round, solve

# Folds whose starting points are worked out together, in one pass over the kernel rows.
_FOLDS_AT_ONCE = 10


class Task(NamedTuple):
    """What all candidates have in common."""

    y: np.ndarray
    pairs: np.ndarray
    weights: np.ndarray  # (folds, n): each row's bound when C = 1, and 0 where it is held out
    folds: Folds
    tolerance: float
    max_steps: int


class Solutions(NamedTuple):
    """For each candidate, the solution of every fold and class pair."""

    shares: np.ndarray  # (candidates, folds, pairs, n): each coefficient over its bound, signed
    intercepts: np.ndarray  # (candidates, folds, pairs)
    decisions: np.ndarray  # (candidates, test rows, pairs)
    steps: np.ndarray  # (candidates, folds, pairs)


class Scratch(NamedTuple):
    """One thread's working arrays."""

    cache: RowCache
    work: Round
    problem: np.ndarray  # (4, width): all of a `Problem` but f
    starts: np.ndarray  # (folds at once, rows in use) float32: the starting coefficients
    f: np.ndarray  # (folds at once, width)
    columns: np.ndarray


def new_scratch(n: int, d: int, slots: int) -> Scratch:
    width = padded(n)
    values = aligned((slots, width), np.float32, zeroed=False)
    cache = RowCache(values, np.empty(n, np.intp), np.empty(slots, np.intp), np.zeros(1, np.intp))
    starts, f = (
        np.empty((_FOLDS_AT_ONCE, width + LANES), np.float32),
        aligned((_FOLDS_AT_ONCE, width), np.float64),
    )
    return Scratch(
        cache, new_round(width), aligned((4, width), np.float64), starts, f, np.empty(d, np.uint32)
    )


@compiled
def solve_batch(
    geometry: Geometry,
    task: Task,
    scratch: Scratch,
    batch: np.ndarray,
    C: np.ndarray,
    gamma: np.ndarray,
    masks: np.ndarray,
    out: Solutions,
) -> None:
    """Solve the candidates listed in `batch`, starting from their `out.shares`."""
    for candidate in batch:
        used = 0
        for column in range(masks.shape[1]):
            scratch.columns[used] = column
            used += masks[candidate, column]
        scratch.cache.slot_of[:] = -1
        scratch.cache.filled[0] = 0
        kernel = Kernel(geometry, scratch.cache, scratch.columns[:used], gamma[candidate])
        for pair in range(len(task.pairs)):
            for fold in range(len(task.weights)):
                if fold % _FOLDS_AT_ONCE == 0:
                    _fill_starting_f(kernel, task, scratch, out.shares[candidate], fold, pair, C[candidate])
                arrays, shares = scratch.problem, out.shares[candidate, fold, pair]
                problem = Problem(
                    arrays[0], arrays[1], arrays[2], arrays[3], scratch.f[fold % _FOLDS_AT_ONCE]
                )
                has_first, has_second = _pose(problem, task, fold, pair, C[candidate], shares)
                if has_first and has_second:
                    intercept, steps = solve(kernel, problem, scratch.work, task.tolerance, task.max_steps)
                else:  # a class that is absent from the training rows loses every vote
                    intercept, steps = 1.0 * has_second - has_first, 0
                out.intercepts[candidate, fold, pair], out.steps[candidate, fold, pair] = intercept, steps
                for row in range(len(shares)):
                    shares[row] = problem.coefficients[row] / (problem.high[row] - problem.low[row] + 1e-300)
                for test in range(task.folds.edges[fold], task.folds.edges[fold + 1]):
                    out.decisions[candidate, test, pair] = problem.f[task.folds.test_rows[test]] + intercept


@inlined
def _fill_starting_f(
    kernel: Kernel, task: Task, scratch: Scratch, shares: np.ndarray, first: int, pair: int, C: float
) -> None:
    """f for the next few folds, with every coefficient at the same share of its new bound."""
    count, rows, used = min(len(task.weights) - first, _FOLDS_AT_ONCE), scratch.work.members, 0
    for row in range(len(task.y)):
        rows[used], needed = row, False
        for fold in range(count):
            start = shares[first + fold, pair, row] * C * task.weights[first + fold, row]
            scratch.starts[fold, used] = start
            needed |= start != 0
        used += needed
    scratch.f[:count] = 0.0
    add_rows(kernel, rows[:used], scratch.starts[:count], scratch.f[:count])


@inlined
def _pose(
    problem: Problem, task: Task, fold: int, pair: int, C: float, shares: np.ndarray
) -> tuple[bool, bool]:
    """Set the signs, bounds and starting coefficients. Return whether each class has a training row."""
    y, low, high, coefficients, f = problem
    labels, weights, first, second = task.y, task.weights[fold], task.pairs[pair, 0], task.pairs[pair, 1]
    for row in range(len(labels)):
        y[row] = 1.0 if labels[row] == second else -1.0
    for row in range(len(labels)):
        bound = C * weights[row]
        low[row], high[row] = -bound * (labels[row] == first), bound * (labels[row] == second)
    for row in range(len(labels)):
        coefficients[row] = shares[row] * (high[row] - low[row])
    linear = quadratic = lows = highs = full_like(f, 0.0)
    for start in range(0, len(f), LANES):
        linear += load(y, start) * load(coefficients, start)
        quadratic += load(f, start) * load(coefficients, start)
        lows, highs = lows + load(low, start), highs + load(high, start)
    # A start that overshoots badly is scaled back to its best multiple.
    if 2 * total(linear) < total(quadratic):
        scale = total(linear) / total(quadratic)
        for start in range(0, len(f), LANES):
            store(coefficients, start, load(coefficients, start) * scale)
            store(f, start, load(f, start) * scale)
    return total(lows) < 0, total(highs) > 0
