"""One state of a knowledge base, and its files."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from clingo import Symbol

from symbio import abduction
from symbio.abduction.scaling import MAX_LEVELS, MAX_STEPS
from symbio.abduction.wording import level_in, text_of
from symbio.encoding import Encoding, RuleFile, apply_rules
from symbio.encoding.vocabulary import STATED
from symbio.errors import InputError, unknown_name
from symbio.files.documents import Document
from symbio.knowledge.facts import Fact, Origin, read_facts, write_facts
from symbio.knowledge.journal import FORMAT, require_format, to_json
from symbio.knowledge.points import Point, measurements_of, read_points, write_points
from symbio.knowledge.scale import Scale
from symbio.knowledge.storage import FACTS, MEASUREMENTS, PATHWAY, RULES, SETTINGS, Files, refuse_conflict_markers
from symbio.measurements import Measurements
from symbio.pathway import Pathway
from symbio.pathway.formats import read_document

_UNDO_ADVICE = "Correct it, or take back the edit with `symbio kb undo`."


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
    stimuli: Mapping[str, str] = field(default_factory=dict)
    """Each condition's own stimulus. This and the next come from the data, as the unit of time does."""
    steady: bool = False
    """Whether the data compare conditions, so that the times 0 and 1 only stand for the reference and the other."""

    def __post_init__(self) -> None:
        texts = ("stimulus", "experiment", "time_unit")
        valid = {
            "scale": self.scale in (None, "absolute", "relative"),
            "levels": self.levels is None or (type(self.levels) is int and 1 <= self.levels <= MAX_LEVELS),
            "steps": type(self.steps) is int and 2 <= self.steps <= MAX_STEPS,
            "seed": type(self.seed) is int and self.seed >= 0,
            "stimuli": isinstance(self.stimuli, Mapping) and all(type(each) is str for each in self.stimuli.values()),
            "steady": type(self.steady) is bool,
            **{name: isinstance(getattr(self, name), str | None) for name in texts},
        }
        for name in (name for name, fine in valid.items() if not fine):
            raise InputError(f"{json.dumps(getattr(self, name))} is not a valid {name}")


@lru_cache(maxsize=4)
def parse_pathway(text: str, file: Path) -> Pathway:
    return read_document(Document(file, text.encode()))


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

    @cached_property
    def has_data(self) -> bool:
        """Whether the measured levels come from time courses. Otherwise they were given as levels."""
        return any(point.time is not None for point in self.points)

    @property
    def known(self) -> list[Symbol]:
        """The assumed and accepted levels, and any other abducibles."""
        return [fact.atom for fact in self.levels("assumed", "abduced")]

    def is_mechanism(self, fact: Fact) -> bool:
        if level_in(fact.atom):
            return False
        signature = fact.atom.name, len(fact.atom.arguments)
        return signature in STATED and signature not in self.encoding.outline.abducibles

    def levels(self, *origins: Origin) -> list[Fact]:
        """Return the facts of these origins, less the mechanisms."""
        return [fact for fact in self.facts if fact.origin in origins and not self.is_mechanism(fact)]

    @cached_property
    def mechanisms(self) -> list[Fact]:
        """The facts that add to the pathway."""
        return [fact for fact in self.facts if self.is_mechanism(fact)]

    @cached_property
    def whole_pathway(self) -> Pathway:
        """With all that the rules and the mechanisms say of it."""
        return apply_rules(self.pathway, self.rules)

    @cached_property
    def rules(self) -> Encoding:
        """The encoding together with the mechanisms."""
        statements = "\n".join(fact.statement for fact in self.mechanisms)
        return Encoding((*self.encoding.files, RuleFile("mechanisms", statements))) if statements else self.encoding

    @property
    def courses(self) -> Measurements | None:
        found = measurements_of((point for point in self.points if point.time is not None), self.settings.time_unit)
        return found and replace(found, stimuli=self.settings.stimuli, steady=self.settings.steady)

    @property
    def baseline(self) -> Measurements | None:
        return measurements_of((point for point in self.points if point.time is None), None)

    @property
    def measured_species(self) -> set[str]:
        return {species for point in self.points for species in point.members}

    def strangers(self, names: Iterable[str]) -> list[str]:
        """Return the names that are no species of the pathway, nor of what the rules and mechanisms add to it."""
        unknown = set(names).difference(self.pathway.species_index)
        return sorted(unknown and unknown.difference(self.whole_pathway.species_index))

    @property
    def name_map(self) -> dict[str, str]:
        """What the pools and the whole-cell values are sums of."""
        return {point.species: point.sum_of for point in self.points if point.sum_of and point.time is not None}

    def meaning(self, atom: Symbol) -> str:
        """Return what a level or a regulator means, on one line."""
        if level := level_in(atom):
            place = level.level, level.step
            if self.scale and place not in self._meanings:
                words = self.scale.meaning(*place, self.settings.time_unit, self.settings.steady)
                self._meanings[place] = " ".join(words.split())
            return self._meanings.get(place, "")
        if atom.match("activator", 2) or atom.match("inhibitor", 2):
            reaction, species = map(text_of, atom.arguments)
            return " ".join(f"{species} {'activates' if atom.name == 'activator' else 'inhibits'} {reaction}".split())
        return ""

    @cached_property
    def _meanings(self) -> dict[tuple[int, int], str]:
        return {}

    def problem(self, forecast: bool = True) -> abduction.Problem | None:
        """Set up the problem on the stored scale. There is none before anything is measured."""
        settings, scale, pathway = self.settings, self.scale, self.pathway
        self.rules.check()
        common: dict[str, Any] = {"encoding": self.rules, "stimulus": settings.stimulus, "seed": settings.seed}
        if not self.has_data:
            given = [fact for fact in self.facts if fact.origin == "measured" and not fact.cites("data")]
            observed = tuple(level for fact in given if (level := level_in(fact.atom)))
            count = settings.levels or (scale.count if scale and not scale.levels else None)
            return abduction.prepare(replace(pathway, observed=observed), levels=count, **common) if observed else None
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
        named = {level.species for atom in self.known if (level := level_in(atom))}
        common |= {"forecast": forecast, "focus": sorted(named.intersection(self.whole_pathway.species_index))}
        common |= {"baseline": self.baseline, "name_map": self.name_map, "steps": settings.steps}
        return abduction.prepare(pathway, self.courses, **common)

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
        for name, text in files.items():
            refuse_conflict_markers(text, folder, name)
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
        for file, names in ((MEASUREMENTS, state.measured_species), (FACTS, in_facts)):
            for name in state.strangers(names):
                raise InputError(f"{folder / file}: {unknown_name('species', name, PATHWAY, pathway.species_index)}")
        return state


def _read_settings(text: str, file: Path) -> tuple[Settings, Scale | None]:
    try:
        stored = dict(json.loads(text))
        require_format(version := stored.pop("format"), file)
        if version not in range(1, FORMAT + 1):
            raise ValueError(f"{json.dumps(version)} is not a format")
        frozen = stored.pop("frozen", None)
        for name in stored.keys() - asdict(Settings()).keys():
            raise ValueError(str(unknown_name("setting", name, "this format", asdict(Settings()))).rstrip("."))
        return Settings(**stored), None if frozen is None else Scale.from_dict(frozen)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}:{error.lineno}:{error.colno}: {error.msg}. {_UNDO_ADVICE}") from None
    except KeyError as error:
        raise InputError(f'{file}: "{error.args[0]}" is missing. {_UNDO_ADVICE}') from None
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{file}: {error}. {_UNDO_ADVICE}") from None
