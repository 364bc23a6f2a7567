"""How long the app takes to show a workbook and to audit it again, beside `swarmdx inspect` on the same file.

python benchmarks/app.py
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from timing import run_python, timed

ROWS, COLUMNS, RUNS = 5000, 40, 5
READING_TIME = 15  # seconds that a user spends finding the file, while the worker warms up


def write_workbook(path: Path) -> None:
    rng = np.random.default_rng(0)
    ill = rng.random(ROWS) < 0.3
    table = pd.DataFrame(rng.lognormal(0.1 * ill[:, None], size=(ROWS, COLUMNS - 3)).round(2)).add_prefix(
        "marker"
    )
    table = table.assign(
        id=rng.permutation(ROWS), sex=rng.choice(["F", "M"], ROWS), ill=np.where(ill, "yes", "no")
    )
    table.to_excel(path, index=False)


def one_round(client: httpx.Client, workbook: Path) -> dict[str, float]:
    """Each upload is a new study, so nothing of an earlier round is reused."""

    def post(address, **request):
        return timed(lambda: client.post(address, **request).raise_for_status())

    inspect, _ = timed(lambda: run_python("-m", "swarmdx", "inspect", workbook, "--target", "ill"))
    upload, page = post("/studies?name=table.xlsx", content=workbook.read_bytes())
    study = page.url.path.removesuffix("/table")
    return {
        "swarmdx inspect": inspect,
        "upload and show": upload,
        "choose the outcome": post(f"{study}/table", data={"shown": '{"target": []}', "target": "ill"})[0],
        "change a role": post(f"{study}/columns", data={"column": "1 marker0", "role": "left_out"})[0],
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_workbook(workbook := Path(folder) / "table.xlsx")
        command = [
            sys.executable,
            "-m",
            "swarmdx",
            "app",
            "--no-browser",
            "--port",
            "0",
            "--home",
            Path(folder) / "home",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                origin, token = re.search(r"(http://\S+)/(\?token=[\w-]+)", app.stdout.readline()).groups()
                with httpx.Client(
                    base_url=origin, follow_redirects=True, trust_env=False, timeout=120
                ) as client:
                    client.get(f"/{token}")
                    time.sleep(READING_TIME)
                    rounds = pd.DataFrame([one_round(client, workbook) for _ in range(RUNS)])
            finally:
                app.terminate()
    print(f"A workbook of {ROWS:,} rows and {COLUMNS} columns, {RUNS} runs")
    medians = rounds.median()
    summary = {
        "median (s)": medians,
        "first (s)": rounds.iloc[0],
        "median / inspect": medians / medians.iloc[0],
    }
    print(pd.DataFrame(summary).round(2).to_string())


if __name__ == "__main__":
    main()
