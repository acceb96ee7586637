"""Results as the two columns of CSV that Escher loads."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from symbio.chemistry.compounds import compound_with_id, compounds_named
from symbio.errors import InputError
from symbio.files.writing import write_csv
from symbio.pathway import Pathway, Species
from symbio.pathway.compartments import split_compartment
from symbio.pathway.naming import plain_id
from symbio.wording.phrases import listed

_BIGG_COMPARTMENTS = {"extracellular": "e", "periplasm": "p", "mitochondrion": "m", "nucleus": "n", "vacuole": "v"}


def write_escher(
    rows: Sequence[Mapping[str, Any]], path: Path, pathway: Pathway | None = None, at: Collection[str] = ()
) -> str:
    """Write one value for each species, and return what the values are.

    Escher shows one value a metabolite, so `at` names the step, reaction or experiment. The step defaults to the last.
    """
    measure, values = _escher_values(rows)
    unused = set(at)
    for column in ("experiment", "reaction", "step"):
        options = list(dict.fromkeys(str(row[column]) for row, _ in values if row.get(column) not in (None, "")))
        chosen = [option for option in options if option in at]
        if options and not chosen:
            chosen = [max(options, key=int)] if column == "step" else options
        if len(chosen) > 1:
            raise InputError(f"Escher shows one {column} at a time. Choose with --escher-at: {listed(chosen)}.")
        if chosen:
            values = [(row, value) for row, value in values if str(row[column]) == chosen[0]]
            measure += f", {column} {chosen[0]}"
            unused -= set(chosen)
    if unused:
        raise InputError(f"--escher-at {listed(sorted(unused))} is no step, reaction or experiment of this result.")
    by_species = {row["species"]: value for row, value in values}
    if len(by_species) < len(values):
        raise InputError("This result has several values for one species, and Escher shows one. Use --csv.")
    ids = escher_ids(pathway) if pathway else {}
    write_csv([{"ID": ids.get(key, key), measure: value} for key, value in by_species.items()], path)
    return measure


def _escher_values(rows: Sequence[Mapping[str, Any]]) -> tuple[str, list[tuple[Mapping[str, Any], float]]]:
    for column in ("estimate", "value", "p_up", "level"):
        if known := [row for row in rows if "species" in row and row.get(column) is not None]:
            if column == "p_up":
                return "p_up - p_down", [(row, row["p_up"] - row["p_down"]) for row in known]
            return column, [(row, row[column]) for row in known]
    raise InputError("This result has no value for each species, so there is nothing for Escher. Use --csv.")


def escher_ids(pathway: Pathway) -> dict[str, str]:
    """Return each species' id on Escher's maps, such as g6p_c. One that is unknown or taken keeps its own."""
    wanted = {species.id: bigg_id(species, pathway.places[species.id]) for species in pathway.species}
    owner = {bigg: key for key, bigg in reversed(wanted.items())}
    return {key: bigg if owner[bigg] == key else key for key, bigg in wanted.items()}


def bigg_id(species: Species, place: str = "") -> str:
    stem, suffix = split_compartment(plain_id(species.id, "species"), lettered=True)
    if not re.fullmatch(r"[a-z]0?", suffix):
        stem, suffix = species.id, ""
    annotated = {one.removeprefix("bigg:") for one in species.annotations if one.startswith("bigg:")}
    compounds = [compound for one in species.annotations if (compound := compound_with_id(one))]
    if not species.annotations:
        compounds = compounds_named(stem) or compounds_named(species.name)
    known = annotated or {compound.bigg for compound in compounds if compound.bigg}
    if suffix and (len(known) != 1 or stem in annotated or compound_with_id(f"bigg:{stem}")):
        return f"{stem}_{suffix[0]}"
    if len(known) != 1:
        return species.id
    letter = suffix[:1] or _BIGG_COMPARTMENTS.get(place) or (place if len(place) == 1 else "c")
    return f"{known.pop()}_{letter}"
