"""Choosing the risk at which a patient is called positive, from out-of-fold risks of training rows."""

import numpy as np


def choose_threshold(probabilities: np.ndarray, y: np.ndarray, sensitivity: float | None) -> float | None:
    """By Youden's index, or so that a new case reaches it with chance `sensitivity`."""
    if probabilities.shape[1] > 2:
        return None
    risks, cases = probabilities[:, 1], y == 1
    if sensitivity is None:
        return _youden(risks, cases)
    # A new case falls below the k-th lowest of m with chance k / (m + 1).
    rank = int((1 - sensitivity) * (cases.sum() + 1) + 1e-9)
    return float(np.sort(risks[cases])[np.clip(rank, 1, cases.sum()) - 1])


def _youden(risks: np.ndarray, cases: np.ndarray) -> float:
    """The index is smoothed on the logit scale first, since its raw peak jumps about in a small sample."""
    risks = risks.clip(1e-9, 1 - 1e-9)
    logits = np.log(risks / (1 - risks))
    low, high = np.quantile(logits, [0.001, 0.999])
    cuts = np.linspace(low, high, 201)
    spread = np.sqrt((logits[cases].var() + logits[~cases].var()) / 2)
    width = max(spread * min(cases.sum(), (~cases).sum()) ** -0.2, 1e-9)
    above = [np.tanh((logits[rows] - cuts[:, None]) / width).mean(axis=1) for rows in (cases, ~cases)]
    index = above[0] - above[1]
    best = np.median(cuts[index >= index.max() - 1e-9])
    return float(1 / (1 + np.exp(-best)))
