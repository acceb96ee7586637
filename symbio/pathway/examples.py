"""The bundled pathways, as a result that can be printed or exported."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.pathway.formats import bundled_names, load
from symbio.results import Result


class Example(NamedTuple):
    name: str
    species: int
    reactions: int
    kinetics: bool
    data: str
    """Its tables, as --data takes them."""
    about: str
    command: str
    """One to try first."""


@dataclass(frozen=True)
class Examples(Result):
    examples: tuple[Example, ...]
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [one._asdict() for one in self.examples]

    def to_dict(self) -> dict[str, Any]:
        return {"examples": self.rows(), "folder": str(KNOWLEDGE_BASES)}


def examples() -> Examples:
    """List the pathways that `load` takes by name."""
    return Examples(tuple(map(_example, bundled_names())))


def _example(name: str) -> Example:
    folder = KNOWLEDGE_BASES / name
    pathway, readme = load(folder, details=False), (folder / "README.md").read_text("utf-8")
    opening = " ".join(readme.split("\n\n")[1].replace("*", "").split())
    tables = [f"{name}/{path.name}" for path in sorted(folder.glob("*.csv"))]
    usual = f"symbio abduce --pathway {name} --data {tables[0]}" if tables else f"symbio robustness --pathway {name}"
    command = [usual, *re.findall(r"^    (symbio .*--data.*)", readme, re.MULTILINE)][-1]
    about = re.split(r"(?<!al)\. ", opening)[0].removesuffix(".") + "."
    sizes = len(pathway.species), len(pathway.reactions)
    return Example(name, *sizes, pathway.sbml is not None, " ".join(tables), about, command)
