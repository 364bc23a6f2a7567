"""Columns that are no measurement: IDs, row counters, dates, free text and constants."""

import re
from enum import Enum
from typing import NamedTuple

import numpy as np

from swarmdx.tables._old.columns import FEW_VALUES, Typed
from swarmdx.tables._old.headers import placeholder
from swarmdx.tables._old.schema import CATEGORY
from swarmdx.tables._old.words import name_words

MAX_LEVELS = 100

_PERSON = "patient|patienten|paciente|pat|pt|subject|subj|participant|person|individual|respondent|donor"
_RECORD = "case|fall|record|recording|sample|specimen|study|hospital|chart|file|folder|registration|reg|lab"
_EVENT = "visit|encounter|admission|episode|accession|exam|image|scan|slide|serial|row|order|entry|s|sl|sr"
_TAG = "id|identifier|no|nr|num|number|nummer|code|code number|key|#"
_PERSON_NAME = re.compile(
    rf"(.* )?(({_PERSON}) ?({_TAG}|name)|id ({_PERSON})|mrn|ssn|nhc|pid|uhid|u?subjid)"
    rf"|(medical record|nhs) ({_TAG})|{_PERSON}|(full )?name|nom|nombre"
    r"|.*(姓名|(患者|病人|病历|病案|住院|门诊|身份证) ?(编?号码?|id))"
)
_ID_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|guid|identifier|barcode|({_RECORD}|{_EVENT}) ?({_TAG})|(tele)?phone( ({_TAG}))?)"
    rf"|id [^\d]+|case|record|recording|sample|specimen|seqn"
    r"|(first|last|sur|family|given) ?name|.*(编号|序号|流水号|样本号|标本号|电话)"
)
_COUNTER_NAME = re.compile(rf"{_TAG}|n|index|idx|row|obs|sn|serial")
_GENERIC_NAME = re.compile(r"((column|col|var|field|v|x|c|f) ?)?\d*")
_DATE_NAME = re.compile(r".*(\b(date|datum|fecha|dob|datetime|timestamp)\b|日期).*")
_NOTES_NAME = re.compile(r"(.* )?(notes?|comments?|remarks?|bemerkung(en)?|备注)")
_PAIR = re.compile(r"\d+ ?/ ?\d+.*")
_SERIAL = re.compile(r"[^\s\d]*[ #]?\d\S*")
_PADDED = re.compile(r"(?<![\d.,])0\d")
_AGE_NAME = re.compile(r".*(\b(age|alter|edad|years?|months?|weeks?|days?)\b|年龄).*")


class Reason(Enum):
    """Why a column is left out. The value is what the user reads."""

    PATIENT = "an identifier of the patient"
    IDENTIFIER = "an identifier"
    COUNTER = "an identifier (a row counter)"
    DATE = "a date or time"
    TEXT = "free text, or too many different labels"
    PAIR = "two numbers in one cell, such as 120/80; split them into two columns"
    EMPTY = "empty"
    CONSTANT = "constant: the same value in every row"


def is_identifier_name(name: str) -> bool:
    """Whether a name such as `patient_id` says that its column is an ID."""
    return any(pattern.fullmatch(name_words(name)) for pattern in (_PERSON_NAME, _ID_NAME))


def why_uninformative(values: np.ndarray) -> Reason | None:
    """Whether a column is empty or constant."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return Reason.EMPTY if np.isnan(low) else Reason.CONSTANT if low == high else None


def why_no_measurement(typed: Typed, is_first: bool) -> Reason | None:
    """What a column is instead of a measurement, by its name and its values; None if it seems to be one."""
    if typed.is_date:
        return Reason.DATE
    values = typed.values[~np.isnan(typed.values)]
    if len(values) == 0 or not (values == values.round()).all():
        return None
    clues = _Clues(name_words(typed.column.name), is_first, values, len(np.unique(values)))
    if reason := _judge_name(clues):
        return reason
    if typed.problem:  # 1007, 1014a, 1021
        return Reason.IDENTIFIER if is_first and clues.distinct > 0.9 * len(values) else None
    if typed.column.kind == CATEGORY:
        return _judge_text(clues, typed.column.levels)
    return _judge_integers(clues, typed.is_zero_padded)


class _Clues(NamedTuple):
    name: str
    is_first: bool
    values: np.ndarray  # whole numbers or level codes, in the table's order, without the blanks
    distinct: int

    @property
    def in_runs(self) -> bool:
        """Whether equal values stand together, as one patient's rows do and a category's do not."""
        return bool(np.count_nonzero(np.diff(self.values)) < 1.1 * self.distinct)


def _judge_name(clues: _Clues) -> Reason | None:
    name, is_first, values, distinct = clues
    all_differ = distinct == len(values) > 2
    several = distinct > FEW_VALUES or all_differ or (distinct > 4 and clues.in_runs)
    # A bare "patient" or "subject" with a few values may be a kind of patient.
    if _PERSON_NAME.fullmatch(name) and (several or (distinct > 2 and " " in name)):
        return Reason.PATIENT
    # A "site ID" with a handful of values is a category, and "visit number" is a count.
    many = distinct > max(FEW_VALUES, min(len(values) / 10, MAX_LEVELS))
    if _ID_NAME.fullmatch(name) and (many or all_differ or (several and (is_first or name == "id"))):
        return Reason.IDENTIFIER
    if _COUNTER_NAME.fullmatch(name) and is_first and distinct > 0.9 * len(values):
        return Reason.IDENTIFIER
    if (
        name == placeholder(0) and distinct == len(values) > 2 * FEW_VALUES
    ):  # the index that pandas and R write
        return Reason.COUNTER
    return None


def _judge_text(clues: _Clues, levels: tuple[str, ...]) -> Reason | None:
    distinct, filled = clues.distinct, len(clues.values)
    if distinct > 2 * FEW_VALUES and sum(bool(_PAIR.fullmatch(level)) for level in levels) > 0.9 * distinct:
        return Reason.PAIR
    mostly_different = distinct > FEW_VALUES / 2 and 2 * distinct > filled
    if distinct > max(1.5 * FEW_VALUES, filled / 50) and _is_numbered(levels):
        # Diagnosis codes are numbered too, but recur all over the table.
        zero_padded = any(map(_PADDED.search, levels)) and distinct > filled / 10
        if mostly_different or clues.is_first or clues.in_runs or zero_padded:
            return Reason.IDENTIFIER
    if mostly_different or distinct > MAX_LEVELS or _NOTES_NAME.fullmatch(clues.name):
        return Reason.TEXT
    wordy = sum(level.count(" ") >= 4 for level in levels) > distinct / 2
    return Reason.TEXT if wordy and distinct > 2 * FEW_VALUES else None


def _is_numbered(levels: tuple[str, ...]) -> bool:
    """Whether labels follow one pattern, as P001 and P002 do."""
    shapes = {re.sub(r"\d+", "0", level) for level in levels}
    return len(shapes) <= 1 + len(levels) // 50 and all(map(_SERIAL.fullmatch, shapes))


def _judge_integers(clues: _Clues, padded: bool) -> Reason | None:
    name, is_first, values, distinct = clues
    count, low, high = len(values), values.min(), values.max()
    if _is_calendar(values, low, high) or (low > 10_000 and _DATE_NAME.fullmatch(name)):
        return Reason.DATE
    if distinct <= FEW_VALUES or low < 0:
        return None
    if padded and (high >= 1000 or distinct > 0.9 * count or is_first):
        return Reason.IDENTIFIER
    # Measurements drawn from so narrow a range would have repeated about count² / (2 x range) times.
    if distinct >= 0.98 * count and count**2 / (2 * (high - low + 1)) > 20 + 5 * (count - distinct):
        return Reason.COUNTER
    if _is_long_code(values, low, high, is_first and bool(_GENERIC_NAME.fullmatch(name))):
        return Reason.IDENTIFIER
    return None if _AGE_NAME.fullmatch(name) else _judge_order(clues)


def _judge_order(clues: _Clues) -> Reason | None:
    """Numbers given out in order. A table sorted by a measurement has ties and uneven steps both."""
    steps = np.diff(clues.values)
    if (steps == 1).mean() > 0.8 or (clues.is_first and len(steps) > 30 and (steps > 0).all()):
        return Reason.COUNTER
    # 1, 1, 1, 2, 2, 3: patients numbered in order, with several rows each.
    if clues.is_first and np.isin(steps, (0, 1)).all() and not 1 < clues.values[0] < 100:
        return Reason.IDENTIFIER
    return None


def _is_calendar(values: np.ndarray, low: float, high: float) -> bool:
    """Whether these are dates written as 20240131."""
    if not 19000101 <= low <= high <= 21001231:
        return False
    return bool((values % 100 <= 31).all() and (values // 100 % 100 <= 12).all())


def _is_long_code(values: np.ndarray, low: float, high: float, is_unnamed_first: bool) -> bool:
    """Large measurements are rounded or spread widely. Long codes are neither."""
    if low < 1000 or (values % 10 == 0).mean() > 0.5:
        return False
    if is_unnamed_first and np.median(values) >= 10_000:
        return True
    return bool((low >= 1e7 and high < 10 * low) or (low >= 1e5 and high < 1.05 * low))
