"""The patient page. It is plain HTML with no script, so it works by keyboard and in any browser."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from swarmdx.model.fitted import Model
from swarmdx.report.wording import limits, number, percent
from swarmdx.server.opinion import NOTICE, Opinion, training_range

MAX_BARS = 10
METRICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "auc": ("AUC", number),
    "sensitivity": ("Sensitivity", percent),
    "specificity": ("Specificity", percent),
    "accuracy": ("Accuracy", percent),
}

_TEMPLATES = Environment(
    loader=PackageLoader("swarmdx.server"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Bar(NamedTuple):
    """One line of the explanation's chart."""

    name: str
    value: str  # as the user typed it
    points: float  # percentage points of risk
    length: float  # as a share of the longest bar


def field_name(index: int) -> str:
    """A column's own name may hold anything, so the form's fields go by position."""
    return f"field{index}"


def render_page(
    model: Model,
    values: Mapping[str, str],
    opinion: Opinion | None = None,
    errors: Mapping[str, str] | None = None,
) -> str:
    """The form holding `values`, with the opinion or with a message at each bad field."""
    return _TEMPLATES.get_template("patient.html").render(
        model=model,
        values=values,
        opinion=opinion,
        errors=errors or {},
        notes=opinion.notes if opinion else {},
        bars=_bars(opinion, values) if opinion else [],
        performance=_performance(model),
        notice=NOTICE,
        field_name=field_name,
        training_range=training_range,
        number=number,
        percent=percent,
        risk=_risk,
    )


def _risk(probability: float) -> str:
    """A percentage that never rounds to a certainty."""
    return "<0.1%" if probability < 0.0005 else ">99.9%" if probability >= 0.9995 else percent(probability)


def _bars(opinion: Opinion, values: Mapping[str, str]) -> list[Bar]:
    ranked = sorted(opinion.contributions.items(), key=lambda item: -abs(item[1]))
    lines = [(name, values[name].strip() or "blank", share) for name, share in ranked]
    if len(lines) > MAX_BARS + 1:
        lines, rest = lines[:MAX_BARS], lines[MAX_BARS:]
        lines.append((f"{len(rest)} others", "", sum(share for _, _, share in rest)))
    longest = max(abs(share) for _, _, share in lines) or 1.0
    return [Bar(name, value, 100 * share, abs(share) / longest) for name, value, share in lines]


def _performance(model: Model) -> list[tuple[str, str, str]]:
    return [
        (title, style(estimate["value"]), limits(estimate, style))
        for name, (title, style) in METRICS.items()
        if (estimate := model.metrics.get(name)) and estimate["value"] is not None
    ]
