"""The fonts that draw a figure's text: one sans-serif, and others only for characters that it lacks."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

SANS_SERIF = ["Arial", "Liberation Sans", "DejaVu Sans"]
# matplotlib ships no font for Chinese, Japanese or Korean; these come with the usual systems.
PREFERRED = (
    "DejaVu Sans",
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "SimHei",
    "Arial Unicode MS",
    "Malgun Gothic",
)
PLACEHOLDERS = ("Last Resort", "LastResort")  # these fonts claim every character, and draw a box for it


def families(text: str) -> tuple[str, ...]:
    """The font families that between them draw `text`."""
    found = () if text.isascii() else filter(None, map(_family_with, text))
    # The generic name comes last, for readers of an SVG file who lack the others.
    return tuple(dict.fromkeys((_usual(), *found, "sans-serif")))


def can_draw(text: str) -> bool:
    """Whether some installed font has each character."""
    return text.isascii() or all(map(_family_with, text))


@cache
def font(names: tuple[str, ...], size: float) -> FontProperties:
    """The font of these families, at a size in points."""
    face = FontProperties(family=list(names), size=size)
    if names == families(""):  # knowing the file spares matplotlib a search for each text
        face.set_file(_usual_file())
    return face


@lru_cache(4096)
def text_width(text: str, size: float) -> float:
    """The width of the longest line, in points."""
    if "\n" in text:
        return max(text_width(line, size) for line in text.split("\n"))
    if text.isascii():
        return size * sum(_glyph(character).advance for character in text)
    return text_to_path.get_text_width_height_descent(text, font(families(text), size), False)[0]


@lru_cache(1024)
def outline(text: str) -> Path:
    """One line of ASCII as a shape, at a size of 1. Filling it is far quicker than drawing it as text."""
    glyphs = [_glyph(character) for character in text]
    starts = accumulate((glyph.advance for glyph in glyphs), initial=0.0)
    vertices = [glyph.vertices + np.array([start, 0]) for glyph, start in zip(glyphs, starts, strict=False)]
    return Path(np.concatenate(vertices), np.concatenate([glyph.codes for glyph in glyphs]))


class _Glyph(NamedTuple):
    vertices: np.ndarray
    codes: np.ndarray
    advance: float


@cache
def _glyph(character: str) -> _Glyph:
    face, size = get_font(_usual_file()), 100
    face.set_size(size, 72)
    advance = face.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 2**16
    vertices, codes = face.get_path()
    return _Glyph(vertices / size, codes, advance / size)


def fitted(text: str, size: float, width: float, most_lines: int = 2) -> str:
    """`text` broken into lines of at most `width` points, and cut short if those would be too many."""
    lines, length = [text], len(text)
    while length > 1 and (widest := text_width("\n".join(lines), size)) > width:
        length = max(1, min(length - 1, int(length * width / widest)))
        lines = textwrap.wrap(text, length) or [""]
        if len(lines) > most_lines:
            # The end is kept, since that is where long names tend to differ.
            rest = " ".join(lines[most_lines - 1 :])
            lines[most_lines - 1 :] = [f"{rest[: length // 3]}…{rest[len(rest) - length // 2 :]}"]
    return "\n".join(lines)


@cache
def _family_with(character: str) -> str | None:
    if character.isascii():
        return _usual()
    for family in _candidates():
        with suppress(ValueError, OSError, RuntimeError):  # not installed, or unreadable
            path = fontManager.findfont(FontProperties(family=[family]), fallback_to_default=False)
            if get_font(path).get_char_index(ord(character)):
                return family
    return None


def _candidates() -> Iterator[str]:
    yield _usual()
    yield from _installed(PREFERRED)
    add_new_fonts()
    yield from _installed(PREFERRED)
    yield from sorted(
        {entry.name for entry in fontManager.ttflist if not entry.name.startswith(PLACEHOLDERS)}
    )


@cache
def _usual() -> str:
    return _installed(SANS_SERIF)[0]


@cache
def _usual_file() -> str:
    return fontManager.findfont(FontProperties(family=[_usual()], style="normal", weight="normal"))


def _installed(names: Sequence[str]) -> list[str]:
    known = {entry.name for entry in fontManager.ttflist}
    return [name for name in names if name in known]


@cache
def add_new_fonts() -> None:
    """matplotlib lists the system's fonts once, and never notices those installed later."""
    for path in sorted(set(findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
