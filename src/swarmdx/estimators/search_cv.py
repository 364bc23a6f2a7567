"""Swarm search over the parameters of any scikit-learn estimator."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import RandomizedSearchCV, check_cv

from swarmdx.errors import InputError
from swarmdx.estimators.trials import Proposal, run_trials, start_search
from swarmdx.optimize import Optimizer
from swarmdx.optimize.checks import RandomState


class SwarmSearchCV(RandomizedSearchCV):
    """scikit-learn's parameter search, with a swarm proposing the candidates.

    Parameters
    ----------
    estimator : estimator
    param_distributions : dict
        For each parameter: `(low, high)` for a real range, or an integer range if both are integers;
        `(low, high, "log")` for the same on a log scale; a list of choices; or a SciPy distribution.
    optimizer : str or Optimizer
    population, iterations : int
    max_evaluations, patience : int, optional
    scoring, n_jobs, refit, cv, verbose, pre_dispatch, random_state, error_score, return_train_score
        As for `RandomizedSearchCV`. All candidates share one set of folds. With several metrics, the search
        follows the one that `refit` names.

    Attributes
    ----------
    history_ : ndarray
        The best score after the initial population and after each iteration. Other attributes are those of
        `RandomizedSearchCV`, with one entry in `cv_results_` for each distinct candidate.
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: Mapping[str, Any],
        *,
        optimizer: str | Optimizer = "pso",
        population: int = 10,
        iterations: int | None = 10,
        max_evaluations: int | None = None,
        patience: int | None = None,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: RandomState = None,
        error_score: Any = np.nan,
        return_train_score: bool = False,
    ) -> None:
        self.estimator = estimator
        self.param_distributions = param_distributions
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.max_evaluations = max_evaluations
        self.patience = patience
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.refit = refit
        self.cv = cv
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.random_state = random_state
        self.error_score = error_score
        self.return_train_score = return_train_score

    def _run_search(self, evaluate_candidates: Callable[..., dict[str, Any]]) -> None:
        if not isinstance(self.param_distributions, Mapping) or not self.param_distributions:
            raise InputError('param_distributions must be one dict, such as {"C": (0.1, 100, "log")}.')
        ranges = {name: _Range(name, given) for name, given in self.param_distributions.items()}
        folds = _SameFolds(self.cv, is_classifier(self.estimator))

        def propose(points: np.ndarray) -> Proposal:
            return Proposal(
                np.column_stack([each.at(u) for each, u in zip(ranges.values(), points.T, strict=True)])
            )

        def score(candidates: np.ndarray) -> np.ndarray:
            params = [
                {name: each.value(number) for (name, each), number in zip(ranges.items(), row, strict=True)}
                for row in candidates
            ]
            results = evaluate_candidates(params, cv=folds)
            means = results.get("mean_test_score", results.get(f"mean_test_{self.refit}"))
            if means is None:
                raise InputError("With several metrics, set refit to the name of the one to search on.")
            return means[-len(params) :, None]

        search = start_search(self, [(0.0, 1.0)] * len(ranges))
        run_trials(search, propose, score)
        self.history_ = -np.array(search.history)


class _SameFolds:
    """Splits once, so that a shuffling splitter gives every generation the same folds."""

    def __init__(self, cv: Any, classifier: bool) -> None:
        self._cv, self._classifier = cv, classifier
        self._splits: list[Any] = []

    def split(self, X: Any, y: Any, **params: Any) -> list[Any]:
        self._splits = self._splits or list(
            check_cv(self._cv, y, classifier=self._classifier).split(X, y, **params)
        )
        return self._splits


class _Range:
    """One parameter, laid along [0, 1]."""

    def __init__(self, name: str, given: Any) -> None:
        self._given, self._choices, self._whole = given, None, False
        if hasattr(given, "ppf"):
            self._whole = hasattr(given, "pmf")
        elif (
            isinstance(given, tuple)
            and given[2:] in ((), ("log",))
            and [isinstance(end, Real) and not isinstance(end, bool) for end in given[:2]] == [True, True]
        ):
            self._whole = all(isinstance(end, Integral) for end in given[:2])
            if not (0 if given[2:] else -np.inf) < given[0] <= given[1] < np.inf:
                raise InputError(
                    f"The range of {name!r} is {given!r}. Give low <= high, both positive on a log scale."
                )
        elif isinstance(given, Sequence | np.ndarray) and not isinstance(given, str) and len(given):
            self._choices = given
        else:
            raise InputError(
                f'{name!r} has {given!r} as its range. Give (low, high), (low, high, "log"), '
                "a list of choices or a SciPy distribution."
            )

    def at(self, u: np.ndarray) -> np.ndarray:
        """The numbers, or the positions among the choices, at these quantiles."""
        if self._choices is not None:
            return np.minimum(np.floor(u * len(self._choices)), len(self._choices) - 1)
        if hasattr(self._given, "ppf"):
            return self._given.ppf(u.clip(1e-9, 1 - 1e-9))
        low, high, *log = self._given
        top = high + self._whole
        numbers = low * (top / low) ** u if log else low + (top - low) * u
        return np.minimum(np.floor(numbers) if self._whole else numbers, high)

    def value(self, number: float) -> Any:
        if self._choices is not None:
            return self._choices[int(number)]
        return int(number) if self._whole else float(number)
