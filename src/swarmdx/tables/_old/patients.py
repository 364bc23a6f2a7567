"""New patients, read by a model's stored schema."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.tables._old.categories import LevelMatcher
from swarmdx.tables._old.columns import type_columns
from swarmdx.tables._old.groups import patient_groups
from swarmdx.tables._old.identifiers import why_no_measurement
from swarmdx.tables._old.options import TableOptions
from swarmdx.tables._old.outcomes import NO_CLASS, Labels
from swarmdx.tables._old.rules import Rules
from swarmdx.tables._old.schema import Outcome, Schema
from swarmdx.tables._old.sources import Source, candidate_tables
from swarmdx.tables._old.stored import Cells, read_stored
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import counted, listing, quoted

NOTES_PER_ROW = 10
NO_OPTIONS = TableOptions()


class CellError(InputError):
    """Cells that cannot be read. `by_column` has a short message for each column's first."""

    def __init__(self, message: str, by_column: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.by_column = by_column or {}


@dataclass(frozen=True, eq=False)
class Patients:
    """A table as a model needs it. `y` and `groups` are read only when the outcome is asked for."""

    X: np.ndarray
    flags: dict[str, dict[int, str]]  # by column, then by the row's position: what its reader should know
    table: Table
    warnings: list[str] = field(default_factory=list)
    y: np.ndarray | None = None  # -1 where there is no outcome
    groups: np.ndarray | None = None

    @property
    def rows(self) -> np.ndarray:
        """Each row's place among the data rows, from 1."""
        return self.table.rows

    @property
    def cells(self) -> pd.DataFrame:
        """The input as it was typed."""
        return pd.DataFrame(
            np.array(self.table.columns, dtype=object).T, columns=self.table.names, dtype=object
        )

    @property
    def notes(self) -> list[str]:
        """Each row's flags in one line, or ""."""
        found = defaultdict(list)
        for name, flags in self.flags.items():
            for row, flag in flags.items():
                found[row].append(f"{name}: {flag}")
        notes = [""] * len(self.X)
        for row, parts in found.items():
            more = [f"and {len(parts) - NOTES_PER_ROW} more"] if len(parts) > NOTES_PER_ROW else []
            notes[row] = "; ".join(parts[:NOTES_PER_ROW] + more)
        return notes


def read_patients(
    source: Source, schema: Schema, options: TableOptions = NO_OPTIONS, *, with_outcome: bool = False
) -> Patients:
    """Read the columns that `schema` names, by its rules. No row of a DataFrame is dropped or moved."""
    table, indices = _open_matching(source, schema, options)
    rules = Rules.of(table, options)
    read = {}
    for column, index in zip(schema.columns, indices, strict=True):
        if rules.missing or rules.ranges:
            floor, ceiling = rules.ranges.get(index, (column.floor, column.ceiling))
            column = replace(
                column, missing=column.missing + rules.missing_in(index), floor=floor, ceiling=ceiling
            )
        read[column.name] = read_stored(table, index, column, options.decimal)
    _refuse_errors(table, read)
    X = np.array([cells.values for cells in read.values()]).reshape(-1, len(table.rows)).T.copy()
    patients = Patients(
        X, {name: cells.notes for name, cells in read.items() if cells.notes}, table, table.notes
    )
    return _with_outcome(patients, schema, options, rules, set(indices)) if with_outcome else patients


def _open_matching(source: Source, schema: Schema, options: TableOptions) -> tuple[Table, list[int]]:
    """The first way to read `source` that shows every column the model needs."""
    failures: dict[TableOptions, InputError] = {}
    for attempt in _attempts(schema, options):
        try:
            for table in _prefer_sheet(source, schema, attempt):
                indices = [_locate(table, schema, name) for name in schema.names]
                if None not in indices:
                    return table, [index for index in indices if index is not None]
                failures.setdefault(attempt, _absent_columns(table, schema, indices))
        except InputError as error:
            failures[attempt] = error
    raise failures[options]


def _attempts(schema: Schema, options: TableOptions) -> list[TableOptions]:
    """The file as it presents itself, then laid out like the training file, which it need not be."""
    stored = schema.reading
    remembered = replace(
        options,
        header=options.header or stored.header or (None if stored.width is None else "none"),
        separator=options.separator or stored.separator,
    )
    # A row or two is too little to tell old encodings apart, so the training file's comes before a guess.
    is_legacy = not (options.encoding or (stored.encoding or "utf").lower().startswith(("utf", "ascii")))
    encodings = ["utf-8", stored.encoding, None] if is_legacy else [options.encoding]
    layouts = dict.fromkeys([options, remembered])
    return [replace(layout, encoding=encoding) for layout in layouts for encoding in encodings]


def _prefer_sheet(source: Source, schema: Schema, options: TableOptions) -> Iterator[Table]:
    tables = list(candidate_tables(source, options, schema.names, schema.reading.width))
    for table in sorted(tables, key=lambda table: table.reading.sheet != schema.reading.sheet):
        if len(tables) > 1:
            table.notes.append(
                f"Read the sheet {quoted(table.reading.sheet or '')}. Choose another with --sheet."
            )
        yield table


def _locate(table: Table, schema: Schema, name: str) -> int | None:
    """Where a training column is. If the training table had no header, its position decides."""
    width, position = schema.reading.width, _position(name)
    if width is None or position is None:
        return table.named(name)
    if table.reading.width is None and table.named(name) is not None:
        return table.named(name)
    outcome = _position(schema.outcome.column) if schema.outcome else None
    if len(table.names) == width:
        return position
    if len(table.names) == width - 1 and outcome is not None and position != outcome:
        return position - (position > outcome)
    return None


def _position(name: str) -> int | None:
    """The position in the stand-in names of a file ("column 1") or of a DataFrame ("0")."""
    found = re.fullmatch(r"(column )?([0-9]{1,6})", name)
    return int(found[2]) - bool(found[1]) if found else None


def _absent_columns(table: Table, schema: Schema, indices: list[int | None]) -> InputError:
    if (width := schema.reading.width) is not None:
        return InputError(
            f"The model was trained on a table of {width} columns with no header, and this one has "
            f"{len(table.names)}. Give the same columns in the same order, with or without the outcome."
        )
    absent = [name for name, index in zip(schema.names, indices, strict=True) if index is None]
    return InputError(
        f"The table lacks {counted(len(absent), 'column')} that the model needs: "
        f"{listing(list(map(quoted, absent)), 20)}. Add or rename them; cells may be left blank. "
        f"{table.suggest(absent[0])}"
    )


def _refuse_errors(table: Table, read: dict[str, Cells]) -> None:
    errors = {name: cells.errors for name, cells in read.items() if cells.errors}
    if not errors:
        return
    name, found = next(iter(errors.items()))
    others = sum(map(len, errors.values())) - 1
    raise CellError(
        f"Column {quoted(name)}, {table.place(min(found))}: {found[min(found)]}. "
        + (f"{counted(others, 'other cell')} cannot be read either. " if others else "")
        + "Correct the table, or explain it with --missing or --decimal.",
        {name: found[min(found)] for name, found in errors.items()},
    )


def _with_outcome(
    patients: Patients, schema: Schema, options: TableOptions, rules: Rules, features: set[int]
) -> Patients:
    table, outcome = patients.table, schema.outcome
    if outcome is None:
        raise InputError("The model does not record its outcome's labels, so it cannot be evaluated.")
    target = (
        table.find(str(options.target), "--target")
        if options.target
        else _locate(table, schema, outcome.column)
    )
    if target is None:
        raise InputError(
            f"The table lacks the outcome, {quoted(outcome.column)}. Add it, or name it with --target."
        )
    labels = Labels(
        table.names[target], table.texts(target), outcome.missing + rules.missing_in(target), options
    )
    y = labels.classes_of(_match_labels(labels, outcome, options))

    others = [index for index in range(len(table.names)) if index != target and index not in features]
    typed = type_columns(table, others, rules, options.decimal)
    reasons = {i: reason for i in others if (reason := why_no_measurement(typed[i], i == int(target == 0)))}
    given = None if options.group is None else table.find(options.group, "--group")
    _, groups, _ = patient_groups(table, given, reasons)
    warnings = list(patients.warnings)
    if blank := np.count_nonzero(y == NO_CLASS):
        warnings.append(f"Left out {counted(blank, 'row')} with no outcome.")
    return replace(patients, y=y, groups=groups, warnings=warnings)


def _match_labels(labels: Labels, outcome: Outcome, options: TableOptions) -> Outcome:
    """The class of each label in the new table. A label that training never saw is not guessed."""
    if options.positive or options.negative:
        if len(outcome.classes) > 2:
            raise InputError("--positive and --negative do not apply to a model of more than two classes.")
        return labels.two_classes()
    matcher, classes = LevelMatcher(outcome.labels), list(outcome.labels.values())
    codes = {name: matcher.code(name) for name in labels.names}
    if unseen := [quoted(name) for name, code in codes.items() if code is None]:
        raise InputError(
            f"The outcome {quoted(labels.column)} has labels that the model has not seen: {listing(unseen)}. "
            f"It knows {listing(list(map(quoted, outcome.labels)))}. Relabel them, say which mean the "
            "condition with --positive, or leave them out with --missing."
        )
    return replace(outcome, labels={name: classes[code] for name, code in codes.items() if code is not None})
