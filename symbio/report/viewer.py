"""A map on the page: its controls, and what the script needs to restyle it."""

from __future__ import annotations

import json
import re
from typing import Any

from symbio.report.maps.drawing import Drawing, drawings
from symbio.report.plans import Detail, Map, first_of
from symbio.report.scenes.svg import as_svg, box_attributes, markup
from symbio.wording.phrases import percent

_SMALLEST = 0.88
"""A map scrolls sideways rather than shrink below this share of its size."""


def map_viewer(plan: Map, subject: str) -> str:
    """`subject` is the title of the section, for the name of a saved file."""
    sheets = drawings(plan)
    frames = [frame for sheet in sheets for frame in sheet.plan.frames]
    start = next((at for at, frame in enumerate(frames) if frame is plan.frames[plan.start]), 0)
    pictures, controls = "".join(_sheet(sheet) for sheet in sheets), []
    if len(frames) > 1:
        options = "".join(
            f"<option{' selected' if at == start else ''}>{markup(f.title)}</option>" for at, f in enumerate(frames)
        )
        slider = f'<input type="range" autocomplete="off" min="0" max="{len(frames) - 1}" value="{start}">'
        controls.append(f"<label>{plan.slider} {slider}</label>")
        controls.append(f'<select autocomplete="off" aria-label="{plan.slider}">{options}</select>')
    if '<g class="regulation"' in pictures:
        controls.append('<label><input type="checkbox" autocomplete="off"> Regulation</label>')
    data = {"start": start, "sheets": [_sheet_data(sheet, subject) for sheet in sheets]}
    script = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    cut = first_of(len(frames), len(plan.frames), "maps with most to show")
    return (
        f'<figure class="map"><figcaption>{markup(plan.caption + cut)}</figcaption>'
        f'<div class="controls">{"".join(controls)}<button class="zoom">Fit the page</button>'
        '<button class="save">Save as SVG</button><span class="hint">Click a metabolite for its details.</span></div>'
        f'<div class="stage">{pictures}<aside class="panel" aria-live="polite" hidden>'
        '<button class="close" aria-label="Close">×</button><div></div></aside></div>'
        f'<script type="application/json">{script}</script></figure>'
    )


def _sheet(drawing: Drawing) -> str:
    return (
        f'<div class="sheet" style="--least:{_SMALLEST * drawing.size.real:.0f}px">'
        f'<div class="canvas">{as_svg(drawing.scene(drawing.plan.start))}</div>'
        f'<p class="caption">{markup(drawing.remark)}</p></div>'
    )


def _sheet_data(drawing: Drawing, subject: str) -> dict[str, Any]:
    plan = drawing.plan
    details = plan.details(drawing.species, plan.frames) if plan.details else {}
    kinds = list(dict.fromkeys(mark._replace(value="") for marks in drawing.marks for mark in marks.values()))
    look_of = {kind: at for at, kind in enumerate(kinds)}
    return {
        "looks": [(*map(box_attributes, boxes), ink) for *boxes, ink in map(drawing.look, kinds)],
        "species": [drawing.full_name(key) for key in drawing.species],
        "frames": [
            {
                "key": frame.key,
                "title": frame.title,
                "heading": drawing.heading(frame),
                "file": _file_name(plan.pathway.name, subject, frame.title),
                "marks": [(look_of[mark._replace(value="")], mark.value) for mark in marks.values()],
                "details": [_detail(details.get((key, frame.key), Detail(""))) for key in drawing.species],
            }
            for frame, marks in zip(plan.frames, drawing.marks, strict=True)
        ],
    }


def _detail(detail: Detail) -> tuple[object, ...]:
    bars = [(bar.label, round(bar.probability, 5), percent(bar.probability), bar.colour) for bar in detail.bars]
    return detail.summary, bars, detail.lines


def _file_name(*parts: str) -> str:
    words = (re.sub(r"[^\w.]+", "-", part.replace("×", "x")).strip("-.")[:60] for part in parts)
    return "_".join(filter(None, words)) + ".svg"
