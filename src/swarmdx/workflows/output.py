"""Writing results without losing any: nothing finished is replaced unasked, and an input never is."""

import json
import math
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from swarmdx.errors import InputError
from swarmdx.files import write_atomic

RESULTS = "results.json"
MODEL = "model.swarmdx"
TOP_FILES = (RESULTS, "report.html", MODEL, "predictions.csv")
SUBFOLDERS = ("figures", "tables")
IN_SUBFOLDER = re.compile(r"(figures|tables)/[\w.-]+\.(svg|png|csv)")


def check_file(out: Path, *, inputs: Iterable[object] = (), overwrite: bool = False) -> None:
    """Refuse to write the file `out` over one of the paths in `inputs`, or over anything else unasked."""
    _spare_inputs([out], inputs)
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file, such as {out / 'risks.csv'}.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} already exists. Choose another --out, or add --overwrite to replace it.")


def check_folder(
    out: Path, *, inputs: Iterable[object] = (), overwrite: bool = False, names: Iterable[str] = ()
) -> None:
    """Refuse a results folder that cannot safely be written. Call this before any long work.

    `names` are files to be written besides the usual ones.
    """
    names = [*TOP_FILES, *names]
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file. Give --out the name of a folder for the results.")
    _spare_inputs([out / name for name in (*names, *_earlier_files(out))], inputs)
    taken = [name for name in (*names, *SUBFOLDERS) if (out / name).exists()]
    cut_short = (unfinished(out) / "replacing").exists() and RESULTS not in taken
    if taken and not overwrite and not cut_short:
        what = "finished results" if RESULTS in taken else taken[0]
        raise InputError(f"{out} already holds {what}. Choose another --out, or add --overwrite to replace.")


def unfinished(out: Path) -> Path:
    """Where work in progress waits. It is removed once the results are in place."""
    return out / ".unfinished"


def start_folder(out: Path) -> Path:
    """Create the private folder for work in progress, and return it."""
    try:
        unfinished(out).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write in {out}: {error.strerror}. Choose another --out.") from None
    return unfinished(out)


def write_folder(
    out: Path,
    files: Mapping[str, str | bytes],
    results: Mapping[str, Any],
    *,
    inputs: Iterable[object] = (),
    overwrite: bool = False,
) -> None:
    """Write `files` (relative path to content) and `results.json`, which arrives last and lists the others.

    Everything is first written aside, so a full disk leaves earlier results whole. Their files are then
    removed; other files in the folder stay.
    """
    check_folder(out, inputs=inputs, overwrite=overwrite, names=files)
    work = start_folder(out)
    everything = {**files, RESULTS: json_text({**results, "files": sorted(files)})}
    for name, content in everything.items():
        write_atomic(work / name, content, private=name == MODEL)
    (work / "replacing").touch()
    for name in (RESULTS, *_earlier_files(out)):
        (out / name).unlink(missing_ok=True)
    for name in everything:
        (out / name).parent.mkdir(exist_ok=True)
        (work / name).replace(out / name)
    shutil.rmtree(work)


def json_text(data: Any) -> str:
    """Strict JSON: NumPy values become plain ones, and NaN and infinity become null."""
    return json.dumps(plain(data), indent=1, allow_nan=False) + "\n"


def plain(data: Any) -> Any:
    """A copy of `data` made only of what JSON can hold."""
    if isinstance(data, np.ndarray | np.generic):
        data = data.tolist()
    if isinstance(data, float):
        return data if math.isfinite(data) else None
    if isinstance(data, list | tuple):
        return [plain(item) for item in data]
    if isinstance(data, dict):
        return {key: plain(value) for key, value in data.items()}
    return data


def earlier_results(out: Path) -> dict[str, Any]:
    """What the folder's results.json holds; nothing if there is none, or it is not one of ours."""
    try:
        results = json.loads((out / RESULTS).read_bytes())
        return results if isinstance(results["files"], list) else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _earlier_files(out: Path) -> list[str]:
    """The files of the earlier results, as far as they have names that swarmdx gives."""
    listed = map(str, earlier_results(out).get("files", []))
    return [name for name in listed if name in TOP_FILES or IN_SUBFOLDER.fullmatch(name)]


def _spare_inputs(outputs: list[Path], inputs: Iterable[object]) -> None:
    for source in inputs:
        if not isinstance(source, str | Path) or not Path(source).exists():
            continue
        if any(path.exists() and path.samefile(source) for path in outputs):
            raise InputError(f"The results would replace {source}, which is an input. Choose another --out.")
