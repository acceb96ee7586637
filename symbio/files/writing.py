"""Writes files in one step, and tables that spreadsheets open safely."""

import csv
import io
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from symbio.errors import InputError

Rows = Sequence[Mapping[str, object]]

_MOST_ROWS_IN_A_SHEET = 1_048_575
_OTHER_FORMATS = (".xls", ".xlsm", ".xlsb", ".ods", ".parquet", ".json", ".html", ".pdf", ".gz", ".zip")


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream to write to. A failure or a kill leaves either the old file or the whole new one."""
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout, cannot be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    if target.exists():
        target.open("ab").close()  # a file that its owner has made read-only is not replaced
    partial = target.with_name(f".{target.name[:200]}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with written_whole(path) as stream:
        stream.write(text.encode("utf-8"))


def as_text(value: object) -> object:
    """Keep a name such as =A1 from being run as a formula, by the apostrophe that spreadsheets use."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def as_typed(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if as_text(cell[1:]) == cell else cell


def _columns(rows: Rows) -> list[list[object]]:
    """Return each column under its name."""
    return [[name, *[row.get(name) for row in rows]] for name in dict.fromkeys(chain.from_iterable(rows))]


def write_csv(rows: Rows, path: Path, separator: str = ",") -> None:
    columns = _columns(rows)
    for cells in columns:
        if any(as_text(text) != text for text in {cell for cell in cells if isinstance(cell, str)}):
            cells[:] = map(as_text, cells)
    with written_whole(path) as stream, io.TextIOWrapper(stream, "utf-8", newline="") as text:
        csv.writer(text, delimiter=separator).writerows(zip(*columns, strict=True))


def check_table_name(path: Path) -> None:
    """Refuse a name whose ending promises a format that `write_table` does not write."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"A table is not written as {path.suffix}. End {path.name} in .csv, .tsv or .xlsx.")


def write_table(rows: Rows, path: Path) -> None:
    """Write a workbook for .xlsx, tab-separated text for .tsv, and otherwise CSV."""
    check_table_name(path)
    if path.suffix.lower() == ".xlsx":
        _write_workbook(rows, path)
    else:
        write_csv(rows, path, "\t" if path.suffix.lower() == ".tsv" else ",")


def _write_workbook(rows: Rows, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell

    if len(rows) > _MOST_ROWS_IN_A_SHEET:
        raise InputError(f"A sheet holds {_MOST_ROWS_IN_A_SHEET:,} rows, not {len(rows):,}. Write a .csv file.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("symbio")

    def text_cell(value: object) -> Cell:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        cell.data_type = "s"  # openpyxl would store =A1 as a formula
        return cell

    for cells in zip(*_columns(rows), strict=True):
        sheet.append([value if isinstance(value, int | float | None) else text_cell(value) for value in cells])
    with written_whole(path) as stream:
        workbook.save(stream)
