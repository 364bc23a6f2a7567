"""The model beside standard models, and beside the scores that are already in use."""

from swarmdx.messages import Message, message
from swarmdx.report.document import Block, Cell, Citation, Group, Paragraph, Quantity, Section, Table
from swarmdx.report.measures import MEASURES, WITH_INTERVALS, measure_records, quantity, record
from swarmdx.report.study.summary import model_and_baselines
from swarmdx.report.study.view import Cohort, View, model_phrase, model_title
from swarmdx.report.wording import Text, p_equals, p_value, risk, sentences, with_interval
from swarmdx.stats.estimates import Difference, Estimate
from swarmdx.validation.result.assessment import Against

COMPARED = ("auc", "sensitivity", "specificity", "brier")
AGAINST = {
    "auc": message("AUC of the score"),
    "model_auc": message("AUC of the model"),
    "difference": message("Difference in AUC"),
    "net_benefit": message("Net benefit of the score"),
    "model_net_benefit": message("Net benefit of the model"),
    "net_benefit_difference": message("Difference in net benefit"),
    "nri": message("NRI"),
    "nri_cases": message("NRI in patients with the outcome"),
    "nri_controls": message("NRI in patients without it"),
    "idi": message("IDI"),
}
LIMITS_OF_NRI = message(
    "The category-free net reclassification improvement (NRI) and the integrated discrimination improvement "
    "(IDI) can favour a model that is merely miscalibrated or overfitted, and they ignore the cost of an "
    "error. Judge by the difference in AUC and by net benefit."
)


def baselines_section(view: View, conditions: Text) -> Section:
    """Each baseline's measures, and the paired differences. `conditions` says what they all shared."""
    table, gaps = _baselines_table(view, conditions), _differences_table(view)
    shown = Citation(
        message("{table} sets the model beside standard models, and {gaps} gives the paired differences."),
        table=table,
        gaps=gaps,
    )
    text = [view.paragraph(cohort, _against_baselines(cohort)) for cohort in view.cohorts]
    return Section(message("Comparison with standard models"), [Paragraph([shown]), *text, table, gaps])


def _against_baselines(cohort: Cohort) -> str:
    sides: dict[str, list[Message]] = {}
    for name, gaps in cohort.result.differences.items():
        sides.setdefault(gaps.auc.against(0), []).append(model_phrase(name))
    verdicts = {
        "higher": message("The model's AUC was higher than that of {models}.", models=sides.get("higher")),
        "lower": message("The model's AUC was lower than that of {models}.", models=sides.get("lower")),
        "unclear": message(
            "The model's AUC did not clearly differ from that of {models}.", models=sides.get("unclear")
        ),
        "no_interval": message(
            "The difference from {models} has no interval.", models=sides.get("no_interval")
        ),
    }
    if set(sides) == {"unclear"}:
        return str(message("The model's AUC did not clearly differ from that of any of them."))
    return sentences(*(sentence for side, sentence in verdicts.items() if side in sides))


def _heading(view: View, cohort: Cohort) -> list[Group]:
    return [Group(cohort.title)] if view.is_joint else []


def _baselines_table(view: View, conditions: Text) -> Table:
    rows: list[list[Cell] | Group] = []
    data = []
    for cohort in view.cohorts:
        rows += _heading(view, cohort)
        for title, metrics in model_and_baselines(cohort.result).items():
            rows.append([title, *(quantity(name, metrics[name]) for name in COMPARED)])
            data += measure_records(metrics, **view.cohort_column(cohort), model=title)
    columns = [message("Model"), *(MEASURES[name] for name in COMPARED)]
    return Table(
        "baselines",
        message("The model and standard models."),
        columns,
        rows,
        data,
        sentences(WITH_INTERVALS, conditions),
    )


def _differences_table(view: View) -> Table:
    rows: list[list[Cell] | Group] = []
    data = []
    for cohort in view.cohorts:
        rows += _heading(view, cohort)
        for name, gaps in cohort.result.differences.items():
            title = model_title(name)
            rows.append(
                [title, Quantity.of(gaps.auc), Quantity(gaps.auc.p, p_value), Quantity.of(gaps.brier)]
            )
            data += [
                record(gaps[measure], **view.cohort_column(cohort), baseline=title, measure=measure)
                | {"p": gaps[measure].p}
                for measure in COMPARED
            ]
    columns = [message("This model minus"), MEASURES["auc"], message("p for AUC"), MEASURES["brier"]]
    note = sentences(
        WITH_INTERVALS,
        message("An interval that includes 0 shows no clear winner. A lower Brier score is better."),
    )
    return Table(
        "differences", message("Paired differences from the standard models."), columns, rows, data, note
    )


def scores_section(view: View) -> list[Section]:
    """The comparison with each column of `--against`; nothing without one."""
    columns = list(view.cohorts[0].result.against)
    if not columns:
        return []
    table = _scores_table(view, columns)
    text = [
        view.paragraph(
            cohort,
            *(
                _against_score(view.labels.name(column), each)
                for column, each in cohort.result.against.items()
            ),
        )
        for cohort in view.cohorts
        if cohort.result.against
    ]
    shown = Citation(
        message(
            "{table} compares the model with existing scores in discrimination, net benefit and "
            "reclassification."
        ),
        table=table,
    )
    blocks: list[Block] = [Paragraph([shown]), *text, table]
    return [Section(message("Comparison with existing scores"), blocks)]


def _against_score(name: str, each: Against) -> Message:
    return message(
        "The AUC of {score} was {auc}, and the model's AUC differed from it by {difference}; {p}.",
        score=name,
        auc=with_interval(each.auc),
        difference=with_interval(each.difference),
        p=p_equals(each.difference.p),
    )


def _scores_table(view: View, columns: list[str]) -> Table:
    rows: list[list[Cell] | Group] = []
    data = []
    for column in columns:
        found = [(cohort, cohort.result.against.get(column)) for cohort in view.cohorts]
        sizes = [cohort.result.existing_scores.get(column) for cohort in view.cohorts]
        rows += [
            Group(view.labels.name(column)),
            [
                message("Patients with the score"),
                *(cell for each in sizes for cell in (f"{each.patients if each else 0:,}", "")),
            ],
        ]
        for measure, title in AGAINST.items():
            estimates = [getattr(each, measure) if each else None for _cohort, each in found]
            rows.append([title, *(cell for estimate in estimates for cell in _with_p(estimate))])
            data += [
                record(estimate, **view.cohort_column(cohort), score=column, measure=measure)
                | {"p": _p(estimate)}
                for (cohort, _each), estimate in zip(found, estimates, strict=True)
                if estimate
            ]
    titles = [cohort.title for cohort in view.cohorts] if view.is_joint else [message("Estimate (95% CI)")]
    note = sentences(
        WITH_INTERVALS,
        message(
            "Differences are the model minus the score, in the patients who have the score. Net benefit is "
            "that at the model's threshold, {threshold}.",
            threshold=risk(view.model.threshold),
        ),
        LIMITS_OF_NRI,
    )
    headings = [message("Measure"), *(heading for title in titles for heading in (title, message("p")))]
    return Table("against", message("The model beside existing scores."), headings, rows, data, note)


def _p(estimate: Estimate) -> float | None:
    return estimate.p if isinstance(estimate, Difference) else None


def _with_p(estimate: Estimate | None) -> list[Cell]:
    if estimate is None:
        return ["", ""]
    return [Quantity.of(estimate), "" if _p(estimate) is None else Quantity(_p(estimate), p_value)]
