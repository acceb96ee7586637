"""A pathway as it was read, and the measured names on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from symbio.pathway import Reaction
from symbio.pathway.summary import Summary
from symbio.presentation.names import Names
from symbio.report.colours import Scale
from symbio.report.plans import Detail, Frame, Map, Mark, Plan, first_of
from symbio.wording.phrases import counted, shortened

if TYPE_CHECKING:
    from symbio.measurements import Matching

_MOST_REACTIONS = 40


def summary(result: Summary, names: Names) -> Iterator[Plan]:
    pathway = result.pathway

    def mark(key: str) -> Mark:
        return Mark(int(pathway.get_species(key).fixed), "plain")

    def line(reaction: Reaction, key: str) -> str:
        role = " (inhibits)" if key in reaction.inhibitors else " (activates)" if key in reaction.activators else ""
        return f"{names.reaction(reaction.id)}{role}: {shortened(names.equation(reaction.id), 240)}"

    def details(drawn: Sequence[str], _: Sequence[Frame]) -> dict[tuple[str, str], Detail]:
        reactions: dict[str, list[Reaction]] = {key: [] for key in drawn}
        for reaction in pathway.reactions:
            for key in reactions.keys() & reaction.participants:
                reactions[key].append(reaction)
        found = {}
        for species in map(pathway.get_species, drawn):
            initial = "" if species.initial is None else f"initially {species.initial:g} {pathway.unit or ''}".strip()
            own = reactions[species.id]
            facts = filter(None, (species.compartment, initial, f"in {counted(len(own), 'reaction')}"))
            lines = [line(reaction, species.id) for reaction in own[:_MOST_REACTIONS]]
            cut = first_of(len(lines), len(own), "reactions first")
            found[species.id, ""] = Detail(f"{'; '.join(facts)}.{cut}", (), lines)
        return found

    scale = Scale("Species", ("changed by reactions", "fixed"), ("#e3eff7", "#d0d0d0"))
    yield Map("The pathway as it was read.", names, [Frame("", "", mark)], scale, {}, details)


def matching(result: Matching, names: Names) -> Iterator[Plan]:
    found = {one.species: one for one in result.matches}
    if names.pathway:

        def mark(key: str) -> Mark:
            return Mark(0, "heavy", shortened(found[key].name, 18)) if key in found else Mark()

        yield Map(
            "The species that the tables measure, each above the name that it has there.",
            names,
            [Frame("", "what is measured", mark)],
            Scale("Species", ("matched to a name",), ("#9ecae1",)),
            {"none": "not measured"},
            lambda *_: {(key, ""): Detail(f'Matched to "{one.name}" by {one.how}.') for key, one in found.items()},
            focus=dict.fromkeys(found, 1),
        )
