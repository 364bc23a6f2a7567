"""A model's arithmetic as plain lists, for a script in another language."""

from typing import Any

import numpy as np

from swarmdx.model.archive import plain
from swarmdx.model.fitted import Model


def export(model: Model) -> dict[str, Any] | None:
    """The parts that the model file holds under the same names. None if the model holds patients' rows."""
    if model.holds_rows:
        return None
    return plain(model.function, np.ndarray.tolist) | {
        "coverage": plain(model.coverage, np.ndarray.tolist),
        "odds_shift": model.odds_shift,
        "threshold": model.threshold,
    }
