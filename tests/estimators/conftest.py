import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import StratifiedKFold


@pytest.fixture(scope="session")
def cancer():
    """250 standardised rows as a DataFrame, their labels, and fixed folds."""
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X, y = ((X - X.mean()) / X.std())[:250], y.to_numpy()[:250]
    return X, y, list(StratifiedKFold(4, shuffle=True, random_state=0).split(X, y))
