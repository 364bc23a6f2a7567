"""The largest table that is read. Past these the answer is a quick refusal, not a machine out of memory."""

from swarmdx.errors import InputError

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ROWS = 1_100_000
MAX_COLUMNS = 100_000
MAX_CELLS = 30_000_000


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    """Refuse a file of more than `limit` bytes."""
    if size > limit:
        raise InputError(
            f"The file holds {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Save only the rows and columns that the study needs."
        )


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has {count:,} {what}, and the limit is {limit:,}. "
                "Save only the rows and columns that the study needs."
            )
