"""Timing calls and whole processes, and one row of the results."""

import subprocess
import sys
import time
from statistics import geometric_mean
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    ratio: float
    target: float | None
    detail: str = ""

    def __str__(self):
        target = (
            ""
            if self.target is None
            else f"{self.target:g}{'' if self.ratio >= self.target else ' (missed)'}"
        )
        return f"| {self.what} | {figure(self.ratio)} | {target} | {self.detail} |"


def figure(value):
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def summary(what, ratios, target):
    """The geometric mean over tables, with each table's ratio."""
    detail = ", ".join(f"{name} {figure(ratio)}" for name, ratio in ratios.items())
    return Row(what, geometric_mean(ratios.values()), target, detail)


def timed(call, repeats=1):
    """The median time of `call` in seconds, and its result. Several repeats follow one warm-up."""
    seconds = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds[-repeats:])[repeats // 2], result


def run_python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True).stdout


def peak_megabytes(*arguments):
    """Run Python under a small parent, because a child's peak memory starts from its parent's."""
    parent = (
        "import resource, subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run_python("-c", parent, *arguments).split()[-1]) / (
        2**20 if sys.platform == "darwin" else 2**10
    )
