"""How a study is validated, and where the work runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from swarmdx.errors import InputError
from swarmdx.stats.prevalence import check_prevalence


@dataclass(frozen=True)
class Plan:
    """The validation's settings. `jobs` and `scheduler` change the time taken and nothing else."""

    folds: int = 5
    repeats: int = 3
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    prevalence: float | None = None
    subgroups: Sequence[str] = ()
    permutations: int = 0

    def __post_init__(self) -> None:
        names = [self.subgroups] if isinstance(self.subgroups, str | int) else self.subgroups or ()
        object.__setattr__(self, "subgroups", tuple(map(str, names)))
        _check_whole("--folds", self.folds, 2, 100)
        _check_whole("--repeats", self.repeats, 1, 1000)
        _check_whole("--seed", self.seed, 0, 2**32 - 1)
        _check_whole("--permutations", self.permutations, 0, 100_000)
        if self.jobs not in (None, -1):
            _check_whole("--jobs", self.jobs, 1, 4096)
        if self.prevalence is not None:
            check_prevalence(self.prevalence)


def _check_whole(option: str, value: object, lowest: int, highest: int) -> None:
    if not (isinstance(value, Integral) and lowest <= int(value) <= highest):
        raise InputError(f"{option} is {value!r}. Give a whole number from {lowest} to {highest:,}.")
