"""What a knowledge base holds, and what happens to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from symbio.knowledge.facts import ORIGINS, Proposal, spelt
from symbio.knowledge.results import Difference, Replay, Rounds, Status
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, percent

_MOST_MEASURED = 20
"""More measured levels than this are summed up."""
HELD_OUT = (
    "The held-out error is the mean absolute log error when each measured metabolite is hidden and predicted from the "
    "others. Lower is better; rounds with different data are not comparable."
)


def _chance(origin: str, probability: float | None) -> str | None:
    return None if probability is None or origin == "measured" else percent(probability)


def _subject(atom: str, names: Names) -> str | None:
    """Return the name of a level's species, where its id does not say as much."""
    fact = spelt(atom)
    key = fact.rpartition("=")[0]
    return name if fact != atom and (name := names.species(key)).casefold() != key.casefold() else None


def changes(result: Rounds, names: Names) -> Iterator[Block]:
    """What one command did, round by round."""
    if not result.entries:
        yield Finding("Nothing has changed.")
    for entry in result.entries:
        heading = f"Round {entry.round}, {entry.command}: {entry.summary}" + (f" ({entry.note})" if entry.note else "")
        measured = Counter(change.action for change in entry.changes if change.origin == "measured")
        many = {action: number for action, number in measured.items() if number > _MOST_MEASURED}
        remarks = [f"{n} measured levels {action}; --json lists them." for action, n in many.items()]
        if entry.score is not None and entry.score_before is not None:
            remarks.append(f"The held-out error went from {entry.score_before:.3g} to {entry.score:.3g}.")
        yield Finding(heading, " ".join(remarks))
        rows = [
            (
                c.action,
                c.origin,
                spelt(c.atom),
                _subject(c.atom, names),
                c.meaning,
                _chance(c.origin, c.probability),
                c.reason,
            )
            for c in entry.changes
            if c.origin != "measured" or c.action not in many
        ]
        yield Table("", ("change", "origin", "fact", "metabolite", "meaning", "probability", "why"), rows, most=None)
    if result.entries and not result.saved:
        yield Text("", ["This was a dry run: nothing was written."])


def rounds(result: Rounds, _: Names) -> Iterator[Block]:
    """The journal, a line a round."""
    actions = Counter(change.action for change in result.changes)
    yield Finding(
        f"{counted(len(result.entries), 'round')}. Facts: {_tally(actions) or 'no change'}.",
        "" if result.saved else "This was a dry run: nothing was written.",
    )
    undone = {n for e in result.entries if e.restores for n in range(e.restores + 1, (e.parent or 0) + 1)}
    scores = result.scores
    rows = [
        (
            entry.round,
            entry.date[:16].replace("T", " "),
            entry.command,
            _tally(Counter(change.action for change in entry.changes)),
            scores.get(entry.round),
            "; ".join(filter(None, (entry.summary, entry.note, "since undone" if entry.round in undone else ""))),
        )
        for entry in result.entries
    ]
    yield Table(
        "Journal",
        ("round", "date (UTC)", "command", "facts", "held-out error", "what"),
        rows,
        HELD_OUT if scores else "",
        None,
    )
    yield APPENDIX
    yield Table.of("Every change, and why", result.rows())


def _tally(actions: Counter) -> str:
    return ", ".join(f"{number} {action}" for action, number in actions.items())


def status(result: Status, names: Names) -> Iterator[Block]:
    state, counts = result.state, Counter(fact.origin for fact in result.facts)
    pathway, scale = state.pathway, state.scale
    edits = f", with edits to {', '.join(result.edited)}" if result.edited else ""
    yield Finding(f"{state.folder} at round {result.round}{edits}")
    lines = [
        f"Pathway: {pathway.name}, {len(pathway.species)} species, {len(pathway.reactions)} reactions",
        f"Rules: {state.encoding.name}",
    ]
    if state.points:
        lines.append(f"Data: {len(state.points)} values of {len({point.species for point in state.points})} species")
    if scale and scale.levels:
        lines.append("Levels: " + "; ".join(f"{n} is {scale.levels.describe(n)}" for n in range(scale.count)))
    yield Text("", [*lines, "Facts: " + ", ".join(f"{counts[origin]} {origin}" for origin in ORIGINS)])
    shown = [fact for fact in result.facts if fact.origin != "measured" or counts["measured"] <= _MOST_MEASURED]
    rows = [
        (
            fact.origin,
            spelt(str(fact.atom)),
            _subject(str(fact.atom), names),
            state.meaning(fact.atom),
            fact.round,
            _chance(fact.origin, fact.probability),
            _chance(fact.origin, result.chances.get(fact.atom)),
            fact.why(),
        )
        for fact in shown
    ]
    yield Table(
        "", ("origin", "fact", "metabolite", "meaning", "round", "probability", "now", "support"), rows, most=None
    )
    if len(shown) < len(result.facts):
        yield Text("", ["The measured levels are in facts.lp, and in --json."])


def difference(result: Difference, _: Names) -> Iterator[Block]:
    same = not (result.removed or result.added or result.files)
    yield Finding(f"From {result.old} to {result.new}" + (": no difference." if same else ":"))
    facts = [*(f"-{line}" for line in result.removed), *(f"+{line}" for line in result.added)]
    for name, lines in {"facts.lp": facts, **result.files}.items():
        yield Text(name, lines, verbatim=True)


def replay(result: Replay, _: Names) -> Iterator[Block]:
    failed = [each for each in result.rounds if each.differences]
    older = sum(each.other_forecast for each in failed)
    yield Finding(
        f"{len(result.rounds) - len(failed)} of {len(result.rounds)} rounds give the stored result again.",
        f"This version's newer forecast is why the numbers differ in {counted(older, 'round')}." if older else "",
    )
    for each in failed:
        yield Text(f"Round {each.round}, {each.command}:", _some(each.differences), verbatim=True)


def _some(lines: Sequence[str]) -> list[str]:
    more = [f"... and {len(lines) - _MOST_MEASURED} more, which --json lists."] if len(lines) > _MOST_MEASURED else []
    return [*lines[:_MOST_MEASURED], *more]


def proposal(proposed: Proposal) -> Text:
    lines = [
        "  ".join(filter(None, (spelt(str(fact.atom)), meaning, _chance(fact.origin, fact.probability), fact.why())))
        for fact, meaning in zip(proposed.facts, proposed.meanings, strict=True)
    ]
    return Text(f"Hypothesis {proposed.rank} would add:", lines, verbatim=True)
