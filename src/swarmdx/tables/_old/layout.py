"""From a grid of cells to a table: the header on top, and one patient's record on each row."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from swarmdx.errors import InputError
from swarmdx.tables._old.headers import find_header, join_tiers, placeholder, unique_names
from swarmdx.tables._old.limits import check_shape
from swarmdx.tables._old.numbers import parse_number
from swarmdx.tables._old.options import header_lines
from swarmdx.tables._old.table import Grid, Rows, Table
from swarmdx.tables._old.words import MISSING, NO_NUMBER, counted, key, listing

MAX_FOOTER_ROWS = 30
MAX_ROWS_SUMMED = 5000

_SUMMARY = re.compile(
    r"((grand|sub) ?-?)?(totals?|totale|sum|summe|gesamt|mean|average|avg|median|mittelwert|moyenne"
    r"|promedio|m[eé]dia|sd|std|stdev|std\.? dev\.?|standard deviation|count|minimum|maximum"
    r"|合计|总计|小计|平均值?|均值|标准差)"
    r"\b[\s:.]*(\(.*\)|of .*|patients|cases|n ?=.*)?"
)
_MINOR_SUMMARY = ("min", "max", "n")  # also names and answers, so they count only beside another summary
_SUBTOTAL = re.compile(r"\s*(sub ?-?total|小计)", re.IGNORECASE)
_REMARK = re.compile(r"\s*([*#†‡(注备]|.*\w[ :：]+\S|.*[:：]|-{3}|end\b)", re.IGNORECASE)


def lay_out(grid: Grid, header: str | None, expected: Collection[str], width: int | None = None) -> Table:
    """Find the header and the data rows. `width` is the number of columns expected if there is no header."""
    if not any(grid.rows):
        raise InputError("The file is empty. Check that it is the right one, and that it was saved.")
    lengths = np.fromiter(map(len, grid.rows), np.intp)
    longest = int(lengths.max())
    check_shape(len(lengths), longest)
    rows = [row if len(row) == longest else (*row, *[""] * (longest - len(row))) for row in grid.rows]
    header = grid.reading.header or header
    tiers, start = _given_header(grid, header) if header else find_header(rows, expected)
    asides = _asides(rows, tiers, start)
    data = [at for at in range(start, len(rows)) if at not in asides]
    if not data:
        raise InputError("The table has no data rows. If its only row is a patient, give --header none.")

    lines = np.array(grid.lines)
    cells = np.array([rows[at] for at in data], dtype=object)
    names = join_tiers([rows[at] for at in tiers]) if tiers else [""] * longest
    notes = [*grid.notes, *_skipped_notes(lines, tiers, start, asides)]
    if grid.reading.separator:
        limit = lengths[tiers].max() if tiers else Counter(lengths[data].tolist()).most_common(1)[0][0]
        if limit < longest:
            _refuse_surplus(cells, lines[data], limit)
        notes += _check_short_rows(cells, lines[data], lengths[data], names[:limit], grid.reading.separator)

    used = _used_columns(cells, names, width)
    names, renamed = unique_names([names[index] or placeholder(at) for at, index in enumerate(used)])
    return Table(
        names,
        [cells[:, index] for index in used],
        np.arange(1, len(data) + 1),
        lines[data],
        replace(grid.reading, header=header, width=None if tiers else len(used)),
        {at for at, index in enumerate(used) if index in grid.numeric},
        notes + renamed,
    )


def _given_header(grid: Grid, header: str) -> tuple[list[int], int]:
    wanted = header_lines(header)
    tiers = [at for at, line in enumerate(grid.lines) if line in wanted]
    if wanted and not tiers:
        raise InputError(f"--header {header}: the file has nothing on that line. Lines are counted from 1.")
    return tiers, tiers[-1] + 1 if tiers else 0


def _asides(rows: Rows, tiers: list[int], start: int) -> set[int]:
    """Rows among the data that are no patient: the header again, subtotals, totals and footnotes."""
    headings = [rows[at] for at in tiers]
    asides = {at for at in range(start, len(rows)) if rows[at] in headings or _SUBTOTAL.match(rows[at][0])}
    footer: list[int] = []
    for at in range(len(rows) - 1, max(start, len(rows) - MAX_FOOTER_ROWS), -1):
        if not (at in asides or _is_footer(rows, at, start)):
            break
        footer.append(at)
    if all(key(rows[at][0]) in _MINOR_SUMMARY for at in footer):
        return asides
    return asides.union(footer)


def _is_footer(rows: Rows, at: int, start: int) -> bool:
    filled = {index: cell for index, cell in enumerate(rows[at]) if cell.strip()}
    words = {index: cell for index, cell in filled.items() if not _is_numeric(cell)}
    index = next(iter(words or filled))
    label, above = filled[index], [row[index] for row in rows[max(start, at - MAX_ROWS_SUMMED) : at]]
    if not words:
        return index > 0 and _is_sum(label, above)
    if label in above:
        return False
    if _SUMMARY.fullmatch(key(label)) or (index == 0 and key(label) in _MINOR_SUMMARY):
        return len(words) == 1
    if len(rows[at]) == 1 or index != min(filled) or len(filled) > max(1, min(3, len(rows[at]) // 3)):
        return False
    # A patient with nothing but a name or an ID looks like the cells above; a remark does not.
    if 2 * sum(bool(parse_number(cell)) for cell in above[:20]) > len(above[:20]):
        return index == 0 or bool(_REMARK.match(label))
    return len(label) > 40 or (bool(_REMARK.match(label)) and not _REMARK.match(above[0]))


def _is_numeric(cell: str) -> bool:
    return bool(parse_number(cell)) or key(cell) in MISSING or key(cell) in NO_NUMBER


def _is_sum(cell: str, above: list[str]) -> bool:
    """Whether a cell in a row with no label is the total of its column."""
    total = parse_number(cell)
    values = [number.value for number in map(parse_number, above) if number]
    if total is None or len(values) < 10 or total.value <= 3 * max(map(abs, values)):
        return False
    return math.isclose(total.value, sum(values), rel_tol=1e-3)


def _skipped_notes(lines: np.ndarray, tiers: list[int], start: int, asides: set[int]) -> list[str]:
    top, bottom = (tiers[0], tiers[-1] + 1) if tiers else (start, start)
    skipped = {
        "above the table": lines[:top],
        "under the header, describing the columns": lines[bottom:start],
        "holding a total, a note or the header again": lines[sorted(asides)],
    }
    return [
        f"Skipped {counted(len(found), 'line')} {where} (line {listing(found.tolist())})."
        for where, found in skipped.items()
        if len(found)
    ]


def _refuse_surplus(cells: np.ndarray, lines: np.ndarray, limit: int) -> None:
    for line, surplus in zip(lines, cells[:, limit:].tolist(), strict=True):
        if any(map(str.strip, surplus)):
            raise InputError(
                f"Line {line} has more cells than the table's {counted(limit, 'column')}, so its values may "
                "have shifted. Look for a separator typed inside a value or a name missing from the header, "
                "or give --separator or --header."
            )


def _check_short_rows(
    cells: np.ndarray, lines: np.ndarray, lengths: np.ndarray, names: list[str], separator: str
) -> list[str]:
    """Some programs leave off a row's blank end. Otherwise a short row has lost some cell."""
    width = max((index + 1 for index, name in enumerate(names) if name), default=len(names))
    short = (lengths < width) & (lengths > 1)
    if not short.any():
        return []
    blank_ends = (cells[~short, width - 1] == "").any()
    if separator == " " or blank_ends or short.mean() < 0.05 or short.sum() == 1:
        first = short.argmax()
        raise InputError(
            f"Line {lines[first]} has {lengths[first]} cells where the table has {width} columns, so its "
            "values may have shifted. Put in the missing cells, blank if need be, or delete the line."
        )
    return [
        f"Lines {listing(lines[short].tolist())} stop short of the last column. "
        "The cells they lack were read as blank."
    ]


def _used_columns(cells: np.ndarray, names: list[str], width: int | None) -> list[int]:
    """All but the columns with neither a name nor a value. Without a header, positions must not move."""
    used = [index for index, name in enumerate(names) if name or any(map(str.strip, cells[:, index]))]
    if any(names):
        return used
    if width is not None and used[-1] < width:
        return list(range(min(width, len(names))))
    return list(range(used[0], used[-1] + 1))
