import hashlib
import json
import shutil
import socket

import numpy as np
import pandas as pd
import pytest

from swarmdx.errors import InputError
from swarmdx.papers import datasets
from swarmdx.papers.reproduce import reproduce
from swarmdx.settings import ReproduceSettings

CONTENT = b"1 2 3\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SWARMDX_DATA", str(tmp_path / "cache"))
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)  # between retries
    return tmp_path / "cache"


@pytest.fixture
def served(publisher, monkeypatch):
    """A small file that the loopback publisher offers, under its true hash."""
    address = datasets.SOURCES["heart.dat"][0].replace("heart", "small")
    monkeypatch.setitem(datasets.SOURCES, "small.dat", (address, hashlib.sha256(CONTENT).hexdigest()))
    (publisher / "small.dat").write_bytes(CONTENT)
    return publisher / "small.dat"


@pytest.mark.parametrize(
    ("load", "shape", "diseased", "missing"),
    [
        (datasets.coimbra, (116, 9), 64, 0),
        (datasets.wisconsin_diagnostic, (569, 30), 212, 0),
        (datasets.wisconsin_original, (699, 9), 241, 16),
        (datasets.breast_tissue, (106, 9), 54, 0),
        (datasets.statlog_heart, (270, 13), 120, 0),
        (datasets.pima, (768, 8), 268, 5 + 35 + 227 + 374 + 11),
    ],
)
def test_each_table_has_its_documented_counts(data_dir, monkeypatch, load, shape, diseased, missing):
    monkeypatch.setenv("SWARMDX_DATA", str(data_dir))
    sample = load()
    assert (sample.X.shape, sample.y.sum(), np.isnan(sample.X).sum()) == (shape, diseased, missing)
    assert len(sample.names) == shape[1]


def test_a_file_is_downloaded_once(served, cache):
    assert datasets.fetch("small.dat") == cache / "small.dat"
    served.unlink()
    assert datasets.fetch("small.dat").read_bytes() == CONTENT


def test_a_download_that_fails_once_is_tried_again(served):
    busy = served.with_suffix(".busy")
    busy.touch()
    assert datasets.fetch("small.dat").read_bytes() == CONTENT
    assert not busy.exists()


def test_a_read_only_folder_is_only_read(served, cache):
    cache.mkdir()
    shutil.move(served, cache)
    cache.chmod(0o555)
    before = cache.stat().st_mtime_ns
    assert datasets.fetch("small.dat").read_bytes() == CONTENT
    assert cache.stat().st_mtime_ns == before


def test_a_download_with_the_wrong_content_is_not_kept(served, cache):
    served.write_bytes(b"<html>Please sign in</html>")
    with pytest.raises(InputError, match="could not be downloaded"):
        datasets.fetch("small.dat")
    assert not list(cache.iterdir())


def test_a_different_file_of_the_same_name_is_neither_used_nor_replaced(served, cache):
    cache.mkdir()
    (cache / "small.dat").write_text("my own notes")
    with pytest.raises(InputError, match="differs from the published file"):
        datasets.fetch("small.dat")
    assert (cache / "small.dat").read_text() == "my own notes"


def test_a_folder_that_cannot_be_made_is_explained(served, cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(InputError, match="set SWARMDX_DATA"):
        datasets.fetch("small.dat")


def test_offline_the_message_says_what_to_put_where(cache, monkeypatch, tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{not_listening.getsockname()[1]}/heart.dat"
        monkeypatch.setitem(datasets.SOURCES, "heart.dat", (address, None))
        with pytest.raises(InputError) as caught:
            reproduce("gwo-svm", ReproduceSettings(), tmp_path / "out")
    assert all(part in str(caught.value) for part in (address, str(cache), "SWARMDX_DATA"))
    assert not (tmp_path / "out").exists()


def test_the_workbook_is_checked_by_its_content(cache):
    cache.mkdir()
    path = cache / "BreastTissue.xls"
    other = pd.DataFrame({"Case #": [1], "Class": ["car"], "I0": [2.0]})
    with path.open("wb") as stream:
        other.to_excel(stream, sheet_name="Data", index=False, engine="openpyxl")
    for content in (path.read_bytes(), b"<html>Please sign in</html>"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="differs from the published file"):
            datasets.breast_tissue()


def test_without_any_download_all_runs_what_it_can(tmp_path):
    summary = reproduce("all", ReproduceSettings(runs=1, jobs=1), tmp_path / "out")
    assert [folder.name for folder in (tmp_path / "out").iterdir()] == ["rfe-gwo-svc"]
    assert "Skipped pawoa-svm: dataR2.csv is not in" in summary
    assert summary.count("Skipped") == 4
    results = json.loads((tmp_path / "out" / "rfe-gwo-svc" / "results.json").read_text())
    assert "The Breast Tissue part was not run. BreastTissue.xls is not in" in results["warnings"][0]
    assert "The Breast Tissue part was not run." in summary
    assert not any("Tissue" in claim["what"] for claim in results["claims"])
