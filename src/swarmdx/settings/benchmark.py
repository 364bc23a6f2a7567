"""The settings of `benchmark` and `reproduce`."""

from dataclasses import dataclass
from typing import Any

from swarmdx.messages import message
from swarmdx.settings.declaration import between, option, split_names
from swarmdx.settings.report import FigureSettings
from swarmdx.settings.validation import RunSettings


@dataclass(frozen=True, kw_only=True)
class BenchmarkSettings(FigureSettings, RunSettings):
    """Optimisers on test functions."""

    optimizers: tuple[Any, ...] = option(
        (),
        message("The optimisers to compare, if not all."),
        label=message("Optimisers"),
        metavar="NAMES",
        aliases=("optimizer",),
        split=split_names,
    )
    functions: tuple[str, ...] = option(
        (),
        message("The test functions, such as F1 or sphere, if not all."),
        label=message("Test functions"),
        metavar="NAMES",
        aliases=("function",),
        split=split_names,
    )
    dimensions: int = option(
        30,
        message("The number of dimensions."),
        label=message("Dimensions"),
        metavar="N",
        check=between(2, 100_000),
    )
    population: int = option(
        30,
        message("The size of the population."),
        label=message("Population"),
        metavar="N",
        check=between(1, 100_000),
    )
    evaluations: int = option(
        15_000,
        message("The number of evaluations in each run."),
        label=message("Evaluations"),
        metavar="N",
        check=between(1, 10**9),
    )
    runs: int = option(
        10,
        message("The number of independent runs."),
        label=message("Runs"),
        metavar="N",
        check=between(1, 100_000),
    )


@dataclass(frozen=True, kw_only=True)
class ReproduceSettings(FigureSettings, RunSettings):
    """A published study, rerun."""

    runs: int | None = option(
        None,
        message("The number of independent runs, if not the study's own."),
        label=message("Runs"),
        metavar="N",
        check=between(1, 100_000),
    )
