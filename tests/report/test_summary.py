import pytest

from swarmdx.report.summary import calibration, discrimination


def estimate(value, low=None, high=None):
    return {"value": value, "low": low, "high": high}


@pytest.mark.parametrize(
    ("auc", "words"),
    [
        (estimate(0.62, 0.49, 0.73), "is no better than chance"),
        (estimate(0.5), "is no better than chance"),
        (estimate(0.3, 0.2, 0.45), "is no better than chance"),
        (estimate(0.98, 0.37, 1), "too few patients or folds to rule out chance"),
        (estimate(0.62, 0.58, 0.66), "poorly and beats chance"),
        (estimate(0.85, 0.7, 0.93), "The interval is wide"),
        (estimate(1), "check that no column gives the outcome away"),
    ],
)
def test_the_verdict_follows_the_interval(auc, words):
    assert words in discrimination({"metrics": {"auc": auc}, "data": {"classes": ["no", "yes"]}})


@pytest.mark.parametrize(
    ("slope", "intercept", "words"),
    [
        (estimate(0.6, 0.4, 0.8), estimate(-1, -1.3, -0.7), "too extreme and too high"),
        (estimate(1.1, 0.9, 1.3), estimate(0, -0.2, 0.2), "no clear departure"),
        (estimate(1.1, 0.2, 2), estimate(0, -0.2, 0.2), "cannot tell"),
        (estimate(None), estimate(0, -0.2, 0.2), "cannot tell"),
    ],
)
def test_calibration_is_put_into_words(slope, intercept, words):
    metrics = {"auc": estimate(0.9, 0.8, 0.95), "calibration_slope": slope}
    assert words in calibration({"metrics": metrics, "calibration_intercept": intercept})
