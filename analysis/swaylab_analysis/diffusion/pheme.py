"""Read one event of the PHEME rumour scheme dataset, which has a folder for each thread."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import orjson
import pandas as pd

from swaylab.analyses import Progress
from swaylab.errors import UserError
from swaylab_analysis.diffusion.cleaning import Oddity
from swaylab_analysis.diffusion.network import ENDS
from swaylab_analysis.times import TWITTER

_SOURCES = "source-tweets"
_RETWEETS = "retweets.json"
_EDGES = "who-follows-whom.dat"
_VERDICTS = {"false": "misinformation", "true": "true"}


def thread_folders(event: Path) -> list[Path]:
    """Empty if this is no event folder."""
    return sorted(sources.parent for sources in event.glob(f"*/{_SOURCES}"))


def read_event(
    event: Path, verdict: str, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame, Counter[Oddity]]:
    """Edges from every thread, and source tweets and retweets from those with the verdict."""
    edges: list[list[str]] = []
    adoptions: list[tuple[str, str, float]] = []
    found: Counter[Oddity] = Counter()
    for thread in thread_folders(event):
        progress(f"Reading thread {thread.name}")
        if (thread / _EDGES).exists():
            edges += _edges(thread / _EDGES, event)
        else:
            found[Oddity.THREAD_WITHOUT_EDGES] += 1
        if verdict != "all" and not _annotated(thread / "annotation.json", verdict, event):
            found[Oddity.THREAD_NOT_CHOSEN] += 1
            continue
        source = thread / _SOURCES / f"{thread.name}.json"
        adoptions.append((thread.name, *_tweet(_text(source, event), _name(source, event))))
        if (thread / _RETWEETS).exists():
            lines = _lines(thread / _RETWEETS, event)
            adoptions += [(thread.name, *_tweet(line, place)) for place, line in lines]
        else:
            found[Oddity.THREAD_WITHOUT_RETWEETS] += 1
    shares = pd.DataFrame(adoptions, columns=["cascade", "user", "time"])
    found[Oddity.DATE] = len(shares)
    return pd.DataFrame(edges, columns=ENDS, dtype=str), shares, found


def _edges(path: Path, event: Path) -> Iterator[list[str]]:
    for place, line in _lines(path, event):
        ends = line.split()
        if len(ends) != 2:
            raise UserError(f"{place}: this is not a follower's id, a tab and a followee's id.")
        yield ends


def _tweet(text: str, place: str) -> tuple[str, float]:
    try:
        tweet = orjson.loads(text)
        user = tweet["user"]["id"]
        moment = datetime.strptime(tweet["created_at"], TWITTER)
    except orjson.JSONDecodeError as error:
        raise UserError(f"{place}: this is not valid JSON ({error.msg}).") from None
    except (KeyError, TypeError, ValueError):
        user = None
    if not isinstance(user, int | str):
        raise UserError(
            f"{place}: a tweet needs a whole user.id, and a created_at such as "
            "Wed Jan 07 11:06:08 +0000 2015."
        )
    return str(user), moment.timestamp()


def _annotated(path: Path, verdict: str, event: Path) -> bool:
    if not path.exists():
        return False
    try:
        return orjson.loads(_text(path, event)).get(_VERDICTS[verdict]) in (1, "1")
    except (orjson.JSONDecodeError, AttributeError):
        raise UserError(f"{_name(path, event)}: this is not a JSON object.") from None


def _lines(path: Path, event: Path) -> Iterator[tuple[str, str]]:
    """Split at line feeds only, since a tweet's text may hold Unicode's other line breaks."""
    name = _name(path, event)
    for number, line in enumerate(_text(path, event).split("\n"), 1):
        if line.strip():
            yield f"{name}, line {number}", line


def _text(path: Path, event: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(
            f"{_name(path, event)}: the file can't be read ({error.strerror})."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{_name(path, event)}: this is not UTF-8 text.") from None


def _name(path: Path, event: Path) -> str:
    return path.relative_to(event).as_posix()
