"""The audit of a table: what is offered to the model, what is left out, and what stops a study."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from swarmdx.errors import InputError
from swarmdx.tables._old.columns import Typed, type_columns
from swarmdx.tables._old.groups import copied_rows, merge_groups, patient_groups
from swarmdx.tables._old.identifiers import Reason, why_no_measurement, why_uninformative
from swarmdx.tables._old.implausible import screen_values
from swarmdx.tables._old.leaks import find_leaks
from swarmdx.tables._old.options import TableOptions
from swarmdx.tables._old.outcomes import MAX_LABELS, NO_CLASS, Labels, check_class_sizes
from swarmdx.tables._old.rules import Rules
from swarmdx.tables._old.schema import NUMBER, Column, Outcome
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import counted, listing, quoted

TOPICS = ("implausible", "mixed", "asked", "markers", "censored", "units", "ticks", "doubtful")
NOTES_PER_TOPIC = 12
# In a wider table, such as one of gene counts, a zero far below the rest is the usual "not detected".
MAX_COLUMNS_TO_JUDGE_ZEROS = 200


class Audit:
    """Runs every check on a table. What stops a study is collected in `problems`, so that all can be shown.

    Only an option that names no column raises at once. Without `options.target` the outcome's checks are
    skipped.
    """

    def __init__(
        self, table: Table, options: TableOptions, *, min_class_rows: int = 10, refuse_leaks: bool = True
    ) -> None:
        self.table, self.options = table, options
        self.problems: list[str] = []
        self.warnings: list[str] = []  # the gravest first
        self.left_out: dict[int, str] = {}
        self.labels: Labels | None = None
        self.outcome: Outcome | None = None
        self.y = np.zeros(len(table.rows), dtype=np.intp)
        self.rows_without_outcome = 0
        self._resolve_options()
        if self.target is not None:
            self._read_outcome(self.target)
        reasons = self._choose_features()
        self._clean_features()
        self.X = (
            np.array([typed.values for typed in self.features.values()]).reshape(-1, len(self.y)).T.copy()
        )
        self._group_rows(reasons)
        if self.outcome:
            self._check_classes(self.outcome, min_class_rows)
        if self.labels and self.features and len(self.labels.names) > 1:
            self._check_leaks(refuse_leaks)
        self.warnings += table.notes + _column_notes(list(self.features.values()))

    @property
    def columns(self) -> list[Column]:
        """The features, in the order of X."""
        return [typed.column for typed in self.features.values()]

    def _resolve_options(self) -> None:
        table, options = self.table, self.options
        self.target = None if options.target is None else table.find(str(options.target), "--target")
        self.group = None if options.group is None else table.find(options.group, "--group")
        self.keep = table.find_all(options.keep, "--keep")
        self._drop = set(table.find_all(options.drop, "--drop"))
        self._allow = set(table.find_all(options.allow, "--allow"))
        self._rules = Rules.of(table, options)
        given: dict[str, Collection[int | None]] = {
            "--target": [self.target],
            "--group": [self.group],
            "--drop": self._drop,
            "--keep": self.keep,
        }
        for index in self.keep if self.target is None else [self.target, *self.keep]:
            roles = [option for option, indices in given.items() if index in indices]
            if len(roles) > 1:
                raise InputError(f"{quoted(table.names[index])} is given to {listing(roles)}. Choose one.")

    def _read_outcome(self, target: int) -> None:
        table = self.table
        labels = Labels(
            table.names[target], table.texts(target), self._rules.missing_in(target), self.options
        )
        self.labels, y = labels, labels.codes
        try:
            self.outcome = labels.classify()
            y = labels.classes_of(self.outcome)
            self.warnings += labels.merged_by_default(self.outcome)
        except InputError as error:
            self.problems.append(str(error))
        known = y != NO_CLASS
        if not known.any():
            return
        self.table, self.y, self.rows_without_outcome = table.take(known), y[known], int((~known).sum())
        blank = labels.codes == NO_CLASS
        for rows, why in (
            (blank, "no outcome"),
            (~known & ~blank, "a label in neither --positive nor --negative"),
        ):
            if rows.any():
                which = listing(table.rows[rows].tolist())
                self.warnings.append(f"Left out {counted(rows.sum(), 'row')} with {why} (row {which}).")

    def _choose_features(self) -> dict[int, Reason]:
        self.left_out = dict.fromkeys(self._drop, "dropped with --drop")
        if self.group is not None:
            self.left_out[self.group] = "the identifier that groups the rows"
        indices = [i for i in range(len(self.table.names)) if i not in (self.target, self.group)]
        typed = type_columns(self.table, indices, self._rules, self.options.decimal)
        trusted = self._allow | set(self.keep) | (self._rules.categorical - self.table.categorical)
        # A dropped ID is judged too: it still says which rows are one patient's.
        reasons = {
            index: reason
            for index in indices
            if index not in trusted and (reason := why_no_measurement(typed[index], index == indices[0]))
        }
        self.left_out = {index: reason.value for index, reason in reasons.items()} | self.left_out
        self.features = {index: typed[index] for index in indices if index not in self.left_out}
        return reasons

    def _clean_features(self) -> None:
        judge_zeros = len(self.features) <= MAX_COLUMNS_TO_JUDGE_ZEROS
        for index, typed in list(self.features.items()):
            if typed.problem:
                self.problems.append(typed.problem)
                self._leave_out(index, "cannot be read")
                continue
            is_number = typed.column.kind == NUMBER
            if is_number and index not in self._allow and index not in self._rules.ranges:
                screen_values(typed, judge_zeros=judge_zeros)
            if reason := why_uninformative(typed.values):
                self._leave_out(index, reason.value)
                if index in self.keep:
                    self.problems.append(f"--keep: {quoted(typed.column.name)} is {reason.value}.")
            elif is_number:
                low, high = float(np.fmin.reduce(typed.values)), float(np.fmax.reduce(typed.values))
                typed.column = replace(typed.column, low=low, high=high)
        if not self.features and not self.problems:
            self.problems.append(self._nothing_left())

    def _leave_out(self, index: int, reason: str) -> None:
        self.left_out[index] = reason
        del self.features[index]

    def _nothing_left(self) -> str:
        gone = [f"{quoted(self.table.names[index])} ({why})" for index, why in sorted(self.left_out.items())]
        return "No column is left to predict from. " + (
            f"Left out: {listing(gone)}. --allow brings a column back."
            if gone
            else "If the columns were not told apart, give --separator."
        )

    def _group_rows(self, reasons: dict[int, Reason]) -> None:
        self.group, self.groups, notes = patient_groups(self.table, self.group, reasons)
        self.warnings += notes
        copies = copied_rows(self.X) if self.features else None
        if copies is None or copies.max() + 1 == len(copies):
            return
        self.groups = copies if self.groups is None else merge_groups(self.groups, copies)
        self.warnings.append(
            f"{counted(len(copies) - copies.max() - 1, 'row')} had the same values as an earlier row, "
            "more than chance explains. Identical rows stay in one fold."
        )

    def _check_classes(self, outcome: Outcome, needed: int) -> None:
        try:
            check_class_sizes(outcome, self.y, self.groups, needed)
        except InputError as error:
            self.problems.append(str(error))

    def _check_leaks(self, refuse: bool) -> None:
        if self.y.max() >= MAX_LABELS:
            return
        indices, leaks, suspects = list(self.features), {}, []
        for position, finding in find_leaks(self.X, self.columns, self.y, self.groups).items():
            name = self.table.names[indices[position]]
            statement = f"{quoted(name)} {finding.how}"
            if finding.is_leak and refuse and indices[position] not in self._allow:
                leaks[name] = statement
            else:
                suspects.append(statement)
        if suspects:
            self.warnings.insert(
                0,
                f"{listing(suspects)}. The results hold only if this is known before the diagnosis, "
                "and played no part in making it.",
            )
        if leaks:
            names = quoted(",".join(list(leaks)[:4]))
            self.problems.append(
                f"The outcome leaks into the table: {listing(list(leaks.values()))}. A model would look "
                f"excellent and fail on new patients. Leave out what is known only with the diagnosis "
                f"(--drop {names}), or vouch for a real measurement (--allow {names})."
            )


def _column_notes(columns: list[Typed]) -> list[str]:
    """The columns' notes, by topic, cut short where a wide table has many of one kind."""
    notes = []
    for topic in TOPICS:
        found = [typed.notes[topic] for typed in columns if topic in typed.notes]
        notes += found[:NOTES_PER_TOPIC]
        if len(found) > NOTES_PER_TOPIC:
            notes[-1] += f" The like holds for {counted(len(found) - NOTES_PER_TOPIC, 'more column')}."
    if outlying := [quoted(typed.column.name) for typed in columns if typed.has_outlier]:
        notes.append(
            f"One value lies far from the rest in {listing(outlying)}. Kept as real; if not, use --range."
        )
    return notes
