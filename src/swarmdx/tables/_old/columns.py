"""Deciding what each column of a new table holds, and reading it so."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from swarmdx.tables._old.categories import find_levels, is_tick_box
from swarmdx.tables._old.numbers import DATE, EITHER_MARK, LARGEST, Scan, parse_number
from swarmdx.tables._old.rules import Rules, ruled_out
from swarmdx.tables._old.schema import CATEGORY, NUMBER, UNTICKED, Column
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import MISSING, counted, is_yes_no, key, listing, name_words, quoted

FEW_VALUES = 10  # a column with no more numbers than this may well be a set of codes


@dataclass
class Typed:
    """One column, read."""

    column: Column
    values: np.ndarray  # numbers or level codes, NaN where missing
    is_date: bool = False
    is_zero_padded: bool = False
    has_outlier: bool = False
    problem: str | None = None  # why it cannot be used as it is
    notes: dict[str, str] = field(default_factory=dict)  # by topic


def type_columns(table: Table, indices: Iterable[int], rules: Rules, decimal: str | None) -> dict[int, Typed]:
    """Read these columns. One that cannot be read comes back with its `problem`."""
    indices = list(indices)
    scans = {
        index: Scan.of(table.texts(index), rules.missing_in(index))
        for index in indices
        if index not in rules.categorical and not is_stored_numbers(table.columns[index])
    }
    marks = {index: scan.proven_marks() for index, scan in scans.items()}
    # A column that contradicts itself, or is mostly words, says nothing about the table's habit.
    typed_in = [index for index in scans if index not in table.numeric and not scans[index].strays]
    habit = {mark for index in typed_in if len(marks[index]) == 1 for mark in marks[index]}
    typed = {}
    for index in indices:
        if index in scans:
            reader = _TextColumn(table, index, scans[index], rules.missing_in(index))
            typed[index] = reader.read(marks[index], habit, decimal)
        elif index in rules.categorical:
            typed[index] = _as_category(table.names[index], table.texts(index), rules.missing_in(index))
        else:
            column = Column(table.names[index], NUMBER, missing=rules.missing_in(index))
            typed[index] = Typed(column, table.columns[index].astype(np.float64))
        _apply_rules(typed[index], rules.ranges.get(index))
    return typed


def is_stored_numbers(cells: np.ndarray) -> bool:
    """Whether a column came typed, and needs no reading. An infinity is sent through text to be refused."""
    return cells.dtype != object and not (np.abs(cells) > LARGEST).any()


def _apply_rules(typed: Typed, limits: tuple[float | None, float | None] | None) -> None:
    name = quoted(typed.column.name)
    if typed.column.kind == CATEGORY:
        if limits:
            typed.problem = f"--range: {name} holds labels, not numbers."
        return
    if limits:
        typed.column = replace(typed.column, floor=limits[0], ceiling=limits[1])
    if limits or typed.column.missing:
        excluded = ruled_out(typed.values, typed.column.missing, typed.column.floor, typed.column.ceiling)
        typed.values[excluded] = np.nan
        if excluded.any():
            typed.notes["asked"] = f"{name}: {counted(excluded.sum(), 'value')} set to missing, as asked."


def _as_category(name: str, texts: list[str], missing: tuple[str, ...]) -> Typed:
    levels, codes = find_levels(texts, missing)
    if is_tick_box(levels, codes):
        ticked = Typed(Column(name, CATEGORY, (UNTICKED, *levels)), 1.0 - np.isnan(codes))
        ticked.notes["ticks"] = (
            f"{quoted(name)} holds only {quoted(levels[0])} or a blank, read as yes or no."
        )
        return ticked
    return Typed(Column(name, CATEGORY, levels, missing=missing), codes)


@dataclass
class _TextColumn:
    """A column that came as text, and may hold numbers, labels or dates."""

    table: Table
    index: int
    scan: Scan
    missing: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.table.names[self.index]

    def read(self, marks: set[str], habit: set[str], decimal: str | None) -> Typed:
        """`marks` are the decimal marks proven by this column's cells, and `habit` by the whole table's."""
        scan = self.scan
        if (scan.strays or scan.numbers) and self._is_dates():
            return replace(_as_category(self.name, scan.texts, self.missing), is_date=True)
        mark = self._decimal_mark(marks, habit, decimal)
        values = scan.values(mark or ".")
        unit, foreign = self._unit(values)
        if self._is_labels(values, scan.strays | foreign):
            return self._labels(values)
        thousands = "," if mark == "." else "."
        column = Column(self.name, NUMBER, unit=unit, decimal=(mark or ".")[0], missing=self.missing)
        if mark != EITHER_MARK and self._first_ambiguous(thousands):
            column = replace(column, grouped=True)
        problem = (
            self._damage(marks, habit, decimal)
            or self._stray_problem(foreign)
            or (None if mark else self._ambiguity())
        )
        return Typed(
            column, values, is_zero_padded=scan.is_zero_padded(), problem=problem, notes=self._notes(unit)
        )

    def _is_dates(self) -> bool:
        cells = [key(text) for text in self.scan.texts if text not in self.scan.blanks][:200]
        return sum(bool(DATE.fullmatch(cell)) for cell in cells) >= 0.7 * len(cells)

    def _decimal_mark(self, marks: set[str], habit: set[str], given: str | None) -> str | None:
        """The mark that decides cells such as 1,234, or None if they could mean either."""
        is_stored = self.index in self.table.numeric and "." in self.scan.joined
        if not any(number.grouped for number in self.scan.numbers.values()):
            marks = marks | {"."} if is_stored else marks
            if (is_stored and given == ",") or (len(marks) == 2 and not given):
                return EITHER_MARK
        if given:
            return given
        for evidence in (marks, habit):
            if len(evidence) == 1:
                return next(iter(evidence))
        if self._first_ambiguous(","):
            return None
        return None if self.table.reading.separator == ";" and self._first_ambiguous(".") else "."

    def _first_ambiguous(self, mark: str) -> str | None:
        if mark not in self.scan.joined:
            return None
        marked = (text for text in self.scan.texts if mark in text)
        return next((text for text in marked if (found := parse_number(text)) and found.ambiguous), None)

    def _unit(self, values: np.ndarray) -> tuple[str, set[str]]:
        """The column's unit, and the cells in any other. A rare unit counts only if the name has it too."""
        units = {text: key(number.unit) for text, number in self.scan.numbers.items() if number.unit}
        if not units:
            return "", set()
        usual, count = Counter(units[text] for text in self.scan.texts if text in units).most_common(1)[0]
        if 2 * count < np.isfinite(values).sum() and not name_has_unit(self.name, usual):
            return "", set(units)
        spelt = min(self.scan.numbers[text].unit for text, unit in units.items() if unit == usual)
        return spelt, {text for text, unit in units.items() if unit != usual}

    def _is_labels(self, values: np.ndarray, strays: set[str]) -> bool:
        scan = self.scan
        if not (strays or scan.numbers or scan.blanks):
            return False
        numbers = values[~np.isnan(values)]
        distinct = np.unique(numbers)
        is_codes = len(distinct) <= FEW_VALUES and (distinct == distinct.round()).all()
        limits = {text for text, number in scan.numbers.items() if number.censored}
        if strays:
            words = sum(text in strays for text in scan.texts)
            filled = sum(text not in scan.blanks for text in scan.texts)
            if all(text in strays or text in scan.blanks or text in limits for text in set(scan.texts)):
                return True  # bands: '<40', '40-60', '>60'
            if is_codes:  # stages 1, 2, 3a, 3b; but a rare word among codes is more likely a slip
                return words >= 0.05 * filled or is_yes_no(
                    {key(text) for text in set(scan.texts) - scan.blanks}
                )
            return words > filled / 2 and (len(distinct) <= FEW_VALUES or len(numbers) < 0.2 * filled)
        if len(distinct) <= 1:
            return True
        if not limits or len(distinct) > FEW_VALUES:
            return False
        # Bands such as "<50" and ">=50", or 0, 1, 2 and ">2", would fall together as numbers.
        labels = {key(text) for text in set(scan.texts) - scan.blanks}
        return labels == set(map(key, limits)) or (is_codes and len(labels) > len(distinct))

    def _labels(self, values: np.ndarray) -> Typed:
        typed = _as_category(self.name, self.scan.texts, self.missing)
        levels = typed.column.levels
        if self.scan.strays and len(np.unique(values[~np.isnan(values)])) > 2:
            typed.notes["mixed"] = (
                f"{quoted(self.name)} mixes numbers and text, and was read as {len(levels)} categories."
            )
        return typed

    def _damage(self, marks: set[str], habit: set[str], decimal: str | None) -> str | None:
        """Among decimal points, 2.069.049.454 is 20.69049454 after a spreadsheet misread it."""
        if "." not in ({decimal} if decimal else marks | habit):
            return None
        suspects = {
            text
            for text, number in self.scan.numbers.items()
            if number.grouped and number.decimal == "," and "," not in text
        }
        if not suspects:
            return None
        return (
            f"{self._locate(suspects)}, which is a damaged number: a spreadsheet probably took its decimal "
            "point for a thousands mark. Other values may be wrong without showing it, so export the table "
            "again from its source."
        )

    def _stray_problem(self, foreign: set[str]) -> str | None:
        strays = self.scan.strays | foreign
        if not strays:
            return None
        first = next(text for text in self.scan.texts if text in strays)
        if DATE.fullmatch(key(first)):
            what = "a number that a spreadsheet turned into a date"
        else:
            what = "not in the unit of the rest" if first in foreign else "not a number like the rest"
        return (
            f"{self._locate(strays)}, which is {what}. Correct it, or count it as missing with "
            f"--missing {quoted(f'{self.name}={first.strip()}')}. If the column holds labels, "
            "give it to --categorical; to leave it out, to --drop."
        )

    def _ambiguity(self) -> str:
        cell = self._first_ambiguous(",") or self._first_ambiguous(".") or ""
        return (
            f"{self._locate({cell})}, where the mark could stand for decimals or for thousands. "
            "Say which mark is the decimal one: --decimal . or --decimal ,"
        )

    def _locate(self, cells: set[str]) -> str:
        positions = [at for at, text in enumerate(self.scan.texts) if text in cells]
        others = f" (one of {len(positions)} such cells)" if len(positions) > 1 else ""
        cell = quoted(self.scan.texts[positions[0]])
        return f"Column {quoted(self.name)}, {self.table.place(positions[0])}, holds {cell}{others}"

    def _notes(self, unit: str) -> dict[str, str]:
        notes, name = {}, quoted(self.name)
        if limits := sorted({text.strip() for text, number in self.scan.numbers.items() if number.censored}):
            notes["censored"] = (
                f"{name}: censored values ({listing(list(map(quoted, limits)), 4)}) were read as their limit."
            )
        if words := sorted({key(text) for text in self.scan.blanks} - MISSING - set(self.missing)):
            notes["markers"] = f"{name}: {listing(list(map(quoted, words)))} counted as missing."
        if unit:
            notes["units"] = f"{name}: the unit {quoted(unit)} was taken off the numbers."
        return notes


def name_has_unit(name: str, unit: str) -> bool:
    """Whether a column's name, such as `Weight (kg)`, states this unit."""
    words = name_words(unit)
    return f" {words} " in f" {name_words(name)} " if words else key(unit) in key(name)
