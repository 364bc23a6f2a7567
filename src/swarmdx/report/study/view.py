"""A result as its reader sees it: cohorts with titles, and columns under their display names."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import structs

from swarmdx.messages import Message, message
from swarmdx.model.registry import title as method_title
from swarmdx.report.document import Citation, Paragraph
from swarmdx.report.labels import Labels
from swarmdx.report.wording import Text, words
from swarmdx.tables.words import NO, YES, key
from swarmdx.validation.result.assessment import Assessment
from swarmdx.validation.result.cohort import Data
from swarmdx.validation.result.procedure import ModelSummary
from swarmdx.validation.result.study import EvaluationResult, FitResult

THIS_MODEL = message("This model")
_IN_A_SENTENCE = {
    "logistic": message("logistic regression"),
    "svm": message("an untuned SVM"),
    "forest": message("a random forest"),
    "boosting": message("gradient boosting"),
}
SHORT_NAME = 20  # characters of an outcome's name that can stand before each of its values


class Cohort(NamedTuple):
    """The patients in whom the model was judged. `suffix` ends the names of its own tables and figures."""

    key: str
    title: Message
    result: Assessment
    suffix: str = ""


@dataclass(frozen=True)
class View:
    """What every part of a page needs. The first cohort is the one that the result itself describes."""

    cohorts: tuple[Cohort, ...]
    model: ModelSummary
    labels: Labels

    @property
    def data(self) -> Data:
        """The first cohort's rows. All cohorts have its outcome and classes."""
        return self.cohorts[0].result.data

    @property
    def outcome(self) -> str:
        """The outcome's display name."""
        return self.labels.name(self.data.target)

    @property
    def is_joint(self) -> bool:
        """Whether a validation cohort stands beside the development cohort."""
        return len(self.cohorts) > 1

    @property
    def prevalence_note(self) -> Message:
        """Where the model's probabilities hold."""
        if self.data.positive:
            return self.model.prevalence_note
        return message("Probabilities hold where the classes are as common as in the training rows.")

    @property
    def has_repeated_rows(self) -> bool:
        """Whether some patient has several rows."""
        return any(cohort.result.data.rows > cohort.result.data.patients for cohort in self.cohorts)

    def cohort_column(self, cohort: Cohort) -> dict[str, str]:
        """What begins a cohort's rows in a CSV file that holds two."""
        return {"cohort": cohort.key} if self.is_joint else {}

    def class_name(self, label: str) -> str:
        """A class's display name."""
        return class_name(self.data, label, self.labels)

    def level(self, column: str, level: Text) -> str:
        """A value's display name. A message, such as "Other", is ours and has none."""
        return self.labels.value(column, level) if isinstance(level, str) else words(level)

    def names(self, columns: tuple[str, ...] | list[str]) -> list[str]:
        """Several columns' display names."""
        return [self.labels.name(column) for column in columns]

    def paragraph(self, cohort: Cohort, *sentences: Text | Citation) -> Paragraph:
        """A paragraph on one cohort, which opens with its title if there are two."""
        return Paragraph(sentences, cohort.title if self.is_joint else "")

    def about(self, cohort: Cohort, text: Message | str) -> Message:
        """`text` under its cohort's title, where there are two to tell apart."""
        if self.is_joint:
            return message("{cohort}: {text}", cohort=cohort.title, text=text)
        return text if isinstance(text, Message) else message("{text}", text=text)


def study_view(result: FitResult, labels: Labels) -> View:
    """The development cohort, then the validation cohort if there is one."""
    method = result.model.method
    cohorts = [Cohort("development", message("Development cohort"), _without_baseline(method, result))]
    if result.hold_out:
        held_out = _without_baseline(method, result.hold_out)
        cohorts.append(Cohort("hold_out", message("Validation cohort"), held_out, "_hold_out"))
    return View(tuple(cohorts), result.model, labels)


def _without_baseline(method: str, result: Assessment) -> Assessment:
    """A model that is itself one of the baselines is not compared with itself."""

    def others(by_method: dict[str, Any]) -> dict[str, Any]:
        return {name: each for name, each in by_method.items() if name != method}

    curves = result.decision_curves
    return structs.replace(
        result,
        baselines=others(result.baselines),
        differences=others(result.differences),
        baseline_rocs=others(result.baseline_rocs),
        decision_curves=curves and structs.replace(curves, models=others(curves.models)),
    )


def evaluation_view(result: EvaluationResult, labels: Labels) -> View:
    """The one new cohort."""
    return View((Cohort("external", message("This cohort"), result),), result.model, labels)


def class_name(data: Data, label: str, labels: Labels) -> str:
    """A class that is only a code or a yes gets the outcome's name too, as in "death = 1"."""
    shown, outcome = labels.value(data.target, label), labels.name(data.target)
    is_bare = shown[:1].isdecimal() or key(shown) in YES | NO
    return f"{outcome} = {shown}" if is_bare and len(outcome) <= SHORT_NAME else shown


def model_title(name: str) -> Message:
    """The title of a baseline, or of "model"."""
    return THIS_MODEL if name == "model" else method_title(name)


def model_phrase(name: str) -> Message:
    """A baseline as the middle of a sentence names it."""
    return _IN_A_SENTENCE.get(name) or method_title(name)
