"""`swarmdx reproduce`: rerun a published study many times, as published and clean."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from swarmdx.errors import InputError
from swarmdx.optimize.checks import check_choice, check_count
from swarmdx.papers import bewoa_blog, gao_yuan, miao_zhu, tang, zhou
from swarmdx.papers.page import study_page, study_summary
from swarmdx.papers.paper import MODES, Measurements, Rerun
from swarmdx.report.render import render
from swarmdx.validation.tasks import Progress, run_tasks
from swarmdx.workflows.output import check_folder, start_folder, write_folder

PAPERS = {
    "pawoa-svm": gao_yuan.PAPER,
    "rfe-gwo-svc": zhou.PAPER,
    "gwo-svm": tang.PAPER,
    "bewoa-knn": bewoa_blog.PAPER,
    "pso-fwsvm": miao_zhu.PAPER,
}


class Run(NamedTuple):
    """One run of a study in one mode."""

    study: str
    mode: str
    seed: int


def reproduce(
    study: str,
    out: Path,
    *,
    runs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> str:
    """Rerun `study`, or "all", write each report in `out`/<study>, and return a summary.

    `runs` is the number of runs in each mode; by default each study has its own. "all" passes over a
    study whose data cannot be had, and says so.
    """
    check_choice("study", study, [*PAPERS, "all"])
    check_count("--seed", seed, 0)
    if runs is not None:
        check_count("--runs", runs, 1)
    data, skipped = _load(study)
    for name in data:
        check_folder(out / name, overwrite=overwrite)
    for name in data:
        start_folder(out / name)

    tasks = [
        Run(name, mode, run_seed)
        for name in data
        for run_seed in np.random.SeedSequence(seed).generate_state(runs or PAPERS[name].runs).tolist()
        for mode in MODES
    ]
    finished: dict[Run, Measurements] = {}
    summaries = {}

    def collect(run: Run, measurements: Measurements) -> None:
        """Write each study as soon as it is complete, so that stopping later does not lose it."""
        finished[run] = measurements
        own = [task for task in tasks if task.study == run.study]
        if all(task in finished for task in own):
            by_mode = ([finished[task] for task in own if task.mode == mode] for mode in MODES)
            rerun = Rerun.of(data[run.study], *by_mode)
            summaries[run.study] = _write(run.study, rerun, out / run.study, seed, overwrite)

    run_tasks(
        _run,
        tasks,
        shared=data,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
        processes=True,
        on_result=collect,
    )
    return "\n\n".join([*(summaries[name] for name in data), *skipped])


def _load(study: str) -> tuple[dict[str, Any], list[str]]:
    """The data of each study that can run, and a sentence on each that cannot."""
    if study != "all":
        return {study: PAPERS[study].protocol.load()}, []
    data, skipped = {}, []
    for name, paper in PAPERS.items():
        try:
            data[name] = paper.protocol.load()
        except InputError as error:
            skipped.append(f"Skipped {name}: {error}")
    return data, skipped


def _run(data: Mapping[str, Any], run: Run) -> Measurements:
    return getattr(PAPERS[run.study].protocol, run.mode)(data[run.study], run.seed)


def _write(name: str, rerun: Rerun, folder: Path, seed: int, overwrite: bool) -> str:
    paper = PAPERS[name]
    results = {
        "format": 1,
        "study": name,
        "source": paper.source,
        "runs": rerun.runs,
        "seed": seed,
        "warnings": paper.notices(rerun.data),
        "claims": [rerun.answer(claim) for claim in rerun.measured(paper.claims)],
        "inferences": list(paper.inferences),
        "measurements": {
            mode: {key: values for key, values in getattr(rerun, mode).items() if values.ndim == 1}
            for mode in MODES
        },
    }
    write_folder(folder, render(study_page(paper, rerun, seed)), results, overwrite=overwrite)
    return f"{study_summary(paper, rerun)}\nReport: {folder / 'report.html'}"
