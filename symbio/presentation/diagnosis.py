"""Which gene or reaction changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from symbio.perturbation import Candidate, Clue, Cohort, Diagnosis
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, fold, joined, percent

_MOST_CANDIDATES = 10
_TERMS = '"For" and "against" are the measurements that moved its rank most, the weightiest first.'
_RESEARCH = "This is for research, not for clinical use."


class Suspect(NamedTuple):
    """A reaction, or genes that the data cannot tell apart, as they have the same reactions."""

    name: str
    probability: float
    direction: str
    reactions: tuple[str, ...]
    supporting: tuple[Clue, ...]
    opposing: tuple[Clue, ...]


def diagnosis(result: Diagnosis, names: Names) -> Iterator[Block]:
    def clues(found: Sequence[Clue]) -> str:
        return joined((_clue(clue, result, names) for clue in found), 3)

    suspects = list(suspects_of(result, names))
    best, what = suspects[0], "gene" if result.genes else "reaction"
    lead = f"{best.name} is {'less' if best.direction == 'down' else 'more'} active"
    if result.p_nothing > max(result.p_other, 1 - result.p_nothing - result.p_other):
        text = f"Probably no enzyme changed. If one did, the likeliest cause is that {lead}."
    elif result.p_other > 0.5:
        text = f"No one {what} explains the changes well. The likeliest single cause is that {lead}."
    else:
        text = f"The likeliest cause is that {lead}."
    if best.supporting:
        text += f" It rests on {clues(best.supporting)}."
    yield Finding(
        text,
        f"Its probability is {percent(best.probability)}, given {counted(len(result.measured), 'measurement')}. "
        f"That of no change is {percent(result.p_nothing)}, and that of changes which no one {what} explains, "
        f"{percent(result.p_other)}. {_RESEARCH}",
    )

    def of_reaction(one: Candidate) -> tuple[object, ...]:
        name, chance = names.reaction(one.reaction), percent(one.probability)
        return one.rank, name, chance, one.direction, clues(one.supporting), clues(one.opposing)

    def of_gene(row: int) -> tuple[object, ...]:
        name, probability, direction, reactions, supporting, opposing = suspects[row]
        first = joined(map(names.reaction, reactions), 1)
        return row + 1, name, percent(probability), direction, first, clues(supporting), clues(opposing)

    if result.genes:
        header = ("rank", "gene", "probability", "activity", "reactions", "for", "against")
        yield Table("Genes", header, range(len(suspects)), _TERMS, _MOST_CANDIDATES, cells=of_gene)
        yield APPENDIX
    title, columns = "Reactions, if just one changed", ("rank", "reaction", "probability", "activity", "for", "against")
    yield Table(title, columns, result.candidates, _TERMS, _MOST_CANDIDATES, cells=of_reaction)
    yield Text("", list(_alike(result, names)))


def cohort(result: Cohort, names: Names) -> Iterator[Block]:
    rows: list[tuple[float, tuple[str, ...]]] = []
    blamed = quiet = 0
    for sample, one in result.samples.items():
        best, *others = islice(suspects_of(one, names), 3)
        clues = joined((_clue(clue, one, names) for clue in best.supporting), 2)
        runners_up, chances = "; ".join(each.name for each in others), map(percent, (one.p_nothing, one.p_other))
        rows.append((-best.probability, (sample, best.name, percent(best.probability), clues, runners_up, *chances)))
        blamed, quiet = blamed + (best.probability > 0.5), quiet + (one.p_nothing > 0.5)
    text = f"One cause is more likely than not in {blamed or 'none'} of the {counted(len(rows), 'sample')}."
    yield Finding(text + (f" In {quiet}, probably no enzyme changed." if quiet else ""), _RESEARCH)
    yield Table(
        "The likeliest cause in each sample",
        ("sample", "cause", "probability", "for", "next likeliest", "nothing changed", "none of these"),
        [row for _, row in sorted(rows)],
        "The last two columns are the probabilities of no change, and of changes that no one cause explains.",
    )


def suspects_of(result: Diagnosis, names: Names) -> Iterator[Suspect]:
    if not result.genes:
        explained = 1 - result.p_nothing - result.p_other
        for one in result.candidates:
            name = names.reaction(one.reaction)
            yield Suspect(
                name, one.probability * explained, one.direction, (one.reaction,), one.supporting, one.opposing
            )
    for _, group in groupby(result.genes, lambda one: (one.reactions, f"{one.probability:.5g}")):
        first, *others = genes = list(group)
        name = "/".join(one.gene for one in genes[:4]) + (f"/{len(others) - 3} more" if len(others) > 3 else "")
        probability = sum(one.probability for one in genes)
        yield Suspect(name, probability, first.direction, first.reactions, first.supporting, first.opposing)


def _clue(clue: Clue, result: Diagnosis, names: Names) -> str:
    return f"{names.species(clue.species)} {reading(result, clue.species)}"


def reading(result: Diagnosis, name: str) -> str:
    """Return one of the measured values in words."""
    value = result.measured[name]
    if name in result.censored:
        return "below detection" if result.censored[name] < 0 else "newly detected"
    if result.kind == "hits":
        return "up" if value > 0 else "down"
    return fold(value) if result.kind == "folds" else f"z={value:+.1f}"


def _alike(result: Diagnosis, names: Names) -> Iterator[str]:
    told: list[set[str]] = []
    for one in result.candidates[:_MOST_CANDIDATES]:
        group = {one.reaction, *one.indistinguishable}
        if one.indistinguishable and not any(earlier >= group for earlier in told):
            others = joined(map(names.reaction, one.indistinguishable))
            yield f"These measurements cannot tell {names.reaction(one.reaction)} from {others}."
            told.append(group)
