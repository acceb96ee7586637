"""A pathway as it was read, and the measured names on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from symbio.pathway.summary import Summary
from symbio.presentation.names import Names
from symbio.report.colours import Scale
from symbio.report.plans import Detail, Frame, Map, Mark, Plan
from symbio.wording.phrases import shortened

if TYPE_CHECKING:
    from symbio.measurements import Matching

_MOST_REACTIONS = 40


def summary(result: Summary, names: Names) -> Iterator[Plan]:
    pathway = result.pathway

    def mark(key: str) -> Mark:
        return Mark(int(pathway.get_species(key).fixed), "plain")

    def details(drawn: Sequence[str], _: Sequence[Frame]) -> dict[tuple[str, str], Detail]:
        reactions = defaultdict(list)
        for reaction in pathway.reactions:
            for key in reaction.participants:
                role = " (inhibits)" * (key in reaction.inhibitors) + " (activates)" * (key in reaction.activators)
                reactions[key].append(
                    f"{names.reaction(reaction.id)}{role}: {shortened(names.equation(reaction.id), 240)}"
                )
        found = {}
        for species in map(pathway.get_species, drawn):
            initial = "" if species.initial is None else f"initially {species.initial:g} {pathway.unit or ''}".strip()
            facts = filter(None, (species.compartment, initial, f"in {len(reactions[species.id])} reaction(s)"))
            found[species.id, ""] = Detail("; ".join(facts), (), reactions[species.id][:_MOST_REACTIONS])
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
