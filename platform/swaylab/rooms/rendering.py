"""Turning a view's regions and chat lines into HTML, once for everyone who sees the same."""

from functools import lru_cache
from html import escape

import orjson
from django.template.loader import render_to_string
from django.utils.translation import gettext

from swaylab.engine.state import Line, Note, Region
from swaylab.tags import seat_name


def freeze(regions: dict[str, Region]) -> dict[str, bytes]:
    """As JSON, a region is cheap to compare and to cache by, and can't reach into the state."""
    return {name: orjson.dumps(data) for name, data in regions.items()}


@lru_cache(maxsize=8192)
def render_region(frozen: bytes) -> str:
    data = orjson.loads(frozen)
    return render_to_string(data["template"], data)


@lru_cache(maxsize=4096)
def render_line(line: Line | Note) -> str:
    # Not a template: this runs for every message, and a template takes ten times as long.
    if isinstance(line, Note):
        return f'<li class="divider">{escape(gettext(line.text) % dict(line.values))}</li>'
    name, text = escape(seat_name(line.seat)), escape(line.text)
    return f'<li data-seat="{line.seat}"><b>{name}</b> <span dir="auto">{text}</span></li>'
