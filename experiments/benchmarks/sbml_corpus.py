"""Load every public SBML file, write each as facts and as SBML, read those back, and time loading against libSBML."""

import os
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import libsbml

from experiments.data import PUBLIC
from experiments.timing import cpu_seconds
from symbio.errors import InputError
from symbio.files.documents import read_bytes
from symbio.pathway import Pathway, Reaction, Species, load, save

FOLDERS = ("biomodels", "genome_scale", "sbml_test_suite")


def validator_errors(path):
    document = libsbml.readSBMLFromFile(str(path))
    document.checkConsistency()
    return document.getNumErrors(libsbml.LIBSBML_SEV_ERROR) + document.getNumErrors(libsbml.LIBSBML_SEV_FATAL)


def check(folder, scratch):
    counts = Counter()
    for file in sorted((PUBLIC / folder).rglob("*.xml*")):
        counts["files"] += 1
        try:
            pathway = load(file)
        except InputError as error:
            print(f"  refused: {error}".replace(f"{PUBLIC}/", ""))
            continue
        counts["load"] += 1
        for ending in ("lp", "xml"):
            save(pathway, scratch / f"copy.{ending}")
            same = load(scratch / f"copy.{ending}") == pathway
            counts[f"round-trip as .{ending}"] += same
            if not same:
                print(f"  differs as .{ending}: {file.name}")
        counts["written SBML is valid"] += not validator_errors(scratch / "copy.xml")
    print(f"{folder}: {dict(counts)}")


def against_libsbml(label, files, repeats):
    def load_all():
        for file in files:
            try:
                load(file)
            except InputError:
                continue

    def parse_all():
        for file in files:
            libsbml.readSBMLFromString(read_bytes(file).decode())

    ours, theirs = cpu_seconds(load_all, repeats)[0], cpu_seconds(parse_all, repeats)[0]
    print(f"{label}: {ours:.2f} s, libSBML's parse {theirs:.2f} s, ratio {ours / theirs:.2f}")


def growth(scratch):
    for ending in ("lp", "xml"):
        seconds = []
        for size in (1_000, 10_000):
            species = tuple(Species(f"s{i}") for i in range(size))
            chain = Reaction("", (), (), reversible=True)
            reactions = tuple(
                replace(chain, id=f"r{i}", substrates=((f"s{i - 1}", 1),), products=((f"s{i}", 1),))
                for i in range(1, size)
            )
            path = scratch / f"chain.{ending}"
            save(Pathway("chain", species, reactions), path)
            seconds.append(cpu_seconds(lambda path=path: load(path), 3)[0])
        print(f".{ending}: 1,000 species load in {seconds[0]:.3f} s, 10,000 in {seconds[1]:.2f} s")


def main():
    biomodels = sorted((PUBLIC / "biomodels").glob("*.xml.gz"))
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("iJO1366", "Recon3D"):
            file = PUBLIC / f"genome_scale/{name}.xml.gz"
            os.environ["SYMBIO_CACHE"] = os.devnull  # nothing can be kept there
            against_libsbml(name, [file], 3)
            os.environ["SYMBIO_CACHE"] = scratch
            load(file)
            against_libsbml(f"{name}, from the cache", [file], 3)
        os.environ["SYMBIO_CACHE"] = os.devnull
        against_libsbml("BioModels", biomodels, 1)
        growth(Path(scratch))
        for folder in FOLDERS:
            check(folder, Path(scratch))


if __name__ == "__main__":
    main()
