"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import swarmdx
from swarmdx.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), flags=re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, request):
    if "papers.datasets" in page.read_text() or "swarmdx reproduce" in str(examples(page)):
        monkeypatch.setenv("SWARMDX_DATA", str(request.getfixturevalue("data_dir")))
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in examples(page):
        if saved_as := re.match(r"# (\w+\.py)\n", code):
            Path(saved_as[1]).write_text(code)
            continue
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *words = shlex.split(line, comments=True)
            assert program == "swarmdx"
            assert main(words) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize("name", swarmdx.__all__)
def test_every_public_name_is_there_and_in_the_manual(name):
    assert getattr(swarmdx, name).__name__ == name
    assert name in (ROOT / "docs/python.md").read_text()
