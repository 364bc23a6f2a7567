"""Opening whatever the user has: a file of any supported format, a DataFrame or a list of records."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from swarmdx.errors import InputError, import_extra
from swarmdx.tables._old.arff import is_arff, read_arff
from swarmdx.tables._old.delimited import decode, read_delimited
from swarmdx.tables._old.frames import from_frame
from swarmdx.tables._old.layout import lay_out
from swarmdx.tables._old.limits import check_shape, check_size
from swarmdx.tables._old.options import TableOptions
from swarmdx.tables._old.table import Grid, Table
from swarmdx.tables._old.words import listing, quoted
from swarmdx.tables._old.workbooks import SIGNATURES, read_workbook

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | list[dict[str, Any]]

TYPED_FORMATS = {".parquet": "parquet", ".pq": "parquet", ".sav": "spss", ".zsav": "spss", ".dta": "stata"}


def open_table(source: Source, options: TableOptions) -> Table:
    """The table in `source`. In a workbook, the fullest sheet that has the outcome's column."""
    expected = [str(options.target)] if options.target else []
    tables = list(candidate_tables(source, options, expected))
    with_outcome = (table for table in tables if all(table.named(name) is not None for name in expected))
    chosen = next(with_outcome, tables[0])
    if others := [quoted(table.reading.sheet or "") for table in tables if table is not chosen]:
        chosen.notes.append(
            f"Read the sheet {quoted(chosen.reading.sheet or '')}, not {listing(others)}. "
            "Choose another with --sheet."
        )
    return chosen


def candidate_tables(
    source: Source, options: TableOptions, expected: Collection[str], width: int | None = None
) -> Iterator[Table]:
    """The table in `source`, or one for each sheet of a workbook, the fullest first."""
    if not isinstance(source, str | os.PathLike):
        yield from_frame(source)
        return
    path = Path(source).expanduser()
    content = _read_bytes(path)
    if extra := TYPED_FORMATS.get(path.suffix.lower()):
        yield from_frame(_read_typed(path, extra))
        return
    first, *others = _grids(content, options)
    yield lay_out(first, options.header, expected, width)
    for grid in others:
        try:
            yield lay_out(grid, options.header, expected, width)
        except InputError:  # an empty sheet, or a page of notes
            continue


def source_name(source: Source) -> str:
    """The file's name without its folder, which may name a person."""
    return Path(source).name if isinstance(source, str | os.PathLike) else "DataFrame"


def _read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check its name and folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give the table's file.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _grids(content: bytes, options: TableOptions) -> list[Grid]:
    # By content, not by name: hospital systems often call a text export ".xls".
    if content.startswith(SIGNATURES):
        grids = read_workbook(content, options.sheet)
        if not grids:
            raise InputError("The workbook has no visible sheet. Name one with --sheet.")
        return grids
    text, encoding = decode(content, options.encoding)
    if text.lstrip()[:9].lower().startswith(("<html", "<!doctype", "<?xml", "<table", "%pdf", '[{"', '{"')):
        raise InputError(
            "The file is a web page, XML, JSON or PDF, whatever its name says. "
            "Open it in a spreadsheet and save it as xlsx or CSV."
        )
    grid = read_arff(text, encoding) if is_arff(text) else read_delimited(text, encoding, options.separator)
    if options.encoding is None and not encoding.lower().startswith("utf") and not text.isascii():
        grid.notes.append(f"The text was taken to be {encoding}. If names look garbled, give --encoding.")
    return [grid]


def _read_typed(path: Path, extra: str) -> pd.DataFrame:
    library = import_extra("pyarrow.parquet" if extra == "parquet" else "pyreadstat", extra)
    try:
        if extra == "parquet":
            about = library.read_metadata(path)
            check_shape(about.num_rows, about.num_columns)
            return library.read_table(path).to_pandas()
        read = library.read_sav if extra == "spss" else library.read_dta
        _, about = read(str(path), metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns)
        return read(str(path), apply_value_formats=True, formats_as_category=False)[0]
    except InputError:
        raise
    except Exception as error:  # each library has its own family of errors
        raise InputError(f"{path.name} is damaged or of another format ({error}). Export it again.") from None
