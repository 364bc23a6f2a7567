"""What a model remembers about its training table, so that new tables are read the same way."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from swarmdx.errors import InputError
from swarmdx.tables.options import TableOptions

NUMBER = "number"
CATEGORY = "category"
UNTICKED = "(blank)"  # the level of an empty cell in a column of tick marks


@dataclass(frozen=True)
class Column:
    """One feature and the rules that turn its cells into numbers."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    low: float | None = None  # the training range
    high: float | None = None
    unit: str = ""  # typed after the numbers, as in "72 kg"
    decimal: str = "."
    grouped: bool = False  # the training table wrote thousands marks
    missing: tuple[str, ...] = ()  # values that mean "not measured", such as "999"
    floor: float | None = None  # numbers beyond these two count as missing
    ceiling: float | None = None


@dataclass(frozen=True)
class Outcome:
    """The outcome's column, and the class of each label found in it."""

    column: str
    classes: tuple[str, ...]
    labels: dict[str, int]
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """How the training file was laid out."""

    sheet: str | None = None
    encoding: str | None = None
    header: str | None = None
    separator: str | None = None
    width: int | None = None  # the number of columns, if the table had no header


@dataclass(frozen=True)
class Schema:
    """The features in the order of the columns of X, the outcome and the file's layout."""

    columns: tuple[Column, ...]
    outcome: Outcome | None = None
    reading: Reading = field(default_factory=Reading)

    @property
    def names(self) -> tuple[str, ...]:
        """The features' names."""
        return tuple(column.name for column in self.columns)

    def subset(self, indices: Iterable[int]) -> "Schema":
        """The schema of these columns only."""
        return replace(self, columns=tuple(self.columns[index] for index in indices))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON."""
        return {
            "columns": [_plain(vars(column)) for column in self.columns],
            "outcome": self.outcome and _plain(vars(self.outcome)),
            "reading": asdict(self.reading),
        }

    @classmethod
    def from_dict(cls, data: Any) -> "Schema":
        """The inverse of `to_dict`, for data that may have been damaged or forged."""
        try:
            return cls(
                tuple(_column(entry) for entry in _typed(data["columns"], list)),
                None if data["outcome"] is None else _outcome(data["outcome"]),
                _reading(data["reading"]),
            )
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(
                "The model file's description of its columns is damaged. Copy the file again, or refit."
            ) from None


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values, list))


def _column(data: Any) -> Column:
    column = Column(
        **{name: _typed(data[name], str) for name in ("name", "kind", "unit", "decimal")},
        grouped=_typed(data["grouped"], bool),
        levels=_texts(data["levels"]),
        missing=_texts(data["missing"]),
    )
    if column.kind not in (NUMBER, CATEGORY) or column.decimal not in (".", ","):
        raise ValueError(column)
    if (column.kind == CATEGORY) != bool(column.levels):
        raise ValueError(column)
    limits: dict[str, Any] = {
        name: float(data[name]) for name in ("low", "high", "floor", "ceiling") if data[name] is not None
    }
    return replace(column, **limits)


def _outcome(data: Any) -> Outcome:
    classes, labels = _texts(data["classes"]), _typed(data["labels"], dict)
    if not all(_typed(code, int) in range(len(classes)) for code in labels.values()):
        raise ValueError(labels)
    return Outcome(_typed(data["column"], str), classes, labels, _texts(data["missing"]))


def _reading(data: Any) -> Reading:
    layout = {name: _typed(data[name], str | None) for name in ("sheet", "encoding", "header", "separator")}
    TableOptions(**layout)
    return Reading(**layout, width=_typed(data["width"], int | None))
