"""Competitors ranked over several problems: the test in words, and the tests between pairs."""

from collections.abc import Mapping

from swarmdx.messages import Message, message
from swarmdx.report.document import Cell, Quantity, Table
from swarmdx.report.wording import ABSENT, Text, p_equals, p_value, two_decimals
from swarmdx.stats.ranks import ALPHA, Ranking, fewest_problems

Names = Mapping[str, Text]  # what to show for each competitor


def best_first(ranking: Ranking) -> list[str]:
    """The competitors by mean rank."""
    return sorted(ranking.mean_ranks, key=ranking.mean_ranks.__getitem__)


def leaders(ranking: Ranking, names: Names) -> dict[str, object]:
    """The values `best` and `rank`, for a sentence on who leads."""
    lowest = min(ranking.mean_ranks.values())
    best = [names[name] for name, rank in ranking.mean_ranks.items() if rank == lowest]
    return {"best": best, "rank": two_decimals(lowest)}


def friedman_verdict(ranking: Ranking) -> Message | str:
    """Whether the ranks differ by more than chance."""
    if ranking.friedman is None:
        return ""
    p = p_equals(ranking.friedman.p)
    if ranking.friedman.p < ALPHA:
        return message("By Friedman's test the ranks differ ({p}).", p=p)
    return message("By Friedman's test the ranks cannot be told apart ({p}).", p=p)


def pair_table(name: str, caption: Text, ranking: Ranking, names: Names) -> Table:
    """Holm's p-value for every two competitors, best rank first."""
    order = best_first(ranking)
    cells: dict[frozenset[str], Cell] = {
        frozenset((pair.first, pair.second)): Quantity(pair.p_holm, p_value, bold=pair.p_holm < ALPHA)
        for pair in ranking.pairs
    }
    rows = [[names[a], *(cells.get(frozenset((a, b)), ABSENT) for b in order)] for a in order]
    data = [
        {"first": names[pair.first], "second": names[pair.second], "p": pair.p, "p_holm": pair.p_holm}
        for pair in ranking.pairs
    ]
    note = message(
        "Wilcoxon's signed-rank test, with Holm's correction over all pairs. No p-value can fall below 0.05 "
        "with fewer than {count} differences.",
        count=fewest_problems(len(ranking.pairs)),
    )
    return Table(name, caption, ["", *(names[each] for each in order)], rows, data, note=note)
