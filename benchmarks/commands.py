"""Whole studies, commands and predictions, as users run them."""

from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from mealpy import GWO, FloatVar
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from tables import FOLDER, TABLES, standardised
from timing import Row, peak_megabytes, run_python, summary, timed

from swarmdx import SwarmSVC, load_model, study


@cache
def mealpy_seconds():
    """One un-nested GWO search, 30 by 50, around `cross_val_score` on WDBC."""
    X, y = standardised("WDBC")

    def accuracy(logs):
        return cross_val_score(SVC(C=10 ** logs[0], gamma=10 ** logs[1]), X, y, cv=5).mean()

    bounds = FloatVar(np.log10([0.1, 0.01 / 30]), np.log10([100, 10 / 30]))
    problem = {"obj_func": accuracy, "bounds": bounds, "minmax": "max", "log_to": None}
    return timed(partial(GWO.OriginalGWO(epoch=50, pop_size=30).solve, problem, seed=0))[0]


def demo():
    with TemporaryDirectory() as folder:
        seconds, _ = timed(partial(run_python, "-m", "swarmdx", "demo", "--out", folder), 3)
    detail = f"{seconds:.1f} s against {mealpy_seconds():.1f} s"
    yield Row(
        "The whole `swarmdx demo`, against one un-nested mealpy search", mealpy_seconds() / seconds, 3, detail
    )


def start_up():
    ours, theirs = (
        timed(partial(run_python, *words), 7)[0]
        for words in (("-m", "swarmdx", "--help"), ("-c", "import sklearn"))
    )
    yield Row("`swarmdx --help`, against importing scikit-learn", theirs / ours, 3, f"{ours:.2f} s")


def shared_study(name, **options):
    file, reading = TABLES[name]
    return study(FOLDER / file, **reading, **options)


def core_ratio(name, repeats):
    (one, alone), (two, together) = (timed(partial(shared_study, name, jobs=n), repeats) for n in (1, 2))
    assert alone.predictions.equals(together.predictions)
    return one / two


def cores():
    shared_study("Coimbra")  # loads the compiled code
    larger = {name: core_ratio(name, 1) for name in ("CTG", "Hypothyroid", "DiaHealth")}
    small = {name: core_ratio(name, 3) for name in ("Coimbra", "WDBC", "Pima")}
    yield summary("`study` on 2 cores against 1, over 2,000 rows", larger, 1.7)
    yield summary("The same, under 1,000 rows", small, 1.7)


def prediction():
    X, y = standardised("Pima")
    new = np.random.default_rng(0).normal(size=(100_000, X.shape[1]))
    ours = SwarmSVC(random_state=0).fit(X, y)
    theirs = SVC(**ours.best_params_).fit(X, y)
    (fast, values), (slow, expected) = (
        timed(partial(model.decision_function, new), 3) for model in (ours, theirs)
    )
    assert np.abs(values - expected).max() < 0.05
    yield Row("`SwarmSVC` on 100,000 rows, against `SVC`", slow / fast, 5)

    # The whole model, reading and checking included, against only the kernel sums of as many support vectors.
    table = pd.DataFrame(X).add_prefix("x")
    model = study(table.assign(y=y), "y", folds=2, repeats=1).model
    vectors = np.vstack([member.machine.vectors for member in model.members])
    peer = SVC(C=1e-6, gamma=0.1).fit(vectors, np.arange(len(vectors)) % 2)
    rows = table.sample(100_000, replace=True, random_state=0)
    fast = timed(partial(model.predict_proba, rows), 3)[0]
    slow = timed(partial(peer.decision_function, np.resize(vectors, (len(rows), vectors.shape[1]))))[0]
    yield Row(
        "A saved model on 100,000 rows, against `SVC`", slow / fast, 5, f"{len(vectors):,} support vectors"
    )
    with TemporaryDirectory() as folder:
        paths = Path(folder, "model.swarmdx"), Path(folder, "new.csv")
        model.save(paths[0])
        rows.round(3).to_csv(paths[1], index=False)
        whole = timed(partial(run_python, "-m", "swarmdx", "predict", *paths), 3)[0]
    yield Row(
        "The whole `swarmdx predict` on those rows, against that call", slow / whole, None, f"{whole:.1f} s"
    )


def planted(rows, columns):
    """Noise, and an outcome that depends on the first four columns."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X[:, :4].sum(axis=1) + 0.5 * X[:, 0] * X[:, 1] + rng.normal(size=rows) > 0.5
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y.astype(int))


def scale():
    for rows, columns, target in (
        (500, 30, None),
        (5_000, 30, None),
        (50_000, 30, None),
        (100_000, 30, 1 / 8),
        (200, 20_000, 1 / 8),
    ):
        with TemporaryDirectory() as folder:
            table, out = Path(folder, "table.csv"), Path(folder, "out")
            planted(rows, columns).to_csv(table, index=False)
            seconds, peak = timed(
                partial(peak_megabytes, "-m", "swarmdx", "fit", table, "--target", "y", "--out", out)
            )
            auc = load_model(out).metrics["auc"]["value"]
        assert peak < 4096
        detail = f"{seconds:.0f} s, {peak:,.0f} MB, AUC {auc:.3f}"
        yield Row(
            f"`fit` on {rows:,} by {columns:,}, against that mealpy search",
            mealpy_seconds() / seconds,
            target,
            detail,
        )


def approximation():
    for name in ("DiaHealth", "Thyroid"):
        (fast, cut), (slow, exact) = (
            timed(partial(shared_study, name, exact=exact)) for exact in (False, True)
        )
        aucs = [found.metrics["auc"]["value"] for found in (cut, exact)]
        assert aucs[1] - aucs[0] <= 0.005
        yield Row(
            f"The default on {name}, against `--exact`",
            slow / fast,
            None,
            "AUC {:.4f} against {:.4f}".format(*aucs),
        )
