"""Text files: CSV, TSV and space-separated data."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice

import chardet

from swarmdx.errors import InputError
from swarmdx.tables._old.limits import MAX_BYTES, check_shape
from swarmdx.tables._old.schema import Reading
from swarmdx.tables._old.table import Grid, Rows
from swarmdx.tables._old.words import quoted

SEPARATOR_NAMES = {"tab": "\t", "space": " "}
# Without this list a short Western table is now and then taken for a DOS or mainframe code page.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949", "cp874"),
    *(f"cp{page}" for page in range(1250, 1257)),
)
SAMPLE_LINES = 40
SAMPLE_WIDTH = 300

_EXCEL_HINT = re.compile(r'"?sep=([,;\t |:~^])"?[ ,;\t]*(?=[\r\n])', re.IGNORECASE)
_BINARY = re.compile(r"[\x01-\x08\x0e-\x19]")
_QUOTED = re.compile(r'"[^"]*"')


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The file's text, and the encoding used."""
    encoding = encoding or chardet.detect(_telling_part(content), include_encodings=ENCODINGS)["encoding"]
    encoding = encoding or "utf-8"
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(
            f"--encoding: {quoted(encoding)} is not known. Usual ones are utf-8, cp1252, gbk and big5."
        ) from None
    except ValueError:
        raise InputError(
            f"The file is not {encoding} text. If it is a table, give its encoding with --encoding "
            "(such as cp1252, gbk or big5), or save it as CSV UTF-8 or xlsx."
        ) from None
    if len(_BINARY.findall(text[:2000])) > 20:
        raise InputError("The file is not a table of text. Save it as CSV or xlsx, or give --encoding.")
    # Fixed-width exports pad with NUL, and old programs end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").replace("\0", "").rstrip("\x1a")
    return text, encoding


def _telling_part(content: bytes) -> bytes:
    """The words beyond ASCII. Among thousands of digits, a Chinese header would be too faint to detect."""
    if content.isascii() or b"\0" in content[:200]:  # UTF-16 shows in its zero bytes
        return content[:4096]
    lines = islice((line for line in content.splitlines() if not line.isascii()), 500)
    cells = (cell for line in lines for cell in re.split(rb'[,;\t"]', line) if not cell.isascii())
    return b" ".join(dict.fromkeys(cells))


def read_delimited(text: str, encoding: str, separator: str | None) -> Grid:
    """Split `text` into rows of cells."""
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    separator = SEPARATOR_NAMES.get(separator or "", separator) or _detect_separator(text)
    line_count = max(text.count("\n"), text.count("\r"), 1)
    check_shape(line_count, 1 if separator == " " else text.count(separator) // line_count)
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    quote = "'" if re.match(r"'.*'\r?\n", text) else '"'
    rows, starts = _split(lines, separator, quote)
    return Grid(rows, starts, Reading(encoding=encoding, separator=separator))


def _detect_separator(text: str) -> str:
    # What stands inside quotes says nothing about the separator, and a short sample keeps detection quick.
    lines = filter(str.strip, _QUOTED.sub("q", text[:2_000_000]).replace('"', "").splitlines())
    sample = [re.sub(" +", " ", line[:SAMPLE_WIDTH]).strip(" ") for line in islice(lines, SAMPLE_LINES)]
    # A separator stands on most lines, and spaces separate only where nothing else does.
    usual = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in sample) > len(sample)]
    # Commas also stand in numbers and names, so they yield to a mark that every such line has equally often.
    if any(len({line.count(mark) for line in sample if "," in line}) == 1 for mark in usual[1:]):
        usual = [mark for mark in usual if mark != ","]
    candidates = usual or [mark for mark in " " if 2 * sum(mark in line for line in sample) > len(sample)]
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    import clevercsv  # slow to import, and most files leave it nothing to decide

    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=candidates)
    if dialect is None or not dialect.delimiter:
        raise InputError(
            f"The columns could be separated by any of {' '.join(map(quoted, candidates))}. "
            "Say which with --separator."
        )
    return dialect.delimiter


def _split(lines: Iterable[str], separator: str, quote: str) -> tuple[Rows, list[int]]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    rows: Rows = []
    starts, start = [], 1
    for row in reader:
        if any(map(str.strip, row)):
            if reader.line_num > start:
                _check_quotes(row, start, separator, len(rows[-1]) if rows else len(row))
            rows.append(tuple(row))
            starts.append(start)
        start = reader.line_num + 1
    return rows, starts


def _check_quotes(row: list[str], line: int, separator: str, width: int) -> None:
    """A stray quotation mark swallows the rows after it; a real note of several lines holds no whole row."""
    for cell in row:
        if any(part.count(separator) >= max(width - 1, 2) for part in cell.splitlines()[1:]):
            raise InputError(
                f'Line {line} opens a quotation mark (") that runs on over the next rows. Remove or close it.'
            )
