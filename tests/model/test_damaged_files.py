"""Fuzzing the model loader: a damaged file gives a message, or a model that still gives probabilities."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from swarmdx import DiagnosisClassifier, InputError, load_model

ODD_VALUES = [None, -1, 0, 10**6, 10**30, 0.5, float("nan"), "x", [], [[]], {}, True, [1, 2, 3]]


def places(data):
    """Every (container, key) inside plain data."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def damage(name, content, rng):
    if name.endswith(".json"):
        data = json.loads(content)
        found = list(places(data))
        container, key = found[rng.integers(len(found))]
        container[key] = ODD_VALUES[rng.integers(len(ODD_VALUES))]
        return json.dumps(data)
    if rng.random() < 0.3:
        at = rng.integers(len(content))
        return content[:at] + rng.bytes(2) + content[at + 2 :]
    array, stream = np.load(io.BytesIO(content)), io.BytesIO()
    forms = [
        array[:-1],
        array[:0],
        array.T,
        array[None],
        array - 9,
        array * 1000,
        array * np.nan,
        array.astype("U4"),
    ]
    np.save(stream, forms[rng.integers(len(forms))])
    return stream.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "classes"),
    [("auto", 2), ("gwo-svm", 3), ("bewoa-knn", 2), ("forest", 2), ("logistic", 2), ("score", 2)],
)
def test_no_damage_crashes_the_loader_or_the_model(tmp_path, method, classes):
    rng, path = np.random.default_rng(0), tmp_path / "model.swarmdx"
    y = np.arange(60) % classes
    X = pd.DataFrame({"a": rng.normal(y), "b": rng.normal(y), "c": rng.choice(["x", "y", "z"], 60)})
    DiagnosisClassifier(method, keep="c", random_state=0).fit(X, y).model_.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    manifest = next(name for name in parts if name.endswith(".json"))
    for _ in range(400):
        name = manifest if rng.random() < 0.5 else rng.choice(list(parts))
        with zipfile.ZipFile(path, "w") as archive:
            for each, content in (parts | {name: damage(name, parts[name], rng)}).items():
                archive.writestr(each, content)
        try:
            model = load_model(path)
            probabilities = model.predict_proba(X.head(3))
        except InputError:
            continue
        given = probabilities[~np.isnan(probabilities).all(axis=1)]  # a damaged rule may withhold a risk
        np.testing.assert_allclose(given.sum(axis=1), 1, atol=1e-6)
        assert len(model.predict(X.head(3))) == len(model.explain(X.head(3))) == 3
        assert model.prevalence_note
