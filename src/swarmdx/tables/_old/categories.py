"""Columns of labels."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from swarmdx.tables._old.schema import UNTICKED
from swarmdx.tables._old.words import MISSING, NO, YES, is_yes_no, key, spelling

TICKS = YES | {"x", "+", "✓", "✔", "√", "checked"}

_GENOTYPE = re.compile(r"([a-z])\1")


def find_levels(texts: list[str], missing: Collection[str] = ()) -> tuple[tuple[str, ...], np.ndarray]:
    """The labels in order, each in its commonest spelling, and every cell's code (NaN where missing)."""
    counts = Counter(texts)
    keys = {text: word for text in counts if (word := key(text)) not in MISSING and word not in missing}
    words = set(keys.values())
    if is_yes_no(words):
        keys = {text: "1" if word in YES else "0" for text, word in keys.items()}
    elif len(words) == 1 and _GENOTYPE.fullmatch(min(words)):  # AA, Aa and aa differ in nothing but case
        keys = {text: spelling(text) for text in keys}
    spellings: dict[str, Counter[str]] = {}
    for text, word in keys.items():
        spellings.setdefault(word, Counter())[spelling(text)] += counts[text]
    order = {word: code for code, word in enumerate(sorted(spellings, key=_natural_order))}
    codes = {text: order[keys[text]] if text in keys else np.nan for text in counts}
    levels = tuple(max(sorted(spellings[word]), key=spellings[word].__getitem__) for word in order)
    return levels, np.array(list(map(codes.__getitem__, texts)), dtype=np.float64)


def is_tick_box(levels: tuple[str, ...], codes: np.ndarray) -> bool:
    """Whether a column is filled in only where the answer is yes."""
    return len(levels) == 1 and key(levels[0]) in TICKS and np.isnan(codes).mean() >= 0.2


class LevelMatcher:
    """Finds which of the known levels a new cell means."""

    def __init__(self, levels: Collection[str]) -> None:
        self._exact = {level: code for code, level in enumerate(levels)}
        self._loose = {key(level): code for code, level in enumerate(levels)}
        if UNTICKED in self._exact:
            self._loose |= dict.fromkeys(MISSING | NO, 0) | dict.fromkeys(TICKS, 1)
        elif is_yes_no(self._loose):
            for word, code in list(self._loose.items()):
                self._loose |= dict.fromkeys(YES if word in YES else NO, code)

    def code(self, text: str) -> int | None:
        """The level's position, if `text` is one."""
        return self._exact.get(spelling(text), self._loose.get(key(text)))


def _natural_order(word: str) -> tuple[float, str]:
    return (float(word) if re.fullmatch(r"-?\d+(\.\d+)?", word) else np.inf), word
