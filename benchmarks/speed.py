"""Print the table of speed ratios: a peer's time over ours, in the same run.

Usage: python benchmarks/speed.py [NAME ...]. Run it with nothing else running.
"""

import argparse

import commands
import optimizers
import searches
from threadpoolctl import threadpool_limits

BENCHMARKS = [
    searches.liquidsvm,
    searches.svc,
    searches.svc_variants,
    searches.time_to_score,
    searches.selector,
    searches.elimination,
    searches.decisions,
    searches.optimisers,
    optimizers.rivals,
    optimizers.cec_comparison,
    commands.fit,
    commands.first_run,
    commands.prediction,
    commands.cores,
    commands.scale,
    commands.million,
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(benchmark.__name__ for benchmark in BENCHMARKS))
    given = parser.parse_args()
    print("| What | Times faster | Detail |\n|---|--:|---|")
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in given.names or not given.names:
            with threadpool_limits(1):
                for row in benchmark():
                    print(row, flush=True)


if __name__ == "__main__":
    main()
