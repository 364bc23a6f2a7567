"""Leaks through time: how long a patient was followed, and the order in which rows were entered."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from swarmdx.audit.groups import first_rows, row_codes
from swarmdx.audit.profiles import Profile
from swarmdx.audit.separation import Sample
from swarmdx.messages import Message, message, quoted
from swarmdx.tables.text_columns import FEW_VALUES
from swarmdx.tables.words import name_words

_SPAN = r"time|days?|weeks?|wks?|months?|m[ot]s?|years?|yrs?|duration|period|length|meses|mois|monate"
_UNIT = rf"({_SPAN}|[tdmy]|in|of|total|天|月|年)"
_TIME = re.compile(rf"\b({_SPAN}|[dmy]$|last f\w*( ?up)?$)\b|[时期天月年]")
_FOLLOWED = re.compile(
    r"\b((overall |\w+ ?free )?surv(ival|ived)?|follow(ed)?( ?up)?|f ?u|fup|os|[pdre]fs"
    r"|dss|css|dmfs|tt[pefrd]|überleben\w*|nachbeobachtung\w*|survie|suivi|supervivencia|seguimiento)\b"
    r"|总?生存|存活|随访"
)
_ENDPOINT = re.compile(
    r"\b(death|alive|event|relapse|recurrence|progression|censor\w*|last contact|obs|observation|at risk"
    r"|[io]n study|person)\b|死亡|复发|观察"
)
# As in the data sets of statistical packages.
_PACKAGE_NAME = re.compile(r"(fu|surv|os|[pdr]fs|life|[des])time ?\d?|time ?(2|to) ?(death|event)|lenfol")
# A number is a horizon, as in a predicted "2-month survival". What follows "since" is where the clock starts.
_BEFOREHAND = re.compile(r"\b(predict\w*|prob\w*|expect\w*|before|prior|previous|age)\b|预[计期测]")
_START = re.compile(r"\bsince\b.*?(?= to |$)")
_BARE_TIME = re.compile(rf"(time|时间|时长)( {_UNIT})*")
_STAY = re.compile(
    rf"((icu|hospital) )?(los|(length of )?(\w+ )?stay|(n )?days|weeks|months|duration|t)( {_UNIT})*"
    r"|.*住院(天数|时间|时长|日).*"
)
_EVENT = re.compile(
    r".*(\b(death|dead|died|deceased|alive|surviv\w*|mortality|\w?status|fustat|event|censor\w*|relaps\w*|recur\w*"
    r"|progress\w*|outcome|os|[pdre]fs)\b|死|存活|生存|复发|结局|转归|状态).*"
)


def follow_up_time(
    profile: Profile, values: np.ndarray, sample: Sample, target: str, classes: Sequence[str]
) -> tuple[Message, bool] | None:
    """If a column is named as the time to the outcome: that said, and whether its values bear it out."""
    name = profile.words
    is_named, is_bare = _names_follow_up(name), _BARE_TIME.fullmatch(name)
    if not (is_named or is_bare or _STAY.fullmatch(name)):
        return None
    if not profile.is_number or profile.distinct < 5 or profile.ordered[0] < 0:
        return None
    is_event = any(_EVENT.fullmatch(name_words(text)) for text in (target, *classes))
    ranks = pd.Series(values).rank(pct=True)
    by_class = (ranks - ranks.mean()).groupby(sample.y)
    # The rank-sum statistic of the class that stands out most.
    z = (by_class.sum().abs() / np.sqrt(by_class.count() * (1 - by_class.count() / ranks.count()) / 12)).max()
    needed = 2 if is_named else 3 if is_event else 4 if is_bare else np.inf
    differs = z * np.sqrt(sample.patients_per_row) > needed
    if not (differs or (is_named and is_event)):
        return None
    how = message(
        "{column} is a time of survival, follow-up or stay. That ends when the outcome happens, so no one "
        "knows it when a prediction is made.",
        column=quoted(profile.column.name),
    )
    return how, bool(differs)


def _names_follow_up(name: str) -> bool:
    """True of `OS`, `survival (months)` and `days to death`, but not of `follow-up glucose`."""
    if _FOLLOWED.fullmatch(name) or _PACKAGE_NAME.fullmatch(name):
        return True
    if _BEFOREHAND.search(name) or (re.search(r"\d", name) and not re.search("time|时间", name)):
        return False
    rest = _START.sub("", name)
    return bool(_TIME.search(name) and (_FOLLOWED.search(rest) or _ENDPOINT.search(rest)))


def follow_row_order(features: dict[int, Profile], y: np.ndarray, patients: np.ndarray) -> list[int]:
    """In a table that is sorted by class, the columns that rise or fall down it, as a serial number does."""
    rows = first_rows(patients)
    rows = rows[:: 1 + len(rows) // 5000]
    if np.count_nonzero(np.diff(y[rows])) > 0.1 * len(rows) * (1 - np.bincount(y).max() / len(y)) + y.max():
        return []
    numbers = {
        index: each for index, each in features.items() if each.is_number and each.distinct > FEW_VALUES
    }
    found = [index for index, profile in numbers.items() if _has_one_trend(profile, rows, y)]
    # Where each class was sorted by a marker, all that goes with the marker has a trend too.
    return [] if found and any(_restarts(each.values[rows], y[rows]) for each in numbers.values()) else found


def _has_one_trend(profile: Profile, rows: np.ndarray, y: np.ndarray) -> bool:
    """Whether the values change with the rows' order as much within the blocks as between them."""
    rows = rows[~np.isnan(profile.values[rows])]
    ranks = profile.ordered.searchsorted(profile.values[rows]).astype(float)
    if len(rows) < 30:
        return False
    places = rows - rows.mean()
    # Serial numbers and days are whole. A measurement drifts a little too, where subtypes stand in blocks.
    least_correlation = 0.5 if profile.is_whole else 0.85
    if abs(places @ ranks) <= least_correlation * len(rows) * places.std() * ranks.std():
        return False
    # A class may stand in several blocks, each a subtype with a level of its own.
    usual = pd.Series(y[rows]).rolling(9, center=True).median().bfill().ffill().to_numpy()
    blocks = row_codes([np.cumsum(np.diff(usual, prepend=0) != 0), y[rows]])
    place, rank = (
        each - (np.bincount(blocks, each) / np.bincount(blocks))[blocks] for each in (places, ranks)
    )
    within, overall = place @ rank / (place @ place), places @ ranks / (places @ places)
    z = abs(place @ rank) / np.sqrt((place @ place) * max(rank @ rank, 1) / len(rows))
    return bool(z > 3.5 and 0.55 < within / overall < 1.4)


def _restarts(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether the values are in order within each class, and start again with the next."""
    steps, same_class = np.diff(values), np.diff(y) == 0
    return any(not (sign * steps[same_class] < 0).any() and (sign * steps < 0).any() for sign in (1, -1))
