"""Carrying risks and predictive values from one prevalence to another, with the case mix unchanged."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def shift_risk(p: ArrayLike, from_prevalence: float, to_prevalence: float) -> Any:
    """Risks calibrated at one prevalence, as they stand at another. The result has the shape of `p`.

    This adds logit(to) - logit(from) on the logit scale, written with odds so that 0 and 1 stay exact.
    """
    risk = np.asarray(p, dtype=float)
    odds_ratio = to_prevalence * (1 - from_prevalence) / (from_prevalence * (1 - to_prevalence))
    return risk * odds_ratio / (risk * odds_ratio + (1 - risk))
