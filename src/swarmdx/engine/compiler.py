"""How every kernel is compiled: without the GIL, and cached on disk where that is possible."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit

_SOURCE_HASH = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
# Without its runtime (_nrt) numba counts no references, which would cost more than a short kernel's work.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile `function` with numba on first use. It cannot allocate, so callers pass scratch arrays."""
    # numba misses edits to a callee in another file, so the cache file is named after all of the engine.
    function.__qualname__ += f"_{_SOURCE_HASH:08x}"
    kernel = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process
        kernel.enable_caching()
    return kernel


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper into its compiled callers, so that passing it many arrays costs nothing."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return njit(forceinline=True, **options)(function)
