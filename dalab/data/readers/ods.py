"""The merged cells of an OpenDocument spreadsheet, which calamine does not report."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
SPANNED = re.compile(rb"""number-rows-spanned=["'](?!1["'])""")

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last row and column, from 0


def merged_ranges(path: Path) -> dict[str, list[Range]]:
    """By sheet: the cells that are merged down several rows."""
    found: dict[str, list[Range]] = defaultdict(list)
    with ZipFile(path) as archive, archive.open("content.xml") as content:
        if not SPANNED.search(archive.read("content.xml")):  # far quicker than parsing it
            return found
        ranges, row = list[Range](), 0
        for _, element in iterparse(content):
            if element.tag == f"{TABLE}table-row":
                column = 0
                for cell in element:
                    if (rows := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                        ranges.append(((row, column), (row + rows - 1, column)))
                    column += int(cell.get(f"{TABLE}number-columns-repeated", 1))
                row += int(element.get(f"{TABLE}number-rows-repeated", 1))
                element.clear()
            elif element.tag == f"{TABLE}table":
                found[element.get(f"{TABLE}name", "")], ranges, row = ranges, [], 0
    return found
