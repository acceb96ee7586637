"""Renders a result's blocks as plain text. Users' text is never read as markup."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from itertools import takewhile, zip_longest

from symbio.cli.flags import as_flags
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text, side_by_side

ALL = sys.maxsize
_PARAGRAPH, _CELL, _WIDEST, _FEW_COLUMNS = 110, 60, 160, 8


def show(blocks: Iterable[Block], most: int | None = None) -> None:
    """Print the blocks before the appendix. `most` is how many rows of any table, in place of its own limit."""
    parts = ("\n".join(lines_of(block, most)) for block in takewhile(lambda block: block is not APPENDIX, blocks))
    print(as_flags("\n\n".join(filter(None, parts))))


def lines_of(block: Block, most: int | None = None) -> Iterator[str]:
    if isinstance(block, Finding):
        yield from (_paragraph(text) for text in block if text)
    elif isinstance(block, Text) and block.lines:
        indent = "  " if block.title else ""
        yield from filter(None, [_paragraph(block.title)])
        yield from (indent + line if block.verbatim else _paragraph(line, indent, "  ") for line in block.lines)
    elif isinstance(block, Table) and block.rows:
        shown = block.rows[: most or block.most]
        yield from (_paragraph(text) for text in (block.title, block.caption) if text)
        lines = block.texts(shown, blank="-")
        for part in side_by_side(lines, _across(lines)):
            yield from _aligned(part)
        if rest := len(block.rows) - len(shown):
            yield f"  ... and {rest:,} more, which --json has."


def _paragraph(text: str, indent: str = "", hanging: str = "") -> str:
    """Wrap for a screen. In a file or a pipe a paragraph stays one line, where it can be searched for."""
    return textwrap.fill(
        text,
        min(_PARAGRAPH, shutil.get_terminal_size().columns) if sys.stdout.isatty() else ALL,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _across(lines: list[list[str]]) -> int:
    """Return how many columns to print beside the first: all, unless they are many, short and wider than a screen."""
    widths = [max(map(len, column)) + 2 for column in zip(*lines, strict=True)]
    if len(widths) <= _FEW_COLUMNS or max(widths) > _CELL or sum(widths) <= _WIDEST:
        return len(widths)
    return (_WIDEST - widths[0]) // max(widths[1:])


def _aligned(lines: list[list[str]]) -> Iterator[str]:
    """A long cell, such as the equation of a biomass reaction, continues on further lines, unless it is the last."""

    def pieces(text: str) -> list[str]:
        return textwrap.wrap(text, _CELL, break_long_words=False) if len(text) > _CELL else [text]

    header, *body = (line for row in lines for line in zip_longest(*map(pieces, row[:-1]), row[-1:], fillvalue=""))
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    for line in (header, ["-" * min(width, _CELL) for width in widths], *body):
        yield "  " + "  ".join(map(str.ljust, line, widths)).rstrip()
