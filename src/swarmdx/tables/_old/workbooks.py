"""Spreadsheets: xlsx, xlsb, xls and ods."""

import io
import re
import zipfile
from functools import reduce
from typing import Any

import python_calamine as calamine

from swarmdx.errors import InputError
from swarmdx.tables._old.limits import MAX_UNPACKED_BYTES, check_shape, check_size
from swarmdx.tables._old.schema import Reading
from swarmdx.tables._old.table import Grid
from swarmdx.tables._old.words import key, listing, number_text, quoted

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")

_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def read_workbook(content: bytes, sheet: str | None) -> list[Grid]:
    """The chosen sheet, or else every visible sheet with something on it, the fullest first."""
    try:
        if content.startswith(ZIP):
            _check_unpacked_size(content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        merged = b"opendocument" not in content[:200]  # the reader cannot see an ods file's merged cells
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=merged) for name in _sheet_names(book, sheet)
        )
        grids = list(map(_read_sheet, sheets))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except calamine.PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException:  # a damaged file can make the Rust reader panic, which is no Exception
        raise InputError(
            "The file is damaged, or is not a workbook. Open it in a spreadsheet and save it as xlsx or CSV."
        ) from None
    return sorted(grids, key=lambda grid: -sum(len(row) - row.count("") for row in grid.rows))


def _check_unpacked_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), MAX_UNPACKED_BYTES)
        for name in archive.namelist():
            # The reader allocates the whole rectangle, however few of its cells are filled.
            with archive.open(name) as part:
                if corner := _DIMENSION.search(part.read(4096)):
                    check_shape(
                        int(corner[2]), reduce(lambda total, code: total * 26 + code - 64, corner[1], 0)
                    )


def _sheet_names(book: calamine.CalamineWorkbook, sheet: str | None) -> list[str]:
    if sheet is None:
        return [
            entry.name
            for entry in book.sheets_metadata
            if entry.typ == calamine.SheetTypeEnum.WorkSheet
            and entry.visible == calamine.SheetVisibleEnum.Visible
        ]
    names = book.sheet_names
    choices = {str(number): name for number, name in enumerate(names, 1)} | {
        key(name): name for name in names
    }
    if key(sheet) not in choices:
        present = listing(list(map(quoted, names)), 20)
        raise InputError(f"--sheet: the workbook has no sheet {quoted(sheet)}. It has {present}.")
    return [choices[key(sheet)]]


def _read_sheet(sheet: calamine.CalamineSheet) -> Grid:
    check_shape(sheet.height, sheet.width)
    top, left = sheet.start or (0, 0)
    cells = sheet.to_python()
    rows = [[cell if type(cell) is str else _text(cell) for cell in row] for row in cells]
    lines = [line for line, row in enumerate(rows) if any(map(str.strip, row))]
    # A cell merged downwards holds for each of its rows.
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        if 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return Grid(
        [tuple(rows[line]) for line in lines],
        [top + line + 1 for line in lines],
        Reading(sheet=sheet.name),
        {index for index in range(sheet.width) if any(type(row[index]) is float for row in cells)},
    )


def _text(cell: Any) -> str:
    return number_text(cell) if type(cell) is float else str(cell)
