"""An unpenalised logistic fit on one or two terms. `design` is (terms, rows)."""

import numpy as np
from scipy.special import expit

NEWTON_STEPS = 60
LONGEST_STEP = 20.0  # in any row's log-odds


def separates(case: np.ndarray, score: np.ndarray) -> bool:
    """Whether no best slope exists: a class is absent, or the score is constant or splits the classes."""
    cases, controls = score[case], score[~case]
    if not (len(cases) and len(controls)):
        return True
    return bool(cases.min() >= controls.max() or cases.max() <= controls.min())


def log_loss(outcome: np.ndarray, odds: np.ndarray) -> float:
    """The negative log-likelihood of outcomes from 0 to 1, given each row's log-odds."""
    return float(np.log1p(np.exp(-np.abs(odds))).sum() + np.maximum(odds, 0).sum() - odds @ outcome)


def fit_logistic(outcome: np.ndarray, design: np.ndarray, offset: np.ndarray | float = 0.0) -> np.ndarray:
    """Newton's method from zero. Steps that worsen the fit are halved, so wild risks cannot derail it."""
    outcome, coefficients = outcome.astype(float), np.zeros(len(design))
    odds = coefficients @ design + offset
    for _ in range(NEWTON_STEPS):
        fitted = expit(odds)
        step = np.linalg.lstsq((design * (fitted * (1 - fitted))) @ design.T, design @ (outcome - fitted))[0]
        moves = step @ design
        longest = np.abs(moves).max()
        scale = LONGEST_STEP / max(longest, LONGEST_STEP)
        if longest > 1:  # a shorter step always gains, since no row's weight can then change by more than e
            loss = log_loss(outcome, odds)
            while longest * scale > 1 and log_loss(outcome, odds + scale * moves) > loss:
                scale /= 2
        coefficients, odds = coefficients + scale * step, odds + scale * moves
        if longest < 1e-4:
            break
    return coefficients
