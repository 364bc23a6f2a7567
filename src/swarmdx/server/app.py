"""`swarmdx serve`: a saved model behind a form and a JSON endpoint."""

import socket
from pathlib import Path

from swarmdx.errors import InputError, import_extra
from swarmdx.model.storage import load_model
from swarmdx.server.guards import is_loopback


def serve(
    model_path: Path, *, host: str = "127.0.0.1", port: int = 8000, prevalence: float | None = None
) -> None:
    """Serve the model until interrupted. Port 0 picks a free one."""
    uvicorn = import_extra("uvicorn", "serve")
    import_extra("fastapi", "serve")
    from swarmdx.server.routes import create_app

    app = create_app(load_model(model_path).at_prevalence(prevalence), host)
    with _listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        print(f"Open http://{address}:{listener.getsockname()[1]}/ in a browser. Ctrl-C stops.", flush=True)
        if not is_loopback(host):
            print(
                "Other machines can reach this page, and it has neither a password nor encryption.",
                flush=True,
            )
        # No access log: an address could hold a patient's values.
        config = uvicorn.Config(app, access_log=False, log_level="warning", server_header=False)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port} ({error}). Choose another --port.") from None
