"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import secrets
from pathlib import Path


def write_atomic(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Write `content` beside `path`, then rename it into place. Only the owner can read a private file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
