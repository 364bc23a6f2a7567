"""A linear model as an equation, a table of coefficients, odds ratios and a nomogram."""

from collections.abc import Sequence
from functools import partial
from math import floor, log10

from swarmdx.messages import _, message
from swarmdx.model.equations import Equation, Term
from swarmdx.model.specification import Specification
from swarmdx.model.summaries import OddsRatio
from swarmdx.report.document import (
    Block,
    Cell,
    Citation,
    Code,
    Paragraph,
    Quantity,
    Table,
)
from swarmdx.report.measures import ALL_IN_CSV, WITH_INTERVALS
from swarmdx.report.study.nomogram import nomogram_figure
from swarmdx.report.study.view import View
from swarmdx.report.wording import (
    ABSENT,
    Style,
    Text,
    measured,
    number,
    p_value,
    scientific,
    sentences,
)

ROWS_SHOWN = 60
TERMS_WRITTEN_OUT = 30
COEFFICIENT_DIGITS = 6  # so that a risk worked out by hand agrees with the model's


def linear_model(specification: Specification, view: View) -> list[Block]:
    """Nothing, unless the model is linear."""
    if not (equations := specification.equations):
        return []
    table = _coefficient_table(specification, view)
    if len(equations) == 1:
        opening = Citation(
            message(
                "The risk of “{case}” follows from this equation, whose coefficients are in {table}.",
                case=view.class_name(equations[0].outcome),
            ),
            table=table,
        )
    else:
        opening = Citation(
            message(
                "Each column of {table} gives one class's log-odds against “{reference}”, whose own are 0. "
                "The risks follow from them.",
                reference=view.class_name(equations[0].against),
            ),
            table=table,
        )
    blocks: list[Block] = [
        Paragraph([opening]),
        Code(_formula(equations, view)),
        table,
    ]
    if specification.odds_ratios:
        ratios = _odds_ratio_table(specification, view)
        blocks += [
            Paragraph([Citation(message("{table} gives adjusted odds ratios."), table=ratios)]),
            ratios,
        ]
    if specification.nomogram:
        figure = nomogram_figure(specification.nomogram, view)
        blocks += [
            Paragraph([Citation(message("{figure} shows the model as a nomogram."), figure=figure)]),
            figure,
        ]
    return blocks


def _coefficient(value: float | None) -> str:
    return measured(value, COEFFICIENT_DIGITS)


def _formula(equations: Sequence[Equation], view: View) -> str:
    if len(equations) > 1:
        return _("risk of a class = exp(its log-odds) / sum over all classes of exp(log-odds)")
    (equation,) = equations
    lines = [_("log-odds = {intercept}", intercept=_coefficient(equation.intercept))]
    if len(equation.terms) > TERMS_WRITTEN_OUT:
        lines.append("    + " + _("the sum of each coefficient × its term"))
    else:
        for term in equation.terms:
            sign = "−" if term.coefficient < 0 else "+"
            lines.append(f"    {sign} {_coefficient(abs(term.coefficient))} × [{_variable(term, view)}]")
    return "\n".join([*lines, _("risk = 1 / (1 + exp(−log-odds))")])


def _variable(term: Term | OddsRatio, view: View) -> str:
    """A term as an equation names it. A condition counts as 1 where it holds, and otherwise as 0."""
    name = view.labels.name(term.column)
    if term.kind == "blank":
        return _("{predictor} is missing", predictor=name)
    if term.kind == "level":
        return f"{name} = {view.level(term.column, term.level or '')}"
    one = view.level(term.column, "1")
    is_yes_no = one != "1" and set(view.labels.values[term.column]) <= {"0", "1"}
    return f"{name} = {one}" if is_yes_no else view.labels.title(term.column)


def _term(term: Term | OddsRatio, view: View) -> Text:
    if term.kind != "level" or term.reference is None:
        return _variable(term, view)
    return message(
        "{term} (against {reference})",
        term=_variable(term, view),
        reference=view.level(term.column, term.reference),
    )


def _coefficient_table(specification: Specification, view: View) -> Table:
    equations = specification.equations
    found = [
        {(term.column, term.kind, term.level): term for term in equation.terms} for equation in equations
    ]
    terms = {name: term for each in found for name, term in each.items()}
    # Beside an unpenalised fit's odds ratios, the shrunken ones would give one quantity two values.
    with_ratios = len(equations) == 1 and not specification.odds_ratios
    rows: list[list[Cell]] = [
        [
            message("Intercept"),
            *(Quantity(each.intercept, _coefficient) for each in equations),
            *([""] if with_ratios else []),
        ]
    ]
    for name, term in list(terms.items())[:ROWS_SHOWN]:
        coefficients = [
            Quantity(each[name].coefficient if name in each else 0, _coefficient) for each in found
        ]
        rows.append(
            [
                _term(term, view),
                *coefficients,
                *([Quantity(term.odds_ratio, _ratio_style(term.odds_ratio))] if with_ratios else []),
            ]
        )
    headings: list[Text] = (
        [view.class_name(each.outcome) for each in equations]
        if len(equations) > 1
        else [message("Coefficient")]
    )
    data = [
        {
            "class": equation.outcome,
            "measurement": column,
            "kind": kind,
            "level": level,
            "coefficient": coefficient,
        }
        for equation in equations
        for column, kind, level, coefficient in [
            (None, "intercept", None, equation.intercept),
            *((term.column, term.kind, term.level, term.coefficient) for term in equation.terms),
        ]
    ]
    note = sentences(
        message(
            "Coefficients are per unit of each predictor. A condition counts as 1 where it holds, and "
            "otherwise as 0."
        ),
        message("A missing number takes the value listed with the specification.")
        if specification.fills
        else "",
        (specification.odds_ratio_note or "") if with_ratios else "",
        ALL_IN_CSV if len(terms) > ROWS_SHOWN else "",
    )
    columns = [message("Term"), *headings, *([message("Odds ratio")] if with_ratios else [])]
    return Table("equation", message("Coefficients of the final model."), columns, rows, data, note)


def _odds_ratio_table(specification: Specification, view: View) -> Table:
    ratios = specification.odds_ratios
    return Table(
        "odds_ratios",
        message("Adjusted odds ratios, per unit of each predictor."),
        [message("Term"), message("Odds ratio"), message("p")],
        [
            [_term(each, view), Quantity.of(each, _ratio_style(each.value)), Quantity(each.p, p_value)]
            for each in ratios[:ROWS_SHOWN]
        ],
        [
            {
                "measurement": each.column,
                **{
                    name: getattr(each, name)
                    for name in ("kind", "level", "reference", "value", "low", "high", "p")
                },
            }
            for each in ratios
        ],
        sentences(
            WITH_INTERVALS,
            specification.odds_ratio_note or "",
            ALL_IN_CSV if len(ratios) > ROWS_SHOWN else "",
        ),
    )


def _ratio_style(ratio: float) -> Style:
    """Two decimals, or more where a ratio for a small unit would read as 1.00."""
    if not 0.1 <= ratio < 100:
        return lambda value: ABSENT if value is None else scientific(float(f"{value:.3g}"))
    gap = abs(ratio - 1)
    return partial(number, digits=min(6, max(2, 1 - floor(log10(gap)))) if gap else 2)
