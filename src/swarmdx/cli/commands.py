"""One function for each command. Each imports only what it needs, and returns the text to print."""

import sys
from argparse import Namespace
from typing import Any

from swarmdx.cli.options import settings
from swarmdx.cli.progress import progress_bar


def demo(given: Namespace) -> str:
    from swarmdx.validation.plan import Plan
    from swarmdx.workflows.fit import demo

    with progress_bar("Validating") as progress:
        return demo(given.out, settings(Plan, given), progress=progress, **_only(given, "overwrite"))


def inspect(given: Namespace) -> str:
    from swarmdx.workflows.inspect import inspect_table

    return inspect_table(given.table, _table_options(given))


def fit(given: Namespace) -> str:
    from swarmdx.workflows.fit import fit

    with progress_bar("Validating") as progress:
        return fit(*_study(given), progress=progress, **_only(given, "overwrite"))


def compare(given: Namespace) -> str:
    from swarmdx.workflows.compare import compare

    with progress_bar("Comparing") as progress:
        return compare(
            *_study(given), progress=progress, **_only(given, "overwrite methods optimizers comparators")
        )


def predict(given: Namespace) -> str:
    from swarmdx.workflows.predict import predict

    keywords = _only(given, "out prevalence explain overwrite")
    csv, remarks = predict(given.model, given.table, options=_table_options(given), **keywords)
    if given.out is None:
        sys.stdout.buffer.write(csv.encode())
    print(*remarks, sep="\n", file=sys.stderr)
    return ""


def evaluate(given: Namespace) -> str:
    from swarmdx.workflows.evaluate import evaluate

    return evaluate(
        given.model, given.table, given.out, _table_options(given), **_only(given, "prevalence overwrite")
    )


def serve(given: Namespace) -> str:
    from swarmdx.server.app import serve

    serve(given.model, **_only(given, "host port prevalence"))
    return ""


def reproduce(given: Namespace) -> str:
    from swarmdx.papers.reproduce import reproduce

    with progress_bar("Reproducing") as progress:
        return reproduce(progress=progress, **vars(given))


def benchmark(given: Namespace) -> str:
    from swarmdx.workflows.benchmark import benchmark

    with progress_bar("Optimising") as progress:
        return benchmark(progress=progress, **vars(given))


def _only(given: Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(given, name) for name in names.split() if name in given}


def _table_options(given: Namespace) -> Any:
    from swarmdx.tables import TableOptions

    return settings(TableOptions, given)


def _study(given: Namespace) -> tuple[Any, Any, Any, Any, Any]:
    from swarmdx.model.recipe import Recipe
    from swarmdx.validation.plan import Plan

    # --keep holds names, which become the recipe's column positions once the table is read.
    return (
        given.table,
        given.out,
        _table_options(given),
        settings(Recipe, given, but="keep"),
        settings(Plan, given),
    )
