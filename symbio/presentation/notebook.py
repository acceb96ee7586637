"""Renders a result's blocks as the plain HTML that Jupyter shows."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from itertools import takewhile

from symbio.presentation import names_for, present
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.results import Result
from symbio.wording.remarks import Routine

_MOST_ROWS = 30


def as_html(result: Result) -> str:
    """Return what the terminal prints: the finding, its tables, and the notes that bear on it."""
    blocks = takewhile(lambda block: block is not APPENDIX, present(result, names_for(result)))
    notes = (_tag("p", _tag("small", escape(note))) for note in result.notes if not isinstance(note, Routine))
    return "\n".join([*(part for block in blocks for part in _parts(block)), *notes])


def _tag(name: str, content: str) -> str:
    return f"<{name}>{content}</{name}>" if content else ""


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, Finding):
        yield _tag("p", _tag("strong", escape(block.text))) + _tag("p", escape(block.trust))
    elif isinstance(block, Text) and block.lines:
        yield _tag("h4", escape(block.title))
        lines = list(map(escape, block.lines))
        yield from [_tag("pre", "\n".join(lines))] if block.verbatim else (_tag("p", line) for line in lines)
    elif isinstance(block, Table) and block.rows:
        yield _tag("h4", escape(block.title)) + _tag("p", escape(block.caption))
        header, *body = block.texts(block.rows[:_MOST_ROWS])
        rows = [_row("th", header), *(_row("td", cells) for cells in body)]
        yield _tag("table", "".join(rows))
        if rest := len(block.rows) - len(body):
            yield f"<p>… and {rest:,} more, which <code>to_dict()</code> has.</p>"


def _row(tag: str, cells: list[str]) -> str:
    return _tag("tr", "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells))
