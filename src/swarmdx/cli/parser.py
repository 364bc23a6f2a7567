"""The commands, their options and their help. Imports nothing slow, so that `--help` is quick."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from swarmdx import __version__
from swarmdx.cli.options import METHODS, OPTIMIZERS, add, add_groups, names
from swarmdx.errors import InputError

# Each works in an empty folder, if run in this order.
EXAMPLES = {
    "demo": "swarmdx demo --out demo",
    "inspect": "swarmdx inspect demo/wisconsin.csv --target diagnosis --positive malignant",
    "fit": "swarmdx fit demo/wisconsin.csv --target diagnosis --positive malignant --out results",
    "compare": "swarmdx compare demo/wisconsin.csv --target diagnosis --positive malignant "
    "--optimizer pso,gwo --repeats 1 --out comparison",
    "predict": "swarmdx predict demo/model.swarmdx demo/wisconsin.csv --out risks.csv",
    "evaluate": "swarmdx evaluate demo/model.swarmdx demo/wisconsin.csv --out external",
    "serve": "swarmdx serve demo/model.swarmdx --port 8000",
    "reproduce": "swarmdx reproduce pawoa-svm --runs 5 --out studies",
    "benchmark": "swarmdx benchmark --optimizer gwo,woa,pso --runs 3 --out benchmark",
}
_READING = ("outcome", "columns", "reading the file")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(
            argument_default=argparse.SUPPRESS, allow_abbrev=False, formatter_class=layout, **settings
        )

    def error(self, message: str) -> NoReturn:
        if message.endswith("expected one argument"):
            message += "; a value that starts with a dash is written like --missing=-99"
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="swarmdx",
        description="Turn a clinical table into a validated diagnostic model. For research use only.",
        epilog=f"example:\n  {EXAMPLES['demo']}",
    )
    parser.add_argument("--version", action="version", version=f"swarmdx {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")

    def command(name: str, summary: str, usage: str, *, positional: str = "", required: str = "") -> Any:
        example = EXAMPLES[name]
        heading = "example, after `swarmdx demo --out demo`" if "demo/" in example else "example"
        added = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            usage=f"swarmdx {name} {usage} [options]",
            epilog=f"{heading}:\n  {example}",
        )
        add(added, positional)
        add(added, required, required=True)
        return added

    demo = command("demo", "fit on the breast-cancer table that ships with scikit-learn", "[--out DIR]")
    add(demo, "--out", default=Path("swarmdx-demo"), help="folder for the results (default: swarmdx-demo)")
    add(demo, "--overwrite")
    add_groups(demo, "validation", "running")

    inspect = command(
        "inspect",
        "show how a table was read, and what is wrong with it",
        "TABLE [--target COL]",
        positional="table",
    )
    add(inspect, "--target")
    add_groups(inspect, *_READING)

    study = {"usage": "TABLE --target COL --out DIR", "positional": "table", "required": "--target --out"}
    fit = command("fit", "validate a method, fit it and write the report", **study)
    add(fit, "--overwrite --method --optimizer --prevalence --subgroups --permutations")
    add_groups(fit, *_READING, "model", "validation", "running")

    compare = command("compare", "compare methods or optimisers on shared folds", **study)
    add(compare, "--overwrite --evaluations")
    _add_names(compare, "method", METHODS)
    _add_names(compare, "optimizer", f"{OPTIMIZERS}; random search is always added")
    _add_names(compare, "comparator", "grid-svm, tree, network")
    add_groups(compare, *_READING, "model", "validation", "running")

    predict = command(
        "predict", "give the risk for new patients", "MODEL TABLE [--out CSV]", positional="model table"
    )
    add(predict, "--out", metavar="CSV", default=None, help="file to write (default: standard output)")
    add(predict, "--overwrite --prevalence")
    predict.add_argument(
        "--explain", action="store_true", help="add how much each measurement moved the risk"
    )
    add_groups(predict, "reading the file")

    evaluate = command(
        "evaluate",
        "validate a frozen model on another cohort",
        "MODEL TABLE --out DIR",
        positional="model table",
        required="--out",
    )
    add(evaluate, "--overwrite --target --prevalence")
    add_groups(evaluate, "outcome", "reading the file")

    serve = command("serve", "open a page for one patient at a time", "MODEL [--port N]", positional="model")
    serve.add_argument("--port", type=int, metavar="N", help="default: 8000")
    serve.add_argument(
        "--host", metavar="ADDRESS", help="default: 127.0.0.1, which only this computer can reach"
    )
    add(serve, "--prevalence")

    reproduce = command(
        "reproduce",
        "rerun a published study, as published and clean",
        "STUDY|all --out DIR",
        required="--out",
    )
    reproduce.add_argument("study", metavar="STUDY", help=METHODS.replace("auto, ", "") + " or all")
    add(reproduce, "--overwrite --runs")
    add_groups(reproduce, "running")

    benchmark = command(
        "benchmark", "compare optimisers on the 13 test functions", "--out DIR", required="--out"
    )
    _add_names(benchmark, "optimizer", f"{OPTIMIZERS} (default: all)")
    _add_names(benchmark, "function", "F1 to F13, or names such as sphere (default: all)")
    for flag in ("--dimensions", "--population"):
        benchmark.add_argument(flag, type=int, metavar="N", help="default: 30")
    add(benchmark, "--overwrite --evaluations --runs")
    add_groups(benchmark, "running")
    return parser


def _add_names(parser: argparse.ArgumentParser, noun: str, text: str) -> None:
    parser.add_argument(
        f"--{noun}", f"--{noun}s", dest=f"{noun}s", type=names, action="extend", metavar="NAMES", help=text
    )
