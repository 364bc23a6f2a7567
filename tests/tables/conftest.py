import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def clinic(rng):
    """200 generated patients with a yes/no outcome called `ill`."""
    ill = rng.random(200) < 0.4
    return pd.DataFrame(
        {
            "age": rng.integers(20, 90, 200),
            "sex": rng.choice(["female", "male"], 200),
            "glucose": rng.normal(100 + 20 * ill, 15).round(1),
            "ill": np.where(ill, "yes", "no"),
        }
    )


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
