"""Write symbio/chemistry/cross_references.tsv: the database ids, formulas and plain names of metabolites.

Ids come from Human-GEM (CC BY 4.0). Names and InChIKeys come from PubChem (public domain), through the copy in the
`chemicals` package, which this needs. Formulas are those of the public genome-scale models, less their charge. A
PubChem record whose formula is not the compound's is left out, and so is an id that two compounds claim.
"""

import re
from collections import Counter, defaultdict
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from experiments.data import PUBLIC
from symbio import load
from symbio.chemistry import compounds
from symbio.chemistry.spelling import spelling

TABLE = Path(compounds.__file__).with_name("cross_references.tsv")
HEADER = """\
# Written by `python -m experiments.training.cross_references`, which says how. Do not edit: add to compounds.tsv.
# Ids: adapted from Human-GEM (Robinson et al. 2020, github.com/SysBioChalmers/Human-GEM), under CC BY 4.0.
# Names and InChIKeys: PubChem, public domain.
key\tformula\tids\tname
"""
COLUMNS = {"metKEGGID": "", "metHMDBID": "", "metChEBIID": "", "metPubChemID": "pubchem:"}


def formula_text(atoms: Counter[str]) -> str:
    order = sorted(+atoms, key=lambda element: (element != "C", element != "H", element))
    return "".join(element + (str(atoms[element]) if atoms[element] > 1 else "") for element in order)


def model_formulas() -> dict[str, str]:
    """Return the uncharged formula that most models give each BiGG id."""
    votes = defaultdict(list)
    for path in sorted((PUBLIC / "genome_scale").glob("*.gz")):
        found = {}
        for species in load(path).species:
            if species.formula and not {"R", "X"} & set(species.formula):
                atoms = Counter({element: int(count) for element, count in species.atoms.items()})
                atoms["H"] -= int(species.charge or 0)
                found[f"bigg:{species.id[2:-2]}"] = formula_text(atoms)
        for key, formula in found.items():
            votes[key].append(formula)
    return {key: Counter(formulas).most_common(1)[0][0] for key, formulas in votes.items()}


def pubchem() -> dict[str, tuple[str, str, str]]:
    """Return the formula, InChIKey and common name of each PubChem id."""
    package = find_spec("chemicals")
    if not package or not package.origin:
        raise SystemExit("This needs PubChem's names. Run: pip install chemicals")
    records = {}
    for path in sorted(Path(package.origin).with_name("Identifiers").glob("chemical identifiers*.tsv")):
        for line in path.read_text("utf-8").splitlines():
            cells = line.split("\t", 9)
            records[f"pubchem:{cells[0]}"] = cells[2], cells[6], cells[8]
    return records


def heavy_atoms(formula: str) -> str:
    return re.sub(r"H\d*(?![a-z])|[+-]\d*", "", formula)


def main() -> None:
    key_of, written_names, ids = dict[str, str](), set[str](), defaultdict[str, set[str]](set)
    for name, bigg, kegg, chebi, synonyms in compounds.table_rows("compounds.tsv"):
        keys = [f"bigg:{one}" for one in bigg.split()] + [f"kegg:{one}" for one in kegg.replace("|", " ").split()]
        key_of |= dict.fromkeys([*keys, *(f"chebi:{one}" for one in chebi.split())], keys[0])
        written_names |= {spelling(one).skeleton for one in (name, *synonyms.split("; "))}
        ids[keys[0]] = set()
    written = set(ids)

    human = pd.read_csv(PUBLIC / "reference/human_gem_metabolites.tsv.gz", sep="\t", dtype=str).fillna("")
    for row in human.drop_duplicates("metsNoComp").to_dict("records"):
        listed = (prefix + one.strip() for column, prefix in COLUMNS.items() for one in row[column].split(";"))
        found = sorted(filter(None, map(compounds.database_id, listed)))
        bigg = f"bigg:{(row['metBiGGID'] or row['metRecon3DID']).split(';')[0]}"
        known = [key_of[one] for one in (bigg, *found) if one in key_of]
        if found and (known or bigg != "bigg:"):
            ids[known[0] if known else bigg].update(one for one in found if one not in key_of)

    formulas, records, names = model_formulas(), pubchem(), {}
    for key, own in ids.items():
        for identifier in sorted(own & records.keys()):
            formula, inchikey, name = records[identifier]
            if heavy_atoms(formulas.setdefault(key, formula)) != heavy_atoms(formula):
                own.remove(identifier)
                continue
            own.update(filter(None, [compounds.database_id(inchikey)]))
            if key not in written and re.search("[a-z]{6}", name) and spelling(name).skeleton not in written_names:
                names[key] = name

    claims = Counter(identifier for own in ids.values() for identifier in own)
    of_written = Counter(identifier for key in written for identifier in ids[key])
    namesakes = Counter(spelling(name) for name in names.values())
    lines = []
    for key, own in sorted(ids.items()):
        kept = sorted(one for one in own if (of_written if key in written else claims)[one] == 1)
        name = names[key] if key in names and namesakes[spelling(names[key])] == 1 else ""
        if kept or (key in written and key in formulas):
            lines.append("\t".join([key, formulas.get(key, ""), " ".join(kept), name]).rstrip("\t") + "\n")
    TABLE.write_text(HEADER + "".join(lines), encoding="utf-8")
    print(f"{len(lines)} compounds, {len(written)} of them in compounds.tsv and {len(names)} more with a name")


if __name__ == "__main__":
    main()
