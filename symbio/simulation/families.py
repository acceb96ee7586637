"""Groups near-copies of a model, so that a test of anything learned never sees a relative of its training data."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from symbio.errors import InputError
from symbio.files.documents import name_of
from symbio.files.grids import read_table
from symbio.pathway import Pathway

FAMILIES_FILE = "families.tsv"
_SHARED_SPECIES = 0.6
_FEWEST_TELLING_NAMES = 4


def read_families(path: Path) -> dict[str, str]:
    """Return each model's family. A model is named by its file, with or without the endings."""
    table = read_table(path, expect=("model", "family"))
    model, family = table.column("model", "id", "file"), table.column("family", "group")
    if model is None or family is None:
        raise InputError(f'{path} needs the columns "model" and "family".')
    families: dict[str, str] = {}
    for index, row in enumerate(table.rows):
        for name in (row[model], name_of(Path(row[model]))) if row[model] and row[family] else ():
            if families.setdefault(name, row[family]) != row[family] and name == row[model]:
                raise InputError(f'{table.place(index, model)}: "{name}" is already in the family "{families[name]}".')
    return families


def wiring_hash(pathway: Pathway) -> str:
    """Return a hash of the network that ignores names and order: three rounds of Weisfeiler-Lehman colouring."""

    def digest(value: object) -> str:
        return hashlib.blake2b(repr(value).encode(), digest_size=8).hexdigest()

    arcs = [
        [
            (role, key)
            for role, keys in enumerate((dict(one.substrates), dict(one.products), one.activators, one.inhibitors))
            for key in keys
        ]
        for one in pathway.reactions
    ]
    colours = {species.id: str(species.fixed) for species in pathway.species}
    for _ in range(3):
        around = defaultdict(list)
        for reaction in arcs:
            colour = digest(sorted((role, colours[key]) for role, key in reaction))
            for role, key in reaction:
                around[key].append((role, colour))
        colours = {key: digest((colour, sorted(around[key]))) for key, colour in colours.items()}
    return digest(sorted(colours.values()))


def group(models: Mapping[str, tuple[str, Collection[str]]], given: Mapping[str, str]) -> dict[str, str]:
    """Return the family of each model, which is described by its wiring hash and its species.

    A model with no `given` family joins those with the same wiring or mostly the same species.
    """
    leaders = {model: model for model in models}

    def leader(model: str) -> str:
        while leaders[model] != model:
            model = leaders[model]
        return model

    names = {model: {key.casefold() for key in species} for model, (_, species) in models.items()}
    holders: dict[tuple[str, str], list[str]] = defaultdict(list)
    for model in sorted(models) if models.keys() - given.keys() else ():
        telling = names[model] if len(names[model]) >= _FEWEST_TELLING_NAMES else ()
        shared = Counter(other for key in telling for other in holders["species", key])
        alike = [o for o, count in shared.items() if count >= _SHARED_SPECIES * len(names[model] | names[o])]
        for other in (*holders["wiring", models[model][0]], *alike):
            first, second = sorted((leader(model), leader(other)), key=lambda one: (one not in given, one))
            if second not in given:
                leaders[second] = first
        for key in (("wiring", models[model][0]), *(("species", key) for key in telling)):
            holders[key].append(model)
    return {model: given.get(leader(model), leader(model)) for model in models}
