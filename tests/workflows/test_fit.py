import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from swarmdx import InputError, load_model, study
from swarmdx.validation.plan import Plan
from swarmdx.workflows.fit import demo

METRICS = {
    *[
        "auc",
        "accuracy",
        "sensitivity",
        "specificity",
        "ppv",
        "npv",
        "f1",
        "youden",
        "brier",
        "calibration_slope",
    ]
}


def patients(n=120, labels=("no", "yes")):
    rng = np.random.default_rng(0)
    y = rng.permutation(n) % len(labels)
    table = pd.DataFrame(rng.normal(size=(n, 5)), columns=["marker", "age", "a", "b", "c"])
    table["marker"] += 1.8 * y
    return table.assign(sex=rng.choice(["F", "M"], n), ill=np.array(labels)[y])


def test_the_demo_writes_the_documented_folder(tmp_path):
    summary = demo(tmp_path, Plan())
    results = json.loads((tmp_path / "results.json").read_text(), parse_constant=pytest.fail)
    assert {path.name for path in tmp_path.iterdir()} == {
        "report.html",
        "results.json",
        "model.swarmdx",
        "predictions.csv",
        "figures",
        "tables",
        "wisconsin.csv",
    }
    assert results["format"] == 1
    assert {"rows": 569, "positive": "malignant", "left_out": {}, "group": None}.items() <= results[
        "data"
    ].items()
    assert set(results["baselines"]) == {"logistic", "svm", "forest"}
    assert all(set(each) == METRICS for each in [results["metrics"], *results["baselines"].values()])
    assert results["metrics"]["auc"]["value"] >= 0.99
    assert f"AUC {results['metrics']['auc']['value']:.3f}" in " ".join(summary.split())

    rows = pd.read_csv(tmp_path / "predictions.csv")
    assert list(rows) == ["row", "repeat", "fold", "outcome", "probability", "prediction"]
    assert rows["row"].tolist() == list(range(1, 570)) * 3
    aucs = [
        roc_auc_score(fold["outcome"], fold["probability"]) for _, fold in rows.groupby(["repeat", "fold"])
    ]
    assert results["metrics"]["auc"]["value"] == pytest.approx(np.mean(aucs))

    model = load_model(tmp_path / "model.swarmdx")
    assert (model.metrics, model.threshold) == (results["metrics"], results["model"]["threshold"])
    assert len(model.predict(tmp_path / "wisconsin.csv")) == 569


def test_the_demo_replaces_its_own_results_and_nobody_elses(tmp_path):
    quick = Plan(folds=2, repeats=1)
    assert demo(tmp_path, quick) == demo(tmp_path, quick)
    study(patients(), "ill", folds=2, repeats=1).save(tmp_path, overwrite=True)
    with pytest.raises(InputError, match="finished results"):
        demo(tmp_path, quick)


def test_several_classes(tmp_path):
    found = study(patients(labels=("mild", "none", "severe")), "ill", repeats=1)
    rows = found.predictions
    assert list(rows.filter(like="probability")) == [
        "probability_mild",
        "probability_none",
        "probability_severe",
    ]
    assert found.results["model"]["threshold"] is None
    recalls = np.mean(
        [recall_score(f["outcome"], f["prediction"], average=None) for _, f in rows.groupby("fold")], 0
    )
    assert [each["sensitivity"]["value"] for each in found.results["per_class"].values()] == pytest.approx(
        recalls
    )
    assert found.metrics["sensitivity"]["value"] == pytest.approx(recalls.mean())
    found.save(tmp_path)
    assert len(pd.read_csv(tmp_path / "tables/per_class.csv")) == 3 * len(METRICS)
    with pytest.raises(InputError, match="--prevalence needs two classes"):
        study(patients(labels=("mild", "none", "severe")), "ill", prevalence=0.1)


def test_a_small_panel_reports_sizes_frequencies_and_importance():
    results = study(patients(), "ill", max_features=3, keep="age", repeats=1).results
    assert [panel["size"] for panel in results["panels"]] == [1, 2, 3, 6]
    age_alone, with_marker = (panel["auc"]["value"] for panel in results["panels"][:2])
    assert age_alone < 0.65 < 0.8 < with_marker
    assert results["panels"][2]["auc"] == results["metrics"]["auc"]
    assert {"age": 1, "marker": 1}.items() <= results["selection"]["frequencies"].items()
    assert next(iter(results["importance"])) == "marker"


def test_prevalence_shifts_the_saved_model_and_not_the_validation():
    plain, shifted = (study(patients(), "ill", repeats=1, prevalence=p) for p in (None, 0.02))
    assert shifted.metrics == plain.metrics
    assert shifted.results["model"]["threshold"] == shifted.model.threshold < plain.model.threshold / 5
    sensitivity, specificity = (plain.metrics[name]["value"] for name in ("sensitivity", "specificity"))
    (row,) = [row for row in shifted.results["predictive_values"] if row["prevalence"] == 0.02]
    assert row["ppv"]["value"] == pytest.approx(
        0.02 * sensitivity / (0.02 * sensitivity + 0.98 * (1 - specificity))
    )


def test_subgroups_and_the_permutation_test():
    table = patients()
    found = study(table, "ill", drop="sex", subgroups="sex,2", permutations=4, folds=3, repeats=1)
    subgroups = found.results["subgroups"]
    assert [each["column"] for each in subgroups] == ["sex"] * 2 + ["age"] * 3
    women = found.predictions[table["sex"] == "F"]
    assert subgroups[0]["metrics"]["auc"]["value"] == pytest.approx(
        roc_auc_score(women["outcome"], women["probability"])
    )
    test = found.results["permutation_test"]
    assert np.mean(test["shuffled"]) == pytest.approx(0.5, abs=0.1)
    assert test["p"] == 1 / 5


def test_ids_are_not_subgroups():
    table = patients().assign(record=[f"MRN-{number}" for number in range(120)])
    with pytest.raises(InputError, match="'record' has 120 different values"):
        study(table, "ill", subgroups="record")


def test_saving_never_replaces_the_table(tmp_path):
    patients().to_csv(tmp_path / "predictions.csv", index=False)
    found = study(tmp_path / "predictions.csv", "ill", folds=2, repeats=1)
    with pytest.raises(InputError, match="is an input"):
        found.save(tmp_path, overwrite=True)
