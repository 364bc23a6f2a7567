"""Finding the few columns, among any number, whose joint effect chance cannot explain."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, expit

_MOST_STANDOUTS, _ROWS_FOR_EACH = 12, 5
_CANDIDATES, _STARTS = 500, 16
_LEAST_NOVELTY = 1e-3
_NEAR_MISS, _FURTHER_STEPS, _TRIED = 10.0, 2, 6
_RIDGE, _NEWTON_STEPS = 0.3, 7
_DENSE_COLUMNS = 200
_SIGNAL_TO_NOISE = np.array([0, 0.1, 0.3, 1, 3, 10])
# The prior deviation of their log-odds grows with the margin over chance, in chi-square for each row.
_SCALE_FOR_MARGIN, _MOST_SCALE = 8.0, 3.0


def chance_limit(tests: ArrayLike, outputs: int) -> np.ndarray:
    """A chi-square that the largest of so many tests on noise seldom reaches."""
    return chdtri(outputs, chdtrc(1, 2 * np.log(tests) + 2))


def unit_columns(X: np.ndarray) -> np.ndarray:
    """Centre the columns and bring them to length 1, in place. A constant one becomes 0."""
    X -= X.mean(axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->j", X, X))
    X /= np.where(lengths > 1e-3, lengths, np.inf)
    return X


def find_standouts(X: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A prior variance for each column's coefficient: 0 unless it stands out. Give `unit_columns`."""
    sizes = np.arange(1, max(min(_MOST_STANDOUTS, X.shape[1], len(X) // _ROWS_FOR_EACH), 1) + 1)
    # The extended BIC (Chen and Chen 2008): the toll for one more column falls as the subset grows.
    tolls = chance_limit(X.shape[1] / sizes * np.where(sizes == 1, np.e, 1), targets.shape[1])
    chosen, margin = _best_subset(X, targets, tolls)
    if margin > -_NEAR_MISS and X.shape[1] > _CANDIDATES:
        chosen, margin = _by_likelihood(X, targets > 0, tolls, chosen)
    if margin > 0 and X.shape[1] > _DENSE_COLUMNS:
        # Among genes, say, the best few may be no more than the lucky ones of many that move together.
        margin -= _dense_margin(X[:, :: X.shape[1] // _DENSE_COLUMNS], targets)
    variances = np.zeros(X.shape[1])
    if margin > 0:
        effects = np.square(np.linalg.lstsq(X[:, chosen], targets)[0]).sum(axis=1)
        shares = (effects / effects.sum() + 1 / len(chosen)) / 2
        variances[chosen] = shares * min(_SCALE_FOR_MARGIN * margin / len(X), _MOST_SCALE) ** 2
    return variances


def _best_subset(X: np.ndarray, targets: np.ndarray, tolls: np.ndarray) -> tuple[np.ndarray, float]:
    """The best columns for least squares, and their chi-square beyond the tolls."""
    candidates = np.argsort(-np.square(targets.T @ X).sum(axis=0), kind="stable")[:_CANDIDATES]
    X = X.take(candidates, axis=1)
    paths, gains = _forward_paths((X.T @ X).astype(float), (X.T @ targets).astype(float), len(tolls))
    margins = ((len(X) - 3 - np.arange(len(tolls))) * gains - tolls).cumsum(axis=1)
    start, last = np.unravel_index(margins.argmax(), margins.shape)
    return candidates[paths[start, : last + 1]], margins[start, last]


def _by_likelihood(
    X: np.ndarray, cases: np.ndarray, tolls: np.ndarray, leads: np.ndarray
) -> tuple[np.ndarray, float]:
    """Choose again by logistic regression, which tells a weak column from noise better, but is slower.

    Each step tries what is left of the `leads` or, after those, the columns nearest to the residuals.
    """
    chosen: list[int] = []
    (deviance,), (residuals,) = _logistic_fits(X, cases, np.empty((1, 0), np.intp))
    margins = [0.0]
    for toll in tolls[: len(leads) + _FURTHER_STEPS]:
        nearest = np.argsort(-np.square(residuals.astype(np.float32) @ X).sum(axis=0))[: _TRIED + len(chosen)]
        # Alone, noise often beats a true column, so the first steps keep to the leads.
        tried = np.setdiff1d(leads if len(chosen) < min(len(leads), 2) else np.append(leads, nearest), chosen)
        deviances, errors = _logistic_fits(X, cases, np.array([[*chosen, column] for column in tried]))
        best = deviances.argmin()
        margins.append(margins[-1] + deviance - deviances[best] - toll)
        chosen, deviance, residuals = [*chosen, tried[best]], deviances[best], errors[best]
    return np.array(chosen[: np.argmax(margins)], np.intp), max(margins)


def _logistic_fits(X: np.ndarray, cases: np.ndarray, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `subsets`, a ridge fit's deviance and its (outputs, rows) residuals."""
    ones = np.ones((len(subsets), 1, len(X)))
    terms = np.hstack([ones, X.T[subsets] * np.sqrt(len(X))])[:, None]  # (subsets, 1, terms, rows)
    slopes = np.zeros((len(subsets), cases.shape[1], terms.shape[2], 1))
    for _ in range(_NEWTON_STEPS):
        logits = (slopes * terms).sum(axis=2)
        risks = expit(logits)
        deviances = 2 * (np.logaddexp(0, logits) - cases.T * logits).sum(axis=(1, 2))
        deviances += _RIDGE * np.square(slopes).sum(axis=(1, 2, 3))
        hessians = terms * (risks * (1 - risks))[:, :, None] @ terms.swapaxes(2, 3)
        gradients = terms @ (cases.T - risks)[..., None] - _RIDGE * slopes
        slopes += np.linalg.solve(hessians + _RIDGE * np.eye(terms.shape[2]), gradients)
    return deviances, cases.T - risks


def _dense_margin(X: np.ndarray, targets: np.ndarray) -> float:
    """Twice the log evidence for a ridge regression on all these columns, against no effect at all."""
    axes, lengths, _ = np.linalg.svd(X, full_matrices=False)
    signals = _SIGNAL_TO_NOISE[:, None] * np.square(lengths, dtype=float) * len(X) / X.shape[1]
    explained = np.minimum(signals / (1 + signals) @ np.square(axes.T @ targets), 1 - 1e-9)
    margins = -(len(X) - 1) * np.log1p(-explained) - np.log1p(signals).sum(axis=1, keepdims=True)
    return float(margins.sum(axis=1).max())


def _forward_paths(gram: np.ndarray, products: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Forward selection from each of the first columns: (starts, steps) columns, and falls in log variance.

    Among thousands of columns the best single one is often noise, and would lead a lone path astray.
    """
    starts = best = np.arange(min(len(gram), _STARTS))
    products = np.tile(products, (len(starts), 1, 1))  # with what is still unexplained
    novelty = np.ones((len(starts), len(gram)))  # the part of each column that the path does not span
    unexplained, axes = np.ones((len(starts), products.shape[2])), np.zeros((len(starts), steps, len(gram)))
    paths, gains = np.empty((len(starts), steps), np.intp), np.empty((len(starts), steps))
    for step in range(steps):
        length = np.sqrt(novelty[starts, best, None])
        axes[:, step] = (gram[best] - np.einsum("sa,sac->sc", axes[starts, :, best], axes)) / length
        explained = products[starts, best] / length
        products -= axes[:, step, :, None] * explained[:, None]
        novelty -= np.square(axes[:, step])
        novelty[novelty < _LEAST_NOVELTY] = np.inf
        left = np.maximum(unexplained - np.square(explained), 1e-6)
        paths[:, step], gains[:, step], unexplained = best, np.log(unexplained / left).sum(axis=1), left
        best = (np.einsum("sco,so->sc", np.square(products), 1 / unexplained) / novelty).argmax(axis=1)
    return paths, gains
