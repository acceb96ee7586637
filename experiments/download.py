"""Download the public data that have an address, and check all of them against the manifest.

    python -m experiments.download [PATTERN...]      such as "genome_scale/*"; by default, everything

manifest.tsv has each file's SHA-256, after unpacking, and each BioModels file's family. sources.tsv says where the
files come from and under which terms; the first pattern that fits a file counts. SYMBIO_DATA names the folder.
BioModels needs symbio's extra `fetch`.
"""

import csv
import gzip
import hashlib
import sys
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.request import urlopen

from experiments.data import PUBLIC
from symbio.errors import SymbioError
from symbio.files.documents import read_bytes
from symbio.files.writing import write_csv, written_whole
from symbio.pathway.remote.downloads import fetch

Rows = list[dict[str, str]]


def table(name: str) -> Rows:
    with Path(__file__).with_name(name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def content_hash(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def download(address: str, path: Path) -> None:
    if address.startswith("biomodels:"):
        data = fetch(address).path.read_bytes()
    else:
        with urlopen(address, timeout=60) as reply:
            data = reply.read()
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as stream:
        stream.write(gzip.compress(data) if path.suffix == ".gz" and not address.endswith(".gz") else data)


def obtain(entry: dict[str, str], sources: Rows, folder: Path) -> str:
    """Download one file unless it is there, and say how it stands."""
    path = folder / entry["file"]
    source = next(one for one in sources if fnmatchcase(entry["file"], one["files"]))
    if not path.exists():
        if not source["address"]:
            return f"have no address; their source is: {source['source']}"
        try:
            download(
                source["address"].format(name=path.name, stem=path.name.split(".")[0], folder=path.parent.name), path
            )
        except (OSError, SymbioError) as error:
            print(f"{entry['file']}: {error}", file=sys.stderr)
            return "could not be downloaded"
    if content_hash(path) != entry["sha256"]:
        print(f"{entry['file']} is not the version in the manifest.", file=sys.stderr)
        return "differ from the version that the figures were measured on"
    return "are as the manifest lists them"


def main(patterns: Sequence[str], manifest: Rows, sources: Rows, folder: Path) -> Counter[str]:
    wanted = [entry for entry in manifest if any(fnmatchcase(entry["file"], one) for one in patterns)]
    outcomes = Counter(obtain(entry, sources, folder) for entry in wanted)
    families = folder / "biomodels/families.tsv"
    if families.parent.is_dir() and not families.exists():
        rows = [{"model": Path(one["file"]).name.split(".")[0], "family": one["family"]} for one in manifest]
        write_csv([row for row in rows if row["family"]], families, "\t")
    return outcomes


if __name__ == "__main__":
    for outcome, count in main(sys.argv[1:] or ["*"], table("manifest.tsv"), table("sources.tsv"), PUBLIC).items():
        print(f"{count:5} files {outcome}")
