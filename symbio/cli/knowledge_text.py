"""The readable form of what a knowledge base holds and what happens to it."""

import sys
from collections import Counter
from collections.abc import Sequence

from symbio.abduction.wording import percent
from symbio.cli.output import print_table
from symbio.knowledge import Difference, Proposal, Replay, Rounds, Status
from symbio.knowledge.facts import ORIGINS, spelt
from symbio.knowledge.journal import Change, Entry

_MOST_MEASURED = 20
"""More measured levels than this are summed up."""


def _chance(origin: str, probability: float | None) -> str | None:
    return None if probability is None or origin == "measured" else percent(probability)


def _show_changes(changes: Sequence[Change]) -> None:
    measured = Counter(change.action for change in changes if change.origin == "measured")
    for action, count in measured.items():
        if count > _MOST_MEASURED:
            print(f"  {count} measured levels {action}; --json lists them.")
    rows = [
        (c.action, c.origin, spelt(c.atom), c.meaning, _chance(c.origin, c.probability), c.reason)
        for c in changes
        if c.origin != "measured" or measured[c.action] <= _MOST_MEASURED
    ]
    if rows:
        print_table(("change", "origin", "fact", "meaning", "probability", "why"), rows)


def _heading(entry: Entry) -> str:
    return f"Round {entry.round}, {entry.command}: {entry.summary}" + (f" ({entry.note})" if entry.note else "")


def show_rounds(result: Rounds, otherwise: str = "Nothing has changed.") -> None:
    for entry in result.entries:
        print(_heading(entry))
        _show_changes(entry.changes)
    if not result.entries:
        print(otherwise)
    elif not result.saved:
        print("This was a dry run: nothing was written.")


def show_log(result: Rounds, details: bool) -> None:
    if details:
        show_rounds(result, "No round has changed anything about it.")
        return
    undone = {entry.parent for entry in result.entries if entry.command == "undo"}
    rows = []
    for entry in result.entries:
        counts = ", ".join(f"{n} {action}" for action, n in Counter(c.action for c in entry.changes).items())
        remarks = "; ".join(filter(None, (entry.summary, entry.note, "since undone" * (entry.round in undone))))
        rows.append((entry.round, entry.date[:16].replace("T", " "), entry.command, counts or None, remarks))
    print_table(("round", "date (UTC)", "command", "facts", "what"), rows)


def show_status(status: Status) -> None:
    state, counts = status.state, Counter(fact.origin for fact in status.facts)
    pathway, scale = state.pathway, state.scale
    print(
        f"{state.folder} at round {status.round}"
        + (f", with edits to {', '.join(status.edited)}" * bool(status.edited))
    )
    print(f"Pathway: {pathway.name}, {len(pathway.species)} species, {len(pathway.reactions)} reactions")
    print(f"Rules:   {state.encoding.name}")
    if state.points:
        print(f"Data:    {len(state.points)} values of {len({point.species for point in state.points})} species")
    if scale and scale.levels:
        print("Levels:  " + "; ".join(f"{level} is {scale.levels.describe(level)}" for level in range(scale.count)))
    print("Facts:   " + ", ".join(f"{counts[origin]} {origin}" for origin in ORIGINS))
    shown = [fact for fact in status.facts if fact.origin != "measured" or counts["measured"] <= _MOST_MEASURED]
    rows = [
        (
            fact.origin,
            spelt(str(fact.atom)),
            state.meaning(fact.atom),
            fact.round,
            _chance(fact.origin, fact.probability),
            _chance(fact.origin, status.chances.get(fact.atom)),
            fact.why(),
        )
        for fact in shown
    ]
    if rows:
        print_table(("origin", "fact", "meaning", "round", "probability", "now", "support"), rows)
    if len(shown) < len(status.facts):
        print("  The measured levels are in facts.lp, and in --json.")


def show_difference(result: Difference) -> None:
    same = not (result.removed or result.added or result.files)
    print(f"From {result.old} to {result.new}" + (": no difference." if same else ":"))
    facts = [*(f"-{line}" for line in result.removed), *(f"+{line}" for line in result.added)]
    for name, lines in {"facts.lp": facts, **result.files}.items():
        if lines:
            print(name, *(f"  {line}" for line in lines), sep="\n")


def show_replay(result: Replay) -> None:
    failed = [each for each in result.rounds if each.differences]
    for each in failed:
        print(f"Round {each.round}, {each.command}:", *(f"  {text}" for text in each.differences), sep="\n")
    print(f"{len(result.rounds) - len(failed)} of {len(result.rounds)} rounds give the stored result again.")


def ask(proposal: Proposal) -> bool | None:
    """Put a proposal to the user on standard error. The end of input counts as "stop"."""
    print(f"Hypothesis {proposal.rank} would add:", file=sys.stderr)
    for fact, meaning in zip(proposal.facts, proposal.meanings, strict=True):
        parts = (spelt(str(fact.atom)), meaning, _chance(fact.origin, fact.probability), fact.why())
        print("  " + "  ".join(filter(None, parts)), file=sys.stderr)
    answers = {"y": True, "yes": True, "n": False, "no": False, "q": None, "quit": None}
    while True:
        print("Accept? [y]es, [n]o, or [q]uit and keep those accepted: ", end="", file=sys.stderr, flush=True)
        answer = (sys.stdin.readline() or "q").strip().lower()
        if not sys.stdin.isatty():
            print(answer, file=sys.stderr)
        if answer in answers:
            return answers[answer]
