"""Writes tables that spreadsheets open safely."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path


def as_text(value: object) -> object:
    """Keep a name such as =A1 from being run as a formula, by the apostrophe that spreadsheets use."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def write_csv(rows: Sequence[Mapping[str, object]], path: Path) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(as_text, columns))
        writer.writerows([as_text(row.get(column)) for column in columns] for row in rows)
