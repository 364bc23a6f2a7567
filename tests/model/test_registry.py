import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import swarmdx
from swarmdx import InputError
from swarmdx.cli.main import main
from swarmdx.messages import message
from swarmdx.model import registry
from swarmdx.model.learners.base import KINDS
from swarmdx.model.registry import METHODS, Entry, check_method


def forget_the_toy():
    sys.modules.pop("toy_method", None)
    KINDS.pop("centroids", None)


def test_a_method_in_one_file_and_one_line_works_everywhere(clinic, tmp_path, monkeypatch, request):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    request.addfinalizer(forget_the_toy)
    monkeypatch.setitem(METHODS, "toy", Entry(message("Nearest mean"), "toy_method:METHOD"))  # the one line

    table, quick = tmp_path / "table.csv", {"folds": 3, "repeats": 1, "jobs": 1}
    clinic(120).to_csv(table, index=False)
    study = swarmdx.study(table, "y", method="toy", **quick)
    assert study.metrics["auc"]["value"] > 0.65
    study.save(tmp_path / "results")
    assert "compared with the class means" in (tmp_path / "results" / "report.html").read_text("utf-8")

    contenders = swarmdx.compare(table, "y", methods=["toy", "lasso"], **quick).results["contenders"]
    assert contenders["toy"]["metrics"]["auc"]["value"] == pytest.approx(study.metrics["auc"]["value"])

    forget_the_toy()  # as in a new process
    model, risks = tmp_path / "results" / "model.swarmdx", tmp_path / "risks.csv"
    assert not main(["predict", str(model), str(table), "--explain", "--out", str(risks)])
    np.testing.assert_allclose(
        pd.read_csv(risks)["probability"], study.model.predict_proba(table)[:, 1], atol=1e-5
    )

    forget_the_toy()
    monkeypatch.delitem(METHODS, "toy")
    with pytest.raises(InputError, match="'toy', which this swarmdx does not have"):
        swarmdx.load_model(model)


@pytest.mark.parametrize(
    ("method", "code"),
    [
        ("lasoo", "unknown-method"),
        (GaussianNB, "unknown-method"),
        ("xgboost", "method-not-saved"),
        (GaussianNB(), "method-not-saved"),
    ],
)
def test_what_cannot_be_saved_is_refused_with_the_choices(method, code):
    with pytest.raises(InputError, match="auto, logistic, lasso") as refusal:
        check_method(method, to_save=True)
    assert refusal.value.findings[0].code == code


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="pip install lightgbm"):
        check_method("lightgbm")


def test_the_registry_loads_no_method():
    script = "import sys, swarmdx.model.registry; print(*{'numpy', 'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
