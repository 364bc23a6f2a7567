"""Whole commands, as users run them, against version 0.1.0 from this repository's history."""

import io
import os
import subprocess
import tarfile
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from tables import table
from timing import Row, peak_megabytes, run_python, summary, timed

from swarmdx import load_model, study

RELEASE = "2646ea7"
ROOT = Path(__file__).parents[1]
_SCRATCH = TemporaryDirectory()
FOLDER = Path(_SCRATCH.name)


@cache
def versions():
    """The environment that runs each version, by the name of its folder for results."""
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(FOLDER / "release", filter="data")
    found = {"old": os.environ | {"PYTHONPATH": str(FOLDER / "release/src")}, "new": dict(os.environ)}
    for name, environment in found.items():  # compiles, and leaves a model
        swarmdx("demo", "--out", FOLDER / name / "demo", env=environment)
    return found


def swarmdx(*words, **process):
    return run_python("-m", "swarmdx", *words, **process)


def race(command, repeats=1):
    """Both versions' times for `command`, which gives a command's words from a version's folder."""
    return [
        timed(partial(swarmdx, *command(FOLDER / name), env=environment), repeats)[0]
        for name, environment in versions().items()
    ]


def row(what, old, new):
    return Row(
        what,
        old / new,
        f"{new:.2g} s against {old:.2g} s" if old < 10 else f"{new:.0f} s against {old:.0f} s",
    )


def saved(rows):
    rows.to_csv(FOLDER / "table.csv", index=False)
    return FOLDER / "table.csv"


def fitting(rows):
    words = ("fit", saved(rows), "--target", "y", *(("--group", "patient") if "patient" in rows else ()))
    return lambda folder: (*words, "--out", folder / "fit", "--overwrite")


def planted(rows, columns):
    """Noise, and an outcome that depends on the first four columns. The best possible AUC is about 0.94."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X[:, :4].sum(axis=1) + 0.5 * X[:, 0] * X[:, 1] + rng.normal(size=rows) > 0.5
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y.astype(int))


def fit():
    yield row("`demo`", *race(lambda folder: ("demo", "--out", folder / "demo"), 3))
    for name, repeats in (("Coimbra", 3), ("Heart", 3), ("DiaHealth", 1), ("CTG, 10 classes", 1)):
        rows = table(name)
        yield row(f"`fit` on {name} ({len(rows):,} rows)", *race(fitting(rows), repeats))
    yield row("`fit` on 5,000 by 30", *race(fitting(planted(5000, 30))))


def first_run():
    seconds = []
    for name, environment in versions().items():
        uncompiled = environment | {"NUMBA_CACHE_DIR": str(FOLDER / name / "empty cache")}
        seconds.append(timed(partial(swarmdx, "demo", "--out", FOLDER / name / "first", env=uncompiled))[0])
    yield row("The first `demo` after installing", *seconds)
    yield row("`--help`", *race(lambda _: ["--help"], 7))


def prediction():
    versions()
    patients = pd.read_csv(FOLDER / "new/demo/wisconsin.csv")
    for count, flags in ((569, ()), (100_000, ()), (569, ("--explain",))):
        path = saved(patients.sample(count, replace=count > len(patients), random_state=0))
        seconds = race(lambda folder, words=(path, *flags): ("predict", folder / "demo", *words), 3)
        yield row(f"`{' '.join(['predict', *flags])}` on {count:,} rows", *seconds)


def scale(shapes=((200, 20_000), (100_000, 30))):
    for shape in shapes:
        command, figures = fitting(planted(*shape)), []
        for name, environment in versions().items():
            run = partial(peak_megabytes, "-m", "swarmdx", *command(FOLDER / name), env=environment)
            figures.append((*timed(run), load_model(FOLDER / name / "fit").metrics["auc"]["value"]))
        old, new = ("{:.0f} s, {:,.0f} MB, AUC {:.3f}".format(*each) for each in figures)
        yield Row(
            "`fit` on {:,} by {:,}".format(*shape), figures[0][0] / figures[1][0], f"{new}, against {old}"
        )


def million():
    yield from scale([(1_000_000, 30)])


def core_ratio(name):
    (one, alone), (two, together) = (timed(partial(study, table(name), "y", jobs=jobs)) for jobs in (1, 2))
    assert alone.predictions.equals(together.predictions)
    return one / two


def cores():
    core_ratio("Coimbra")  # loads the compiled code
    yield summary(
        "`study` on 2 cores against 1", {name: core_ratio(name) for name in ("Coimbra", "Pima", "DiaHealth")}
    )
