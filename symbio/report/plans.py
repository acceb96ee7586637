"""What a map or a chart is to show. It is drawn only when a page or a plot asks for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from symbio.report.colours import Scale
from symbio.wording.phrases import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbio.pathway import Pathway
    from symbio.presentation.names import Names
    from symbio.report.scenes.scene import Scene

Outline = Literal["heavy", "plain", "dashed", "hollow", "none"]
SURE, LIKELY = 0.9, 0.7
SURENESS: Mapping[Outline, str] = {
    "plain": f"{SURE:.0%} sure or more",
    "dashed": f"{LIKELY:.0%} to {SURE:.0%} sure",
    "hollow": f"a guess: under {LIKELY:.0%} sure",
}
PART_SIZE = 24
"""How many species a map has when it shows only a part of the pathway."""


class Mark(NamedTuple):
    """How one species looks in one frame of a map."""

    level: int | None = None
    """Its class on the map's scale."""
    outline: Outline = "none"
    value: str = ""

    @classmethod
    def inferred(cls, level: int | None, value: str, probability: float, side: str = "") -> Mark:
        """Return the mark of a value that is not measured. Its look and its words both say how sure it is.

        The probability is that of `side`, where one is given. A side that is less likely than not goes unsaid.
        """
        if side and value and probability < 0.5:
            return cls(level, "hollow", f"{value}, a guess")
        shown = round(probability, 2)
        outline: Outline = "plain" if shown >= SURE else "dashed" if shown >= LIKELY else "hollow"
        return cls(level, outline, f"{value} {side}".strip() + f", {percent(probability)} sure")

    def signed(self, sign: str) -> Mark:
        return self._replace(value=f"{self.value} {sign}")


class Bar(NamedTuple):
    label: str
    probability: float
    colour: str


class Detail(NamedTuple):
    """What a click on a species shows."""

    summary: str
    bars: Sequence[Bar] = ()
    lines: Sequence[str] = ()


Focus = Mapping[str, float]
"""How much each species matters, from 0 to 1. Of a pathway too large to draw, the map shows those that matter most."""


@dataclass(frozen=True)
class Frame:
    """One position of a map's slider."""

    key: str
    """What `--figure map:KEY` calls it, and the rows of the tables that follow the map."""
    title: str
    mark: Callable[[str], Mark]
    reactions: Mapping[str, str] = field(default_factory=dict)
    """The reactions that stand out, each with what the legend says of it."""
    focus: Focus | None = None
    """Given where each frame needs its own part of a large pathway."""


@dataclass(frozen=True)
class Map:
    caption: str
    names: Names
    frames: Sequence[Frame]
    scale: Scale | None
    outlines: Mapping[Outline, str]
    """What each kind of outline means here."""
    details: Callable[[Sequence[str], Sequence[Frame]], Mapping[tuple[str, str], Detail]] | None = None
    """Given the species and frames that are drawn, returns the details by species and the frame's key."""
    slider: str = "Time"
    start: int = 0
    focus: Focus = field(default_factory=dict)
    signs: Mapping[str, str] = field(default_factory=dict)
    """What each sign after a value means."""
    around: Sequence[str] = ()
    """The species and reactions that the user wants drawn, in place of the whole or of the focus."""
    around_size: int = PART_SIZE
    name: str = "map"

    @property
    def pathway(self) -> Pathway:
        assert self.names.pathway
        return self.names.pathway


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    draw: Callable[[], Scene | Figure]
    on_page: bool = True
    """False for one that only a plot gives, as the page has the same in another form."""


Plan = Map | Chart


def first_of(shown: int, total: int, what: str) -> str:
    """Return the sentence that owns up to a cut, such as " Of 300 species, the 24 that change most are shown."."""
    noun, _, which = what.partition(" ")
    chosen = f"{shown:,} {which}" if " " in which else f"{which} {shown:,}"
    return f" Of {total:,} {noun}, the {chosen} are shown." if shown < total else ""
