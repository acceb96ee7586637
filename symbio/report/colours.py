"""The colours of every map and chart. The ramps follow ColorBrewer's colour-blind safe RdBu, YlGnBu and YlOrBr."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from symbio.discretization import Levels

INK, GREY, FAINT, WHITE = "#1a1a1a", "#666666", "#b5b5b5", "#ffffff"
BLUE, ORANGE = "#0072b2", "#e69f00"
DOWN_TO_UP = ("#2166ac", "#67a9cf", "#c3deed", "#efefef", "#fccdb3", "#ef8a62", "#b2182b")
LOW_TO_HIGH = ("#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#2373b0")
SENSITIVE_TO_ROBUST = ("#8c2d04", "#cc4c02", "#fe9929", "#fee391", "#fff7bc", "#efefef")


class Scale(NamedTuple):
    """Classes, lowest first, each with a meaning and a colour."""

    title: str
    meanings: tuple[str, ...]
    colours: tuple[str, ...]

    @classmethod
    def of(cls, title: str, meanings: Sequence[str], ramp: Sequence[str]) -> Scale:
        last = len(meanings) - 1
        return cls(title, tuple(meanings), tuple(_along(ramp, n / last if last else 0.5) for n in range(last + 1)))


def level_scale(levels: Levels | None, count: int = 0) -> Scale:
    """Return the scale of these levels, or of `count` levels whose edges are unknown."""
    if levels is None:
        return Scale.of("Level", [f"level {level}" for level in range(count)], LOW_TO_HIGH)
    meanings = [f"{level}: {levels.describe(level)}" for level in range(levels.count)]
    if levels.baseline_level is None:
        return Scale.of("Level of concentration", meanings, LOW_TO_HIGH)
    return Scale.of("Level of change from baseline", meanings, DOWN_TO_UP)


def fold_scale(levels: Levels) -> Scale:
    """Return the scale of fold changes where the levels' numbers mean nothing to the reader."""
    return Scale.of("Fold change", [levels.describe(level) for level in range(levels.count)], DOWN_TO_UP)


def ink_on(colour: str) -> str:
    """Return the text colour with the better contrast."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in _channels(colour))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.21 else WHITE


def paler(colour: str, share: float) -> str:
    """Return this share of a colour on white."""
    return _along((WHITE, colour), share)


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def _along(ramp: Sequence[str], share: float) -> str:
    stop = min(int(share * (len(ramp) - 1)), len(ramp) - 2)
    past = share * (len(ramp) - 1) - stop
    pairs = zip(_channels(ramp[stop]), _channels(ramp[stop + 1]), strict=True)
    return "#" + bytes(round(low + past * (high - low)) for low, high in pairs).hex()
