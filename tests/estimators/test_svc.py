from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import brier_score_loss, fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from swarmdx import InputError, SwarmSVC
from swarmdx.optimize import OPTIMIZERS, Optimizer

SMALL = {"population": 5, "iterations": 2, "random_state": 0}


@pytest.mark.parametrize(
    "scoring",
    ["accuracy", "balanced_accuracy", "roc_auc", "f1", "average_precision", make_scorer(fbeta_score, beta=2)],
)
def test_every_candidate_scores_as_in_scikit_learn(cancer, scoring):
    X, y, cv = cancer
    model = SwarmSVC(scoring=scoring, cv=cv, class_weight={0: 1.7}, **SMALL).fit(X, y)
    results = model.cv_results_
    replayed = [
        cross_val_score(
            SVC(class_weight={0: 1.7}, tol=1e-6, **params), X.to_numpy(), y, cv=cv, scoring=scoring
        ).mean()
        for params in results["params"]
    ]
    assert results["mean_test_score"] == pytest.approx(replayed, abs=1e-3)
    assert model.best_score_ == pytest.approx(max(replayed), abs=1e-3) == model.history_[-1]
    assert len({tuple(params.values()) for params in results["params"]}) == len(replayed)


def test_several_classes_and_text_labels():
    X, y = load_wine(return_X_y=True)
    X, y, weights = scale(X[:, :3]), np.array(["c", "a", "b"])[y], {"a": 3.0}
    model = SwarmSVC(class_weight=weights, **SMALL).fit(X, y)
    reference = SVC(class_weight=weights, tol=1e-6, **model.best_params_).fit(X, y)
    assert model.best_score_ == pytest.approx(cross_val_score(reference, X, y).mean())
    assert np.array_equal(model.predict(X), reference.predict(X))
    assert model.decision_function(X) == pytest.approx(reference.decision_function(X), abs=0.01)


def test_brier_fitness_is_that_of_platt_scaling(cancer):
    X, y, cv = cancer
    model = SwarmSVC(scoring="neg_brier_score", cv=cv, **SMALL).fit(X, y)
    platt = CalibratedClassifierCV(SVC(**model.best_params_), cv=cv, ensemble=False).fit(X, y)
    sigmoid = platt.calibrated_classifiers_[0].calibrators[0]
    losses = [
        brier_score_loss(
            y[test],
            sigmoid.predict(
                SVC(**model.best_params_).fit(X.iloc[train], y[train]).decision_function(X.iloc[test])
            ),
        )
        for train, test in cv
    ]
    assert -model.best_score_ == pytest.approx(np.mean(losses), abs=1e-4)


def test_a_probability_scorer_works(cancer):
    X, y, cv = cancer
    assert -0.2 < SwarmSVC(scoring="neg_log_loss", cv=cv, **SMALL).fit(X, y).best_score_ < 0


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_result_is_the_same_on_any_number_of_threads(cancer, optimizer):
    X, y, _ = cancer
    one, three = (
        SwarmSVC(optimizer, scoring="neg_brier_score", n_jobs=jobs, **SMALL).fit(X, y) for jobs in (1, 3)
    )
    assert np.array_equal(one.cv_results_["mean_test_score"], three.cv_results_["mean_test_score"])
    assert np.array_equal(one.decision_function(X), three.decision_function(X))


@pytest.mark.parametrize("logs", [(0, 2), (2, 0)])
def test_a_tie_goes_to_the_smaller_C_with_a_users_own_optimiser(logs):
    @dataclass(frozen=True)
    class Listed(Optimizer):
        def moves(self, swarm, first):
            for log in logs:
                yield np.array([[log, 0.0]])

    X, y = np.repeat([[0.0], [5.0]], 10, axis=0), np.repeat([0, 1], 10)
    model = SwarmSVC(Listed(), population=1, C_range=(1, 100), gamma_range=(1, 1)).fit(X, y)
    assert model.best_params_ == {"C": 1.0, "gamma": 1.0}
    assert model.cv_results_["mean_test_score"].tolist() == [1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_the_joint_search_finds_an_xor_pair(seed):
    X = np.random.default_rng(seed).normal(size=(200, 10))
    y = X[:, 2] * X[:, 7] > 0
    model = SwarmSVC(select_features=True, population=20, iterations=20, random_state=seed).fit(X, y)
    best = dict(model.best_params_)
    assert np.flatnonzero(best.pop("mask")).tolist() == [2, 7]
    assert model.best_score_ == pytest.approx(cross_val_score(SVC(**best, tol=1e-6), X[:, [2, 7]], y).mean())
    assert model.score(X, y) > 0.9


def test_unscaled_values_finish(cancer):
    X, y, _ = cancer
    assert SwarmSVC(**SMALL).fit(X + 99_999, y).best_score_ == SwarmSVC(**SMALL).fit(X, y).best_score_
    assert SwarmSVC(C_range=(1, 1500), gamma_range=(1e-3, 1e3), **SMALL).fit(X * 99_999, y).converged_


def test_the_cap_on_steps_warns(cancer):
    with pytest.warns(ConvergenceWarning, match="cap of 3 steps"):
        SwarmSVC(max_iter=3, **SMALL).fit(*cancer[:2])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"C_range": (0, 100)}, "C must be positive"),
        ({"gamma_range": 3}, "two numbers"),
        ({"optimizer": "wolf"}, "gwo"),
        ({"cv": []}, "at least one split"),
        ({"class_weight": "even"}, "balanced"),
    ],
)
def test_bad_settings_name_the_fix(cancer, setting, message):
    with pytest.raises(InputError, match=message):
        SwarmSVC(**setting).fit(*cancer[:2])


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_groups_stay_in_one_fold(cv):
    rng, groups = np.random.default_rng(0), np.tile(np.arange(60), 3)
    X, y = rng.normal(size=(60, 5))[groups], rng.integers(2, size=60)[groups]
    assert SwarmSVC(cv=4, **SMALL).fit(X, y).best_score_ > 0.9
    assert SwarmSVC(cv=cv, **SMALL).fit(X, y, groups=groups).best_score_ < 0.75


def test_inside_a_pipeline_on_a_dataframe(cancer):
    X, y, _ = cancer
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), SwarmSVC(**SMALL))
    assert cross_val_score(clone(pipeline), X, y, cv=3).min() > 0.9
    assert list(pipeline.fit(X, y)[-1].feature_names_in_) == list(X)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 0.3, 1: 4.0}])
def test_the_likeliest_class_is_the_predicted_one(classes, class_weight):
    shares = np.array([6, 1, 1, 1])[:classes]
    X, y = make_classification(
        500,
        6,
        n_informative=4,
        n_classes=classes,
        weights=list(shares / shares.sum()),
        flip_y=0.2,
        random_state=0,
    )
    model = SwarmSVC(class_weight=class_weight, **SMALL).fit(X[:300], y[:300])
    assert np.array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "roc_auc", "f1"])
def test_sample_weights_act_as_in_a_grid_search_of_svc(cancer, scoring):
    X, y, cv = cancer
    weights = np.random.default_rng(0).choice([0, 0.2, 1, 5], len(y))
    model = SwarmSVC(scoring=scoring, class_weight="balanced", cv=cv, **SMALL)
    model.fit(X, y, sample_weight=weights)
    grid = {name: [value] for name, value in model.best_params_.items()}
    peer = GridSearchCV(SVC(class_weight="balanced"), grid, scoring=scoring, cv=cv).fit(
        X, y, sample_weight=weights
    )
    assert model.best_score_ == pytest.approx(peer.best_score_, abs=1e-3)
    assert model.decision_function(X) == pytest.approx(peer.decision_function(X), abs=0.01)


@pytest.mark.parametrize("width", [3, 40])
def test_the_machine_refuses_another_number_of_columns(cancer, width):
    machine = SwarmSVC(**SMALL).fit(*cancer[:2]).machine_
    with pytest.raises(InputError, match="shape"):
        machine.scores(np.zeros((2, width)))
