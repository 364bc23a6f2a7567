"""The result of `benchmark`. Optimisers are keyed as they were typed, and functions by name."""

from typing import Literal

from swarmdx.findings import Finding
from swarmdx.stats.estimates import Record
from swarmdx.stats.ranks import Ranking, RankSum
from swarmdx.stats.spread import Spread

FormName = Literal["centred", "shifted"]


class Setup(Record, frozen=True):
    """What was run."""

    suite: str
    dimensions: int
    population: int
    evaluations: int
    runs: int
    seed: int
    optimizers: tuple[str, ...]
    functions: tuple[str, ...]


class FunctionFacts(Record, frozen=True):
    """One test function, as it was run."""

    label: str  # such as "F9 Rastrigin"
    dimensions: int
    minimum: float


class Costs(Spread, frozen=True):
    """One optimiser's final costs on one function."""

    best: float
    worst: float
    median: float
    finals: tuple[float, ...]
    median_curve: tuple[float, ...]  # at the result's checkpoints
    seconds: float  # the median processor time of a run


class Rivalry(Record, frozen=True):
    """The first optimiser against one other, function by function."""

    wins: int
    ties: int
    losses: int
    tests: dict[str, RankSum]


class Form(Ranking, frozen=True):
    """The functions in one form, ranked by their mean costs."""

    functions: dict[str, dict[str, Costs]]
    rank_sum: dict[str, Rivalry]


class CentreBias(Record, frozen=True):
    """How many times larger an optimiser's error is once the optimum is moved off the centre."""

    ratio: float
    p: float
    verdict: Literal["biased", "unclear", "no_sign"]


class BenchmarkResult(Record, frozen=True):
    """Optimisers on test functions at equal evaluations. The CEC suites have only a shifted form."""

    format: int
    settings: Setup
    functions: dict[str, FunctionFacts]
    checkpoints: tuple[int, ...]
    forms: dict[FormName, Form]
    centre_bias: dict[str, CentreBias]
    centre_bias_functions: tuple[str, ...]  # the labels of the classic functions that it was measured on
    findings: tuple[Finding, ...]
    versions: dict[str, str]
