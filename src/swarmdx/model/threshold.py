"""Choosing the risk at which a patient is called positive, from out-of-fold risks of training rows."""

import numpy as np

_MOST_VALUES = 400  # of one class, in the smoothed index


def choose_threshold(probabilities: np.ndarray, y: np.ndarray, sensitivity: float | None) -> float | None:
    """By Youden's index, or so that a new case reaches it with chance `sensitivity`."""
    if probabilities.shape[1] > 2:
        return None
    risks, cases = probabilities[:, 1], y == 1
    if sensitivity is None:
        return _youden(risks, cases)
    return float(np.sort(risks[cases])[np.clip(_rank(sensitivity, cases.sum()), 1, cases.sum()) - 1])


def is_within_reach(sensitivity: float, cases: int) -> bool:
    """Whether so many cases are enough to place a threshold for this sensitivity."""
    return _rank(sensitivity, cases) >= 1


def decide(probabilities: np.ndarray, threshold: float | None) -> np.ndarray:
    """Class codes: by the threshold, or without one the likeliest class."""
    if threshold is None:
        return probabilities.argmax(axis=1)
    return (probabilities[:, 1] >= threshold).astype(np.intp)


def _rank(sensitivity: float, cases: int) -> int:
    """A new case falls below the k-th lowest of m with chance k / (m + 1)."""
    return int((1 - sensitivity) * (cases + 1) + 1e-9)


def _youden(risks: np.ndarray, cases: np.ndarray) -> float:
    """The index is smoothed on the logit scale first, since its raw peak jumps about in a small sample."""
    risks = risks.clip(1e-9, 1 - 1e-9)
    logits = np.log(risks / (1 - risks))
    low, high = np.quantile(logits, [0.001, 0.999])
    cuts = np.linspace(low, high, 201)
    spread = np.sqrt((logits[cases].var() + logits[~cases].var()) / 2)
    width = max(spread * min(cases.sum(), (~cases).sum()) ** -0.2, 1e-9)
    steps = ((_thinned(logits[rows]) - cuts[:, None]) / width for rows in (cases, ~cases))
    above = [np.tanh(each, dtype=np.float32).mean(axis=1, dtype=float) for each in steps]
    index = above[0] - above[1]
    best = np.median(cuts[index >= index.max() - 1e-9])
    return float(1 / (1 + np.exp(-best)))


def _thinned(values: np.ndarray) -> np.ndarray:
    """Evenly spaced quantiles in place of many values."""
    if len(values) <= _MOST_VALUES:
        return values
    return np.sort(values)[((np.arange(_MOST_VALUES) + 0.5) * len(values) / _MOST_VALUES).astype(np.intp)]
