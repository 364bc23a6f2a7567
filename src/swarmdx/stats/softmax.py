"""The log loss of a logistic regression and its curvature. Two classes have one output, and more one each."""

import numpy as np


def class_targets(y: np.ndarray) -> np.ndarray:
    """(outputs, rows): 1 where the row is of the output's class."""
    classes = y.max() + 1
    return (y == np.arange(int(classes == 2), classes)[:, None]).astype(float)


def prior_logits(y: np.ndarray) -> np.ndarray:
    """The intercepts of a model that knows only the classes' shares."""
    logs = np.log(np.bincount(y))
    return np.diff(logs) if len(logs) == 2 else logs - logs.mean()


def losses_and_risks(logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For logits (outputs, ..., rows): each row's log loss, and the probabilities in the logits' shape."""
    if len(logits) == 1:
        top, lesser = np.maximum(logits[0], 0), np.exp(-np.abs(logits[0]))
        totals = 1 + lesser
        risks = np.where(logits > 0, 1, lesser)
    else:
        top = logits.max(axis=0)
        risks = np.exp(logits - top)
        totals = risks.sum(axis=0)
    risks /= totals
    return np.log(totals) + top - np.einsum("k...n,kn->...n", logits, targets), risks


def information(columns: np.ndarray, risks: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The Hessian of the summed log loss. Coefficient j joins columns[j] to outputs[j], which ascend."""
    if len(risks) == 1:
        weighted = columns * np.sqrt(risks * (1 - risks))
        return weighted @ weighted.T
    weighted = columns * risks[outputs]
    hessian = -(weighted @ weighted.T)
    ends = outputs.searchsorted(np.arange(len(risks) + 1))
    for block in map(slice, ends[:-1], ends[1:]):
        hessian[block, block] += weighted[block] @ columns[block].T
    return hessian
