import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from swarmdx import InputError, load_model, study
from swarmdx.tables import TableOptions
from swarmdx.workflows.evaluate import evaluate


def cohort(n, seed, age=50, labels=("no", "yes")):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % len(labels)
    columns = {"marker": rng.normal(1.5 * y), "age": rng.normal(age, 10, n), "sex": rng.choice(["F", "M"], n)}
    return pd.DataFrame(columns).assign(ill=np.array(labels)[y])


def trained(table, folder):
    study(table, "ill", folds=3, repeats=1).model.save(folder / "model.swarmdx")
    return folder / "model.swarmdx"


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    return trained(cohort(150, 0), tmp_path_factory.mktemp("model"))


def run(model_path, table, out, **options):
    text = evaluate(model_path, table, out, TableOptions(), **options)
    return " ".join(text.split()), json.loads((out / "results.json").read_text())


def test_a_new_cohort_is_judged_and_its_differences_named(model_path, tmp_path):
    table = cohort(300, 1, age=65)
    table.loc[4, "ill"] = None
    text, results = run(model_path, table, tmp_path)
    table = table.dropna()
    case, risks = table["ill"] == "yes", np.asarray(load_model(model_path).predict_proba(table))[:, 1]
    assert results["metrics"]["auc"]["value"] == pytest.approx(roc_auc_score(case, risks))
    found = int(np.sum(risks[case] >= results["model"]["threshold"]))
    sensitivity = results["metrics"]["sensitivity"]
    assert (sensitivity["low"], sensitivity["high"]) == pytest.approx(
        tuple(binomtest(found, case.sum()).proportion_ci(method="wilson"))
    )
    assert pd.read_csv(tmp_path / "predictions.csv")["row"].tolist() == list(table.index + 1)
    assert results["cohort_shift"][0]["difference"] == pytest.approx(1.5, abs=0.25)
    assert "differs markedly from the training data in age." in text
    assert "not an external validation" not in text


def test_training_rows_are_recognised(model_path, tmp_path):
    text, results = run(model_path, pd.concat([cohort(150, 0)[:50], cohort(150, 1)]), tmp_path)
    assert results["shared_with_training"] == 0.25
    assert "not an external validation" in text


def test_a_wrong_prevalence_shows_as_miscalibration(model_path, tmp_path):
    _, results = run(model_path, cohort(1000, 1), tmp_path, prevalence=0.05)
    assert results["calibration_intercept"]["value"] == pytest.approx(np.log(19), abs=0.4)
    assert "too low" in (tmp_path / "report.html").read_text()


def test_one_class_is_refused(model_path, tmp_path):
    with pytest.raises(InputError, match="every outcome is 'yes'"):
        run(model_path, cohort(60, 1).assign(ill="yes"), tmp_path)


def test_a_class_absent_from_the_new_cohort_leaves_the_others_judged(tmp_path):
    model = trained(cohort(120, 0, labels=("a", "b", "c")), tmp_path)
    _, results = run(model, cohort(80, 1, labels=("a", "b")), tmp_path / "out")
    assert results["per_class"]["a"]["auc"]["value"] > 0.7
    assert results["per_class"]["c"]["auc"]["value"] is results["metrics"]["auc"]["value"] is None
