"""Which rows meet a rule of `--hold-out`, such as site=B or admitted>=2024-01-01."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.findings import STOP, Finding
from swarmdx.messages import Message, listing, message, quoted
from swarmdx.tables.categories import LevelMatcher, find_levels
from swarmdx.tables.table import Table
from swarmdx.validation.result.procedure import Split

OPERATOR = re.compile(r"[<>!=]=|[<>=≥≤≠]")
_SPELLINGS = {"==": "=", "≥": ">=", "≤": "<=", "≠": "!="}
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
_TIME_OF_DAY = re.compile(r"[T\s]+\d\d?:\d\d.*")
_DATE_FORMATS = (
    *("%Y-%m-%d", "%Y%m%d", "%Y-%m", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d"),
    *("%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y"),
)


def apply_rule(table: Table, rule: str) -> tuple[Split, np.ndarray, np.ndarray]:
    """The rule as data, the rows that meet it, and the rows in which its column is blank."""
    index, operator, value = _parse(table, rule)
    column = table.names[index]
    levels, codes = find_levels(table.texts(index))
    numbers = pd.to_numeric(np.array(levels, dtype=object), errors="coerce").astype(float)
    period, limit = _period(value), pd.to_numeric(value, errors="coerce")
    readings = list(_read_dates(levels)) if period else []
    # A column of plain numbers is read as dates only if the rule is not a plain number of the same kind.
    is_numeric = not np.isnan(limit) and not np.isnan(numbers).any() and not (readings and len(value) == 4)
    if period and readings and not is_numeric:
        split, meets = (
            Split("date", rule, column, operator, value),
            _by_date(column, readings, operator, period),
        )
    elif operator in ("=", "!="):
        split = Split("value", rule, column, operator, value)
        meets = _by_value(column, levels, numbers, value) == (operator == "=")
    elif is_numeric:
        split = Split("number", rule, column, operator, value)
        meets = _compare(numbers < limit, numbers > limit, operator)
    else:
        raise _not_comparable(
            column, value, [level for level, x in zip(levels, numbers, strict=True) if np.isnan(x)]
        )
    return split, np.append(meets, False)[np.nan_to_num(codes, nan=-1).astype(np.intp)], np.isnan(codes)


def refusal(cause: Message, column: str | None = None) -> InputError:
    """The error for a `--hold-out` that cannot be carried out."""
    return InputError(Finding("bad-hold-out", STOP, cause, column))


def _parse(table: Table, rule: str) -> tuple[int, str, str]:
    """A column's name may itself hold such a sign, as in `age>60=yes`."""
    signs = list(OPERATOR.finditer(rule))
    sign = next((each for each in signs if table.named(rule[: each.start()].strip()) is not None), signs[0])
    index = table.find(rule[: sign.start()].strip(), "hold_out")
    return index, _SPELLINGS.get(sign[0], sign[0]), rule[sign.end() :].strip()


def _compare(before: np.ndarray, after: np.ndarray, operator: str) -> np.ndarray:
    unequal = before | after
    return {"<": before, ">": after, "<=": ~after, ">=": ~before, "=": ~unequal, "!=": unequal}[operator]


def _by_value(column: str, levels: tuple[str, ...], numbers: np.ndarray, value: str) -> np.ndarray:
    matcher, meets = LevelMatcher(levels), np.zeros(len(levels), dtype=bool)
    for wanted in [value] if matcher.code(value) is not None else re.split("[,，]", value):
        same = (np.arange(len(levels)) == matcher.code(wanted)) | (
            numbers == pd.to_numeric(wanted, errors="coerce")
        )
        if not same.any():
            cause = message(
                "{--hold-out}: the column {column} has no value {value}. Its values are {values}.",
                column=quoted(column),
                value=quoted(wanted),
                values=listing(map(quoted, levels), 20),
            )
            raise refusal(cause, column)
        meets |= same
    return meets


def _by_date(column: str, readings: list[np.ndarray], operator: str, period: tuple[date, date]) -> np.ndarray:
    first, last = (day.toordinal() for day in period)
    meets = [_compare(days < first, days > last, operator) for days in readings]
    if any(not np.array_equal(each, meets[0]) for each in meets):
        cause = message(
            "{--hold-out}: the dates in {column} can be read with the day or the month first, and that "
            "changes who is held out. Write them with the year first, as in 2024-01-31.",
            column=quoted(column),
        )
        raise refusal(cause, column)
    return meets[0]


def _not_comparable(column: str, value: str, odd: list[str]) -> InputError:
    if _period(value) is None and np.isnan(pd.to_numeric(value, errors="coerce")):
        cause = message(
            "{--hold-out}: {value} is neither a number nor a date with the year first, as in 2024-01-31.",
            value=quoted(value),
        )
    elif odd:
        cause = message(
            "{--hold-out}: not every value of {column} can be compared with {value}. Write all of them as "
            "numbers, or as dates in one form. Check {values}.",
            column=quoted(column),
            value=quoted(value),
            values=listing(map(quoted, [text for text in odd if not any(_read_dates((text,)))] or odd), 4),
        )
    else:
        cause = message(
            "{--hold-out}: the column {column} holds numbers, not dates. Give a number to compare it with.",
            column=quoted(column),
        )
    return refusal(cause, column)


def _plain_date(text: str) -> str:
    return re.sub(r"[\s,./年月日-]+", "-", _TIME_OF_DAY.sub("", text)).strip("-")


def _period(text: str) -> tuple[date, date] | None:
    """The first and last day of a year, a month or a day."""
    found = _PERIOD.fullmatch(_plain_date(text))
    if found is None:
        return None
    year, month, day = found.groups()
    try:
        first = date(int(year), int(month or 1), int(day or 1))
        following = (first + timedelta(31 if month else 366)).replace(day=1)
    except (ValueError, OverflowError):
        return None
    return first, first if day else following - timedelta(1)


def _read_dates(texts: tuple[str, ...]) -> Iterator[np.ndarray]:
    """The texts as numbers of days, in each form that fits them all."""
    codes, distinct = pd.factorize(np.array([_plain_date(text) for text in texts], dtype=object))
    for form in _DATE_FORMATS:
        if form == "%Y%m%d" and any(len(text) != 8 for text in distinct):
            continue  # strptime would take 202411 for the first of January
        with suppress(ValueError):
            yield np.array([datetime.strptime(text, form).toordinal() for text in distinct])[codes]
