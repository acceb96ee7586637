"""Fill in an encoding's templates with what was measured and inferred."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from clingo import Symbol, SymbolType

from symbio.abduction.marginals import Marginal
from symbio.abduction.problem import Problem
from symbio.abduction.wording import as_level, text_of
from symbio.encoding.templates import FIELD, Template
from symbio.wording.phrases import fold_change, joined, percent


class Name(NamedTuple):
    kind: Literal["species", "reaction"]
    id: str
    label: str


@dataclass(frozen=True)
class Sentence:
    """Text in which species and reactions can be called by name or by id. `str()` gives names."""

    parts: tuple[str | Name, ...]

    def text(self, species: Callable[[str], str], reaction: Callable[[str], str]) -> str:
        call = {"species": species, "reaction": reaction}
        return "".join(part if isinstance(part, str) else call[part.kind](part.id) for part in self.parts)

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else part.label for part in self.parts)


class Speaker:
    """Words the rules and atoms of one solved problem."""

    def __init__(self, problem: Problem, course: Callable[[str], Sequence[Marginal]] | None = None) -> None:
        """`course` gives a species' marginals. Without it, a sentence says nothing of changes and levels."""
        self._problem, self._course = problem, course

    def about(self, atom: Symbol) -> Sentence:
        """Return the sentence of the last template that fits an atom, or else the atom."""
        for pattern, template in reversed(self._problem.encoding.outline.atom_templates):
            if atom.match(*pattern.signature):
                pairs = list(zip(pattern.arguments, atom.arguments, strict=True))
                if all(text == "_" or text[0].isupper() or text == str(value) for text, value in pairs):
                    return self.fill(template, dict(pairs))
        return Sentence((str(atom),))

    def fill(self, template: Template, values: Mapping[str, Symbol], world: Sequence[Symbol] = ()) -> Sentence:
        """`world` has the atoms that the sentence rests on. A change or level is worded as they have it."""
        parts: list[str | Name] = []
        position = 0
        for field in FIELD.finditer(template.text):
            parts.append(template.text[position : field.start()])
            position, value = field.end(), values[field["variable"]]
            if field["form"] == "time" and value.type == SymbolType.Number:
                parts.append(self._moment(value.number))
                continue
            parts.append(self._name(field["variable"], text_of(value)))
            if marginal := self._marginal(text_of(value), values.get(field["step"] or "")):
                clause = self._change if field["form"] == "change" else self._level
                parts.append(" " + clause(marginal, world))
        return Sentence((*parts, template.text[position:]))

    def _marginal(self, species: str, step: Symbol | None) -> Marginal | None:
        if not self._course or step is None or step.type != SymbolType.Number:
            return None
        known = species in self._problem.pathway.species_index and step.number in self._problem.steps
        return self._course(species)[step.number] if known else None

    def _moment(self, step: int) -> str:
        return self._problem.step_label(step) if step in self._problem.steps else f"step {step}"

    def _name(self, variable: str, key: str) -> Name | str:
        pathway = self._problem.pathway
        if key in pathway.reaction_index and (key not in pathway.species_index or variable.startswith("R")):
            return Name("reaction", key, pathway.get_reaction(key).name or key)
        if key in pathway.species_index:
            return Name("species", key, pathway.get_species(key).name or key)
        return key

    def _change(self, marginal: Marginal, world: Sequence[Symbol]) -> str:
        band = _in_world("change", marginal, world)
        if marginal.measured and marginal.fold is not None:
            return measured_change(self._problem, marginal)
        if band is None:
            return self._level(marginal, world)
        verb, chance = ("rose", marginal.p_up) if band > 0 else ("fell", marginal.p_down)
        if band == 0 or chance is None or marginal.fold is None:
            return f"{verb if band else 'did not change'} ({'measured' if marginal.measured else 'inferred'})"
        if chance < 0.5:
            return f"may have {'risen' if band > 0 else 'fallen'} (probability {percent(chance)})"
        return f"{fold_change(marginal.fold)} (inferred, {percent(chance)} sure of the direction)"

    def _level(self, marginal: Marginal, world: Sequence[Symbol]) -> str:
        level = _in_world("conc", marginal, world)
        level = marginal.level if level is None else level
        if level is None or not 0 <= level < len(marginal.probabilities):
            return "has no level"
        how = f"inferred, {percent(marginal.probabilities[level])} sure"
        if marginal.status in ("measured", "baseline", "accepted"):
            how = marginal.status
        return f"is {level_words(self._problem, level)} {occasion(self._problem, [marginal.step])} ({how})"


def measured_change(problem: Problem, marginal: Marginal) -> str:
    """A fold change to or from a value below detection rests on a stand-in, and so is given no size."""
    before, after = ((marginal.species, step) in problem.undetected for step in (0, marginal.step))
    if after:
        return f"{'stayed' if before else 'fell'} below detection (measured)"
    return f"{'rose from below detection' if before else fold_change(marginal.fold or 1)} (measured)"


def occasion(problem: Problem, steps: Iterable[int]) -> str:
    """Return "at 5 s and 15 s", or "in mutant" where the data compare conditions."""
    if not (problem.timed or problem.experiment):
        return "after the change"
    return f"{'at' if problem.timed else 'in'} {joined(map(problem.step_label, steps))}"


def level_words(problem: Problem, level: int) -> str:
    """Return "above 2.0 mM", or "at level 2" where the levels have no edges."""
    return problem.levels.describe(level) if problem.levels else f"at level {level}"


def _in_world(predicate: str, marginal: Marginal, world: Sequence[Symbol]) -> int | None:
    found = (as_level(atom) for atom in world if atom.name.removeprefix("observed_") == predicate)
    return next((each.level for each in found if each and each.cell == (marginal.species, marginal.step)), None)
