"""Take in the rounds that a copy or a git branch made since it parted from this knowledge base.

Each of them becomes a round here. What it changed there is changed here too, and the consequences are drawn anew.
"""

from __future__ import annotations

import io
import subprocess
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

from clingo import Symbol

from symbio.abduction.wording import named
from symbio.encoding import Encoding, RuleFile
from symbio.errors import InputError, SymbioError
from symbio.knowledge.comments import comments_in
from symbio.knowledge.drafts import Draft
from symbio.knowledge.facts import Fact, in_order
from symbio.knowledge.journal import Entry, Journal, Record
from symbio.knowledge.session import Session
from symbio.knowledge.state import State
from symbio.knowledge.storage import FACTS, PATHWAY, SETTINGS, Folder


@contextmanager
def other_folder(own: Path, other: str | Path) -> Iterator[Folder]:
    """Yield a folder, or else the knowledge base as a branch or commit of its git repository has it."""
    if Path(other).is_dir():
        yield Folder(Path(other))
        return
    try:
        command = ["git", "archive", "--format=zip", "--end-of-options", str(other)]
        archive = subprocess.run(command, cwd=own, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise InputError(f"{other} is neither a folder, nor a git branch or commit that holds {own}.") from None
    with TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        yield Folder(Path(folder))


def merge(session: Session, folder: Folder, name: str) -> None:
    snapshot = folder.read()
    if not snapshot.last_round:
        raise InputError(f"{name} is not a knowledge base.")
    other = Record(folder, snapshot)
    ours, theirs = session.journal, other.journal
    if ours.identity(1) != theirs.identity(1):
        raise InputError(
            f"{name} is no copy of {session.folder.path}: their first rounds differ. To take its measurements alone, "
            "add its data files."
        )
    if other.edited:
        session.notes.append(f"{name} has edits to {', '.join(other.edited)} in no round. They are not taken in.")
    held, head = _held(ours), theirs.texts(theirs.head.files)
    before, first = _round(theirs, theirs[1]), True
    for entry in (theirs[number] for number in range(2, theirs.last_round + 1)):
        after = _round(theirs, entry) or before
        assert before and after
        undoes_merge = entry.command == "undo" and theirs[entry.parent or 1].merged
        if theirs.identity(entry.round) not in held and not undoes_merge:
            draft = Draft(session.current.state)
            try:
                _apply(draft, before[0], after[0], head)
                draft.done = [f"round {entry.round} of {name} ({entry.command}: {entry.summary})"]
                old = comments_in(before[1], before[0])
                comments = [each for each in comments_in(after[1], after[0]) if each not in old]
                details = {"merged": theirs.identity(entry.round), "continues": not first}
                session.settle("merge", draft, entry.note, comments, **details)
            except SymbioError as error:
                message = f"Round {entry.round} of {name} cannot be taken in, so nothing was changed. {error}"
                raise type(error)(message) from None
            first = False
        before = after


def _held(journal: Journal) -> set[str]:
    """Return the rounds that need not be taken in. One that was taken in and undone can be taken in again."""
    standing, number = set(), journal.head.state
    while number:
        standing.add(number)
        number = journal[number].parent or 0
    numbers = range(1, journal.last_round + 1)
    return {journal.identity(number) for number in numbers if number in standing or not journal[number].merged}


def _round(journal: Journal, entry: Entry) -> tuple[State, str] | None:
    """Return the state that a round left and the text of its facts; None for an edit that was undone unread."""
    files = journal.texts(entry.files)
    if entry.command != "edit" or entry.draft is not None:
        return State.read(journal.path, files), files[FACTS]
    return None


def _apply(draft: Draft, old: State, new: State, head: dict[str, str]) -> None:
    """Change a draft as `old` changed into `new`."""
    _apply_texts(draft, old, new, head)
    changed = {key: value for key, value in asdict(new.settings).items() if value != getattr(old.settings, key)}
    for key in ("time_unit", "stimuli", "steady"):  # these come with the data
        changed.pop(key, None)
    for key in (
        key for key in changed if getattr(draft.state.settings, key) not in (getattr(old.settings, key), changed[key])
    ):
        raise InputError(f'Both changed "{key}" in {SETTINGS}. Make them agree, and merge again.')
    draft.state = replace(draft.state, settings=replace(draft.state.settings, **changed))

    gone = Counter(point.reading for point in old.points)
    gone.subtract(point.reading for point in new.points)
    arrived = [point._replace(round=0) for point in new.points if gone[point.reading] < 0]
    factor = (
        draft.take_design(new.settings.time_unit, new.settings.stimuli, new.settings.steady) if +gone or arrived else 1
    )
    draft.remove_points([point.timed(factor) for point in old.points if gone[point.reading] > 0])
    draft.add_points([point.timed(factor) for point in arrived], replacing=False)

    had, has = _stated(draft, old), _stated(draft, new)
    kept = {(f.atom, f.origin): f for f in draft.state.facts if (f.atom, f.origin) not in had.keys() - has.keys()}
    facts = {key: fact for key, fact in has.items() if key not in had} | kept
    draft.state = replace(draft.state, facts=in_order(facts.values()))


def _stated(draft: Draft, state: State) -> dict[tuple[Symbol, str], Fact]:
    """Return the facts of a state that do not follow from its values, on the draft's scale."""
    own, found = draft.state.scale, dict[tuple[Symbol, str], Fact]()
    for fact in (fact for fact in state.facts if not fact.cites("data")):
        restated: Fact | None = fact
        if own and state.scale and not state.is_mechanism(fact):
            restated = state.scale.restated(fact, own)
        if restated:
            found[restated.atom, fact.origin] = restated
        else:
            draft.notes.append(
                f"The {fact.origin} {named([fact.atom])} is left out: its level or step is not one here."
            )
    return found


def _apply_texts(draft: Draft, old: State, new: State, head: dict[str, str]) -> None:
    before, after, ours = (
        {PATHWAY: s.pathway_text} | {f.name: f.text for f in s.encoding.files} for s in (old, new, draft.state)
    )
    for name in sorted({*before, *after}):
        base, theirs, own = before.get(name), after.get(name), ours.get(name)
        if theirs in (base, own) or own == head.get(name):
            continue
        joined = (
            theirs if own == base else None if None in (own, theirs) else _joined(base or "", own or "", theirs or "")
        )
        if joined is None and own != base:
            raise InputError(f"Both changed the same part of {name}. Make the two files agree, and merge again.")
        ours[name] = joined or ""
        if joined is None:
            del ours[name]
    pathway = ours.pop(PATHWAY)
    encoding = Encoding(tuple(RuleFile(name, text) for name, text in sorted(ours.items())))
    draft.state = replace(draft.state, pathway_text=pathway, encoding=encoding)


def _joined(base: str, ours: str, theirs: str) -> str | None:
    """Return a text with the changes of both sides, unless they change the same lines. Added lines never clash."""
    lines = base.splitlines()
    edits = {
        (start, end, tuple(side[first:last]))
        for side in (ours.splitlines(), theirs.splitlines())
        for kind, start, end, first, last in SequenceMatcher(None, lines, side, autojunk=False).get_opcodes()
        if kind != "equal"
    }
    result, position = list[str](), 0
    for start, end, replacement in sorted(edits):
        if start < position:
            return None
        result += [*lines[position:start], *replacement]
        position = end
    return "\n".join([*result, *lines[position:]]) + "\n"
