"""The folder that `symbio label` writes: one JSON file for each model."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.files.writing import written_whole
from symbio.pathway import Pathway
from symbio.simulation.effects import Effect, effects_of
from symbio.simulation.robustness import Pair, Row, pairs_of

FORMAT = "symbio labels 1"


@dataclass(frozen=True)
class Labels:
    """One model's labels. Wherever a text stands for numbers, they are undetermined, and the text says why."""

    id: str
    model: str
    """The id of the original; a resampled copy has its own `id`."""
    variant: int
    """0 for the original."""
    family: str
    source_hash: str
    settings: dict[str, Any]
    species: list[str]
    wiring: str
    facts: str
    settled: bool | None
    robustness: dict[str, Any] | str
    """For each input: {"r": [...], "settled": [...]}, in the order of `species`."""
    effects: dict[str, Any] | str | None
    """For each reaction: natural logs of fold changes, in the order of `species`. None when they were skipped."""
    time_limit: float | None = None
    """The limit that cut this model short, if one did."""
    approximations: list[str] = field(default_factory=list)
    """How features of the model that libRoadRunner lacks were simulated."""
    initial: dict[str, float] = field(default_factory=dict)
    """The original's initial concentrations."""

    def pathway(self) -> Pathway:
        """Return the structure and the initial concentrations, without kinetics."""
        from symbio.pathway.facts import read_facts

        bare = read_facts(Document(Path(f"{self.id}.lp"), self.facts.encode()))
        return replace(bare, species=tuple(replace(one, initial=self.initial.get(one.id)) for one in bare.species))

    def pairs(self) -> Iterator[Pair]:
        for key, row in () if isinstance(self.robustness, str) else self.robustness.items():
            yield from pairs_of(key, self.species, row if isinstance(row, str) else Row(**row))

    def reaction_effects(self) -> Iterator[Effect]:
        for key, row in self.effects.items() if isinstance(self.effects, dict) else ():
            yield from effects_of(key, self.species, row)

    def save(self, folder: Path) -> None:
        record = {"format": FORMAT} | {each.name: getattr(self, each.name) for each in fields(self)}
        with written_whole(file_of(folder, self.id)) as stream:
            stream.write(json.dumps(record, separators=(",", ":"), allow_nan=False).encode() + b"\n")

    @classmethod
    def open(cls, path: Path) -> Labels:
        try:
            record = json.loads(path.read_bytes())
            if record.pop("format") == FORMAT:
                return cls(**record)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            pass
        raise InputError(f"{path} is damaged, or is not from `symbio label`. Remove it and label again.")


def file_of(folder: Path, key: str) -> Path:
    return folder / f"{key}.labels.json"


def files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(file_of(folder, "*").name))


def read_labels(folder: str | Path) -> Iterator[Labels]:
    """Yield the labels of each model in a folder, in order of their ids."""
    if not (paths := files_in(Path(folder))):
        raise InputError(f"{folder} holds no labels. Make them with: symbio label MODELS -o {folder}")
    return map(Labels.open, paths)
