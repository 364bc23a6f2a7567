import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from swarmdx import InputError, study
from swarmdx.model.recipe import METHODS, Recipe
from swarmdx.tables import TableOptions
from swarmdx.validation.baselines import TITLES
from swarmdx.validation.comparison import contenders
from swarmdx.validation.plan import Plan
from swarmdx.workflows.compare import compare

OPTIONS, PLAN = TableOptions(target="ill"), Plan(repeats=1)


@pytest.fixture
def ring():
    """Cases lie outside a circle, which no linear model can learn."""
    X = np.random.default_rng(0).normal(size=(160, 2))
    return pd.DataFrame(X, columns=["a", "b"]).assign(ill=((X**2).sum(axis=1) > 1.4).astype(int))


def test_random_search_is_always_a_contender_at_the_same_budget():
    assert list(contenders(Recipe(), (), ())) == [*METHODS, "auto + random"]
    recipes = contenders(Recipe(), ["gwo-svm"], ["pso", "random", "woa"])
    assert [recipe.optimizer for recipe in recipes.values()] == ["pso", "random", "woa"]
    assert {recipe.evaluations for recipe in recipes.values()} == {240}


def test_contenders_share_folds_with_each_other_and_with_fit(ring, tmp_path):
    recipe = Recipe(method="gwo-svm", evaluations=60)
    text = compare(ring, tmp_path, OPTIONS, recipe, PLAN, optimizers=["pso"], comparators=["tree"])
    results = json.loads((tmp_path / "results.json").read_text())
    each = results["contenders"]
    assert TITLES["tree"] in each
    assert each["gwo-svm + pso"]["evaluations"] == each["gwo-svm + random"]["evaluations"] == 60
    assert all(contender["seconds"] > 0 for contender in each.values())
    assert (
        each[TITLES["logistic"]]["metrics"] == study(ring, "ill", repeats=1).results["baselines"]["logistic"]
    )

    raw = [1 if pair["difference"]["p"] is None else pair["difference"]["p"] for pair in results["pairs"]]
    assert [pair["p_holm"] for pair in results["pairs"]] == pytest.approx(
        multipletests(raw, method="holm")[1]
    )
    assert list(each)[-1] == TITLES["logistic"]
    assert "No optimiser clearly beats random search" in text


@pytest.mark.parametrize("option", ["methods", "optimizers", "comparators"])
def test_an_unknown_contender_is_named_before_any_work(ring, tmp_path, option):
    with pytest.raises(InputError, match="wolf"):
        compare(ring, tmp_path / "out", OPTIONS, Recipe(), PLAN, **{option: ["wolf"]})
    assert not (tmp_path / "out").exists()
