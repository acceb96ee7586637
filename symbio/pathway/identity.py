"""Which known compound a species is."""

import re

from symbio.chemistry.compounds import Compound, compound_with_id, compounds_named, database_id, without_anomer
from symbio.chemistry.spelling import without_formula
from symbio.pathway.compartments import Located
from symbio.pathway.parts import Species


def compounds_of(species: Species, located: Located) -> list[Compound]:
    """Go by its BiGG id, else its annotations, else its name, else its id.

    There may be none, or both hands of a name such as lactate.
    """
    bigg_ids = [one for one in species.annotations if one.startswith("bigg:")]
    guessed = ["bigg:" + re.sub(r"(?:_DASH)?_+(?=[DLRS]$)", "__", located.stem)] if species.id[:2] == "M_" else []
    if bigg := next(filter(None, map(compound_with_id, bigg_ids + guessed)), None):
        return [bigg]
    if bigg_ids or any(annotation.startswith("uniprot") for annotation in species.annotations):
        return []  # a compound that the table lacks; or a protein, though perhaps bound to a metabolite
    ids = [one for one in map(database_id, (*species.annotations, species.id)) if one]
    annotated = list(dict.fromkeys(filter(None, map(compound_with_id, ids))))
    named = compounds_named(without_anomer(without_formula(located.name))) if located.name else []
    if len(annotated) > 1:  # a pool, a complex or a slip, which only the name can settle
        return [one for one in named or compounds_named(located.stem) if one in annotated][:1]
    if annotated:
        return annotated if not named or annotated[0] in named else []
    return named or ([] if ids or species.formula else compounds_named(located.stem))
