"""Why a metabolite has its level."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from clingo import Symbol

from symbio.abduction import Derivation, Explanation, Problem, Surprise
from symbio.abduction.conflicts import Conflict
from symbio.abduction.explanation import Alternative, Reliance
from symbio.abduction.sentences import level_words, measured_change, occasion
from symbio.abduction.wording import cell_of
from symbio.presentation.blocks import APPENDIX, Block, Finding, Text
from symbio.presentation.estimates import LEANING, call
from symbio.presentation.names import Names
from symbio.wording.phrases import fold_change, interval, joined, percent

_TRUST = "Each account is one likely way to the level that is shown. A probability sums over all ways."
_MOST_WAYS = 3
_DIRECTIONS = {"up": "a rise", "down": "a fall", "same": "no change"}


def explanation(result: Explanation, names: Names) -> Iterator[Block]:
    """In the encoding's sentences. The page has the atoms too."""
    start = result.problem.changes is not None and result.problem.scale == "relative"  # there step 0 is 1 by definition
    said = (each for each in result.derivations if each.marginal.status != "baseline")
    shown = [each for each in said if each.marginal.step or not start] or result.derivations
    species, assumed = shown[0].marginal.species, shown[0].problem.assumed
    if all(each.marginal.status == "assumed" for each in shown):
        yield Finding(f"{names.species(species)} is assumed and not inferred, as {assumed[species]}.")
        return
    largest = max(shown, key=lambda each: max(fold := each.marginal.fold or 1, 1 / fold))
    yield Finding(f"{heading(largest, names)}.", f"{_TRUST} --atoms shows the rules that fired.")
    for each in shown:
        yield Text(heading(each, names) if len(shown) > 1 else "", in_words(each, names))
    yield APPENDIX
    yield from map(_as_atoms, result.derivations)


def atoms(result: Explanation, names: Names) -> Iterator[Block]:
    species = names.species(result.derivations[0].marginal.species)
    yield Finding(f"How the rules arrive at the level of {species}.", _TRUST)
    yield from map(_as_atoms, result.derivations)


def _as_atoms(derivation: Derivation) -> Text:
    title, *lines = derivation.lines()
    return Text(title, [line[2:] for line in lines] or ["Nothing more is known."], verbatim=True)


def heading(derivation: Derivation, names: Names) -> str:
    marginal, problem = derivation.marginal, derivation.problem
    subject = f"{names.species(marginal.species)} {occasion(problem, [marginal.step])}"
    if marginal.level is None:
        return f"{subject} has no level"
    how: str = marginal.status
    if how in ("likely", "uncertain", "forecast"):
        how = f"{percent(marginal.probabilities[marginal.level])} sure"
    if marginal.fold is None or marginal.step == 0:
        return f"{subject} is {level_words(problem, marginal.level)} ({how})"
    if marginal.measured:
        return f"{subject} {measured_change(problem, marginal)}"
    if marginal.status == "assumed":
        return f"{subject} is assumed, not inferred"
    if marginal.status == "unconstrained":
        return f"{subject} is not known, as no measurement bears on it"
    if call(marginal)[1] < LEANING and marginal.fold_interval:
        return f"{subject} may have gone either way (80% interval {interval(*marginal.fold_interval)})"
    if call(marginal)[0] == "same" and how.endswith("sure"):
        return f"{subject} is about unchanged ({percent(call(marginal)[1])} sure)"
    band = level_words(problem, marginal.level)
    claim = f"{how} that it is {band}" if how.endswith("sure") else f"{band}; {how}"
    return f"{subject} {fold_change(marginal.fold)}, by estimate ({claim})"


def in_words(derivation: Derivation, names: Names) -> list[str]:
    """Return the account of one level, for the terminal and for the map's panel."""
    problem, lines = derivation.problem, []
    if derivation.conflict:
        lines += [f"It was set aside, as these cannot all hold: {derivation.conflict.summary()}."]
        lines += [f"The smallest repairs: {'; or '.join(map(str, derivation.conflict.repairs))}."]
    elif derivation.remark:
        lines.append(derivation.remark)
    lines += [each.text(names.species, names.reaction) for each in derivation.sentences]
    lines += [surprise(each, problem, names) for each in derivation.surprises]
    if derivation.helps:
        lines.append(f"It helps to explain the measured {_cells(derivation.helps, problem, names)}.")
    if derivation.reliance:
        lines.append(_reliance(derivation.reliance))
    lines += _other_levels(derivation, names)
    return lines or ["The rules neither derive it from another level nor need it for one."]


def surprise(found: Surprise, problem: Problem, names: Names) -> str:
    when, what = occasion(problem, found.steps), found.sentence.text(names.species, names.reaction)
    ways = [way.text(names.species, names.reaction) for way in found.remedies]
    more = f", among {len(ways)} ways" if len(ways) > _MOST_WAYS else ""
    return f"{when[0].upper()}{when[1:]}, {what}. It would fit if {', or if '.join(ways[:_MOST_WAYS])}{more}."


def _cells(atoms: Iterable[Symbol], problem: Problem, names: Names) -> str:
    by_step = defaultdict(list)
    for species, step in filter(None, map(cell_of, atoms)):
        by_step[step].append(names.species(species))
    return "; ".join(f"{joined(by_step[step], 5)} {occasion(problem, [step])}" for step in sorted(by_step))


def _reliance(reliance: Reliance) -> str:
    alone, both = percent(reliance.forecast), percent(reliance.with_rules)
    part = "Nearly all" if reliance.share > 0.9 else "Most" if reliance.share > 0.5 else "Some"
    part = "Little" if reliance.share < 0.1 else part
    rules = "and the rules leave it there" if alone == both else f"and the rules take that to {both}"
    return (
        f"{part} of this rests on the learned forecast: alone it gives {_DIRECTIONS[reliance.direction]} a "
        f"probability of {alone}, {rules}."
    )


def _other_levels(derivation: Derivation, names: Names) -> Iterator[str]:
    problem = derivation.problem

    def words(other: Alternative) -> str:
        return level_words(problem, other.level)

    if possible := [each for each in derivation.alternatives if each.probability >= 0.05]:
        options = "; or ".join(f"{words(each)}, with a probability of {percent(each.probability)}" for each in possible)
        yield f"It could instead be {options}."
    excluded = defaultdict(list)
    for each in derivation.alternatives:
        if each.conflict and each.conflict.culprits:
            excluded[_obstacle(each.conflict, problem, names)].append(words(each))
    for reason, levels in excluded.items():
        yield f"It cannot be {', nor '.join(levels)}, which conflicts with {reason}."


def _obstacle(conflict: Conflict, problem: Problem, names: Names) -> str:
    if blamed := [culprit.atom for culprit in conflict.culprits if culprit.atom is not None]:
        return f"what is known of {_cells(blamed, problem, names)}"
    first, *others = conflict.culprits
    return conflict.summary() + (f' ("{first.meaning}")' if first.meaning and not others else "")
