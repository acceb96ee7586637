"""The report: one HTML file that asks for nothing else. All text from results passes through `markup` or JSON."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbio import __version__
from symbio.report.blocks import MOST_ROWS, Block, Chart, Map, Table, Text, Tinted, cell_text
from symbio.report.colours import ink_on
from symbio.report.maps.shapes import box_attributes, markup
from symbio.report.plots import chart_picture
from symbio.report.views import Section, sections
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.pathway import Pathway
    from symbio.report.maps.drawing import Drawing

_OPEN_ROWS = 40


def write_report(
    results: Result | Sequence[Result],
    path: str | os.PathLike[str],
    *,
    pathway: Pathway | None = None,
    provenance: Mapping[str, Any] | None = None,
) -> None:
    """Write a page with a section for each result.

    A result that does not hold its pathway, such as a diagnosis, has a map only when `pathway` is given.
    """
    listed = [results] if isinstance(results, Result) else results
    Path(path).write_text(
        _page([each for one in listed for each in sections(one, pathway)], pathway, provenance), "utf-8"
    )


def _page(parts: list[Section], pathway: Pathway | None, provenance: Mapping[str, Any] | None) -> str:
    drawn = (block.pathway for part in parts for block in part.blocks if isinstance(block, Map))
    pathway = pathway or next(drawn, None)
    title = markup(pathway.name if pathway else parts[0].title if parts else "Report")
    parts = [*parts, _provenance(provenance or {"versions": {"symbio": __version__}})]
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    size = f" · {len(pathway.species):,} species · {len(pathway.reactions):,} reactions" if pathway else ""
    links = "".join(f'<a href="#part{at}">{markup(part.title)}</a>' for at, part in enumerate(parts))
    said: set[str] = set()
    body = "\n".join(_section(at, part, said) for at, part in enumerate(parts))
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · symbio</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>symbio report{size}</p><nav>{links}</nav></header>
<main>{body}</main>
<script>{script}</script>
</body>
</html>
"""


def _section(number: int, part: Section, said: set[str]) -> str:
    """Give the notes right after the first block, and each only once on the page."""
    notes = [note for note in dict.fromkeys(part.notes) if note not in said]
    said.update(notes)
    blocks = [_block(block) for block in part.blocks]
    if notes:
        blocks.insert(1, f'<aside class="notes"><h3>Notes</h3><ul>{_each("li", notes)}</ul></aside>')
    return f'<section id="part{number}"><h2>{markup(part.title)}</h2>\n' + "\n".join(blocks) + "</section>"


def _provenance(record: Mapping[str, Any]) -> Section:
    options = {key: value for key, value in record.get("options", {}).items() if value not in (None, [], ())}
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    blocks: list[Block] = [
        Text("The command that repeats this run", [record["command"]] if "command" in record else [], verbatim=True),
        Table("Inputs", ("file", "hash"), list(record.get("inputs", {}).items())),
        Text("Versions", [versions]),
        Table("Options", ("option", "value"), [(key, str(value)) for key, value in options.items()], folded=True),
    ]
    return Section("Provenance", blocks, ())


def _each(tag: str, texts: Iterable[object]) -> str:
    return "".join(f"<{tag}>{markup(text)}</{tag}>" for text in texts)


def _block(block: Block) -> str:
    heading = _each("h3", filter(None, [block.title]))
    if isinstance(block, Map):
        return _map(block)
    if isinstance(block, Chart):
        image = base64.b64encode(chart_picture(block).svg().encode()).decode()
        return (
            f'<figure>{heading}<img alt="{markup(block.title)}" src="data:image/svg+xml;base64,{image}">'
            f"<figcaption>{markup(block.caption)}</figcaption></figure>"
        )
    if isinstance(block, Text):
        text = _each("pre", ["\n".join(block.lines)]) if block.verbatim else _each("p", block.lines)
        if block.folded:
            return f"<details>{_each('summary', [block.title])}{text}</details>"
        return heading + text if block.lines else ""
    if not block.rows:
        return "<p>The result has no rows.</p>" * (not block.title)
    rows, total = block.rows[:MOST_ROWS], max(block.total, len(block.rows))
    cut = f" These are the first {len(rows):,} of {total:,} rows; --csv or --json gives all." * (total > len(rows))
    body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    table = (
        f'<p class="caption">{markup(block.caption + cut)}</p>' * bool(block.caption + cut)
        + f'<div class="scroll"><table><thead><tr>{_each("th", block.header)}</tr></thead>'
        + f"<tbody>{body}</tbody></table></div>"
    )
    if block.folded or (len(rows) > _OPEN_ROWS and block.title):
        return f"<details><summary>{markup(block.title)} <small>({total:,})</small></summary>{table}</details>"
    return heading + table


def _cell(value: object) -> str:
    if isinstance(value, Tinted):
        return f'<td style="background:{value.colour};color:{ink_on(value.colour)}">{markup(value.text)}</td>'
    return f"<td>{markup(cell_text(value))}</td>"


def _map(block: Map) -> str:
    from symbio.report.maps.drawing import Drawing

    drawing, frames = Drawing(block), block.frames
    scene = drawing.scene(block.start)
    picture, controls = scene.svg(), []
    if len(frames) > 1:
        options = "".join(
            f'<option value="{at}"{" selected" * (at == block.start)}>{markup(frame.title)}</option>'
            for at, frame in enumerate(frames)
        )
        controls.append(
            f'<label>{block.slider} <input type="range" min="0" max="{len(frames) - 1}" value="{block.start}"></label>'
            f'<select aria-label="{block.slider}">{options}</select>'
        )
    if '<g class="regulation"' in picture:
        controls.append('<label><input type="checkbox"> Regulation <small>(○ activates, ⊣ inhibits)</small></label>')
    data = json.dumps(_map_data(drawing), separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return (
        f'<figure class="map"><div class="controls">{"".join(controls)}<button class="zoom">Full size</button>'
        '<button class="save">Save as SVG</button></div>'
        f'<div class="stage"><div class="canvas">{picture}</div>'
        '<aside class="panel" aria-live="polite"><p class="hint">Click a metabolite for its details.</p></aside></div>'
        f"<figcaption>{markup(block.caption)} {markup(drawing.remark)}</figcaption>"
        f'<script type="application/json">{data}</script></figure>'
    )


def _map_data(drawing: Drawing) -> dict[str, Any]:
    """Return what the script needs to restyle the map for each frame. It knows no colours or wording of its own."""
    block = drawing.block
    details = block.details(drawing.species) if block.details else {}
    kinds = list(dict.fromkeys(mark._replace(value="") for marks in drawing.marks for mark in marks.values()))
    look_of = {kind: at for at, kind in enumerate(kinds)}
    return {
        "looks": [{"box": box_attributes(box), "ink": ink} for box, ink in map(drawing.look, kinds)],
        "species": [drawing.full_name(key) for key in drawing.species],
        "frames": [
            {
                "title": frame.title,
                "heading": drawing.heading(frame),
                "marks": [(look_of[mark._replace(value="")], mark.value) for mark in drawing.marks[at].values()],
                "details": [details.get((key, at)) for key in drawing.species],
            }
            for at, frame in enumerate(block.frames)
        ],
    }
