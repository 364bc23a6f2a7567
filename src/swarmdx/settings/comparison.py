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
        message("The methods to compare."),
        label=message("Methods"),
        metavar="NAMES",
        aliases=("method",),
        split=split_names,
    )
    optimizers: tuple[Any, ...] = option(
        (),
        message("The optimisers to compare. Random search is always added."),
        label=message("Optimisers"),
        metavar="NAMES",
        aliases=("optimizer",),
        split=split_names,
    )
    comparators: tuple[Any, ...] = option(
        (),
        message("More standard models to compare with."),
        label=message("Comparators"),
        metavar="NAMES",
        aliases=("comparator",),
        split=split_names,
    )
