"""`swarmdx benchmark`: optimisers on the test functions at equal evaluations, centred and shifted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from swarmdx.optimize import OPTIMIZERS, make_optimizer
from swarmdx.optimize.checks import check_choice, check_count
from swarmdx.optimize.problems import PROBLEMS
from swarmdx.optimize.trials import Conditions, Trial, run_trial
from swarmdx.report.benchmark_page import benchmark_page, benchmark_summary
from swarmdx.report.render import render
from swarmdx.settings import BenchmarkSettings
from swarmdx.stats.ranks import friedman, mean_ranks, pairwise_wilcoxon
from swarmdx.stats.spread import mean_and_sd
from swarmdx.validation.tasks import Progress, run_tasks
from swarmdx.workflows.output import Outputs, check_folder, start_folder

FORMS = {"centred": False, "shifted": True}


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark(Outputs):
    """Optimisers on test functions."""

    result: dict[str, Any]
    inputs: tuple[object, ...] = ()
    language: str | None = None

    @property
    def summary(self) -> str:
        return benchmark_summary(self.result)

    def files(self) -> dict[str, str | bytes]:
        return render(benchmark_page(self.result))


def benchmark(
    settings: BenchmarkSettings,
    out: Path | None = None,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Benchmark:
    """Run the comparison, write its report in `out`, and return a summary.

    By default every optimiser meets every function. A function is given by name, or as F1 to F13.
    """
    names = list(dict.fromkeys(settings.optimizers or OPTIMIZERS))
    chosen = list(dict.fromkeys(map(_function_name, settings.functions or PROBLEMS)))
    conditions = Conditions(*(getattr(settings, name) for name in Conditions._fields))
    _check(conditions, names)
    if out:
        check_folder(out, overwrite=overwrite)
        start_folder(out)

    trials = [
        Trial(name, function, shifted)
        for shifted in FORMS.values()
        for function in chosen
        for name in names
        if PROBLEMS[function].shiftable or not shifted
    ]
    curves = run_tasks(
        run_trial,
        trials,
        shared=conditions,
        jobs=settings.jobs,
        scheduler=settings.scheduler,
        progress=progress,
        processes=True,
    )
    forms = by_form({t: runs.curves for t, runs in zip(trials, curves, strict=True)})
    results = {
        "format": 1,
        "settings": {**conditions._asdict(), "optimizers": names, "functions": chosen},
        "checkpoints": conditions.checkpoints(),
        "forms": {form: {"functions": found, **_rank(found, names)} for form, found in forms.items()},
    }
    found = Benchmark(results, (), settings.language)
    if out:
        found.save(out, overwrite=overwrite)
    return found


def by_form(curves: Mapping[Trial, np.ndarray]) -> dict[str, dict[str, dict[Any, Any]]]:
    """Summaries of trials, nested by form, function and optimiser."""
    forms: dict[str, Any] = {}
    for trial, runs in curves.items():
        functions = forms.setdefault("shifted" if trial.shifted else "centred", {})
        functions.setdefault(trial.function, {})[trial.optimizer] = {
            **mean_and_sd(runs[:, -1]),
            "finals": runs[:, -1],
            "median_curve": np.median(runs, axis=0),
        }
    return forms


def _function_name(given: str) -> str:
    numbered = {f"f{number}": name for number, name in enumerate(PROBLEMS, start=1)}
    name = numbered.get(given.lower(), given.lower())
    check_choice("test function", name, PROBLEMS)
    return name


def _check(conditions: Conditions, names: Sequence[str]) -> None:
    check_count("--dimensions", conditions.dimensions, 2)
    check_count("--population", conditions.population, max(make_optimizer(n).min_population for n in names))
    check_count("--evaluations", conditions.evaluations, conditions.population)
    check_count("--runs", conditions.runs, 1)
    check_count("--seed", conditions.seed, 0)


def _rank(functions: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Rank tests with one mean for each function, since its runs are not separate problems."""
    # Two optimisers that both overflowed tie, where infinity minus infinity would be undefined.
    means = np.nan_to_num([[found[name]["mean"] for name in names] for found in functions.values()])
    overall = friedman(means)
    return {
        "mean_ranks": dict(zip(names, mean_ranks(means), strict=True)),
        "friedman": overall and {"statistic": overall[0], "p": overall[1]},
        "pairs": [
            {"first": names[pair.first], "second": names[pair.second], "p": pair.p, "p_holm": pair.p_holm}
            for pair in pairwise_wilcoxon(means)
        ],
    }
