"""What each possible measurement is expected to tell."""

from __future__ import annotations

from collections.abc import Iterator

from symbio.presentation.blocks import Block, Finding, Table
from symbio.presentation.estimates import moment
from symbio.presentation.names import Names
from symbio.suggest import Suggestions


def suggestions(result: Suggestions, names: Names) -> Iterator[Block]:
    problem, useful = result.problem, result.useful
    if not useful:
        yield Finding("No measurement is expected to tell anything of the other levels.")
        return
    best, step = useful[0]
    yield Finding(
        f"Measure {names.species(best.species)} next. If only once, then at {moment(problem, step)}.",
        "The gain is what the rules expect, so it is only as good as the abduction itself.",
    )
    rows = [
        (
            each.rank,
            names.species(each.species),
            each.gain,
            moment(problem, step),
            each.step_gains[step],
            tuple(map(names.species, each.informs)),
        )
        for each, step in useful
    ]
    caption = "The gain is the doubt that it removes from the other levels. One bit settles one yes-or-no question."
    yield Table(
        "Ranking", ("rank", "metabolite", "gain (bits)", "best at", "gain then", "tells most of"), rows, caption
    )
