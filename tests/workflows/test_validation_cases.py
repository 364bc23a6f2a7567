"""Faults that validations elsewhere have had, each run through the real pipeline."""

import numpy as np
import pandas as pd
import pytest

from swarmdx import InputError, study
from swarmdx.model.recipe import METHODS
from swarmdx.validation import folds


def table(n, columns=4, *, share=0.5, signal=1.0, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) < round(n * share)
    X = rng.normal(size=(n, columns))
    X[:, :2] += signal * y[:, None]
    return pd.DataFrame(X).add_prefix("x").assign(ill=y.astype(int))


def auc(found):
    return found.metrics["auc"]["value"]


@pytest.mark.parametrize(
    "method", [pytest.param(m, marks=[] if m == "auto" else pytest.mark.slow) for m in METHODS]
)
def test_noise_is_no_better_than_chance(method):
    found = study(table(100, 30, signal=0), "ill", method=method, repeats=2)
    assert auc(found) == pytest.approx(0.5, abs=0.13)
    assert "no better than chance" in found.summary


def test_undersampling_random_labels_finds_nothing():
    found = study(table(300, 10, share=0.2, signal=0), "ill", undersample=True, repeats=2)
    assert auc(found) == pytest.approx(0.5, abs=0.1)
    assert found.predictions["probability"].mean() == pytest.approx(0.2, abs=0.04)


def test_no_patient_is_on_both_sides_of_any_split(monkeypatch):
    visits = table(40, 8, signal=0).assign(patient=np.arange(40)).loc[np.repeat(np.arange(40), 3)]
    visits.iloc[:, :8] += np.random.default_rng(1).normal(0, 0.01, (120, 8))
    inner_aucs, real_train = [], folds.train

    def train(X, y, groups, *arguments):
        trained = real_train(X, y, groups, *arguments)
        rows, risks = trained.inner
        inner_aucs.append(folds.macro_auc(y[rows], risks))
        return trained

    monkeypatch.setattr(folds, "train", train)
    found = study(visits, "ill", group="patient", repeats=2)
    placed = found.predictions.assign(patient=visits["patient"].to_numpy()[found.predictions["row"] - 1])
    assert (placed.groupby(["repeat", "patient"])["fold"].nunique() == 1).all()
    # Visits are near copies, so one patient across an inner split would give an inner AUC near 1.
    assert max(inner_aucs) < 0.9
    assert auc(found) < 0.7


def test_repeated_rows_score_like_the_rows_themselves():
    once = table(300, signal=0.6)
    repeated = once.loc[np.repeat(np.arange(300), 3 + np.arange(300) % 2)].sample(frac=1, random_state=0)
    assert auc(study(repeated, "ill", repeats=1)) == pytest.approx(
        auc(study(once, "ill", repeats=1)), abs=0.06
    )


def test_naturally_identical_rows_are_not_grouped():
    symptoms = (table(400, 3) > 0.5).astype(int)
    found = study(symptoms, "ill", repeats=1)
    assert found.results["data"]["patients"] == 400
    assert auc(found) > 0.65


def test_a_rare_outcome_gets_a_useful_threshold():
    found = study(table(800, share=0.05, signal=1.5), "ill", repeats=1)
    assert found.metrics["sensitivity"]["value"] > 0.65
    assert found.metrics["specificity"]["value"] > 0.65
    assert "always saying “0” would give 95.0%" in " ".join(found.summary.split())


def test_every_label_agrees_with_its_probability_and_threshold():
    patients = table(30, share=0.2, signal=1.5)
    found = study(patients, "ill")
    rows = found.predictions
    thresholds = np.reshape(found.results["validation"]["thresholds"], (3, 5))[
        rows["repeat"] - 1, rows["fold"] - 1
    ]
    assert (rows["prediction"] == (rows["probability"] >= thresholds)).all()
    risks = np.asarray(found.model.predict_proba(patients))[:, 1]
    called = np.asarray(found.model.predict(patients)).astype(int)
    assert (called == (risks >= found.results["model"]["threshold"])).all()


def test_a_required_sensitivity_is_set_on_training_rows_and_measured_on_the_others():
    found = study(table(400), "ill", sensitivity=0.95, repeats=1)
    by_fold = found.predictions.query("outcome == 1").groupby("fold")["prediction"].mean()
    assert found.metrics["sensitivity"]["value"] == pytest.approx(by_fold.mean())
    assert by_fold.mean() == pytest.approx(0.95, abs=0.04)
    assert by_fold.min() < 0.95  # a threshold tuned on held-out rows would never miss


def test_held_out_rows_do_not_shape_their_own_model():
    patients = table(80)
    before = study(patients, "ill", repeats=1)
    held_out = before.predictions.query("fold == 1")["row"].to_numpy() - 1
    patients.iloc[held_out[1:], :4] *= -1.5
    after = study(patients, "ill", repeats=1)
    assert after.predictions["probability"][held_out[0]] == pytest.approx(
        before.predictions["probability"][held_out[0]]
    )
    assert after.results["validation"]["thresholds"][0] == before.results["validation"]["thresholds"][0]


def test_three_cases_are_refused_with_the_number_needed():
    with pytest.raises(InputError, match=r"at least 5"):
        study(table(60, share=0.05), "ill")


def test_too_few_groups_for_the_folds_are_refused():
    with pytest.raises(InputError, match=r"at least 5 separate .* --folds 3"):
        study(table(90).assign(site=np.arange(90) % 3), "ill", group="site")
