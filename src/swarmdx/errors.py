"""The one error that users are meant to see, and the import of optional packages."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; the command line prints it and exits with 2."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"This needs the '{extra}' extra, which is not installed. "
            f'In the swarmdx source folder, run: pip install ".[{extra}]"'
        ) from None
