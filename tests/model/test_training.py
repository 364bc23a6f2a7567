import numpy as np
import pytest
from scipy.stats import rankdata, skew
from sklearn.metrics import roc_auc_score

from swarmdx import InputError
from swarmdx.engine.pairs import winners
from swarmdx.model import training, tuning
from swarmdx.model.encoding import fit_encoder, order_by_content
from swarmdx.model.methods import PUBLISHED, describe, paper_pipeline
from swarmdx.model.recipe import METHODS, Recipe
from swarmdx.model.scaling import Scalings
from swarmdx.model.threshold import choose_threshold
from swarmdx.tables import Column, Schema

PAIN = Column("pain", "category", levels=("none", "mild", "typical", "other"))


def numbers(count):
    return tuple(Column(f"x{index}", "number") for index in range(count))


def patients(n, columns=6, seed=0, offset=0.0):
    """Rows whose true log-odds are 2 x0 - 2 x1 + offset."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, columns))
    risks = 1 / (1 + np.exp(-(2 * X[:, 0] - 2 * X[:, 1] + offset)))
    return X, (rng.random(n) < risks).astype(np.intp), risks


def train(X, y, schema=None, groups=None, **recipe):
    classes = tuple("abcdef"[: y.max() + 1])
    return training.train(X, y, groups, schema or Schema(numbers(X.shape[1])), classes, Recipe(**recipe), 0)


def risks_of(trained, X):
    return trained.model.probabilities(X[:, trained.columns])[:, 1]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_calibrated_risks(method):
    (X, y, _), (new, outcome, truth) = patients(400), patients(3000, seed=1)
    risks = risks_of(train(X, y, method=method, evaluations=120), new)
    assert roc_auc_score(outcome, risks) > roc_auc_score(outcome, truth) - 0.06
    assert np.abs(risks - truth).mean() < 0.12
    assert ("RBF" in describe(Recipe(method), 6)) == (method != "bewoa-knn")


@pytest.mark.parametrize("method", METHODS)
def test_panels_keep_whole_features_with_three_classes(method):
    X, y, _ = patients(200)
    X[:, 5] = np.random.default_rng(0).integers(4, size=200)
    y = np.where(X[:, 5] == 2, 2, y)
    trained = train(
        X, y, Schema((*numbers(5), PAIN)), method=method, max_features=3, keep=(3, 5), evaluations=60
    )
    model = trained.model
    assert {"x3", "pain"} <= set(model.features) and len(model.features) <= 3
    assert np.count_nonzero(model.encoder.sources == model.features.index("pain")) == 4
    assert model.probabilities(X[:, trained.columns]).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("method", PUBLISHED)
def test_a_frozen_method_predicts_as_its_pipeline(method):
    (X, y, _), (new, _, _) = patients(150), patients(200, seed=1)
    X, new = X[:, order_by_content(X)], new[:, order_by_content(X)]
    trained = train(X, y, method=method, evaluations=60)
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X[order], y[order]
    cv = training.stratified_folds(y, None, PUBLISHED[method].folds, 0)
    pipeline = paper_pipeline(method, cv=cv, random_state=0, iterations=None, max_evaluations=60).fit(X, y)
    assert (
        np.mean(winners(trained.model.members[0].scores(new[:, trained.columns])) == pipeline.predict(new))
        > 0.99
    )


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_the_columns_changes_nothing(method):
    X, y, _ = patients(100)
    first, second = (
        risks_of(train(each, y, method=method, evaluations=60), each) for each in (X, X[:, ::-1])
    )
    assert np.array_equal(first, second)


def test_a_panel_passes_over_a_copy():
    X, y, _ = patients(400)
    X[:, 2] = X[:, 3] = X[:, 0]
    assert sorted(column in (0, 2, 3) for column in train(X, y, max_features=2).columns) == [False, True]


def test_a_few_signals_among_thousands_of_columns():
    (X, y, _), (new, outcome, _) = patients(160, 5000), patients(500, 5000, seed=1)
    trained = train(X, y)
    assert {0, 1} <= set(trained.columns)
    assert roc_auc_score(outcome, risks_of(trained, new)) > 0.85


def test_wide_noise_gives_risks_near_the_prevalence():
    tables = np.random.default_rng(0).normal(size=(8, 2, 80, 3000))
    assert np.mean([np.abs(risks_of(train(X, np.arange(80) % 2), new) - 0.5) for X, new in tables]) < 0.07


def test_six_small_classes_are_not_underconfident():
    rng, y = np.random.default_rng(0), np.arange(1320) % 6
    X = 2.5 * np.eye(6)[y] + rng.normal(size=(1320, 6))
    probabilities = train(X[:120], y[:120]).model.probabilities(X[120:])
    assert probabilities.max(axis=1).mean() == pytest.approx(
        np.mean(probabilities.argmax(axis=1) == y[120:]), abs=0.06
    )


@pytest.mark.parametrize("recipe", [{"undersample": True}, {}])
def test_risks_keep_the_prevalence_when_rows_are_drawn_by_class(monkeypatch, recipe):
    monkeypatch.setattr(training, "LEARNING_ROWS", 800)
    monkeypatch.setattr(tuning, "SEARCH_ROWS", 300)
    (X, y, _), (new, _, truth) = patients(4000, offset=-5), patients(4000, seed=1, offset=-5)
    trained = train(X, y, **recipe)
    assert len(trained.rows) <= 800 and y[trained.rows].sum() == y.sum()
    assert risks_of(trained, new).mean() == pytest.approx(truth.mean(), abs=0.015)
    assert len(trained.notes) == 2


def test_a_shifted_model_changes_no_label():
    X, y, _ = patients(100)
    model = train(X, y).model
    shifted = model.at_prevalence(0.02)
    odds = [each.probabilities(X)[:, 1] / each.probabilities(X)[:, 0] for each in (shifted, model)]
    assert odds[0] / odds[1] == pytest.approx(0.02 / 0.98 * (1 - y.mean()) / y.mean())
    assert np.array_equal(shifted.decide(shifted.probabilities(X)), model.decide(model.probabilities(X)))
    with pytest.raises(InputError, match=r"such as 0\.05"):
        model.at_prevalence(5)


def test_the_background_holds_no_patient():
    X, y, _ = patients(30)
    assert not (train(X, y).model.background[:, None] == X).all(axis=2).any()


def test_thresholds():
    def threshold(risks, y, sensitivity=None):
        return choose_threshold(np.column_stack([1 - risks, risks]), y, sensitivity)

    # For two normal classes of equal spread, Youden's index peaks midway between their means.
    y = (np.arange(20_000) < 2000).astype(int)
    logits = np.random.default_rng(0).normal(size=20_000) + 2 * y - 3
    assert threshold(1 / (1 + np.exp(-logits)), y) == pytest.approx(1 / (1 + np.exp(2)), abs=0.01)
    assert threshold(np.arange(1, 40) / 100, np.ones(39), 0.95) == 0.02


def test_neighbours_are_not_misled_by_a_table_sorted_by_class():
    X, y, _ = patients(600, 2)
    X, y = (X > 0)[np.argsort(y)] * 1.0, np.sort(y)
    assert roc_auc_score(y, risks_of(train(X, y, method="bewoa-knn", evaluations=60), X)) > 0.6


def test_encoding_worked_by_hand():
    X = np.array([[1, 0], [2, 0], [9, 1], [np.nan, 2]], dtype=float)
    encoder = fit_encoder(X, Schema((*numbers(1), PAIN)), flag_blanks=False)
    new = np.array([[np.nan, 1], [5, np.nan], [5, 3]])
    assert encoder.transform(new).tolist() == [[0, 1, 0, 2], [0.5, 0.25, 0.25, 5], [0, 0, 0, 5]]
    flagged = fit_encoder(np.tile(X, (5, 1)), Schema((*numbers(1), PAIN)), flag_blanks=True)
    assert flagged.transform(new)[:, -1].tolist() == [1, 0, 0]


def test_scalings():
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.lognormal(size=500), rng.normal(size=500), np.arange(500) < 3, np.full(500, 0.1)]
    )
    scalings = Scalings(X)
    assert scalings.rank.transform(X) == pytest.approx((rankdata(X, axis=0) - 0.5) / 500, abs=0.02)
    assert abs(skew(scalings.log.transform(X)[:, 0])) < 0.3
    for scaler in (scalings.standard, scalings.trimmed, scalings.log):
        assert scaler.transform(X)[:, 1].std() == pytest.approx(1, abs=0.05)
        assert np.ptp(scaler.transform(X), axis=0)[2:] == pytest.approx([2, 0])
        assert np.abs(scaler.transform(np.full((1, 4), 1e99))).max() <= 10.001
