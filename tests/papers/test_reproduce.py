import json

import numpy as np
import pandas as pd
import pytest

from swarmdx.errors import InputError
from swarmdx.model.methods.published import PUBLISHED
from swarmdx.papers.page import place
from swarmdx.papers.paper import Claim
from swarmdx.papers.reproduce import PAPERS, reproduce

EXHIBITS = {
    "pawoa-svm": (
        {"features", "split", "settings", "comparison"},
        {"bmi-preprocessing", "glucose-preprocessing", "convergence"},
    ),
    "rfe-gwo-svc": (
        {"scaled", "unscaled", "breast-tissue", "ranking"},
        {"weights", "prefixes", "training-labels", "test-labels"},
    ),
    "gwo-svm": (
        {"functions", "costs-centred", "costs-shifted", "tuned", "accuracy"},
        {f"convergence-{name}" for name in ("sphere", "schwefel-1.2", "rastrigin", "ackley")},
    ),
    "bewoa-knn": ({"statistics", "exhaustive"}, {"convergence", "frequency"}),
    "pso-fwsvm": ({"comparison", "times", "tuned"}, {"importances", "convergence"}),
}
every_study = pytest.mark.parametrize("study", PAPERS)


def read(out, study):
    return json.loads((out / study / "results.json").read_text())


@pytest.fixture(scope="module")
def out(public_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    assert reproduce("all", folder, runs=2, jobs=1).count("Report: ") == 5
    return folder


def test_every_published_method_has_its_study():
    assert list(PAPERS) == list(PUBLISHED)


@every_study
def test_each_table_and_figure_of_the_paper_is_written(out, study):
    tables, figures = EXHIBITS[study]
    assert {path.stem for path in (out / study).glob("tables/*.csv")} == tables | {"claims", "protocol"}
    assert {path.stem for path in (out / study).glob("figures/*.png")} == figures | {"distribution"}
    assert not any(pd.read_csv(path).empty for path in (out / study).glob("tables/*.csv"))


@every_study
def test_claims_summarise_the_runs(out, study):
    results = read(out, study)
    for claim, written in zip(PAPERS[study].claims, results["claims"], strict=True):
        assert list(written) == ["what", "published", "as_published", "clean"]
        for mode, measurements in results["measurements"].items():
            runs = measurements.get(claim.key)
            expected = runs and pytest.approx({"mean": np.mean(runs), "sd": np.std(runs, ddof=1)})
            assert written[mode] == expected
    assert 0.6 < results["claims"][0]["clean"]["mean"] <= 1


@every_study
def test_the_page_opens_offline_and_shows_three_columns(out, study, browser):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url)
    )
    page.goto((out / study / "report.html").as_uri())
    assert page.locator("table").first.locator("thead th").all_inner_texts()[1:4] == [
        "Published",
        "As published",
        "Clean",
    ]
    text = page.inner_text("body")
    assert "†" in text
    assert ("Stand-in data" in text) == (study == "pso-fwsvm")
    assert not trouble


def test_claims_are_the_same_alone_on_two_workers_and_differ_with_the_seed(out, tmp_path):
    reproduce("pawoa-svm", tmp_path, runs=2, jobs=2)
    assert read(tmp_path, "pawoa-svm")["claims"] == read(out, "pawoa-svm")["claims"]
    reproduce("pawoa-svm", tmp_path, runs=2, seed=1, jobs=1, overwrite=True)
    assert read(tmp_path, "pawoa-svm")["claims"] != read(out, "pawoa-svm")["claims"]


def test_a_run_that_rounds_to_the_published_figure_counts_as_on_it():
    assert place(Claim("Accuracy", "accuracy", 0.9524), np.array([18, 19, 20, 21]) / 21) == (2, 1, 1)


def test_finished_results_are_not_replaced_unasked(out):
    with pytest.raises(InputError, match="--overwrite"):
        reproduce("all", out)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"study": "auto"}, "Choose from: pawoa-svm"), ({"runs": 0}, "--runs"), ({"seed": -1}, "--seed")],
)
def test_bad_options_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        reproduce(**{"study": "all", "out": tmp_path} | options)


@pytest.mark.slow
def test_the_full_reproductions(public_data, tmp_path):
    reproduce("all", tmp_path)

    def mean(study, mode, key):
        return np.mean(read(tmp_path, study)["measurements"][mode][key])

    assert mean("pawoa-svm", "clean", "PAWOA-SVM: accuracy") == pytest.approx(0.80, abs=0.025)
    assert mean("pawoa-svm", "as_published", "PAWOA-SVM: accuracy") == pytest.approx(0.89, abs=0.025)
    assert mean("rfe-gwo-svc", "as_published", "rank correlation") >= 0.95
    assert mean("rfe-gwo-svc", "clean", "GWO-SVC: accuracy") > 0.95
    assert 0.1 < mean("gwo-svm", "as_published", "GWO: centred sphere") / 5.19869e-33 < 10
    assert 0.1 < mean("gwo-svm", "as_published", "GWO: centred ackley") / 7.80762e-14 < 10
    assert mean("bewoa-knn", "as_published", "To the letter: fitness") == pytest.approx(0.027, abs=0.001)
    assert mean("bewoa-knn", "as_published", "BE-WOA: found the optimum") >= 0.9
    assert 0.95 < mean("bewoa-knn", "clean", "BE-WOA: accuracy") < 0.97
    assert 0.70 < mean("pso-fwsvm", "clean", "PSO-FWSVM: accuracy") < 0.80
