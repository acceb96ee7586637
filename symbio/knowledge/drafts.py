"""The changes that a user asks for, made to a state before their consequences are drawn."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from symbio import asp
from symbio.abduction.preparation import as_baseline, replaced_levels_note, whole_encoding
from symbio.abduction.wording import cell_of, level_atom, level_in
from symbio.chemistry import units
from symbio.discretization import Levels, discretize
from symbio.encoding import Encoding, RuleFile, Sources, read_encoding
from symbio.errors import InputError, unknown_name
from symbio.files.documents import Document
from symbio.knowledge.facts import Fact, Origin, as_one_fact, facts_in, in_order, parse_atom, term
from symbio.knowledge.points import Point, points_of
from symbio.knowledge.state import Settings, State, parse_pathway
from symbio.knowledge.storage import PATHWAY, RULES
from symbio.measurements import Data, Measurements, as_courses, match, read_measurements
from symbio.measurements.matching import NameMap, species_named
from symbio.pathway import Pathway, load, source_files, to_facts
from symbio.wording.phrases import listed

_OBSERVED = re.compile(rf"^[ \t]*observed\((?:{asp.STRING}|[^\".])*\)\.[ \t]*\n?", re.MULTILINE)


def _pathway_text(pathway: Pathway, original: str | None, file: Path) -> str:
    """Return the pathway's facts less its observations: as the user wrote them, where that reads back the same."""
    bare = replace(pathway, observed=())
    if original is not None:
        text = _OBSERVED.sub("", original.replace("\r\n", "\n"))
        if not re.search(r"^\s*pathway\(", text, re.MULTILINE):
            text += f"\npathway({asp.quote(pathway.name)}).\n"
        try:
            if parse_pathway(text, file) == bare:
                return text
        except InputError:
            pass
    return to_facts(bare)


@dataclass(frozen=True)
class Additions:
    """What `init` starts with, and what `add` adds."""

    data: Data | None = None
    baseline: Data | None = None
    name_map: NameMap = None
    compartment: str | None = None
    encoding: Sources | None = None
    measured: Sequence[str] = ()
    assumed: Sequence[str] = ()
    replace: bool = False
    """Whether rules take the place of all others, and a value or level that of others for its species and time."""
    note: str = ""


@dataclass
class Draft:
    state: State
    done: list[str] = field(default_factory=list)
    """A few words for each change."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def start(
        cls,
        folder: Path,
        source: Pathway | str | Path | Sequence[str | Path],
        settings: Settings | None,
        given: Additions,
        currency: Sequence[str] = (),
        not_currency: Sequence[str] = (),
    ) -> Draft:
        pathway = (source if isinstance(source, Pathway) else load(source)).with_currency(currency, not_currency)
        paths = [] if isinstance(source, Pathway) else list(source_files(source).values())
        original = Document.open(paths[0]).text if len(paths) == 1 and paths[0].suffix == ".lp" else None
        settings = settings or Settings()
        settings = replace(settings, stimulus=species_named(pathway, settings.stimulus, given.name_map))
        text = _pathway_text(pathway, original, folder / PATHWAY)
        draft = cls(State(folder, settings, None, text, Encoding(()), (), ()), [pathway.name], list(pathway.notes))
        if given.data is None:
            support = (term("source", pathway.name),)
            draft.add_facts([Fact(level_atom(*each), "measured", support=support) for each in pathway.observed], False)
        elif pathway.observed:
            draft.notes.append(replaced_levels_note(pathway))
        return draft.add(replace(given, encoding=whole_encoding(given.encoding, pathway, given.data is not None)))

    def add(self, given: Additions) -> Draft:
        if given.encoding:
            self.add_rules(read_encoding(given.encoding), alone=given.replace)
        if given.data is not None:
            self.add_data(read_measurements(given.data), given, baseline=False)
        if given.baseline is not None:
            self.add_data(as_baseline(given.baseline), given, baseline=True)
        self.add_atoms(given.measured, "measured", given.note, given.replace)
        self.add_atoms(given.assumed, "assumed", given.note, given.replace)
        return self

    def _with_facts(self, facts: Sequence[Fact]) -> None:
        self.state = replace(self.state, facts=in_order(facts))

    def add_rules(self, encoding: Encoding, alone: bool) -> None:
        """Add rule files. One takes the place of a file of its name, and with `alone` of all files."""
        names = [f"{RULES}/{Path(file.name).name.removesuffix('.lp').lstrip('.')}.lp" for file in encoding.files]
        if len(set(names)) < len(names):
            raise InputError(f"Two of the rule files would be {max(names, key=names.count)}. Rename one.")
        kept = [] if alone else [file for file in self.state.encoding.files if file.name not in names]
        Encoding((*kept, *encoding.files)).check()  # under the user's own names for the files
        added = [RuleFile(n, f.text.replace("\r\n", "\n")) for n, f in zip(names, encoding.files, strict=True)]
        self.state = replace(self.state, encoding=Encoding(tuple(sorted([*kept, *added], key=lambda file: file.name))))
        self.done += names

    def add_facts(self, facts: Sequence[Fact], replacing: bool) -> None:
        held = {(fact.atom, fact.origin): fact for fact in self.state.facts}
        if replacing:
            new, places = {(f.atom, f.origin) for f in facts}, {(cell_of(f.atom), f.origin) for f in facts}
            places = {place for place in places if place[0]}
            held = {key: f for key, f in held.items() if key in new or (cell_of(f.atom), f.origin) not in places}
        for fact in facts:
            if level := level_in(fact.atom):
                species = self.state.whole_pathway.get_species(level.species).id
                fact = replace(fact, atom=level_atom(species, level.level, level.step))
            if fact.origin == "measured" and self.state.has_data:
                raise InputError("The measured levels here follow from time courses. Add a value with `data=`.")
            if fact.origin == "measured" and (not level or min(level[1:]) < 0):
                raise InputError(f"{fact.atom} is not a level. Write SPECIES=LEVEL@STEP, such as pg3=2@0.")
            held.setdefault((fact.atom, fact.origin), fact)
        self._with_facts(list(held.values()))

    def add_atoms(self, texts: Sequence[str], origin: Origin, note: str, replacing: bool) -> None:
        if not texts:
            return
        support = (term("note", note),) if note else (term("source", "given by hand"),)
        facts = []
        for text in texts:
            atoms = facts_in(text)
            if atoms[0].name in ("reaction", "species"):
                facts.append(as_one_fact(atoms, origin, support))
            else:
                facts += [Fact(atom, origin, support=support) for atom in atoms]
        self.add_facts(facts, replacing)
        self.done += [f"{origin} {text}" for text in texts]

    def add_data(self, measurements: Measurements, options: Additions, baseline: bool) -> None:
        pathway, name_map, replacing = self.state.whole_pathway, options.name_map, options.replace
        matching = match(as_courses(measurements), pathway, name_map, compartment=options.compartment)
        if not (matching.pools and self.state.has_data):
            matching.require_any()
        self.notes += matching.notes
        self.done += dict.fromkeys(Path(series.source).name or "data" for series in measurements.series)
        given = [fact for fact in self.state.facts if fact.origin == "measured" and not fact.cites("data")]
        if given and self._add_as_levels(matching.measurements, given, replacing):
            if pools := [pool.name for pool in matching.pools]:
                self.notes.append(f"A sum of compounds has no level, so these are not stored: {listed(pools)}.")
            return
        if given and not replacing:
            raise InputError(
                f"{self.state.folder} holds {len(given)} levels with no times, and these data cannot be put on its "
                "steps. With `replace=True` the data take their place; or add single levels with `measured=`."
            )
        self.remove(given)
        table = matching.measurements
        stimuli = {key: species_named(pathway, name, name_map) or name for key, name in table.stimuli.items()}
        factor = 1.0 if baseline else self.take_design(table.time_unit, stimuli, table.steady)
        self.add_points([point.timed(factor) for point in points_of(matching, baseline)], replacing)

    def _add_as_levels(self, measurements: Measurements, given: Sequence[Fact], replacing: bool) -> bool:
        """Put values on the pathway's own levels, when their times leave no doubt about their steps."""
        pathway, times = self.state.pathway, np.concatenate([series.times for series in measurements.series])
        later, last = np.unique(times[times > 0]), max(1, *(cell[1] for f in given if (cell := cell_of(f.atom))))
        if not pathway.level_edges or len(later) not in (0, last) or len(measurements.experiments) > 1:
            return False
        series = [replace(s, times=np.searchsorted(later, s.times, "right").astype(float)) for s in measurements.series]
        levels = Levels.from_edges(pathway.level_edges, pathway.unit)
        found = discretize(replace(measurements, series=tuple(series)), levels=levels, steps=last + 1)
        if len(later):
            self.notes.append(f"The steps have no times: t={later[-1]:g} is taken to be step {last}.")
        sources = {each.name: Path(each.source).name for each in series}
        facts = [
            Fact(
                level_atom(each.species, each.level, int(found.times[each.step])),
                "measured",
                support=(term("source", f"{each.value:.4g} {levels.unit or ''} in {sources[each.species]}"),),
            )
            for each in found.observations
        ]
        self.add_facts(facts, replacing)
        return True

    def take_design(self, time_unit: str | None, stimuli: Mapping[str, str], steady: bool) -> float:
        """Note how new data were taken. Return the factor that puts their times in the stored unit."""
        settings = self.state.settings
        if self.state.has_data and steady != settings.steady:
            raise InputError(f"{self.state.folder} cannot hold both time courses and conditions that have no times.")
        for condition in (key for key in stimuli if settings.stimuli.get(key, stimuli[key]) != stimuli[key]):
            raise InputError(
                f'The stimulus of "{condition}" is {settings.stimuli[condition]}, and not {stimuli[condition]}. '
                "Give the new condition another name."
            )
        self.state = replace(
            self.state, settings=replace(settings, stimuli={**settings.stimuli, **stimuli}, steady=steady)
        )
        return self._time_factor(time_unit)

    def _time_factor(self, unit: str | None) -> float:
        settings = self.state.settings
        if not self.state.has_data:
            self.state = replace(self.state, settings=replace(settings, time_unit=unit))
            return 1.0
        if unit == settings.time_unit:
            return 1.0
        if unit is None or settings.time_unit is None:
            self.notes.append(f"The old and the new times are both taken to be in {unit or settings.time_unit}.")
            self.state = replace(self.state, settings=replace(settings, time_unit=unit or settings.time_unit))
            return 1.0
        own, theirs = units.seconds(settings.time_unit), units.seconds(unit)
        if not own or not theirs:
            raise InputError(f"Times in {unit} cannot be converted to {settings.time_unit}, the unit of those stored.")
        self.notes.append(f"Times in {unit} are converted to {settings.time_unit}.")
        return theirs / own

    def remove_points(self, points: Sequence[Point]) -> None:
        gone = {point.reading for point in points}
        self.state = replace(
            self.state, points=tuple(point for point in self.state.points if point.reading not in gone)
        )

    def add_points(self, new: list[Point], replacing: bool) -> None:
        old, scale = list(self.state.points), self.state.scale
        if new and scale and scale.experiment and not any(point.experiment for point in new):
            self.notes.append(f'The new data name no experiment, and are taken to be from "{scale.experiment}".')
            new = [point._replace(experiment=scale.experiment) for point in new]
        if replacing:
            places = {point.reading[:3] for point in new}
            readings = {point.reading for point in new}
            old = [point for point in old if point.reading[:3] not in places or point.reading in readings]
        held, fresh = Counter(point.reading for point in old), []
        for point in new:
            held[point.reading] -= 1
            if held[point.reading] < 0:
                fresh.append(point)
        if len(fresh) < len(new):
            self.notes.append(f"{len(new) - len(fresh)} of the values were already there, and are not added again.")
        taken = {point.reading[:3] for point in old}
        if repeats := sum(point.reading[:3] in taken for point in fresh):
            self.notes.append(f"{repeats} of the values join earlier ones as replicates; `replace=True` drops those.")
        self.state = replace(self.state, points=(*old, *fresh))

    def retract(self, text: str) -> None:
        """Remove what SPECIES, SPECIES@STEP, SPECIES=LEVEL@STEP or an atom names."""
        state = self.state
        loose = re.fullmatch(r"(.+?)(?:@(\d{1,9}))?", text.strip())
        if loose and (loose[1] in state.whole_pathway.species_index or not re.search("[=(]", text)):
            species, step = state.whole_pathway.get_species(loose[1]).id, loose[2] and int(loose[2])
            cells = {fact: cell_of(fact.atom) for fact in state.facts}
            gone = [fact for fact, cell in cells.items() if cell and cell[0] == species and step in (None, cell[1])]
        else:
            atom = parse_atom(text)
            gone = [fact for fact in state.facts if fact.atom == atom]
        if not gone:
            raise InputError(f'{state.folder} holds no fact "{text}". `symbio kb status` lists its facts.')
        self.remove(gone)
        self.done.append(text)

    def remove(self, facts: Sequence[Fact]) -> None:
        """Remove facts, and the values behind those that follow from time courses."""
        scale, cells = self.state.scale, {cell_of(fact.atom) for fact in facts if fact.cites("data")}
        if cells and scale and scale.steps:
            points = self.state.points
            steps = scale.steps.step_of(np.array([-np.inf if p.time is None else p.time for p in points])).tolist()
            kept = (
                point
                for point, step in zip(points, steps, strict=True)
                if point.experiment not in ("", scale.experiment) or (point.species, step) not in cells
            )
            self.state = replace(self.state, points=tuple(kept))
        gone = set(facts)
        self._with_facts([fact for fact in self.state.facts if fact not in gone or fact.cites("data")])

    def remove_round(self, number: int) -> None:
        """Remove the facts and values that a round added."""
        before = self.state
        self.remove([fact for fact in before.facts if fact.round == number and not fact.cites("data")])
        self.state = replace(self.state, points=tuple(point for point in before.points if point.round != number))
        if self.state == before:
            raise InputError(f"{before.folder} holds no fact from round {number}.")
        self.done.append(f"round {number}")

    def remove_rules(self, name: str) -> None:
        files = {Path(file.name).stem: file for file in self.state.encoding.files}
        if (stem := Path(name).name.removesuffix(".lp")) not in files:
            raise unknown_name("rule file", name, str(self.state.folder / RULES), files)
        self.done.append(files.pop(stem).name)
        if not files:
            raise InputError(f"{name} is the only rule file. To change rules, add others with `replace=True`.")
        self.state = replace(self.state, encoding=Encoding(tuple(files.values())))
