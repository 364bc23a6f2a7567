from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from swarmdx import SVMRFE, ForestWeighter, SwarmSearchCV, SwarmSelector, SwarmSVC

SMALL = {"population": 4, "iterations": 2}
LIKE_SVC = {
    "check_sample_weight_equivalence_on_dense_data": "As in SVC, weights and repeats agree only roughly."
}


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
    ],
    expected_failed_checks=lambda estimator: LIKE_SVC if isinstance(estimator, SwarmSVC) else {},
)
def test_estimator_checks(estimator, check):
    check(estimator)
