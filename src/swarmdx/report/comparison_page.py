"""The report of `compare`."""

import pandas as pd

from swarmdx.report.data_section import flow
from swarmdx.report.document import Block, Callout, Details, Document, Section, Table
from swarmdx.report.figures import interval_chart
from swarmdx.report.methods_section import FOLD_INTERVALS, design, provenance
from swarmdx.report.performance_sections import cautions, estimate_data
from swarmdx.report.summary import (
    Results,
    beats_chance,
    cohort_line,
    measure_cell,
    measure_frame,
    terminal_text,
)
from swarmdx.report.wording import number, p_value, significant, with_limits
from swarmdx.tables.words import counted, listing

ALPHA = 0.05


def comparison_page(results: Results) -> Document:
    """Lay out the results of a comparison."""
    data = results["data"]
    metrics = {label: each["metrics"] for label, each in results["contenders"].items()}
    aucs = {label: each["auc"] for label, each in metrics.items()}
    others = measure_frame("Contender", metrics, ("accuracy", "sensitivity", "specificity", "brier"))
    caption = (
        "Contenders by held-out AUC. Evaluations and processor seconds (the median) are for one outer fold."
    )
    ranking: list[Block] = [
        interval_chart("auc", "Held-out AUC, with 95% intervals.", aucs, "AUC"),
        Table("ranking", caption, _ranking(results)),
        Details(
            "Other measures",
            [Table("metrics", "Measures (95% interval).", others, estimate_data("contender", metrics))],
        ),
        Details("Every pair", [_pairs(results)]),
    ]
    sections = [
        Section("Summary", [Callout(_findings(results)), *cautions(results)]),
        Section("Ranking", ranking),
        Section("Methods", [_methods(results), provenance(results)]),
    ]
    return Document(
        f"Comparison of models for “{data['target']}”", f"{data['name']} · {cohort_line(data)}", sections
    )


def comparison_text(results: Results) -> str:
    """The summary of a comparison, for a terminal."""
    return terminal_text(results, _findings(results), _ranking(results))


def _findings(results: Results) -> list[str]:
    best, details = next(iter(results["contenders"].items()))
    beaten = [pair["second"] for pair in results["pairs"] if pair["first"] == best and pair["p_holm"] < ALPHA]
    lead = f"It is clearly ahead of {listing(beaten)}" if beaten else "It is not clearly ahead of any other"
    found = [
        (
            f"The highest AUC is that of {best}: {measure_cell(details['metrics'], 'auc')}. {lead}, after "
            "Holm's correction."
        ),
        _against_random(results),
        "The best of several estimates tends to be a little high, so confirm the winner on another cohort.",
    ]
    return (
        found
        if beats_chance(details["metrics"]["auc"])
        else ["Even the best is no better than chance.", *found]
    )


def _against_random(results: Results) -> str:
    each = results["contenders"]
    winners = [
        pair["first"]
        for pair in results["pairs"]
        if pair["p_holm"] < ALPHA
        and each[pair["second"]]["optimizer"] == "random"
        and each[pair["first"]]["method"] == each[pair["second"]]["method"]
    ]
    if winners:
        return f"Random search, at the same budget, is clearly beaten by {listing(winners)}."
    return "No optimiser clearly beats random search at the same budget."


def _ranking(results: Results) -> pd.DataFrame:
    best = next(iter(results["contenders"]))
    against_best = {pair["second"]: pair["p_holm"] for pair in results["pairs"] if pair["first"] == best}
    rows = [
        (
            label,
            measure_cell(each["metrics"], "auc"),
            p_value(against_best.get(label)),
            number(each["evaluations"], 0),
            significant(each["seconds"]),
        )
        for label, each in results["contenders"].items()
    ]
    return pd.DataFrame(
        rows, columns=["Contender", "AUC (95% interval)", "Holm p against first", "Evaluations", "Seconds"]
    )


def _pairs(results: Results) -> Table:
    pairs = results["pairs"]
    frame = pd.DataFrame(
        [
            (
                f"{pair['first']} against {pair['second']}",
                with_limits(pair["difference"]),
                p_value(pair["difference"]["p"]),
                p_value(pair["p_holm"]),
            )
            for pair in pairs
        ],
        columns=["Pair", "Difference in AUC", "p", "Holm p"],
    )
    data = pd.DataFrame(
        [
            {"first": pair["first"], "second": pair["second"], **pair["difference"], "p_holm": pair["p_holm"]}
            for pair in pairs
        ]
    )
    return Table(
        "pairs", "Paired differences (95% interval, not corrected for the number of pairs).", frame, data
    )


def _methods(results: Results) -> str:
    return (
        f"{flow(results['data'])} All contenders were validated on the same folds, by {design(results)}, "
        "with every step redone within each outer training set. The search budget was "
        f"{counted(results['validation']['evaluations'], 'evaluation')}. Differences in AUC were tested by "
        f"Nadeau and Bengio's corrected t-test, with Holm's correction over all {len(results['pairs'])} "
        f"pairs. {FOLD_INTERVALS}"
    )
