"""What keeps the page private to its user."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

MAX_REQUEST_BYTES = 1_000_000

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach `host`."""
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def is_own_host(header: str, bound: str) -> bool:
    """Whether a Host header names this server, and not a web site that has pointed its name here."""
    try:
        name = urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return False
    if "@" in header or "/" in header:
        return False
    if is_loopback(bound):
        return is_loopback(name)
    return _address(name) is not None or name in ("localhost", bound.lower(), socket.gethostname().lower())


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
