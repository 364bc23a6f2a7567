from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from swarmdx import SVMRFE, ForestWeighter, SwarmSearchCV, SwarmSelector, SwarmSVC

SMALL = {"population": 4, "iterations": 2}


@parametrize_with_checks(
    [
        SwarmSVC(),
        SwarmSVC(select_features=True, **SMALL),
        SwarmSelector(**SMALL),
        SVMRFE(),
        SVMRFE("rbf"),
        ForestWeighter(),
        SwarmSearchCV(
            LogisticRegression(),
            {"C": (0.1, 10.0, "log")},
            population=2,
            iterations=1,
            cv=2,
            error_score="raise",
        ),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)
