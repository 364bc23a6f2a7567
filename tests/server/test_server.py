"""A real `swarmdx serve` process on loopback, driven by an HTTP client and by Chromium."""

import io
import re
import socket
import subprocess
import sys
from dataclasses import replace

import httpx
import numpy as np
import pandas as pd
import pytest

from swarmdx import DiagnosisClassifier, InputError
from swarmdx.server.app import serve
from swarmdx.server.guards import MAX_REQUEST_BYTES, is_own_host
from swarmdx.tables import TableOptions
from swarmdx.workflows.predict import predict

PATIENT = {"血糖": "123,45", "<b>x</b>": "0.5", "chest pain": "<i>typical</i>", "age": ""}


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    rng = np.random.default_rng(0)
    ill = rng.random(150) < 0.4
    X = pd.DataFrame(
        {
            "血糖": rng.normal(100 + 25 * ill, 15).round(2),
            "<b>x</b>": rng.normal(ill),
            "chest pain": rng.choice(["None", "<i>typical</i>"], 150),
            "age": rng.integers(20, 90, 150),
        }
    )
    model = DiagnosisClassifier(keep=list(X), random_state=0).fit(X, np.where(ill, "yes", "no")).model_
    metrics = {"auc": {"value": 0.871, "low": 0.81, "high": 0.92}, "sensitivity": None}
    path = tmp_path_factory.mktemp("served") / "model.swarmdx"
    replace(model, metrics=metrics).save(path)
    return path


@pytest.fixture(scope="module")
def address(model_path):
    command = [
        sys.executable,
        "-c",
        "from swarmdx.cli.main import main; main()",
        "serve",
        model_path,
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.terminate()
        assert server.stdout.read() == ""  # nothing that was sent was logged


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def page(browser, address):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    trouble = []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def expected(model_path):
    text, _ = predict(model_path, [PATIENT], out=None, options=TableOptions(), explain=True)
    return pd.read_csv(io.StringIO(text)).iloc[0]


def test_a_browser_fills_in_the_form_by_keyboard_and_shows_predicts_risk(page, expected):
    assert page.locator("label").all_inner_texts() == list(PATIENT)
    for value in PATIENT.values():
        page.keyboard.press("Tab")
        page.keyboard.type(value)
    page.keyboard.press("Enter")

    risk = page.locator("#risk")
    assert float(risk.get_attribute("data-probability")) == expected.probability
    assert risk.inner_text() == f"{expected.probability:.1%}"
    assert f"predicts {expected.prediction}" in page.inner_text("#verdict")
    assert "<b>x</b> 0.5" in page.inner_text("#explanation")
    assert page.locator("b, i").count() == 0
    for words in ("research use only", "0.871", "training sample were cases", "age: missing"):
        assert words in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_bad_value_gets_its_message_at_its_field(page):
    page.get_by_label("血糖").fill('"><b>high')
    page.get_by_role("button").click()
    field = page.locator("[aria-invalid]")
    assert field.input_value() == '"><b>high'
    assert "not a number" in page.inner_text("#" + field.get_attribute("aria-describedby"))
    assert page.locator("#risk, b").count() == 0

    field.fill("5,5")
    page.get_by_role("button").click()
    assert "5.5 is outside the training range" in page.inner_text(".flagged")


def test_the_json_endpoint_agrees_with_predict_and_is_described(client, expected):
    response = client.post("/api/predict", json=PATIENT | {"血糖": 123.45, "age": None})
    answer = response.json()
    assert (answer["probability"], answer["prediction"]) == (expected.probability, expected.prediction)
    assert answer["contributions"] == {name: expected[f"contribution_{name}"] for name in PATIENT}
    assert response.headers["cache-control"] == "no-store"
    described = client.get("/openapi.json").json()["paths"]["/api/predict"]["post"]["requestBody"]
    assert list(described["content"]["application/json"]["schema"]["properties"]) == list(PATIENT)


def test_bad_json_gets_a_message(client):
    assert list(client.post("/api/predict", json=PATIENT | {"age": "old"}).json()["fields"]) == ["age"]
    assert "'血糖'" in client.post("/api/predict", json={"age": 50}).json()["detail"]
    for body in (b"", b"{", b"[1]", b"{}", b'{"age": [1]}', b"[" * 9999, b"\xff", b'{"\\ud800": 1}'):
        assert client.post("/api/predict", content=body).status_code == 422


def test_a_foreign_host_and_an_oversized_request_are_refused(client):
    assert client.get("/", headers={"host": "clinic.example"}).status_code == 400
    assert client.post("/", content=iter([b"x" * MAX_REQUEST_BYTES, b"x"])).status_code == 413


@pytest.mark.parametrize(
    ("header", "bound", "allowed"),
    [
        ("localhost:8000", "127.0.0.1", True),
        ("[::1]:8000", "::1", True),
        ("localhost.clinic.example", "127.0.0.1", False),
        ("192.0.2.7", "127.0.0.1", False),
        ("192.0.2.7:8000", "0.0.0.0", True),
        ("clinic.example", "0.0.0.0", False),
        ("[", "127.0.0.1", False),
    ],
)
def test_which_host_headers_name_the_server(header, bound, allowed):
    assert is_own_host(header, bound) is allowed


def test_a_busy_port_and_a_missing_extra_get_the_fix(model_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match="another --port"):
        serve(model_path, port=busy.getsockname()[1])
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(InputError, match=r"pip install.*\[serve\]"):
        serve(model_path)
