"""Setting a validation cohort aside, before anything is learned from the table."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import structs

from swarmdx.audit.dataset import Dataset, find_groups, load_dataset
from swarmdx.audit.validation_cohort import read_cohort
from swarmdx.errors import InputError
from swarmdx.findings import NOTE, STOP, WARNING, Finding
from swarmdx.messages import message, plural, quoted
from swarmdx.settings import FitSettings
from swarmdx.stats.clusters import count_patients
from swarmdx.tables.sources import Source
from swarmdx.tables.table import Table
from swarmdx.validation.against import check_scores, learn_scores
from swarmdx.validation.folds import HOLDING_OUT, derived_seed
from swarmdx.validation.overlap import shared_patients
from swarmdx.validation.participants import without_rows
from swarmdx.validation.result.procedure import Split
from swarmdx.validation.split_rule import OPERATOR, apply_rule, refusal

_SHARE = re.compile(r"(\d*\.?\d+)\s*(%?)")
_CLASS_TOO_SMALL = ("small-class", "one-class")


@dataclass(frozen=True, eq=False)
class SetAside:
    """The validation cohort's source, unread."""

    source: Source | Table
    split: Split | None  # None for a table of its own
    findings: tuple[Finding, ...] = ()

    @property
    def column(self) -> str | None:
        """The column that tells the cohorts apart, which is no feature."""
        return self.split.column if self.split else None


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The validation cohort, read by the rules of the development cohort."""

    cohort: Dataset
    split: Split
    shared_rows: int  # left out, because their patients are in the development cohort too
    findings: tuple[Finding, ...]


def set_aside(table: Table, settings: FitSettings) -> tuple[Table, SetAside]:
    """The development rows, and the rest. No outcome has a say in who goes where."""
    spec = settings.hold_out
    if isinstance(spec, os.PathLike) or not isinstance(spec, str | float | int):
        return table, SetAside(spec, None)
    spec = str(spec).strip()
    if os.path.isfile(os.path.expanduser(spec)):  # noqa: PTH111, PTH113
        return table, SetAside(Path(spec), None)
    findings: list[Finding] = []
    if share := _SHARE.fullmatch(spec):
        split = Split("share", spec, share=float(share[1]) / (100 if share[2] else 1))
        held_out = _by_share(_patients(table, settings, None), split, settings.seed)
    elif OPERATOR.search(spec):
        split, held_out, findings = _by_rule(table, settings, spec)
    else:
        cause = message(
            "{--hold-out}: {spec} is not a file. Give another table's path, a share such as 0.3, or a rule "
            "such as site=B or admitted>=2024-01-01. In a terminal, put a rule with < or > in double "
            "quotes.",
            spec=quoted(spec),
        )
        raise refusal(cause)
    if held_out.all():
        cause = message(
            "{--hold-out}: {spec} holds out every patient, which leaves none to build a model on.",
            spec=quoted(spec),
        )
        raise refusal(cause, split.column)
    if not held_out.any():
        raise refusal(message("{--hold-out}: {spec} holds out no patient.", spec=quoted(spec)), split.column)
    return table.take(~held_out), SetAside(table.take(held_out), split, tuple(findings))


def load_development(table: Table, aside: SetAside | None, settings: FitSettings) -> Dataset:
    """Audit the development rows. If it is the split that leaves a class too small, say so."""
    try:
        return load_dataset(
            table,
            settings,
            against=settings.against,
            split_by=aside.column if aside else None,
            folds=settings.folds,
        )
    except InputError as error:
        if not (aside and aside.split and any(each.code in _CLASS_TOO_SMALL for each in error.findings)):
            raise
        cause = message(
            "Those counts are of the {count:,} rows that {--hold-out} leaves for development. Hold out "
            "fewer patients, or none.",
            count=len(table),
        )
        raise InputError(*error.findings, Finding("bad-hold-out", STOP, cause, aside.column)) from None


def read_held_out(aside: SetAside, dataset: Dataset, settings: FitSettings) -> HeldOut:
    """Read and check the cohort, so that a fault in it stops the study before the long work."""
    if aside.split is None:
        # The other file's layout is found afresh, as `evaluate` would find it.
        settings = settings.changed(dict.fromkeys(("sheet", "encoding", "header", "separator")))
    try:
        cohort = _read(aside.source, dataset, settings)
    except InputError as error:
        where = message("That concerns the validation cohort, which {--hold-out} sets aside.")
        raise InputError(*error.findings, Finding("bad-hold-out", STOP, where, aside.column)) from None
    shared, findings = np.zeros(len(cohort.y), dtype=bool), list(aside.findings)
    if aside.split is None:
        shared, findings = shared_patients(dataset, cohort)
    if len(shared) and shared.all():
        raise refusal(message("{--hold-out}: every patient of that table is in the development cohort too."))
    cohort = without_rows(cohort, shared)
    if len(np.unique(cohort.y)) < 2:
        cause = message(
            "{--hold-out}: the validation cohort has fewer than two classes, so no model can be judged in "
            "it. Hold out more patients, or others."
        )
        raise refusal(cause, aside.column)
    # Notes on the file itself have been made once already.
    cohort = replace(cohort, findings=tuple(each for each in cohort.findings if each not in dataset.findings))
    check_scores(cohort, learn_scores(dataset))
    return HeldOut(cohort, aside.split or Split("table", cohort.name), int(shared.sum()), tuple(findings))


def _read(source: Source | Table, dataset: Dataset, settings: FitSettings) -> Dataset:
    read = partial(read_cohort, source, dataset.schema, against=list(dataset.against))
    if dataset.centres is None:
        return read(settings)
    # The cohort may come from a single centre, or not name any. It must not then count as one patient.
    with suppress(InputError):
        if (cohort := read(settings)).centres is not None:
            return cohort
    return read(settings.changed({"group": None}))


def _patients(table: Table, settings: FitSettings, column: str | None) -> np.ndarray:
    """Copies of a row stay together too, but the patients of a centre need not."""
    grouping = find_groups(table, settings, split_by=column)
    return grouping.patients if grouping.groups is None or grouping.centres else grouping.groups


def _by_share(patients: np.ndarray, split: Split, seed: int) -> np.ndarray:
    assert split.share is not None
    if not 0 < split.share < 1:
        cause = message(
            "{--hold-out} cannot be {spec}. A share lies between 0 and 1, such as 0.3 for 30% of the "
            "patients.",
            spec=quoted(split.spec),
        )
        raise refusal(cause)
    count = count_patients(patients)
    places = np.random.default_rng(derived_seed(seed, HOLDING_OUT)).permutation(count)
    return places[patients] < round(split.share * count)


def _by_rule(table: Table, settings: FitSettings, rule: str) -> tuple[Split, np.ndarray, list[Finding]]:
    split, meets, blank = apply_rule(table, rule)
    if settings.target is not None and split.column == table.names[table.find(settings.target, "target")]:
        raise refusal(
            message("{--hold-out} cannot choose patients by their outcome. Name another column."),
            split.column,
        )
    patients = _patients(table, settings, split.column)
    held_out = np.bincount(patients, meets)[patients] > 0
    findings = []
    if moved := int(np.sum(held_out & ~meets & ~blank)):
        cause = plural(
            "{count:,} row does not meet {rule}, but its patient has a row that does. It was held out too.",
            "{count:,} rows do not meet {rule}, but their patients have rows that do. They were held out "
            "too.",
            moved,
            rule=quoted(rule),
        )
        findings.append(Finding("hold-out-moved", NOTE, cause, split.column))
    if unknown := np.sum(np.bincount(patients, ~blank)[patients] == 0):
        cause = plural(
            "{count:,} row has no value in {column}. It stayed in the development cohort.",
            "{count:,} rows have no value in {column}. They stayed in the development cohort.",
            unknown,
            column=quoted(str(split.column)),
        )
        findings.append(Finding("hold-out-blank", WARNING, cause, split.column))
    return structs.replace(split, moved_rows=moved), held_out, findings
