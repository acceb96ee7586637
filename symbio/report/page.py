"""The report: one HTML file that asks for nothing else. All text from results passes through `markup` or JSON."""

from __future__ import annotations

import base64
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from symbio import __version__
from symbio.files.writing import write_text
from symbio.pathway import PathwayLike, as_pathway
from symbio.presentation.blocks import APPENDIX, Appendix, Block, Finding, Table, Text
from symbio.presentation.names import Labels
from symbio.report.plans import PART_SIZE, Chart, Map, Plan
from symbio.report.plots import Picture
from symbio.report.scenes.svg import markup
from symbio.report.sections import Choices, Section
from symbio.report.tables import table_html
from symbio.results import Result
from symbio.wording.remarks import Routine

_COMMAND, _CODE = re.compile("`(symbio [^`]*)`"), r"<code>\1</code>"


def write_report(
    results: Result | Sequence[Result],
    path: str | os.PathLike[str],
    *,
    pathway: PathwayLike | None = None,
    provenance: Mapping[str, Any] | None = None,
    labels: Labels = "names",
    around: Sequence[str] | str = (),
    around_size: int = PART_SIZE,
) -> None:
    """Write a page that works offline, with a section for each result.

    Args:
        results: One result, or several.
        path: The page's file. It is replaced in one step.
        pathway: Gives names and a map to a result that does not hold its own, such as a discretization.
        provenance: The record of the run, as a JSON document has it.
        labels: Whether species and reactions go by their "names" or their "ids".
        around, around_size: Draw only the part of the map around these species or reactions, with this many species.
    """
    pathway = None if pathway is None else as_pathway(pathway)
    write_text(Path(path), page_of(results, Choices(pathway, labels, around, around_size), provenance))


def page_of(
    results: Result | Sequence[Result],
    choices: Choices,
    provenance: Mapping[str, Any] | None,
    reword: Callable[[str], str] = str,
) -> str:
    """`reword` is applied to the markup of the words: the command line has it name flags in place of arguments."""
    parts = [
        part for result in ([results] if isinstance(results, Result) else results) for part in choices.sections(result)
    ]
    names = next((part.names for part in parts if part.names.pathway), None)
    title = markup(names.title if names else parts[0].title if parts else "Report")
    pathway = names and names.pathway
    size = f" · {len(pathway.species):,} species · {len(pathway.reactions):,} reactions" if pathway else ""
    said: set[str] = set()
    sections = [*parts, _provenance(provenance or {"versions": {"symbio": __version__}})]
    body = "\n".join(
        f'<section id="part{at}"><h2>{markup(part.title)}</h2>\n{"".join(_section(part, said))}</section>'
        for at, part in enumerate(sections)
    )
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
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
<header><h1>{title}</h1><p>symbio report{size}</p></header>
<main>{reword(_digest(parts) + body)}</main>
<script>{script}</script>
</body>
</html>
"""


def _digest(parts: Sequence[Section]) -> str:
    """A page of several results opens with the finding of each, as its table of contents."""
    entries = (
        f'<dt><a href="#part{at}">{markup(part.title)}</a></dt>'
        f"<dd>{markup(found.text)} {_each('small', [found.trust])}</dd>"
        for at, part in enumerate(parts)
        if isinstance(found := part.blocks[0], Finding)
    )
    return f"<nav><h2>In short</h2><dl>{''.join(entries)}</dl></nav>" if len(parts) > 1 else ""


def _section(part: Section, said: set[str]) -> Iterator[str]:
    """The finding comes first, then the notes that bear on it, the main figure and the map. No note is given twice."""
    notes = [note for note in dict.fromkeys(part.notes) if note not in said]
    said.update(notes)
    start = int(isinstance(part.blocks[0], Finding))
    end = part.blocks.index(APPENDIX) if APPENDIX in part.blocks else len(part.blocks)
    yield from (_block(block, part) for block in part.blocks[:start])
    if bearing := _each("li", (note for note in notes if not isinstance(note, Routine))):
        yield f'<aside class="notes"><h3>Keep in mind</h3><ul>{bearing}</ul></aside>'
    leading = [plan for plan in part.figures if plan is part.figures[0] or isinstance(plan, Map)]
    charts = [plan for plan in part.figures[1:] if isinstance(plan, Chart)]
    yield from (_block(block, part) for block in (*leading, *part.blocks[start:end], *charts))
    routine = Text("Routine notes", [note for note in notes if isinstance(note, Routine)])
    yield from (_block(block, part, folded=True) for block in (*part.blocks[end + 1 :], routine))


def _provenance(record: Mapping[str, Any]) -> Section:
    options = [(key, value) for key, value in record.get("options", {}).items() if value not in (None, [], ())]
    weights = [(f"the shipped {kind} weights", digest) for kind, digest in record.get("weights", {}).items()]
    blocks: list[Block] = [
        Text("The command that repeats this run", [record["command"]] if "command" in record else [], verbatim=True),
        Text("Versions", [", ".join(f"{name} {version}" for name, version in record["versions"].items())]),
        APPENDIX,
        Table("Inputs", ("file", "hash"), [*record.get("inputs", {}).items(), *weights]),
        Table("Options", ("option", "value"), options),
    ]
    return Section("Provenance", blocks)


def _each(tag: str, texts: Iterable[object]) -> str:
    return "".join(f"<{tag}>{_COMMAND.sub(_CODE, markup(text))}</{tag}>" for text in texts)


def _block(block: Block | Plan, part: Section, folded: bool = False) -> str:
    if isinstance(block, Finding):
        return f'<div class="finding">{_each("p", filter(None, block))}</div>\n'
    if isinstance(block, Map):
        from symbio.report.viewer import map_viewer

        return ("" if block is part.figures[0] else "<h3>On the map</h3>") + map_viewer(block, part.title)
    if isinstance(block, Chart):
        image = base64.b64encode(Picture(block.name, block.draw).svg().encode()).decode()
        return (
            f"<figure><h3>{markup(block.title)}</h3><figcaption>{markup(block.caption)}</figcaption>"
            f'<img alt="{markup(block.title)}" src="data:image/svg+xml;base64,{image}"></figure>\n'
        )
    if isinstance(block, Appendix) or not (block.lines if isinstance(block, Text) else block.rows):
        return ""
    heading = "" if folded or not block.title else _each("h3", [block.title])
    if isinstance(block, Text):
        content = heading + (_each("pre", ["\n".join(block.lines)]) if block.verbatim else _each("p", block.lines))
    else:
        titles = {frame.key: frame.title for plan in part.figures if isinstance(plan, Map) for frame in plan.frames}
        content = table_html(
            block, lambda key: titles.get(key) or part.names.species(part.names.reaction(key)), heading
        )
    return (
        f"<details><summary>{markup(block.title or 'More')}</summary>{content}</details>\n"
        if folded
        else f"{content}\n"
    )
