"""The solver against LIBSVM, which scikit-learn's SVC wraps."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from swarmdx.engine.folds import flatten_splits, whole
from swarmdx.engine.svm import CrossValidatedSVM, fit_svm
from swarmdx.errors import InputError

# Both solvers run at a tight tolerance. The dual objective must agree to this share of its value,
OBJECTIVE_TOLERANCE = 1e-4
# and decision values to this, plus what single-precision kernels leave uncertain for both solvers.
DECISION_TOLERANCE = 2e-3
ROUNDING_PER_COEFFICIENT = 1e-6


def solve_one(X, y, splits, C, gamma, **settings):
    engine = CrossValidatedSVM(X, y, flatten_splits(splits, len(y)), **settings)
    return engine, engine.solve(np.array([C]), np.array([gamma]))


def libsvm_decisions(X, y, splits, **settings):
    models = [SVC(tol=1e-7, decision_function_shape="ovo", **settings).fit(X[a], y[a]) for a, _ in splits]
    values = np.concatenate(
        [model.decision_function(X[b]) for model, (_, b) in zip(models, splits, strict=True)]
    )
    return values[:, None] if values.ndim == 1 else -values


def assert_same_decisions(solved, expected, tolerance):
    """With no free row a range of intercepts is optimal. We take its middle, and LIBSVM any point."""
    shares, differences = np.abs(solved.shares[0, 0]), solved.decisions[0] - expected
    has_free_row = ((shares > 0) & (shares < 1)).any(axis=1)
    assert differences - np.where(has_free_row, 0, differences.mean(axis=0)) == pytest.approx(
        0, abs=tolerance
    )


def table(n, classes=2, seed=0):
    return make_classification(n, 6, n_informative=4, n_classes=classes, flip_y=0.1, random_state=seed)


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    n, d = draw(st.sampled_from([4, 7, 17, 64, 65, 150, 300])), draw(st.integers(1, 8))
    X = rng.normal(size=(n, d))
    y = (X[:, 0] + rng.normal(size=n) > draw(st.sampled_from([0, 1.5]))).astype(int)
    y[:2] = 0, 1
    if draw(st.booleans()):
        X[n // 2 :] = X[: n - n // 2]
    if draw(st.booleans()):
        X = np.column_stack([X, np.full(n, 99_999.0)])
    train = np.arange(draw(st.sampled_from([2, 3, n - 1, n * 4 // 5])))
    C, gamma = 10 ** draw(st.floats(-3, np.log10(1500))), 10 ** draw(st.floats(-5, 3))
    return X, y, train, C, gamma, draw(st.sampled_from([None, "balanced", {0: 0.5, 1: 3.0}]))


@settings(max_examples=200)
@given(problems())
def test_objective_and_decisions_agree_with_libsvm(problem):
    X, y, train, C, gamma, class_weight = problem
    weights = np.array([0.5, 3.0]) if isinstance(class_weight, dict) else class_weight
    engine, solved = solve_one(
        X, y, [(train, np.arange(len(y)))], C, gamma, class_weight=weights, tolerance=1e-5
    )
    centred = X - X[0]
    reference = SVC(C=C, gamma=gamma, class_weight=class_weight, tol=1e-7).fit(centred[train], y[train])
    ours, theirs = engine.coefficients(solved, 0, 0, C)[0], np.zeros(len(y))
    theirs[train[reference.support_]] = reference.dual_coef_[0]
    kernel = np.exp(-gamma * cdist(X, X, "sqeuclidean"))

    def objective(b):
        return np.abs(b).sum() - b @ kernel @ b / 2

    assert not engine.capped
    assert not ours[len(train) :].any()
    assert ours.sum() == pytest.approx(0, abs=1e-8 * C)
    assert objective(ours) == pytest.approx(objective(theirs), rel=OBJECTIVE_TOLERANCE)
    allowed = DECISION_TOLERANCE + ROUNDING_PER_COEFFICIENT * np.abs(theirs).sum()
    assert_same_decisions(solved, reference.decision_function(centred)[:, None], allowed)


def test_two_points_worked_by_hand():
    # With k = exp(-1), both coefficients are 1 / (1 - k) in size, and the boundary lies midway.
    machine = fit_svm(np.array([[0.0], [1.0]]), np.array([0, 1]), 100.0, 1.0)
    assert machine.coefficients[0] == pytest.approx(np.array([-1, 1]) / (1 - np.exp(-1)), rel=1e-3)
    assert machine.scores(np.array([[0.0], [0.5], [1.0]]))[:, 0] == pytest.approx([-1, 0, 1], abs=1e-3)


@pytest.mark.parametrize("classes", [2, 4])
def test_warm_started_batches_agree_with_libsvm_at_the_default_tolerance(classes):
    X, y = table(400, classes)
    splits = [next(StratifiedKFold(3).split(X, y))]
    engine = CrossValidatedSVM(X, y, flatten_splits(splits, len(y)), class_weight="balanced")
    for C, gamma in [(100, 0.01), (0.01, 1.0), (1000, 0.3), (1, 0.1), (1.1, 0.1)]:
        expected = libsvm_decisions(X, y, splits, C=C, gamma=gamma, class_weight="balanced")
        assert_same_decisions(engine.solve(np.array([C]), np.array([gamma])), expected, 0.02)


def test_tiny_decision_values_keep_their_order():
    X, y = table(200)
    splits = [(np.arange(150), np.arange(150, 200))]
    ours = solve_one(X, y, splits, 1e-3, 1e-4)[1].decisions[0, :, 0]
    exact = SVC(C=2e-7, kernel="linear", tol=1e-12).fit(X[:150], y[:150])
    assert np.corrcoef(ours, exact.decision_function(X[150:]))[0, 1] > 0.999


@pytest.mark.parametrize(("C", "gamma"), [(0.04, 1e-5), (30, 5e-4), (1500, 1e-5)])
def test_a_problem_with_nothing_to_learn_ends_quickly(C, gamma):
    X = np.random.default_rng(0).normal(size=(300, 3))
    _, solved = solve_one(X, (np.arange(300) < 30).astype(int), [(np.arange(300), [0])], C, gamma)
    assert solved.steps.max() < 20_000
    assert solved.decisions.item() == pytest.approx(-1, abs=0.01)


def test_linear_and_laplacian_kernels():
    X, y = table(200)
    splits = [(np.arange(150), np.arange(150, 200))]
    linear = solve_one(X, y, splits, 1.0, 0.0, tolerance=1e-5)[1]
    assert linear.decisions[0] == pytest.approx(libsvm_decisions(X, y, splits, kernel="linear"), abs=2e-3)
    expected = libsvm_decisions(X, y, splits, kernel=lambda a, b: np.exp(-0.2 * cdist(a, b, "cityblock")))
    assert fit_svm(X[:150], y[:150], 1.0, 0.2, manhattan=True).scores(X[150:]) == pytest.approx(
        expected, abs=5e-3
    )


def test_a_row_listed_twice_counts_twice():
    X, y = table(120)
    splits = [(np.random.default_rng(0).integers(100, size=100), np.arange(100, 120))]
    assert solve_one(X, y, splits, 1.0, 0.2)[1].decisions[0] == pytest.approx(
        libsvm_decisions(X, y, splits, gamma=0.2), abs=5e-3
    )


def test_a_class_absent_from_a_fold_loses():
    X, y = np.arange(6.0)[:, None], np.array([0, 0, 0, 1, 1, 1])
    _, solved = solve_one(X, y, [([0, 1], [4]), ([3, 4], [0])], 1.0, 1.0)
    assert solved.decisions.ravel().tolist() == [-1, 1]


def test_held_out_labels_change_nothing():
    X, y = table(300)
    flipped, splits = np.append(y[:200], 1 - y[200:]), [(np.arange(200), np.arange(200, 300))]
    first, second = (
        solve_one(X, labels, splits, 10.0, 0.1, class_weight="balanced")[1] for labels in (y, flipped)
    )
    assert np.array_equal(first.decisions, second.decisions)


def test_a_large_table_in_a_small_budget_gives_the_same_answer():
    X, y = table(5000)
    splits = [(np.arange(4500), np.arange(4500, 5000))]
    small, roomy = (solve_one(X, y, splits, 1.0, 0.2, memory_mb=budget)[1] for budget in (2, 1024))
    assert np.array_equal(small.decisions, roomy.decisions)
    assert small.decisions[0] == pytest.approx(libsvm_decisions(X, y, splits, gamma=0.2), abs=0.01)


def test_memory_stays_within_the_budget():
    X, y = make_classification(20_000, 6, class_sep=3, random_state=0)
    fit_svm(X[:50], y[:50], 1.0, 0.1)
    tracemalloc.start()
    CrossValidatedSVM(X, y, whole(len(y)), memory_mb=20).solve(np.ones(1), np.full(1, 0.1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 2**20  # the whole kernel would take 1,500 MB


@pytest.mark.parametrize(("n", "classes"), [(120, 2), (900, 2), (400, 3)])
def test_stopping_at_settled_signs_gives_libsvms_signs_in_fewer_steps(n, classes):
    X, y = table(n, classes, seed=3)
    splits = [next(StratifiedKFold(4).split(X, y))]
    C, gamma = 10 ** np.random.default_rng(0).uniform([-1, -2.5], [2.5, 0.5], (20, 2)).T
    engine = CrossValidatedSVM(X, y, flatten_splits(splits, n))
    early, full = (engine.on_folds(engine.folds).solve(C, gamma, signs_only=flag) for flag in (True, False))
    expected = np.array([libsvm_decisions(X, y, splits, C=c, gamma=g) for c, g in zip(C, gamma, strict=True)])
    assert np.count_nonzero((early.decisions > 0) != (expected > 0)) <= 2
    assert early.steps.sum() < 0.8 * full.steps.sum()


def test_shapes_are_checked_before_compiled_code_runs():
    X, y = table(50)
    engine = CrossValidatedSVM(X, y, whole(50), share_distances=False)
    for call in (
        lambda: CrossValidatedSVM(X, y[:40], whole(50)),
        lambda: engine.on_folds(whole(60)),
        lambda: engine.solve(np.ones(2), np.ones(1)),
        lambda: engine.solve(np.ones(1), np.ones(1), np.ones((1, 9), bool)),
    ):
        with pytest.raises(InputError, match="shape"):
            call()
