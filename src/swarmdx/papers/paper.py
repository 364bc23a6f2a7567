"""What describes a study, and the results of rerunning it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from swarmdx.report.document import Section
from swarmdx.report.wording import percent
from swarmdx.stats.spread import mean_and_sd

MODES = {"as_published": "As published", "clean": "Clean"}

# One run's measurements by name; stacked, each has a first axis for the runs.
Measurements = dict[str, Any]


@dataclass(frozen=True)
class Claim:
    """A figure that a paper gives, and the measurement of ours that answers to it.

    `published` is None where the paper's number is lost. `half_unit` is half the unit that the figure
    was rounded to: a run within that of it equals it.
    """

    what: str
    key: str
    published: float | None
    style: Callable[[float], str] = percent
    half_unit: float = 5e-5


@dataclass(frozen=True)
class Rerun:
    """All the runs of a study, on `data`. Each mode maps a measurement's name to an array over the runs."""

    data: Any
    as_published: Mapping[str, np.ndarray]
    clean: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, data: Any, as_published: Sequence[Measurements], clean: Sequence[Measurements]) -> "Rerun":
        """Stack single runs."""
        stacked = [
            {key: np.array([run[key] for run in runs]) for key in runs[0]} for runs in (as_published, clean)
        ]
        return cls(data, *stacked)

    @property
    def runs(self) -> int:
        """The number of runs in each mode."""
        return len(next(iter(self.clean.values())))

    def modes(self) -> dict[str, Mapping[str, np.ndarray]]:
        """Both modes under their titles."""
        return {title: getattr(self, mode) for mode, title in MODES.items()}

    def measured(self, claims: Sequence[Claim]) -> list[Claim]:
        """The claims that this rerun answers: all, unless part of the study lacked its data."""
        return [claim for claim in claims if claim.key in self.as_published]

    def answer(self, claim: Claim) -> dict[str, Any]:
        """The claim as results.json holds it. A mode that does not measure it is None."""
        found = {mode: getattr(self, mode).get(claim.key) for mode in MODES}
        ours = {mode: None if values is None else mean_and_sd(values) for mode, values in found.items()}
        return {"what": claim.what, "published": claim.published, **ours}


class StudyProtocol(Protocol):
    """What each module in `protocols` provides."""

    def load(self) -> Any:
        """The study's data."""

    def as_published(self, data: Any, seed: int, /) -> Measurements:
        """One run of the paper's steps."""

    def clean(self, data: Any, seed: int, /) -> Measurements:
        """One run in which no test row shapes the model."""


@dataclass(frozen=True)
class Paper:
    """A study: its protocol as code and in words, and its published numbers.

    The first claim is the headline. `steps` has a row of (step, as published, clean) for each step.
    `inferences` are our readings where the paper is silent, and `remarks` are what a reader needs to compare
    the columns. `sections` redraws the paper's own tables and figures. `notices` returns what must be said
    before any number. `stand_in` says that the paper's data are not available, so that its figures cannot
    be placed among ours.
    """

    title: str
    source: str
    runs: int
    claims: Sequence[Claim]
    protocol: StudyProtocol
    steps: Sequence[tuple[str, str, str]]
    inferences: Sequence[str]
    remarks: Sequence[str]
    sections: Callable[[Rerun], list[Section]]
    notices: Callable[[Any], list[str]] = lambda data: []
    stand_in: bool = False
