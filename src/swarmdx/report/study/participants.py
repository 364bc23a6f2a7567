"""Who was studied: their numbers, their flow and their characteristics."""

from collections.abc import Sequence

from swarmdx.messages import listing, message, plural
from swarmdx.report.document import Block, Cell, Citation, Details, Paragraph, Quantity, Section, Table
from swarmdx.report.measures import ALL_IN_CSV
from swarmdx.report.study.characteristics import characteristics_table
from swarmdx.report.study.counts import outcome_counts, patients
from swarmdx.report.study.flow_diagram import flow_diagram
from swarmdx.report.study.view import Cohort, View
from swarmdx.report.wording import ABSENT, Text, measured, percent, sentences, two_decimals
from swarmdx.validation.result.cohort import Distribution, Shift
from swarmdx.validation.result.study import EvaluationResult, FitResult

LEFT_OUT_SHOWN = 40
SHIFTS_SHOWN = 30
TITLE = message("Participants")


def study_participants(result: FitResult, view: View) -> Section:
    """The flow diagram and Table 1, with both cohorts side by side if there are two."""
    held_out = result.hold_out
    flow = flow_diagram(view, one_table=held_out is not None and held_out.split.kind != "table")
    tables = [_by_class(view, cohort) for cohort in view.cohorts]
    text: list[Text | Citation] = [
        *(included(view, cohort) for cohort in view.cohorts),
        Citation(
            message("{figure} shows the flow of patients, and {table} their characteristics."),
            figure=flow,
            table=tables[0],
        ),
    ]
    blocks: list[Block] = [flow, tables[0]]
    if held_out:
        caption = message("Characteristics of the development and validation cohorts.")
        titles = [cohort.title for cohort in view.cohorts]
        between = characteristics_table("cohorts", caption, held_out.between_cohorts, titles, view)
        text += [
            Citation(message("{table} compares the two cohorts."), table=between),
            _marked(held_out.cohort_shift, view),
        ]
        blocks += [
            between,
            Details(
                message("The validation cohort in detail"),
                [tables[1], *_shift_table(held_out.cohort_shift, view)],
            ),
        ]
    return Section(TITLE, [Paragraph(text), *blocks, *_left_out(view)])


def evaluation_participants(result: EvaluationResult, view: View) -> Section:
    """The same for a new cohort, and how it differs from the training data."""
    flow, table = flow_diagram(view), _by_class(view, view.cohorts[0])
    shifts = _shift_table(result.cohort_shift, view)
    text: list[Text | Citation] = [
        included(view, view.cohorts[0]),
        Citation(
            message("{figure} shows the flow of patients, and {table} their characteristics."),
            figure=flow,
            table=table,
        ),
    ]
    if result.risk_scale:
        text.append(
            message(
                "Here {share} of the rows had the outcome, against {before} in the training data.",
                share=percent(result.risk_scale.cohort_share),
                before=percent(result.model.training_shares[1]),
            )
        )
    text += [
        Citation(message("{table} compares each predictor with the training data."), table=each)
        for each in shifts
    ]
    return Section(TITLE, [Paragraph([*text, _marked(result.cohort_shift, view)]), flow, table, *shifts])


def included(view: View, cohort: Cohort) -> str:
    """How many patients a cohort has, with what outcomes, and how many rows were excluded."""
    data = cohort.result.data
    size = message("The analysis included {patients}.", patients=patients(data))
    if view.is_joint and cohort.key == "development":
        size = message("The development cohort had {patients}.", patients=patients(data))
    elif view.is_joint:
        size = message("The validation cohort had {patients}.", patients=patients(data))
    excluded = cohort.result.flow.rows - data.rows
    others = plural(
        "A further {count:,} row was excluded.", "A further {count:,} rows were excluded.", excluded
    )
    return sentences(size, outcome_counts(data, view.labels), others if excluded else "")


def _by_class(view: View, cohort: Cohort) -> Table:
    caption = message("Characteristics of the patients, by outcome.")
    return characteristics_table(
        f"characteristics{cohort.suffix}",
        view.about(cohort, caption),
        cohort.result.characteristics,
        [view.class_name(label) for label in view.data.classes],
        view,
    )


def _left_out(view: View) -> list[Block]:
    reasons = view.data.left_out
    if not reasons:
        return []
    table = Table(
        "left_out",
        message("Columns that were not offered to the model."),
        [message("Column"), message("Reason")],
        [[view.labels.name(column), reason] for column, reason in list(reasons.items())[:LEFT_OUT_SHOWN]],
        [{"Column": column, "Reason": reason} for column, reason in reasons.items()],
        note=ALL_IN_CSV if len(reasons) > LEFT_OUT_SHOWN else "",
        prose=True,
    )
    return [Details(message("Columns left out ({count:,})", count=len(reasons)), [table])]


def _marked(shifts: Sequence[Shift], view: View) -> Text:
    moved = view.names([each.name for each in shifts if each.marked])
    return message("The cohorts differed markedly in {names}.", names=listing(moved, 6)) if moved else ""


def _shift_table(shifts: Sequence[Shift], view: View) -> list[Table]:
    if not shifts:
        return []
    rows: list[list[Cell]] = [
        [
            view.labels.title(each.name)
            if each.level is None
            else f"{view.labels.name(each.name)}: {view.level(each.name, each.level)}",
            _centre(each.training, each.level),
            _centre(each.new, each.level),
            Quantity(each.difference, two_decimals, bold=each.marked),
            f"{percent(each.training.missing, 0)} / {percent(each.new.missing, 0)}",
            percent(each.outside_range, 0),
        ]
        for each in shifts[:SHIFTS_SHOWN]
    ]
    data = [
        {
            "measurement": each.name,
            "level": each.level,
            **{f"training_{part}": getattr(each.training, part) for part in ("mean", "sd", "missing")},
            **{f"new_{part}": getattr(each.new, part) for part in ("mean", "sd", "missing")},
            "standardised_difference": each.difference,
            "outside_range": each.outside_range,
        }
        for each in shifts
    ]
    columns = [
        message("Predictor"),
        message("Training data"),
        message("New cohort"),
        message("Standardised difference"),
        message("Missing, training / new"),
        message("Outside the training range"),
    ]
    note = message(
        "Values are mean (SD), or the share of the category that moved most. The largest differences come "
        "first, and marked ones are in bold. A very large one often means a change of units."
    )
    return [
        Table(
            "cohort_shift",
            message("How the predictors differ from the training data."),
            columns,
            rows,
            data,
            note,
        )
    ]


def _centre(values: Distribution, level: str | None) -> str:
    if values.mean is None:
        return ABSENT
    return f"{measured(values.mean)} ({measured(values.sd, 3)})" if level is None else percent(values.mean, 0)
