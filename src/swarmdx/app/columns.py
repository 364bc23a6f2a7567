"""The list of a table's columns: which of them a page shows, and the role that the user can give each."""

from dataclasses import dataclass
from math import ceil
from typing import Any, Literal

from swarmdx.audit.inspection import ColumnSummary, Inspection
from swarmdx.errors import InputError
from swarmdx.messages import Message, message

Shown = Literal["all", "used", "unused", "doubted"]

PAGE_SIZE = 40
MOST_CODES = 50  # numbers with more different values are not offered as categories
ROLES = {
    "feature": message("Predictor"),
    "keep": message("Predictor, always in the model"),
    "categorical": message("Predictor, as categories"),
    "left_out": message("Left out"),
    "patient": message("Patient or centre ID"),
    "against": message("Existing score to beat"),
}
# The list in the settings that gives a column each role.
_LISTS = {"keep": "keep", "categorical": "categorical", "left_out": "drop", "against": "against"}


@dataclass(frozen=True)
class ColumnPage:
    """One page of the columns that match a search."""

    columns: list[ColumnSummary]
    matches: int
    number: int  # from 1
    pages: int


def column_page(inspection: Inspection, search: str, shown: Shown, number: int) -> ColumnPage:
    wanted = search.strip().casefold()
    columns = [column for column in inspection.columns if wanted in column.name.casefold()]
    if shown == "doubted":
        doubted = {name for finding in inspection.findings for name in (finding.column, *finding.values)}
        columns = [column for column in columns if column.name in doubted]
    elif shown != "all":
        columns = [column for column in columns if (column.role == "feature") == (shown == "used")]
    pages = max(ceil(len(columns) / PAGE_SIZE), 1)
    number = min(max(number, 1), pages)
    return ColumnPage(columns[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], len(columns), number, pages)


def role_of(column: ColumnSummary, settings: Any) -> str:
    """The key in `ROLES` for what the audit made of the column."""
    if column.role == "feature":
        return next(
            (role for role in ("keep", "categorical") if column.name in getattr(settings, role)), "feature"
        )
    return "patient" if column.role == "centre" else column.role


def roles_for(column: ColumnSummary, settings: Any) -> dict[str, Message]:
    roles = dict(ROLES)
    could_be_codes = column.kind == "number" and column.distinct <= MOST_CODES
    if not could_be_codes and column.name not in settings.categorical:
        del roles["categorical"]
    if "against" not in settings.options():
        del roles["against"]
    return roles


def role_values(column: ColumnSummary, role: str, settings: Any) -> dict[str, Any]:
    """The settings that give the column this role and no other."""
    if role not in roles_for(column, settings):
        raise InputError(message("This column cannot have that role. Reload the page."))
    name = column.name
    lists = [option for option in _LISTS.values() if option in settings.options()]
    if role == "keep":
        lists.remove("categorical")  # a column that is kept may still hold codes
    values: dict[str, Any] = {
        option: tuple(other for other in getattr(settings, option) if other != name) for option in lists
    }
    if role in _LISTS:
        values[_LISTS[role]] += (name,)
    if role == "patient" or settings.group == name:
        values["group"] = name if role == "patient" else None
    set_aside_by_user = name in (*settings.drop, *getattr(settings, "against", ()), settings.group)
    if role in ("feature", "keep", "categorical"):
        if column.role != "feature" and not set_aside_by_user:
            values["allow"] = (*settings.allow, name)
    else:
        values["allow"] = tuple(other for other in settings.allow if other != name)
    return values
