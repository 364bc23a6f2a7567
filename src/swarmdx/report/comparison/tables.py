"""The tables of a comparison: those of one table of patients, and those across several."""

from collections.abc import Callable, Mapping
from functools import partial
from math import isfinite
from typing import NamedTuple

from msgspec import structs

from swarmdx.messages import message
from swarmdx.model.registry import title
from swarmdx.optimize.identity import short_names
from swarmdx.report.document import Cell, Quantity, Table
from swarmdx.report.measures import measure_table, quantity, record
from swarmdx.report.ranks import Names, best_first
from swarmdx.report.wording import ABSENT, Style, Text, number, p_value, percent, significant, two_decimals
from swarmdx.stats.ranks import ALPHA
from swarmdx.stats.spread import Spread
from swarmdx.validation.result.comparison import ComparisonResult, Contender, TableComparison

CONTENDER, TABLE = message("Contender"), message("Table")
MOST_COLUMNS_SHOWN = 20
OPTIMISTIC = message(
    "Fitness is the best score of a contender's last search, where higher is better. It is optimistic, is no "
    "measure of performance, and can be compared only within a method."
)
_TENTHS, _FITNESS = partial(number, digits=1), partial(number, digits=4)


class Measure(NamedTuple):
    """What is set side by side across tables."""

    caption: Text
    value: Callable[[Contender], float | None]
    style: Style
    best: Callable | None = max


ACROSS = {
    "auc": Measure(message("Held-out AUC."), lambda c: c.metrics.auc.value, number),
    "accuracy": Measure(message("Held-out accuracy."), lambda c: c.metrics.accuracy.value, percent),
    "features": Measure(
        message("The mean number of features used."), lambda c: c.features.mean, _TENTHS, min
    ),
    "fitness": Measure(OPTIMISTIC, lambda c: c.search.fitness.mean if c.search else None, _FITNESS),
    "C": Measure(
        message("The median of the C chosen."), lambda c: c.search.C if c.search else None, significant, None
    ),
    "gamma": Measure(
        message("The median of the gamma chosen."),
        lambda c: c.search.gamma if c.search else None,
        significant,
        None,
    ),
    "seconds": Measure(
        message("The median processor seconds for one outer fold."), lambda c: c.seconds, significant, min
    ),
}


def contender_names(result: ComparisonResult) -> Names:
    """What the page calls each contender, in the order given. Titles stay in English in the CSV files."""
    optimizers = short_names(list({each.optimizer for each in result.entrants.values() if each.optimizer}))
    names: dict[str, Text] = {label: label for label in result.entrants}
    for label, each in result.entrants.items():
        if each.optimizer:
            names[label] = f"{each.method} + {optimizers[each.optimizer]}"
        elif each.standard:
            names[label] = title(each.method)
    return names


def ranking(found: TableComparison, names: Names, suffix: str = "") -> Table:
    """Held-out AUC and accuracy, the highest AUC first."""
    best = next(iter(found.contenders))
    against_best = {pair.second: pair.p_holm for pair in found.pairs if pair.first == best}
    rows: list[list[Cell]] = []
    data = []
    for label, each in found.contenders.items():
        auc, accuracy, p = each.metrics.auc, each.metrics.accuracy, against_best.get(label)
        effort = [number(each.evaluations, 0), significant(each.seconds)]
        rows.append([names[label], quantity("auc", auc), p_value(p), quantity("accuracy", accuracy), *effort])
        data.append(
            {
                "contender": names[label],
                "auc": auc.value,
                "auc_low": auc.low,
                "auc_high": auc.high,
                "p_holm": p,
            }
            | {"accuracy": accuracy.value, "accuracy_low": accuracy.low, "accuracy_high": accuracy.high}
            | {"evaluations": each.evaluations, "seconds": each.seconds}
        )
    caption = message(
        "Contenders by held-out AUC (95% CI), with Holm's p-value against the first. Evaluations and "
        "processor seconds (the median) are for one outer fold."
    )
    columns = [
        CONTENDER,
        message("AUC"),
        message("p"),
        message("Accuracy"),
        message("Evaluations"),
        message("Seconds"),
    ]
    return Table(f"ranking{suffix}", caption, columns, rows, data)


def searches(found: TableComparison, names: Names, suffix: str) -> Table:
    """What each contender chose."""
    rows: list[list[Cell]] = []
    data = []
    for label, name in names.items():
        features, search = found.contenders[label].features, found.contenders[label].search
        fitness, C, gamma = (search.fitness, search.C, search.gamma) if search else (None, None, None)
        rows.append(
            [
                name,
                _with_sd(features, _TENTHS),
                _with_sd(fitness, _FITNESS),
                significant(C),
                significant(gamma),
            ]
        )
        data.append(
            {"contender": name, "features": features.mean, "features_sd": features.sd}
            | {"scoring": search and search.scoring, "fitness": fitness and fitness.mean}
            | {"fitness_sd": fitness and fitness.sd, "C": C, "gamma": gamma}
        )
    caption = message(
        "What each contender chose in the outer folds: mean (SD), and the median of C and gamma."
    )
    columns: list[Text] = [CONTENDER, message("Features"), message("Fitness"), "C", message("Gamma")]
    return Table(f"searches{suffix}", caption, columns, rows, data, note=OPTIMISTIC)


def chosen(found: TableComparison, names: Names, suffix: str) -> Table | None:
    """How often each column was used, by the contenders that choose."""
    shares = {
        name: found.contenders[label].chosen
        for label, name in names.items()
        if found.contenders[label].chosen
    }
    if not shares:
        return None
    columns = sorted(
        found.data.features, key=lambda column: -sum(each.get(column, 0) for each in shares.values())
    )
    rows: list[list[Cell]] = [
        [column, *(percent(each.get(column, 0), 0) for each in shares.values())]
        for column in columns[:MOST_COLUMNS_SHOWN]
    ]
    data = [
        {"contender": name, "feature": column, "share": share}
        for name, each in shares.items()
        for column, share in each.items()
    ]
    note = message("The CSV file has all the features.") if len(columns) > MOST_COLUMNS_SHOWN else ""
    caption = message("The share of outer folds in which each feature was chosen.")
    return Table(f"chosen{suffix}", caption, [message("Feature"), *shares], rows, data, note=note)


def other_measures(found: TableComparison, names: Names, suffix: str) -> Table:
    """Beyond AUC and accuracy."""
    metrics = {names[label]: each.metrics for label, each in found.contenders.items()}
    measures = ("sensitivity", "specificity", "f1", "brier")
    return measure_table(
        f"metrics{suffix}", message("Measures (95% CI)."), CONTENDER, metrics, measures, "contender"
    )


def fold_table(found: TableComparison, names: Names, suffix: str) -> Table:
    """The spread of the AUC over the folds. The CSV file has every fold."""
    rows: list[list[Cell]] = []
    for label, each in found.contenders.items():
        aucs = [fold.auc for fold in each.folds if isfinite(fold.auc)]
        rows.append([names[label], number(max(aucs, default=None)), number(min(aucs, default=None))])
    data = [
        {"contender": name} | structs.asdict(fold)
        for label, name in names.items()
        for fold in found.contenders[label].folds
    ]
    caption = message("The AUC of the best and the worst outer fold. The CSV file has every fold in full.")
    return Table(f"folds{suffix}", caption, [CONTENDER, message("Best"), message("Worst")], rows, data)


def pairs(found: TableComparison, names: Names, suffix: str) -> Table:
    """The paired tests on one table."""
    rows: list[list[Cell]] = [
        [
            message("{first} against {second}", first=names[pair.first], second=names[pair.second]),
            *(Quantity.of(pair.difference), p_value(pair.difference.p), p_value(pair.p_holm)),
        ]
        for pair in found.pairs
    ]
    data = [
        record(pair.difference, first=names[pair.first], second=names[pair.second])
        | {"p": pair.difference.p, "p_holm": pair.p_holm}
        for pair in found.pairs
    ]
    caption = message("Paired differences (95% CI, not corrected for the number of pairs).")
    columns = [message("Pair"), message("Difference in AUC"), message("p"), message("Holm's p")]
    return Table(f"pairs{suffix}", caption, columns, rows, data)


def overview(result: ComparisonResult, names: Names) -> Table:
    """Mean ranks across the tables, and the first contender's record against each other one."""
    first, rankings = next(iter(names)), result.across
    shown = {
        "auc": message("AUC rank"),
        "accuracy": message("Accuracy rank"),
        "seconds": message("Time rank"),
    }
    rows: list[list[Cell]] = []
    data = []
    for label in best_first(rankings["auc"]):
        ranks = {measure: each.mean_ranks.get(label) for measure, each in rankings.items()}
        score = {} if label == first else _record(result.tables, first, label)
        outcomes = " / ".join(map(str, score.values())) or ABSENT
        rows.append([names[label], *(two_decimals(ranks[measure]) for measure in shown), outcomes])
        data.append(
            {"contender": names[label]} | {f"{measure}_rank": rank for measure, rank in ranks.items()} | score
        )
    caption = message(
        "Friedman's mean ranks over the tables, where 1 is best, and the tables on which {first} wins, ties "
        "and loses against each contender, by the paired test of AUC with Holm's correction.",
        first=names[first],
    )
    return Table(
        "ranks",
        caption,
        [CONTENDER, *shown.values(), message("Win / tie / loss of {first}", first=names[first])],
        rows,
        data,
    )


def across(result: ComparisonResult, measure: str, names: Names) -> Table | None:
    """One measure, with a row for each table and a column for each contender that has it."""
    caption, value_of, style, best = ACROSS[measure]
    values = {
        table: {label: value_of(found.contenders[label]) for label in names}
        for table, found in result.tables.items()
    }
    labels = [label for label in names if any(each[label] is not None for each in values.values())]
    ranked = result.across.get(measure)
    rows: list[list[Cell]] = []
    for table, each in values.items():
        known = [value for value in each.values() if value is not None]
        top = best(known) if best and ranked and len(set(known)) > 1 else None
        rows.append(
            [
                table,
                *(
                    Quantity(each[label], style, bold=top is not None and each[label] == top)
                    for label in labels
                ),
            ]
        )
    if ranked:
        rows.append([message("Mean rank"), *(two_decimals(ranked.mean_ranks.get(label)) for label in labels)])
    data = [
        {"table": table, "contender": names[label], measure: each[label]}
        for table, each in values.items()
        for label in labels
    ]
    return (
        Table(f"across-{measure}", caption, [TABLE, *(names[label] for label in labels)], rows, data)
        if labels
        else None
    )


def _record(tables: Mapping[str, TableComparison], first: str, other: str) -> dict[str, int]:
    clear = [
        (pair.first, pair.second) for each in tables.values() for pair in each.pairs if pair.p_holm < ALPHA
    ]
    wins, losses = clear.count((first, other)), clear.count((other, first))
    return {"first_wins": wins, "first_ties": len(tables) - wins - losses, "first_losses": losses}


def _with_sd(found: Spread | None, style: Style) -> str:
    return ABSENT if found is None else f"{style(found.mean)} ({style(found.sd)})"
