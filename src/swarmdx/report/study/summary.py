"""The findings in a few sentences, for the top of a report, a terminal or a notebook."""

from dataclasses import replace

from swarmdx.messages import Message, listing, message, plural
from swarmdx.report.document import Block, Bullets, Callout, Section, Table, Tile, Tiles
from swarmdx.report.labels import NO_LABELS, Labels
from swarmdx.report.measures import MEASURES, measure_table, quantity
from swarmdx.report.study.cautions import cautions, remarks
from swarmdx.report.study.counts import cohort_line
from swarmdx.report.study.verdicts import calibration_verdict, discrimination_verdict
from swarmdx.report.study.view import View, evaluation_view, model_phrase, model_title, study_view
from swarmdx.report.wording import Text, limits, number, p_equals, percent, sentences, with_interval
from swarmdx.stats.estimates import Estimate, Metrics
from swarmdx.stats.verdicts import beats_chance
from swarmdx.validation.result.assessment import Assessment
from swarmdx.validation.result.study import EvaluationResult, FitResult

HEADLINE = ("auc", "sensitivity", "specificity", "accuracy")
NO_MORE_COMPLEX = ("logistic", "lasso", "score")  # than the logistic baseline
HOLDS_ROWS = message(
    "This method's model file needs patients' rows, so do not share it. No calculator was written."
)


def study_summary(result: FitResult, labels: Labels = NO_LABELS) -> list[Block]:
    """The summary of a fit, for a terminal or a notebook."""
    view = study_view(result, labels)
    notes = [*remarks(study_notes(result, view)), *_always_noted(result)]
    if left_out := list(result.data.left_out):
        notes.insert(
            0,
            message("Left out, for the reasons in the report: {names}.", names=listing(view.names(left_out))),
        )
    held_out = message("Held out (95% CI)")
    tables = [
        _table(view, cohort.title if view.is_joint else held_out, model_and_baselines(cohort.result))
        for cohort in view.cohorts
    ]
    return [_opening(view), Callout(_study_findings(result, view)), *tables, *_bullets(view, notes)]


def evaluation_summary(result: EvaluationResult, labels: Labels = NO_LABELS) -> list[Block]:
    """The summary of a model in another cohort, for a terminal or a notebook."""
    view = evaluation_view(result, labels)
    return [
        _opening(view),
        Callout(_evaluation_findings(result, view)),
        _table(view, message("(95% CI)"), here_and_internal(result)),
        *_bullets(view, remarks([*result.findings, *labels.findings])),
    ]


def study_section(result: FitResult, view: View) -> Section:
    """The top of a fit's report."""
    doubtful = not all(beats_chance(cohort.result.metrics.auc) for cohort in view.cohorts)
    notes = cautions(study_notes(result, view), _always_noted(result))
    findings = Callout(_study_findings(result, view), caution=doubtful)
    return Section(message("Summary"), [findings, *_headlines(view), *notes])


def evaluation_section(result: EvaluationResult, view: View) -> Section:
    """The top of an evaluation's report."""
    doubtful = bool(result.shared_with_training) or not beats_chance(result.metrics.auc)
    findings = Callout(_evaluation_findings(result, view), caution=doubtful)
    notes = cautions([*result.findings, *view.labels.findings])
    return Section(message("Summary"), [findings, *_headlines(view), *notes])


def study_notes(result: FitResult, view: View) -> list[Text]:
    """What the audit found in either cohort, and in the labels."""
    held_out = result.hold_out.findings if result.hold_out else ()
    return [
        *result.findings,
        *(replace(each, message=view.about(view.cohorts[-1], each.message)) for each in held_out),
        *view.labels.findings,
    ]


def model_and_baselines(result: Assessment) -> dict[Text, Metrics]:
    """The measures of the model and of each baseline, by title."""
    return {model_title(name): each for name, each in {"model": result.metrics, **result.baselines}.items()}


def here_and_internal(result: EvaluationResult) -> dict[Text, Metrics]:
    """The measures in the new cohort, and those that the model's own study found."""
    rows: dict[Text, Metrics] = {message("This cohort"): result.metrics}
    if result.internal_metrics:
        rows[message("Internal validation")] = result.internal_metrics
    return rows


def not_external(share: float) -> Message:
    """The warning that a new cohort holds training rows."""
    return message(
        "This is not an external validation: about {share} of these rows match rows that the model was "
        "trained on, so the figures flatter it.",
        share=percent(share, 0),
    )


def _always_noted(result: FitResult) -> list[Text]:
    return [*result.approximations, *([HOLDS_ROWS] if result.specification.holds_rows else [])]


def _opening(view: View) -> Callout:
    return Callout(
        [
            view.about(
                cohort,
                message("{table}, {patients}", table=data.name, patients=cohort_line(data, view.labels)),
            )
            for cohort in view.cohorts
            for data in [cohort.result.data]
        ]
    )


def _table(view: View, heading: Text, rows: dict[Text, Metrics]) -> Table:
    measures = HEADLINE[:3] if view.data.positive else ("auc", "accuracy")
    return measure_table("summary", "", heading, rows, measures)


def _bullets(view: View, notes: list[Text]) -> list[Block]:
    notes = [*notes, view.model.prevalence_note] if view.data.positive else notes
    return [Bullets(notes)] if notes else []


def _headlines(view: View) -> list[Block]:
    blocks: list[Block] = []
    for cohort in view.cohorts:
        metrics = cohort.result.metrics
        tiles = [Tile(MEASURES[name], quantity(name, metrics[name])) for name in HEADLINE]
        blocks.append(Tiles(tiles, cohort.title if view.is_joint else ""))
    return blocks


def _study_findings(result: FitResult, view: View) -> list[Text]:
    """The validation cohort, where there is one, has the first word."""
    cohort, training = view.cohorts[-1], result.training
    aim = None if training.sensitivity_out_of_reach else training.required_sensitivity
    found: list[Text] = [
        view.about(cohort, _discrimination(cohort.result, view)),
        _decisions(cohort.result, view, aim),
        sentences(_against_logistic(cohort.result, result), _better_baselines(cohort.result)),
        *_against_scores(cohort.result, view),
    ]
    if result.hold_out:
        found += [
            calibration_verdict(result.hold_out),
            message(
                "The validation cohort played no part in building the model. Cross-validation in the "
                "development cohort gave an AUC of {auc}.",
                auc=with_interval(result.metrics.auc),
            ),
        ]
    else:
        found.append(
            message(
                "All figures come from rows held out of training. No other cohort has tested the model yet."
            )
        )
    if test := result.permutation_test:
        found.append(
            plural(
                "A test with {count:,} permutation of the outcomes gives {p}.",
                "A test with {count:,} permutations of the outcomes gives {p}.",
                len(test.shuffled),
                p=p_equals(test.p),
            )
        )
    return [text for text in found if text]


def _evaluation_findings(result: EvaluationResult, view: View) -> list[Text]:
    found: list[Text] = [not_external(result.shared_with_training)] if result.shared_with_training else []
    found += [_discrimination(result, view), _decisions(result, view), calibration_verdict(result)]
    found += _against_scores(result, view)
    if result.internal_metrics:
        auc = with_interval(result.internal_metrics.auc)
        found.append(message("Its internal validation gave an AUC of {auc}.", auc=auc))
    if moved := view.names([each.name for each in result.cohort_shift if each.marked]):
        found.append(
            message(
                "This cohort differs markedly from the training data in {names}.", names=listing(moved, 6)
            )
        )
    return found


def _discrimination(result: Assessment, view: View) -> str:
    return discrimination_verdict(result, [view.class_name(label) for label in view.data.classes])


def _decisions(result: Assessment, view: View, required: float | None = None) -> str:
    """What the model's answers amount to, beside always giving the commonest."""
    metrics, data = result.metrics, result.data
    accuracy = message(
        "Its accuracy is {accuracy}; always saying “{commonest}” would give {share}.",
        accuracy=percent(metrics.accuracy.value),
        commonest=view.class_name(data.classes[data.class_rows.index(max(data.class_rows))]),
        share=percent(result.majority_accuracy),
    )
    if data.positive is None:
        return str(accuracy)
    answers = message(
        "At its threshold, it finds {sensitivity} of “{case}” (sensitivity) and clears {specificity} of the "
        "rest (specificity).",
        sensitivity=percent(metrics.sensitivity.value),
        specificity=percent(metrics.specificity.value),
        case=view.class_name(data.positive),
    )
    aim = message("The threshold was set on training rows for a sensitivity of {aim}.", aim=percent(required))
    return sentences(answers, aim if required else "", accuracy)


def _against_logistic(cohort: Assessment, result: FitResult) -> str:
    if "logistic" not in cohort.differences:
        return ""
    gap = cohort.differences["logistic"].auc
    figures = message(
        "AUC {auc}; difference {difference}",
        auc=number(cohort.baselines["logistic"].auc.value),
        difference=_gap(gap),
    )
    direction = gap.against(0)
    verdict = {
        "higher": message("It beats logistic regression ({figures}).", figures=figures),
        "lower": message("It is worse than logistic regression ({figures}).", figures=figures),
        "unclear": message("It does not clearly beat logistic regression ({figures}).", figures=figures),
        "no_interval": message("There are too few patients to compare it with logistic regression."),
    }[direction]
    advice = {
        "lower": message("Prefer that simpler model: {--method} logistic saves it."),
        "unclear": message("That simpler model may serve as well: {--method} logistic saves it."),
    }.get(direction, "")
    usable = beats_chance(cohort.baselines["logistic"].auc) and result.model.method not in NO_MORE_COMPLEX
    limit = result.procedure.max_features
    alike = limit and plural(
        "Both were limited to {count:,} measurement.", "Both were limited to {count:,} measurements.", limit
    )
    undersampled = result.procedure.undersample and message("Both learned from undersampled rows.")
    return sentences(verdict, alike or "", undersampled or "", advice if usable else "")


def _better_baselines(result: Assessment) -> Text:
    better = [
        model_phrase(name)
        for name, gaps in result.differences.items()
        if name != "logistic" and gaps.auc.against(0) == "lower"
    ]
    return message("Its AUC is clearly lower than that of {models}.", models=better) if better else ""


def _against_scores(result: Assessment, view: View) -> list[Message]:
    found = []
    for column, each in result.against.items():
        figures = message(
            "AUC {auc}; difference {difference}", auc=number(each.auc.value), difference=_gap(each.difference)
        )
        values = {"score": view.labels.name(column), "figures": figures}
        verdicts = {
            "higher": message("It beats {score} ({figures}).", **values),
            "lower": message("It is worse than {score} ({figures}).", **values),
            "unclear": message("It does not clearly beat {score} ({figures}).", **values),
            "no_interval": message("There are too few patients to compare it with {score}.", **values),
        }
        found.append(verdicts[each.difference.against(0)])
    return found


def _gap(gap: Estimate) -> Message:
    return message("{value}, 95% CI {limits}", value=number(gap.value), limits=limits(gap))
