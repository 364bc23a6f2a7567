import math

import pytest

from swarmdx.stats.spread import mean_and_sd


@pytest.mark.parametrize("scale", [1, 1e-250, 1e250])
def test_the_spread_survives_any_scale(scale):
    found = mean_and_sd([scale, 2 * scale, 3 * scale])
    assert (found["mean"] / scale, found["sd"] / scale) == pytest.approx((2, 1))


def test_equal_values_have_no_spread_and_one_value_an_unknown_one():
    assert mean_and_sd([0.1] * 3) == {"mean": 0.1, "sd": 0}
    assert math.isnan(mean_and_sd([0.1])["sd"])
