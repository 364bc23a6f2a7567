"""How every kernel is compiled: without the GIL, and cached on disk where that is possible."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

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


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper into its compiled callers, so that passing it many arrays costs nothing."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return njit(forceinline=True, **options)(function)


@cache
def _source_hash(module: str) -> int:
    source = Path(__file__).with_name(f"{module}.py").read_bytes()
    imported = re.findall(rb"^from swarmdx\.engine\.(\w+) import", source, re.MULTILINE)
    return zlib.crc32(source + str([_source_hash(name.decode()) for name in imported]).encode())
