import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from swarmdx import DiagnosisClassifier, InputError

NO_GUESS = dict.fromkeys(
    [
        "check_estimators_dtypes",
        "check_classifier_data_not_an_array",
        "check_classifiers_classes",
        "check_fit2d_1feature",
    ],
    "which of two arbitrary labels is the condition is never guessed",
)


@parametrize_with_checks([DiagnosisClassifier(random_state=0)], expected_failed_checks=lambda _: NO_GUESS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.fixture
def raw():
    rng = np.random.default_rng(0)
    ill = rng.random(150) < 0.4
    X = pd.DataFrame(
        {
            "patient id": np.arange(150),
            "outcome": rng.normal(2 * ill),
            "sex": rng.choice(["f", "m", None], 150),
            "crp": np.where(rng.random(150) < 0.1, "<0.5", rng.uniform(1, 9, 150).round(1).astype(str)),
        },
        index=rng.permutation(150),
    )
    return X, ill


@pytest.mark.parametrize(("ill", "well"), [("case", "control"), (2, 4), (0, 1), (True, False)])
def test_labels_and_probabilities_line_up(raw, ill, well):
    X, is_ill = raw
    y = np.where(is_ill, ill, well)
    model = DiagnosisClassifier(positive=ill, random_state=0).fit(X, y)
    assert model.classes_.tolist() == sorted([ill, well])
    risks = model.predict_proba(X[X.columns[::-1]])[:, model.classes_.tolist().index(ill)]
    assert risks[is_ill].mean() > 0.6 > 0.4 > risks[~is_ill].mean()
    np.testing.assert_array_equal(model.predict(X) == ill, risks >= model.threshold_)
    assert list(model.left_out_) == ["patient id"]


def test_it_cross_validates_on_a_raw_frame_and_inside_a_pipeline(raw):
    X, ill = raw
    model = DiagnosisClassifier(random_state=0)
    assert cross_val_score(model, X, ill, cv=3, scoring="roc_auc").mean() > 0.8
    assert make_pipeline(StandardScaler(), model).fit(X[["outcome"]], ill).score(X[["outcome"]], ill) > 0.75


def test_merged_labels_and_kept_columns(raw):
    X, ill = raw
    y = np.where(ill, np.resize(["early", "late"], 150), "well")
    model = DiagnosisClassifier(negative="well", keep="sex", max_features=2, random_state=0).fit(X, y)
    assert model.classes_.tolist() == ["early or late", "well"]
    assert set(model.model_.features) == {"outcome", "sex"}


def test_a_leak_and_a_class_of_one_patient_are_refused(raw):
    X, ill = raw
    with pytest.raises(InputError, match="'treated' is a copy"):
        DiagnosisClassifier().fit(X.assign(treated=ill), ill)
    with pytest.raises(InputError, match="separate patients"):
        DiagnosisClassifier().fit(X, ill, groups=np.where(ill, -1, np.arange(150)))


def test_explanations_add_up_under_the_columns_names(raw):
    X, ill = raw
    model = DiagnosisClassifier(random_state=0).fit(X, ill).model_
    explanation = model.explain(X.head(3))
    assert list(explanation) == ["baseline", *model.features]
    assert explanation.index.equals(X.index[:3])
    np.testing.assert_allclose(explanation.sum(axis=1), model.predict_proba(X.head(3))[:, 1])
