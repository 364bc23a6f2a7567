"""What keeps the pages private: the checks on every request, and the headers on every answer."""

from collections.abc import AsyncIterator

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from swarmdx.app.network import is_own_host
from swarmdx.messages import _

POLICY = "Content-Security-Policy"
# These pages carry their scripts and styles inside them, and a policy of their own that says so.
SELF_CONTAINED = {POLICY: "frame-ancestors 'none'"}

_HEADERS = {
    POLICY: (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Refuses requests that are addressed to another host, or that another site's page has made."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app, self.host = app, host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(event: Message) -> None:
            if event["type"] == "http.response.start":
                headers = MutableHeaders(scope=event)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(event)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not is_own_host(host, self.host):
            return JSONResponse({"detail": _("The Host header does not name this server.")}, 400)
        if origin is not None and origin.partition("://")[2] != host:
            return JSONResponse({"detail": _("Requests from other web pages are not accepted.")}, 403)
        return None


async def chunks_of(request: Request, limit: int, too_large: str) -> AsyncIterator[bytes]:
    """The request's body, counted as it arrives, since Content-Length may be absent."""
    size, declared = 0, int(request.headers.get("content-length", 0))
    if declared > limit:
        raise HTTPException(413, too_large)
    async for chunk in request.stream():
        size += len(chunk)
        if size > limit:
            raise HTTPException(413, too_large)
        yield chunk


async def body_of(request: Request, limit: int) -> bytes:
    too_large = _("A request may hold at most {limit:,} bytes.", limit=limit)
    return b"".join([chunk async for chunk in chunks_of(request, limit, too_large)])
