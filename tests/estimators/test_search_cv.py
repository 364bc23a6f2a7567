import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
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
