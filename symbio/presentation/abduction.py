"""An abduction: what it found, the hypotheses, and what it could not explain."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from clingo import Symbol

from symbio.abduction import SURE, Abduction, Hypothesis, Problem, Surprise
from symbio.abduction.alternatives import differing
from symbio.abduction.sentences import Speaker, level_words, occasion
from symbio.abduction.wording import as_level, cell_of
from symbio.presentation import estimates
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.explanation import surprise
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, joined, listed, percent, power_of_ten

_MOST_NAMES, _MOST_SURPRISES = 24, 5


def abduction(result: Abduction, names: Names) -> Iterator[Block]:
    sentences = [estimates.finding(result, names), *_unaccounted(result, names)]
    if result.others:
        sentences.insert(0, f'This is for "{result.problem.experiment}", one of {len(result.others) + 1} conditions.')
    yield Finding(" ".join(sentences), estimates.trust(result))
    if result.monotone:
        yield from _hypotheses(result)
    yield _surprises(result, names)
    yield from estimates.tables(result, names)
    if not result.monotone:  # under noise no single hypothesis is likely, and each level's own probability says more
        yield from _alternatives(result, names) if result.problem.changes else _hypotheses(result)
    yield from _gaps(result, names)
    if result.problem.changes is None:
        yield _assumptions(result, names)
        yield _enhancement(result)
    yield _inputs(result.problem, names)
    yield APPENDIX
    if result.problem.changes:  # those that matter are among the surprises
        yield _assumptions(result, names)
    yield estimates.every_value(result, names)
    if matching := result.problem.matching:
        yield Table.of("Measured names", matching.rows())


def _some(words: Iterable[str], most: int = _MOST_NAMES) -> str:
    return listed(words, most, quote="", longest=None)


def _unaccounted(result: Abduction, names: Names) -> Iterator[str]:
    species = [each.species for each in result.surprises] + [each.species for each in result.unexplained]
    if species and not result.explains_nothing:
        yield f"The pathway does not account for the measured {joined(map(names.species, species), 4)}."


def _surprises(result: Abduction, names: Names) -> Text:
    """The forecast and the rules may be surprised by the same thing, which is told once."""
    told: dict[object, Surprise] = {}
    for each in result.surprises:
        told.setdefault((each.species, each.steps, each.remedies), each)
    lines = [surprise(each, result.problem, names) for each in list(told.values())[:_MOST_SURPRISES]]
    if len(told) > _MOST_SURPRISES:
        lines.append(f"--json lists {len(told) - _MOST_SURPRISES} more.")
    if lines:
        lines.append("A regulator or a reaction may be missing: `symbio discover` weighs the candidates.")
    return Text("What the pathway does not account for, and what might", lines)


def _alternatives(result: Abduction, names: Names) -> Iterator[Block]:
    problem, lines = result.problem, []
    baseline = problem.levels.baseline_level if problem.levels else None
    others = [(each.departure, each) for each in result.hypotheses if each.departure]
    for (species, step, levels, chance), hypothesis in sorted(others, key=lambda each: -each[0].probability):
        changed = differing(result.hypotheses[0].symbols, hypothesis.symbols, baseline)
        nearest, beyond = (levels[0], "higher") if levels[-1] == problem.level_count - 1 else (levels[-1], "lower")
        what = f"be {level_words(problem, nearest)}" + (f" or {beyond}" if len(levels) > 1 else "")
        if baseline is not None:
            what = "have risen" if nearest > baseline else "have fallen"
            what += " markedly" if abs(nearest - baseline) > 1 else ""
        along = joined((names.species(key) for key, _ in changed if key != species), 4)
        lines.append(
            f"{names.species(species)} {occasion(problem, [step])} may instead {what} "
            f"(probability {percent(chance)})." + (f" That would change {along} too." if along else "")
        )
    yield Text("Alternatives that differ in substance", lines)


def _inputs(problem: Problem, names: Names) -> Text:
    pathway = problem.pathway
    lines = [
        f"{pathway.name}: {len(pathway.species)} species, {len(pathway.reactions)} reactions; "
        f"rules {problem.encoding.name}; {problem.scale} scale; {len(problem.times)} steps.",
        f"Measured: {joined(map(names.species, problem.measured), _MOST_NAMES)}.",
    ]
    if problem.currency:
        cofactors = (names.species(pathway.forms[key][0]) for key in problem.currency)
        lines.append(f"Currency (shared cofactors): {joined(cofactors)}.")
    if levels := problem.levels:
        lines.append("Levels: " + "; ".join(f"{level} is {levels.describe(level)}" for level in range(levels.count)))
    return Text("What this rests on", lines)


def _atoms(symbols: Iterable[Symbol], problem: Problem, most: int = _MOST_NAMES) -> str:
    """Write atoms as species=level, by step."""
    by_step, others = defaultdict(list), []
    for symbol in symbols:
        if level := as_level(symbol):
            by_step[level.step].append(f"{level.species}={level.level}")
        else:
            others.append(str(symbol))
    timed = len(problem.times) > 2 or by_step.keys() != {0}
    parts = [
        (f"{problem.step_label(step)}: " if timed else "") + _some(by_step[step], most) for step in sorted(by_step)
    ]
    return "; ".join(parts + others)


def _difference(hypothesis: Hypothesis, best: Hypothesis, problem: Problem) -> str:
    before, after = set(best.symbols), set(hypothesis.symbols)
    added = [symbol for symbol in hypothesis.symbols if symbol not in before]
    replaced = {level.cell for symbol in added if (level := as_level(symbol))}
    gone = (symbol for symbol in best.symbols if symbol not in after)
    dropped = [symbol for symbol in gone if not ((level := as_level(symbol)) and level.cell in replaced)]
    parts = [f"{word} {_atoms(atoms, problem, 8)}" for word, atoms in (("with", added), ("without", dropped)) if atoms]
    return ", ".join(parts)


def _hypotheses(result: Abduction) -> Iterator[Block]:
    if not result.hypotheses:
        return
    best, problem = result.hypotheses[0], result.problem
    if result.count is None:
        lines = [] if result.exact else ["These are the likeliest that were found; there may be better ones."]
    else:
        lines = [f"{counted(result.count, 'minimal hypothesis', 'minimal hypotheses').capitalize()}."]
    if result.monotone or len(best.symbols) <= _MOST_NAMES:
        start = " at step 0" if len(problem.times) == 2 and result.monotone else ""
        lines.append(f"The best{start}: " + (_atoms(best.symbols, problem) or "nothing needs to be assumed"))
    yield Text("Ranked hypotheses", lines)
    rows = [
        (
            each.rank,
            each.score if each.log_score > -700 else power_of_ten(each.log_score / math.log(10)),
            _difference(each, best, problem),
        )
        for each in result.hypotheses
    ]
    caption = "A hypothesis is a set of unmeasured levels that explains the data; its score is its probability."
    title = "" if lines else "Ranked hypotheses"
    yield Table(title, ("rank", "score", "how it differs from the best"), rows, caption, most=None)


def _assumptions(result: Abduction, names: Names) -> Table:
    speaker = Speaker(result.problem)
    chances = {speaker.about(atom): chance for atom, chance in sorted(result.assumptions, key=lambda each: each[1])}
    rows = [(said.text(names.species, names.reaction), percent(chance)) for said, chance in chances.items()]
    return Table("Assumptions that the data call for", ("assumption", "probability"), rows[::-1], most=12)


def _gaps(result: Abduction, names: Names) -> Iterator[Block]:
    steps: dict[tuple[str, str], list[int]] = defaultdict(list)
    shown = {cell_of(conflict.subject) for conflict in result.conflicts if conflict.subject}
    for each in result.unexplained:
        reason = "see the conflict below" if (each.species, each.step) in shown else each.reason
        steps[each.species, reason] += [] if each.step is None else [each.step]
    yield Table(
        f"Observations that nothing explains ({len(result.unexplained)} of {result.observation_count})",
        ("metabolite", "steps", "reason"),
        [(names.species(key), at, reason) for (key, reason), at in steps.items()],
    )
    lines = []
    for conflict in result.conflicts:
        lines.append(f"These conflict: {conflict.summary()}.")
        lines.append(f"Smallest repairs: {'; or '.join(map(str, conflict.repairs))}.")
    if result.conflicts_left_out:
        lines.append("`symbio explain SPECIES` gives the conflict behind any other, with its smallest repairs.")
    yield Text("Conflicts", lines)
    unused = defaultdict(list)
    for reaction, reason in result.unused:
        unused[reason].append(names.reaction(reaction))
    yield Text(
        "Reactions that the rules could not use", [f"{_some(those, 8)}: {why}." for why, those in unused.items()]
    )


def _enhancement(result: Abduction) -> Text:
    enhancement = result.enhancement
    if result.monotone:
        ranks = joined(map(str, enhancement.ranks), _MOST_NAMES)
        what = f"hypothes{'es' if len(enhancement.ranks) > 1 else 'is'} {ranks} (of the best {enhancement.considered})"
    else:
        what = f"the levels of hypothesis 1 whose own probability is {percent(SURE)} or more"
    many = len(enhancement.symbols) > 4 * _MOST_NAMES
    atoms = f"{len(enhancement.symbols)} levels, which --json lists." if many else None
    lines = [atoms or _atoms(enhancement.symbols, result.problem)] if enhancement.symbols else []
    return Text(f"Enhancement would add {what}", lines)
