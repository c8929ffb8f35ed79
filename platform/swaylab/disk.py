"""Making a file, or a folder's list of files, last through a power cut."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def sync(path: Path) -> None:
    if os.name == "nt" and path.is_dir():
        return  # Windows can't open a folder.
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
            import fcntl

            with suppress(OSError):  # Network drives don't support it.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
