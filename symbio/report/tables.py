"""A table on the page. The script sorts and filters it, and makes it follow the map."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from symbio.presentation.blocks import Table, side_by_side
from symbio.report.scenes.svg import markup

_MOST_ROWS, _MOST_OF_ALL_FRAMES = 3000, 20_000
_FEW_ROWS, _MOST_COLUMNS, _SHORT_CELL = 12, 11, 28


def table_html(table: Table, frame_title: Callable[[str], str], heading: str = "") -> str:
    """Where there are too many rows, each time or reaction keeps its own first ones."""
    frames, keys = table.frames or [""] * len(table.rows), list(dict.fromkeys(table.frames))
    most, seen, kept = min(_MOST_ROWS, max(_MOST_OF_ALL_FRAMES // (len(keys) or 1), 1)), Counter[str](), []
    for at, frame in enumerate(frames):
        seen[frame] += 1
        if seen[frame] <= most:
            kept.append(at)
    caption = table.caption
    if len(kept) < len(frames):
        which = f"the first {most:,} rows{' of each choice' if keys else ''}"
        caption += f" This has only {which}; --json gives all {len(frames):,}."
    starts = [f'<tr data-frame="{markup(frames[at])}">' if keys else "<tr>" for at in kept]
    parts = (
        _part(lines, starts) for lines in side_by_side(table.texts([table.rows[at] for at in kept]), _MOST_COLUMNS)
    )

    only, controls = f' data-frame="{markup(keys[0])}"' if len(keys) == 1 else "", []
    if len(keys) > 1:
        options = "".join(f'<option value="{markup(key)}">{markup(frame_title(key))}</option>' for key in keys)
        controls.append(
            f'<label>Rows of <select autocomplete="off"><option value="">all</option>{options}</select></label>'
        )
    if len(kept) > _FEW_ROWS:
        controls.append(
            '<input type="search" autocomplete="off" placeholder="Filter" aria-label="Filter"><output></output>'
        )
    return (
        f'<div class="table"{only}>{heading}<p class="caption">{markup(caption)}</p>'
        f'<div class="tools">{"".join(controls)}</div>{"".join(parts)}</div>'
    )


def _part(lines: list[list[str]], starts: list[str]) -> str:
    header = "".join(f"<th><button>{markup(text)}</button></th>" for text in lines[0])
    rows = (start + "".join(map(_cell, row)) for start, row in zip(starts, lines[1:], strict=True))
    body = "</tr>\n".join(rows)
    return f'<div class="scroll"><table><thead><tr>{header}</tr></thead><tbody>{body}</tr></tbody></table></div>'


@lru_cache(maxsize=4096)
def _cell(text: str) -> str:
    return f"<td>{markup(text)}</td>" if len(text) <= _SHORT_CELL else f'<td class="long">{markup(text)}</td>'
