"""`swarmdx inspect`: how a table was read and what is wrong with it, without fitting anything."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from swarmdx.settings import TableSettings
from swarmdx.tables import TableOptions
from swarmdx.tables._old.audit import Audit
from swarmdx.tables._old.columns import Typed
from swarmdx.tables.schema import NUMBER, Reading
from swarmdx.tables._old.sources import Source, open_table, source_name
from swarmdx.tables.words import counted, listing, printable, quoted

MAX_COLUMNS_SHOWN = 100
SEPARATOR_WORDS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}


@dataclass(frozen=True)
class Inspected:
    summary: str


def inspect(table: Source, settings: TableSettings) -> Inspected:
    return Inspected(inspect_table(table, settings.part(TableOptions)))


def inspect_table(table: Source, options: TableOptions) -> str:
    """Describe the table's layout, outcome and columns, then the warnings and what would stop a study."""
    opened = open_table(table, options)
    audit = Audit(opened, options)
    shape = f"{counted(len(opened.rows), 'row')}, {counted(len(opened.names), 'column')}"
    sections = [
        [f"{printable(source_name(table))}: {shape}", *_layout(opened.reading)],
        _outcome(audit),
        _columns(audit),
        _bullets("Warnings", audit.warnings),
        _bullets("Problems that stop a study", audit.problems),
    ]
    if audit.outcome and not audit.problems:
        sections.append([f"Ready to fit, with {counted(len(audit.features), 'feature')}."])
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _layout(reading: Reading) -> list[str]:
    facts = []
    if reading.sheet:
        facts.append(f"sheet {quoted(reading.sheet)}")
    if reading.encoding:
        facts.append(f"{reading.encoding} text")
    if reading.separator:
        facts.append(f"separated by {SEPARATOR_WORDS.get(reading.separator, quoted(reading.separator))}")
    if reading.width is not None:
        facts.append("no header")
    return [f"Read as: {', '.join(facts)}"] if facts else []


def _outcome(audit: Audit) -> list[str]:
    if audit.labels is None:
        return ["Give --target to check the outcome and look for leaks."]
    lines = [f"Outcome {quoted(audit.labels.column)}: {audit.labels.describe()}"]
    if audit.outcome and len(audit.outcome.classes) == 2:
        lines.append(f"Positive class: {quoted(audit.outcome.classes[1])} ({counted(audit.y.sum(), 'row')})")
    return lines


def _columns(audit: Audit) -> list[str]:
    names = audit.table.names
    shown = sorted({*range(min(len(names), MAX_COLUMNS_SHOWN)), *list(audit.left_out)[:MAX_COLUMNS_SHOWN]})
    rows = [("#", "Column", "Read as", "Missing", "Values")]
    for index in shown:
        if index in audit.features:
            details = _feature(audit.features[index])
        elif index == audit.target:
            details = ("outcome", "", "")
        else:
            details = ("left out", "", audit.left_out[index])
        rows.append((str(index + 1), printable(names[index]), *details))
    hidden = len(names) - len(shown)
    return _aligned(rows) + ([f"... and {counted(hidden, 'more column')}"] if hidden else [])


def _feature(typed: Typed) -> tuple[str, str, str]:
    column, blank = typed.column, np.count_nonzero(np.isnan(typed.values))
    if column.kind == NUMBER:
        values = f"{column.low:g} to {column.high:g} {printable(column.unit)}"
        values += " (decimal comma)" if column.decimal == "," else ""
    else:
        values = listing(list(map(quoted, column.levels)), 6)
    return column.kind, f"{blank:,}" if blank else "", values


def _aligned(rows: list[tuple[str, str, str, str, str]]) -> list[str]:
    widths = [max(map(_width, cells)) for cells in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def _width(text: str) -> int:
    """Chinese characters take two places in a terminal."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _bullets(title: str, sentences: list[str]) -> list[str]:
    return [title, *(f"- {sentence}" for sentence in sentences)] if sentences else []
