"""Finding a conversation's files among what was downloaded from Polis."""

import re
from pathlib import Path

from swaylab.errors import UserError

# Polis puts the time of the download and the conversation's id before a file's name.
_DOWNLOAD = re.compile(
    r"(?:\d{4}-\d\d-\d\d-\d{4}-)?(?:(?!participants?-)(?P<conversation>[a-z0-9]+)-)?"
    r"(?P<table>comments|votes)(?: \(\d+\))?\.(?:csv|tsv|xlsx)",
    re.IGNORECASE,
)


def find_conversation(folder: Path) -> dict[str, Path]:
    """The paths of those of comments.csv and votes.csv that are there, under those names."""
    found: dict[str, Path] = {}
    owners: set[tuple[Path, str | None]] = set()
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        match = _DOWNLOAD.fullmatch(path.name)
        if not match:
            continue
        owners.add((path.parent, match["conversation"]))
        other = found.setdefault(f"{match['table'].lower()}.csv", path)
        if len(owners) > 1 or other != path:
            first = other if other != path else next(iter(found.values()))
            raise UserError(
                f"{first.relative_to(folder)} and {path.relative_to(folder)} are from two "
                "conversations, or two downloads of one. Analyse one at a time."
            )
    return found
