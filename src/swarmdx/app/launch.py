"""`swarmdx app`: take the home folder and a port, start the worker, and open the page."""

import socket
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from swarmdx.app.access import Token, ticket_for
from swarmdx.app.network import LOOPBACK, address_of, answer_requests, listen
from swarmdx.app.runner import Runner
from swarmdx.app.studies import Studies
from swarmdx.errors import InputError
from swarmdx.files import write_atomic
from swarmdx.messages import _, message

# The same port each time lets a tab that was left open find the next app.
USUAL_PORT = 8642


def run_app(port: int | None, browser: bool, home: Path | None) -> None:
    """Serve the app until interrupted. If one is already using `home`, open that instead."""
    home = (home or user_data_path("swarmdx", appauthor=False)).expanduser().absolute()
    folder = _private_folder(home)
    address_file = folder / "address"
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        _open_running_app(address_file, browser)
        return
    with lock, _listen(port) as listener, closing(Runner()) as runner:
        studies, token = Studies(folder), Token()
        studies.sweep()
        address = f"{address_of(listener, LOOPBACK)}?token={token.secret}"
        with suppress(OSError):  # on a full disk the app must still start, so that studies can be deleted
            write_atomic(address_file, address, private=True)
        print(_("Open this address in a browser:"), address)
        print(_("Studies are kept in {folder}.", folder=home))
        print(_("Leave this window open while you work. Ctrl-C stops swarmdx."), flush=True)
        if browser:
            threading.Thread(target=_open_browser, args=(address,), daemon=True).start()

        from swarmdx.app.site import create_site  # the browser starts meanwhile

        try:
            answer_requests(create_site(studies, runner, token), listener)
        finally:
            address_file.unlink(missing_ok=True)


def _private_folder(home: Path) -> Path:
    """The folder of studies, for its owner alone. So is `home`, unless it also holds other things."""
    folder = home / "studies"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        if list(home.iterdir()) == [folder]:
            home.chmod(0o700)
    except OSError as error:
        cause = message(
            "Cannot keep studies in {folder}: {reason}. Choose another {--home}.",
            folder=home,
            reason=error.strerror,
        )
        raise InputError(cause) from None
    return folder


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return listen(LOOPBACK, USUAL_PORT)
    return listen(LOOPBACK, port or 0)


def _open_running_app(address_file: Path, browser: bool) -> None:
    try:
        address = address_file.read_text()
    except OSError:
        cause = message("Another swarmdx app is using this folder. Close it, or choose another {--home}.")
        raise InputError(cause) from None
    print(_("swarmdx is already running. Open this address in a browser:"), address)
    if browser:
        _open_browser(address)


def _open_browser(address: str) -> None:
    page, secret = address.split("?token=")
    webbrowser.open(f"{page}?token={ticket_for(secret)}")
