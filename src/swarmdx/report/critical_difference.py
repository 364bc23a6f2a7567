"""The critical-difference diagram of Demšar (2006)."""

from collections.abc import Mapping
from functools import partial
from math import ceil

from matplotlib.axes import Axes

from swarmdx.messages import _, message
from swarmdx.report.document import Figure
from swarmdx.report.figures import PAGE_WIDTH, SECOND, segments
from swarmdx.report.fonts import text_width
from swarmdx.report.overlay import INK, TEXT_SIZE, write
from swarmdx.report.ranks import Names, best_first
from swarmdx.report.wording import Text, sentences, two_decimals
from swarmdx.stats.ranks import Ranking

ROW = 0.17  # inches
BAR_STEP = 0.45  # rows


def critical_difference_diagram(name: str, caption: Text, ranking: Ranking, names: Names) -> Figure:
    """The diagram, for at least two competitors."""
    ranks = {str(names[each]): ranking.mean_ranks[each] for each in best_first(ranking)}
    gap = ranking.critical_difference or 0.0
    reading = message(
        "A thick bar joins those whose mean ranks are within the critical difference (CD) of {gap}, and so "
        "do not differ by Nemenyi's test at the 5% level. Rank 1 is the best.",
        gap=two_decimals(gap),
    )
    groups = cliques(list(ranks.values()), gap)
    depth = 1 + BAR_STEP * len(groups) + ceil(len(ranks) / 2)
    draw = partial(_draw_diagram, ranks=ranks, gap=gap, groups=groups, depth=depth)
    return Figure(name, sentences(caption, reading), draw, (PAGE_WIDTH, ROW * (depth + 3.5)))


def cliques(ranks: list[float], gap: float) -> list[tuple[float, float]]:
    """The ends of each longest run of the ascending `ranks` that spans less than `gap`."""
    reach = [max((j for j, other in enumerate(ranks) if other - rank < gap), default=0) for rank in ranks]
    return [(ranks[i], ranks[j]) for i, j in enumerate(reach) if j > i and (not i or j > reach[i - 1])]


def _draw_diagram(
    axes: Axes, ranks: Mapping[str, float], gap: float, groups: list[tuple[float, float]], depth: float
) -> None:
    count, half = len(ranks), ceil(len(ranks) / 2)
    labels = [f"{name} ({two_decimals(rank)})" for name, rank in ranks.items()]
    share = min(0.4, (max(text_width(label, TEXT_SIZE) for label in labels) + 26) / (72 * PAGE_WIDTH))
    margin, overhang = (count - 1) * share / (1 - 2 * share), 0.03 * (count - 1)
    axes.set(xlim=(1 - margin, count + margin), ylim=(depth, -3))
    axes.set_axis_off()

    ticks = list(range(1, count + 1, ceil(count / 20)))
    axes.plot([1, count], [0, 0], color=INK, linewidth=0.8)
    segments(axes, [ticks, ticks], [[0], [-0.3]], INK, 0.8)
    for tick in ticks:
        write(axes, tick, -0.8, str(tick))
    if gap <= count - 1:
        end = 1 + gap
        segments(axes, [[1, 1, end], [end, 1, end]], [[-1.8, -2, -2], [-1.8, -1.6, -1.6]], INK, 0.8)
        write(axes, (1 + end) / 2, -2.4, _("CD"))

    for place, (label, rank) in enumerate(zip(labels, ranks.values(), strict=True)):
        on_left = place < half
        row = depth - half + (place if on_left else count - 1 - place)
        edge = 1 - overhang if on_left else count + overhang
        axes.plot([rank, rank, edge], [0, row, row], color=INK, linewidth=0.7)
        write(axes, edge, row, label, "right" if on_left else "left", offset=(-3 if on_left else 3, 0))
    for index, (low, high) in enumerate(groups):
        level = 0.6 + BAR_STEP * index
        axes.plot([low - overhang / 5, high + overhang / 5], [level, level], color=SECOND, linewidth=2.6)
