"""What a knowledge base holds, and its history."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from symbio.abduction.wording import level_in
from symbio.presentation.knowledge import HELD_OUT
from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.charts import Pen
from symbio.report.colours import BLUE, ORANGE, Scale, level_scale
from symbio.report.plans import SURENESS, Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Plot, Scene

if TYPE_CHECKING:
    from symbio.knowledge import Rounds, Status

_ACTIONS = Scale("Facts", ("added", "confirmed", "retracted", "withdrawn"), (BLUE, "#a6d4ee", "#a64b00", ORANGE))


def rounds(result: Rounds, names: Names) -> Iterator[Plan]:
    if not result.entries:
        return
    if scores := result.scores:
        yield Chart("scores", "Prediction by round", HELD_OUT, lambda: _scores(scores))
    last = result.entries[-charts.MOST_CELLS :]
    counts = [Counter[str](change.action for change in entry.changes) for entry in last]
    lengths = [[count[action] for count in counts] for action in _ACTIONS.meanings]
    labels = [f"{entry.round}. {entry.command}" for entry in last]
    caption = "What each round changed." + first_of(len(last), len(result.entries), "rounds last")
    caption += "" if result.saved else " This was a dry run: nothing was written."
    yield Chart("history", "Rounds", caption, lambda: charts.bars(labels, _ACTIONS, lengths, "Number of facts"))


def _scores(scores: Mapping[int, float]) -> Scene:
    x = axes.spanning(list(scores), "Round", 10, whole=True)
    y = axes.linear(0, 1.15 * max(scores.values()) or 1, "Held-out error (mean absolute log)")
    return charts.sheet(Plot(x, y, list(Pen(BLUE, "o", 1.8)(list(scores), list(scores.values()))), size=432 + 230j))


def status(result: Status, names: Names) -> Iterator[Plan]:
    state = result.state
    facts = {level[::2]: (level[1], fact) for fact in result.facts if (level := level_in(fact.atom))}
    steps = sorted({step for _, step in facts})

    def frame(step: int) -> Frame:
        def mark(key: str) -> Mark:
            if (key, step) not in facts:
                return Mark()
            level, fact = facts[key, step]
            if fact.origin == "measured":
                return Mark(level, "heavy", f"level {level}")
            if fact.origin == "assumed" or fact.probability is None:
                return Mark(level, "none", f"level {level}, {fact.origin}")
            return Mark.inferred(level, f"level {level}", fact.probability)

        return Frame(str(step), f"round {result.round}, step {step}", mark)

    details = {
        (key, str(step)): Detail(f"{state.meaning(fact.atom)}; {fact.origin} in round {fact.round}.", (), [fact.why()])
        for (key, step), (_, fact) in facts.items()
    }
    if facts:
        count = state.scale.count if state.scale else 1 + max(level for level, _ in facts.values())
        yield Map(
            "The levels that the knowledge base holds. An accepted one shows its probability at the time.",
            names,
            list(map(frame, steps)),
            level_scale(state.scale.levels if state.scale else None, count),
            {"heavy": "measured", **SURENESS, "none": "assumed, or not known"},
            lambda *_: details,
            start=len(steps) - 1,
            focus={key: 1 for key, _ in facts},
        )
