"""The outcome's labels, and which class each belongs to."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.findings import STOP, WARNING, Finding, Remedy, flag_of, remedy
from swarmdx.messages import Message, listing, message, option_named, plural, quoted
from swarmdx.settings.columns import OutcomeSettings
from swarmdx.tables.categories import LevelMatcher, find_levels
from swarmdx.tables.schema import Aliases, Outcome
from swarmdx.tables.table import Table
from swarmdx.tables.words import NO_NUMBER, UNKNOWN, is_yes_no, key, split_lists

MAX_CLASSES = 30
MAX_LABELS = 100  # an outcome with more is a measurement
NO_CLASS = -1

_NOT_KNOWN = re.compile(
    r"lost|los[st][ _-]+(to|of|in|during)?[ _-]*(follow[ _-]*up|f/?u|contact)|lt?fu|no follow[ _-]*up"
    r"|withdr[ae]wn?( consent)?|consent withdrawn|drop(ped)?[ _-]?out"
    r"|(outcome|status|result) (unknown|pending)|awaiting( \w+)?|don'?t know"
    r"|not (yet )?(assessed|evaluated|evaluable|determined|reported|stated|traced)"
    r"|(随访)?(失访|失联|失随访|丢失|脱落)|未随访|退出(研究)?|待查|待定|不明"
    r"|unbekannt|inconnue?|desconocid[oa]|perdue?s? de vue|p[eé]rdid[oa]( (en|de|al))?( el)? seguimiento"
)
_EXPLANATION = re.compile(r"\s*([(（,，:：;]| - ).*")  # as in "lost to follow-up (moved)"
_UNKNOWN_CODE = re.compile(r"-\d+|9+|9+8|[78]{1,4}")


@dataclass(frozen=True, eq=False)
class Labels:
    """What the outcome's column holds."""

    column: str
    names: tuple[str, ...]
    codes: np.ndarray  # into `names`, or NO_CLASS where the outcome is not known
    missing: tuple[str, ...]  # the user's own values for "not known"
    aliases: Aliases
    unknown: tuple[str, ...]  # the words in the column that were read as "not known"

    @property
    def counts(self) -> np.ndarray:
        """The rows with each label."""
        return np.bincount(self.codes[self.codes != NO_CLASS], minlength=len(self.names))

    def described(self, among: Collection[str] | None = None) -> list:
        """The labels, or those `among` them, with their counts and the commonest first, for a message."""
        pairs = sorted(zip(self.names, self.counts.tolist(), strict=True), key=lambda pair: -pair[1])
        return listing([_counted(*pair) for pair in pairs if among is None or pair[0] in among], 40)

    def classes_by(self, outcome: Outcome) -> np.ndarray:
        """Each row's class, or NO_CLASS."""
        return np.array([*(outcome.labels.get(name, NO_CLASS) for name in self.names), NO_CLASS])[self.codes]

    def find(self, entries: tuple[str, ...], option: str) -> list[str]:
        """The labels that were given to an option."""
        matcher, codes = LevelMatcher(self.names, self.aliases), set()
        for label in split_lists(entries, lambda label: matcher.code(label) is not None):
            if (code := matcher.code(label)) is None:
                cause = message(
                    "{option}: the outcome {column} has no label {label}. Its labels are {labels}.",
                    option=option_named(flag_of(option)),
                    column=quoted(self.column),
                    label=quoted(label),
                    labels=self.described(),
                )
                raise self.refusal("unknown-label", cause)
            codes.add(code)
        return [self.names[code] for code in sorted(codes)]

    def refusal(self, code: str, cause: Message, *remedies: Remedy) -> InputError:
        """The error for an outcome that cannot be used as it is."""
        return InputError(Finding(code, STOP, cause, self.column, remedies=remedies))


def read_labels(table: Table, target: int, missing: Collection[str], settings: OutcomeSettings) -> Labels:
    """Sort the outcome's cells into labels and ways to say "not known". What the user names is a label."""
    texts, named = table.texts(target), _named(settings)
    missing = tuple(sorted(set(missing) - named))
    found = {key(level) for level in find_levels(list(set(texts)), missing)[0]}
    unknown = {*missing, *UNKNOWN - named}
    # "Lost" or "withdrawn" beside one other label is the event itself.
    lost = {word for word in found if _NOT_KNOWN.fullmatch(_EXPLANATION.sub("", word))} - named
    unknown |= lost if len(found - unknown - lost) > 1 else set()
    # A dash is a label beside "+", but no answer beside both yes and no, or beside several numbers.
    answers = found - unknown - NO_NUMBER
    if len(answers) > 1 and (is_yes_no(answers) or all(map(str.isdecimal, answers))):
        unknown |= NO_NUMBER - named
    names, codes = find_levels(texts, unknown)
    codes = np.nan_to_num(codes, nan=NO_CLASS).astype(np.intp)
    return Labels(
        table.names[target], names, codes, missing, table.aliases(target), tuple(sorted(found & unknown))
    )


def unknown_codes(labels: Labels, settings: OutcomeSettings) -> list[Finding]:
    """A question if some labels stand apart, as the 9 does in 0, 1, 9 and in no, yes, 9."""
    numbers = {name: int(name) for name in labels.names if re.fullmatch(r"-?\d{1,9}", name)}
    top = max((number for number in numbers.values() if number < 7), default=0)
    while top + 1 in numbers.values():
        top += 1
    odd = [name for name, number in numbers.items() if not 0 <= number <= top]
    are_codes = all(_UNKNOWN_CODE.fullmatch(name) and numbers[name] != top + 2 for name in odd)
    if not are_codes or len(labels.names) - len(odd) < 2 or (settings.positive and settings.negative):
        return []
    if not (odd := [name for name in odd if name not in _named(settings)]):
        return []
    cause = message(
        "The outcome {column} has the labels {labels}. {codes} may be a code for 'not known'.",
        column=quoted(labels.column),
        labels=labels.described(),
        codes=list(map(quoted, odd)),
    )
    remedies = (
        leave_out_rows(labels.column, odd),
        remedy(message("Keep them, if every label is a real outcome."), categorical=[labels.column]),
    )
    return [Finding("outcome-code", STOP, cause, labels.column, tuple(odd), remedies)]


def leave_out_rows(column: str, labels: list[str]) -> Remedy:
    """The remedy for labels that are no outcome."""
    return remedy(message("Leave out those rows."), missing=[f"{column}={label}" for label in labels])


def classify(labels: Labels, settings: OutcomeSettings) -> Outcome:
    """Assign the labels to classes, or raise `InputError`. Which of two is the disease is never guessed."""
    column, names = quoted(labels.column), labels.names
    if not names:
        raise labels.refusal("no-outcome", no_values(labels))
    if len(names) == 1:
        cause = message(
            "The outcome {column} has only one class, {labels}. A study needs patients with and without the "
            "condition: check {--target}, or add the other class.",
            column=column,
            labels=labels.described(),
        )
        raise labels.refusal("one-class", cause)
    if settings.positive or settings.negative:
        return two_classes(labels, settings)
    if len(names) > MAX_LABELS:
        cause = message(
            "The outcome {column} has {count:,} different values, like a measurement. "
            "Give {--target} the column that holds the diagnosis.",
            column=column,
            count=len(names),
        )
        raise labels.refusal("outcome-is-measurement", cause)
    if len(names) > MAX_CLASSES:
        cause = message(
            "The outcome {column} has {count} classes, and the limit is {limit}: {labels}. Merge the labels "
            "into two classes with {--positive} or {--negative}, or leave the rarest out with {--missing}.",
            column=column,
            count=len(names),
            limit=MAX_CLASSES,
            labels=labels.described(),
        )
        raise labels.refusal("too-many-classes", cause, _one_against_rest(names[labels.counts.argmax()]))
    if len(names) == 2 and not is_yes_no(map(key, names)):
        cause = message(
            "The outcome {column} has the labels {labels}. Say which one means the condition.",
            column=column,
            labels=labels.described(),
        )
        choices = (
            remedy(message("Take {label} as the condition.", label=quoted(n)), positive=[n]) for n in names
        )
        raise labels.refusal("positive-label", cause, *choices)
    return Outcome(
        labels.column, names, {name: at for at, name in enumerate(names)}, labels.missing, labels.aliases
    )


def no_values(labels: Labels) -> Message:
    """The sentence for an outcome that is known in no row."""
    return message("The outcome {column} has no values. Check {--target}.", column=quoted(labels.column))


def two_classes(labels: Labels, settings: OutcomeSettings) -> Outcome:
    """The classes that `positive` and `negative` ask for. Given both, other labels have no class."""
    positive = labels.find(settings.positive, "positive")
    negative = labels.find(settings.negative, "negative")
    if both := [name for name in positive if name in negative]:
        cause = message(
            "The label {label} is given to both {--positive} and {--negative}.", label=quoted(both[0])
        )
        raise labels.refusal("label-in-both-classes", cause)
    rest = [name for name in labels.names if name not in positive + negative]
    positive, negative = positive or rest, negative or rest
    if not (positive and negative):
        cause = message(
            "Every label of {column} is in one class: {labels}. Leave at least one for the other class.",
            column=quoted(labels.column),
            labels=labels.described(),
        )
        raise labels.refusal("one-class", cause)
    classes = (_class_name(negative, positive), _class_name(positive, negative))
    codes = dict.fromkeys(negative, 0) | dict.fromkeys(positive, 1)
    return Outcome(labels.column, classes, codes, labels.missing, labels.aliases)


def merged_labels(labels: Labels, outcome: Outcome, settings: OutcomeSettings) -> list[Finding]:
    """A warning if the class that the user did not list has several labels, since one may be a slip."""
    rest = tuple(name for name, code in outcome.labels.items() if code == (0 if settings.positive else 1))
    if bool(settings.positive) == bool(settings.negative) or len(rest) < 2:
        return []
    if settings.positive:
        text = message("These labels all count as negative: {labels}.", labels=labels.described(rest))
    else:
        text = message("These labels all count as positive: {labels}.", labels=labels.described(rest))
    return [Finding("merged-labels", WARNING, text, labels.column, rest)]


def rows_left_out(labels: Labels, y: np.ndarray, rows: np.ndarray) -> Iterator[Finding]:
    """The count of the rows that have no class."""
    if len(blank := rows[labels.codes == NO_CLASS]):
        text = plural(
            "Left out {count:,} row with no outcome (row {rows}).",
            "Left out {count:,} rows with no outcome (rows {rows}).",
            len(blank),
            rows=listing(blank.tolist()),
        )
        if labels.unknown:
            text = message(
                "{rows} {words} counted as no outcome.", rows=text, words=listing(map(quoted, labels.unknown))
            )
        yield Finding("rows-without-outcome", WARNING, text, labels.column, labels.unknown)
    if len(unlisted := rows[(y == NO_CLASS) & (labels.codes != NO_CLASS)]):
        text = plural(
            "Left out {count:,} row with a label in neither {--positive} nor {--negative} (row {rows}).",
            "Left out {count:,} rows with a label in neither {--positive} nor {--negative} (rows {rows}).",
            len(unlisted),
            rows=listing(unlisted.tolist()),
        )
        yield Finding("rows-with-other-labels", WARNING, text, labels.column)


def small_classes(
    outcome: Outcome, y: np.ndarray, patients: np.ndarray, rows: int, folds: int
) -> list[Finding]:
    """A refusal of classes that have fewer than `rows` rows, or too few patients to appear in every fold."""
    size = len(outcome.classes)
    counts, needed = np.bincount(y, minlength=size), rows
    if by_patients := counts.min() >= rows:
        counts, needed = np.bincount(pd.unique(patients * size + y) % size), min(rows, folds)
    if counts.min() >= needed:
        return []
    small = [at for at in range(size) if counts[at] < needed]
    facts = {
        "needed": needed,
        "column": quoted(outcome.column),
        "classes": listing([_counted(outcome.classes[at], counts[at]) for at in small], 40),
    }
    if by_patients:
        cause = message(
            "Each class needs at least {needed} separate patients, one for each of the {--folds}, and in "
            "{column} these have fewer: {classes}. Collect more patients.",
            **facts,
        )
    else:
        cause = message(
            "Each class needs at least {needed} rows, and in {column} these have fewer: {classes}. "
            "Collect more patients.",
            **facts,
        )
    names, remedies = tuple(outcome.classes[at] for at in small), []
    if size - len(small) >= 2:
        entries = [f"{outcome.column}={name}" for name in names]
        leave_out = remedy(message("Leave out those classes."), missing=entries)
        remedies = [leave_out, _one_against_rest(outcome.classes[counts.argmax()])]
    return [Finding("small-class", STOP, cause, outcome.column, names, tuple(remedies))]


def _one_against_rest(label: str) -> Remedy:
    return remedy(
        message("Compare {label} with all the others together.", label=quoted(label)), negative=[label]
    )


def _named(settings: OutcomeSettings) -> set[str]:
    return set(map(key, split_lists(settings.positive + settings.negative, lambda label: False)))


def _counted(label: str, count: int) -> str:
    return f"{quoted(label)} ({count:,})"


def _class_name(labels: list[str], others: list[str]) -> str:
    """A class is named in the model file and in outputs' columns, so its name is never translated."""
    if len(labels) <= 4:
        return " or ".join(labels)
    return f"not {' or '.join(others)}" if len(others) <= 4 else f"{labels[0]} and {len(labels) - 1} others"
