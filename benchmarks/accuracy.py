"""The default method against four scikit-learn rivals, on the same outer folds of eleven tables.

Usage: python benchmarks/accuracy.py [CACHE_FOLDER]. The folder keeps the rivals' results between runs.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tables import TABLES, dataset

from swarmdx.estimators.splits import stratified_folds
from swarmdx.model.encoding import fit_encoder
from swarmdx.model.recipe import Recipe
from swarmdx.model.training import train

NAMES = list(TABLES)[:11]


def rival_aucs(X, y, groups, schema, learn, test):
    encoder = fit_encoder(X[learn], schema, flag_blanks=True)
    X = StandardScaler().fit(encoder.transform(X[learn])).transform(encoder.transform(X))
    tuning = {
        "scoring": "roc_auc",
        "cv": stratified_folds(y[learn], None if groups is None else groups[learn], 3, 0),
    }
    svm_grid = {"C": [0.1, 1, 10, 100], "gamma": np.array([0.01, 0.1, 1, 10]) / X.shape[1]}
    rivals = {
        "logistic": GridSearchCV(LogisticRegression(max_iter=5000), {"C": np.logspace(-3, 3, 7)}, **tuning),
        "grid SVM": GridSearchCV(SVC(), svm_grid, **tuning),
        "forest": RandomForestClassifier(300, random_state=0),
        "boosting": HistGradientBoostingClassifier(random_state=0),
    }
    aucs = {}
    for name, rival in rivals.items():
        rival.fit(X[learn], y[learn])
        scores = rival.predict_proba(X[test])[:, 1] if name == "forest" else rival.decision_function(X[test])
        aucs[name] = roc_auc_score(y[test], scores)
    return aucs


def our_risks(X, y, groups, schema, learn, test):
    trained = train(
        X[learn], y[learn], None if groups is None else groups[learn], schema, ("no", "yes"), Recipe(), 0
    )
    return trained.model.probabilities(X[test][:, trained.columns])[:, 1]


def one_table(name, rivals):
    data = dataset(name)
    splits = [split for repeat in range(3) for split in stratified_folds(data.y, data.groups, 5, repeat)]
    ours, theirs = (
        Parallel(-1)(delayed(function)(data.X, data.y, data.groups, data.schema, *split) for split in splits)
        for function in (our_risks, rivals)
    )
    truths, risks = [data.y[test] for _, test in splits], np.concatenate(ours)
    line = LogisticRegression(C=np.inf).fit(np.log(risks / (1 - risks))[:, None], np.concatenate(truths))
    auto = np.mean([roc_auc_score(*pair) for pair in zip(truths, ours, strict=True)])
    return {"auto": auto, **pd.DataFrame(theirs).mean(), "slope": line.coef_.item()}


def main():
    rivals = Memory(sys.argv[1] if sys.argv[1:] else None, verbose=0).cache(rival_aucs)
    table = pd.DataFrame({name: one_table(name, rivals) for name in NAMES}).T
    aucs = table.drop(columns="slope")
    others = aucs.drop(columns="auto")
    print(table.round(3).to_string(), "", aucs.mean().round(4).to_string(), "", sep="\n")
    print(f"Lead over the best rival's mean: {aucs['auto'].mean() - others.mean().max():+.4f} (target +0.01)")
    print(f"Worst gap to a table's best: {(aucs['auto'] - others.max(axis=1)).min():+.4f} (target -0.015)")
    print(f"Median calibration slope: {table['slope'].median():.2f} (target 0.85 to 1.15)")


if __name__ == "__main__":
    main()
