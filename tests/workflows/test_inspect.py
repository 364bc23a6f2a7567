import numpy as np
import pandas as pd
import pytest

from swarmdx.tables import TableOptions
from swarmdx.workflows.inspect import inspect_table


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    status = np.arange(60) % 2 + 1
    frame = pd.DataFrame(
        {"id": range(60), "bmi": rng.normal(25, 3, 60).round(1), "\x1b[31mward": status * 7, "status": status}
    )
    frame.loc[0, "bmi"] = 0
    frame.to_csv(tmp_path / "clinic.csv", sep=";", decimal=",", index=False)
    return tmp_path / "clinic.csv"


def test_it_shows_the_reading_and_every_problem_at_once(table):
    text = inspect_table(table, TableOptions(target="status"))
    for expected in (
        "60 rows, 4 columns",
        "semicolons",
        "decimal comma",
        "an identifier",
        "0 (1 row)",
        "--positive '2'",
        "copy of the outcome",
    ):
        assert expected in text
    assert "Ready" not in text
    assert "\x1b" not in text


def test_it_says_when_a_table_is_ready(table):
    assert "Give --target" in inspect_table(table, TableOptions())
    assert "Ready to fit, with 1 feature." in inspect_table(table, TableOptions(target=4, positive=2, drop=3))
