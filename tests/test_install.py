"""Installing the package afresh, outside the checkout. These download its dependencies."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*words, **settings):
    return subprocess.run([str(word) for word in words], capture_output=True, text=True, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_and_predict_from_a_clean_install_with_nowhere_to_cache(source, tmp_path):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT, check=True)
        (package,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", with_pip=True)
    run(tmp_path / "env/bin/pip", "install", package, check=True)

    # A file in the way of each cache folder stops root too, which read-only permissions would not.
    (engine,) = tmp_path.glob("env/lib/*/site-packages/swarmdx/engine")
    run("rm", "-rf", engine / "__pycache__", check=True)
    (engine / "__pycache__").touch()
    (tmp_path / "home").touch()
    place = {"cwd": tmp_path, "env": {"PATH": os.defpath, "HOME": str(tmp_path / "home")}}
    swarmdx = tmp_path / "env/bin/swarmdx"

    assert "AUC 0.99" in run(swarmdx, "demo", "--out", "demo", **place).stdout
    assert (
        len(run(swarmdx, "predict", "demo/model.swarmdx", "demo/wisconsin.csv", **place).stdout.splitlines())
        == 570
    )
    serving = run(swarmdx, "serve", "demo/model.swarmdx", **place)
    assert serving.returncode == 2
    assert "pip install" in serving.stderr and "[serve]" in serving.stderr
