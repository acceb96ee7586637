"""What a view of a result is made of. The page shows every block, and a plot shows a map or a chart."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from symbio.report.colours import Scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbio.pathway import Pathway

MOST_ROWS = 1000
Outline = Literal["heavy", "plain", "dashed", "none"]


class Mark(NamedTuple):
    """How one species looks in one frame of a map."""

    level: int | None = None
    """Its class on the map's scale."""
    outline: Outline = "none"
    value: str = ""


class Bar(NamedTuple):
    label: str
    probability: float
    colour: str


class Detail(NamedTuple):
    """What a click on a species shows."""

    summary: str
    bars: Sequence[Bar] = ()
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class Frame:
    """One position of a map's slider."""

    key: str
    """What `--figure map:KEY` calls it."""
    title: str
    mark: Callable[[str], Mark]
    reactions: Mapping[str, str] = field(default_factory=dict)
    """The reactions that stand out, each with what the legend says of it."""


@dataclass(frozen=True)
class Map:
    caption: str
    pathway: Pathway
    frames: Sequence[Frame]
    scale: Scale | None
    outlines: Mapping[Outline, str]
    """What each kind of outline means here."""
    details: Callable[[Sequence[str]], Mapping[tuple[str, int], Detail]] | None = None
    """Given the species that are drawn, returns their details by species and frame."""
    slider: str = "Time"
    start: int = 0
    focus: Sequence[str] = ()
    """The species whose neighbourhood is drawn when the pathway is too large, the most relevant first."""
    interest: Mapping[str, float] = field(default_factory=dict)
    """Which other species to prefer then."""
    name: str = "map"
    title: str = "Pathway map"


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    draw: Callable[[], Figure]


class Tinted(NamedTuple):
    """A table's cell on a coloured ground."""

    text: str
    colour: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    total: int = 0
    """How many rows there are, when these are only the first."""
    folded: bool = False

    @classmethod
    def of(
        cls, title: str, records: Sequence[Mapping[str, Any]], caption: str = "", folded: bool = False, total: int = 0
    ) -> Table:
        shown = records[:MOST_ROWS]
        filled = {key for row in shown for key, value in row.items() if value not in (None, "")}
        columns = list(dict.fromkeys(key for row in shown for key in row if key in filled))
        rows = [[row.get(column) for column in columns] for row in shown]
        return cls(title, columns, rows, caption, total or len(records), folded)


@dataclass(frozen=True)
class Text:
    title: str
    lines: Sequence[str]
    verbatim: bool = False
    folded: bool = False


Block = Map | Chart | Table | Text


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell_text, value))
    return "" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)


def shortened(text: str, most: int = 28) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def first_of(shown: int, total: int, what: str) -> str:
    """Return the sentence that owns up to a cut, such as " Of 300 species, the 24 that change most are shown."."""
    noun, _, which = what.partition(" ")
    chosen = f"{shown:,} {which}" if " " in which else f"{which} {shown:,}"
    return f" Of {total:,} {noun}, the {chosen} are shown." if shown < total else ""
