"""Template filters that every page and region can use."""

import math
from functools import lru_cache

from django import template
from django.utils.safestring import SafeString
from django.utils.translation import gettext, ngettext
from markdown_it import MarkdownIt

from swaylab.engine.text import SEAT_NAMES

register = template.Library()
SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


@register.filter
def seat_name(seat: int) -> str:
    return gettext(SEAT_NAMES[seat - 1])


@register.filter
def translated(message: str) -> str:
    """Translate text that Python marked with gettext_noop."""
    return gettext(message)


@register.filter
def money(cents: int, currency: str) -> str:
    return f"{SYMBOLS[currency]}{cents // 100:,}.{cents % 100:02}"


@register.filter
def signed(number: int) -> str:
    return f"{number:+}".replace("-", "−")


@register.filter
def span(seconds: float) -> str:
    """A length of time in words, rounded up."""
    if seconds < 120:
        count = math.ceil(seconds)
        return ngettext("%(count)s second", "%(count)s seconds", count) % {"count": count}
    count = math.ceil(seconds / 60)
    return ngettext("%(count)s minute", "%(count)s minutes", count) % {"count": count}


@register.filter
@lru_cache(maxsize=64)
def markdown(text: str) -> SafeString:
    """An experimenter's rich text. Raw HTML in it stays text."""
    return SafeString(MarkdownIt("js-default").render(text))
