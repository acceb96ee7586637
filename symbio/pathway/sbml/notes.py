"""Says what the SBML reader assumed, and what it did not carry into the facts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum

from symbio.pathway.sbml.mathml import names_in
from symbio.pathway.sbml.source import Source, is_true
from symbio.wording.phrases import listed
from symbio.wording.remarks import Routine

_PACKAGE_PARTS = {
    "listOfGroups": "groups",
    "listOfQualitativeSpecies": "the logical model (qual)",
    "listOfUserDefinedConstraints": "user-defined flux constraints",
    "listOfSpeciesTypes": "species types",
    "listOfConstraints": "constraints",
    "geometry": "the spatial geometry",
}


class Finding(Enum):
    PARAMETER_AS_SPECIES = "Parameters or compartments that a rule sets, read as species"
    SET_BY_RULE = "Species set by a rule, which the facts hold fixed"
    MOVED_BY_RULE = "Substrates and products that only their own rate rule changes, kept at most as regulators"
    OTHER_UNIT = "Species whose unit is not a molar concentration, left without initial and Km values"
    TURNED = "Reactions that only run backwards, turned round"
    OFF = "Reactions whose flux bounds are both zero, which are off"
    UNREAD_GENES = "Gene rules that are not understood, whose reactions are left without genes"
    IDLE = "Reactions whose rate is always zero, read as if their zero parameters were 1"
    UNREADABLE = "Rate laws that are undefined near the initial state, whose reactions are taken as declared"
    NO_LAW = "Reactions with no rate law, taken as declared; the model cannot be simulated"
    UNSIGNED = "Modifiers with no sign, assumed to activate"
    TWO_FACED = "Effects that change sign with the state, given as they are nearest the initial state"
    REPLACED = "Modifiers set by a rule, replaced by the species that the rule uses"
    NO_EFFECT = "Declared modifiers with no effect on the rate, left out"
    UNVALUED = "Parameters with no value, assumed to be 1"
    NO_COEFFICIENT = "Stoichiometries with no value, assumed to be 1"
    ZERO_COEFFICIENT = "Substrates and products of stoichiometry 0, left out"
    VARYING_COEFFICIENT = "Stoichiometries that vary, taken at time 0"


_GUESSES = {Finding.UNREAD_GENES, Finding.UNREADABLE, Finding.UNSIGNED, Finding.UNVALUED, Finding.NO_COEFFICIENT}
UNREAD_PACKAGES = (
    "The model requires SBML packages that symbio does not read. They change its mathematics, so only its core is "
    "read, and it cannot be simulated"
)


def _note(subject: str, names: Iterable[str]) -> list[str]:
    shown = listed(names, quote="", longest=None)
    return [f"{subject}: {shown}."] if shown else []


def describe_findings(findings: Mapping[Finding, list[str]]) -> list[str]:
    notes = [(finding, note) for finding in Finding for note in _note(finding.value, findings.get(finding, ()))]
    return [note if finding in _GUESSES else Routine(note) for finding, note in notes]


def describe_omissions(source: Source) -> list[str]:
    notes = []
    if source.rate_rules and not source.reactions:
        notes.append("The model has only rate rules. Its reactions are the terms of those equations.")
    else:
        notes += _note("Species with a rate rule, whose terms are added as reactions", source.equations)
    ruled = [*source.assignment_rules, *(source.rate_rules if source.reactions else ())]
    notes += _note("Not species, though a rule sets them", (key for key in ruled if key not in source.species))
    notes += _note("Events are not carried. They change", (target for target, _ in source.event_assignments))
    with source.reading("an algebraic rule"):
        algebraic = [source.math.read(rule) for rule in source.items(source.model, "listOfRules", "algebraicRule")]
    tied = (name for formula in algebraic if formula is not None for name in names_in(formula))
    notes += _note("Algebraic rules are not carried. They tie together", tied)
    fast = (key for key, reaction in source.reactions.items() if is_true(reaction, "fast"))
    notes += _note("Fast reactions, read as ordinary ones", fast)
    omitted = [part for tag, part in _PACKAGE_PARTS.items() if source.model.find(f"{{*}}{tag}/*") is not None]
    if source.math.met_delay:
        omitted.append("delays")
    if len({compartment.get("size") for compartment in source.compartments.values()}) > 1:
        omitted.append("the compartments' differing sizes (stoichiometries count amounts)")
    notes += [f"Not carried into the facts: {'; '.join(omitted)}."] if omitted else []
    return [*_note(UNREAD_PACKAGES, source.unread_packages), *map(Routine, notes)]
