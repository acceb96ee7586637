"""What a map or a chart is to show. It is drawn only when a page or a plot asks for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from symbio.report.colours import Scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbio.pathway import Pathway
    from symbio.presentation.names import Names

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
    names: Names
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

    @property
    def pathway(self) -> Pathway:
        assert self.names.pathway
        return self.names.pathway


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    draw: Callable[[], Figure]


Plan = Map | Chart


def first_of(shown: int, total: int, what: str) -> str:
    """Return the sentence that owns up to a cut, such as " Of 300 species, the 24 that change most are shown."."""
    noun, _, which = what.partition(" ")
    chosen = f"{shown:,} {which}" if " " in which else f"{which} {shown:,}"
    return f" Of {total:,} {noun}, the {chosen} are shown." if shown < total else ""
