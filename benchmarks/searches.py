"""Our searches against peers that do the same work, one thread each, checking that the answers agree."""

import os
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import optuna
from mealpy import GWO, PSO, WOA, FloatVar
from sklearn.feature_selection import RFECV
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from tables import standardised
from timing import Row, figure, run_python, summary, timed

from swarmdx import SVMRFE, SwarmSelector, SwarmSVC, minimize

FIVE = ("Coimbra", "Heart", "WDBC", "Pima", "CTG")
SEEDS = (0, 1, 2)


def problem(name, folds=5):
    X, y = standardised(name)
    return X, y, list(StratifiedKFold(folds, shuffle=True, random_state=0).split(X, y))


def liquid_seconds(X, y):
    """liquidSVM's time for a 10 by 10 grid over SwarmSVC's default ranges."""
    python = os.environ.get("LIQUIDSVM_PYTHON", Path(__file__).parents[1] / ".venv/liquidsvm/bin/python")
    grid = {"C": np.geomspace(0.1, 100, 10), "gamma": np.geomspace(0.01, 10, 10) / X.var(axis=0).sum()}
    with TemporaryDirectory() as folder:
        np.savez(Path(folder, "table.npz"), X=X, y=y, **grid)
        printed = run_python(
            Path(__file__).with_name("liquid_grid.py"), Path(folder, "table.npz"), python=python
        )
    return float(printed.split()[-1])


def liquidsvm():
    ratios = {"pso": {}, "random": {}}
    for name in (*FIVE, "CTG, 3 classes", "DiaHealth"):
        X, y, cv = problem(name)
        theirs = liquid_seconds(X, y)
        for optimizer, found in ratios.items():
            searches = [SwarmSVC(optimizer, iterations=9, cv=cv, random_state=seed) for seed in SEEDS]
            repeats = 3 if len(y) < 1000 else 1
            found[name] = theirs / np.mean(
                [timed(partial(search.fit, X, y), repeats)[0] for search in searches]
            )
    yield summary("`SwarmSVC` with PSO's candidates, against liquidSVM", ratios["pso"])
    yield summary("The same with random candidates", ratios["random"])


def svc_peers():
    if not find_spec("sklearnex"):
        return [SVC]
    from sklearnex.svm import SVC as IntelSVC

    return [SVC, partial(IntelSVC, n_jobs=1)]


def replay(search, make, X, y, cv):
    """The time that a peer takes over a search's distinct candidates. Scores may differ by a row or two."""

    def score(params):
        params = dict(params)
        columns = params.pop("mask", slice(None))
        return cross_val_score(make(**params), X[:, columns], y, cv=cv).mean()

    seconds, scores = timed(lambda: [score(params) for params in search.cv_results_["params"]])
    rows_apart = np.abs(scores - search.cv_results_["mean_test_score"]) * len(y)
    assert np.quantile(rows_apart, 0.95) < 2.5, f"scores differ by up to {rows_apart.max():.0f} rows"
    return seconds


def svc_ratio(name, peers, seeds, **settings):
    X, y, cv = problem(name)
    ours, theirs = 0, np.zeros(len(peers))
    for seed in seeds:
        seconds, search = timed(partial(SwarmSVC(cv=cv, random_state=seed, **settings).fit, X, y), 3)
        ours += seconds
        theirs += [replay(search, peer, X, y, cv) for peer in peers]
    return theirs.min() / ours


def svc():
    ratios = {name: svc_ratio(name, svc_peers(), SEEDS) for name in FIVE}
    yield summary("`SwarmSVC` against scikit-learn, or intelex where that is faster", ratios)
    others = {name: svc_ratio(name, [SVC], SEEDS[:1]) for name in ("CTG, 3 classes", "Hypothyroid", "Colon")}
    yield summary("The same on multi-class, rare-outcome and wide tables", others)


def svc_variants():
    wide = {"C_range": (0.001, 1500), "gamma_range": (0.001, 1000)}
    for what, settings in (
        ("Over the papers' wide ranges", wide),
        ("Joint search with features", {"select_features": True}),
    ):
        yield summary(what, {name: svc_ratio(name, [SVC], SEEDS[:1], **settings) for name in FIVE})


def time_to_score():
    """Each side runs until it is within 0.002 of the grid's best, over the grid's own ranges."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    against_grid, against_tpe = {}, {}
    for name in FIVE:
        X, y, cv = problem(name)
        grid = {"C": 2.0 ** np.arange(-5, 16, 2), "gamma": 2.0 ** np.arange(-15, 4, 2)}
        grid_seconds, found = timed(partial(GridSearchCV(SVC(), grid, cv=cv, refit=False).fit, X, y))
        race = (
            X,
            y,
            cv,
            {key: (values[0], values[-1]) for key, values in grid.items()},
            found.best_score_ - 0.002,
        )
        ours = np.median([swarm_seconds(*race, seed) for seed in range(9)])
        against_grid[name] = grid_seconds / ours
        against_tpe[name] = np.median([tpe_seconds(*race, seed) for seed in SEEDS]) / ours
    yield summary("Time to a 110-point grid's best score, against `GridSearchCV`", against_grid)
    yield summary("The same against Optuna's TPE", against_tpe)


def swarm_seconds(X, y, cv, ranges, goal, seed):
    """Whole default-sized searches, started afresh until one reaches the goal."""
    spent = 0
    for attempt in range(50):
        search = SwarmSVC(
            C_range=ranges["C"], gamma_range=ranges["gamma"], cv=cv, random_state=[seed, attempt]
        )
        if search.fit(X, y).best_score_ >= goal:
            needed = int(np.argmax(search.history_ >= goal))
            return spent + timed(partial(search.set_params(iterations=needed).fit, X, y))[0]
        spent += timed(partial(search.fit, X, y))[0]
    return np.inf


def tpe_seconds(X, y, cv, ranges, goal, seed):
    """A study that has not got there in 300 trials is charged only for those."""

    def objective(trial):
        params = {key: trial.suggest_float(key, *ends, log=True) for key, ends in ranges.items()}
        score = cross_val_score(SVC(**params), X, y, cv=cv).mean()
        if score >= goal:
            trial.study.stop()
        return score

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    return timed(partial(study.optimize, objective, n_trials=300))[0]


def selector():
    for name in ("WDBC", "CTG"):
        X, y, cv = problem(name, folds=10)
        # CTG holds whole numbers. Jitter breaks their ties, which scikit-learn orders by no fixed rule.
        X = X + np.random.default_rng(0).normal(scale=0.01, size=X.shape) * (name == "CTG")
        seconds, search = timed(partial(SwarmSelector(cv=cv, random_state=0).fit, X, y), 3)
        masks = len(search.cv_results_["params"])
        ratio = replay(search, KNeighborsClassifier, X, y, cv) / seconds
        yield Row(f"`SwarmSelector` with kNN on {name}", ratio, f"{masks:,} distinct masks")


def elimination():
    ratios = {}
    for name in ("WDBC", "Colon"):
        X, y, cv = problem(name)
        our_seconds, ours = timed(partial(SVMRFE(cv=cv).fit, X, y), 3)
        seconds, theirs = timed(partial(RFECV(SVC(kernel="linear"), cv=cv).fit, X, y))
        apart = ours.cv_results_["mean_test_score"] - theirs.cv_results_["mean_test_score"]
        assert np.abs(apart).mean() * len(y) < 1
        ratios[name] = seconds / our_seconds
    yield summary("`SVMRFE` against `RFECV`", ratios)


def decisions():
    X, y = standardised("Pima")
    new = np.random.default_rng(0).normal(size=(100_000, X.shape[1]))
    ours = SwarmSVC(random_state=0).fit(X, y)
    theirs = SVC(**ours.best_params_).fit(X, y)
    (fast, values), (slow, expected) = (
        timed(partial(model.decision_function, new), 3) for model in (ours, theirs)
    )
    assert np.abs(values - expected).max() < 0.05
    yield Row("A fitted `SwarmSVC` on 100,000 rows, against `SVC`", slow / fast)


def optimisers():
    ratios, bounds = {}, [(-100, 100)] * 30
    sphere = {
        "obj_func": lambda x: x @ x,
        "bounds": FloatVar([-100] * 30, [100] * 30),
        "minmax": "min",
        "log_to": None,
    }
    for name, peer in {"gwo": GWO.OriginalGWO, "woa": WOA.OriginalWOA, "pso": PSO.OriginalPSO}.items():
        settings = {
            "optimizer": name,
            "population": 50,
            "iterations": 500,
            "vectorized": True,
            "random_state": 0,
        }
        seconds, ours = timed(partial(minimize, lambda X: np.einsum("ij,ij->i", X, X), bounds, **settings), 5)
        assert ours.fun < 1e-3
        ratios[name] = timed(partial(peer(epoch=500, pop_size=50).solve, sphere, seed=0), 3)[0] / seconds
    detail = ", ".join(f"{name} {figure(ratio)}" for name, ratio in ratios.items())
    yield Row("`minimize` against mealpy, the slowest of three", min(ratios.values()), detail)
