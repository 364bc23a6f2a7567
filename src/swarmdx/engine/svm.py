"""Cross-validating a population of SVM candidates on shared distances."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from swarmdx.engine.compiler import compiled, inlined
from swarmdx.engine.distances import all_columns, fill_distances, pack, padded, single_precision
from swarmdx.engine.folds import Folds, whole
from swarmdx.engine.machines import SupportVectorMachine
from swarmdx.engine.pairs import class_pairs
from swarmdx.engine.kernel import Geometry, Kernel, RowCache
from swarmdx.engine.simd import aligned
from swarmdx.engine.smo import DIRECT_LIMIT, Problem, Round, apply_changes, solve, workspace
from swarmdx.engine.threads import share_out

TOLERANCE = 1e-3
MAX_STEPS = 2_000_000
MEMORY_MB = 1024
_REMEMBERED_MB = 64


class Solutions(NamedTuple):
    """For each candidate, the solution of every fold and class pair."""

    shares: np.ndarray  # (candidates, folds, pairs, n): each coefficient over its bound, signed
    intercepts: np.ndarray  # (candidates, folds, pairs)
    decisions: np.ndarray  # (candidates, test rows, pairs)
    steps: np.ndarray  # (candidates, folds, pairs)


class CrossValidatedSVM:
    """Solves every fold of an SVM with the kernel exp(-gamma * distance), for batches of (C, gamma).

    Each candidate starts from the nearest one of an earlier batch, fold by fold. So held-out rows never shape a
    solution, and results do not depend on the number of threads.

    `class_weight` is None, "balanced" (within each training set), or one weight per class. The distance is
    squared Euclidean unless `manhattan`, and gamma = 0 stands for the linear kernel.
    `share_distances` is for many candidates on the same columns.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        folds: Folds,
        *,
        class_weight: str | np.ndarray | None = None,
        manhattan: bool = False,
        share_distances: bool = True,
        threads: int = 1,
        tolerance: float = TOLERANCE,
        max_steps: int = MAX_STEPS,
        memory_mb: float = MEMORY_MB,
    ) -> None:
        n, width = len(X), padded(len(X))
        self.y, self.max_steps = np.ascontiguousarray(y, dtype=np.intp), int(max_steps)
        self._pairs = class_pairs(self.y.max() + 1)
        self._class_weight, self._tolerance, self._threads = class_weight, tolerance, threads

        rows_in_budget = int(memory_mb * 2**20) // (4 * width)
        kept = n if share_distances and n <= rows_in_budget // 2 else 0
        self._slots = n if n <= DIRECT_LIMIT else min(n, max((rows_in_budget - kept) // threads, 16))
        rows = single_precision(X)
        self._geometry = Geometry(rows, pack(rows, np.float32), aligned((kept, width), np.float32), manhattan)
        fill_distances(
            self._geometry.distances, self._geometry.points, rows[:kept], all_columns(X), manhattan
        )
        self._scratch: dict[int, tuple[RowCache, Problem, Round, np.ndarray]] = {}
        self._use(folds)

    def on_folds(self, folds: Folds, *, own_scratch: bool = False) -> Self:
        """An engine for other folds of the same rows. It needs `own_scratch` to run at the same time as this one."""
        other = copy(self)
        other._use(folds)
        other._scratch = {} if own_scratch else self._scratch
        return other

    def _use(self, folds: Folds) -> None:
        self.folds, self.capped = folds, False
        self._weights = folds.counts * _class_weights(self.y, folds, self._class_weight)
        self._solved_at = np.empty((0, 2))
        self._solved: list[np.ndarray] = []

    def solve(self, C: np.ndarray, gamma: np.ndarray, masks: np.ndarray | None = None) -> Solutions:
        """Solve a batch. `masks` picks each candidate's columns, and needs `share_distances=False`."""
        C, gamma = np.ascontiguousarray(C, dtype=np.float64), np.ascontiguousarray(gamma, dtype=np.float64)
        if masks is None:
            masks = np.ones((len(C), self._geometry.rows.shape[1]), dtype=np.bool_)
        masks = np.ascontiguousarray(masks)
        shape = (len(C), len(self._weights), len(self._pairs))
        decisions = np.empty((len(C), len(self.folds.test_rows), len(self._pairs)))
        out = Solutions(np.zeros((*shape, len(self.y))), np.empty(shape), decisions, np.zeros(shape, np.intp))
        places = np.log(np.column_stack([C, gamma]) + 1e-300)
        if self._solved:
            nearest = np.abs(places[:, None] - self._solved_at).sum(axis=2).argmin(axis=1)
            np.stack([self._solved[index] for index in nearest], out=out.shares)

        def task(thread: int, batch: np.ndarray) -> None:
            _solve_batch(
                self._geometry, *self._scratch_for(thread), self.y, self._pairs, self._weights, self.folds,
                batch, C, gamma, masks, self._tolerance, self.max_steps, out,
            )  # fmt: skip

        share_out(task, len(C), self._threads)
        self.capped |= bool(out.steps.max() >= self.max_steps)
        remembered = min(max(_REMEMBERED_MB * 2**20 // out.shares[0].nbytes, 1), 256)
        self._solved = [*out.shares, *self._solved][:remembered]
        self._solved_at = np.concatenate([places, self._solved_at])[:remembered]
        return out

    def coefficients(self, solutions: Solutions, candidate: int, fold: int, C: float) -> np.ndarray:
        """The signed dual coefficients (pairs, n) of one candidate in one fold."""
        return solutions.shares[candidate, fold] * (C * self._weights[fold])

    def machine(
        self, X: np.ndarray, solutions: Solutions, candidate: int, fold: int, C: float, gamma: float
    ) -> SupportVectorMachine:
        """One candidate's model from one fold. X holds the candidate's columns."""
        coefficients = self.coefficients(solutions, candidate, fold, C)
        support, intercepts = coefficients.any(axis=0), solutions.intercepts[candidate, fold].copy()
        return SupportVectorMachine(
            X[support], coefficients[:, support], intercepts, float(gamma), self._geometry.manhattan
        )

    def _scratch_for(self, thread: int) -> tuple[RowCache, Problem, Round, np.ndarray]:
        if thread not in self._scratch:
            n, width = len(self.y), padded(len(self.y))
            values = aligned((self._slots, width), np.float32)
            cache = RowCache(
                values, np.empty(n, np.intp), np.empty(self._slots, np.intp), np.zeros(1, np.intp)
            )
            self._scratch[thread] = (cache, *workspace(width), all_columns(self._geometry.rows))
        return self._scratch[thread]


def fit_svm(
    X: np.ndarray,
    y: np.ndarray,
    C: float,
    gamma: float,
    *,
    class_weight: str | None = None,
    manhattan: bool = False,
) -> SupportVectorMachine:
    """One SVM on all rows."""
    engine = CrossValidatedSVM(
        X, y, whole(len(y)), class_weight=class_weight, manhattan=manhattan, share_distances=False
    )
    return engine.machine(X, engine.solve(np.array([C]), np.array([gamma])), 0, 0, C, gamma)


def _class_weights(y: np.ndarray, folds: Folds, class_weight: str | np.ndarray | None) -> np.ndarray | float:
    if class_weight is None:
        return 1.0
    if not isinstance(class_weight, str):
        return class_weight[y]
    sizes = np.array([np.bincount(y, weights=counts) for counts in folds.counts])
    mean_size = sizes.sum(axis=1, keepdims=True) / np.count_nonzero(sizes, axis=1, keepdims=True)
    return (mean_size / np.maximum(sizes, 1))[:, y]


@compiled
def _solve_batch(
    geometry: Geometry,
    cache: RowCache,
    problem: Problem,
    work: Round,
    columns: np.ndarray,
    y: np.ndarray,
    pairs: np.ndarray,
    weights: np.ndarray,
    folds: Folds,
    batch: np.ndarray,
    C: np.ndarray,
    gamma: np.ndarray,
    masks: np.ndarray,
    tolerance: float,
    max_steps: int,
    out: Solutions,
) -> None:
    for candidate in batch:
        used = 0
        for column in range(masks.shape[1]):
            columns[used] = column
            used += masks[candidate, column]
        cache.slot_of[:] = -1
        cache.filled[0] = 0
        kernel = Kernel(geometry, cache, columns[:used], gamma[candidate])
        for pair in range(len(pairs)):
            for fold in range(len(weights)):
                shares = out.shares[candidate, fold, pair]
                sides = _pose(problem, y, pairs[pair, 0], pairs[pair, 1], weights[fold], C[candidate])
                _start_from(kernel, problem, work, shares)
                if sides[0] and sides[1]:
                    intercept, steps = solve(kernel, problem, work, tolerance, max_steps)
                else:  # a class that is absent from the training rows loses every vote
                    intercept, steps = 1.0 * sides[1] - sides[0], 0
                out.intercepts[candidate, fold, pair], out.steps[candidate, fold, pair] = intercept, steps
                for row in range(len(y)):
                    shares[row] = problem.coefficients[row] / max(
                        problem.high[row] - problem.low[row], 1e-300
                    )
                for test in range(folds.edges[fold], folds.edges[fold + 1]):
                    out.decisions[candidate, test, pair] = problem.f[folds.test_rows[test]] + intercept


@inlined
def _pose(
    problem: Problem, y: np.ndarray, first: int, second: int, weights: np.ndarray, C: float
) -> tuple[bool, bool]:
    """Set the signs and bounds for two classes. Return whether each has a training row."""
    signs, low, high, _, _ = problem
    has_first = has_second = False
    for row in range(len(y)):
        signs[row] = 1.0 if y[row] == second else -1.0
        low[row] = -C * weights[row] if y[row] == first else 0.0
        high[row] = C * weights[row] if y[row] == second else 0.0
        has_first |= low[row] < 0
        has_second |= high[row] > 0
    return has_first, has_second


@inlined
def _start_from(kernel: Kernel, problem: Problem, work: Round, shares: np.ndarray) -> None:
    """Start at the same shares of the new bounds, or at the best multiple of them if that overshoots."""
    y, low, high, coefficients, f = problem
    coefficients[:] = 0.0
    f[:] = 0.0
    for row in range(len(shares)):
        work.members[row], work.coefficients[row] = row, shares[row] * (high[row] - low[row])
    apply_changes(kernel, problem, work, len(shares))
    linear = quadratic = 0.0
    for row in range(len(shares)):
        linear += y[row] * coefficients[row]
        quadratic += f[row] * coefficients[row]
    if linear < quadratic / 2:
        for row in range(len(f)):
            coefficients[row] *= linear / quadratic
            f[row] *= linear / quadratic
