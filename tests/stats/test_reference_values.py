"""Published and hand-worked values."""

import numpy as np
import pytest
from scipy.special import expit, logit

from swarmdx.stats.design import permutation_p, riley_sizes, stability
from swarmdx.stats.intervals import (
    delong,
    delong_test,
    delong_variance,
    fold_difference,
    fold_interval,
    placements,
    wilson,
)
from swarmdx.stats.prevalence import predictive_values, shift_risk

# The WFNS grades of pROC's aSAH example (Robin et al., BMC Bioinformatics 2011), expanded from their counts.
GRADE = np.concatenate(
    [np.repeat(np.arange(1, 6), counts) for counts in ([37, 20, 3, 8, 4], [2, 12, 1, 8, 18])]
)
CASE = np.arange(113) >= 72


def test_delong_matches_proc():
    assert delong(CASE, GRADE) == pytest.approx(
        {"value": 0.823679, "low": 0.748535, "high": 0.898823}, abs=1e-6
    )
    assert delong_variance(CASE, placements(CASE, GRADE)) == pytest.approx(0.00146991471, abs=1e-11)


def test_paired_delong():
    z, p = delong_test(CASE, GRADE, (GRADE >= 4).astype(int))
    assert z == pytest.approx(3.875715, abs=1e-6)
    assert p == pytest.approx(1.063e-4, rel=1e-3)


def test_an_auc_below_a_half_is_not_flipped():
    assert delong(CASE, -GRADE)["value"] == pytest.approx(1 - 0.823679, abs=1e-6)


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
    assert predictive_values(0.9, 0.9, 0.01) == pytest.approx((0.0833, 0.9989), abs=5e-5)


def test_risks_shift_on_the_logit_scale():
    risks = np.array([0, 0.2, 0.5, 0.97, 1])
    assert shift_risk(risks, 0.5, 0.02) == pytest.approx(expit(logit(risks) + logit(0.02)))


def test_corrected_interval_by_hand():
    # Mean 0.8 and variance 0.00625, so SE = sqrt((1/5 + 1/4) * 0.00625) = 0.053033; t(4) = 2.776445.
    scores = np.array([0.7, 0.75, 0.8, 0.85, 0.9])
    assert fold_interval(scores, 5) == pytest.approx(
        {"value": 0.8, "low": 0.61444, "high": 0.90942}, abs=1e-5
    )
    assert fold_difference(scores, np.full(5, 0.7), 5) == pytest.approx(
        {"value": 0.1, "low": -0.04724, "high": 0.24724, "p": 0.13242}, abs=1e-5
    )


def test_permutation_p_counts_the_observed_score_and_ties():
    assert permutation_p(0.7, np.array([0.5, 0.7, 0.8, 0.6])) == 3 / 5
