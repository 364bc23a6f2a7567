"""One measure of progress for a run that is made of several batches of tasks."""

from collections.abc import Sequence
from functools import partial

from swarmdx.validation.tasks import Progress


def staged(progress: Progress | None, sizes: Sequence[int]) -> list[Progress]:
    """A callback for each stage, which moves `progress` through that stage's share of the sum of `sizes`."""

    def report(stage: int, done: int, total: int) -> None:
        if progress:
            progress(sum(sizes[:stage]) + sizes[stage] * done // max(total, 1), sum(sizes))

    return [partial(report, stage) for stage in range(len(sizes))]
