"""Sentences on what was done to the table and how the model was built, for the Methods and TRIPOD+AI."""

from swarmdx.messages import listing, message, plural
from swarmdx.report.study.view import View
from swarmdx.report.wording import Text, prevalence, risk, sentences, two_decimals
from swarmdx.validation.result.procedure import Procedure, Split
from swarmdx.validation.result.study import FitResult

NONE_MISSING = message("No predictor value was missing.")


def predictors_offered(view: View) -> str:
    """How many candidates there were, and how complete."""
    data = view.data
    offered = plural(
        "There was {count:,} candidate predictor.",
        "There were {count:,} candidate predictors.",
        len(data.features),
    )
    missing = message("Of their values, {share} were missing.", share=risk(data.missing_share))
    return sentences(offered, missing if data.missing_share else NONE_MISSING)


def preparation(result: FitResult, view: View) -> str:
    """What was done to the table before any model saw it."""
    data, procedure = result.data, result.procedure
    texts: list[Text] = []
    if data.rows_without_outcome:
        texts.append(
            plural(
                "The outcome was missing in {count:,} row, which was excluded.",
                "The outcome was missing in {count:,} rows, which were excluded.",
                data.rows_without_outcome,
            )
        )
    if data.left_out:
        texts.append(
            message(
                "These columns were not offered to the model: {names}.",
                names=listing(view.names(list(data.left_out))),
            )
        )
    if procedure.missing:
        texts.append(message("These values were read as missing: {values}.", values=procedure.missing))
    if procedure.ranges:
        texts.append(
            message(
                "Values outside these ranges were treated as missing: {ranges}.",
                ranges=[_range(typed, view) for typed in procedure.ranges],
            )
        )
    if procedure.allow:
        texts.append(
            message(
                "The investigators overruled the audit of the table for {names}.",
                names=view.names(procedure.allow),
            )
        )
    return sentences(*texts)


def _range(typed: str, view: View) -> str:
    column, _equals, bounds = typed.rpartition("=")
    low, _colon, high = (part.strip() for part in bounds.partition(":"))
    return " ≤ ".join(filter(None, [low, view.labels.name(column.strip()), high]))


def split_rule(split: Split, view: View) -> str:
    """How the validation cohort was chosen."""
    if split.kind == "table":
        rule = message("A second table, {table}, was the validation cohort.", table=split.spec)
    elif split.kind == "share":
        rule = message(
            "A random {share} of the patients were held out as the validation cohort.",
            share=f"{100 * (split.share or 0):g}%",
        )
    else:
        column = split.column or ""
        operator = {"!=": "≠", "<=": "≤", ">=": "≥"}.get(split.operator or "", split.operator)
        condition = f"{view.labels.name(column)} {operator} {view.level(column, split.value or '')}"
        rule = message(
            "Patients with {condition} were held out as the validation cohort.", condition=condition
        )
    moved = plural(
        "To keep patients whole, {count:,} more row went with them.",
        "To keep patients whole, {count:,} more rows went with them.",
        split.moved_rows,
    )
    untouched = message(
        "That cohort played no part in preparing the data, fitting the model or setting the threshold."
    )
    if view.data.positive is None:
        untouched = message("That cohort played no part in preparing the data or fitting the model.")
    return sentences(rule, moved if split.moved_rows else "", untouched)


def sample_size(result: FitResult, view: View) -> str:
    """The number of patients against Riley's minimum."""
    size = result.sample_size
    needed = plural(
        "Riley's criteria ask for at least {needed:,} patients to develop a regression model with {count:,} "
        "candidate parameter and a Cox-Snell R² of {r2}.",
        "Riley's criteria ask for at least {needed:,} patients to develop a regression model with {count:,} "
        "candidate parameters and a Cox-Snell R² of {r2}.",
        size.parameters,
        needed=size.needed,
        r2=two_decimals(size.r2),
    )
    source = (
        message("That R² was estimated on held-out rows.")
        if size.r2_is_held_out
        else message("That R² is the customary 15% of its maximum.")
    )
    rarest = message("The calculation is for the rarest class, “{label}”.", label=view.class_name(size.label))
    verdict = (
        message(
            "With {count:,} patients for development, this study met that minimum.",
            count=result.data.patients,
        )
        if size.met
        else message(
            "With {count:,} patients for development, this study fell short of that minimum.",
            count=result.data.patients,
        )
    )
    return sentences(needed, source, "" if result.data.positive else rarest, verdict)


def development(result: FitResult, view: View) -> str:
    """Each step of the final fit, in order."""
    steps = result.training.steps
    choices = [step.text for step in steps if step.topic in ("calibration", "threshold")]
    return sentences(
        *(step.text for step in steps if step.text not in choices),
        constraints(result.procedure, view),
        *choices,
        prevalence_shift(result),
    )


def constraints(procedure: Procedure, view: View) -> str:
    """The user's own rules for the choice of predictors."""
    limit = procedure.max_features and plural(
        "The model was limited to {count:,} predictor.",
        "The model was limited to {count:,} predictors.",
        procedure.max_features,
    )
    used = [name for name in procedure.keep if name in view.model.features]
    kept = used and message("These predictors were always included: {names}.", names=view.names(used))
    return sentences(limit or "", kept or "")


def prevalence_shift(result: FitResult) -> Text:
    """What `--prevalence` did, if it was given."""
    if result.procedure.prevalence is None:
        return ""
    return message(
        "Risks and the threshold were then shifted on the log-odds scale, from the sample's share of cases "
        "to a prevalence of {prevalence}.",
        prevalence=prevalence(result.procedure.prevalence),
    )
