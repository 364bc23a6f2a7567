"""Leaks through time: how long a patient was followed, and the order in which rows were entered."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from swarmdx.audit.profiles import Profile
from swarmdx.audit.separation import Sample
from swarmdx.messages import Message, message, quoted
from swarmdx.tables.text_columns import FEW_VALUES
from swarmdx.tables.words import name_words

_TIME = r"(time|t|days?|d|weeks?|wks?|months?|mos?|m|years?|yrs?|y|duration|period|length|in|of|total)"
_ENDPOINT = r"(death|event|relapse|recurrence|progression|failure|censor\w*|last (contact|visit|follow ?up))"
_FOLLOW_UP = re.compile(
    rf"({_TIME} )*((overall|\w+ ?free|(disease|cancer) specific|last|observed) )?"
    rf"(surv(ival)?|follow(ed)? ?up|f ?u|fup|os|[pdre]fs|dss|css|dmfs|tt[pefrd]|(fu|surv|os|[des])time|lenfol)( ?{_TIME})*"
    rf"|({_TIME} )+(to|until|till) {_ENDPOINT}( {_TIME})*|(death|event|observation|censor\w*)( {_TIME})+"
    r"|.*((生存|存活|随访)(时间|时长|期|天数|月数|年数|年限)|(死亡|复发)时间).*|(总生存|随访|生存) (月|天|年)"
)
_BARE_TIME = re.compile(
    rf"(time|t|days|weeks|months|duration)( {_TIME})*"
    rf"|((icu|hospital) )?(los|(length of )?(\w+ )?stay)( {_TIME})*|(icu|hospital) days|.*住院(天数|时间|时长|日).*"
)
_EVENT = re.compile(
    r".*(\b(death|dead|died|deceased|alive|surviv\w*|mortality|\w?status|fustat|event|censor\w*|relaps\w*|recur\w*"
    r"|progress\w*|outcome|os|[pdre]fs)\b|死|存活|生存|复发|结局|转归|状态).*"
)


def follow_up_time(
    profile: Profile, values: np.ndarray, sample: Sample, target: str, classes: Sequence[str]
) -> tuple[Message, bool] | None:
    """If a column is the time to the outcome: the sentence to say so, and whether its values bear the name out."""
    if not profile.is_number or profile.distinct < 5:
        return None
    is_named = _FOLLOW_UP.fullmatch(profile.words) is not None
    if not (is_named or _BARE_TIME.fullmatch(profile.words)) or profile.ordered[0] < 0:
        return None
    is_event = any(_EVENT.fullmatch(name_words(text)) for text in (target, *classes))
    ranks = pd.Series(values).rank(pct=True)
    by_class = (ranks - ranks.mean()).groupby(sample.y)
    # The rank-sum statistic of the class that stands out most.
    z = (by_class.sum().abs() / np.sqrt(by_class.count() * (1 - by_class.count() / ranks.count()) / 12)).max()
    differs = z * np.sqrt(sample.patients_per_row) > (2 if is_named else 3 if is_event else np.inf)
    if not (differs or (is_named and is_event)):
        return None
    how = message(
        "{column} is a time of survival, follow-up or stay. That ends when the outcome happens, so no one knows it "
        "when a prediction is made.",
        column=quoted(profile.column.name),
    )
    return how, bool(differs)


def follow_row_order(features: dict[int, Profile], y: np.ndarray, patients: np.ndarray) -> list[int]:
    """In a table that is sorted by class, the columns that rise or fall down it, as a serial number does."""
    rows = np.flatnonzero(~pd.Series(patients).duplicated())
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
    """Whether the values change with the rows' order as much within the classes as between them."""
    rows = rows[~np.isnan(profile.values[rows])]
    ranks = profile.ordered.searchsorted(profile.values[rows]).astype(float)
    if len(rows) < 30:
        return False
    places = rows - rows.mean()
    if abs(places @ ranks) <= 0.5 * len(rows) * places.std() * ranks.std():
        return False
    sizes = np.maximum(np.bincount(y[rows]), 1)
    place, rank = (each - (np.bincount(y[rows], each) / sizes)[y[rows]] for each in (places, ranks))
    within, overall = place @ rank / (place @ place), places @ ranks / (places @ places)
    z = abs(place @ rank) / np.sqrt((place @ place) * max(rank @ rank, 1) / len(rows))
    return bool(z > 3.5 and 0.55 < within / overall < 1.4)


def _restarts(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether the values are in order within each class, and start again with the next."""
    steps, same_class = np.diff(values), np.diff(y) == 0
    return any(not (sign * steps[same_class] < 0).any() and (sign * steps < 0).any() for sign in (1, -1))
