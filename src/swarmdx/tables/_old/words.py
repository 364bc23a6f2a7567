"""The words people type in cells, and when two spellings are the same word."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import SupportsInt


def vocabulary(words: str) -> frozenset[str]:
    """The words in a text that separates them with `|`."""
    return frozenset(words.split("|"))


# Missing in any column.
MISSING = vocabulary(
    "|?|??|.|na|n/a|n.a|<na>|nan|nat|null|(null)|\\n|missing|缺失"
    "|#n/a|#n/a n/a|#na|#nv|#div/0!|#value!|#ref!|#name?|#num!|#null!|#wert!|#valeur!|#¡valor!"
)
# In the outcome's column these say that the diagnosis is not known; they are no class.
NO_OUTCOME = vocabulary(
    "unknown|unk|not known|not recorded|not available|no data|pending|tbd|lost to follow-up|未知|不详"
)
# Missing among numbers, but a label like any other among words.
NO_NUMBER = NO_OUTCOME | vocabulary(
    "-|--|---|–|—|——|_|/|\\|..|...|*|none|nil|nd|n.d|n/d|nr|nk|k.a|not done|not measured|not applicable"
    "|not tested|refused|未查|未测|未做|无"
)
YES = vocabulary("1|yes|y|true|t|ja|wahr|oui|vrai|sí|si|sim|verdadero|是|有")
NO = vocabulary("0|no|n|false|f|nein|falsch|non|faux|não|falso|否|无")

_INVISIBLE = re.compile("[\0\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_SPREADSHEET_GUARD = re.compile(r"""'(?=[-+=@\d])([^']*)|="([^"]*)\"""")
_ZERO_FRACTION = re.compile(r"(-?\d+)[.,]00?")
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#")


def tidy(text: str) -> str:
    """`text` without stray spaces, invisible characters or the guards that exports put around text."""
    text = " ".join(_INVISIBLE.sub("", text).split())
    guarded = _SPREADSHEET_GUARD.fullmatch(text)
    return guarded[guarded.lastindex or 0] if guarded else text


def spelling(text: str) -> str:
    """`text` as tidy as it can be with its letter case kept; 1.0 becomes 1, but 007 stays."""
    text = tidy(text)
    whole = _ZERO_FRACTION.fullmatch(text)
    return whole[1] if whole else text


def key(text: str) -> str:
    """What is left of `text` when spacing, letter case, character width and a full stop do not count."""
    word = spelling(unicodedata.normalize("NFKC", text)).casefold()
    return word[:-1] if word[-1:] == "." and word[-2:-1].isalpha() else word


def name_words(name: str) -> str:
    """A column's name as lower-case words: `PatientID`, `patient_id` and `Patient-ID` give `patient id`."""
    return " ".join(_NAME_PARTS.findall(name)).lower()


def is_yes_no(keys: Iterable[str]) -> bool:
    """Whether these keys are all ways to say yes or no."""
    found = set(keys)
    # T and N more often stand for tumour and normal.
    return found <= YES | NO and found not in ({"t", "n"}, {"y", "f"})


def split_lists(entries: Iterable[str], is_known: Callable[[str], bool]) -> list[str]:
    """Split comma-separated entries, keeping together the pieces that spell one known name."""
    names = []
    for entry in entries:
        pieces = entry.split(",")
        while pieces:
            lengths = range(min(len(pieces), 10), 1, -1)
            length = next((n for n in lengths if is_known(",".join(pieces[:n]))), 1)
            names.append(",".join(pieces[:length]).strip())
            del pieces[:length]
    return [name for name in names if name]


def quoted(text: str) -> str:
    """A user's text, shortened and with control characters spelt out, for use in a message."""
    text = text if len(text) <= 60 else text[:57] + "..."
    return "'" + printable(text) + "'"


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would act on."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def listing(items: Sequence[object], limit: int = 8) -> str:
    """`a, b and c`, cut short after `limit` items."""
    shown = [str(item) for item in items[:limit]]
    if len(items) > limit:
        shown.append(f"{len(items) - limit:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: SupportsInt, noun: str) -> str:
    """`1 row`, `2,000 rows`."""
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return "" if value != value else repr(value).removesuffix(".0")
