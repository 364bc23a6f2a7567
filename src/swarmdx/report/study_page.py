"""The report of a fit: the findings first, then the evidence for them."""

import pandas as pd

from swarmdx.report import charts
from swarmdx.report.data_section import data_section
from swarmdx.report.document import Block, Callout, Details, Document, Section, Table
from swarmdx.report.figures import bar_chart, interval_chart
from swarmdx.report.methods_section import FOLD_INTERVALS, methods_section
from swarmdx.report.performance_sections import (
    cautions,
    estimate_data,
    headline,
    performance_section,
    risk_section,
)
from swarmdx.report.summary import (
    BASELINE_TITLES,
    MEASURES,
    Results,
    beats_chance,
    measure_frame,
    model_and_baselines,
    study_findings,
)
from swarmdx.report.wording import number, p_value, percent, with_limits
from swarmdx.tables.words import counted, listing

MEASUREMENTS_SHOWN = 12
ROWS_SHOWN = 40
COMPARED = ("auc", "sensitivity", "specificity", "brier")
LARGEST_PANEL = 30  # beyond this, the leading frequencies are all 100% and a chart of them shows nothing


def study_page(results: Results) -> Document:
    """Lay out the results of a fit."""
    data = results["data"]
    findings = Callout(study_findings(results), caution=not beats_chance(results["metrics"]["auc"]))
    sections = [
        Section("Summary", [findings, headline(results), *cautions(results)]),
        data_section(results),
        performance_section(results, FOLD_INTERVALS),
        _baselines(results),
        risk_section(results),
        _measurements(results),
        *([_subgroups(results)] if results["subgroups"] else []),
        _search(results),
        methods_section(results),
    ]
    subtitle = (
        f"{data['name']} · {counted(data['rows'], 'row')} · method {results['model']['method']} · internal "
        "validation"
    )
    return Document(f"Diagnostic model for “{data['target']}”", subtitle, sections)


def _baselines(results: Results) -> Section:
    models = model_and_baselines(results)
    caption = "The model and three standard ones, on the same folds and rows (95% interval)."
    table = Table(
        "baselines", caption, measure_frame("Model", models, COMPARED), estimate_data("model", models)
    )
    gaps = {BASELINE_TITLES[name]: each for name, each in results["differences"].items()}
    frame = pd.DataFrame(
        [
            (title, with_limits(each["auc"]), p_value(each["auc"]["p"]), with_limits(each["brier"]))
            for title, each in gaps.items()
        ],
        columns=["This model minus", "AUC", "p for AUC", "Brier score"],
    )
    caption = "Paired differences (95% interval). An interval that includes 0 shows no clear winner."
    return Section(
        "Against standard models",
        [table, Table("differences", caption, frame, estimate_data("baseline", gaps, COMPARED))],
    )


def _measurements(results: Results) -> Section:
    used, offered = results["model"]["features"], len(results["data"]["features"])
    needs = (
        f"all {offered:,} measurements"
        if len(used) == offered
        else f"{len(used):,} of {offered:,} measurements: {listing(used)}"
    )
    importance = results["importance"]
    leading = dict(list(importance.items())[:MEASUREMENTS_SHOWN])
    caption = (
        "Fall in held-out AUC when one measurement is shuffled, with 95% intervals. Measurements that "
        "carry the same information hide each other's importance, and none of this shows a cause."
    )
    frame = pd.DataFrame(
        [(name, with_limits(each, lambda value: number(value, 4))) for name, each in importance.items()],
        columns=["Measurement", "Fall in AUC"],
    )
    data = pd.DataFrame([{"measurement": name, **each} for name, each in importance.items()])
    scope = (
        ""
        if len(importance) == offered
        else (
            f" Each fold tried at most {len(importance)} measurements, chosen on its training rows; the "
            "rest count as 0."
        )
    )
    blocks: list[Block] = [
        f"The final model uses {needs}.",
        interval_chart("importance", caption, leading, "Fall in AUC", reference=0),
        Details(
            "Importance as a table",
            [Table("importance", f"Permutation importance (95% interval).{scope}", frame, data)],
        ),
    ]
    return Section("What the model uses", [*blocks, *_selection(results), *_panels(results)])


def _selection(results: Results) -> list[Block]:
    if not (selection := results["selection"]):
        return []
    shares = selection["frequencies"]
    leading = {name: 100 * share for name, share in list(shares.items())[:MEASUREMENTS_SHOWN]}
    chart = bar_chart(
        "selection", "How often the most frequent measurements were chosen.", leading, "Folds (%)"
    )
    frame = pd.DataFrame(
        [(name, percent(share, 0)) for name, share in shares.items()], columns=["Measurement", "Folds"]
    )
    data = pd.DataFrame(list(shares.items()), columns=["measurement", "share_of_folds"])
    table = Table(
        "selection",
        "Selection frequencies. The CSV file lists every measurement ever chosen.",
        frame[:ROWS_SHOWN],
        data,
    )
    return [
        (
            f"Each fold made its own choice, of {number(selection['mean_size'], 1)} measurements on "
            f"average. The stability index is {number(selection['stability'], 2)}, where 1 means that all "
            "folds agreed and 0 that they chose as if at random. Folds overlap, which flatters it."
        ),
        *([chart] if selection["mean_size"] <= LARGEST_PANEL else []),
        Details("Selection as a table", [table]),
    ]


def _panels(results: Results) -> list[Block]:
    if not results["panels"]:
        return []
    sizes = {f"{panel['size']:,}": panel for panel in results["panels"]}
    caption = (
        "AUC by panel size (95% interval). Selection was redone in every fold; the last row has no limit."
    )
    frame, data = measure_frame("Measurements allowed", sizes, ["auc"]), estimate_data("size", sizes, ["auc"])
    return [charts.panel_figure(results), Table("panel_size", caption, frame, data, narrow=True)]


def _subgroups(results: Results) -> Section:
    labelled = {
        f"{each['column']}: {each['level']} (n = {each['rows']:,})": each["metrics"]
        for each in results["subgroups"]
    }
    blank = {name: {"value": None, "low": None, "high": None} for name in MEASURES}
    rows = {label: metrics or blank for label, metrics in labelled.items()}
    caption = "Held-out predictions pooled within each subgroup, with approximate 95% intervals."
    frame = measure_frame("Subgroup", rows, ("auc", "sensitivity", "specificity"))
    return Section("Subgroups", [Table("subgroups", caption, frame, estimate_data("subgroup", rows))])


def _search(results: Results) -> Section:
    optimism = results["optimism"]
    sought = "accuracy" if results["searches"][-1]["scoring"] == "accuracy" else "Brier score"
    titles = MEASURES | {"fitness": f"The search's own best {sought}"}
    frame = pd.DataFrame(
        [
            (titles[name], number(each["search"]), number(each["held_out"]), with_limits(each["gap"]))
            for name, each in optimism.items()
        ],
        columns=["Measure", "On the search's rows", "Held out", "Difference"],
    )
    caption = "Cross-validation on the rows that the search saw, against the outer folds (95% interval)."
    if "fitness" in optimism and sought == "accuracy":
        caption += " Accuracy is that of the likeliest class here, with no tuned threshold."
    blocks: list[Block] = [
        (
            "A search tries many settings and keeps the best, so its own score tends to overstate the "
            "truth. The rest of this report uses held-out rows alone."
        ),
        Table("optimism", caption, frame),
    ]
    if test := results["permutation_test"]:
        blocks.append(
            f"The whole procedure was rerun on {counted(len(test['shuffled']), 'permutation')} of the "
            f"outcomes between patients. These gave AUCs from {number(min(test['shuffled']))} to "
            f"{number(max(test['shuffled']))}, against {number(test['observed'])} in the first repeat with "
            f"the real outcomes (p = {p_value(test['p'])})."
        )
    figures = [*charts.convergence_figures(results), *charts.plane_figures(results)]
    return Section("The search", [*blocks, Details("How the search went", figures)])
