"""`swaylab translate`: bringing the catalogues up to date with the source, and compiling them."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import django
from django.core.management import CommandError, call_command
from django.test import override_settings
from django.utils.translation import to_locale

from swaylab.errors import UserError

LOCALE = Path("platform/swaylab/locale")
NOT_SHOWN = ["analysis", "benchmarks", "build", "docs", "tests", "venv"]


def translate(languages: Sequence[str]) -> None:
    if not LOCALE.is_dir():
        raise UserError("Run this in the top folder of a swaylab checkout.")
    if not shutil.which("msgfmt"):
        raise UserError("This needs GNU gettext, and its msgfmt is not installed.")
    for language in languages:
        if not re.fullmatch(r"[a-z]{2,3}([-_][A-Za-z]{2,4})?", language) or language == "en":
            raise UserError(f"“{language}” is not another language's code, such as fr or pt-br.")
    known = [path.parents[1].name for path in LOCALE.glob("*/LC_MESSAGES/django.po")]
    locales = sorted({*known, *(to_locale(language.replace("_", "-")) for language in languages)})
    _extract(locales)
    for locale in locales:
        print(_compile(LOCALE / locale / "LC_MESSAGES" / "django.po"))


def _extract(locales: Sequence[str]) -> None:
    django.setup()
    try:
        with override_settings(LOCALE_PATHS=[LOCALE.resolve()]):
            call_command(
                "makemessages",
                locale=locales,
                extensions=["html", "py"],
                ignore_patterns=NOT_SHOWN,
                add_location="file",
                no_obsolete=True,
                no_wrap=True,
                verbosity=0,
            )
    except CommandError as error:
        raise UserError(str(error).strip()) from None


def _compile(source: Path) -> str:
    """Django's compilemessages would not say how much is left to translate."""
    target = source.with_suffix(".mo")
    command = ["msgfmt", "--check-format", "--statistics", "-o", str(target), str(source)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise UserError(done.stderr.splitlines()[0])
    return f"{source}: {done.stderr.strip()}"
