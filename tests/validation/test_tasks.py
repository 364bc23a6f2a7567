import operator

import pytest
from threadpoolctl import threadpool_info

from swarmdx.errors import InputError
from swarmdx.validation.plan import Plan
from swarmdx.validation.tasks import run_tasks


@pytest.mark.parametrize("options", [{"jobs": 1}, {"jobs": 2}, {"jobs": 2, "processes": True}])
def test_results_keep_their_order_and_progress_counts_up(options):
    seen = []
    results = run_tasks(
        operator.mul, range(20), shared=3, progress=lambda *state: seen.append(state), **options
    )
    assert results == list(range(0, 60, 3))
    assert seen == [(done, 20) for done in range(21)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_blas_has_one_thread(jobs):
    def blas_threads(shared, task):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    assert all(threads <= {1} for threads in run_tasks(blas_threads, range(2), jobs=jobs))


def test_a_tasks_error_reaches_the_caller():
    def refuse(shared, task):
        raise InputError("bad column")

    with pytest.raises(InputError, match="bad column"):
        run_tasks(refuse, range(4), jobs=2)


@pytest.mark.parametrize(
    "setting",
    [
        {"folds": 1},
        {"folds": 2.5},
        {"repeats": 0},
        {"seed": -1},
        {"jobs": 0},
        {"prevalence": 5},
        {"permutations": -1},
    ],
)
def test_a_bad_plan_names_the_option(setting):
    with pytest.raises(InputError, match=f"--{next(iter(setting))} is"):
        Plan(**setting)
