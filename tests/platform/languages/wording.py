"""What a page says, and what the catalogues let it say."""

import gettext
import re
from html.parser import HTMLParser

from swaylab.studies.languages import LOCALE

SPOKEN = {"aria-label", "title", "placeholder", "alt"}
FOR_SCRIPTS = {"data-starting", "data-left", "data-over", "data-exact"}


class Texts(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts = []

    def handle_starttag(self, tag, attributes):
        self.texts += [text for name, text in attributes if name in SPOKEN | FOR_SCRIPTS and text]

    def handle_data(self, text):
        self.texts.append(text)


def words(html):
    """Those of two letters or more that a person can see or hear."""
    parser = Texts()
    parser.feed(html)
    parser.close()
    return set(re.findall(r"[^\W\d_]{2,}", " ".join(parser.texts)))


def catalogue(folder):
    with (folder / "django.mo").open("rb") as file:
        messages = gettext.GNUTranslations(file)._catalog
    return {key: text for key, text in messages.items() if key}


def vocabulary(language):
    texts = catalogue(LOCALE / language / "LC_MESSAGES").values()
    return words(re.sub(r"%\(\w+\)s", " ", " ".join(texts)))
