"""Reads the cells of xlsx, xls and ods workbooks, after checking that they are within the limits."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from symbio.errors import InputError
from symbio.files.documents import MAX_BYTES
from symbio.files.tables import HEADER_SEARCH_ROWS, MAX_CELLS, too_many_cells

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ROW_NUMBER = re.compile(rb'\br="(\d{1,15})"')
_COLUMN_LETTERS = re.compile(rb'\br="([A-Z]{1,8})')
_ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^>]*)>")
_PERCENT_STYLE = re.compile(rb'numFmtId="(9|10)"|formatCode="[^"]*%')
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,15})"')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def read_sheets(source: str, data: bytes) -> dict[str, list[list[Any]]]:
    """Return the rows of each visible sheet, from its first row and column."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if data.startswith(_ZIP):
            _check_archive(source, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets, cells = {}, 0
        for entry in book.sheets_metadata:
            if entry.visible == SheetVisibleEnum.Visible and entry.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                if (cells := cells + (last_row + 1) * (last_column + 1)) > MAX_CELLS:
                    raise too_many_cells(source)
                sheets[entry.name] = sheet.to_python(skip_empty_area=False)
        if data.startswith(_ZIP):
            _show_percentages(data, sheets)
        return sheets
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise InputError(
            f"{source} is damaged, has a password, or is no xlsx, xls or ods workbook. Save it again as xlsx or CSV."
        ) from error


def _show_percentages(data: bytes, sheets: dict[str, list[list[Any]]]) -> None:
    """A cell that shows 35% stores 0.35, which misleads under a header such as "% change". Make it the text "35%".

    Only openpyxl tells a cell's format, and it is slow, so it reads just the sheets that speak of percentages.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not _PERCENT_STYLE.search(styles):
        return
    import openpyxl

    # It also rejects styles that other programs wrote. Percentages that look like fractions are refused later.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError, TypeError, LookupError, SyntaxError):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for name, rows in sheets.items():
            if rows and re.search("(?i)%|percent|pct", f"{name} {rows[:HEADER_SEARCH_ROWS]}"):
                for values, cells in zip(rows, book[name].iter_rows(1, len(rows), 1, len(rows[0])), strict=False):
                    values[:] = map(_as_shown, values, (cell.number_format or "" for cell in cells))


def _as_shown(value: Any, number_format: str) -> Any:
    """A percent sign in quotes or after a backslash is only text, and scales nothing."""
    is_scaled = "%" in number_format and "%" in re.sub(r'"[^"]*"|\\.', "", number_format)
    return f"{100 * value:.15g}%" if is_scaled and type(value) in (int, float) else value


def _check_archive(source: str, data: bytes) -> None:
    """The library holds each sheet as a full rectangle, so a few bytes can ask for gigabytes: measure it first."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{source} unpacks to more than {MAX_BYTES >> 20} MB, which is the limit.")
        cells = 0
        for member in archive.namelist():
            if "worksheets/" in member:
                xml = archive.read(member)
                _refuse_bare_formulas(source, xml)
                cells += _xlsx_size(xml)
            elif member == "content.xml":
                cells += sum(_ods_sizes(archive.read(member)))
            if cells > MAX_CELLS:
                raise too_many_cells(source)


def _refuse_bare_formulas(source: str, xml: bytes) -> None:
    if b"</f>" in xml:
        numeric = re.sub(rb't="str"[^>]*><f[^<]*</f>', b"", xml)  # a formula that gave text may rightly be empty
        if re.search(rb"</f>(<v ?/>|<v></v>)?</c>", numeric):
            raise InputError(f"{source} has formulas with no stored value. Open it in a spreadsheet and save it.")


def _xlsx_size(xml: bytes) -> int:
    """Return the size of the rectangle around a sheet's filled cells, or any number past the limit.

    A row or a cell gives its place, or else follows the one before it.
    """
    prefix = found[1] if (found := re.search(rb"<(\w+:|)sheetData", xml)) else b""
    cell, cell_end = b"<%bc" % prefix, b"</%bc>" % prefix
    number = height = width = 0
    for row in re.finditer(rb"<%brow\b([^>]*)>" % prefix, xml):
        number = int(given[1]) if (given := _ROW_NUMBER.search(row[1])) else number + 1
        end = row.end() if row[1].endswith(b"/") else xml.find(b"</%brow>" % prefix, row.end())
        if (last := xml.rfind(cell_end, row.end(), end)) > 0:
            cells = xml[row.end() : last]
            place = _COLUMN_LETTERS.search(cells, cells.rfind(cell))
            height, width = max(height, number), max(width, cells.count(cell), _column_number(place[1]) if place else 0)
        if height * width > MAX_CELLS or number > MAX_CELLS or end < 0:
            return max(height * width, number)
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _ods_sizes(xml: bytes) -> Iterator[int]:
    """Yield the size of the rectangle around each sheet's filled cells, whose rows and cells may stand for many."""
    if xml.count(b"<table:table-cell") > MAX_CELLS:
        yield MAX_CELLS + 1
        return
    row = column = height = width = 0
    for found in _ODS_PART.finditer(xml):
        part, attributes = found.groups()
        repeats = int(count[1]) if b"-repeated" in attributes and (count := _ODS_REPEATS.search(attributes)) else 1
        if part == b"table":
            yield height * width
            row = height = width = 0
        elif part == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value" in attributes:
                height, width = row, max(width, column)
                if height * width > MAX_CELLS:
                    break
    yield height * width
