"""Reading a new column by a model's stored rules. Each cell is read on its own, whatever stands around it."""

from dataclasses import dataclass, field

import numpy as np

from swarmdx.tables._old.categories import LevelMatcher
from swarmdx.tables._old.columns import is_stored_numbers, name_has_unit
from swarmdx.tables._old.numbers import EITHER_MARK, OTHER_MARK, Number, Scan, parse_number
from swarmdx.tables._old.rules import ruled_out
from swarmdx.tables._old.schema import CATEGORY, Column
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import MISSING, NO, YES, key, quoted


@dataclass
class Cells:
    """One column of new patients. Notes and errors are by the row's position."""

    values: np.ndarray
    notes: dict[int, str] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)


def read_stored(table: Table, index: int, column: Column, decimal: str | None) -> Cells:
    """Read column `index` of `table` as `column`. `decimal` overrides the stored decimal mark."""
    if column.kind == CATEGORY:
        cells = _read_labels(table.texts(index), column)
    else:
        if is_stored_numbers(table.columns[index]):
            cells = Cells(table.columns[index].astype(np.float64))
        else:
            cells = _read_numbers(table.texts(index), column, decimal, index in table.numeric)
        _check_range(cells, column)
    blank = np.flatnonzero(np.isnan(cells.values)).tolist()
    cells.notes = dict.fromkeys(blank, "missing, so a typical value was used") | cells.notes
    return cells


def _rows_of(texts: list[str], messages: dict[str, str]) -> dict[int, str]:
    return {row: messages[text] for row, text in enumerate(texts) if text in messages} if messages else {}


def _read_labels(texts: list[str], column: Column) -> Cells:
    matcher = LevelMatcher(column.levels)
    codes = {text: matcher.code(text) for text in set(texts)}
    unseen = {
        text: f"{quoted(text.strip())} was not seen in training, so it counted as missing"
        for text, code in codes.items()
        if code is None and key(text) not in MISSING and key(text) not in column.missing
    }
    return Cells(np.array(list(map(codes.__getitem__, texts)), dtype=np.float64), _rows_of(texts, unseen))


def _read_numbers(texts: list[str], column: Column, decimal: str | None, stored_numbers: bool) -> Cells:
    scan = Scan.of(texts, column.missing)
    mark = decimal or column.decimal
    if stored_numbers:
        mark = EITHER_MARK if decimal == "," else "."
    values = scan.values(mark)
    errors = {text: f"{quoted(text)} is not a number" for text in scan.strays}
    notes, rereads = {}, {}
    if (column.low, column.high) == (0, 1):
        rereads = {text: float(key(text) in YES) for text in scan.strays if key(text) in YES | NO}
    for text, number in _worth_a_look(scan, values, column, mark).items():
        if error := _fault(number, column):
            errors[text] = f"{quoted(text)} {error}"
        elif number.ambiguous and decimal is None and not (stored_numbers and number.ambiguous == "."):
            value = _settle(number, column, mark)
            if value is None:
                errors[text] = f"{quoted(text)} could mean {number.value:g} or {number.value * 1000:g}"
            elif value != number.under(mark):
                rereads[text] = value
        if number.censored:
            notes[text] = f"{quoted(text.strip())} was read as its limit"
    if rereads:
        values = np.array(list(map(rereads.get, texts, values)))
    errors = {text: error for text, error in errors.items() if text not in rereads}
    return Cells(values, _rows_of(texts, notes), _rows_of(texts, errors))


def _worth_a_look(scan: Scan, values: np.ndarray, column: Column, mark: str) -> dict[str, Number]:
    """The odd cells, and the plain ones whose mark may be misread."""
    foreign = scan.mark != mark and scan.mark in scan.joined
    rows = np.flatnonzero(~np.isnan(values) & (foreign | ~_is_plausible(values, column)))
    plain = {scan.texts[row] for row in rows.tolist()}
    marked = (text for text in plain if text[-4:-3] == scan.mark)
    return {text: number for text in marked if (number := parse_number(text))} | scan.numbers


def _fault(number: Number, column: Column) -> str | None:
    if number.unit and key(number.unit) != key(column.unit) and not name_has_unit(column.name, number.unit):
        expected = f"in {quoted(column.unit)}" if column.unit else "on plain numbers"
        return f"has the unit {quoted(number.unit)}, but the model was trained {expected}"
    if number.grouped and not column.grouped and not _is_plausible(np.array(number.value), column):
        return "looks like a number damaged by a spreadsheet"
    return None


def _settle(number: Number, column: Column, mark: str) -> float | None:
    """Read 1,234 by the training range, since the two readings lie a thousandfold apart."""
    usual, other = number.under(mark), number.under(OTHER_MARK[mark])
    usual_fits, other_fits = _is_plausible(np.array([usual, other]), column)
    if not other_fits:
        return usual
    if not usual_fits:
        return other
    return usual if number.ambiguous == mark or column.grouped else None


def _is_plausible(values: np.ndarray, column: Column) -> np.ndarray:
    """Whether numbers are of the training values' order of magnitude."""
    if column.low is None or column.high is None:
        return np.ones(values.shape, dtype=bool)
    sizes = np.abs(values)
    return (sizes >= max(column.low, 0) / 10) & (sizes <= 3 * max(-column.low, column.high))


def _check_range(cells: Cells, column: Column) -> None:
    values = cells.values
    excluded = ruled_out(values, column.missing, column.floor, column.ceiling)
    if column.low is not None and column.high is not None:
        outside = f"is outside the training range ({column.low:g} to {column.high:g})"
        for row in np.flatnonzero((values < column.low) | (values > column.high)).tolist():
            cells.notes[row] = f"{values[row]:g} {outside}" + (
                " and counted as missing" if excluded[row] else ""
            )
    for row in np.flatnonzero(excluded).tolist():
        cells.notes.setdefault(row, f"{values[row]:g} counted as missing")
    values[excluded] = np.nan
