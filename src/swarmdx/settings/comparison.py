"""The settings of `compare`."""

from dataclasses import dataclass
from typing import Any

from swarmdx.messages import message
from swarmdx.settings.columns import TableSettings
from swarmdx.settings.declaration import option, split_names
from swarmdx.settings.model import TrainingSettings
from swarmdx.settings.report import FigureSettings
from swarmdx.settings.validation import FoldSettings


@dataclass(frozen=True, kw_only=True)
class CompareSettings(FigureSettings, FoldSettings, TrainingSettings, TableSettings):
    """The contenders, and the tables and folds that they share."""

    methods: tuple[Any, ...] = option(
        (),
        message("The methods to compare, if not auto and the five published ones."),
        label=message("Methods"),
        metavar="NAMES",
        aliases=("method",),
        split=split_names,
    )
    optimizers: tuple[Any, ...] = option(
        (),
        message(
            "The optimisers to tune each method with, such as gwo, pawoa(weighted=False) or mine.py:IWOA. "
            "Random search is always added."
        ),
        label=message("Optimisers"),
        metavar="NAMES",
        aliases=("optimizer",),
        split=split_names,
    )
    comparators: tuple[Any, ...] = option(
        (),
        message("More standard models to compare with: grid-svm, tree, network, xgboost or lightgbm."),
        label=message("Comparators"),
        metavar="NAMES",
        aliases=("comparator",),
        split=split_names,
    )
    # These two come with the study.toml of a `fit`, whose validation cohort must not help to choose a method.
    hold_out: str | None = option(
        None,
        message("A validation cohort, given as for fit, to leave out of the comparison."),
        label=message("Validation cohort"),
        section="validation",
        metavar="SPEC",
        names_file=True,
    )
    against: tuple[str, ...] = option(
        (),
        message("Existing scores, which stay out of every model unless also in {--keep}."),
        label=message("Existing scores to leave out"),
        section="validation",
        metavar="COLS",
    )
