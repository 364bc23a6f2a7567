"""The tables of a paper about an optimiser. Each is whole in its CSV file, at full precision."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean

from swarmdx.messages import message
from swarmdx.report.document import Cell, Group, Quantity, Table
from swarmdx.report.ranks import Names, best_first
from swarmdx.report.wording import ABSENT, Style, Text, p_value, significant, two_decimals
from swarmdx.stats.ranks import Outcome
from swarmdx.validation.result.benchmark import BenchmarkResult, Costs, FormName, Rivalry

OPTIMISER, FUNCTION = message("Optimiser"), message("Function")
STATISTICS: dict[str, tuple[Text, Callable[[Costs], float]]] = {
    "best": (message("Best"), lambda costs: costs.best),
    "worst": (message("Worst"), lambda costs: costs.worst),
    "median": (message("Median"), lambda costs: costs.median),
    "mean": (message("Mean"), lambda costs: costs.mean),
    "sd": (message("SD"), lambda costs: costs.sd),
}
SIGNS: Mapping[Outcome, str] = {"win": "+", "tie": "=", "loss": "−"}
VERDICTS = {"biased": message("Biased"), "unclear": message("Unclear"), "no_sign": message("No sign")}


def overview(result: BenchmarkResult, form: FormName, names: Names) -> Table:
    """Each optimiser's rank, its record against the first, and its time."""
    found, first = result.forms[form], result.settings.optimizers[0]
    rows: list[list[Cell]] = []
    data = []
    for name in best_first(found):
        rivalry, rank = found.rank_sum.get(name), found.mean_ranks[name]
        seconds = fmean(each[name].seconds for each in found.functions.values())
        score = _score(rivalry) if rivalry else ABSENT
        rows.append([names[name], Quantity(rank, two_decimals), score, Quantity(seconds, significant)])
        data.append(
            {"optimizer": names[name], "mean_rank": rank, "seconds": seconds}
            | {"first_wins": rivalry and rivalry.wins, "first_ties": rivalry and rivalry.ties}
            | {"first_losses": rivalry and rivalry.losses}
        )
    caption = message(
        "Friedman's mean rank by mean final cost, where 1 is best, and the functions on which {first} wins, "
        "ties and loses against each optimiser.",
        first=names[first],
    )
    columns = [
        OPTIMISER,
        message("Mean rank"),
        message("Win / tie / loss of {first}", first=names[first]),
        message("Seconds a run"),
    ]
    return Table(f"ranks-{form}", caption, columns, rows, data)


def cost_table(result: BenchmarkResult, form: FormName, names: Names) -> Table:
    """The five statistics of the final cost. The lowest of a row is bold."""
    rows: list[Sequence[Cell] | Group] = []
    data = []
    for function, each in result.forms[form].functions.items():
        facts = result.functions[function]
        rows.append(Group(facts.label))
        for key, (title, value_of) in STATISTICS.items():
            # Beside a large minimum, the digits that differ come late.
            style = partial(_cost, digits=6 if facts.minimum and key != "sd" else 3)
            rows.append([title, *lowest_in_bold([value_of(costs) for costs in each.values()], style)])
        data += [
            {"function": function, "dimensions": facts.dimensions, "minimum": facts.minimum}
            | {"optimizer": names[name]}
            | {key: value_of(costs) for key, (_title, value_of) in STATISTICS.items()}
            for name, costs in each.items()
        ]
    caption = message("The final cost over the runs. The lowest in each row is bold.")
    return Table(f"costs-{form}", caption, [FUNCTION, *names.values()], rows, data)


def rank_sum_table(result: BenchmarkResult, form: FormName, names: Names) -> Table:
    """The first optimiser against each other one, on each function."""
    rivalries, first = result.forms[form].rank_sum, names[result.settings.optimizers[0]]
    rows: list[list[Cell]] = []
    data = []
    for function in result.forms[form].functions:
        tests = {names[rival]: rivalry.tests[function] for rival, rivalry in rivalries.items()}
        cells = [f"{p_value(test.p)} ({SIGNS[test.outcome]})" for test in tests.values()]
        rows.append([result.functions[function].label, *cells])
        data += [
            {"function": function, "optimizer": first, "rival": rival, "p": test.p, "outcome": test.outcome}
            for rival, test in tests.items()
        ]
    rows.append([message("Win / tie / loss"), *map(_score, rivalries.values())])
    caption = message(
        "Wilcoxon's rank-sum test of {first} against each optimiser: the p-value, and whether {first} wins "
        "(+), ties (=) or loses (−) at the 5% level.",
        first=first,
    )
    note = message(
        "Each test stands alone, so among equal optimisers about one in twenty is not a tie. With fewer than "
        "four runs, a test can hardly be anything but a tie."
    )
    return Table(
        f"rank-sum-{form}", caption, [FUNCTION, *(names[each] for each in rivalries)], rows, data, note=note
    )


def time_table(result: BenchmarkResult, form: FormName, names: Names) -> Table:
    """The time of a run on each function."""
    functions = result.forms[form].functions
    rows: list[list[Cell]] = [
        [result.functions[function].label, *lowest_in_bold([c.seconds for c in each.values()], significant)]
        for function, each in functions.items()
    ]
    data = [
        {"function": function, "optimizer": names[name], "seconds": costs.seconds}
        for function, each in functions.items()
        for name, costs in each.items()
    ]
    caption = message("The median processor seconds of a run on one thread, the function's own included.")
    return Table(f"times-{form}", caption, [FUNCTION, *names.values()], rows, data)


def bias_table(result: BenchmarkResult, names: Names) -> Table:
    """Each optimiser's verdict on centre bias."""
    biases = {names[name]: bias for name, bias in result.centre_bias.items()}
    rows: list[list[Cell]] = [
        [name, Quantity(bias.ratio, _cost), Quantity(bias.p, p_value), VERDICTS[bias.verdict]]
        for name, bias in biases.items()
    ]
    data = [
        {"optimizer": name, "ratio": bias.ratio, "p": bias.p, "verdict": bias.verdict}
        for name, bias in biases.items()
    ]
    caption = message("Centre bias: the error on shifted functions, divided by that on centred ones.")
    note = message(
        "The ratio is the geometric mean over {functions}, with errors under 1e-8 counted as 1e-8. Under 10 "
        "is no sign of bias. An optimiser is called biased if it is 100 or more and a rank-sum test agrees.",
        functions=result.centre_bias_functions,
    )
    columns = [OPTIMISER, message("Ratio"), message("p"), message("Verdict")]
    return Table("centre-bias", caption, columns, rows, data, note=note)


def lowest_in_bold(values: Sequence[float], style: Style) -> list[Quantity]:
    """A row of cells."""
    return [Quantity(value, style, bold=len(values) > 1 and value == min(values)) for value in values]


def _cost(value: float | None, digits: int = 3) -> str:
    if value is not None and abs(value) >= 1e6:
        return "inf" if value == float("inf") else f"{value:.2e}".replace("-", "−")
    return significant(value, digits)


def _score(rivalry: Rivalry) -> str:
    return f"{rivalry.wins} / {rivalry.ties} / {rivalry.losses}"
