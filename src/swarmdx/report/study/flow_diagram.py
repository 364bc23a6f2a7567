"""The flow of patients, from the rows that were read to those that were analysed."""

from typing import NamedTuple

from matplotlib.axes import Axes

from swarmdx.messages import _, message, ngettext, printable
from swarmdx.report.document import Figure
from swarmdx.report.figures import MEDIUM, SINGLE
from swarmdx.report.fonts import fitted
from swarmdx.report.overlay import INK, LEADING, TEXT_SIZE, write
from swarmdx.report.study.counts import patients
from swarmdx.report.study.view import Cohort, View

# All lengths are in points, measured from the top left.
PADDING, ARROW, GUTTER, STEM = 5, 16, 14, 18
MARGINS = (15, 15)  # that the layout leaves around a panel with no axes, across and down
CLASSES_LISTED = 12

Line = list[tuple[float, float]]


class Box(NamedTuple):
    """Text in a frame."""

    text: str
    left: float
    top: float
    width: float

    @property
    def bottom(self) -> float:
        """Where the frame ends."""
        return self.top + 2 * PADDING + LEADING * TEXT_SIZE * len(self.text.splitlines())


def flow_diagram(view: View, one_table: bool = False) -> Figure:
    """A column of boxes for each cohort. With `one_table`, both branch from the table that was split."""
    inches = MEDIUM if view.is_joint else SINGLE
    whole = 72 * inches - MARGINS[0]
    width = (whole + GUTTER) / len(view.cohorts) - GUTTER
    boxes: list[Box] = []
    arrows: list[Line] = []
    top = 0.0
    if one_table:
        boxes.append(_box([_rows_read(sum(cohort.result.flow.rows for cohort in view.cohorts))], 0, 0, whole))
        top = boxes[0].bottom + ARROW
    for index, cohort in enumerate(view.cohorts):
        left = index * (width + GUTTER)
        if one_table:
            arrows.append([(left + width / 2, top - ARROW), (left + width / 2, top)])
        more_boxes, more_arrows = _column(view, cohort, left, top, width)
        boxes += more_boxes
        arrows += more_arrows
    height = max(box.bottom for box in boxes)

    def draw(axes: Axes) -> None:
        paths = [*map(_frame, boxes), *arrows, *map(_head, arrows)]
        x, y = zip(*(point for path in paths for point in (*path, (None, None))), strict=True)
        axes.plot(x, y, color=INK, linewidth=0.7, clip_on=False)
        for box in boxes:
            write(axes, box.left + box.width / 2, (box.top + box.bottom) / 2, box.text)
        axes.set_xlim(0, whole)
        axes.set_ylim(height, 0)
        axes.set_axis_off()

    return Figure(
        "flow", message("Flow of patients through the study."), draw, (inches, (height + MARGINS[1]) / 72)
    )


def _column(
    view: View, cohort: Cohort, left: float, top: float, width: float
) -> tuple[list[Box], list[Line]]:
    flow, data = cohort.result.flow, cohort.result.data
    title = [str(cohort.title)] if view.is_joint else []
    boxes = [_box([*title, _rows_read(flow.rows)], left, top, width)]
    arrows: list[Line] = []
    stem, top = left + width / 2, boxes[0].bottom + ARROW
    if flow.excluded:
        stem = left + STEM
        reasons = [_("{label}: {count:,}", label=each.reason, count=each.rows) for each in flow.excluded]
        aside = _box([_("Rows excluded"), *reasons], stem + ARROW, top - ARROW / 2, width - STEM - ARROW)
        middle = (aside.top + aside.bottom) / 2
        boxes.append(aside)
        arrows.append([(stem, middle), (aside.left, middle)])
        top = aside.bottom + ARROW / 2
    arrows.append([(stem, boxes[0].bottom), (stem, top)])
    boxes.append(_box([_("Analysed: {patients}", patients=patients(data))], left, top, width))
    outcomes = [
        _("{label}: {count:,}", label=view.class_name(label), count=count)
        for label, count in zip(data.classes, data.class_patients, strict=True)
    ]
    if len(outcomes) > CLASSES_LISTED:
        outcomes = [_("{count} classes", count=len(outcomes))]
    top = boxes[-1].bottom + ARROW
    arrows.append([(left + width / 2, top - ARROW), (left + width / 2, top)])
    return [*boxes, _box([_("Patients by outcome"), *outcomes], left, top, width)], arrows


def _rows_read(rows: int) -> str:
    return ngettext("{count:,} row read", "{count:,} rows read", rows)


def _box(lines: list[str], left: float, top: float, width: float) -> Box:
    text = "\n".join(fitted(printable(line), TEXT_SIZE, width - 2 * PADDING, 3) for line in lines)
    return Box(text, left, top, width)


def _frame(box: Box) -> Line:
    right = box.left + box.width
    return [
        (box.left, box.top),
        (right, box.top),
        (right, box.bottom),
        (box.left, box.bottom),
        (box.left, box.top),
    ]


def _head(arrow: Line) -> Line:
    (start, _top), (x, y) = arrow
    return (
        [(x - 2.2, y - 4), (x, y), (x + 2.2, y - 4)]
        if start == x
        else [(x - 4, y - 2.2), (x, y), (x - 4, y + 2.2)]
    )
