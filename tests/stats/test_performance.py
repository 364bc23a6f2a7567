import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import binomtest
from sklearn import metrics as reference

from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.intervals import delong
from swarmdx.stats.performance import Predictions, performance

N = 200
Y = np.arange(N) % 2
FOLDS = np.array([np.arange(N) // 2 % 5, np.arange(N) // 40])


def judge(risks, *, folds=None, patients=None, threshold=0.5):
    risks, patients = np.atleast_2d(risks), np.arange(N) if patients is None else patients
    predictions = Predictions(
        Y, patients, np.stack([1 - risks, risks], -1), (risks >= threshold).astype(int), folds
    )
    return performance(predictions, PatientBootstrap(patients, 0)).metrics


def noisy_risks(*shape):
    return expit(2 * Y - 1 + np.random.default_rng(0).normal(0, 1.4, (*shape, N)))


def test_auc_is_the_mean_over_folds_and_ppv_is_pooled_within_repeats():
    risks = noisy_risks(2)
    metrics = judge(risks, folds=FOLDS)
    aucs = [
        reference.roc_auc_score(Y[FOLDS[r] == f], risks[r, FOLDS[r] == f]) for r in range(2) for f in range(5)
    ]
    assert metrics["auc"]["value"] == pytest.approx(np.mean(aucs))
    assert metrics["ppv"]["value"] == pytest.approx(
        np.mean([reference.precision_score(Y, r >= 0.5) for r in risks])
    )
    assert all(each["low"] < each["value"] < each["high"] for each in metrics.values())


def test_perfect_folds_fall_back_to_wilson_on_patients_not_rows_or_repeats():
    metrics = judge([0.1 + 0.8 * Y] * 2, folds=FOLDS, patients=np.arange(N) % 50)
    expected = binomtest(25, 25).proportion_ci(method="wilson")
    for name in ("sensitivity", "specificity", "ppv", "npv"):
        assert metrics[name] == pytest.approx({"value": 1, "low": expected.low, "high": 1})
    assert (metrics["auc"]["value"], metrics["auc"]["low"]) == (1, None)
    assert metrics["calibration_slope"]["value"] is None
    assert "separate" in metrics["calibration_slope"]["note"]


def test_folds_that_agree_by_luck_claim_no_more_than_wilson():
    folds = FOLDS[:1].copy()
    folds[0, -1] = 0  # every fold misses two cases, out of 21, 20, 20, 20 and 19
    sensitivity = judge(np.where(np.arange(N) < 20, 0.1, 0.1 + 0.8 * Y), folds=folds)["sensitivity"]
    expected = binomtest(90, 100).proportion_ci(method="wilson")
    assert (sensitivity["low"], sensitivity["high"]) == pytest.approx(tuple(expected), abs=1e-3)


def test_ppv_is_undefined_when_nothing_is_called_positive():
    ppv = judge(noisy_risks(2), folds=FOLDS, threshold=2)["ppv"]
    assert ppv == {"value": None, "low": None, "high": None, "note": "Undefined: no row was called positive."}


def test_a_fixed_model_gets_delong_and_wilson():
    risks = noisy_risks()
    metrics = judge(risks)
    assert metrics["auc"] == delong(Y == 1, risks)
    called = Y[risks >= 0.5]
    expected = binomtest(called.sum(), len(called)).proportion_ci(method="wilson")
    assert (metrics["ppv"]["low"], metrics["ppv"]["high"]) == pytest.approx(tuple(expected))


def test_repeated_visits_widen_a_fixed_models_intervals():
    patients = np.arange(N) % 50
    risks = noisy_risks()[patients]
    naive, grouped = judge(risks), judge(risks, patients=patients)
    for name in ("auc", "sensitivity"):
        widths = [each[name]["high"] - each[name]["low"] for each in (naive, grouped)]
        assert widths[1] == pytest.approx(2 * widths[0], rel=0.2)


def test_several_classes_are_macro_averaged():
    rng = np.random.default_rng(0)
    y = rng.choice(3, N, p=[0.6, 0.3, 0.1])
    risks = softmax(2 * np.eye(3)[y] + rng.normal(size=(N, 3)), axis=1)
    called = risks.argmax(axis=1)
    found = performance(
        Predictions(y, np.arange(N), risks[None], called[None]), PatientBootstrap(np.arange(N), 0)
    )
    values = {name: each["value"] for name, each in found.metrics.items()}
    assert values["auc"] == pytest.approx(reference.roc_auc_score(y, risks, multi_class="ovr"))
    assert values["accuracy"] == pytest.approx(reference.accuracy_score(y, called))
    assert values["f1"] == pytest.approx(reference.f1_score(y, called, average="macro"))
    recalls = reference.recall_score(y, called, average=None)
    assert [each["sensitivity"]["value"] for each in found.per_class] == pytest.approx(recalls)
