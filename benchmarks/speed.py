"""Print the table of speed ratios: a peer's time over ours, in the same run.

Usage: python benchmarks/speed.py [NAME ...] [--chart FILE]. Run it with nothing else running.
"""

import argparse

import commands
import searches
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits
from timing import figure

BENCHMARKS = [
    searches.svc,
    searches.svc_variants,
    searches.time_to_score,
    searches.selector,
    searches.elimination,
    searches.optimisers,
    commands.demo,
    commands.cores,
    commands.prediction,
    commands.start_up,
    commands.scale,
    commands.approximation,
]


def draw(rows, path):
    rows = [row for row in reversed(rows) if row.target and row.target > 1]
    chart = Figure(figsize=(9, 0.32 * len(rows) + 0.9), layout="constrained")
    axes = chart.subplots()
    labels = [row.what.replace("`", "") for row in rows]
    bars = axes.barh(labels, [row.ratio - 1 for row in rows], left=1, color="#2a6f97")
    axes.bar_label(bars, [figure(row.ratio) for row in rows], padding=8)
    axes.plot(
        [row.target for row in rows], labels, "|", color="#e07a1f", markersize=14, mew=2, label="target"
    )
    axes.set(xscale="log", xlabel="Times faster", xlim=(1, 3 * max(row.ratio for row in rows)))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    chart.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(benchmark.__name__ for benchmark in BENCHMARKS))
    parser.add_argument("--chart")
    given, rows = parser.parse_args(), []
    print("| What | Times faster | Target | Detail |\n|---|--:|--:|---|")
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in given.names or not given.names:
            with threadpool_limits(1):
                for row in benchmark():
                    print(row, flush=True)
                    rows.append(row)
    if given.chart:
        draw(rows, given.chart)


if __name__ == "__main__":
    main()
