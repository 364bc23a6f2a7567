from functools import partial

import numpy as np
import pandas as pd
import pytest

from swarmdx import study


@pytest.fixture(scope="session")
def quick_study():
    return partial(study, target="ill", method="logistic", folds=3, repeats=1, jobs=1)


@pytest.fixture(scope="session")
def clinic():
    """Makes a table of separate patients from three sites."""

    def make(n=240, seed=0, first_id=1000):
        rng = np.random.default_rng(seed)
        ill = (rng.permutation(n) < 0.4 * n).astype(int)
        columns = {
            "patient_id": [f"P{number}" for number in first_id + rng.permutation(n)],
            "marker": rng.normal(1.3 * ill).round(3),
            "age": rng.normal(60 + 4 * ill, 10).round(1),
            "density": rng.normal(1.015, 0.004, n).round(3),
            "smoker": (rng.random(n) < 0.2 + 0.3 * ill).astype(int),
            "sex": rng.choice(["F", "M"], n),
            "score": rng.normal(10 - 2 * ill, 2).round(),
            "site": rng.choice(["A", "B", "C"], n),
            "admitted": np.datetime64("2022-01-01") + rng.integers(0, 1095, n),
        }
        return pd.DataFrame(columns).assign(ill=ill)

    return make
