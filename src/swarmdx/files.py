"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_atomic(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Write `content` beside `path`, then rename it into place.

    Only the owner can read a private file. Any other keeps the permissions of the file that it replaces.
    """
    path = path.expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        write_new(draft, content, private=private, replacing=path)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, content: str | bytes, *, private: bool, replacing: Path) -> None:
    """Create `path` on the disk, fit to take the place of the file `replacing` if there is one."""
    mode = 0o600 if private else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        if not private:
            with suppress(OSError):  # nothing to replace, or a drive without permissions
                shutil.copymode(replacing, path)
        stream.write(content.encode() if isinstance(content, str) else content)
        stream.flush()
        os.fsync(stream.fileno())
