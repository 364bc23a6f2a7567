"""The entry point: one command, and its exit status."""

import io
import os
import sys
from collections.abc import Sequence

from swarmdx.cli import commands
from swarmdx.cli.parser import build_parser
from swarmdx.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 0 when done, 2 for bad input or a file that cannot be written, and 130 when interrupted."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(arguments)
    except InputError as error:
        return _fail(str(error), 2)
    except BrokenPipeError:  # as in `swarmdx predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _fail(f"{error}. Mend that, then run the same command again.", 2)
    except KeyboardInterrupt:
        return _fail(
            "Stopped. For `fit` and `compare`, the same command carries on from the finished folds.", 130
        )
    return 0


def _run(arguments: Sequence[str] | None) -> None:
    parser = build_parser()
    given = parser.parse_args(arguments)
    name = vars(given).pop("command", None)
    if name is None:
        parser.print_help()
    elif text := getattr(commands, name)(given):
        print(text)
    sys.stdout.flush()


def _fail(message: str, status: int) -> int:
    print(f"swarmdx: {message}", file=sys.stderr)
    return status
