from itertools import combinations
from math import factorial

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from swarmdx.model import explain
from swarmdx.model.explain import contributions


def shapley(risk, row, background):
    """The definition, term by term."""
    p = len(row)
    worth = {}
    for size in range(p + 1):
        for members in combinations(range(p), size):
            mixed = background.copy()
            mixed[:, members] = row[list(members)]
            worth[frozenset(members)] = risk(mixed).mean(axis=0)
    return [
        sum(
            factorial(len(others))
            * factorial(p - len(others) - 1)
            / factorial(p)
            * (worth[others | {j}] - value)
            for others, value in worth.items()
            if j not in others
        )
        for j in range(p)
    ]


def svm_risk(features):
    X, y = make_classification(80, features, n_informative=4, n_redundant=0, random_state=0)
    svm = SVC().fit(X, y)
    return lambda rows: expit(3 * svm.decision_function(rows)), X


def test_few_features_get_the_exact_values():
    risk, X = svm_risk(5)
    _, shares = contributions(risk, X[:3], X[-8:])
    np.testing.assert_allclose(shares, [shapley(risk, row, X[-8:]) for row in X[:3]], atol=1e-12)


def test_many_features_come_within_a_percentage_point():
    risk, X = svm_risk(11)
    _, shares = contributions(risk, X[:2], X[-16:])
    np.testing.assert_allclose(shares, [shapley(risk, row, X[-16:]) for row in X[:2]], atol=0.01)


@pytest.mark.parametrize("features", [1, 4, 40])
def test_shares_add_up_for_every_class_whatever_the_batch(features, monkeypatch):
    rng = np.random.default_rng(0)
    X, background, weights = (rng.normal(size=(rows, features)) for rows in (5, 7, 3))

    def risk(rows):
        return softmax(np.tanh(rows) @ weights.T, axis=1)

    baseline, shares = contributions(risk, X, background)
    np.testing.assert_allclose(baseline + shares.sum(axis=1), risk(X), atol=1e-12)
    monkeypatch.setattr(explain, "CELLS_AT_ONCE", 5000)
    np.testing.assert_allclose(contributions(risk, X[3:4], background)[1][0], shares[3], atol=1e-14)


def test_a_linear_model_with_many_features_is_explained_exactly():
    rng = np.random.default_rng(0)
    X, background, slopes = rng.integers(0, 3, (2, 60)), rng.integers(0, 3, (9, 60)), rng.normal(size=60)
    _, shares = contributions(lambda rows: rows @ slopes, X, background)
    np.testing.assert_allclose(shares, (X - background.mean(axis=0)) * slopes, atol=1e-12)
