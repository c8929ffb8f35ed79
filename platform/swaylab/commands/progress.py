"""Showing that a command is at work."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from swaylab.analyses import Progress


@contextmanager
def progress_line() -> Iterator[Progress]:
    console = Console(stderr=True, markup=False, highlight=False)
    with console.status("Working") as status:
        # Where no spinner can turn, as in a log, each step gets a line.
        yield (lambda text: status.update(Text(text))) if console.is_terminal else console.print
