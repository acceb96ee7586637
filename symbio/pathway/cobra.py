"""COBRApy's models, as objects or in its JSON, YAML and MAT files. None of this needs COBRApy itself.

Each is first brought to the shape of the JSON file: lists of metabolites, reactions and genes, each a dictionary.
"""

from __future__ import annotations

import io
import json
import math
import re
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from symbio.errors import InputError
from symbio.files.documents import MAX_BYTES, Document
from symbio.pathway.genes import Genes, RuleError, parse_rule
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Gene, Reaction, Species
from symbio.pathway.references import reference
from symbio.pathway.sbml.notes import Finding, describe_findings

MAX_NESTING = 50
_COMPRESSED = 15
"""The type of a packed variable in a MAT file."""
_SPECIES_FIELDS = ("id", "name", "compartment", "formula", "charge", "annotation")
_REACTION_FIELDS = ("id", "name", "lower_bound", "upper_bound", "gene_reaction_rule", "annotation")
# The arrays of a MAT file, in lower case, and the fields that they fill. One with a dot is an annotation.
_MAT_ARRAYS = {
    "metabolites": {"mets": "id", "metnames": "name", "metformulas": "formula", "metcharge": "charge"}
    | {"metcharges": "charge", "metkeggid": ".kegg", "metchebiid": ".chebi", "methmdbid": ".hmdb"}
    | {"metbiggid": ".bigg", "metseedid": ".seed", "metpubchemid": ".pubchem.compound"},
    "reactions": {"rxns": "id", "rxnnames": "name", "lb": "lower_bound", "ub": "upper_bound"}
    | {"c": "objective_coefficient", "grrules": "gene_reaction_rule", "rxnecnumbers": ".ec", "eccodes": ".ec"}
    | {"rxnkeggid": ".kegg", "rxnbiggid": ".bigg"},
    "genes": {"genes": "id", "genenames": "name", "geneshortnames": "name"},
}


def is_model(source: object) -> bool:
    return all(hasattr(source, part) for part in ("metabolites", "reactions", "genes", "objective"))


def from_model(model: Any) -> Pathway:
    """Return a `cobra.Model` as it stands now, with its medium and knock-outs."""
    weights = model.objective.expression.as_coefficients_dict()
    sign = -1 if model.objective_direction == "min" else 1
    objective = {getattr(variable, "name", ""): sign * float(weight) for variable, weight in weights.items()}
    content = {
        "metabolites": [{field: getattr(one, field) for field in _SPECIES_FIELDS} for one in model.metabolites],
        "reactions": [
            {field: getattr(one, field) for field in _REACTION_FIELDS}
            | {"metabolites": {species.id: count for species, count in one.metabolites.items()}}
            | {"objective_coefficient": objective.get(one.id)}
            for one in model.reactions
        ],
        "genes": [{"id": one.id, "name": one.name, "annotation": one.annotation} for one in model.genes],
        "compartments": model.compartments,
        "name": model.name,
    }
    with _reading("The COBRApy model"):
        return _pathway(model.id or "model", content)


def read_json(document: Document) -> Pathway:
    with _reading(document.path):
        return _pathway(document.name, json.loads(document.text))


def read_yaml(document: Document) -> Pathway:
    import yaml

    # A base loader builds no objects, and leaves all values text: the formula NO does not become False.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    with _reading(document.path, yaml.YAMLError):
        depth = 0
        for event in yaml.parse(document.text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise ValueError(f"it is nested more than {MAX_NESTING} deep, which is the limit")
        return _pathway(document.name, yaml.load(document.text, loader))


def read_mat(document: Document) -> Pathway:
    from scipy.io.matlab import MatReadError, loadmat

    if document.data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{document.path} is of MATLAB's version 7.3. Save it again with -v7, or as SBML.")
    with _reading(document.path, MatReadError, OSError, zlib.error):
        _check_unpacked_size(document.data)
        variables = loadmat(io.BytesIO(document.data), simplify_cells=True, squeeze_me=True)
        models = [one for one in (variables, *variables.values()) if isinstance(one, dict) and "rxns" in one]
        if len(models) != 1:
            raise ValueError(f"it holds {len(models)} models, and should hold one")
        return _pathway(document.name, _from_arrays({name.lower(): value for name, value in models[0].items()}))


def _check_unpacked_size(data: bytes) -> None:
    """SciPy unpacks without a limit. After the header of 128 bytes, each variable starts with its type and length."""
    order, start, left = "<" if data[126:128] == b"IM" else ">", 128, MAX_BYTES
    while start + 8 <= len(data):
        kind, length = struct.unpack_from(f"{order}II", data, start)
        start += 8 + length
        if kind == _COMPRESSED:
            left -= len(zlib.decompressobj().decompress(data[start - length : start], left + 1))
        if left < 0:
            raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MB, which is the limit")


def _from_arrays(arrays: Mapping[str, Any]) -> dict[str, Any]:
    import numpy as np
    from scipy.sparse import coo_array, issparse

    def cells(name: str) -> list[Any]:
        """An empty cell is an empty array."""
        return [cell if np.isscalar(cell) else None for cell in np.atleast_1d(arrays.get(name, [])).tolist()]

    content: dict[str, Any] = {"compartments": dict(zip(cells("comps"), cells("compnames"), strict=False))}
    for kind, fields in _MAT_ARRAYS.items():
        content[kind] = [{"annotation": {}, "metabolites": {}} for _ in cells(next(iter(fields)))]
        for name, field in fields.items():
            for item, cell in zip(content[kind], cells(name), strict=False):
                if field[0] == ".":
                    item["annotation"][field[1:]] = re.split(r"[\s,;]+|\bor\b", str(cell or ""))
                elif cell is not None:
                    item[field] = cell
    species, reactions, compartments = content["metabolites"], content["reactions"], cells("comps")
    for one, number in zip(species if compartments else (), cells("metcomps"), strict=False):
        one["compartment"] = compartments[int(number) - 1]
    for one, rule in zip(reactions if "grrules" not in arrays else (), cells("rules"), strict=False):
        one["gene_reaction_rule"] = re.sub(r"x\((\d+)\)", lambda n: content["genes"][int(n[1]) - 1]["id"], rule or "")
    matrix = coo_array(arrays["s"] if issparse(arrays["s"]) else np.reshape(arrays["s"], (len(species), -1)))
    for row, column, count in zip(matrix.row.tolist(), matrix.col.tolist(), matrix.data.tolist(), strict=True):
        reactions[column]["metabolites"][species[row]["id"]] = count
    if arrays.get("osensestr") == "min":
        for one in reactions:
            one["objective_coefficient"] = -one.get("objective_coefficient", 0)
    return content


@contextmanager
def _reading(source: object, *others: type[Exception]) -> Iterator[None]:
    slips: tuple[type[Exception], ...]
    slips = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, *others)
    try:
        yield
    except InputError:
        raise
    except slips as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())[:300]
        raise InputError(f"{source} cannot be read as a COBRA model: {cause.rstrip('.')}.") from None


def _mapping(value: Any) -> dict[str, Any]:
    """YAML's ordered mapping is a list of mappings with one key each."""
    if isinstance(value, list):
        return {key: item for part in value for key, item in (part.items() if isinstance(part, dict) else [part])}
    return value or {}


def _text(item: Mapping[str, Any], field: str) -> str:
    return "" if item.get(field) in (None, "null", "~") else str(item[field]).encode(errors="replace").decode()


def _number(value: Any, default: float) -> float:
    number = math.nan if value in (None, "", "null") else float(re.sub(r"\.(?=inf|nan)", "", str(value).lower()))
    return default if math.isnan(number) else number


def _annotations(item: Mapping[str, Any]) -> tuple[str, ...]:
    given = _mapping(item.get("annotation"))
    if codes := item.get("eccodes"):  # as RAVEN writes them
        given = given | {"ec": codes.split(";") if isinstance(codes, str) else codes}
    keys = ((name, key) for name, keys in given.items() for key in (keys if isinstance(keys, list) else [keys]))
    return tuple(dict.fromkeys(filter(None, (reference(name, key) for name, key in keys if isinstance(key, str)))))


def _items(items: Any, kind: str) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for item in map(_mapping, items):
        if not (key := _text(item, "id")) or key in found:
            raise ValueError(f'it has the {kind} "{key}" twice' if key else f"a {kind} has no id")
        found[key] = item
    return found


def _species(key: str, item: Mapping[str, Any]) -> Species:
    charge = _number(item.get("charge"), math.inf)
    return Species(
        key,
        _text(item, "name"),
        _text(item, "compartment"),
        annotations=_annotations(item),
        formula=_text(item, "formula"),
        charge=int(charge) if math.isfinite(charge) else None,
    )


def _reaction(key: str, item: Mapping[str, Any], species: Mapping[str, object], genes: Genes) -> Reaction:
    counts = {name: float(count) for name, count in _mapping(item["metabolites"]).items()}
    for name, count in counts.items():
        if name not in species or not math.isfinite(count):
            cause = "with no coefficient" if name in species else "which is no metabolite"
            raise ValueError(f'the reaction "{key}" uses "{name}", {cause}')
    try:
        enzymes = genes.enzymes(parse_rule(_text(item, "gene_reaction_rule")))
    except RuleError as error:
        raise ValueError(f'the gene rule of "{key}" {error}') from None
    return Reaction(
        key,
        tuple((name, -count) for name, count in counts.items() if count < 0),
        tuple((name, count) for name, count in counts.items() if count > 0),
        name=_text(item, "name"),
        annotations=_annotations(item),
        enzymes=enzymes,
        objective=_number(item.get("objective_coefficient"), 0.0),
    ).with_bounds(_number(item.get("lower_bound"), 0.0), _number(item.get("upper_bound"), 1000.0))


def _pathway(name: str, content: Any) -> Pathway:
    if not isinstance(content, dict | list) or not (model := _mapping(content)).get("metabolites"):
        raise ValueError("it lists no metabolites")
    species = _items(model["metabolites"], "metabolite")
    declared = _items(model.get("genes") or (), "gene").items()
    genes = Genes(Gene(key, _text(item, "name"), _annotations(item)) for key, item in declared)
    reactions = [_reaction(key, item, species, genes) for key, item in _items(model["reactions"], "reaction").items()]
    turned, off = ([one.id for one in reactions if getattr(one, flag)] for flag in ("backwards", "off"))
    return Pathway(
        name,
        tuple(_species(key, item) for key, item in species.items()),
        tuple(reactions),
        notes=(*describe_findings({Finding.TURNED: turned, Finding.OFF: off}), *genes.notes()),
        genes=genes.all(),
        compartment_names=tuple((key, str(text)) for key, text in _mapping(model.get("compartments")).items() if text),
        title=_text(model, "name"),
    )
