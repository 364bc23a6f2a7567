"""The part of a report that describes the patients, and what was done with the table."""

import pandas as pd

from swarmdx.report.document import Block, Details, Section, Table
from swarmdx.report.summary import Results, cohort_line
from swarmdx.report.wording import ABSENT, number, percent, significant
from swarmdx.tables.words import counted

LEFT_OUT_SHOWN = 40


def data_section(results: Results) -> Section:
    """Who was studied, whether they were enough, and which columns were left out."""
    data = results["data"]
    blocks: list[Block] = [
        flow(data),
        sample_size(results),
        Details("Patient characteristics", [_characteristics(results)]),
    ]
    if data["left_out"]:
        frame = pd.DataFrame(list(data["left_out"].items()), columns=["Column", "Reason"])
        caption = "Columns not offered to the model." + " The CSV file lists all." * (
            len(frame) > LEFT_OUT_SHOWN
        )
        table = Table("left_out", caption, frame[:LEFT_OUT_SHOWN], frame, prose=True)
        blocks.append(Details(f"Columns left out ({len(frame):,})", [table]))
    return Section("Patients and data", blocks)


def flow(data: Results) -> str:
    """The rows and columns that entered the analysis."""
    text = f"The analysis used {cohort_line(data)}."
    if data["rows_without_outcome"]:
        text += f" It left out {counted(data['rows_without_outcome'], 'row')} with no outcome."
    missing = (
        f"{percent(data['missing_share'])} of their values were" if data["missing_share"] else "no value was"
    )
    text += f" The model was offered {counted(len(data['features']), 'measurement')}; {missing} missing."
    if data["patients"] < data["rows"]:
        alike = f"Rows with the same “{data['group']}”" if data["group"] else "Identical rows"
        text += f" {alike} were kept together in every split."
    return text


def sample_size(results: Results) -> str:
    """The cohort's size against Riley's minimum."""
    size, data = results["sample_size"], results["data"]
    source = "from held-out rows" if size["r2_is_held_out"] else "the customary 15% of its maximum"
    outcome = "" if data["positive"] else f" for the rarest class, “{size['class']}”"
    if data["patients"] >= size["needed"]:
        verdict = "meets that floor"
    elif data["rows"] >= size["needed"]:
        verdict = "meets that floor only if its rows are separate patients"
    else:
        verdict = "falls short of that floor"
    return (
        f"Riley's criteria ask for at least {counted(size['needed'], 'patient')} to develop a regression "
        f"model{outcome} with {counted(size['parameters'], 'candidate parameter')} and a Cox-Snell R² of "
        f"{number(size['r2'], 2)} ({source}). This study {verdict}."
    )


def _characteristics(results: Results) -> Table:
    data, rows = results["data"], []
    sizes = data["class_rows"]
    for column in results["characteristics"]:
        name, missing = column["name"], column["missing"]
        if "quartiles" in column:
            rows.append([name, *map(_median_and_quartiles, column["quartiles"])])
        measured = [size - absent for size, absent in zip(sizes, missing, strict=True)]
        rows += [
            [f"{name}: {level}", *map(_share, counts, measured)] for level, counts in column.get("levels", [])
        ]
        if any(missing):
            rows.append([f"{name}: missing", *map(_share, missing, sizes)])
    headings = [f"{label} (n = {size:,})" for label, size in zip(data["classes"], sizes, strict=True)]
    caption = "Characteristics by class: median (quartiles), or rows (share)."
    if len(results["characteristics"]) < len(data["features"]):
        caption += f" Only the {len(results['characteristics'])} most important measurements are shown."
    return Table("characteristics", caption, pd.DataFrame(rows, columns=["Measurement", *headings]))


def _median_and_quartiles(quartiles: list[float] | None) -> str:
    if quartiles is None:
        return ABSENT
    low, median, high = map(significant, quartiles)
    return f"{median} ({low} to {high})"


def _share(rows: int, total: int) -> str:
    return f"{rows:,} ({percent(rows / total, 0)})" if total else ABSENT
