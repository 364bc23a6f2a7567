"""A column that came as text: whether it holds dates, labels or numbers, and which numbers."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple, Self

import numpy as np

from swarmdx.findings import NOTE, STOP, WARNING, Finding, Remedy, remedy
from swarmdx.messages import Message, listing, message, plural, quoted
from swarmdx.tables.categories import ABSENT, PRESENT
from swarmdx.tables.numbers import DATE, EITHER_MARK, name_has_unit, unit_key
from swarmdx.tables.scan import Scan
from swarmdx.tables.schema import NUMBER, Column
from swarmdx.tables.table import Table
from swarmdx.tables.words import MISSING, NONE, NOT_DETECTED, NOT_DONE_OR_DETECTED, is_yes_no, key, tidy

FEW_VALUES = 10  # a column with no more numbers than this may well be a set of codes
MAX_ODD_VALUES = 40  # past this, calling them all missing is no way out


class Habits(NamedTuple):
    """What a table's other columns show of how it was written."""

    marks: set[str]  # decimal marks
    missing: set[str]  # words such as "None" that stand where a zero cannot

    @classmethod
    def of(cls, columns: Collection["TextColumn"]) -> Self:
        """A column that contradicts itself, or is mostly words, says nothing about the table's habits."""
        numeric = [column for column in columns if not column.scan.strays]
        typed = [column.marks for column in numeric if not column.stores_fractions]
        words = (column.vague_words for column in numeric if column.vague_words and column.is_far_from_zero())
        return cls({mark for marks in typed if len(marks) == 1 for mark in marks}, set().union(*words))


@dataclass
class TextColumn:
    """One column of a table, with the user's settings for it."""

    table: Table
    index: int
    missing: tuple[str, ...]
    zero: tuple[str, ...]
    decimal: str | None

    def __post_init__(self) -> None:
        cells = self.table.columns[self.index]
        self.name, self.stores_fractions = self.table.names[self.index], cells.stores_fractions
        self.scan: Scan = cells.scan.without((*self.missing, *self.zero))
        self.marks = self.scan.proven_marks()
        settled = {*self.missing, *self.zero}
        self.vague_words = set(self.scan.blanks.values()) & (NONE | NOT_DONE_OR_DETECTED) - settled

    @cached_property
    def numbers(self) -> np.ndarray:
        """The cells that are numbers in the column's unit or in none, roughly read."""
        values = self.scan.values(self.scan.mark)
        return values[~np.isnan(values)]

    @cached_property
    def distinct(self) -> np.ndarray:
        return np.unique(self.numbers)

    @cached_property
    def unit(self) -> str:
        """The unit typed in the cells. A rare one counts only if the name has it too."""
        counts: Counter[str] = Counter()
        for text, number in self.scan.numbers.items():
            counts[unit_key(number.unit)] += self.scan.counts[text]
        del counts[""]
        usual, count = counts.most_common(1)[0] if counts else ("", 0)
        if not usual or (
            2 * count < len(self.numbers) and usual != "%" and not name_has_unit(self.name, usual)
        ):
            return ""
        return max(number.unit for number in self.scan.numbers.values() if unit_key(number.unit) == usual)

    @cached_property
    def strays(self) -> list[str]:
        """The cells that are no number in the column's unit, and no word for none, in the table's order."""
        scan, usual = self.scan, unit_key(self.unit)
        foreign = {text for text, number in scan.numbers.items() if unit_key(number.unit) not in ("", usual)}
        is_measured = len(self.distinct) > 2 and self.distinct[0] >= 0
        words = {text for text, word in scan.strays.items() if not (is_measured and word in NOT_DETECTED)}
        return [text for text in scan.counts if text in foreign or text in words]

    def is_plain(self) -> bool:
        """Whether there is nothing to decide, as in most columns of a wide table."""
        return self.marks == {"."} and self.decimal != "," and not self.scan.counts

    def is_dates(self) -> bool:
        scan = self.scan
        cells = list(islice((key(text) for text in scan.odd if text not in scan.blanks), 200))
        share = 1 - np.count_nonzero(~np.isnan(scan.plain)) / max(
            len(scan.plain) - scan.count(scan.blanks), 1
        )
        return bool(cells) and share * sum(bool(DATE.fullmatch(cell)) for cell in cells) >= 0.7 * len(cells)

    def is_labels(self) -> bool:
        scan = self.scan
        if not scan.counts:
            return False
        distinct, filled = self.distinct, len(scan.plain) - scan.count(scan.blanks)
        is_codes = len(distinct) <= FEW_VALUES and (distinct == distinct.round()).all()
        limits = {text for text, number in scan.numbers.items() if number.censored}
        if self.strays:
            words = scan.count(self.strays)
            if scan.count({*self.strays, *limits}) == filled:
                return True  # bands: '<40', '40-60', '>60'
            if is_codes:  # stages 1, 2, 3a, 3b; but a rare word among codes is more likely a slip
                return words >= 0.05 * filled or is_yes_no(self._labels() - ABSENT - PRESENT)
            return words > filled / 2 and (len(distinct) <= FEW_VALUES or len(self.numbers) < 0.2 * filled)
        if len(distinct) <= 1:
            return not set(self.zero) & set(scan.blanks.values())
        if not limits or len(distinct) > FEW_VALUES:
            return False
        # Bands such as "<50" and ">=50", or 0, 1, 2 and ">2", would fall together as numbers.
        labels = self._labels()
        return labels == set(map(key, limits)) or (is_codes and len(labels) > len(distinct))

    def is_far_from_zero(self) -> bool:
        """Whether the column is like an age or a weight, which no patient has none of."""
        return (
            len(self.distinct) > FEW_VALUES
            and not self._nears_zero()
            and not self._is_common(self.vague_words)
        )

    def read(self, habits: Habits) -> tuple[Column, np.ndarray, tuple[Finding, ...]]:
        """The column as numbers, with what the user should know and all that keeps it from being used."""
        scan, mark = self.scan, self._decimal_mark(habits.marks)
        meanings = {word: self._meaning(word, habits) for word in sorted(self.vague_words)}
        zeros = {word for text, word in scan.strays.items() if text not in self.strays}
        zeros |= {*self.zero, *(word for word, meaning in meanings.items() if meaning == "zero")}
        is_zero = scan.by_row(
            {text: 1 for text, word in (scan.blanks | scan.strays).items() if word in zeros}, 0
        )
        values = np.where(is_zero, 0.0, scan.values(mark or "."))
        column = Column(
            self.name,
            NUMBER,
            unit=self.unit,
            decimal="," if mark == "," else ".",
            grouped=mark != EITHER_MARK and scan.first_ambiguous("," if mark == "." else ".") is not None,
            missing=(*self.missing, *(word for word, meaning in meanings.items() if meaning == "missing")),
            zero=tuple(sorted(zeros)),
        )
        unclear = [word for word, meaning in meanings.items() if meaning == "unclear"]
        problems = self._problems(habits.marks, mark, unclear)
        return column, values, (*problems, *self._notes(zeros, unclear))

    def _labels(self) -> set[str]:
        return set(map(key, set(self.table.texts(self.index)) - self.scan.blanks.keys()))

    def _nears_zero(self) -> bool:
        return bool(self.distinct[0] <= max(1, np.median(self.numbers) / 4))

    def _is_common(self, words: Collection[str]) -> bool:
        cells = [text for text, word in self.scan.blanks.items() if word in words]
        return self.scan.count(cells) >= max(3, 0.15 * len(self.scan.plain))

    def _meaning(self, word: str, habits: Habits) -> Literal["zero", "missing", "unclear"]:
        """What "None" or "ND" means. Whoever wrote 0 elsewhere in the column would have written it here."""
        if word in habits.missing or len(self.numbers) < 5:
            return "missing"
        if self.distinct[0] <= 0:
            return "zero" if word in NONE and self.distinct.tolist() == [0, 1] else "missing"
        evidence = [self._nears_zero(), self._is_common([word])]
        return "zero" if all(evidence) and word in NONE else "unclear" if any(evidence) else "missing"

    def _decimal_mark(self, habit: set[str]) -> str | None:
        """The mark that decides cells such as 1,234, or None if they could mean either."""
        scan, marks = self.scan, self.marks
        if not any(number.grouped for number in scan.numbers.values()):
            marks = marks | {"."} if self.stores_fractions else marks
            if (self.stores_fractions and self.decimal == ",") or (len(marks) == 2 and not self.decimal):
                return EITHER_MARK
        if self.decimal:
            return self.decimal
        if len(marks) == 1:
            return min(marks)
        if not (scan.first_ambiguous(",") or scan.first_ambiguous(".")):
            return min(habit) if len(habit) == 1 else "."
        # Beside 920, a cell such as 2.269 is more likely a larger count than a tiny one.
        is_whole = self.numbers == self.numbers.round()
        is_suspect = 0 < is_whole.mean() < 1 and np.median(self.numbers[is_whole]) > 30 * np.median(
            np.abs(self.numbers[~is_whole])
        )
        if len(habit) == 1 and not (is_suspect and scan.mark in habit):
            return min(habit)
        return None if is_suspect or scan.first_ambiguous(",") or self.table.reading.separator == ";" else "."

    def _problems(self, habit: set[str], mark: str | None, unclear: list[str]) -> Iterator[Finding]:
        scan = self.scan
        # Among decimal points, 2.069.049.454 is 20.69049454 after a spreadsheet misread it.
        damaged = [
            text for text, n in scan.numbers.items() if n.grouped and n.decimal == "," and "," not in text
        ]
        if damaged and "." in ({self.decimal} if self.decimal else self.marks | habit):
            yield self._problem(
                "damaged-numbers",
                damaged[:3],
                message(
                    "That is a damaged number: a spreadsheet probably took its decimal point for a thousands "
                    "mark. Other values may be wrong without showing it, so export the table again."
                ),
            )
            return
        if self.strays:
            if DATE.fullmatch(key(self.strays[0])):
                cause = message("That is a number that a spreadsheet turned into a date. Correct it in the table.")
            elif self.strays[0] in scan.numbers:
                cause = message("That is not in the unit of the rest. Correct it in the table.")
            else:
                cause = message("That is not a number like the rest. Correct it in the table.")
            as_labels = remedy(message("Read the column as labels."), categorical=[self.name])
            yield self._problem(
                "odd-cells", self.strays, cause, *as_missing(self.name, self.strays), as_labels
            )
        if mark is None:
            yield self._problem(
                "ambiguous-decimal",
                [scan.first_ambiguous(",") or scan.first_ambiguous(".") or ""],
                message("The mark could stand for decimals or for thousands."),
                *DECIMAL_REMEDIES,
            )
        percentages = [text for text, number in scan.numbers.items() if number.unit == "%"]
        plain = scan.plain[~np.isnan(scan.plain)]
        if (
            percentages
            and len(plain)
            and np.abs(plain).max() <= 1 < 2 < np.median([scan.numbers[text].value for text in percentages])
        ):
            yield self._problem(
                "mixed-scales",
                percentages,
                message("Other cells are fractions, such as 0.45 for 45%. Write them all in one way."),
                *as_missing(self.name, percentages),
            )
        if cells := [text for text, word in scan.blanks.items() if word in unclear]:
            yield self._problem(
                "zero-or-missing",
                cells,
                message("That could mean none was found, or that none was looked for."),
                remedy(message("None was found: read it as 0."), zero=_entries(self.name, cells)),
                remedy(
                    message("It was not measured: count it as missing."), missing=_entries(self.name, cells)
                ),
            )

    def _problem(self, code: str, cells: list[str], cause: Message, *remedies: Remedy) -> Finding:
        said = message("{cells} {cause}", cells=located(self.table, self.index, cells), cause=cause)
        return Finding(code, STOP, said, self.name, tuple(cells[:MAX_ODD_VALUES]), remedies)

    def _notes(self, zeros: set[str], unclear: list[str]) -> Iterator[Finding]:
        scan, name = self.scan, quoted(self.name)
        if limits := sorted({text.strip() for text, number in scan.numbers.items() if number.censored}):
            said = message(
                "{column}: censored values ({cells}) were read as their limit.",
                column=name,
                cells=listing(map(quoted, limits), 4),
            )
            yield Finding("censored", NOTE, said, self.name, tuple(limits))
        if words := sorted(set(scan.blanks.values()) - MISSING - {*self.missing, *zeros, *unclear}):
            said = message(
                "{column}: {cells} counted as missing.", column=name, cells=listing(map(quoted, words))
            )
            vague = [word for word in words if word in self.vague_words]
            as_zero = (
                [remedy(message("Read it as 0."), zero=_entries(self.name, vague))] if vague == words else []
            )
            yield Finding("missing-words", WARNING, said, self.name, tuple(words), tuple(as_zero))
        if words := sorted(zeros - set(self.zero)):
            said = message(
                "{column}: {cells} counted as 0, the lowest value.",
                column=name,
                cells=listing(map(quoted, words)),
            )
            yield Finding(
                "zero-words", WARNING, said, self.name, tuple(words), tuple(as_missing(self.name, words))
            )
        if self.unit:
            said = message(
                "{column}: the unit {unit} was taken off the numbers.", column=name, unit=quoted(self.unit)
            )
            yield Finding("unit", NOTE, said, self.name, (self.unit,))


DECIMAL_REMEDIES = (
    remedy(message("The point is the decimal mark."), decimal="."),
    remedy(message("The comma is the decimal mark."), decimal=","),
)


def located(table: Table, index: int, cells: list[str]) -> Message:
    """A sentence that says where a column holds these cells, which come in the table's order."""
    wanted = set(cells)
    positions = [at for at, text in enumerate(table.texts(index)) if text in wanted]
    return plural(
        "Column {column}, {place}, holds {cells}.",
        "Column {column} holds {cells}: {count:,} cells, the first in {place}.",
        len(positions),
        column=quoted(table.names[index]),
        place=table.place(positions[0]),
        cells=listing(map(quoted, cells), MAX_ODD_VALUES),
    )


def as_missing(name: str, cells: list[str]) -> list[Remedy]:
    """The remedy that counts these cells of a column as missing, if they are few enough to list."""
    advice = plural("Count it as missing.", "Count them as missing.", len(cells))
    return [remedy(advice, missing=_entries(name, cells))] if len(cells) <= MAX_ODD_VALUES else []


def _entries(name: str, cells: Iterable[str]) -> list[str]:
    return list({key(cell): f"{name}={tidy(cell)}" for cell in cells}.values())
