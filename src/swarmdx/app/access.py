"""The secret that keeps other users of this computer, and web sites, out of the app."""

import hmac
import secrets

from fastapi import Request, Response


class Token:
    """A browser shows the token once, in the address, and from then on in a cookie."""

    def __init__(self) -> None:
        self.secret = secrets.token_urlsafe(32)
        self._used_tickets: set[str] = set()

    def admits(self, request: Request) -> bool:
        return _same(request.cookies.get(_cookie_name(request), ""), self.secret)

    def redeems(self, given: str) -> bool:
        """Whether `given` is the token, or a ticket that has not been used before."""
        if given not in self._used_tickets and _same(given, _signed(given.partition(".")[0], self.secret)):
            self._used_tickets.add(given)
            return True
        return _same(given, self.secret)

    def remember(self, request: Request, response: Response) -> None:
        response.set_cookie(_cookie_name(request), self.secret, httponly=True, samesite="lax")


def ticket_for(secret: str) -> str:
    """A stand-in for the token that works once, since other users can read a browser's command line."""
    return _signed(secrets.token_hex(8), secret)


def _signed(text: str, secret: str) -> str:
    return f"{text}.{hmac.digest(secret.encode(), text.encode(), 'sha256').hex()}"


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, where another app may be running."""
    return f"swarmdx-{request.scope['server'][1]}"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
