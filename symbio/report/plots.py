"""The figures of a report, each on its own."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from symbio.errors import InputError, unknown_name
from symbio.files.writing import write_text, written_whole
from symbio.pathway import PathwayLike, as_pathway
from symbio.presentation.blocks import Table
from symbio.presentation.names import Labels
from symbio.report.plans import PART_SIZE, Chart, Map
from symbio.report.scenes.scene import Scene
from symbio.report.scenes.svg import as_svg, printable
from symbio.report.sections import Choices
from symbio.results import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


ENDINGS = (".svg", ".png", ".pdf")
_DPI, _MOST_PIXELS = 200, 8000


@dataclass(eq=False)
class Picture:
    """A map at one position of its slider, or a chart. Jupyter displays it."""

    name: str
    _source: Callable[[], Scene | Figure]

    @cached_property
    def _drawn(self) -> Scene | Figure:
        return self._source()

    def figure(self) -> Figure:
        """Return a Matplotlib figure. What is changed in it shows when the picture is saved or displayed."""
        self._drawn = figure = self._as_figure()
        return figure

    def _as_figure(self) -> Figure:
        from symbio.report.scenes.figure import as_figure, house_style

        if not isinstance(self._drawn, Scene):
            return self._drawn
        with house_style():
            return as_figure(self._drawn)

    def svg(self) -> str:
        if isinstance(self._drawn, Scene):
            return as_svg(self._drawn)
        from symbio.report.scenes.figure import house_style

        stream = io.StringIO()
        with house_style(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's own fonts draw this text
            self._drawn.savefig(stream, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return printable(stream.getvalue()[stream.getvalue().index("<svg") :])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SVG, PNG or PDF, by the file's ending."""
        save([self], Path(path))

    def _repr_svg_(self) -> str:
        return self.svg()


def _map_picture(plan: Map, key: str = "") -> Picture:
    keys = [frame.key for frame in plan.frames]
    if key and key not in keys:
        key = next(
            (each for each in plan.pathway.find_reactions(key) or plan.pathway.find_species(key) if each in keys), key
        )
    if key and key not in keys:
        raise unknown_name("step or reaction", key, "this map", keys)

    def draw() -> Scene:
        from symbio.report.maps.drawing import Drawing, alone

        index = keys.index(key) if key else plan.start
        frame = plan.frames[index]
        return Drawing(plan).scene(index) if frame.focus is None else Drawing(alone(plan, frame)).scene(0)

    return Picture(plan.name, draw)


def pictures(result: Result, choices: Choices, figure: str | None = None) -> list[Picture]:
    """Return a result's figures, the main one first, or the one named. A result with none gives its table."""
    found: dict[str, Map | Chart] = {}
    for plan in choices.figures(result):
        name, number = plan.name, 1
        while name in found:
            name = f"{plan.name}-{(number := number + 1)}"
        found[name] = replace(plan, name=name)
    if not found:
        from symbio.report.charts import table_figure

        found["table"] = Chart("table", "", "", lambda: table_figure(Table.of("", result.rows())))
    name, _, key = (figure or "").partition(":")
    if figure and (name not in found or (key and isinstance(found[name], Chart))):
        raise InputError(f'This result has no figure "{figure}". It has: {", ".join(found)}.')
    chosen = [found[name]] if figure else found.values()
    return [_map_picture(block, key) if isinstance(block, Map) else Picture(block.name, block.draw) for block in chosen]


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"The ending of {path} names no kind of picture. Use one of {', '.join(ENDINGS)}.")


def save(found: Sequence[Picture], path: Path) -> Sequence[Picture]:
    """Write a PDF with a page for each picture, or the first one as SVG or PNG. Return those written."""
    check_ending(path)
    if path.suffix.lower() == ".svg":
        write_text(path, found[0].svg())
        return found[:1]
    from symbio.report.scenes.figure import house_style

    with written_whole(path) as stream, house_style():
        if path.suffix.lower() == ".png":
            found, figure = found[:1], found[0]._as_figure()
            figure.savefig(stream, format="png", dpi=min(_DPI, _MOST_PIXELS / max(figure.get_size_inches())))
        else:
            from matplotlib.backends.backend_pdf import PdfPages

            with PdfPages(stream, metadata={"CreationDate": None}) as pages:
                for picture in found:
                    pages.savefig(picture._as_figure(), dpi=_DPI)
    return found


def plot(
    result: Result,
    figure: str | None = None,
    *,
    pathway: PathwayLike | None = None,
    labels: Labels = "names",
    around: Sequence[str] | str = (),
    around_size: int = PART_SIZE,
) -> Picture:
    """Return a result's main figure, or the one named: "levels", say, or "map:3" for the map at step 3.

    The other arguments are those of `write_report`.
    """
    pathway = None if pathway is None else as_pathway(pathway)
    return pictures(result, Choices(pathway, labels, around, around_size), figure)[0]
