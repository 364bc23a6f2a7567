"""Options that several commands share, each defined once, and the settings objects that they fill."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from swarmdx import optimize
from swarmdx.model import recipe

Settings = TypeVar("Settings")

METHODS, OPTIMIZERS = ", ".join(recipe.METHODS), ", ".join(optimize.OPTIMIZERS)


def names(text: str) -> list[str]:
    """A comma-separated list of our own names. Column names are split by the reader, which knows them."""
    return [name.strip() for name in text.split(",") if name.strip()]


def _list(metavar: str, **more: Any) -> dict[str, Any]:
    return {"action": "append", "metavar": metavar, **more}


OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "table": ("CSV, TSV, Excel, ODS, ARFF, Parquet, SPSS or Stata file", {"metavar": "TABLE", "type": Path}),
    "model": ("the model.swarmdx that `fit` wrote", {"metavar": "MODEL", "type": Path}),
    "--out": ("folder for the results", {"metavar": "DIR", "type": Path}),
    "--overwrite": ("replace earlier results", {"action": "store_true"}),
    "--target": ("the outcome's column, by name or by number from 1", {"metavar": "COL"}),
    "--positive": ("labels that mean the condition; the rest are controls", _list("LABELS")),
    "--negative": ("labels that mean no condition; the rest are cases", _list("LABELS")),
    "--group": ("column of patient IDs: one patient's rows stay in one fold", {"metavar": "COL"}),
    "--drop": ("columns to leave out", _list("COLS")),
    "--keep": ("columns that are always in the model", _list("COLS")),
    "--allow": ("columns to trust although the audit doubts them", _list("COLS")),
    "--categorical": ("columns whose numbers are codes", _list("COLS")),
    "--range": ("values outside this count as missing; repeatable", _list("COL=LOW:HIGH", dest="ranges")),
    "--missing": ("a value that means 'not measured'; repeatable", _list("[COL=]VALUE")),
    "--sheet": ("the workbook's sheet, by name or number", {"metavar": "SHEET"}),
    "--encoding": ("such as utf-8, cp1252 or gbk", {"metavar": "NAME"}),
    "--header": ("the header's line or lines, such as 3 or 1-3, or 'none'", {"metavar": "LINES"}),
    "--separator": ("one character, 'tab' or 'space'", {"metavar": "CHAR"}),
    "--decimal": ("the decimal mark: '.' or ','", {"metavar": "CHAR"}),
    "--method": (f"{METHODS} (default: auto)", {"metavar": "NAME"}),
    "--optimizer": (f"{OPTIMIZERS} (default: the method's own)", {"metavar": "NAME"}),
    "--max-features": ("use at most K columns", {"metavar": "K", "type": int}),
    "--undersample": ("cut larger classes to the smallest, in training rows only", {"action": "store_true"}),
    "--sensitivity": ("set the threshold to reach this, such as 0.95", {"metavar": "SHARE", "type": float}),
    "--exact": ("use every row of a large table; slower", {"action": "store_true"}),
    "--evaluations": (
        "candidates that each search, or each method, may score",
        {"metavar": "N", "type": int},
    ),
    "--prevalence": (
        "give risks for a setting where this share are cases",
        {"metavar": "SHARE", "type": float},
    ),
    "--subgroups": ("report performance within these columns' groups", _list("COLS")),
    "--permutations": ("test against chance with N shuffled reruns", {"metavar": "N", "type": int}),
    "--folds": ("outer folds (default: 5)", {"metavar": "N", "type": int}),
    "--repeats": ("repeats of the outer folds (default: 3)", {"metavar": "N", "type": int}),
    "--runs": ("independent runs", {"metavar": "N", "type": int}),
    "--seed": ("the same seed gives the same result (default: 0)", {"metavar": "N", "type": int}),
    "--jobs": ("cores to use (default: all)", {"metavar": "N", "type": int}),
    "--scheduler": ("run on this Dask cluster, such as tcp://127.0.0.1:8786", {"metavar": "ADDRESS"}),
}

GROUPS = {
    "outcome": "--positive --negative --group",
    "columns": "--drop --keep --allow --categorical --range",
    "reading the file": "--sheet --encoding --header --separator --decimal --missing",
    "model": "--max-features --undersample --sensitivity --exact",
    "validation": "--folds --repeats",
    "running": "--seed --jobs --scheduler",
}


def add(parser: Any, flags: str, **changes: Any) -> None:
    """Add shared options to a parser, with `changes` to their definitions."""
    for flag in flags.split():
        text, definition = OPTIONS[flag]
        parser.add_argument(flag, **{"help": text, **definition, **changes})


def add_groups(parser: ArgumentParser, *titles: str) -> None:
    for title in titles:
        add(parser.add_argument_group(title), GROUPS[title])


def settings(kind: type[Settings], given: Namespace, *, but: str = "") -> Settings:
    """Fill a dataclass from the options named like its fields. Those not given keep its defaults."""
    wanted = {field.name for field in fields(kind)} - {but}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in vars(given).items() if name in wanted})
