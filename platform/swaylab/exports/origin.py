"""Telling whether an upload is an export of this installation, which an erasure must reach."""

import json
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from swaylab.exports.folder import MANIFEST
from swaylab.jobs.models import ANY_STUDY
from swaylab.studies.models import Study

HEAD_BYTES = 8192
OUR_COLUMNS = ("condition", "version", "pilot")
"""Every table with participants' moves or answers has them."""


def source_of(folder: Path) -> str:
    """The study's slug, ANY_STUDY for an export without its manifest, or "" for outside data."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        study = Study.objects.filter(slug=manifest["study"]).first()
        return study.slug if study and study.design.rehearsal == manifest["rehearsal"] else ""
    heads = (_head(path).lower() for path in folder.iterdir() if path.is_file())
    return ANY_STUDY if any(all(name in head for name in OUR_COLUMNS) for head in heads) else ""


def _head(path: Path) -> str:
    if path.suffix.lower() == ".xlsx":
        with suppress(CalamineError), CalamineWorkbook.from_path(path) as book:
            return str(book.get_sheet_by_index(0).to_python(nrows=10))
    with path.open("rb") as file:
        return file.read(HEAD_BYTES).replace(b"\0", b"").decode("latin-1")
