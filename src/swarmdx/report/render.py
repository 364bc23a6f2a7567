"""A document as files: one self-contained page, with its figures and tables beside it."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from swarmdx import __version__
from swarmdx.report.document import Block, Document, Figure, Table
from swarmdx.report.drawing import draw, png
from swarmdx.tables import csv_text


def render(document: Document) -> dict[str, str | bytes]:
    """The content of report.html, figures/*.svg, figures/*.png and tables/*.csv, by relative path."""
    figures = [block for block in document.blocks() if isinstance(block, Figure)]
    tables = [block for block in document.blocks() if isinstance(block, Table)]
    files: dict[str, str | bytes] = {}
    svg, lacks_glyphs = {}, False
    with ThreadPoolExecutor(1) as encoder:
        encoded = {}
        for figure in figures:
            drawn = draw(figure)
            svg[figure.name] = files[f"figures/{figure.name}.svg"] = drawn.svg
            encoded[f"figures/{figure.name}.png"] = encoder.submit(png, drawn.pixels)
            lacks_glyphs |= drawn.lacks_glyphs
        for table in tables:
            files[f"tables/{table.name}.csv"] = csv_text(table.frame if table.data is None else table.data)
        files["report.html"] = _template().render(
            document=document,
            svg=svg,
            figure_numbers=_numbers(figures),
            table_numbers=_numbers(tables),
            lacks_glyphs=lacks_glyphs,
            version=__version__,
        )
        return files | {path: future.result() for path, future in encoded.items()}


def _numbers(blocks: Sequence[Figure | Table]) -> dict[str, int]:
    return {block.name: number for number, block in enumerate(blocks, 1)}


def _kind(block: Block) -> str:
    return type(block).__name__


def _value_and_limits(cell: object) -> tuple[str, str]:
    """Split "0.9 (0.8 to 1.0)", so that the page can set the limits lighter and keep them on one line."""
    found = re.fullmatch(r"(\S+) (\([\d−][^()]*\))", str(cell))
    return (found[1], found[2]) if found else (str(cell), "")


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("swarmdx.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": _kind, "value_and_limits": _value_and_limits}
    return environment.get_template("page.html")
