"""Whether the 95% interval holds the final model's true AUC, with the real pipeline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from swarmdx import study

PATIENTS, COLUMNS, POPULATION = 120, 9, 20_000
SEPARATIONS = (0, 0.75, 1.5, 2.5)  # the best possible AUCs are 0.50, 0.70, 0.86 and 0.96
STUDIES = 100  # at each separation


def draw(n, separation, rng):
    y = rng.permutation(n) < 0.4 * n
    X = rng.normal(size=(n, COLUMNS))
    X[:, :3] += separation / np.sqrt(3) * y[:, None]
    return pd.DataFrame(X).add_prefix("x").assign(ill=y.astype(int))


def covers(separation, seed):
    rng = np.random.default_rng([seed, round(100 * separation)])
    found = study(draw(PATIENTS, separation, rng), "ill", seed=seed)
    population = draw(POPULATION, separation, rng)
    risks = found.model.probabilities(population[list(found.model.features)].to_numpy())[:, 1]
    auc = found.metrics["auc"]
    return auc["low"] is not None and auc["low"] <= roc_auc_score(population["ill"], risks) <= auc["high"]


@pytest.mark.slow
def test_intervals_cover_the_true_auc():
    coverage = {each: np.mean([covers(each, seed) for seed in range(STUDIES)]).item() for each in SEPARATIONS}
    print(f"Coverage in {STUDIES} studies at each separation: {coverage}")
    assert np.mean(list(coverage.values())) >= 0.9
