"""Checking an XLSX archive before it is parsed.

The parser reserves memory for the whole rectangle of a sheet, and running out would end the
process rather than raise. So sizes are bounded here first.
"""

import io
import re
import zipfile
import zlib

from swaylab.errors import UserError

MAX_UNPACKED_BYTES = 400_000_000
MAX_UNPACKED_RATIO = 10
MAX_CELLS = 10_000_000
MAX_PARTS = 2_000

# Cells that close themselves are only formatted, and take no memory.
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c(?=\s)(?>[^<>]*?\sr=["']([A-Z]{1,3})(\d{1,9})["'])[^<>]*(?<!/)>"""
)
_UNPLACED_CELL = re.compile(rb"""<(?:\w+:)?c(?=[\s>])(?![^<>]*\sr=["'][A-Z]{1,3}\d{1,9}["'])""")
_ROW = re.compile(rb"""<(?:\w+:)?row\b(?:[^<>]*?\sr\s*=\s*["'](\d{1,18}))?""")
_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
_SHARED_TEXTS = "xl/sharedStrings.xml"
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})""")
_CLAIMED_COUNT = re.compile(rb"""\suniqueCount\s*=\s*["']\d+["']""")


def unpack(data: bytes, name: str, max_bytes: int) -> dict[str, bytes]:
    """The workbook's XML parts by path. The limits shrink with the limit on the file."""
    unpacked_limit = min(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * max_bytes)
    parts = _read_parts(data, name, unpacked_limit)
    if "xl/workbook.xml" not in parts:
        raise UserError(f"{name}: this is not an XLSX workbook. Save it as XLSX or as CSV UTF-8.")
    sheets = [part for part in parts.values() if b"sheetData" in part]
    if _shared_text_bytes(parts.get(_SHARED_TEXTS, b""), sheets) > unpacked_limit:
        raise _too_large(name, unpacked_limit)
    limit = min(MAX_CELLS, max_bytes // 4)
    if sum(map(_area, sheets)) > limit:
        raise UserError(
            f"{name}: the sheets span more than {limit:,} cells. "
            "Delete stray cells far below or beside the table, or save it as CSV UTF-8."
        )
    if _SHARED_TEXTS in parts:
        # The parser would reserve room for as many texts as this number claims.
        parts[_SHARED_TEXTS] = _CLAIMED_COUNT.sub(b"", parts[_SHARED_TEXTS], count=1)
    return parts


def repack(parts: dict[str, bytes]) -> io.BytesIO:
    """An archive of exactly the checked bytes: the original may lie about its sizes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, part in parts.items():
            archive.writestr(path, part)
    packed.seek(0)
    return packed


def damaged(name: str) -> UserError:
    return UserError(f"{name}: the workbook is damaged. Open it and save it again as XLSX.")


def _read_parts(data: bytes, name: str, limit: int) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [e for e in archive.infolist() if e.filename.endswith((".xml", ".rels"))]
            if len(entries) > MAX_PARTS or sum(entry.file_size for entry in entries) > limit:
                raise _too_large(name, limit)
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise damaged(name) from None


def _too_large(name: str, limit: int) -> UserError:
    return UserError(
        f"{name}: the workbook unpacks to more than {limit / 1e6:g} MB or {MAX_PARTS:,} parts. "
        "Save the table alone, or as CSV UTF-8."
    )


def _shared_text_bytes(texts: bytes, sheets: list[bytes]) -> int:
    """A text is stored once, but copied into every cell that uses it."""
    sizes = dict(enumerate(map(len, _SHARED_TEXT.split(texts)[1:])))
    uses = (use for sheet in sheets for use in _SHARED_TEXT_USE.finditer(sheet))
    return sum(sizes.get(int(use[1]), 0) for use in uses)


def _area(sheet: bytes) -> int:
    """An upper bound on the cells from A1 to the last filled row and column."""
    columns, height = {b"A"}, 0
    for cell in _FILLED_CELL.finditer(sheet):
        columns.add(cell[1])
        if (row := int(cell[2])) > height:
            height = row
    width = max(map(column_number, columns))
    if _UNPLACED_CELL.search(sheet):
        # Some programs leave out addresses: a cell or row then follows the one before it.
        rows = _ROW.findall(sheet)
        height = max([height, *(int(row) for row in rows if row)]) + rows.count(b"")
        width += max(len(_CELL.findall(row)) for row in sheet.split(b"row>"))
    return width * height


def column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
