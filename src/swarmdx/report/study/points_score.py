"""A points score as a card that can be used at the bedside."""

from itertools import zip_longest
from math import ceil

from swarmdx.messages import message
from swarmdx.model.score.card import Band, ScoreCard
from swarmdx.report.document import Block, Cell, Citation, Group, Paragraph, Quantity, Table
from swarmdx.report.study.view import View
from swarmdx.report.wording import Text, measured, risk, sentences

CUT_DIGITS = 10  # a cut-off is printed exactly


def points_score(card: ScoreCard, view: View) -> list[Block]:
    """The points for each finding and the risk for each total."""
    case = view.class_name(view.data.classes[1])
    points, risks = _points_table(card, view), _risk_table(card, case, view)
    text: list[Text | Citation] = [
        Citation(
            message(
                "The points in {points} are added up, and {risks} gives the risk of “{case}” for each total.",
                case=case,
            ),
            points=points,
            risks=risks,
        )
    ]
    if positive := [total.points for total in card.totals if total.positive]:
        text.append(message("A total of {points} or more is a positive result.", points=min(positive)))
    return [Paragraph(text), points, risks]


def _points_table(card: ScoreCard, view: View) -> Table:
    rows: list[list[Cell] | Group] = []
    data: list[dict[str, object]] = []
    for item in card.items:
        rows.append(Group(view.labels.title(item.column)))
        rows += [[_condition(item.column, band, view), str(band.points)] for band in item.bands]
        rows.append([message("Not measured"), str(item.blank_points)])
        data += [
            {
                "measurement": item.column,
                "from": band.low,
                "below": band.high,
                "labels": " | ".join(band.labels),
                "points": band.points,
                "points_if_blank": item.blank_points,
            }
            for band in item.bands
        ]
    return Table(
        "score",
        message("The points score."),
        [message("Predictor"), message("Points")],
        rows,
        data,
        narrow=True,
    )


def _condition(column: str, band: Band, view: View) -> Text:
    if band.labels:
        return " / ".join(view.level(column, label) for label in band.labels)
    low, high = measured(band.low, CUT_DIGITS), measured(band.high, CUT_DIGITS)
    if band.low is None:
        return message("Any value") if band.high is None else f"< {high}"
    return f"≥ {low}" if band.high is None else message("≥ {low} and < {high}", low=low, high=high)


def _risk_table(card: ScoreCard, case: str, view: View) -> Table:
    """The totals run down one half of the table, and then the other."""
    cells: list[list[Cell]] = [
        [str(total.points), Quantity(total.risk, risk, bold=total.positive)] for total in card.totals
    ]
    half = ceil(len(cells) / 2)
    rows = [[*left, *right] for left, right in zip_longest(cells[:half], cells[half:], fillvalue=("", ""))]
    return Table(
        "score_risks",
        message("Risk of “{case}” for each total.", case=case),
        [message("Total points"), message("Risk")] * 2,
        rows,
        [{"points": total.points, "risk": total.risk, "positive": total.positive} for total in card.totals],
        sentences(message("Positive results are in bold."), view.prevalence_note),
        narrow=True,
    )
