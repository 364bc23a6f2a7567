import math

import numpy as np
import pytest
from scipy import stats

from swarmdx.stats.spread import Spread, resampled_difference, spread


@pytest.mark.parametrize("scale", [1, 1e-250, 1e250])
def test_the_spread_survives_any_scale(scale):
    found = spread([scale, 2 * scale, 3 * scale])
    assert (found.mean / scale, found.sd / scale) == pytest.approx((2, 1))


def test_equal_values_have_no_spread_and_one_value_an_unknown_one():
    assert spread([0.1] * 3) == Spread(0.1, 0)
    assert math.isnan(spread([0.1]).sd)


def test_overlapping_splits_widen_the_t_interval():
    gains = np.array([0.02, -0.01, 0.04, 0.03])
    plain = stats.ttest_1samp(gains, 0)
    assert resampled_difference(gains, test_share=0).p == pytest.approx(plain.pvalue)
    # With a fifth held out, the variance is 1/4 + 1/4 of the sample's, and not 1/4.
    reach = plain.confidence_interval().high - 0.02
    assert resampled_difference(gains, 0.2).high == pytest.approx(0.02 + math.sqrt(2) * reach)
    assert resampled_difference([0.0, 0.0], 0.2).p is None
