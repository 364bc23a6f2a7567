"""Our vectorised statistics against scikit-learn, SciPy and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from sklearn import metrics as reference
from statsmodels.stats.multitest import multipletests

from swarmdx.stats import calibration, curves, metrics, ranks
from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.design import permute_between_patients
from swarmdx.stats.intervals import delong_variance, placements


def sample(n=400, seed=0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-0.5, 2, n)
    return rng.random(n) < expit(0.7 * odds - 0.3), expit(odds)


def glm(case, design, **options):
    return sm.GLM(case.astype(float), design, family=sm.families.Binomial(), **options).fit()


def test_auc_with_ties():
    case, risk = sample()
    assert metrics.auc(case, risk.round(1)) == pytest.approx(reference.roc_auc_score(case, risk.round(1)))
    assert np.isnan(metrics.auc([1, 1], [0.2, 0.3]))


def test_classification_metrics():
    case, risk = sample()
    called = risk > 0.4
    assert metrics.classification_metrics(case, called) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(case, called),
            "sensitivity": reference.recall_score(case, called),
            "specificity": reference.recall_score(~case, ~called),
            "ppv": reference.precision_score(case, called),
            "npv": reference.precision_score(~case, ~called),
            "f1": reference.f1_score(case, called),
            "youden": reference.balanced_accuracy_score(case, called, adjusted=True),
        }
    )


@pytest.mark.parametrize("shift", [0, -7, 9])
def test_calibration_slope_and_intercept(shift):
    case, risk = sample()
    odds = calibration.log_odds(risk) + shift
    assert calibration.recalibration_line(case, odds) == pytest.approx(
        glm(case, sm.add_constant(odds)).params
    )
    expected = glm(case, np.ones(len(case)), offset=odds - shift).params[0] - shift
    assert calibration.calibration_intercept(case, odds) == pytest.approx(expected)


def test_a_logistic_model_is_calibrated_on_its_own_rows():
    case, risk = sample()
    odds = calibration.log_odds(glm(case, sm.add_constant(risk)).predict())
    assert calibration.recalibration_line(case, odds)[1] == pytest.approx(1)
    assert calibration.calibration_intercept(case, odds) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("odds", [[-2, -1, 1, 2], [-2, 0, 0, 2], [1, 1, 1, 1]])
def test_separation_and_constant_risks_have_no_slope(odds):
    assert np.isnan(calibration.recalibration_line(np.arange(4) > 1, np.array(odds, float))).all()


def test_lowess():
    case, risk = sample()
    at = np.linspace(0.05, 0.95, 10)
    expected = sm.nonparametric.lowess(case, risk, it=0, xvals=at)
    assert calibration.lowess(risk, case.astype(float), at) == pytest.approx(expected, abs=1e-6)


def test_curves():
    case, risk = sample()
    area = np.trapezoid(curves.roc(case, risk), curves.FALSE_POSITIVE_RATES)
    assert area == pytest.approx(reference.roc_auc_score(case, risk), abs=0.002)
    assert curves.precision(case, risk).mean() == pytest.approx(
        reference.average_precision_score(case, risk), abs=0.005
    )
    by_counting = [
        (np.sum(case & (risk >= t)) - np.sum(~case & (risk >= t)) * t / (1 - t)) / len(case)
        for t in curves.THRESHOLDS
    ]
    assert curves.decision_curve(case, risk, case.mean()) == pytest.approx(by_counting)


@pytest.mark.parametrize("n", [400, 20_000])
def test_bootstrap_spread_matches_the_textbook_errors(n):
    case, risk = sample(n)
    bootstrap = PatientBootstrap(np.arange(n), 0)
    share = case.mean()
    assert bootstrap.mean(case).std() == pytest.approx(np.sqrt(share * (1 - share) / n), rel=0.1)
    assert bootstrap.auc(case, risk).std() == pytest.approx(
        delong_variance(case, placements(case, risk)) ** 0.5, rel=0.1
    )
    fitted = glm(
        case,
        sm.add_constant(calibration.log_odds(risk)),
    )
    slopes = bootstrap.calibration(case, risk)["calibration_slope"]
    assert slopes[0] == pytest.approx(fitted.params[1])
    assert slopes.std() == pytest.approx(fitted.bse[1], rel=0.15)


def test_copies_of_a_patient_do_not_narrow_the_bootstrap():
    case, _ = sample(100)
    once = PatientBootstrap(np.arange(100), 0).mean(case)
    assert PatientBootstrap(np.repeat(np.arange(100), 4), 0).mean(np.repeat(case, 4)) == pytest.approx(once)


def test_rank_tests():
    costs = np.random.default_rng(0).normal(size=(12, 4)) + np.arange(4) / 2
    pairs = ranks.pairwise_wilcoxon(costs)
    assert pairs[2].p == stats.wilcoxon(costs[:, 0], costs[:, 3]).pvalue
    assert [pair.p_holm for pair in pairs] == pytest.approx(
        multipletests([pair.p for pair in pairs], method="holm")[1]
    )
    # Four problems that rank three competitors alike: the statistic is n(k - 1) = 8 on 2 degrees of freedom.
    assert ranks.friedman([[1, 2, 3]] * 4) == pytest.approx((8, np.exp(-4)))
    assert ranks.mean_ranks([[1, 2, 2], [3, 1, 2]]).tolist() == [2, 1.75, 2.25]
    assert ranks.friedman(np.ones((5, 3))) is None
    assert ranks.wilcoxon([1, 2], [1, 2]) == 1


def test_outcomes_move_between_patients_and_not_within_them():
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(30), rng.integers(1, 4, 30)))
    y = groups % 2
    permuted = permute_between_patients(y, groups, rng)
    assert not np.array_equal(permuted, y)
    assert all(len(set(permuted[groups == patient])) == 1 for patient in range(30))


def test_mixed_outcomes_move_as_whole_sequences():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=(30, 3))
    permuted = permute_between_patients(y.ravel(), np.repeat(np.arange(30), 3), rng).reshape(30, 3)
    assert not np.array_equal(permuted, y)
    assert sorted(permuted.tolist()) == sorted(y.tolist())


def test_hospitals_of_different_sizes_are_shuffled_within():
    hospital, y = np.repeat([0, 1], [30, 40]), np.arange(70) % 2
    permuted = permute_between_patients(y, hospital, np.random.default_rng(0))
    assert np.mean(permuted == y) < 0.7
    assert np.bincount(hospital, permuted).tolist() == [15, 20]
