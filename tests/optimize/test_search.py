"""The loop's own rules: ties, budgets, seeds and bad input."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import OptimizeResult

from swarmdx.errors import InputError
from swarmdx.optimize import (
    APSO,
    EWOA,
    GA,
    GWO,
    PSO,
    Batch,
    Bee,
    Cuckoo,
    Firefly,
    Optimizer,
    Search,
    minimize,
)

BOX = [(-5, 5)] * 3


def sphere(x):
    return (x**2).sum(axis=-1)


@pytest.mark.parametrize("arrivals", list(permutations([(0.3, 100), (0.1 + 0.2, 1), (0.3, 10), (0.4, 0)])))
@pytest.mark.parametrize("population", [1, 2, 4])
def test_the_smaller_tie_value_wins_whatever_the_order(arrivals, population):
    search = Search(BOX, "random", population=population, iterations=None, max_evaluations=4)
    for batch in np.reshape(arrivals, (-1, population, 2)):
        search.tell(*batch.T)
    assert arrivals[search.best_index] == (0.1 + 0.2, 1)
    assert search.best_cost == 0.3


def test_without_ties_the_tiniest_gain_counts_and_an_equal_cost_does_not():
    search = Search(BOX, "random", population=1, iterations=2)
    for cost in (2e-300, 1e-300, 1e-300):
        search.tell([cost])
    assert search.best_index == 1


@given(st.lists(st.tuples(st.sampled_from([0.0, 0.5, 1.0, np.inf]), st.integers(0, 2)), min_size=1))
def test_batches_rank_as_python_sorts_pairs(pairs):
    costs, ties = np.transpose(pairs)
    batch = Batch(np.zeros((len(pairs), 1)), costs + 1e-13 * np.sin(np.arange(len(pairs))), ties)
    assert batch.order().tolist() == sorted(range(len(pairs)), key=pairs.__getitem__)
    assert batch.standing().tolist() == [sorted(set(pairs)).index(pair) for pair in pairs]


def test_the_result_is_scipys():
    result = minimize(sphere, BOX, random_state=0, vectorized=True)
    assert isinstance(result, OptimizeResult)
    assert (result.nit, result.nfev) == (500, 30 * 501)
    assert result.fun < 1e-12


@pytest.mark.parametrize(
    ("name", "expected"), [("gwo", 10 * 6), ("cuckoo", 10 + 20 * 5), ("bee", 5 + 10 * 5)]
)
def test_evaluations_are_counted(name, expected):
    assert minimize(sphere, BOX, name, population=10, iterations=5, random_state=0).nfev == expected


@pytest.mark.parametrize("iterations", [None, 1000])
def test_the_schedule_is_fitted_to_the_budget(iterations):
    common = {"optimizer": "gwo", "population": 10, "random_state": 0}
    budgeted = minimize(sphere, BOX, iterations=iterations, max_evaluations=210, **common)
    assert (budgeted.history == minimize(sphere, BOX, iterations=20, **common).history).all()


def test_patience_counts_from_the_last_gain():
    search = Search(BOX, "random", population=1, iterations=50, patience=2)
    for cost in (5, 5, 4, 4, 4):
        search.tell([cost])
    assert search.done


@pytest.mark.parametrize("seed", [int, np.random.default_rng, np.random.RandomState, np.random.SeedSequence])
def test_every_kind_of_seed_repeats(seed):
    first, again, other = (minimize(sphere, BOX, iterations=2, random_state=seed(n)).fun for n in (1, 1, 2))
    assert first == again != other


def test_a_cost_may_be_an_array_of_one_number():
    assert minimize(lambda x: (x - 2) ** 2, [(0, 5)], iterations=60, random_state=0).x == pytest.approx(
        2, abs=1e-3
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": [(0, 1), (5, 2)]}, r"parameter 2 are \(5, 2\)"),
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": [(0, None)]}, "finite"),
        ({"bounds": [(-1e308, 1e308)]}, "finite"),
        ({"bounds": (0, 1)}, "pairs"),
        ({"bounds": []}, "pairs"),
        ({"bounds": [(0, 1), (0,)]}, "pairs"),
        ({"optimizer": "wolf"}, "'wolf'. Choose from: gwo, woa"),
        ({"optimizer": GWO}, r"write GWO\(\)"),
        ({"population": 2.5}, "whole number"),
        ({"iterations": -1}, "iterations"),
        ({"max_evaluations": 0}, "max_evaluations"),
        ({"patience": 0}, "patience"),
        ({"random_state": -1}, "seed"),
        ({"start": [[0, 0]]}, "3 finite numbers"),
        ({"start": [[0, 0, np.nan]]}, "3 finite numbers"),
        ({"f": lambda x: x}, "one cost for each of 30 points"),
        ({"f": lambda x: "low"}, "must be a number"),
        ({"f": np.sum, "vectorized": True}, "one cost for each of 30 points"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        minimize(**({"f": sphere, "bounds": BOX} | options))


@pytest.mark.parametrize(
    ("rule", "setting", "value"),
    [
        (GWO, "leaders", "best"),
        (PSO, "w", np.nan),
        (APSO, "c1", -1),
        (EWOA, "migration", 2),
        (GA, "bits", 64),
        (Cuckoo, "beta", 0),
        (Bee, "limit", 1.5),
        (Firefly, "alpha", "high"),
    ],
)
def test_a_bad_setting_is_refused_with_its_value(rule, setting, value):
    with pytest.raises(InputError, match=repr(value)):
        rule(**{setting: value})


def test_misuse_of_ask_and_tell_is_explained():
    with pytest.raises(InputError, match="never end"):
        Search(BOX, "pso", population=2, iterations=None)
    search = Search(BOX, "pso", population=2, iterations=1)
    with pytest.raises(InputError, match="before the first tell"):
        _ = search.best_x
    search.tell([1, 2])
    with pytest.raises(InputError, match="every batch"):
        search.tell([1, 2], ties=[0, 0])
    search.tell([1, 2])
    with pytest.raises(InputError, match="finished"):
        search.ask()


def test_a_rule_that_proposes_the_wrong_shape_is_named():
    @dataclass(frozen=True)
    class Flat(Optimizer):
        def moves(self, swarm, first):
            for _ in swarm.schedule():
                yield swarm.best_x

    with pytest.raises(InputError, match=r"Flat proposed an array of shape \(3,\)"):
        minimize(sphere, BOX, Flat())


@pytest.mark.parametrize("batches", [[5, 5], [5], [2]], ids=["twice", "as-declared", "less"])
def test_a_budget_takes_a_rule_through_its_whole_schedule_whatever_it_spends(batches):
    shares = []

    class Spender(Optimizer):
        def moves(self, swarm, first):
            for u in swarm.schedule():
                shares.append(u)
                for size in batches:
                    yield swarm.uniform(size)

    assert minimize(sphere, BOX, Spender(), population=5, max_evaluations=505).nfev == 505
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, pytest.approx(0.98, abs=0.011))
