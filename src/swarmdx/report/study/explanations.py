"""Effect curves, the Shapley summary and a waterfall. No mark in them is one patient's."""

from functools import partial
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex

from swarmdx.messages import _, message, ngettext, printable
from swarmdx.report.document import Figure
from swarmdx.report.figures import (
    COLOURS,
    GREY,
    MAIN,
    PALE,
    SECOND,
    SMALL_PANEL,
    guide,
    key_panel,
    label_axes,
    line,
    line_looks,
    name_ticks,
    row_chart,
    segments,
)
from swarmdx.report.fonts import fitted
from swarmdx.report.overlay import INK, KeyEntry, key, write
from swarmdx.report.study.view import View
from swarmdx.report.wording import measured, number, risk, sentences
from swarmdx.validation.result.explanation import Effect, Explanation, ShapleySummary, Waterfall

LOW_TO_HIGH = LinearSegmentedColormap.from_list("low to high", [MAIN, "#b9a9b5", SECOND])
NOTE_SIZE = 7.5
CURVES = 6
LEVELS_ACROSS = 4  # more are listed down the side
KEY_ROWS = 12


def effects_figure(explanation: Explanation, view: View) -> Figure:
    """A panel for each leading measurement, all on one scale of risk."""
    effects = explanation.effects[: CURVES if view.data.positive else CURVES - 1]  # the key takes a panel
    looks = line_looks(map(view.class_name, effects[0].risks))
    highest = max(max(risks) for effect in effects for risks in effect.risks.values())
    panels = [partial(_draw_effect, effect, looks, min(101, 112 * highest), view) for effect in effects]
    meaning = (
        message(
            "Mean risk of “{case}” if every patient had the value shown, other predictors staying as they "
            "are (partial dependence).",
            case=looks[0].label,
        )
        if len(looks) == 1
        else message(
            "Mean risk of each class if every patient had the value shown, other predictors staying as they "
            "are (partial dependence)."
        )
    )
    caption = sentences(
        meaning,
        message("Curves span the central values only.") if any(each.values for each in effects) else "",
    )
    keys = [partial(key_panel, looks[start : start + KEY_ROWS]) for start in range(0, len(looks), KEY_ROWS)]
    return Figure("effects", caption, panels if len(looks) == 1 else [*panels, *keys], SMALL_PANEL, columns=3)


def _draw_effect(effect: Effect, looks: list[KeyEntry], top: float, view: View, axes: Axes) -> None:
    levels = [view.level(effect.name, level) for level in effect.levels]
    sideways = len(levels) > LEVELS_ACROSS
    for look, risks in zip(looks, effect.risks.values(), strict=True):
        percents, places = 100 * np.array(risks), np.arange(len(levels))
        if levels:
            axes.plot(
                *((percents, places) if sideways else (places, percents)),
                "o",
                color=look.colour,
                markersize=4,
            )
        else:
            line(axes, effect.values, percents, look)
    name = view.labels.title(effect.name)
    if sideways:
        name_ticks(axes.yaxis, levels)
        label_axes(axes, _("Risk (%)"), name, (0, top), (len(levels) - 0.5, -0.5))
    elif levels:
        name_ticks(axes.xaxis, levels)
        label_axes(axes, name, _("Risk (%)"), (-0.5, len(levels) - 0.5), (0, top))
    else:
        label_axes(axes, name, _("Risk (%)"), axes.get_xlim(), (0, top))


def shapley_figure(explanation: Explanation, view: View) -> Figure:
    """With two classes, each measurement's pull by its value; with several, its mean pull on each class."""
    if len(explanation.shapley) > 1:
        return _shapley_by_class(explanation, view)
    ((label, summaries),) = explanation.shapley.items()
    caption = message(
        "Shapley values of {count:,} patients for the risk of “{case}”, the most influential predictor "
        "first. Each dot is the mean of at least five patients with similar values, and its bar spans their "
        "quartiles.",
        count=explanation.shapley_patients,
        case=view.class_name(label),
    )
    names = view.names([each.name for each in summaries])
    return row_chart("shapley", caption, partial(_draw_shapley, summaries, view), names, 0.29)


def _draw_shapley(summaries: tuple[ShapleySummary, ...], view: View, axes: Axes) -> None:
    marks: dict[str, list[tuple[float, float, float, float]]] = {}
    for row, summary in enumerate(summaries):
        places = np.linspace(-0.3, 0.3, len(summary.bins) + 2)[1:-1] * 1.35 + row
        for each, y in zip(summary.bins, places, strict=True):
            colour = INK if each.position is None else to_hex(LOW_TO_HIGH(round(4 * each.position) / 4))
            marks.setdefault(colour, []).append(
                (y, 100 * each.mean, 100 * each.quartiles[0], 100 * each.quartiles[2])
            )
        _name_categories(axes, summary, row, view)
    guide(axes, [0, 0], [-0.5, len(summaries) - 0.5])
    between = np.arange(len(summaries) - 1) + 0.5
    axes.hlines(between, 0, 1, color=PALE, linewidth=0.4, transform=axes.get_yaxis_transform())
    for colour, points in marks.items():
        y, mean, low, high = np.array(points).T
        segments(axes, [low, high], [y, y], colour, 0.9)
        axes.plot(mean, y, "o", color=colour, markersize=3.8, markeredgewidth=0)
    entries = (
        [KeyEntry(_("Low value"), MAIN, dot=True), KeyEntry(_("High value"), SECOND, dot=True)]
        if set(marks) - {INK}
        else []
    )
    key(axes, entries + ([KeyEntry(_("Category or missing"), INK, dot=True)] if INK in marks else []))
    axes.margins(x=0.22 if INK in marks else 0.05)
    axes.set_xlabel(_("Change in risk (percentage points)"))


def _name_categories(axes: Axes, summary: ShapleySummary, row: int, view: View) -> None:
    """Colour cannot order categories, so those that pull furthest each way are named."""
    if len(summary.bins) < 2 or any(each.position is not None for each in summary.bins):
        return
    ordered = sorted(summary.bins, key=lambda each: each.mean)
    reach = [value for each in summary.bins for value in (each.mean, *each.quartiles)]
    lowest, highest = (
        fitted(printable(view.level(summary.name, each.label)), NOTE_SIZE, 44)
        for each in (ordered[0], ordered[-1])
    )
    write(axes, 100 * min(reach), row, lowest, "right", size=NOTE_SIZE, offset=(-4, 0))
    write(axes, 100 * max(reach), row, highest, "left", size=NOTE_SIZE, offset=(4, 0))


def _shapley_by_class(explanation: Explanation, view: View) -> Figure:
    pulls = {
        label: {each.name: 100 * each.mean_absolute for each in summaries}
        for label, summaries in explanation.shapley.items()
    }
    totals = {
        name: sum(each.get(name, 0) for each in pulls.values()) for each in pulls.values() for name in each
    }
    names = sorted(totals, key=totals.__getitem__, reverse=True)
    looks = [
        KeyEntry(view.class_name(label), colour, width=7) for label, colour in zip(pulls, cycle(COLOURS))
    ]

    def draw(axes: Axes) -> None:
        rows, start = np.arange(len(names)), np.zeros(len(names))
        for look, each in zip(looks, pulls.values(), strict=True):
            end = start + [each.get(name, 0) for name in names]
            segments(axes, [start, end], [rows, rows], look.colour, 9)
            start = end
        axes.set_xlim(0, 1.03 * max(totals.values()) or 1)
        axes.set_xlabel(_("Mean change in risk (percentage points)"))
        key(axes, looks)

    caption = message(
        "Mean size of the Shapley values of {count:,} patients: how far each predictor moves the risk of "
        "each class.",
        count=explanation.shapley_patients,
    )
    return row_chart("shapley", caption, draw, view.names(names))


def waterfall_figure(waterfall: Waterfall, view: View) -> Figure:
    """From the average risk to that of a made-up patient, one measurement at a time."""
    steps = [(_setting(step.name, step.value, view), step.contribution) for step in waterfall.steps]
    if waterfall.rest_count:
        steps.append(
            (
                ngettext("{count:,} other predictor", "{count:,} other predictors", waterfall.rest_count),
                waterfall.rest,
            )
        )
    changes = 100 * np.array([change for _label, change in steps])
    stops = 100 * waterfall.baseline + np.r_[0, np.cumsum(changes)]
    rows = np.arange(1, len(steps) + 1)

    def draw(axes: Axes) -> None:
        segments(axes, [stops, stops], [np.r_[0, rows], np.r_[rows, len(steps) + 1]], GREY, 0.5)
        for colour, chosen in ((SECOND, changes >= 0), (MAIN, changes < 0)):
            segments(axes, [stops[:-1][chosen], stops[1:][chosen]], [rows[chosen], rows[chosen]], colour, 9)
        for row, change in enumerate(changes, 1):
            text = ("+" if round(change, 1) > 0 else "") + number(change, 1)
            write(axes, max(stops[row - 1 : row + 1]), row, text, "left", size=NOTE_SIZE, offset=(3, 0))
        axes.plot(stops[[0, -1]], [0, len(steps) + 1], "o", color=INK, markersize=4.5)
        for x, row, value in ((stops[0], 0, waterfall.baseline), (stops[-1], len(steps) + 1, waterfall.risk)):
            write(axes, x, row, risk(value), "left", size=NOTE_SIZE, offset=(5, 0))
        room = max(np.ptp(stops), 0.1)
        axes.set_xlim(stops.min() - 0.05 * room, stops.max() + 0.18 * room)
        axes.set_xlabel(_("Risk (%)"))

    caption = message(
        "How the predictors move one risk of “{case}”, in percentage points (Shapley values). The patient "
        "is made up, from the typical values of that class.",
        case=view.class_name(waterfall.label),
    )
    return row_chart(
        "waterfall",
        caption,
        draw,
        [_("Starting risk"), *(label for label, _change in steps), _("This patient")],
    )


def _setting(column: str, value: float | str, view: View) -> str:
    shown = view.level(column, value if isinstance(value, str) else measured(value))
    return f"{view.labels.name(column)} = {shown} {view.labels.unit(column)}".rstrip()
