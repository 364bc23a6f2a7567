"""Hospitals and other centres: groups of many patients, which may each number their patients from 1."""

import re
from dataclasses import dataclass, replace

import numpy as np

from swarmdx.audit.features import Columns
from swarmdx.audit.groups import row_codes
from swarmdx.audit.identifiers import Reason
from swarmdx.audit.keys import Key
from swarmdx.audit.likeness import Evidence, Likeness
from swarmdx.audit.roles import Roles

MAX_CENTRES = 40  # unless the name says otherwise, more groups are patients
MIN_ROWS_EACH = 20

_CENTRE_NAME = re.compile(
    r".*(\b(hospitals?|hosp|sites?|cent(re|er)s?|clinics?|institutions?|ward|country|region|cohort)\b"
    r"|医院|中心|院区).*"
)


@dataclass(frozen=True, eq=False)
class Centres:
    """The hospitals, or the like, that the user gave to `group`."""

    column: str
    names: tuple[str, ...]
    codes: np.ndarray  # into `names`, for each row


def are_centres(columns: Columns, index: int, groups: int, evidence: Evidence) -> bool:
    """Whether the groups in a column are too large, and their rows too unalike, to be patients."""
    profile = columns.profiles[index]
    rows_each = len(profile.values) / groups if groups else 0
    unalike = evidence.overall.ratio > 0.7 and evidence.agreement < 0.5
    if _CENTRE_NAME.fullmatch(profile.words):  # a "hospital number" is a patient's
        return rows_each >= (5 if unalike else 10)
    is_patient = columns.seeming.get(index) is Reason.PATIENT
    return rows_each >= MIN_ROWS_EACH and groups <= MAX_CENTRES and unalike and not is_patient


def centre_columns(columns: Columns, roles: Roles) -> list[np.ndarray]:
    """The values of each column that may name centres."""
    return [
        profile.values
        for index, profile in columns.profiles.items()
        if 2 <= profile.distinct <= min(MAX_CENTRES, len(profile.values) / 10)
        and (index in (roles.group, roles.split) or _CENTRE_NAME.fullmatch(profile.words))
    ]


def within_centres(key: Key, centres: list[np.ndarray], likeness: Likeness) -> Key:
    """The key told apart by centre, if the same ID often stands for strangers in different centres."""
    for centre in centres:
        finer = row_codes([key.codes, centre])
        if finer.max() > 1.1 * key.codes.max() and not key.evidence(likeness, finer).is_suggestive:
            return replace(key, values=np.where(np.isnan(key.values), np.nan, finer))
    return key
