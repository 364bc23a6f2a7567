"""Putting together the record of a training run, from what the trainer and the method each did."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from swarmdx.findings import NOTE, WARNING, Finding, remedy
from swarmdx.messages import message, plural
from swarmdx.model.encoding import IS_BLANK, VALUE, Encoder
from swarmdx.model.methods.base import Fit
from swarmdx.model.record import Step, Topic, TrainingRecord
from swarmdx.model.threshold import is_within_reach
from swarmdx.model.training_set import TrainingSet


def training_record(
    method: str,
    fit: Fit,
    data: TrainingSet,
    encoder: Encoder,
    has_blanks: np.ndarray,
    offered: int,
    merged_labels: bool,
) -> TrainingRecord:
    """`has_blanks` marks columns of the table, and `offered` counts the rows before any were drawn."""
    sensitivity, filled = data.settings.sensitivity, has_blanks[encoder.sources]
    out_of_reach = sensitivity is not None and not is_within_reach(sensitivity, _cases(data))
    steps = [
        *_preparation_steps(data, encoder, filled, merged_labels),
        *_sampling_steps(fit, data, offered),
        *fit.steps,
        _threshold_step(data, out_of_reach),
    ]
    return TrainingRecord(
        method=method,
        steps=tuple(sorted(steps, key=lambda step: _place(step.topic))),
        imputed=bool(filled.any()),
        encoded=bool((encoder.roles >= 0).any()),
        flagged_blanks=bool((encoder.roles == IS_BLANK).any()),
        class_weights=fit.class_weights,
        undersampled=not data.learning.all(),
        selected=bool(fit.selected),
        recalibrated=fit.recalibrated,
        rows_offered=offered,
        rows_learned=int(data.learning.sum()),
        searches=tuple(fit.searches),
        threshold_rule=None if data.classes > 2 else "youden" if sensitivity is None else "sensitivity",
        required_sensitivity=sensitivity,
        sensitivity_out_of_reach=out_of_reach,
        findings=(*_findings(fit, data, offered, out_of_reach), *fit.findings),
    )


def _place(topic: Topic) -> int:
    """A method tells of its selection and its learner in the order that suits it."""
    return get_args(Topic).index("learner" if topic == "selection" else topic)


def _cases(data: TrainingSet) -> int:
    return int(np.count_nonzero(data.y == 1))


def _preparation_steps(
    data: TrainingSet, encoder: Encoder, filled: np.ndarray, merged_labels: bool
) -> Iterator[Step]:
    numbers = np.flatnonzero(filled & (encoder.roles == VALUE))
    values = data.X[:2000, numbers]
    is_yes_no = ((values == 0) | (values == 1) | (values == encoder.fills[numbers])).all(axis=0)
    if merged_labels:
        yield Step(
            "missing", message("Labels that fewer than five training patients had were taken as missing.")
        )
    if not is_yes_no.all():
        yield Step("missing", message("Missing numbers were replaced by the median of the training rows."))
    if is_yes_no.any() or (filled & (encoder.roles >= 0)).any():
        text = message("A missing label or yes/no answer was replaced by its shares among the training rows.")
        yield Step("missing", text)
    if (encoder.roles == IS_BLANK).any():
        yield Step("missing", message("Columns with frequent blanks also got a missing-value indicator."))
    if (encoder.roles >= 0).any():
        yield Step("encoding", message("Categories were one-hot encoded."))


def _sampling_steps(fit: Fit, data: TrainingSet, offered: int) -> Iterator[Step]:
    if len(data.y) < offered:
        text = message(
            "The model learned from {learned:,} of the {offered:,} training rows, drawn at random with rare "
            "classes kept whole, and its risks were corrected to the original class shares.",
            learned=len(data.y),
            offered=offered,
        )
        yield Step("sampling", text)
    if not data.learning.all():
        text = message(
            "The larger classes were randomly undersampled in the training rows, and risks were corrected to "
            "the original class shares."
        )
        yield Step("imbalance", text)
    elif not fit.class_weights and len(data.y) == offered:
        yield Step("imbalance", message("Classes were neither weighted nor resampled."))


def _threshold_step(data: TrainingSet, out_of_reach: bool) -> Step:
    sensitivity = data.settings.sensitivity
    if data.classes > 2:
        text = message("Each patient was assigned to the likeliest class.")
    elif sensitivity is None:
        text = message(
            "The threshold was set at the smoothed peak of Youden's index, on out-of-fold risks of the "
            "training rows."
        )
    elif out_of_reach:
        text = message(
            "There were too few cases to assure the required sensitivity of {percent:g}%, so the threshold "
            "was set at the lowest out-of-fold risk of any training case.",
            percent=100 * sensitivity,
        )
    else:
        text = message(
            "The threshold was set to give a sensitivity of {percent:g}% in new cases, on out-of-fold "
            "risks of the training rows.",
            percent=100 * sensitivity,
        )
    return Step("threshold", text)


def _findings(fit: Fit, data: TrainingSet, offered: int, out_of_reach: bool) -> Iterator[Finding]:
    use_all = (remedy(message("Use every row."), exact=True),)
    if len(data.y) < offered:
        text = message(
            "To save time, the method learned from {rows:,} of the training rows, drawn at random with rare "
            "classes kept whole.",
            rows=len(data.y),
        )
        yield Finding("rows-sampled", NOTE, text, remedies=use_all)
    if fit.searches and data.search_rows < data.learning.sum():
        text = message(
            "To save time, each search saw about {rows:,} of the training rows.", rows=data.search_rows
        )
        yield Finding("search-sampled", NOTE, text, remedies=use_all)
    if not all(search.converged for search in fit.searches):
        text = message(
            "The SVM solver reached its cap on steps for some candidates, so their scores are approximate."
        )
        yield Finding("solver-capped", NOTE, text)
    if out_of_reach and data.settings.sensitivity is not None:
        text = plural(
            "A sensitivity of {percent:g}% is out of reach with {count:,} case to learn from. The threshold "
            "is as low as that allows, and will find about {expected:.0%} of new cases.",
            "A sensitivity of {percent:g}% is out of reach with {count:,} cases to learn from. The threshold "
            "is as low as they allow, and will find about {expected:.0%} of new cases.",
            _cases(data),
            percent=100 * data.settings.sensitivity,
            expected=min(_cases(data) / (_cases(data) + 1), 0.99),
        )
        yield Finding("sensitivity-out-of-reach", WARNING, text)
