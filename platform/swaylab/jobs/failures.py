"""A failure of the disk or the database in one line, with its cause and its path."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import Error, connection

from swaylab.errors import UserError, chain

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _NO_ROOM


def describe_failure(error: BaseException, written: Path | str) -> str:
    """Blank for any other error. `written` is where output goes: a failed write names no file."""
    for cause in filter(is_disk_full, chain(error)):  # Libraries wrap it in errors of their own.
        assert isinstance(cause, OSError)
        return f"Cannot write to {written}: {cause.strerror}."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, Error | sqlite3.Error):
        return describe_database_failure(error)
    return ""


def describe_database_failure(error: BaseException) -> str:
    words = str(error).partition("\n")[0].rstrip(".")
    if words == "database is locked":
        words = "another program has kept it locked. Close that program, and try again"
    return f"Cannot use the database {connection.settings_dict['NAME']}: {words}."


@contextmanager
def explaining_failures(written: Path | str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if line := describe_failure(error, written):
            raise UserError(line) from None
        raise
