"""Finding the cells whose number format carries part of what was typed.

Excel stores 50% as 0.5 and $3 as 3, and the parser gives only the stored number.
"""

import re
from collections.abc import Mapping
from xml.etree import ElementTree

from swaylab.tables.archives import column_number

# ECMA-376's built-in formats for money, percentages and fractions.
_BUILT_IN = frozenset(["5", "6", "7", "8", "9", "10", "12", "13", "42", "44"])
_UNIT_OR_FRACTION = re.compile(r'[%$€£¥₹"]|\?/')
_ADDRESS = re.compile(rb'\sr="([A-Z]{1,3})(\d{1,9})"')
_STYLED_CELL = re.compile(rb'<(?:\w+:)?c(?=\s)(?>[^<>]*?\ss="(\d+)")[^<>]*(?<!/)>')


def cells_with_units(parts: Mapping[str, bytes], sheet: str) -> set[tuple[int, int]]:
    """Their rows and columns, counted from 1."""
    styles = _styles_with_units(parts)
    if not styles:
        return set()
    return {
        (int(address[2]), column_number(address[1]))
        for cell in _STYLED_CELL.finditer(_sheet_part(parts, sheet))
        if cell[1] in styles and (address := _ADDRESS.search(cell[0]))
    }


def _styles_with_units(parts: Mapping[str, bytes]) -> set[bytes]:
    styles = _tree(parts, "xl/styles.xml")
    formats = _BUILT_IN | {
        custom.get("numFmtId", "")
        for custom in styles.iterfind("{*}numFmts/{*}numFmt")
        if _UNIT_OR_FRACTION.search(custom.get("formatCode", ""))
    }
    return {
        b"%d" % index
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats
    }


def _sheet_part(parts: Mapping[str, bytes], name: str) -> bytes:
    links = {
        value
        for sheet in _tree(parts, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if sheet.get("name") == name and attribute.endswith("}id")
    }
    for link in _tree(parts, "xl/_rels/workbook.xml.rels"):
        if link.get("Id") in links:
            return parts.get("xl/" + link.get("Target", "").removeprefix("/xl/"), b"")
    return b""


def _tree(parts: Mapping[str, bytes], path: str) -> ElementTree.Element:
    return ElementTree.fromstring(parts.get(path, b"<absent/>"))
