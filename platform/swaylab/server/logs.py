"""Log lines that say what failed and where, and hold nothing that came from a participant.

No pattern can recognise a participant's words, so values are left out rather than searched.
"""

import logging
import os
import re
import traceback
from pathlib import Path

from swaylab.errors import chain

PLACEHOLDER = re.compile(r"%(\(\w+\))?[-#0 +.\d]*[a-z]")


class PrivateFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # A copy, since another handler may have left the full text on the original.
        private = {"msg": _message(record), "args": (), "exc_info": None, "exc_text": None}
        line = super().format(logging.makeLogRecord(vars(record) | private))
        error = record.exc_info[1] if record.exc_info else None
        return "\n".join([line, *map(_traceback, reversed(list(chain(error))))])


def _message(record: logging.LogRecord) -> str:
    if isinstance(record.msg, BaseException):
        return _causes(record.msg)
    if record.name.startswith("swaylab.") and isinstance(record.args, tuple):
        values = (_causes(v) if isinstance(v, BaseException) else v for v in record.args)
        return str(record.msg) % tuple(values) if record.args else str(record.msg)
    if hasattr(record, "status_code"):  # Django's line about a response has its path.
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        return f"Status {record.status_code}" + (f" at /{match.route}" if match else "")
    # A library's message that comes without arguments may have had its values put in already.
    words = PLACEHOLDER.sub("…", str(record.msg)).strip() if record.args else "…"
    return f"{words} ({Path(record.pathname).name}:{record.lineno})"


def _causes(error: BaseException) -> str:
    return " from ".join(dict.fromkeys(map(_name, chain(error))))


def _name(error: BaseException) -> str:
    """Its class, and the system's or SQLite's fixed words for it. PostgreSQL's are classes."""
    words = getattr(error, "sqlite_errorname", "")
    if isinstance(error, OSError) and isinstance(error.errno, int):
        words = os.strerror(error.errno)
    return f"{type(error).__name__} ({words})" if words else type(error).__name__


def _traceback(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{_name(error)}"
