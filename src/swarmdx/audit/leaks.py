"""Columns that give the outcome away, because they were recorded with it or after it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swarmdx.audit.profiles import Profile, centile
from swarmdx.audit.separation import Sample, by_cut_offs, by_lookup, one_sided
from swarmdx.audit.timing import follow_row_order, follow_up_time
from swarmdx.findings import STOP, WARNING, Finding, remedy
from swarmdx.messages import Message, listing, message, quoted
from swarmdx.tables.text_columns import FEW_VALUES

LEAK_SHARE = 0.92
SUSPECT_SHARE = 0.85
SEPARATION_SHARE = 0.97  # a measurement gets more room, since a cut-off can be placed to flatter it
MAX_CODES = 30
MAX_ROWS = 50_000
MANY_SIGNS = 5  # so many one-sided columns are no slip: the controls are healthy people

_CONSEQUENCE_NAME = re.compile(
    r".*(\b(stage|staging|grade|tnm|cause|death|died|treat\w*|therapy|chemo\w*|surgery|operation|histo\w*|patholog\w*"
    r"|diagnosis|subtype|outcome|discharge\w*|disposition|status)\b|分期|分级|病理|死|治疗|手术|化疗|诊断|转归|出院).*"
)


class Outcomes(NamedTuple):
    """The outcome, as the checks for leaks need it."""

    column: str
    classes: Sequence[str]
    y: np.ndarray
    cases: int | None  # the positive class, if there is one


class _Sign(NamedTuple):
    """How one column tells the outcome."""

    code: str
    how: Message
    is_leak: bool  # otherwise only suspect
    is_faint: bool = False  # not worth a warning by itself


def find_leaks(
    features: dict[int, Profile], outcomes: Outcomes, patients: np.ndarray, allowed: Collection[int]
) -> Iterator[Finding]:
    """A question for each column that leaks, and a warning for each that is suspect or was vouched for."""
    y = outcomes.y
    # Tables are often sorted by class, which would break ties in the outcome's favour.
    rows = np.random.default_rng(0).permutation(len(y))
    rows = rows[: max(MAX_ROWS, 200 * len(y) // max(np.bincount(y).min(), 1))]
    patients_per_row = len(np.unique(patients[rows])) / len(rows)
    sample = Sample(y[rows], patients[rows], len(outcomes.classes), patients_per_row, len(features))
    signs = {index: _examine(profile, rows, sample, outcomes) for index, profile in features.items()}
    for index in follow_row_order(features, y, patients):
        how = message(
            "{column} rises or falls down the table, as a serial number or a date does, and the table is "
            "sorted by class.",
            column=quoted(features[index].column.name),
        )
        signs[index] = _Sign("row-order", how, True)
    only_signs = [
        index
        for index, sign in signs.items()
        if sign and sign.code == "one-sided" and not _CONSEQUENCE_NAME.fullmatch(features[index].words)
    ]
    if len(only_signs) >= MANY_SIGNS:
        yield _healthy_controls(tuple(features[index].column.name for index in only_signs))
        signs = {index: sign for index, sign in signs.items() if index not in only_signs}
    for index, sign in signs.items():
        if sign and sign.is_leak and index not in allowed:
            yield _question(features[index], sign)
        elif sign and not sign.is_faint:
            text = message(
                "{how} The results hold only if this is known before the diagnosis, and played no part in "
                "making it.",
                how=sign.how,
            )
            yield Finding("suspect-column", WARNING, text, features[index].column.name)


def _question(profile: Profile, sign: _Sign) -> Finding:
    name = profile.column.name
    text = message(
        "{how} The outcome leaks: a model would look excellent and fail on new patients.", how=sign.how
    )
    remedies = [
        remedy(message("Leave it out, if it is known only with the outcome or after it."), drop=[name]),
        remedy(message("Keep it, if it is measured beforehand."), allow=[name]),
    ]
    if sign.code == "lookup" and profile.distinct > FEW_VALUES:
        remedies.append(remedy(message("Group the rows by it, if it is the patient's ID."), group=name))
    return Finding(f"leak-{sign.code}", STOP, text, name, remedies=tuple(remedies))


def _healthy_controls(names: tuple[str, ...]) -> Finding:
    text = message(
        "{columns} have values that are common in one class and all but unknown in the rest, as when the "
        "controls are healthy volunteers. A model will do worse among patients in whom the condition is "
        "suspected. Leave out any of them that is known only after the diagnosis.",
        columns=listing(map(quoted, names), 20),
    )
    return Finding("one-sided-columns", WARNING, text, values=names)


def _examine(profile: Profile, rows: np.ndarray, sample: Sample, outcomes: Outcomes) -> _Sign | None:
    name, values, signs = quoted(profile.column.name), profile.values[rows], []
    if found := follow_up_time(profile, values, sample, outcomes.column, outcomes.classes):
        signs.append(_Sign("follow-up", *found))
    if not signs and _is_plainly_honest(profile, values, sample):
        return None
    if (blank := np.isnan(values)).any():
        signs += _by_blanks(name, blank, sample)
        values, sample = values[~blank], replace(sample, y=sample.y[~blank], patients=sample.patients[~blank])
    if blank.mean() <= 0.5:
        codes = np.unique(values, return_inverse=True)[1]
        signs += _by_values(profile, codes, sample)
        if not any(sign.is_leak for sign in signs):
            signs += _by_own_values(profile, codes, sample, outcomes)
    return max(signs, key=lambda sign: (sign.is_leak, sign.code != "one-sided"), default=None)


def _is_plainly_honest(profile: Profile, values: np.ndarray, sample: Sample) -> bool:
    """A quick exit for most columns of a wide table: complete, continuous and alike in every class."""
    ordered = profile.ordered
    is_continuous = profile.is_number and profile.distinct > max(MAX_CODES, len(values) / 4)
    if not is_continuous or len(ordered) < len(profile.values):
        return False
    step = len(ordered) // 7
    if (ordered[step:] == ordered[:-step]).any():  # one value is common
        return False
    above = np.bincount(sample.y, values > centile(ordered, 0.5), sample.classes)
    return bool((np.abs(above - sample.sizes / 2) < np.minimum(0.3 * sample.sizes, sample.sizes**0.5)).all())


def _by_blanks(name: str, blank: np.ndarray, sample: Sample) -> Iterator[_Sign]:
    """Whether being filled, or being blank, is usual in one class and all but unknown in the others."""
    counts = sample.cross(blank.astype(np.intp))
    side = one_sided(sample, counts)
    tells = sample.errors_removed(counts.max(axis=1).sum()) >= SUSPECT_SHARE and sample.beyond_chance(counts)
    if tells or (side and side.share >= (0.5 if side.others else 0.4)):
        yield _Sign(
            "blanks", message("{column} is blank or filled in according to the outcome.", column=name), True
        )


def _by_values(profile: Profile, codes: np.ndarray, sample: Sample) -> Iterator[_Sign]:
    name, distinct, are_labels = quoted(profile.column.name), codes.max() + 1, not profile.is_number
    by_size = 0.0 if are_labels else by_cut_offs(sample, codes)
    if are_labels or distinct <= max(MAX_CODES, len(codes) / 4):
        counts = sample.cross(codes)
        right = by_lookup(sample, codes, counts)
        share, never_mixed = sample.errors_removed(right), np.count_nonzero(counts) == distinct
        if right == len(codes) and never_mixed and distinct == np.count_nonzero(sample.sizes):
            yield _Sign("copy", message("{column} is a copy of the outcome.", column=name), True)
        elif share >= SUSPECT_SHARE:
            how = message(
                "{column} gives the outcome in {share:.1%} of rows.", column=name, share=right / len(codes)
            )
            # A coarsely rounded measurement has few values too, but tells the class by its size.
            are_codes = are_labels or distinct <= (MAX_CODES if by_size < SUSPECT_SHARE else FEW_VALUES)
            yield _Sign(
                "lookup", how, never_mixed or share >= (LEAK_SHARE if are_codes else SEPARATION_SHARE)
            )
    if by_size >= SEPARATION_SHARE:
        how = message("{column} separates the classes all but perfectly.", column=name)
        yield _Sign("separation", how, True)
    elif by_size >= SUSPECT_SHARE:
        yield _Sign("separation", message("{column} nearly separates the classes.", column=name), False)


def _by_own_values(
    profile: Profile, codes: np.ndarray, sample: Sample, outcomes: Outcomes
) -> Iterator[_Sign]:
    """Values that many of one class have and no one else: a stage, a cause of death, or any dose at all."""
    if profile.is_number and codes.max() >= 5:
        # The far end of a real scale is one-sided too. So only the commonest value is set against the rest.
        sizes = np.bincount(codes)
        stands_out = sizes.argmax() in (0, codes.max()) or sizes.max() > 3 * np.sort(sizes)[-2]
        if sizes.max() < 0.15 * len(codes) or not stands_out:
            return
        codes = (codes != sizes.argmax()).astype(np.intp)
    if (side := one_sided(sample, sample.cross(codes))) is None:
        return
    code, values, share, others = side
    named, rest = _CONSEQUENCE_NAME.fullmatch(profile.words), len(codes) - sample.sizes[code]
    # A value that only controls have is what a good test for ruling out looks like.
    rules_out = outcomes.cases not in (None, code) and 2 * sample.sizes[code] >= len(codes)
    how = message(
        "{column} has values that {share:.0%} of the rows in class {label} have, and {others:,} of the "
        "other {rows:,}.",
        column=quoted(profile.column.name),
        share=share,
        label=quoted(outcomes.classes[code]),
        others=others,
        rows=rest,
    )
    if share == 1 and not others:
        yield _Sign("own-class", how, True)
    elif not rules_out or (named and share >= 0.5):
        # A sign is one label, and a stage has several. A few controls may all lack an honest sign.
        is_staged = values > 1 and not (others or profile.is_number)
        needed = 0.25 if named or is_staged else 0.75 if rest < 30 else 0.5 if others else 0.4
        is_leak = share >= needed
        yield _Sign("one-sided", how, is_leak, is_faint=not is_leak and (others > 0 or share < 0.25))
