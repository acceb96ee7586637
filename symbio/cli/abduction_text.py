"""The readable form of an abduction."""

import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence

from clingo import Symbol

from symbio.abduction import Abduction, Hypothesis, Marginal, Problem
from symbio.abduction.solver import SURE
from symbio.abduction.wording import as_level, cell_of
from symbio.cli.output import print_table
from symbio.pathway import Species

_MOST_ROWS = 60
_MOST_NAMES = 24
_STEPS_ACROSS = 6


def show(result: Abduction) -> None:
    _show_problem(result.problem)
    # Under noise no single hypothesis is likely, and each level's own probability says more.
    for section in (_show_hypotheses, _show_levels)[:: 1 if result.monotone else -1]:
        section(result)
    _show_gaps(result)
    _show_enhancement(result)


def _paragraph(text: str, indent: str = "") -> None:
    print(textwrap.fill(text, 110, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False))


def _some(names: Iterable[str], most: int = _MOST_NAMES) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more (see --json)" if len(listed) > most else "")


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print_table(header, rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        print(f"  ... and {len(rows) - _MOST_ROWS} more rows, which --csv and --json have.")


def _step(problem: Problem, step: int) -> str:
    time, unit = problem.times[step], problem.time_unit
    return f"step {step}" if time is None else f"t={time:.3g}{f' {unit}' if unit else ''}"


def _show_problem(problem: Problem) -> None:
    pathway = problem.pathway
    print(
        f"{pathway.name}: {len(pathway.species)} species, {len(pathway.reactions)} reactions; "
        f"rules {problem.encoding.name}; {problem.scale} scale; {len(problem.times)} steps."
    )
    if problem.matching:
        seen = set(problem.measured)
        matches = [match for match in problem.matching.matches if match.species in seen]
        _paragraph("Measured: " + _some(m.name if m.name == m.species else f"{m.name} = {m.species}" for m in matches))
    else:
        _paragraph("Observed: " + _some(f"{s}={level} at step {step}" for s, level, step in problem.observed))
    if problem.currency:
        _paragraph("Currency: " + _some(problem.currency))
    if levels := problem.levels:
        _paragraph("Levels:   " + "; ".join(f"{level} is {levels.describe(level)}" for level in range(levels.count)))


def _atoms(symbols: Iterable[Symbol], problem: Problem, most: int = _MOST_NAMES) -> str:
    """Write atoms as species=level, by step."""
    by_step, others = defaultdict(list), []
    for symbol in symbols:
        if level := as_level(symbol):
            by_step[level[2]].append(f"{level[0]}={level[1]}")
        else:
            others.append(str(symbol))
    named = len(problem.times) > 2 or by_step.keys() != {0}
    parts = [(f"{_step(problem, step)}: " if named else "") + _some(by_step[step], most) for step in sorted(by_step)]
    return "; ".join(parts + others)


def _difference(hypothesis: Hypothesis, best: Hypothesis, problem: Problem) -> str:
    before, after = set(best.symbols), set(hypothesis.symbols)
    added = [symbol for symbol in hypothesis.symbols if symbol not in before]
    replaced = {level[::2] for symbol in added if (level := as_level(symbol))}
    dropped = [s for s in best.symbols if s not in after and (as_level(s) or ())[::2] not in replaced]
    parts = [f"{word} {_atoms(atoms, problem, 8)}" for word, atoms in (("with", added), ("without", dropped)) if atoms]
    return ", ".join(parts)


def _power_of_ten(exponent: float) -> str:
    return f"{10 ** (exponent % 1):.2f}e{math.floor(exponent):+d}"


def _show_hypotheses(result: Abduction) -> None:
    if not result.hypotheses:
        print("\nThese rules explain none of the observations.")
        return
    best, problem, count = result.hypotheses[0], result.problem, result.count
    if count is None:
        print("\nThe likeliest hypotheses" + (":" if result.exact else " that were found:"))
    else:
        number = f"{count:,}" if count < 10**15 else f"About {_power_of_ten(math.log10(count))}"
        print(f"\n{number} minimal hypothes{'is' if count == 1 else 'es'}.")
    whole = result.monotone or len(best.symbols) <= _MOST_NAMES
    if whole:
        start = " at step 0" if len(problem.times) == 2 and result.monotone else ""
        _paragraph(f"The best{start}: " + (_atoms(best.symbols, problem) or "nothing needs to be assumed"))
    rows = [
        (
            h.rank,
            h.score if h.log_score > -700 else _power_of_ten(h.log_score / math.log(10)),
            _difference(h, best, problem) or ("-" if whole else f"{len(best.symbols)} levels, which --json lists"),
        )
        for h in result.hypotheses
    ]
    print_table(("rank", "score", "how it differs from the best"), rows)


def _percent(probability: float) -> str:
    return ">99%" if probability > 0.99 else f"{probability:.0%}"


def _verdict(marginal: Marginal, problem: Problem) -> str:
    level, up, down = marginal.level, marginal.p_up, marginal.p_down
    if level is None or marginal.status == "unconstrained":
        return marginal.status
    if marginal.fold is None or up is None or down is None:
        certain = marginal.status in ("forced", "accepted", "baseline")
        odds = "" if certain else f" {_percent(marginal.probabilities[level])}"
        return f"[{level}]" if marginal.measured else f"{level} {marginal.status}{odds}"
    known = problem.scale == "absolute" and marginal.species in problem.baselines
    value = (
        f"{level}: {float(f'{marginal.estimate:.3g}'):g}"
        if known
        else f"x{marginal.fold:.2f}"
        if marginal.step
        else "?"
    )
    if marginal.measured or marginal.step == 0:
        return f"[{value}]" if marginal.measured else value
    sides = {"up": up, "down": down, "same": sum(marginal.probabilities) - up - down}
    side = max(sides, key=sides.__getitem__)
    return f"{value} {side} {'accepted' if marginal.status == 'accepted' else _percent(sides[side])}"


def _label(species: Species) -> str:
    """Add the name to an id that says nothing, such as C00092."""
    opaque = species.name and re.fullmatch(r"[A-Za-z_]*\d{4,}|(?:species|s|x|mw)_?[\da-f_]+", species.id)
    return f"{species.id} {textwrap.shorten(species.name, 32, placeholder='...')}" if opaque else species.id


def _show_levels(result: Abduction) -> None:
    problem, by_species = result.problem, defaultdict(list)
    relative = problem.scale == "relative"
    seen = {*problem.measured, problem.stimulus}
    fixed = {s.id for s in problem.pathway.species if s.fixed and s.id not in seen and problem.changes}
    for marginal in result.marginals:
        if marginal.species not in fixed:
            by_species[_label(problem.pathway.get_species(marginal.species))].append(marginal)
    hidden = {name: row[relative:] for name, row in by_species.items() if not all(m.measured for m in row[relative:])}
    mute = {"unconstrained", "not derived", "baseline"}
    silent = [name for name, row in hidden.items() if {m.status for m in row} <= mute]
    for name in silent:
        del hidden[name]
    if hidden:
        unit = problem.levels and problem.levels.unit
        value = "fold change" if relative else f"level: {unit or 'concentration'}, or fold change"
        what = f"{value}, and direction with its probability" if problem.changes else "level and probability"
        bracket = "; measured in brackets" if any(m.measured for row in hidden.values() for m in row) else ""
        print(f"\nUnmeasured metabolites ({what}{bracket}):")
        names = list(hidden)
        if problem.changes and len(names) > _MOST_ROWS:
            names.sort(key=lambda name: -max(max(m.p_up or 0, m.p_down or 0) for m in hidden[name] if not m.measured))
        steps = range(relative, len(problem.times))
        blocks = math.ceil(len(steps) / _STEPS_ACROSS)
        across = math.ceil(len(steps) / blocks)
        for start in range(0, len(steps), across):
            header = ["species", *(_step(problem, step) for step in steps[start : start + across])]
            print(end="\n" if start else "")
            _table(header, [[name, *(_verdict(m, problem) for m in hidden[name][start:][:across])] for name in names])
    if silent:
        _paragraph("Unconstrained by the data: " + _some(silent), "  " if hidden else "")
    if fixed:
        _paragraph("Fixed by the pathway: " + _some(sorted(fixed)), "  " if hidden else "")


def _show_gaps(result: Abduction) -> None:
    if result.unexplained:
        total = result.observation_count
        print(f"\nObservations that nothing explains ({len(result.unexplained)} of {total}):")
        steps: dict[tuple[str, str], list[str]] = defaultdict(list)
        found = {cell_of(conflict.subject): conflict for conflict in result.conflicts if conflict.subject}
        for each in result.unexplained:
            reason = "see the conflict below" if (each.species, each.step) in found else each.reason
            steps[each.species, reason] += [] if each.step is None else [str(each.step)]
        _table(("species", "steps", "reason"), [(name, ",".join(at), why) for (name, why), at in steps.items()])
        for conflict in result.conflicts:
            _paragraph(f"These conflict: {conflict.summary()}.", "  ")
            _paragraph(f"Smallest repairs: {'; or '.join(map(str, conflict.repairs))}.", "    ")
        if result.conflicts_left_out:
            print("  `symbio explain SPECIES` gives the conflict behind any other, with its smallest repairs.")
    if result.assumptions:
        print("\nAssumptions that the data call for:")
        _paragraph(_some((f"{atom} {_percent(p)}" for atom, p in result.assumptions), 12), "  ")
    if result.unused:
        print("\nReactions that the rules could not use:")
        by_reason = defaultdict(list)
        for reaction, reason in result.unused:
            by_reason[reason].append(reaction)
        for reason, reactions in by_reason.items():
            _paragraph(f"{reason}: {_some(reactions)}", "  ")


def _show_enhancement(result: Abduction) -> None:
    enhancement = result.enhancement
    if not enhancement.symbols:
        return
    ranks, many = ", ".join(map(str, enhancement.ranks)), len(enhancement.ranks) > 1
    if result.monotone:
        print(
            f"\nEnhancement would add hypothes{'es' if many else 'is'} {ranks} (of the best {enhancement.considered}):"
        )
    else:
        print(f"\nEnhancement would add the levels of hypothesis 1 whose own probability is {SURE:.0%} or more:")
    if len(enhancement.symbols) > 4 * _MOST_NAMES:
        print(f"  {len(enhancement.symbols)} levels, which --json lists.")
    else:
        _paragraph(_atoms(enhancement.symbols, result.problem), "  ")
