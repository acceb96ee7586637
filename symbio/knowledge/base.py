"""A knowledge base, with one method for each command of `symbio kb`. Each loads only what it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from symbio import abduction
from symbio.asp import quote
from symbio.errors import InputError, require_choice
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.knowledge.journal import Record
from symbio.knowledge.results import Difference, Replay, Rounds, Status
from symbio.knowledge.storage import JOURNAL, RULES, Folder, Snapshot, refuse_bundled
from symbio.wording.phrases import counted

if TYPE_CHECKING:
    from clingo import Symbol

    from symbio.abduction.enhancement import Selection
    from symbio.knowledge.drafts import Draft
    from symbio.knowledge.facts import Ask, Proposal
    from symbio.knowledge.session import Session
    from symbio.knowledge.state import Settings, State
    from symbio.pathway import Pathway
    from symbio.progress import Progress


class Setup(NamedTuple):
    """What `solve` needs."""

    problem: abduction.Problem
    known: Sequence[Symbol]
    state: State


class KnowledgeBase:
    """A folder, or the name of a bundled knowledge base, which can only be read. Each call reads the files anew."""

    def __init__(self, folder: str | Path) -> None:
        self.path = Path(folder)
        self._folder = Folder(self.path)

    def _record(self) -> Record:
        snapshot = self._folder.read()
        return Record(self._folder, snapshot) if snapshot.is_started else self._read()

    def _read(self) -> Session:
        from symbio.knowledge.session import Session

        if (snapshot := self._folder.read()).is_started:
            return Session(self._folder, snapshot)
        if not self._is_bundled:
            raise InputError(f"{self.path} is not a knowledge base. Start one: symbio kb init {self.path} --pathway P")
        from symbio.knowledge.drafts import Additions, Draft

        session = Session(self._folder, Snapshot({}, 0))
        session.settle("init", Draft.start(self.path, str(self.path), None, Additions()))
        session.entries.clear()
        return session

    @property
    def _is_bundled(self) -> bool:
        home = KNOWLEDGE_BASES / self.path.name
        named = self.path.resolve() == home.resolve() if self.path.exists() else len(self.path.parts) == 1
        return named and home.is_dir()

    def _refuse_bundled(self) -> None:
        way_out = f"Start your own from it: symbio kb init DIR --pathway {self.path.name}"
        refuse_bundled(self.path, way_out)
        if self._is_bundled and not self.path.exists():
            raise InputError(f"{self.path} is part of symbio, and is never written to. {way_out}")

    @contextmanager
    def _writing(self, dry_run: bool) -> Iterator[Session]:
        if dry_run:
            yield self._read()
            return
        self._refuse_bundled()
        self._record()  # what is not ours to write gets no lock file either
        with self._folder.writing():
            yield self._read()

    def init(
        self,
        pathway: Pathway | str | Path | Sequence[str | Path],
        *,
        settings: Settings | None = None,
        currency: Sequence[str] = (),
        not_currency: Sequence[str] = (),
        **additions: Any,
    ) -> Rounds:
        """Start a knowledge base. `additions` are the fields of `Additions`. No file in the folder is overwritten."""
        from symbio.knowledge.drafts import Additions, Draft
        from symbio.knowledge.session import Session

        refuse_bundled(self.path, "Choose a folder of your own.")
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder for the knowledge base.")
        snapshot, given = self._folder.read(), Additions(**additions)
        session = Session(self._folder, snapshot)
        if snapshot.is_started:
            raise InputError(f"{self.path} is already a knowledge base. Add to it with `symbio kb add`.")
        session.settle("init", Draft.start(self.path, pathway, settings, given, currency, not_currency), given.note)
        in_the_way = [name for name, text in snapshot.files.items() if session.files.get(name) != text]
        in_the_way += [name for name in (RULES, JOURNAL) if (self.path / name).is_file()]
        if in_the_way:
            raise InputError(
                f"{self.path} already has {', '.join(in_the_way)}, which a knowledge base would take over. "
                f"Nothing was changed. Choose another folder, such as {self.path / 'kb'}."
            )
        with self._folder.writing():
            return session.finish(save=True)

    def add(self, *, rescale: bool = False, dry_run: bool = False, **additions: Any) -> Rounds:
        """Add the fields of `Additions`, and record edits by hand. `rescale` chooses levels and time steps anew."""
        with self._writing(dry_run) as session:
            draft = _draft(session, **additions)
            if rescale:
                draft.state = replace(draft.state, scale=None)
                draft.done.append("a new scale")
            if draft.done:
                session.settle("add", draft, additions.get("note", ""))
            return session.finish(save=not dry_run)

    def retract(
        self,
        *facts: str,
        rounds: Sequence[int] = (),
        guesses: bool = False,
        encoding: Sequence[str] = (),
        note: str = "",
        dry_run: bool = False,
    ) -> Rounds:
        """Remove facts, all that some rounds added, all guesses, or rule files; and whatever depended on those."""
        if not (facts or rounds or guesses or encoding):
            raise InputError("Name what to retract: a fact such as pg3@0, or `rounds=`, `guesses=True` or `encoding=`.")
        with self._writing(dry_run) as session:
            draft = _draft(session)
            for text in facts:
                draft.retract(text)
            for number in rounds:
                draft.remove_round(number)
            for name in encoding:
                draft.remove_rules(name)
            if guesses:
                draft.remove([fact for fact in draft.state.facts if fact.origin == "abduced"])
                draft.done.append("all guesses")
            session.settle("retract", draft, note)
            return session.finish(save=not dry_run)

    def enhance(
        self,
        *,
        min_probability: float | None = None,
        selection: Selection = "greedy",
        mechanisms: bool = True,
        ask: Ask | None = None,
        progress: Progress | None = None,
        note: str = "",
        dry_run: bool = False,
    ) -> Rounds:
        """Accept guesses until nothing new is found: first `mechanisms` that improve held-out prediction, then levels.

        `min_probability` is by default 0.5 for a mechanism; for a level 0.9 under noisy rules, and else 0.
        `selection` picks among minimal hypotheses. `ask` answers each proposal with True, False or None (stop).
        """
        from symbio.abduction.enhancement import Selection
        from symbio.knowledge.enhancement import enhance

        if min_probability is not None and not 0 <= min_probability <= 1:
            raise InputError(f"`min_probability=` is between 0 and 1, not {min_probability}.")
        require_choice("selection", selection, get_args(Selection))
        answers: list[bool | None] = []

        def asking(proposal: Proposal) -> bool | None:
            answers.append(ask(proposal) if ask else True)
            return answers[-1]

        with self._writing(dry_run) as session:
            revision = session.current
            previous, draft, number = revision.state, session.files, session.journal.last_round + 1
            enhance(revision, number, min_probability, selection, mechanisms, asking if ask else None, progress)
            options = {"min_probability": min_probability, "selection": selection, "mechanisms": mechanisms}
            if accepted := [fact for fact in revision.state.facts if fact.round == number]:
                found = sum(map(revision.state.is_mechanism, accepted))
                counts = ((found, "mechanism", ""), (len(accepted) - found, "guess", "guesses"))
                summary = " and ".join(counted(*each) for each in counts if each[0]) + " accepted"
                details = {"options": options | {"answers": answers if ask else None}, "note": note}
                session.record("enhance", summary, revision, previous, draft, (), **details)
            session.notes += revision.notes
            return session.finish(save=not dry_run)

    def merge(self, other: str | Path, *, dry_run: bool = False) -> Rounds:
        """Take in the rounds that `other` made since the two parted: a copy's folder, or a git branch."""
        from symbio.knowledge.merging import merge, other_folder

        with self._writing(dry_run) as session, other_folder(self.path, other) as folder:
            merge(session, folder, str(other))
            return session.finish(save=not dry_run)

    def undo(self) -> Rounds:
        """Take back the last command that stands, or else edits by hand. The journal keeps what is taken back."""
        with self._writing(dry_run=False) as session:
            session.undo()
            return session.finish(save=True)

    def status(self) -> Status:
        session = self._read()
        number, edited = session.journal.last_round and session.journal.head.state, tuple(session.edited)
        chances = session.chances()
        return Status(number, session.current.state, chances, edited, tuple(session.unsaved_notes()))

    def log(self, species: str | None = None) -> Rounds:
        """Return every round, or those that changed what is known of one species."""
        journal = self._record().journal
        entries = [journal[number] for number in range(1, journal.last_round + 1)]
        if species is not None:
            name = quote(self.pathway().get_species(species).id)
            narrowed = (replace(e, changes=tuple(c for c in e.changes if name in c.atom)) for e in entries)
            entries = [entry for entry in narrowed if entry.changes]
        return Rounds(tuple(entries))

    def diff(self, old: int | None = None, new: int | None = None) -> Difference:
        """Compare two rounds, or one with the files. With none: edits by hand if any, else the last round."""
        record = self._record()
        journal = record.journal
        if old is None:
            old, new = (journal.last_round, None) if record.edited else (journal.last_round - 1, journal.last_round)
        before = journal.texts(journal[old].files) if old else {}
        after = record.files if new is None else journal.texts(journal[new].files)
        return Difference.between(f"round {old}", before, "the files" if new is None else f"round {new}", after)

    def replay(self, progress: Progress | None = None) -> Replay:
        from symbio.knowledge.replay import replay

        record = self._record()
        result = replay(record.journal, progress)
        edits = [f"{', '.join(record.edited)}: edits by hand are in no round yet."] if record.edited else []
        return replace(result, notes=(*result.notes, *edits))

    def pathway(self) -> Pathway:
        """Return the pathway with all that the rules and the mechanisms add, for any other analysis."""
        return self._read().current.state.whole_pathway

    def setup(self, experiment: str | None = None, **additions: Any) -> Setup:
        """Return the problem and the accepted atoms. `additions` are tried out as by `add`, and not stored.

        `experiment` picks another condition than the one that the stored levels are of, and so leaves those out.
        """
        session = self._read()
        revision = session.current
        draft = _draft(session, **additions)
        notes = list(draft.notes)
        if draft.state != revision.state:
            revision = session.settle("add", draft)
            notes.append(f"Tried out, and not stored in {self.path}: {', '.join(draft.done)}.")
        state, known = revision.state, revision.state.known
        own = state.scale.experiment if state.scale else ""
        other = None
        if experiment not in (None, own) and state.has_data:
            other = replace(state, settings=replace(state.settings, experiment=experiment)).problem()
            notes += [f'The assumed and accepted levels are of "{own}", and are not used here.'] if known else []
            known = []
        problem = other or revision.problem
        notes += [*session.unsaved_notes(), *problem.notes]
        return Setup(replace(problem, notes=tuple(dict.fromkeys(notes))), known, state)

    def study(self, **additions: Any) -> dict[str, Any]:
        """Return the arguments of `discover` and `weigh`: the pathway with its rules and mechanisms, and the data.

        `additions` are tried out as by `add`, and not stored.
        """
        from symbio.knowledge.mechanisms import study

        state = _draft(self._read(), **additions).state
        if not state.has_data:
            raise InputError(f"{self.path} holds no measured values to weigh a mechanism on. Add some with `data=`.")
        return study(state)

    def files(self) -> dict[str, Path]:
        """Return the files of the present state, for a run's provenance."""
        if self._is_bundled:
            from symbio.pathway import source_files

            return source_files(str(self.path))
        paths = (self.path / name for name in self._folder.read().files)
        return {str(path): path for path in paths if path.is_file()}

    def abduce(self, top: int = 10, experiment: str | None = None) -> abduction.Abduction:
        problem, known, state = self.setup(experiment)
        return abduction.solve(problem, top=top, known=known, seed=state.settings.seed)


def _draft(session: Session, **additions: Any) -> Draft:
    from symbio.knowledge.drafts import Additions, Draft

    return Draft(session.current.state).add(Additions(**additions))
