"""Numbers and lists as they are written in reports."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

ABSENT = "–"


def number(value: float | None, digits: int = 3) -> str:
    """A fixed number of decimals with a true minus sign, or a dash for what is undefined."""
    if value is None or not isfinite(value):
        return ABSENT
    return f"{value:z,.{digits}f}".replace("-", "−")


def percent(share: float | None, digits: int = 1) -> str:
    """A share as a percentage."""
    return ABSENT if share is None else number(100 * share, digits) + "%"


def significant(value: float | None) -> str:
    """About three significant digits, for a quantity of any size."""
    if value is None:
        return ABSENT
    return number(value, 0) if 100 <= abs(value) < 1e9 else f"{value:z.3g}".replace("-", "−")


def p_value(p: float | None) -> str:
    """A p-value, to three decimals."""
    return "<0.001" if p is not None and p < 0.001 else number(p)


def limits(estimate: Mapping[str, Any], style: Any = number) -> str:
    """An estimate's interval, as "low to high"."""
    return ABSENT if estimate["low"] is None else f"{style(estimate['low'])} to {style(estimate['high'])}"


def with_limits(estimate: Mapping[str, Any], style: Any = number) -> str:
    """An estimate, as "value (low to high)"."""
    value = style(estimate["value"])
    return value if estimate["low"] is None else f"{value} ({limits(estimate, style)})"
