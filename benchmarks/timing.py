"""Timing calls and whole processes, and one row of the results."""

import os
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
    """Run a fresh interpreter, and return its peak memory in MB."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{arguments} failed"
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
