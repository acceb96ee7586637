"""The report: one HTML file that asks for nothing else. All text from results passes through `markup` or JSON."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from symbio import __version__
from symbio.files.writing import write_text
from symbio.overview import Overview
from symbio.presentation import names_for, present, title_of
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Labels, Names
from symbio.report.figures import figures_of
from symbio.report.maps.shapes import box_attributes, markup
from symbio.report.plans import Chart, Map, Plan
from symbio.report.plots import chart_picture
from symbio.results import Result
from symbio.wording.remarks import Routine

if TYPE_CHECKING:
    from symbio.pathway import Pathway
    from symbio.report.maps.drawing import Drawing

_OPEN_ROWS, _MOST_ROWS = 40, 1000


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    figures: Sequence[Plan] = ()
    notes: Sequence[str] = ()


def write_report(
    results: Result | Sequence[Result],
    path: str | os.PathLike[str],
    *,
    pathway: Pathway | None = None,
    provenance: Mapping[str, Any] | None = None,
    labels: Labels = "names",
) -> None:
    """Write a page with a section for each result.

    A result that does not hold its pathway, such as a diagnosis, has a map only when `pathway` is given.
    """
    listed = [results] if isinstance(results, Result) else results
    parts = []
    for result in listed:
        names = names_for(result, pathway, labels)
        pathway = pathway or names.pathway
        parts += [
            _worded(part, names)
            for part in (*(result.results.values() if isinstance(result, Overview) else ()), result)
        ]
    write_text(Path(path), _page(parts, pathway, provenance))


def _worded(result: Result, names: Names) -> Section:
    return Section(title_of(result), list(present(result, names)), figures_of(result, names), result.notes)


def _page(parts: list[Section], pathway: Pathway | None, provenance: Mapping[str, Any] | None) -> str:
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
    """The finding comes first, then the notes that bear on it, then the main figure. No note is given twice."""
    notes = [note for note in dict.fromkeys(part.notes) if note not in said]
    said.update(notes)
    end = part.blocks.index(APPENDIX) if APPENDIX in part.blocks else len(part.blocks)
    start = int(isinstance(part.blocks[0], Finding))
    warnings = _each("li", (note for note in notes if not isinstance(note, Routine)))
    routine = Text("Routine notes", [note for note in notes if isinstance(note, Routine)])
    blocks = [
        *map(_block, part.blocks[:start]),
        f'<aside class="notes"><h3>Notes</h3><ul>{warnings}</ul></aside>' if warnings else "",
        *map(_block, (*part.figures[:1], *part.blocks[start:end], *part.figures[1:])),
        *(_block(block, folded=True) for block in (*part.blocks[end + 1 :], routine)),
    ]
    return f'<section id="part{number}"><h2>{markup(part.title)}</h2>\n' + "\n".join(blocks) + "</section>"


def _provenance(record: Mapping[str, Any]) -> Section:
    options = {key: value for key, value in record.get("options", {}).items() if value not in (None, [], ())}
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    blocks: list[Block] = [
        Text("The command that repeats this run", [record["command"]] if "command" in record else [], verbatim=True),
        Table("Inputs", ("file", "hash"), list(record.get("inputs", {}).items())),
        Text("Versions", [versions]),
        APPENDIX,
        Table("Options", ("option", "value"), [(key, str(value)) for key, value in options.items()]),
    ]
    return Section("Provenance", blocks)


def _each(tag: str, texts: Iterable[object]) -> str:
    return "".join(f"<{tag}>{markup(text)}</{tag}>" for text in texts)


def _block(block: Block | Plan, folded: bool = False) -> str:
    if isinstance(block, Finding):
        return f'<div class="finding">{_each("p", filter(None, block))}</div>'
    assert isinstance(block, Text | Table | Plan)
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
        if folded and block.lines:
            return f"<details>{_each('summary', [block.title])}{text}</details>"
        return heading + text if block.lines else ""
    if not block.rows:
        return ""
    (header, *rows), total = block.texts(block.rows[:_MOST_ROWS]), len(block.rows)
    cut = f" These are the first {len(rows):,} of {total:,} rows; --csv or --json gives all." * (total > len(rows))
    body = "\n".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
    table = (
        f'<p class="caption">{markup(block.caption + cut)}</p>' * bool(block.caption + cut)
        + f'<div class="scroll"><table><thead><tr>{_each("th", header)}</tr></thead>'
        + f"<tbody>{body}</tbody></table></div>"
    )
    if folded or (len(rows) > _OPEN_ROWS and block.title):
        return f"<details><summary>{markup(block.title)} <small>({total:,})</small></summary>{table}</details>"
    return heading + table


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
