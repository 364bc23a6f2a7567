import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

from swarmdx import InputError, SwarmSearchCV


def test_every_kind_of_range(cancer):
    X, y, cv = cancer
    ranges = {
        "max_depth": (1, 4),
        "min_samples_leaf": (1, 30, "log"),
        "max_features": (0.2, 1.0),
        "ccp_alpha": loguniform(1e-4, 1e-2),
        "criterion": ["gini", "entropy"],
    }
    search = SwarmSearchCV(
        DecisionTreeClassifier(random_state=0), ranges, iterations=2, cv=cv, random_state=0
    ).fit(X, y)
    tried = search.cv_results_["params"]
    assert {params["max_depth"] for params in tried} == {1, 2, 3, 4}
    assert {params["criterion"] for params in tried} == {"gini", "entropy"}
    assert all(0.2 <= params["max_features"] <= 1 and 1e-4 <= params["ccp_alpha"] <= 1e-2 for params in tried)
    assert search.best_score_ == pytest.approx(cross_val_score(search.best_estimator_, X, y, cv=cv).mean())
    assert search.best_score_ == pytest.approx(search.history_[-1])


def test_shuffled_folds_are_drawn_once_and_repeats_are_not_rescored():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), rng.normal(size=50)
    search = SwarmSearchCV(
        Ridge(), {"alpha": (1.0, 1.0 + 1e-9), "copy_X": [True]}, cv=KFold(3, shuffle=True), iterations=3
    )
    assert np.ptp(search.fit(X, y).cv_results_["mean_test_score"]) < 1e-8
    assert len(search.set_params(param_distributions={"alpha": [1, 2]}).fit(X, y).cv_results_["params"]) <= 2


@pytest.mark.parametrize("bad", [(0, 1, "log"), (2, 1), [], "auto"])
def test_a_bad_range_is_named(cancer, bad):
    with pytest.raises(InputError, match="'alpha'"):
        SwarmSearchCV(Ridge(), {"alpha": bad}).fit(*cancer[:2])


@pytest.mark.parametrize("cv", [None, 4])
@pytest.mark.parametrize(
    ("estimator", "chance"), [(KNeighborsClassifier(), 0.7), (KNeighborsRegressor(), 0.1)]
)
def test_a_number_of_folds_keeps_groups_whole(estimator, chance, cv):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(80), 4))
    X, y = rng.normal(size=(80, 5))[groups], rng.integers(2, size=80)[groups]
    search = SwarmSearchCV(estimator, {"n_neighbors": (1, 2)}, cv=cv, iterations=0, random_state=0)
    assert search.fit(X, y).best_score_ > 0.9
    assert search.fit(X, y, groups=groups).best_score_ < chance
    assert search.cv == cv


def test_splits_may_come_from_a_generator(cancer):
    X, y, _ = cancer
    splitter, ranges = KFold(3), {"alpha": (0.1, 10.0)}
    searches = [
        SwarmSearchCV(Ridge(), ranges, cv=cv, iterations=1, random_state=0).fit(X, y)
        for cv in (splitter, splitter.split(X))
    ]
    assert searches[0].best_score_ == searches[1].best_score_


def test_a_batch_in_which_every_fit_fails_is_recorded_and_the_search_goes_on(cancer):
    X, y, cv = cancer
    search = SwarmSearchCV(
        LogisticRegression(), {"C": (-3.0, 1.0)}, optimizer="random", population=2, cv=cv, random_state=2
    )
    with pytest.warns(FitFailedWarning), pytest.warns(UserWarning, match="non-finite"):
        results = search.fit(X, y).cv_results_
    tried = np.array([params["C"] for params in results["params"]])
    assert (tried[:2] < 0).all()
    assert np.array_equal(np.isnan(results["mean_test_score"]), tried < 0)
    assert search.best_params_["C"] > 0


def test_a_search_in_which_every_fit_fails_says_why(cancer):
    with pytest.raises(ValueError, match="fits failed"):
        SwarmSearchCV(LogisticRegression(), {"C": (-3.0, -1.0)}, population=2, iterations=1).fit(*cancer[:2])
