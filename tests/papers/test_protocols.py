"""Single runs: the papers' row counts, check values from scikit-learn, and that clean runs do not leak."""

import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from swarmdx.papers import datasets
from swarmdx.papers.protocols import bewoa_blog, gao_yuan, miao_zhu, tang, zhou
from swarmdx.papers.protocols.steps import fill_with_medians, random_split

pytestmark = pytest.mark.usefixtures("public_data")

SEED = 3
LEARNED = ("C", "gamma", "search score", "training accuracy", "fitness", "mask", "order", "importances")


def scrambled(sample, rows):
    """The sample with `rows` replaced by noise far outside every column's range."""
    X = sample.X.copy()
    X[rows] = np.nanmax(X, axis=0) * np.random.default_rng(0).uniform(2, 5, X[rows].shape)
    return sample._replace(X=X)


def assert_learned_the_same(first, second, headline):
    keys = [key for key in first if key.split(": ")[-1] in LEARNED]
    assert keys
    for key in keys:
        np.testing.assert_array_equal(first[key], second[key], err_msg=key)
    assert first[headline] != second[headline]


@pytest.mark.parametrize(
    ("protocol", "load", "headline"),
    [
        (gao_yuan, gao_yuan.load, "PAWOA-SVM: accuracy"),
        (tang, datasets.statlog_heart, "GWO-SVM: accuracy"),
        (miao_zhu, datasets.pima, "PSO-FWSVM: accuracy"),
    ],
)
def test_a_clean_run_learns_nothing_from_its_test_rows(protocol, load, headline):
    sample = load()
    changed = scrambled(sample, random_split(sample.y, protocol.TEST_SHARE, SEED).test)
    assert_learned_the_same(protocol.clean(sample, SEED, {}), protocol.clean(changed, SEED, {}), headline)


def test_nor_does_a_clean_run_on_both_tumour_tables():
    data = zhou.load()
    changed = zhou.Tumours(
        scrambled(data.wisconsin, random_split(data.wisconsin.y, 112, SEED).test),
        scrambled(data.tissue, zhou.tissue_split(data.tissue.y, SEED).test),
    )
    assert_learned_the_same(zhou.clean(data, SEED, {}), zhou.clean(changed, SEED, {}), "GWO-SVC: accuracy")


def test_nor_does_a_clean_cytology_run_which_also_keeps_patients_whole():
    sample = datasets.wisconsin_original()
    train, test = bewoa_blog.split_by_patient(sample, SEED)
    assert not set(sample.patients[train]) & set(sample.patients[test])
    assert len(test) == pytest.approx(210, abs=5)
    runs = (bewoa_blog.clean(each, SEED, {}) for each in (sample, scrambled(sample, test)))
    assert_learned_the_same(*runs, "BE-WOA: accuracy")


def test_as_published_the_test_rows_do_shape_the_model():
    sample = datasets.pima()
    changed = scrambled(sample, random_split(sample.y, miao_zhu.TEST_SHARE, SEED).test)
    first, second = (miao_zhu.as_published(each, SEED, {})["importances"] for each in (sample, changed))
    assert not np.allclose(first, second)


def test_coimbra_as_published_is_tuned_on_its_21_test_rows():
    run = gao_yuan.as_published(gao_yuan.load(), SEED, {})
    assert np.sum(run["class counts"], axis=1).tolist() == [83, 21]
    assert np.sum(run["class counts"], axis=0).tolist() == [52, 52]
    assert run["PAWOA-SVM: history"] * 21 == pytest.approx((run["PAWOA-SVM: history"] * 21).round())
    assert run["PAWOA-SVM: accuracy"] == pytest.approx(run["PAWOA-SVM: search score"], abs=1.01 / 21)


def test_the_tumour_splits_have_the_papers_counts():
    data = zhou.load()
    for y, split, counts in (
        (data.wisconsin.y, zhou.sequential_split(data.wisconsin.y), [[280, 168], [70, 42]]),
        (data.tissue.y, zhou.tissue_split(data.tissue.y, SEED), [[40, 40], [12, 14]]),
    ):
        assert [np.bincount(y[rows]).tolist() for rows in split] == counts


def test_the_tumour_ranking_is_one_linear_fit_and_matches_the_papers():
    data = zhou.load()
    run = zhou.as_published(data, SEED, {})
    linear = SVC(kernel="linear", tol=1e-6).fit(minmax_scale(data.wisconsin.X), data.wisconsin.y)
    assert run["weights"] == pytest.approx(linear.coef_[0] ** 2, abs=0.01)
    assert (run["order"][:3] + 1).tolist() == [22, 21, 23]
    assert run["rank correlation"] > 0.98
    assert run["Prefixes: training accuracy"][-1] == pytest.approx(0.9844, abs=1e-4)
    assert run["Prefixes: accuracy"][-1] == pytest.approx(0.9821, abs=1e-4)
    assert run["Untuned SVM, unscaled: accuracy"] == 70 / 112
    assert run["CS-SVC: evaluations"] == 10 + 2 * (run["GWO-SVC: evaluations"] - 10)


def test_heart_as_published_memorises_when_its_fitness_is_read_literally():
    run = tang.as_published(datasets.statlog_heart(), SEED, {})
    assert run["GWO-SVM, literal fitness: training accuracy"] == 1
    assert run["GWO-SVM, literal fitness: accuracy"] < 0.7 < run["GWO-SVM: accuracy"]
    assert run["GWO-SVM: mse"] == pytest.approx(1 - run["GWO-SVM: accuracy"])
    assert run["GWO: centred sphere"] < 1e-30


def test_no_search_beats_the_exhaustive_optimum_on_the_same_folds():
    run = bewoa_blog.as_published(datasets.wisconsin_original(), SEED, {})
    assert run["Exhaustive optimum: fitness"] <= run["BE-WOA: fitness"] + 1e-12 < run["All features: fitness"]
    assert run["BE-WOA: found the optimum"]
    assert run["To the letter: fitness"] == pytest.approx(0.027, abs=0.002)


def test_medians_come_from_the_given_rows():
    X = np.array([[1.0], [3.0], [np.nan], [100.0]])
    assert fill_with_medians(X, np.arange(3)).ravel().tolist() == [1, 3, 2, 100]
