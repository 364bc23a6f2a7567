"""Numbers that are plainly no measurement, and ones that only look doubtful.

No rule here sees the outcome. Each asks whether a value is cut off from the rest of its column, so a long
tail, which thins out gradually, is left alone.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swarmdx.audit.profiles import Profile
from swarmdx.findings import WARNING, Finding, remedy
from swarmdx.messages import listing, message, quoted
from swarmdx.tables.rules import ruled_out
from swarmdx.tables.text_columns import FEW_VALUES
from swarmdx.tables.words import number_text

HIGH_CODES = frozenset(
    {9, 88, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 999.99, 8888, 9999, 99999, 999999}
)
LOW_CODES = frozenset({-1, -7, -8, -9, -77, -88, -99, -99.9, -888, -999, -999.9, -9999, -99999})
ABSURD_RATIO = 50  # real outliers, such as creatinine in kidney failure, stay well below this


class _Vital(NamedTuple):
    name: re.Pattern[str]
    usual: tuple[float, float]  # the column's median must lie here, or it is in another unit
    possible: tuple[float, float]


_VITALS = (
    _Vital(
        re.compile(r"(patient )?(age|alter|edad|idade|年龄)( (in )?(years?|yrs?|y|岁))?"), (15, 90), (0, 125)
    ),
    _Vital(re.compile(r"(bmi|body mass index)( kg m( 2)?)?"), (15, 45), (7, 150)),
    _Vital(re.compile(r"(pulse( rate)?|heart rate)( bpm)?"), (50, 160), (15, 350)),
)
_NEVER_ZERO = re.compile(
    r".*(\b(glucose|bmi|cholesterol|chol|blood pressure|systolic|diastolic|[sd]?bp|height|weight"
    r"|ha?emoglobin|creatinine|sodium|albumin|skin ?(fold|thickness))\b|血糖|血压|身高|体重).*"
)
_OFTEN_ZERO = re.compile(
    r".*\b(dose|dosage|packs?|cig\w*|smok\w*|alcohol|duration|years?|months?|weeks?|days?|hours?|minutes?|count"
    r"|number|score|loss|gain|change|urine|urinary|size|volume|percent|stenosis|cost|income|age)\b.*"
)


def without_impossible(profile: Profile, *, judge_zeros: bool) -> tuple[Profile, list[Finding]]:
    """Make the implausible values missing, store that as the column's rule, and note the doubtful ones."""
    if not profile.is_number or len(profile.ordered) < 20:
        return profile, []
    column, name, findings = profile.column, profile.words, []
    codes, rest = _peel_codes(profile.ordered)
    if judge_zeros and _zero_is_missing(rest, name):
        codes, rest = [*codes, 0.0], rest[rest > 0]
    floor, ceiling = _limits(rest, name)
    if codes or ceiling is not None:
        missing = (*column.missing, *map(number_text, codes))
        column = replace(column, missing=missing, floor=floor, ceiling=ceiling)
        excluded = ruled_out(profile.values, missing, floor, ceiling)
        if values := tuple(map(number_text, np.unique(profile.values[excluded]).tolist())):
            text = message(
                "{column}: {values} counted as missing, being no possible value.",
                column=quoted(column.name),
                values=listing(values),
            )
            real = remedy(message("These values are real."), allow=[column.name])
            findings.append(Finding("impossible-values", WARNING, text, column.name, values, (real,)))
        profile = Profile(profile.parsed, column, np.where(excluded, np.nan, profile.values))
    if _is_doubtful(profile.ordered, judge_zeros and not _OFTEN_ZERO.fullmatch(name)):
        text = message(
            "{column}: some values stand apart. Kept as real; if not, use {--missing} or {--range}.",
            column=quoted(column.name),
        )
        findings.append(Finding("wild-values", WARNING, text, column.name))
    return profile, findings


def _at(ordered: np.ndarray, share: float) -> float:
    return float(ordered[int(share * (len(ordered) - 1))])


def _spread(ordered: np.ndarray) -> float:
    return _at(ordered, 0.75) - _at(ordered, 0.25)


def _distinct(ordered: np.ndarray) -> int:
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1


def _peel_codes(ordered: np.ndarray) -> tuple[list[float], np.ndarray]:
    """Take codes such as 999 and -9 off the ends of a column."""
    codes: list[float] = []
    for known, sign in ((HIGH_CODES, 1), (LOW_CODES, -1)):
        outward = ordered if sign == 1 else -ordered[::-1]
        if sign * outward[-1] not in known:
            continue
        # 998 and 999 shelter each other, so the innermost code of a run is tried first.
        ends = np.unique(outward)[:-4:-1].tolist()
        run = next((at for at, end in enumerate(ends) if sign * end not in known), len(ends))
        for depth in range(run, 0, -1):
            rest = outward[outward < ends[depth - 1]]
            if _is_cut_off(ends[depth - 1], rest, len(outward) - len(rest), sign):
                codes += [sign * end for end in ends[:depth]]
                ordered = rest if sign == 1 else -rest[::-1]
                break
    return codes, ordered


def _is_cut_off(code: float, rest: np.ndarray, count: int, sign: int) -> bool:
    """Whether `code`, found `count` times, stands apart above `rest`. Low codes come mirrored."""
    if len(rest) < max(10, count / 3) or rest[0] == rest[-1]:
        return False
    gap, span = code - rest[-1], rest[-1] - rest[0]
    if _distinct(rest) <= FEW_VALUES:
        return count < len(rest) and gap > 3 * span and (code > 9 or rest[-1] <= 2)
    if sign == -1 and rest[-1] <= 0:  # a negative code in a column that is otherwise never negative
        return code > 1 or gap > 3 * np.median(np.diff(np.unique(rest)))
    if code < 100:  # 99 is also an age, and 9 a lab value
        return gap > 2 * span
    return gap > span or (count >= 3 and gap > 3 * _spread(rest) and gap > 0.3 * span)


def _zero_is_missing(ordered: np.ndarray, name: str) -> bool:
    if ordered[0] != 0 or _OFTEN_ZERO.fullmatch(name):
        return False
    rest = ordered[ordered > 0]
    if len(rest) < 15 or _distinct(rest) <= FEW_VALUES:
        return False
    if _NEVER_ZERO.fullmatch(name):
        return _at(rest, 0.05) > 0.3 * _at(rest, 0.5)
    # Many zeros may be the patients who had none of something, so they must stand further off.
    if len(rest) < 0.9 * len(ordered):
        return len(rest) > 0.5 * len(ordered) and rest[0] > 2.5 * _spread(rest)
    return rest[0] > _spread(rest) and _at(rest, 0.02) > 1.3 * _spread(rest)


def _limits(ordered: np.ndarray, name: str) -> tuple[float | None, float | None]:
    middle = _at(ordered, 0.5)
    for vital in _VITALS:
        low, high = vital.possible
        if (
            vital.name.fullmatch(name)
            and vital.usual[0] <= middle <= vital.usual[1]
            and _at(ordered, 0.95) < high
        ):
            return float(low), float(high)
    top = ordered[-max(3, len(ordered) // 100) - 1 :]
    # A marker that mostly sits at its detection limit, such as troponin, really does leap a thousandfold.
    if middle <= 0 or _at(ordered, 0.25) == ordered[0] or top[-1] < ABSURD_RATIO * top[0]:
        return None, None
    for below, above in zip(top[:-1].tolist(), top[1:].tolist(), strict=True):
        # The jump must also dwarf the column's own tail, which for a viral load spans several powers of ten.
        if above > ABSURD_RATIO * below and np.log(above / below) > 3 * np.log(below / middle):
            return None, ABSURD_RATIO * below
    return None, None


def _is_doubtful(ordered: np.ndarray, doubt_zeros: bool) -> bool:
    """Whether a value stands apart from the rest, though not far enough to be sure."""
    if doubt_zeros and ordered[0] == 0 < _at(ordered, 0.5):
        rest = ordered[ordered > 0]
        lowest, zeros = np.unique(rest)[: FEW_VALUES + 1], len(ordered) - len(rest)
        # A few zeros under a column that reaches down towards them are just its lowest values.
        far = _at(rest, 0.5) / (10 if zeros > 0.05 * len(ordered) else 3)
        if len(lowest) > FEW_VALUES and lowest[0] > max(4 * np.median(np.diff(lowest)), far):
            return True
    highest = ordered[-1]
    if highest in HIGH_CODES and highest > 1.2 * ordered[ordered < highest].max(initial=0) + 2:
        return True
    return _has_outlier(ordered)


def _has_outlier(ordered: np.ndarray) -> bool:
    spread, middle = _spread(ordered), _at(ordered, 0.5)
    above = ordered[-1] - ordered[-2] > max(10 * spread, 2 * (ordered[-2] - middle))
    below = ordered[1] - ordered[0] > max(5 * spread, 2 * (middle - ordered[1]))
    return bool(spread > 0 and (above or below))
