"""Which optimiser should `auto`, `SwarmSVC` and `SwarmSelector` use? Each is tried at its usual budget.

Usage: python benchmarks/default_optimizers.py [auto] [svc] [selector]. It takes about ten processor minutes,
for which the panel's tables are cut to 300 rows.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from tables import PANEL, table
from threadpoolctl import threadpool_limits

from swarmdx import SwarmSelector, SwarmSVC, compare
from swarmdx.optimize import OPTIMIZERS
from swarmdx.stats.ranks import rank

ROWS, FOLDS = 300, 3
# The other five have up to thousands of columns, on which the selector is slow.
SELECTOR_PANEL = [name for name in PANEL if name not in ("DBCD", "DLBCL", "NSBCD", "chop", "vdv")]
AUTO_DEFAULT, AUTO_BUDGET = "pso", 56
FEW = ("pso", "gwo", "ewoa", "de", "lshade", "ga", "random")


def cut(name):
    """A table of at most ROWS, with up to half of them from its rarer class so that the AUC is steady."""
    whole = table(name).sample(frac=1, random_state=0)
    return whole.loc[whole.groupby("y").cumcount().sort_values(kind="stable").index[:ROWS]]


def splits(name):
    """Training and test arrays for each fold, filled and scaled from the training rows."""
    rows = cut(name)
    features = pd.get_dummies(rows.drop(columns=["y", "patient"], errors="ignore"), drop_first=True).astype(
        float
    )
    y = rows["y"].to_numpy()
    for train, test in StratifiedGroupKFold(FOLDS).split(features, y, rows.get("patient", rows.index)):
        X = features.fillna(features.iloc[train].median()).fillna(0).to_numpy()
        X = StandardScaler().fit(X[train]).transform(X)
        yield X[train], y[train], X[test], y[test]


def at_its_budget(estimator, optimizer, seed):
    budget = estimator.population * (estimator.iterations + 1)
    return clone(estimator).set_params(
        optimizer=optimizer, iterations=None, max_evaluations=budget, random_state=seed, n_jobs=1
    )


def tuned_svm(optimizer, seed, X, y, X_test):
    search = at_its_budget(SwarmSVC(), optimizer, seed).fit(X, y)
    return search.decision_function(X_test), search.best_score_


def chosen_features(optimizer, seed, X, y, X_test):
    search = at_its_budget(SwarmSelector(), optimizer, seed).fit(X, y)
    model = KNeighborsClassifier().fit(search.transform(X), y)
    return model.predict_proba(search.transform(X_test))[:, 1], 1 - search.best_fitness_


def estimator_scores(search, optimizers, names=PANEL):
    """(tables, optimisers, 2): the held-out AUC, and the search's own score."""
    scores = np.zeros((len(names), len(optimizers), 2))
    for row, name in enumerate(names):
        for seed, (X, y, X_test, y_test) in enumerate(splits(name)):
            for column, optimizer in enumerate(optimizers):
                held_out, fitness = search(optimizer, seed, X, y, X_test)
                scores[row, column] += np.array([roc_auc_score(y_test, held_out), fitness]) / FOLDS
    return scores


def auto_scores(optimizers):
    """The same for `auto`, from `compare` itself."""
    tables = [
        cut(name).drop(columns="fac_sfdm2", errors="ignore") for name in PANEL
    ]  # recorded after the outcome
    found = compare(tables, "y", optimizers=optimizers, evaluations=AUTO_BUDGET, folds=FOLDS, repeats=1)
    rows = [
        [each.contenders[f"auto + {name}"] for name in optimizers] for each in found.result.tables.values()
    ]
    return np.array([[(each.metrics.auc.value, each.search.fitness.mean) for each in row] for row in rows])


def report(title, default, optimizers, scores):
    by_auc, by_fitness = (rank(-scores[..., index].round(12), optimizers) for index in (0, 1))
    against = {
        ({pair.first, pair.second} - {default}).pop(): pair.p
        for pair in by_auc.pairs
        if default in (pair.first, pair.second)
    }
    print(f"\n{title}, whose default is {default}. Friedman's p for the AUC: {by_auc.friedman.p:.3f}\n")
    print("| Optimiser | Mean AUC | AUC rank | p against the default | Fitness rank |\n|---|--:|--:|--:|--:|")
    for name, auc in zip(optimizers, scores[..., 0].mean(axis=0), strict=True):
        p = f"{against[name]:.3f}" if name in against else ""
        auc_rank, fitness_rank = by_auc.mean_ranks[name], by_fitness.mean_ranks[name]
        print(f"| {name} | {auc:.4f} | {auc_rank:.1f} | {p} | {fitness_rank:.1f} |", flush=True)


if __name__ == "__main__":
    wanted = sys.argv[1:] or ("auto", "svc", "selector")
    with threadpool_limits(1):
        if "auto" in wanted:
            report("auto", AUTO_DEFAULT, FEW, auto_scores(FEW))
        if "svc" in wanted:
            report(
                "SwarmSVC", SwarmSVC().optimizer, [*OPTIMIZERS], estimator_scores(tuned_svm, [*OPTIMIZERS])
            )
        if "selector" in wanted:
            report(
                "SwarmSelector",
                SwarmSelector().optimizer,
                FEW,
                estimator_scores(chosen_features, FEW, SELECTOR_PANEL),
            )
