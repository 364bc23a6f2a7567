"""Training a whole method on the rows given: prepare, search, calibrate, set the threshold."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from platform import python_version

import numpy as np

from swarmdx import __version__
from swarmdx.errors import InputError
from swarmdx.estimators.splits import stratified_folds, subsample, undersample
from swarmdx.model.background import synthetic_background
from swarmdx.model.calibration import calibrate
from swarmdx.model.encoding import Encoder, fit_encoder
from swarmdx.model.fitted import Member, Model
from swarmdx.model.methods import tune
from swarmdx.model.recipe import Recipe
from swarmdx.model.threshold import choose_threshold
from swarmdx.model.tuning import Lesson, SearchTrace, Tuned
from swarmdx.tables import Schema

# A model learns from at most this many rows, unless the recipe is exact.
LEARNING_ROWS = 10_000
_CALIBRATION_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    columns: np.ndarray  # of X: those that the model takes
    rows: np.ndarray  # of X: those that it learned from
    searches: list[SearchTrace]
    # Rows and their out-of-fold probabilities. The searches have seen these rows.
    inner: tuple[np.ndarray, np.ndarray]
    notes: list[str]


def train(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    schema: Schema,
    classes: tuple[str, ...],
    recipe: Recipe,
    seed: int,
    n_jobs: int | None = 1,
) -> Trained:
    """Nothing but these rows shapes the model, so it can be judged on any others."""
    if recipe.sensitivity is not None and len(classes) > 2:
        raise InputError(
            "--sensitivity needs two classes. Merge the labels with --positive, or leave it out."
        )
    rng, shares = np.random.default_rng(seed), np.bincount(y) / len(y)
    rows = np.arange(len(y)) if recipe.exact else subsample(y, LEARNING_ROWS, rng)
    encoder = fit_encoder(X[rows], schema, flag_blanks=recipe.method == "auto")
    groups = None if groups is None else groups[rows]
    features = np.cumsum(np.diff(encoder.sources, prepend=-1) != 0) - 1
    kept = np.isin(encoder.sources, recipe.keep)
    everyone = Lesson(encoder.transform(X[rows]), y[rows], groups, features, kept, recipe, seed, n_jobs)
    taught = undersample(everyone.y, rng) if recipe.undersample else np.arange(len(rows))
    lesson = everyone.on(taught)
    tuned = tune(lesson)

    scores = _out_of_fold_scores(tuned, everyone, taught)
    weights, sigmoids, sharpness, probabilities = calibrate(scores, everyone.y, shares)
    threshold = choose_threshold(probabilities, everyone.y, recipe.sensitivity)
    members = tuple(replace(member, weights=w) for member, w in zip(tuned.fit(lesson), weights, strict=True))
    columns, encoder, members = _used_only(encoder, members)
    schema = schema.subset(columns)
    background = synthetic_background(X[:, columns], schema, rng)
    model = Model(
        schema, classes, recipe.method, encoder, members, sigmoids, sharpness, threshold,
        tuple(shares.tolist()), background, versions=versions(),
    )  # fmt: skip
    typical = _representative(everyone.y, shares, rng)
    inner = (rows[typical], probabilities[typical])
    return Trained(model, columns, rows, tuned.searches, inner, _notes(len(y), len(rows), lesson, tuned))


def _out_of_fold_scores(tuned: Tuned, everyone: Lesson, taught: np.ndarray) -> np.ndarray:
    """(members, rows, pairs), from refits that did not see the row. Every row is scored, resampled or not."""
    rows, scores = [], []
    # Other folds than the search's, whose luck the tuned settings would share.
    for train, test in stratified_folds(everyone.y, everyone.groups, _CALIBRATION_FOLDS, everyone.seed + 1):
        lesson = everyone.on(np.intersect1d(train, taught, assume_unique=True))
        if np.bincount(lesson.y, minlength=everyone.y.max() + 1).min() == 0:
            raise InputError(
                "One class comes from too few separate patients to calibrate a model. "
                "Add patients, or merge that class with another."
            )
        rows.append(test)
        scores.append([member.scores(everyone.X[test]) for member in tuned.fit(lesson)])
    return np.concatenate(scores, axis=1)[:, np.argsort(np.concatenate(rows))]


def _representative(y: np.ndarray, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows thinned until the classes have their true shares."""
    chance = shares / np.bincount(y)
    keep = rng.random(len(y)) <= (chance / chance.max())[y] + 1e-9
    keep[np.unique(y, return_index=True)[1]] = True
    return np.flatnonzero(keep)


def _used_only(
    encoder: Encoder, members: tuple[Member, ...]
) -> tuple[np.ndarray, Encoder, tuple[Member, ...]]:
    """Cut away the columns that no member reads. Return the table's columns that remain."""
    used = np.unique(np.concatenate([member.columns for member in members]))
    columns, sources = np.unique(encoder.sources[used], return_inverse=True)
    members = tuple(replace(member, columns=used.searchsorted(member.columns)) for member in members)
    return columns, Encoder(sources, encoder.roles[used], encoder.fills[used]), members


def _notes(offered: int, learned: int, lesson: Lesson, tuned: Tuned) -> list[str]:
    notes = []
    if learned < offered:
        notes.append(
            f"To save time, the model and the baselines learned from {LEARNING_ROWS:,} of the training rows, "
            "drawn at random with rare classes kept whole. --exact uses them all."
        )
    if lesson.search_rows < len(lesson.y):
        notes.append(
            f"To save time, each search saw about {lesson.search_rows:,} of the training rows. "
            "--exact uses them all."
        )
    if not all(search.converged for search in tuned.searches):
        notes.append(
            "The SVM solver reached its cap on steps for some candidates, so their scores are approximate."
        )
    return notes


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "numba", "scikit-learn", "scipy", "pandas")}
    return {"swarmdx": __version__, "python": python_version(), **libraries}
