import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swarmdx.errors import InputError
from swarmdx.optimize import OPTIMIZERS, minimize
from swarmdx.optimize.problems import PROBLEMS
from swarmdx.optimize.trials import Conditions, Trial, run_trial
from swarmdx.workflows.benchmark import benchmark

SMALL = {
    "optimizers": ["gwo", "cuckoo", "random"],
    "functions": ["sphere", "F7", "Schwefel-2.26"],
    "dimensions": 10,
    "population": 10,
    "evaluations": 1005,
    "runs": 4,
    "jobs": 1,
}


def read(folder):
    return json.loads((folder / "results.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("benchmark")
    assert "Mean rank" in benchmark(out, **SMALL)
    return out


def test_every_function_runs_centred_and_where_possible_shifted(folder):
    centred, shifted = (form["functions"] for form in read(folder)["forms"].values())
    assert list(centred) == ["sphere", "quartic", "schwefel-2.26"]
    assert list(shifted) == ["sphere", "quartic"]
    assert centred["sphere"]["gwo"]["mean"] < 1e-3 < shifted["sphere"]["gwo"]["mean"]


def test_summaries_and_rank_tests_follow_from_the_runs(folder):
    form = read(folder)["forms"]["centred"]
    finals = np.array([[runs["finals"] for runs in found.values()] for found in form["functions"].values()])
    table = pd.read_csv(folder / "tables" / "costs-centred-1.csv")
    assert table["mean"].tolist() == pytest.approx(finals.mean(axis=2).ravel())
    assert table["sd"].tolist() == pytest.approx(finals.std(axis=2, ddof=1).ravel())
    assert form["friedman"]["p"] == pytest.approx(stats.friedmanchisquare(*finals.mean(axis=2).T).pvalue)
    assert list(form["mean_ranks"].values()) == pytest.approx(
        1 + finals.mean(axis=2).argsort().argsort().mean(axis=0)
    )


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_trial_is_a_search_that_spends_exactly_the_budget(name):
    curves = run_trial(Conditions(4, 10, 205, runs=1, seed=3), Trial(name, "sphere", shifted=False))
    rng, sphere = np.random.default_rng([3, 0]).spawn(1)[0], PROBLEMS["sphere"]
    result = minimize(
        sphere.function,
        sphere.bounds(4),
        name,
        population=10,
        max_evaluations=205,
        vectorized=True,
        random_state=rng,
    )
    assert (result.nfev, result.fun) == (205, curves[0, -1])


def test_results_depend_on_neither_the_workers_nor_the_rivals(folder, tmp_path):
    benchmark(tmp_path, **SMALL | {"jobs": 2, "optimizers": ["cuckoo"], "functions": ["quartic"]})
    alone, together = (
        read(f)["forms"]["shifted"]["functions"]["quartic"]["cuckoo"] for f in (tmp_path, folder)
    )
    assert alone == together
    assert len(set(alone["finals"])) == 4


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("function", "dimensions"), [("F8", 2), ("F2", 2000)])
def test_one_run_of_one_function_gives_a_page_even_if_the_cost_overflows(tmp_path, function, dimensions):
    benchmark(
        tmp_path, **SMALL | {"functions": [function], "dimensions": dimensions, "evaluations": 10, "runs": 1}
    )
    assert read(tmp_path)["forms"]["centred"]["friedman"] is None
    assert "<svg" in (tmp_path / "report.html").read_text()


def test_finished_results_are_not_replaced_unasked(folder):
    with pytest.raises(InputError, match="--overwrite"):
        benchmark(folder, **SMALL)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizers": ["wolf"]}, "Choose from: gwo"),
        ({"functions": ["F14"]}, "Choose from: sphere"),
        ({"population": 2}, "--population .* at least 3"),
        ({"evaluations": 5}, "--evaluations"),
        ({"dimensions": 1}, "--dimensions"),
        ({"runs": 0}, "--runs"),
        ({"seed": -1}, "--seed"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        benchmark(tmp_path / "out", **SMALL | options)
    assert not (tmp_path / "out").exists()
