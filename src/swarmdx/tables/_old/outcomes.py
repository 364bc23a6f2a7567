"""The outcome's labels, and which class each belongs to."""

from collections.abc import Collection

import numpy as np

from swarmdx.errors import InputError
from swarmdx.tables._old.categories import LevelMatcher, find_levels
from swarmdx.tables._old.options import TableOptions
from swarmdx.tables._old.schema import Outcome
from swarmdx.tables._old.words import NO_NUMBER, NO_OUTCOME, is_yes_no, key, listing, quoted, split_lists

MAX_LABELS = 100
NO_CLASS = -1


class Labels:
    """What the outcome's column holds."""

    def __init__(
        self, column: str, texts: list[str], missing: tuple[str, ...], options: TableOptions
    ) -> None:
        self.column, self._options = column, options
        named = {key(label) for entry in options.positive + options.negative for label in entry.split(",")}
        self.missing = tuple(sorted(set(missing) - named))
        unknown = {*self.missing, *(NO_OUTCOME - named)}
        # A dash is a label beside "+", but no answer beside both yes and no, or beside several numbers.
        answers = {key(level) for level in find_levels(texts, unknown | NO_NUMBER)[0]}
        if len(answers) > 1 and (is_yes_no(answers) or all(map(str.isdecimal, answers))):
            unknown |= NO_NUMBER - named
        self.names, codes = find_levels(texts, unknown)
        self.codes = np.nan_to_num(codes, nan=NO_CLASS).astype(np.intp)
        self.counts = np.bincount(self.codes[self.codes != NO_CLASS], minlength=len(self.names))

    def describe(self, among: Collection[str] | None = None) -> str:
        """The labels, or those `among` them, with their counts, the commonest first."""
        order = [
            at for at in np.argsort(-self.counts, kind="stable") if among is None or self.names[at] in among
        ]
        return listing([f"{quoted(self.names[at])} ({self.counts[at]:,})" for at in order], 40)

    def merged_by_default(self, outcome: Outcome) -> list[str]:
        """A warning if the class that the user did not list has several labels, since one may be a slip."""
        if bool(self._options.positive) == bool(self._options.negative):
            return []
        code, side = (0, "negative") if self._options.positive else (1, "positive")
        rest = [name for name, found in outcome.labels.items() if found == code]
        return [f"These labels all count as {side}: {self.describe(rest)}."] if len(rest) > 1 else []

    def classify(self) -> Outcome:
        """Assign the labels to classes. Which of two labels is the disease is never guessed."""
        column, options = quoted(self.column), self._options
        if len(self.names) < 2:
            found = f"only one class, {self.describe()}" if self.names else "no values"
            raise InputError(
                f"The outcome {column} has {found}. A study needs patients with and without the condition: "
                "check --target, or add the other class."
            )
        if options.positive or options.negative:
            return self.two_classes()
        if len(self.names) > MAX_LABELS:
            raise InputError(
                f"The outcome {column} has {len(self.names):,} different values, like a measurement. "
                "Give --target the column that holds the diagnosis."
            )
        if len(self.names) == 2 and not is_yes_no(map(key, self.names)):
            raise InputError(
                f"The outcome {column} has the labels {self.describe()}. Say which one means the condition: "
                f"{' or '.join(f'--positive {quoted(name)}' for name in self.names)}."
            )
        return Outcome(
            self.column, self.names, {name: at for at, name in enumerate(self.names)}, self.missing
        )

    def two_classes(self) -> Outcome:
        """The classes that `--positive` and `--negative` ask for. Given both, other labels have no class."""
        positive = self._find(self._options.positive, "--positive")
        negative = self._find(self._options.negative, "--negative")
        if both := [name for name in positive if name in negative]:
            raise InputError(f"The label {quoted(both[0])} is given to both --positive and --negative.")
        rest = [name for name in self.names if name not in positive + negative]
        positive, negative = positive or rest, negative or rest
        if not (positive and negative):
            raise InputError(
                f"Every label of {quoted(self.column)} is in one class: {self.describe()}. "
                "Leave at least one for the other class."
            )
        classes = (_class_name(negative, positive), _class_name(positive, negative))
        labels = dict.fromkeys(negative, 0) | dict.fromkeys(positive, 1)
        return Outcome(self.column, classes, labels, self.missing)

    def classes_of(self, outcome: Outcome) -> np.ndarray:
        """Each row's class, or NO_CLASS."""
        return np.array([*(outcome.labels.get(name, NO_CLASS) for name in self.names), NO_CLASS])[self.codes]

    def _find(self, entries: tuple[str, ...], option: str) -> list[str]:
        matcher, codes = LevelMatcher(self.names), set()
        for label in split_lists(entries, lambda label: matcher.code(label) is not None):
            code = matcher.code(label)
            if code is None:
                raise InputError(
                    f"{option}: the outcome {quoted(self.column)} has no label {quoted(label)}. "
                    f"Its labels are {self.describe()}."
                )
            codes.add(code)
        return [self.names[code] for code in sorted(codes)]


def check_class_sizes(outcome: Outcome, y: np.ndarray, groups: np.ndarray | None, needed: int) -> None:
    """Refuse classes too small to appear in every fold of a nested validation."""
    counts, unit = np.bincount(y, minlength=len(outcome.classes)), "rows"
    if groups is not None and counts.min() >= needed:
        counts = np.array([len(np.unique(groups[y == code])) for code in range(len(counts))])
        unit, needed = "different patients", (needed + 1) // 2
    small = [f"{quoted(outcome.classes[at])} ({counts[at]})" for at in np.flatnonzero(counts < needed)]
    if not small:
        return
    fix = "Collect more patients."
    if len(counts) > 2:
        commonest = quoted(outcome.classes[counts.argmax()])
        fix = (
            "Merge the labels into two classes with --positive or --negative, "
            f"such as --negative={commonest}, or leave labels out by giving both."
        )
    raise InputError(
        f"Each class needs at least {needed} {unit}, and in {quoted(outcome.column)} "
        f"these have fewer: {listing(small, 40)}. {fix}"
    )


def _class_name(labels: list[str], others: list[str]) -> str:
    if len(labels) <= 4:
        return " or ".join(labels)
    return f"not {' or '.join(others)}" if len(others) <= 4 else f"{labels[0]} and {len(labels) - 1} others"
