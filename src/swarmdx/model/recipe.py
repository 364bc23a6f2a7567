"""What to train: the method and the user's demands on it."""

from dataclasses import dataclass
from typing import Any

from swarmdx.errors import InputError
from swarmdx.model.registry import PUBLISHED, check_method
from swarmdx.optimize import Optimizer, make_optimizer
from swarmdx.optimize.checks import check_count

METHODS = ("auto", *PUBLISHED)


@dataclass(frozen=True)
class Recipe:
    method: str = "auto"
    optimizer: str | Optimizer | None = None  # None is the method's own
    max_features: int | None = None
    keep: tuple[int, ...] = ()  # columns of X
    undersample: bool = False
    sensitivity: float | None = None  # None sets the threshold by Youden's index
    evaluations: int | None = None  # of all its searches together; None is the method's own budget
    exact: bool = False  # use every row, however many

    def budget(self, searches: int) -> dict[str, Any]:
        """Keywords that give one of the method's searches its share of the evaluations."""
        if self.evaluations is None:
            return {}
        return {"iterations": None, "max_evaluations": max(self.evaluations // searches, 1)}

    def __post_init__(self) -> None:
        check_method(self.method, to_save=True)
        if self.optimizer is not None:
            make_optimizer(self.optimizer)
        if self.max_features is not None:
            check_count("--max-features", self.max_features, 1)
            if len(set(self.keep)) > self.max_features:
                raise InputError(
                    f"--keep names {len(set(self.keep))} columns, but --max-features is {self.max_features}. "
                    "Keep fewer, or allow more."
                )
        if self.evaluations is not None:
            check_count("--evaluations", self.evaluations, 1)
        if self.sensitivity is not None and not 0 < self.sensitivity <= 1:
            raise InputError(
                f"--sensitivity is {self.sensitivity:g}. Give a share above 0 and up to 1, such as 0.95."
            )
