import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from swarmdx.estimators.splits import stratified_folds
from swarmdx.model.recipe import Recipe
from swarmdx.tables import Column, Schema
from swarmdx.validation.baselines import run_baseline


def both(name, peer, columns=8, classes=2):
    X, y = make_classification(300, columns, n_informative=4, n_classes=classes, random_state=0)
    X, new, y = X[:200], X[200:], y[:200]
    schema, scale = (
        Schema(tuple(Column(str(j), "number") for j in range(columns))),
        StandardScaler().fit(X).transform,
    )
    ours, _ = run_baseline(name, X, y, None, schema, new, Recipe(), 0)
    return ours, peer(stratified_folds(y, None, 5, 0)).fit(scale(X), y).predict_proba(scale(new))


@pytest.mark.parametrize(("columns", "classes"), [(8, 2), (8, 3), (500, 2)])
def test_logistic_regression_matches_a_grid_search(columns, classes):
    def peer(cv):
        return GridSearchCV(
            LogisticRegression(tol=1e-8), {"C": 10.0 ** np.arange(-3, 3)}, scoring="neg_log_loss", cv=cv
        )

    ours, theirs = both("logistic", peer, columns, classes)
    assert ours == pytest.approx(theirs, abs=5e-3)


def test_the_untuned_svm_matches_a_calibrated_svc():
    ours, theirs = both("svm", lambda cv: CalibratedClassifierCV(SVC(), cv=cv, ensemble=False))
    assert ours == pytest.approx(theirs, abs=5e-3)


def test_the_forest_matches_scikit_learns():
    ours, theirs = both("forest", lambda _: RandomForestClassifier(400, random_state=0))
    assert np.abs(ours - theirs).mean() < 0.04
