"""How every kernel is compiled: without the GIL, and cached on disk where that is possible."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba import njit
from numba.core import event

_CONFIG: Any = numba.config  # its names are made as it loads, so type checkers cannot see them
# Without its runtime (_nrt) numba counts no references, which would cost more than a short kernel's work.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile `function` with numba on first use. It cannot allocate, so callers pass scratch arrays."""
    # numba misses edits to a callee in another file, so the cache file is named after all that it imports.
    function.__qualname__ += f"_{_source_hash(function.__module__.rpartition('.')[2]):08x}"
    kernel = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process
        kernel.enable_caching()
    return kernel


def awaits_caching(kernel: Any) -> bool:
    """Whether `kernel` has yet to be compiled, and will then be kept on disk."""
    folder = kernel.stats.cache_path
    return (
        bool(folder)
        and not kernel.signatures
        and not any(Path(folder).glob(f"*{kernel.py_func.__qualname__}*"))
    )


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper into its compiled callers, so that passing it many arrays costs nothing."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return njit(forceinline=True, **options)(function)


def internal(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code calls, and so needs no entry from Python."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return njit(**options)(function)


class _LightOptimisation(event.Listener):
    """Our loops are vectorised by hand. LLVM's higher levels double the first run's wait and gain nothing.

    numba has one level for the whole process, so it is lowered only while one of our kernels compiles.
    """

    def __init__(self) -> None:
        self._earlier: list[Any] = []

    def on_start(self, compiling: event.Event) -> None:
        self._earlier.append(_CONFIG.OPT)
        if compiling.data["dispatcher"].py_func.__module__.startswith(__package__):
            _CONFIG.OPT = type(_CONFIG.OPT)(1)

    def on_end(self, _compiling: event.Event) -> None:
        _CONFIG.OPT = self._earlier.pop()


event.register("numba:compile", _LightOptimisation())


@cache
def _source_hash(module: str) -> int:
    source = Path(__file__).with_name(f"{module}.py").read_bytes()
    imported = re.findall(rb"^from swarmdx\.engine\.(\w+) import", source, re.MULTILINE)
    return zlib.crc32(source + str([_source_hash(name.decode()) for name in imported]).encode())
