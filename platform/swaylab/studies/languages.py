"""The languages that participants' pages come in: English, and each that has a catalogue."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

LOCALE = Path(__file__).parents[1] / "locale"
_COMPILED = sorted(LOCALE.glob("*/LC_MESSAGES/django.mo"))
# A folder is called pt_BR where a page says pt-br.
LANGUAGES = ("en", *(path.parents[1].name.lower().replace("_", "-") for path in _COMPILED))

if TYPE_CHECKING:
    Language = str
else:
    Language = Literal[LANGUAGES]
