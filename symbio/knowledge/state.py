"""One state of a knowledge base, and its files."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from clingo import Symbol

from symbio.abduction import Encoding, Problem, RuleFile, prepare
from symbio.abduction.scaling import MAX_LEVELS, MAX_STEPS
from symbio.abduction.wording import level_in
from symbio.errors import InputError, unknown_name
from symbio.files.documents import Document
from symbio.knowledge.facts import Fact, read_facts, write_facts
from symbio.knowledge.points import Point, measurements_of, read_points, write_points
from symbio.knowledge.scale import Scale
from symbio.knowledge.storage import FACTS, MEASUREMENTS, PATHWAY, RULES, SETTINGS, Files
from symbio.pathway import Pathway
from symbio.pathway import facts as pathway_facts

FORMAT = 1
"""Raise it when older releases would misread the files. Every earlier format must stay readable."""

UNDO_ADVICE = "Correct it, or take back the edit with `symbio kb undo`."


@dataclass(frozen=True)
class Settings:
    """The options of `symbio kb init`."""

    scale: Literal["absolute", "relative"] | None = None
    stimulus: str | None = None
    levels: int | None = None
    steps: int = 10
    experiment: str | None = None
    seed: int = 0
    time_unit: str | None = None

    def __post_init__(self) -> None:
        texts = ("stimulus", "experiment", "time_unit")
        valid = {
            "scale": self.scale in (None, "absolute", "relative"),
            "levels": self.levels is None or (type(self.levels) is int and 1 <= self.levels <= MAX_LEVELS),
            "steps": type(self.steps) is int and 2 <= self.steps <= MAX_STEPS,
            "seed": type(self.seed) is int and self.seed >= 0,
            **{name: isinstance(getattr(self, name), str | None) for name in texts},
        }
        for name in (name for name, fine in valid.items() if not fine):
            raise InputError(f"{json.dumps(getattr(self, name))} is not a valid {name}")


def require_format(version: object, file: Path) -> None:
    if type(version) is int and version > FORMAT:
        raise InputError(
            f"{file} has format {version}, from a newer symbio; this one reads formats up to {FORMAT}. "
            "Nothing was changed. Upgrade symbio."
        )


@lru_cache(maxsize=4)
def parse_pathway(text: str, file: Path) -> Pathway:
    return pathway_facts.read_facts(Document(file, text.encode()))


@dataclass(frozen=True)
class State:
    folder: Path
    settings: Settings
    scale: Scale | None
    """None until there are measurements, and when it is to be chosen anew."""
    pathway_text: str
    encoding: Encoding
    points: tuple[Point, ...]
    facts: tuple[Fact, ...]

    @property
    def pathway(self) -> Pathway:
        return parse_pathway(self.pathway_text, self.folder / PATHWAY)

    @property
    def has_data(self) -> bool:
        """Whether the measured levels come from time courses. Otherwise they were given as levels."""
        return any(point.time is not None for point in self.points)

    @property
    def known(self) -> list[Symbol]:
        return [fact.atom for fact in self.facts if fact.origin != "measured"]

    def meaning(self, atom: Symbol) -> str:
        return self.scale.meaning(atom, self.settings.time_unit) if self.scale else ""

    def problem(self) -> Problem | None:
        """Set up the problem on the stored scale. There is none before anything is measured."""
        settings, scale, pathway = self.settings, self.scale, self.pathway
        self.encoding.check()
        common: dict[str, Any] = {"encoding": self.encoding, "stimulus": settings.stimulus, "seed": settings.seed}
        if not self.has_data:
            given = [fact for fact in self.facts if fact.origin == "measured" and not fact.cites("data")]
            observed = tuple(level for fact in given if (level := level_in(fact.atom)))
            count = settings.levels or (scale.count if scale and not scale.levels else None)
            return prepare(replace(pathway, observed=observed), levels=count, **common) if observed else None
        common |= {"scale": settings.scale, "levels": settings.levels, "experiment": settings.experiment}
        if scale and scale.steps:
            kind = "relative" if scale.relative else "absolute"
            if settings.scale in (None, kind) and self.encoding.needs_scale in (None, kind):
                levels = scale.levels if settings.levels in (None, scale.count) else settings.levels
                common |= {"scale": kind, "levels": levels}
            if settings.experiment is None and any(point.experiment == scale.experiment for point in self.points):
                common["experiment"] = scale.experiment
            if len(scale.steps.times) <= settings.steps:
                common["time_steps"] = scale.steps
        courses = measurements_of((point for point in self.points if point.time is not None), settings.time_unit)
        baseline = measurements_of((point for point in self.points if point.time is None), None)
        return prepare(pathway, courses, baseline=baseline, steps=settings.steps, **common)

    def files(self) -> dict[str, str]:
        stored = {"format": FORMAT, **asdict(self.settings), "frozen": self.scale and self.scale.to_dict()}
        return {
            SETTINGS: to_json(stored),
            PATHWAY: self.pathway_text,
            **{file.name: file.text for file in self.encoding.files},
            MEASUREMENTS: write_points(self.points),
            FACTS: write_facts(self.facts, self.meaning),
        }

    @classmethod
    def read(cls, folder: Path, files: Files) -> State:
        """Parse and check the files, which a user may have edited."""
        rules = tuple(RuleFile(name, text) for name, text in sorted(files.items()) if name.startswith(f"{RULES}/"))
        missing = [name for name in (SETTINGS, PATHWAY, MEASUREMENTS, FACTS) if name not in files]
        if missing or not rules:
            gone = missing[0] if missing else f"{RULES}/*.lp"
            raise InputError(f"{folder / gone} is missing. `symbio kb undo` brings it back.")
        state = cls(
            folder,
            *_read_settings(files[SETTINGS], folder / SETTINGS),
            files[PATHWAY],
            Encoding(rules),
            read_points(files[MEASUREMENTS], str(folder / MEASUREMENTS)),
            read_facts(files[FACTS], str(folder / FACTS)),
        )
        pathway = state.pathway
        if pathway.observed:
            raise InputError(
                f"{folder / PATHWAY} has observed/3 facts. Here they go in {FACTS}, as measured(conc(S,L,T))."
            )
        stated = [fact for fact in state.facts if not fact.round or (fact.origin == "measured" and not state.has_data)]
        in_facts = [level[0] for fact in stated if (level := level_in(fact.atom))]
        for file, names in ((MEASUREMENTS, [point.species for point in state.points]), (FACTS, in_facts)):
            for name in (name for name in names if name not in pathway.species_index):
                raise InputError(f"{folder / file}: {unknown_name('species', name, PATHWAY, pathway.species_index)}")
        return state


def to_json(document: dict[str, Any]) -> str:
    """Return indented JSON in which a list of numbers stands on one line."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return re.sub(r"\[\n[-+.,\de\s]+\]", lambda found: f"[{' '.join(found[0][1:-1].split())}]", text) + "\n"


def _read_settings(text: str, file: Path) -> tuple[Settings, Scale | None]:
    try:
        stored = dict(json.loads(text))
        require_format(version := stored.pop("format"), file)
        if version != FORMAT:
            raise ValueError(f"{json.dumps(version)} is not a format")
        frozen = stored.pop("frozen", None)
        for name in stored.keys() - asdict(Settings()).keys():
            raise ValueError(str(unknown_name("setting", name, "this format", asdict(Settings()))).rstrip("."))
        return Settings(**stored), None if frozen is None else Scale.from_dict(frozen)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}:{error.lineno}:{error.colno}: {error.msg}. {UNDO_ADVICE}") from None
    except KeyError as error:
        raise InputError(f'{file}: "{error.args[0]}" is missing. {UNDO_ADVICE}') from None
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{file}: {error}. {UNDO_ADVICE}") from None
