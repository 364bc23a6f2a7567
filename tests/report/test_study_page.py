"""A report on a table with awkward names, as files and in a real browser."""

import csv
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from swarmdx import study

NAMES = ["<b>x</b>", "=1+1", "cost $ per $", "血糖"]
SICK = "<i>患病</i>"


@pytest.fixture(scope="module")
def found():
    rng = np.random.default_rng(0)
    y = np.arange(120) // 2 % 2
    table = pd.DataFrame(rng.normal(size=(120, 4)) + 0.8 * y[:, None], columns=NAMES)
    table = table.assign(
        patient=[f"MRN-{7000 + row // 2}" for row in range(120)], state=np.where(y, SICK, "well")
    )
    return study(
        table,
        "state",
        positive=SICK,
        group="patient",
        max_features=3,
        prevalence=0.05,
        subgroups="血糖",
        permutations=1,
        folds=3,
        repeats=1,
    )


@pytest.fixture(scope="module")
def folder(found, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    found.save(out)
    return out


def test_the_page_is_self_contained_and_shows_text_as_typed(folder, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    problems, requests = [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert (problems, requests) == ([], [page.url])
    assert page.locator("b, i, script").count() == 0
    assert set(NAMES) <= set(page.locator("tbody th").all_text_contents())
    assert {*NAMES, SICK} <= set(page.locator("svg text").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_folded_detail_is_printed(folder, browser):
    page = browser.new_page()
    page.goto((folder / "report.html").as_uri())
    shown = "document.querySelector('details table').checkVisibility()"
    assert not page.evaluate(shown)
    page.emulate_media(media="print")
    assert page.evaluate(shown)


def test_every_figure_is_an_svg_and_a_300_dpi_png(folder):
    drawings = list(folder.glob("figures/*.svg"))
    expected = (
        "roc confusion precision_recall calibration decision_curve importance selection panel_size "
        "convergence search_plane"
    )
    assert set(expected.split()) <= {path.stem for path in drawings}
    for path in drawings:
        points = float(ElementTree.parse(path).getroot().get("width").removesuffix("pt"))
        with Image.open(path.with_suffix(".png")) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
            assert image.width == pytest.approx(points / 72 * 300, abs=1)


def test_a_spreadsheet_gets_names_and_no_formula(folder):
    with (folder / "tables/importance.csv").open(encoding="utf-8-sig") as stream:
        names = [row[0] for row in csv.reader(stream)][1:]
    assert {name.lstrip("'\t ") for name in names} == set(NAMES)
    assert not any(name.startswith("=") for name in names)


def test_no_file_holds_an_id(folder):
    assert not [path for path in folder.rglob("*.*") if b"MRN-7" in path.read_bytes()]


def test_a_notebook_shows_the_summary_as_text(found):
    assert "&lt;i&gt;患病" in found._repr_html_()
    assert "<i>" not in found._repr_html_()
