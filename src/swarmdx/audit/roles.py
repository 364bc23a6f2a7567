"""The columns that the options name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from swarmdx.errors import InputError
from swarmdx.findings import STOP, Finding, flag_of
from swarmdx.messages import message, option_named, quoted
from swarmdx.settings import TableSettings
from swarmdx.tables.table import Table

NO_GROUP = "none"


@dataclass(frozen=True)
class Roles:
    """Columns by their index in the table."""

    target: int | None
    group: int | None
    split: int | None  # decides which rows are held out
    against: list[int]
    keep: list[int]
    drop: set[int]
    allow: set[int]
    categorical: set[int]
    rows_are_patients: bool  # the user says that no patient has two rows

    @property
    def trusted(self) -> set[int]:
        """The columns that the user takes for predictors, however much they look like IDs."""
        return {*self.allow, *self.keep, *self.against, *self.categorical}

    @property
    def given(self) -> set[int]:
        """The columns that the user has taken out of the features."""
        return {index for index in (*self.drop, self.group, self.split) if index is not None}


def find_roles(
    table: Table, settings: TableSettings, against: Sequence[str] = (), split_by: str | None = None
) -> Roles:
    """Match the options to the table. Raises `InputError` if one names no column, or two contradict."""
    group = settings.group
    no_group = group is not None and group.lower() == NO_GROUP and table.named(group) is None
    roles = Roles(
        target=None if settings.target is None else table.find(settings.target, "target"),
        group=None if group is None or no_group else table.find(group, "group"),
        split=None if split_by is None else table.find(split_by, "hold_out"),
        against=table.find_all(against, "against"),
        keep=table.find_all(settings.keep, "keep"),
        drop=set(table.find_all(settings.drop, "drop")),
        allow=set(table.find_all(settings.allow, "allow")),
        categorical=set(table.find_all(settings.categorical, "categorical")),
        rows_are_patients=no_group,
    )
    exclusive: dict[str, Collection[int | None]] = {
        "group": [roles.group],
        "hold_out": [roles.split],
        "drop": roles.drop,
    }
    for name, indices in {**exclusive, "keep": roles.keep, "against": roles.against}.items():
        if roles.target is not None and roles.target in indices:
            raise _contradiction(table.names[roles.target], "target", name)
    for name, indices in exclusive.items():
        if both := [index for index in roles.keep if index in indices]:
            raise _contradiction(table.names[both[0]], name, "keep")
    return roles


def _contradiction(column: str, *options: str) -> InputError:
    cause = message(
        "{column} is given to {options}. Choose one.",
        column=quoted(column),
        options=[option_named(flag_of(name)) for name in options],
    )
    return InputError(Finding("two-roles", STOP, cause, column))
