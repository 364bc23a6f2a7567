"""The ways in which a column might say whose row each is. Whether one does is for the evidence to show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swarmdx.audit.features import Columns
from swarmdx.audit.identifiers import ID_REASONS, Reason, has_id_name, could_be_numbering
from swarmdx.audit.likeness import Evidence, Likeness
from swarmdx.audit.neighbours import joined
from swarmdx.audit.profiles import Profile
from swarmdx.audit.roles import Roles
from swarmdx.tables.categories import find_levels
from swarmdx.tables.table import Table
from swarmdx.tables.words import NO_NUMBER

MIN_VALUES = 12  # a column with fewer is a category, unless its name says otherwise
MAX_ROWS_EACH = 500
EDGE_COLUMNS = 60  # of a wider table, the numbers in this many columns at each end are tried

_PART = re.compile(r"[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\W\d_]+")
_SIDE = re.compile(r"(?<![a-z])(od|os|l|r|le|re|lt|rt|left|right)(?![a-z])|[左右][眼侧]?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Key:
    """A value for each row, which one patient's rows may share."""

    index: int  # the column that it comes from
    values: np.ndarray  # NaN where there is none
    declared: bool  # the column's name or form says so, and only a clash with another key overrules that
    is_id: bool  # the column is no measurement, if the key holds
    whole_ids: np.ndarray | None = None  # for a stem: a code for each ID that it was cut from

    @property
    def codes(self) -> np.ndarray:
        """The groups, from 0. A row with no value is a group by itself."""
        codes, values = pd.factorize(self.values)
        codes[codes < 0] = len(values) + np.arange(np.count_nonzero(codes < 0))
        return codes

    def evidence(self, likeness: Likeness, groups: np.ndarray) -> Evidence:
        """What speaks for the key among rows that are still apart. A stem earns nothing from whole IDs that repeat."""
        return likeness.weigh(
            self.values, self.index, groups if self.whole_ids is None else joined(groups, self.whole_ids)
        )


def candidate_keys(table: Table, columns: Columns, roles: Roles) -> Iterator[Key]:
    """Every column that repeats, dropped or not, and what can be made of IDs: their stems, and filling down."""
    indices = [index for index in columns.profiles if index not in (roles.group, roles.split)]
    edges = {*indices[:EDGE_COLUMNS], *indices[-EDGE_COLUMNS:]}
    for index in indices:
        profile, seeming = columns.profiles[index], columns.seeming.get(index)
        if index in roles.allow or seeming in (Reason.SOFTWARE, Reason.PAIR):
            continue
        if seeming is None and (profile.distinct < MIN_VALUES or (profile.is_number and index not in edges)):
            continue
        is_early = index in indices[:3] or index in table.index
        is_id = seeming is not None or could_be_numbering(
            profile, index == indices[0] or index in table.index
        )
        levels, values = _exact(table, index, profile, seeming in ID_REASONS)
        is_id = is_id or bool(levels)
        distinct, filled = len(levels) or profile.distinct, np.count_nonzero(~np.isnan(values))
        if distinct < filled and (filled < MAX_ROWS_EACH * distinct or seeming is Reason.PATIENT):
            yield Key(index, _without_placeholder(values), _is_declared(profile, seeming), is_id)
        if distinct > 0.9 * filled and filled < len(values) and (seeming in ID_REASONS or is_early):
            # A few blanks are more likely patients whose ID was not recorded.
            yield Key(index, filled_down(values), seeming in ID_REASONS and filled < 0.7 * len(values), is_id)
        if seeming in ID_REASONS and not profile.is_whole and not levels:
            yield Key(index, np.floor(values), False, True)
        if levels and seeming is not Reason.DATE:
            codes = np.nan_to_num(values, nan=-1).astype(np.intp)
            whole_ids = Key(index, values, False, True).codes
            for stems, by_side in _stems(levels):
                yield Key(
                    index, _without_placeholder(np.append(stems, np.nan)[codes]), by_side, True, whole_ids
                )


def given_key(table: Table, index: int) -> tuple[tuple[str, ...], Key]:
    """The labels of the column that the user gave to `group`, and its key."""
    levels, values = find_levels(table.texts(index), NO_NUMBER)
    blank = np.isnan(values)
    on_first_rows = blank.any() and not blank[0] and np.count_nonzero(np.diff(values[~blank])) < len(levels)
    return levels, Key(index, pd.Series(values).ffill().to_numpy() if on_first_rows else values, True, True)


def filled_down(values: np.ndarray) -> np.ndarray:
    """For an ID written only on each patient's first row, which is what merged cells become in a CSV file."""
    firsts = np.cumsum(~np.isnan(values))
    return np.where(firsts > 0, firsts, np.nan)


def _exact(table: Table, index: int, profile: Profile, is_id: bool) -> tuple[tuple[str, ...], np.ndarray]:
    """A column's labels and values. An ID is read as text if numbers would lose some of it, as in 12R or 1014a."""
    lossy = profile.parsed.findings or (profile.distinct and abs(profile.ordered[-1]) > 2**53)
    if profile.is_number and lossy and (is_id or profile.parsed.problems):
        return find_levels(table.texts(index), NO_NUMBER)
    return profile.column.levels, profile.values


def _is_declared(profile: Profile, seeming: Reason | None) -> bool:
    """Another ID than the patient's may be a hospital's, and codes may be diagnoses: those recur all over a table."""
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
    """For each part of labels such as 001_OD or S2-P17-V1: a code for each label, and whether it drops the side."""
    sample = levels[:500]
    if sum(map(len, sample)) > 120 * len(sample):
        return
    if _merges([_SIDE.sub("", level) for level in sample]) and all(map(_SIDE.search, sample)):
        yield _ordered_codes([_SIDE.sub("", level) for level in levels]), True
    seen = set()
    for pattern in (_PART, _LETTERS_OR_DIGITS):
        parts = list(map(pattern.findall, sample))
        count = min(max(map(len, parts)), 6)
        cuts = [slice(end) for end in range(1, count)] + [slice(-1), slice(1, None)]
        for cut in cuts + [slice(at, at + 1) for at in range(1, count)]:
            stems = tuple("\0".join(each[cut]) for each in parts)
            if stems not in seen and _merges(stems):
                seen.add(stems)
                yield _ordered_codes(["\0".join(pattern.findall(level)[cut]) for level in levels]), False


def _merges(stems: list[str] | tuple[str, ...]) -> bool:
    return MIN_VALUES <= len(set(stems)) < len(stems)


def _ordered_codes(stems: list[str]) -> np.ndarray:
    texts = np.array(stems, dtype=object)
    return np.where(texts == "", np.nan, pd.factorize(texts)[0])
