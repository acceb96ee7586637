"""What each possible measurement is expected to tell."""

from __future__ import annotations

from collections.abc import Iterator

from symbio.presentation.blocks import Block, Finding, Table
from symbio.presentation.names import Names
from symbio.suggest import Suggestions


def suggestions(result: Suggestions, names: Names) -> Iterator[Block]:
    problem, useful = result.problem, result.useful
    if not useful:
        yield Finding("No measurement is expected to tell anything of the other levels.")
        return
    best, step = useful[0]
    yield Finding(
        f"Measure {names.species(best.species)} next."
        + (f" If only once, then at {problem.step_label(step)}." if problem.timed else ""),
        "This is what the abduction expects, so it is only as good as that.",
    )
    rows = [
        (
            each.rank,
            names.species(each.species),
            None if each.error_removed is None else f"{each.error_removed:.1%}",
            each.gain,
            problem.step_label(step) if problem.timed else None,
            tuple(map(names.species, each.informs)),
        )
        for each, step in useful
    ]
    caption = "The gain is the doubt that it removes from the other levels. One bit settles one yes-or-no question."
    if best.error_removed is not None:
        caption = f"The error removed is a share of the other metabolites' expected error. {caption}"
    yield Table(
        "Ranking", ("rank", "metabolite", "error removed", "gain (bits)", "best at", "tells most of"), rows, caption
    )
