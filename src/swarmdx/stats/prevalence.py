"""Carrying risks and predictive values from one prevalence to another, with the case mix unchanged."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmdx.errors import InputError


def check_prevalence(prevalence: Any) -> None:
    """Require a share strictly between 0 and 1."""
    if not (isinstance(prevalence, Real) and 0 < float(prevalence) < 1):
        raise InputError(
            f"--prevalence is {prevalence!r}. Give a share between 0 and 1, such as 0.05 for 5%."
        )


def shift_risk(p: ArrayLike, from_prevalence: float, to_prevalence: float) -> Any:
    """Risks calibrated at one prevalence, as they stand at another. The result has the shape of `p`.

    This adds logit(to) - logit(from) on the logit scale, written with odds so that 0 and 1 stay exact.
    """
    risk = np.asarray(p, dtype=float)
    odds_ratio = to_prevalence * (1 - from_prevalence) / (from_prevalence * (1 - to_prevalence))
    return risk * odds_ratio / (risk * odds_ratio + (1 - risk))
