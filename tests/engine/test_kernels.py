"""The other compiled kernels, each against scikit-learn, SciPy or NumPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier

from swarmdx.engine import fitness
from swarmdx.engine.decisions import kernel_sums, removal_costs
from swarmdx.engine.folds import flatten_splits
from swarmdx.engine.forest import bin_columns, bin_edges, bin_rows, grow_forest, importances
from swarmdx.engine.neighbours import CrossValidatedNeighbours, neighbour_votes
from swarmdx.engine.pairs import class_pairs, pair_probabilities
from swarmdx.engine.sigmoid import fit_sigmoids


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("n", "k", "folds"), [(40, 1, 40), (333, 5, 4), (150, 20, 2)])
def test_neighbour_votes(rng, n, k, folds):
    X, y = rng.normal(size=(n, 9)), rng.integers(3, size=n)
    splits, masks = list(KFold(folds).split(X)), rng.random((3, 9)) < 0.7
    votes = CrossValidatedNeighbours(X, y, flatten_splits(splits, n), k, threads=2).votes(masks)
    for mask, found in zip(masks, votes, strict=True):
        for train, test in splits:
            model = KNeighborsClassifier(k).fit(X[train][:, mask], y[train])
            assert found[test] / k == pytest.approx(model.predict_proba(X[test][:, mask]))


def test_of_equally_near_rows_the_first_wins(rng):
    (stored, X), labels = rng.integers(4, size=(2, 200, 3)).astype(float), rng.integers(3, size=200)
    nearest = np.argsort(cdist(X, stored), axis=1, kind="stable")[:, :7]
    assert np.array_equal(neighbour_votes(stored, labels, 7, X), np.eye(3)[labels[nearest]].sum(axis=1))


def test_forest_matches_scikit_learns():
    X, y = make_classification(1500, 10, n_informative=4, flip_y=0.1, random_state=0)
    ours = grow_forest(bin_rows(X, bin_edges(X[:1000])), y[:1000], 300, seed=0)
    theirs = RandomForestClassifier(300, oob_score=True, random_state=0).fit(X[:1000], y[:1000])
    assert importances(ours) == pytest.approx(theirs.feature_importances_, abs=0.015)
    assert np.abs(ours.votes[1000:] / 300 - theirs.predict_proba(X[1000:])).mean() < 0.03
    assert np.mean(ours.votes[:1000].argmax(axis=1) == y[:1000]) == pytest.approx(
        theirs.oob_score_, abs=0.015
    )


def test_shallow_forests_match_too():
    X, y = load_breast_cancer(return_X_y=True)
    ours = importances(grow_forest(bin_columns(X), y, 3000, seed=0, max_depth=1))
    theirs = RandomForestClassifier(600, max_depth=1, random_state=0).fit(X, y).feature_importances_
    assert ours == pytest.approx(theirs, abs=0.04)


@pytest.mark.parametrize(("share", "gap"), [(0.5, 1.0), (0.01, 3.0), (0.3, 50.0)])
def test_sigmoid_minimises_platts_loss(rng, share, gap):
    positive = rng.random(500) < share
    scores = 7 + (rng.normal(size=500) + gap * positive) / gap
    cases = positive.sum()
    targets = np.where(positive, (cases + 1) / (cases + 2), 1 / (500 - cases + 2))

    def loss(line):
        logits = line[0] * (scores - 7) + line[1]
        return np.sum(np.logaddexp(0, logits) - targets * logits)

    slope, intercept = minimize(loss, [1, 0], tol=1e-10).x
    assert np.ravel(fit_sigmoids(scores[None], positive)) == pytest.approx(
        [slope, intercept - 7 * slope], rel=1e-3
    )


def test_a_backward_score_is_not_flipped(rng):
    positive = np.arange(100) < 30
    slopes, _ = fit_sigmoids((rng.normal(size=100) - positive)[None], positive)
    assert 0 < slopes[0] < 0.01


def test_fitnesses_match_scikit_learns_metrics(rng):
    y, splits = (rng.random(90) < 0.3).astype(np.intp), list(KFold(4).split(np.zeros(90)))
    scores, folds = np.round(rng.normal(size=(1, 90, 1)) + y[:, None], 1), flatten_splits(splits, 90)
    for ours, theirs, values in (
        (fitness.accuracy, accuracy_score, scores.ravel() > 0),
        (fitness.balanced_accuracy, balanced_accuracy_score, scores.ravel() > 0),
        (fitness.auc, roc_auc_score, scores.ravel()),
    ):
        assert ours(scores, y, folds)[0] == pytest.approx(
            [theirs(y[test], values[test]) for _, test in splits]
        )


def test_coupling_recovers_consistent_probabilities(rng):
    truth = rng.dirichlet(np.ones(4), size=5)
    first, second = class_pairs(4).T
    logits = np.log(truth[:, second] / truth[:, first])
    assert pair_probabilities(logits, np.tile([1.0, 0.0], (6, 1))) == pytest.approx(truth)


def test_kernel_sums_and_removal_costs(rng):
    vectors, coefficients, X = rng.normal(size=(70, 4)), rng.normal(size=(2, 70)), rng.normal(size=(9, 4)) * 5

    def kernel(a, b):
        return np.exp(-0.3 * cdist(a, b, "sqeuclidean"))

    expected = (kernel(X, vectors) - 1) @ coefficients.T
    assert kernel_sums(vectors, coefficients, 0.3, False, X) == pytest.approx(expected, abs=1e-6)
    changes = [kernel(vectors, vectors) - kernel(*[np.delete(vectors, j, axis=1)] * 2) for j in range(4)]
    costs = [np.trace(coefficients @ change @ coefficients.T) / 2 for change in changes]
    assert removal_costs(vectors, coefficients, 0.3) == pytest.approx(costs, abs=1e-5)
