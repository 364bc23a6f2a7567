"""Finding the few columns, among any number, whose joint effect chance cannot explain."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri

_MOST_STANDOUTS, _ROWS_FOR_EACH = 12, 5
_CANDIDATES, _STARTS = 500, 16
_LEAST_NOVELTY = 1e-3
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
    """A prior variance for each column's coefficient, which is 0 unless it stands out. Give `unit_columns`.

    This is best-subset least squares under the extended BIC (Chen and Chen 2008), whose toll for one more
    column falls as the subset grows. A lone column pays more.
    """
    variances = np.zeros(X.shape[1])
    sizes = np.arange(1, min(_MOST_STANDOUTS, X.shape[1], len(X) // _ROWS_FOR_EACH) + 1)
    if not len(sizes):
        return variances
    tolls = chance_limit(X.shape[1] / sizes * np.where(sizes == 1, np.e, 1), targets.shape[1])
    candidates = np.argsort(-np.square(targets.T @ X).sum(axis=0), kind="stable")[:_CANDIDATES]
    X = X.take(candidates, axis=1)
    paths, gains = _forward_paths((X.T @ X).astype(float), (X.T @ targets).astype(float), len(sizes))
    margins = ((len(X) - 2 - sizes) * gains - tolls).cumsum(axis=1)
    start, last = np.unravel_index(margins.argmax(), margins.shape)
    if margins[start, last] <= 0:
        return variances
    chosen = paths[start, : last + 1]
    effects = np.square(np.linalg.lstsq(X[:, chosen], targets)[0]).sum(axis=1)
    shares = (effects / effects.sum() + 1 / len(chosen)) / 2
    variances[candidates[chosen]] = (
        shares * min(_SCALE_FOR_MARGIN * margins[start, last] / len(X), _MOST_SCALE) ** 2
    )
    return variances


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
