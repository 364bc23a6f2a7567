"""The ways in which a column might say whose row each is. Whether one does is for the evidence to show."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from swarmdx.audit.features import Columns
from swarmdx.audit.groups import joined, set_apart
from swarmdx.audit.identifiers import ID_REASONS, Reason, could_be_numbering, has_id_name
from swarmdx.audit.likeness import Evidence, Likeness
from swarmdx.audit.profiles import Profile
from swarmdx.tables.categories import find_levels
from swarmdx.tables.table import Table
from swarmdx.tables.words import NO_NUMBER

MIN_VALUES = 12  # a column with fewer is a category, unless its name says otherwise
MAX_ROWS_EACH = 500
MERGED_SHARE = 0.3  # fewer blanks may be patients whose ID was not recorded
EDGE_COLUMNS = 60  # of a wider table, the numbers in this many columns at each end are tried

_DITTO = ('"', "''", "〃", "”", "ditto", "same", "同上")
_PART = re.compile(r"[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\W\d_]+")
_PADDING = re.compile(r"(?<!\d)0+(?=\d)")
_SIDE = re.compile(r"(?<![a-z])(od|os|l|r|le|re|lt|rt|left|right)(?![a-z])|[左右][眼侧]?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Key:
    """A value for each row, which one patient's rows may share."""

    index: int  # the column that it comes from
    values: np.ndarray  # NaN where there is none
    declared: bool  # the column's name or form says so, and only a clash with another key overrules that
    is_id: bool  # the column is no measurement, if the key holds
    whole_ids: np.ndarray | None = None  # for a stem: a code for each ID that it was cut from

    @cached_property
    def codes(self) -> np.ndarray:
        """The groups, from 0. A row with no value is a group by itself."""
        return _group_codes(self.values)

    def evidence(self, likeness: Likeness, groups: np.ndarray) -> Evidence:
        """What speaks for the key among rows that are still apart, and have different IDs if it is a stem."""
        known = groups if self.whole_ids is None else joined(groups, self.whole_ids)
        return likeness.weigh(self.values, self.index, known)


def candidate_keys(table: Table, columns: Columns, excluded: Collection[int | None]) -> Iterator[Key]:
    """The keys of every column that could name a patient, whether or not it is dropped."""
    indices = list(columns.profiles)
    edges = {*indices[:EDGE_COLUMNS], *indices[-EDGE_COLUMNS:]}
    for place, index in enumerate(indices):
        profile, seeming = columns.profiles[index], columns.seeming.get(index)
        if index in excluded or seeming in (Reason.SOFTWARE, Reason.PAIR):
            continue
        if seeming or (profile.distinct >= MIN_VALUES and (index in edges or not profile.is_number)):
            yield from _keys_of(table, index, profile, seeming, 0 if index in table.index else place)


def given_key(table: Table, index: int) -> tuple[tuple[str, ...], Key]:
    """The labels of the column that the user gave to `group`, and its key."""
    levels, values = find_levels(table.texts(index), NO_NUMBER)
    blank = np.isnan(values)
    if blank.mean() > MERGED_SHARE and np.count_nonzero(np.diff(values[~blank])) < len(levels):
        values = pd.Series(values).ffill().to_numpy()
    return levels, Key(index, values, True, True)


def _keys_of(table: Table, index: int, profile: Profile, seeming: Reason | None, place: int) -> Iterator[Key]:
    """The column's values if they repeat, the same filled down, and their stems."""
    seems_id = seeming in ID_REASONS
    levels, values = _exact(table, index, profile, seems_id)
    is_id = bool(seeming or levels) or could_be_numbering(profile, is_first=place == 0)
    dittos = [levels.index(mark) for mark in _DITTO if mark in levels]
    values = np.where(np.isin(values, dittos), np.nan, values) if dittos else values
    blank = np.isnan(values)
    distinct, filled = len(levels) - len(dittos) or profile.distinct, np.count_nonzero(~blank)
    if distinct < filled and (filled < MAX_ROWS_EACH * distinct or seeming is Reason.PATIENT):
        yield Key(index, _without_placeholder(values), _is_declared(profile, seeming), is_id)
    if blank.any() and distinct > 0.9 * filled and (seems_id or place < 3):
        below = np.cumsum(~blank)  # merged cells become an ID on each patient's first row only
        yield Key(index, np.where(below > 0, below, np.nan), seems_id and blank.mean() > MERGED_SHARE, is_id)
    if not levels and distinct > 0.9 * filled and profile.is_whole and seeming is not Reason.DATE:
        # 1071 and 1072 are patient 107's two visits.
        if len(set(profile.ordered[:100] % 10)) <= 6:
            yield Key(index, values // 10, False, True)
    elif seems_id and not (levels or profile.is_whole):
        yield Key(index, np.floor(values), False, True)
    if levels and seeming is not Reason.DATE:
        codes = np.nan_to_num(values, nan=-1).astype(np.intp)
        for stems, drops_side in _stems(levels):
            stems = _without_placeholder(np.append(stems, np.nan)[codes])
            yield Key(index, stems, drops_side and seems_id, True, _group_codes(values))


def _group_codes(values: np.ndarray) -> np.ndarray:
    return set_apart(pd.factorize(values)[0], np.isnan(values))


def _exact(table: Table, index: int, profile: Profile, is_id: bool) -> tuple[tuple[str, ...], np.ndarray]:
    """A column's labels and values. An ID is read as text if a number would lose part of it, as of 12R."""
    lossy = profile.parsed.findings or (profile.distinct and abs(profile.ordered[-1]) > 2**53)
    if profile.is_number and lossy and (is_id or profile.parsed.problems):
        return find_levels(table.texts(index), NO_NUMBER)
    return profile.column.levels, profile.values


def _is_declared(profile: Profile, seeming: Reason | None) -> bool:
    """Whether an ID can be believed without evidence. A hospital's or a diagnosis's recurs all over."""
    if seeming is not Reason.IDENTIFIER:
        return seeming is Reason.PATIENT
    few_rows_each = len(profile.ordered) < 6 * profile.distinct
    if profile.is_number or has_id_name(profile):
        return few_rows_each or (profile.in_runs and profile.distinct >= 30)
    return profile.in_runs and profile.distinct >= 40


def _without_placeholder(values: np.ndarray) -> np.ndarray:
    """Blank a value such as 0 or "anonymous" that stands for many patients."""
    sample = values[:: 1 + len(values) // 5000]
    distinct, sizes = np.unique(sample[~np.isnan(sample)], return_counts=True)
    crowds = distinct[sizes > max(20, len(sample) / 20, 10 * np.median(sizes))] if len(sizes) else distinct
    return np.where(np.isin(values, crowds), np.nan, values) if len(crowds) else values


def _stems(levels: tuple[str, ...]) -> Iterator[tuple[np.ndarray, bool]]:
    """For each part of labels like 001_OD or S2-P17-V1: each label's code, and whether a side was cut."""
    sample = levels[:500]
    if sum(map(len, sample)) > 120 * len(sample):
        return
    if _merges([_SIDE.sub("", level) for level in sample]) and all(map(_SIDE.search, sample)):
        yield _ordered_codes([_SIDE.sub("", level) for level in levels]), True
    seen, levels = set(), tuple(_PADDING.sub("", level) for level in levels)
    for pattern in (_PART, _LETTERS_OR_DIGITS):
        parts = list(map(pattern.findall, levels[:500]))
        count = min(max(map(len, parts)), 6)
        cuts = [slice(end) for end in range(1, count + 1)] + [slice(-1), slice(1, None)]
        for cut in cuts + [slice(at, at + 1) for at in range(1, count)]:
            stems = tuple("\0".join(each[cut]) for each in parts)
            if stems not in seen and _merges(stems):
                seen.add(stems)
                yield _ordered_codes(["\0".join(pattern.findall(level)[cut]) for level in levels]), False


def _merges(stems: Collection[str]) -> bool:
    return MIN_VALUES <= len(set(stems)) < len(stems)


def _ordered_codes(stems: list[str]) -> np.ndarray:
    texts = np.array(stems, dtype=object)
    return np.where(texts == "", np.nan, pd.factorize(texts)[0])
