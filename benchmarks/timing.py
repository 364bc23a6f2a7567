"""Timing calls and whole processes, and one row of the results."""

import subprocess
import sys
import time
from statistics import geometric_mean
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    ratio: float
    detail: str = ""

    def __str__(self):
        return f"| {self.what} | {figure(self.ratio)} | {self.detail} |"


def figure(value):
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def summary(what, ratios):
    """The geometric mean over tables, with each table's ratio."""
    detail = ", ".join(f"{name} {figure(ratio)}" for name, ratio in ratios.items())
    return Row(what, geometric_mean(ratios.values()), detail)


def timed(call, repeats=1):
    """The median time of `call` in seconds, and its result. Several repeats follow one warm-up."""
    seconds = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds[-repeats:])[repeats // 2], result


def run_python(*arguments, python=sys.executable, env=None):
    return subprocess.run([python, *map(str, arguments)], env=env, capture_output=True, check=True).stdout


def peak_megabytes(*arguments, env=None):
    """Run Python under a small parent, because a child's peak memory starts from its parent's."""
    parent = (
        "import resource, subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run_python("-c", parent, *arguments, env=env).split()[-1]) / (
        2**20 if sys.platform == "darwin" else 2**10
    )
