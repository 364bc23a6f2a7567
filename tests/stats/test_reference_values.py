"""Published and hand-worked values."""

import numpy as np
import pytest
from scipy.special import expit, logit

from swarmdx.stats.design import permutation_p, riley_sizes, stability
from swarmdx.stats.differences import auc_difference
from swarmdx.stats.discrimination import auc_estimate
from swarmdx.stats.estimates import estimate
from swarmdx.stats.intervals import Z, auc_variance, fold_difference, score_interval, sum_interval, wilson
from swarmdx.stats.predictions import Predictions
from swarmdx.stats.prevalence import shift_risk
from swarmdx.stats.shares import predictive_estimates

# The WFNS grades of pROC's aSAH example (Robin et al., BMC Bioinformatics 2011), expanded from their counts.
GRADE = np.concatenate(
    [np.repeat(np.arange(1, 6), counts) for counts in ([37, 20, 3, 8, 4], [2, 12, 1, 8, 18])]
)
CASE = np.arange(113) >= 72


def scored(score):
    risks = np.stack([-score, score], axis=-1)[None]
    return Predictions(CASE.astype(int), np.arange(113), risks, np.zeros((1, 113), int))


def test_delong_matches_proc():
    found = auc_estimate(scored(GRADE), [1])
    assert (found.value, found.low, found.high) == pytest.approx((0.823679, 0.748535, 0.898823), abs=1e-6)


def test_paired_delong():
    found = auc_difference(scored(GRADE), scored((GRADE >= 4).astype(int)))
    assert Z * found.value / (found.high - found.value) == pytest.approx(3.875715, abs=1e-6)
    assert found.p == pytest.approx(1.063e-4, rel=1e-3)


def test_an_auc_below_a_half_is_not_flipped():
    assert auc_estimate(scored(-GRADE), [1]).value == pytest.approx(1 - 0.823679, abs=1e-6)


def test_the_variance_of_an_auc_at_chance_is_mann_and_whitneys():
    assert auc_variance(0.5, 20, 70) == pytest.approx((20 + 70 + 1) / (12 * 20 * 70))


def test_a_score_interval_with_the_binomial_variance_is_wilsons():
    assert score_interval(81 / 263, lambda p: p * (1 - p) / 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)


def test_squaring_and_adding_matches_newcombe():
    # 56/70 minus 48/80 (Stat Med 1998;17:873), written as 56/70 + 32/80 - 1.
    found = sum_interval(*(estimate(hits / n, *wilson(hits / n, n)) for hits, n in ((56, 70), (32, 80))))
    assert (found.low - 1, found.high - 1) == pytest.approx((0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize(("hits", "n", "expected"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))])
def test_wilson_matches_newcombe(hits, n, expected):
    assert wilson(hits / n, n) == pytest.approx(expected, abs=5e-5)


def test_riley_sizes_match_pmsampsize():
    assert riley_sizes(24, 0.288, 0.174) == (623, 662, 221)


def test_stability():
    masks = np.array([[digit == "1" for digit in row] for row in ("11000", "10100", "11100", "11000")])
    assert stability(masks) == pytest.approx(0.528620, abs=1e-6)
    assert np.isnan(stability(np.ones((4, 5), bool)))


def test_predictive_values_of_a_rare_disease():
    good = estimate(0.9, *wilson(0.9, 2000))
    ppv, npv = predictive_estimates(good, good, 0.01)
    assert (ppv.value, npv.value) == pytest.approx((0.0833, 0.9989), abs=5e-5)
    # In so large a sample the limits are those of Mercaldo's logit interval.
    half = Z * np.sqrt(0.1 / 0.9 / 2000 + 0.9 / 0.1 / 2000)
    assert (ppv.low, ppv.high) == pytest.approx(expit(logit(ppv.value) + np.array([-half, half])), abs=2e-4)


def test_no_false_alarm_still_leaves_the_ppv_in_doubt():
    ppv, _ = predictive_estimates(estimate(0.8, *wilson(0.8, 50)), estimate(1, *wilson(1, 50)), 0.01)
    assert ppv.value == ppv.high == 1
    assert ppv.low == pytest.approx(0.008 / (0.008 + 0.99 * wilson(0, 50)[1]), abs=0.005)


def test_risks_shift_on_the_logit_scale():
    risks = np.array([0, 0.2, 0.5, 0.97, 1])
    assert shift_risk(risks, 0.5, 0.02) == pytest.approx(expit(logit(risks) + logit(0.02)))


def test_corrected_interval_by_hand():
    # Mean 0.1 and variance 0.00625, so SE = sqrt((1/5 + 1/4) * 0.00625) = 0.053033; t(4) = 2.776445.
    found = fold_difference(np.array([0.7, 0.75, 0.8, 0.85, 0.9]) - 0.7, 5)
    assert (found.value, found.low, found.high, found.p) == pytest.approx(
        (0.1, -0.04724, 0.24724, 0.13242), abs=1e-5
    )


def test_permutation_p_counts_the_observed_score_and_ties():
    assert permutation_p(0.7, np.array([0.5, 0.7, 0.8, 0.6])) == 3 / 5
