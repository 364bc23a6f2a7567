from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

from swarmdx.report.document import Document, Section
from swarmdx.report.drawing import draw
from swarmdx.report.figures import bar_chart
from swarmdx.report.render import render
from swarmdx.report.wording import number, p_value, percent, significant


def chart(label):
    return bar_chart("bars", "Bars.", {label: 1.0}, "Size")


def test_dollar_signs_are_drawn_and_not_read_as_mathematics():
    label = r"cost $\nonsense$"
    assert label in "".join(ElementTree.fromstring(draw(chart(label)).svg).itertext())


def test_chinese_is_drawn_or_else_the_page_says_that_it_was_not():
    first, second = draw(chart("血糖")), draw(chart("年龄"))
    assert first.lacks_glyphs == np.array_equal(first.pixels, second.pixels)


def test_a_character_in_no_font_is_reported():
    files = render(Document("Title", "", [Section("Part", [chart("\U00017000")])]))
    assert "PNG files show boxes" in files["report.html"]


def test_a_control_character_leaves_the_svg_valid():
    assert "dose" in "".join(ElementTree.fromstring(draw(chart("dose\x07")).svg).itertext())


def test_the_users_matplotlib_settings_neither_apply_nor_change():
    expected = draw(chart("age")).svg
    with mpl.rc_context({"axes.facecolor": "black", "font.size": 30}):
        assert draw(chart("age")).svg == expected
        assert mpl.rcParams["font.size"] == 30


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (number(-0.0001), "0.000"),
        (number(-0.25, 2), "−0.25"),
        (number(None), "–"),
        (percent(0.9876), "98.8%"),
        (significant(12345.6), "12,346"),
        (significant(0.0012345), "0.00123"),
        (p_value(0.0004), "<0.001"),
    ],
)
def test_wording(text, expected):
    assert text == expected
