"""What to tell the user when the trouble is not in their input."""

import errno

from swarmdx.findings import STOP, Finding
from swarmdx.messages import message


def disk_failure(error: OSError) -> Finding:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause = message(
            "The disk is full. Free some space, for example by deleting an earlier study, and try again. "
            "Everything that was saved before is unharmed."
        )
        return Finding("disk-full", STOP, cause)
    cause = message(
        "A file could not be read or written ({reason}). Close any program that has this study's files open, "
        "check that the disk has room, and try again.",
        reason=error.strerror or str(error),
    )
    return Finding("disk-error", STOP, cause)


def unexpected_failure(error: Exception) -> Finding:
    if isinstance(error, MemoryError):
        cause = message("There is not enough memory. Close other programs, or use fewer rows or columns.")
        return Finding("out-of-memory", STOP, cause)
    cause = message(
        "Something went wrong inside swarmdx ({error}). Your table and choices are saved. Please report "
        "this, with the details from the window in which swarmdx was started.",
        error=type(error).__name__,
    )
    return Finding("internal-error", STOP, cause)
