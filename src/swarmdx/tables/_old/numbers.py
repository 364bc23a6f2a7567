"""Numbers as people type them: either decimal mark, thousands marks, limits, units and lab flags."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swarmdx.tables._old.words import MISSING, NO_NUMBER, key, tidy

LARGEST = 1e100  # squares and sums of anything smaller stay finite
EITHER_MARK = ".,"  # for a column in which both are decimal marks
OTHER_MARK = {".": ",", ",": "."}

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"
DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d|\d{{4}})"
    r"|(?:19|20)\d\d[-/]\d\d|\d\d/(?:19|20)\d\d|\d{4}年\d\d?月(?:\d\d?日)?"
    rf"|\d\d?\.?[- ]?{_MONTH}(?:[- ,]*\d{{2,4}})?|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?)"
    rf"(?:[ t:,]+{_TIME})?|{_TIME}"
)

_TYPOGRAPHY = str.maketrans("−–‐‑’٫≤≥≦≧⩽⩾", "----'.<><><>") | {ord(power): f"^{power}" for power in "²³⁶⁹"}
_NUMBER = re.compile(
    r"(?P<limit>[<>]=?)? ?(?P<sign>[-+]?)(?P<currency>[$€£¥]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,']|\ (?=\d{3}(?!\d)))*+)(?P<exponent>[eE][-+]?\d{1,3}(?!\d))? ?"
    r"(?P<unit>(?:[%‰°$€£]|/?[^\W\d_]|[×*] ?10)[^=]{0,15}?)??"
    r"(?P<flag> ?(?:[↑↓*]+|(?<![^\d ])\(?(?:HH?|LL?)\)?))?"
)
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,' ])\d{3}(?:(?P=mark)\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})"
    r"(?:(?!(?P=mark))(?P<decimal>[.,])(?P<fraction>\d+))?"
)
_UNGROUPED = re.compile(r"\d*(?P<decimal>[.,])?\d*")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,])\d{3}")

# These scan a whole column, joined by NUL, in one call.
_NOT_PLAIN = {
    mark: re.compile(rf"\0(?!-?[0-9]{{1,20}}+(?:[{mark}][0-9]++)?+(?:[eE]-[0-9]{{1,2}}+)?+\0)([^\0]*+)(?=\0)")
    for mark in ".,"
}
_PLAIN_DECIMAL = {
    mark: re.compile(
        rf"\0-?(?:(?:0|[0-9]{{4,}}+)[{mark}][0-9]++|[0-9]++[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}}+))\0"
    )
    for mark in ".,"
}
_ZERO_PADDED = re.compile(r"\0 ?0[0-9]++ ?\0")


class Number(NamedTuple):
    """One cell's number."""

    value: float
    decimal: str  # the decimal mark that the cell proves, or ""
    ambiguous: str  # the mark in a cell such as 1,234, which `value` takes as decimal, or ""
    grouped: bool
    censored: bool
    unit: str

    def under(self, decimal: str) -> float:
        """The value in a table whose decimal mark is `decimal`, which may be `EITHER_MARK`."""
        return self.value if self.ambiguous in decimal else float(round(self.value * 1000))


def parse_number(text: str) -> Number | None:
    """The number in a cell, if it holds one."""
    if len(text) > 80:
        return None
    found = _NUMBER.fullmatch(tidy(unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))))
    if found is None:
        return None
    digits, ambiguous, grouped = found["digits"], _AMBIGUOUS.fullmatch(found["digits"]), False
    if form := _UNGROUPED.fullmatch(digits):
        plain, decimal = digits.replace(",", "."), "" if ambiguous else form["decimal"] or ""
    elif form := _GROUPED.fullmatch(digits):
        plain, grouped = re.sub(r"\D", "", form["whole"]) + "." + (form["fraction"] or ""), True
        decimal = form["decimal"] or OTHER_MARK.get(form["mark"] or ",", "")
    else:
        return None
    value = float(found["sign"] + plain + (found["exponent"] or ""))
    if abs(value) > LARGEST:
        return None
    mark = ambiguous["mark"] if ambiguous and not found["exponent"] else ""
    return Number(
        value, decimal, mark, grouped, bool(found["limit"]), found["currency"] or found["unit"] or ""
    )


@dataclass
class Scan:
    """A column of text sorted into plain numbers, which are read in bulk, and the odd cells."""

    texts: list[str]
    joined: str
    mark: str  # the decimal mark of the plain numbers
    numbers: dict[str, Number]  # the odd cells that are numbers,
    blanks: set[str]  # those that say that there is none,
    strays: set[str]  # and the rest

    @classmethod
    def of(cls, texts: list[str], missing: Collection[str] = ()) -> "Scan":
        """Sort the cells. `missing` holds the keys of further words for a missing value."""
        joined = "\0" + "\0".join(texts) + "\0"
        mark = "," if "," in joined and joined.count(",") > joined.count(".") else "."
        scan = cls(texts, joined, mark, {}, set(), set())
        for text in set(_NOT_PLAIN[mark].findall(joined)):
            word = key(text)
            if word in MISSING or word in NO_NUMBER or word in missing:
                scan.blanks.add(text)
            elif number := parse_number(text):
                scan.numbers[text] = number
            else:
                scan.strays.add(text)
        return scan

    def proven_marks(self) -> set[str]:
        """The decimal marks that some cell could not have meant otherwise."""
        marks = {number.decimal for number in self.numbers.values()} - {""}
        return marks | {self.mark} if _PLAIN_DECIMAL[self.mark].search(self.joined) else marks

    def is_zero_padded(self) -> bool:
        """Whether some cell is like 007."""
        return _ZERO_PADDED.search(self.joined) is not None

    def values(self, decimal: str) -> np.ndarray:
        """Every cell's number, or NaN. `decimal` decides the cells that could be read either way."""
        odd = {text: number.under(decimal) for text, number in self.numbers.items()}
        odd |= dict.fromkeys(self.blanks | self.strays, np.nan)
        if self.mark not in decimal and self.mark in self.joined:
            plain = set(self.texts) - odd.keys()
            odd |= {
                text: float(text.replace(self.mark, ""))
                for text in plain
                if _AMBIGUOUS.fullmatch(text.lstrip("-"))
            }
        cells: list = self.texts if self.mark == "." else self.joined[1:-1].replace(",", ".").split("\0")
        if odd:
            cells = list(map(odd.get, self.texts, cells))
        return np.array(cells, dtype=np.float64)
