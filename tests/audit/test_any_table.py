import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmdx.errors import InputError

NAMES = ["age", "patient_id", "id", "glucose", "time", "OS", "stage", "site", "x (1=a, 2=b, 9=unknown)", "zq"]
KINDS = [
    lambda rng, rows: rng.normal(50, 9, rows).round(rng.integers(3)),
    lambda rng, rows: rng.integers(0, rng.choice([1, 2, 5, 30, 10**17]), rows),
    lambda rng, rows: np.arange(rows) // rng.integers(1, 5),
    lambda rng, rows: rng.choice([0, 0, 0, 1, -9, 999, 1e99, 1e-99], rows),
    lambda rng, rows: [f"{number}_{rng.choice(['OD', 'OS'])}" for number in rng.integers(rows, size=rows)],
    lambda rng, rows: rng.choice(["a", "b", "-", "12", "unknown"], rows),
]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=60)
@given(seed=st.integers(0, 10**6))
def test_inspect_and_a_study_agree_on_any_table(inspect, load, seed):
    rng = np.random.default_rng(seed)
    rows, names = rng.choice([1, 3, 12, 45, 130]), rng.permutation(NAMES)[: rng.integers(1, 7)].tolist()
    table = pd.DataFrame({name: KINDS[rng.integers(len(KINDS))](rng, rows) for name in names})
    table = table.mask(rng.random(table.shape) < rng.choice([0, 0, 0.1, 0.6, 1], len(names)))
    outcome = rng.integers(rng.integers(2, 5), size=rows)
    table["ill"] = np.sort(outcome) if rng.random() < 0.5 else outcome
    options = {"group": names[0]} if rng.random() < 0.3 else {}

    result = inspect(table, **options)
    assert msgspec.json.encode(result)
    assert all(finding.text() for finding in result.findings)
    if not result.ready:
        with pytest.raises(InputError):
            load(table, **options)
        return
    dataset = load(table, **options)
    assert dataset.schema.names == tuple(column.name for column in result.columns if column.role == "feature")
    assert len(set(dataset.patients)) == result.patients
    if dataset.groups is not None:
        assert len(set(zip(dataset.patients, dataset.groups, strict=True))) == result.patients
