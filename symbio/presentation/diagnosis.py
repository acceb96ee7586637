"""Which reaction changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symbio.perturbation import Clue, Diagnosis
from symbio.presentation.blocks import Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, fold, joined, percent

_MOST_CANDIDATES = 10


def diagnosis(result: Diagnosis, names: Names) -> Iterator[Block]:
    def clues(found: Sequence[Clue]) -> str:
        return joined((f"{names.species(clue.species)} {fold(clue.fold)}" for clue in found), 4)

    best = result.candidates[0]
    yield Finding(
        f"The likeliest cause is that the rate of {names.reaction(best.reaction)} went {best.direction}.",
        f"Its probability is {percent(best.probability)}, given {counted(len(result.measured), 'measured metabolite')} "
        "and if just one reaction changed.",
    )
    rows = [
        (
            one.rank,
            names.reaction(one.reaction),
            percent(one.probability),
            one.direction,
            clues(one.supporting),
            clues(one.opposing),
        )
        for one in result.candidates
    ]
    yield Table("Candidates", ("rank", "reaction", "probability", "rate", "for", "against"), rows)
    told: list[set[str]] = []
    lines = []
    for one in result.candidates[:_MOST_CANDIDATES]:
        group = {one.reaction, *one.indistinguishable}
        if one.indistinguishable and not any(earlier >= group for earlier in told):
            others = joined(map(names.reaction, one.indistinguishable))
            lines.append(f"These measurements cannot tell {names.reaction(one.reaction)} from {others}.")
            told.append(group)
    yield Text("", lines)
