"""The web application: the form at / and the JSON endpoint at /api/predict."""

import json
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse

from swarmdx import __version__
from swarmdx.errors import InputError
from swarmdx.model.fitted import Model
from swarmdx.server.guards import HEADERS, MAX_REQUEST_BYTES, is_own_host
from swarmdx.server.opinion import NOTICE, Opinion, Refusal, opinion_of, patient_schema
from swarmdx.server.page import field_name, render_page
from swarmdx.tables import CellError

UNPROCESSABLE = 422


def create_app(model: Model, host: str = "127.0.0.1") -> FastAPI:
    """The application for one model, to be served on `host`."""
    # FastAPI's documentation pages load their scripts from the network, so only /openapi.json is served.
    app = FastAPI(title="swarmdx", version=__version__, description=NOTICE, docs_url=None, redoc_url=None)
    request_body = {"required": True, "content": {"application/json": {"schema": patient_schema(model)}}}

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if not is_own_host(request.headers.get("host", ""), host):
            return JSONResponse({"detail": "The Host header does not name this server."}, 400, HEADERS)
        response = await answer(request)
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(InputError)
    async def refuse(request: Request, error: InputError) -> Response:
        refusal = Refusal(detail=str(error))
        if isinstance(error, CellError):
            refusal = Refusal(detail="Some values cannot be read.", fields=error.by_column)
        return JSONResponse(refusal.model_dump(), UNPROCESSABLE)

    @app.get("/", include_in_schema=False)
    def blank_form() -> Response:
        return HTMLResponse(render_page(model, {}))

    @app.post("/", include_in_schema=False)
    async def filled_form(request: Request) -> Response:
        form = dict(parse_qsl((await _body(request)).decode(errors="replace")))
        values = {name: form.get(field_name(index), "") for index, name in enumerate(model.features)}
        try:
            opinion = await run_in_threadpool(opinion_of, model, values)
        except CellError as error:
            return HTMLResponse(render_page(model, values, errors=error.by_column))
        return HTMLResponse(render_page(model, values, opinion))

    @app.post(
        "/api/predict",
        responses={UNPROCESSABLE: {"model": Refusal}},
        openapi_extra={"requestBody": request_body},
    )
    async def predict(request: Request) -> Opinion:
        """One patient's risk and its explanation. Send every column by name, with null for a blank."""
        return await run_in_threadpool(opinion_of, model, _json_values(await _body(request)))

    return app


async def _body(request: Request) -> bytes:
    """The request's body, counted as it arrives, since Content-Length may be absent."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise HTTPException(413, f"A request may hold at most {MAX_REQUEST_BYTES:,} bytes.")
    return bytes(body)


def _json_values(body: bytes) -> dict[str, Any]:
    try:
        values = json.loads(body)
    except (ValueError, RecursionError):
        values = None
    if not values or not isinstance(values, dict) or any(isinstance(v, list | dict) for v in values.values()):
        raise InputError(
            'Send one JSON object with a value for each column, such as {"age": 54, "sex": "F"}.'
        )
    return values
