"""Compute each round of a journal again, and compare the outcome with what was stored."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from symbio import __version__
from symbio.abduction.wording import named
from symbio.errors import SymbioError
from symbio.knowledge.enhancement import enhance
from symbio.knowledge.journal import Entry, Journal
from symbio.knowledge.results import Replay, Replayed
from symbio.knowledge.revision import Revision
from symbio.knowledge.scale import Scale
from symbio.knowledge.session import forecast_of
from symbio.knowledge.settling import revise
from symbio.knowledge.state import State
from symbio.progress import Progress
from symbio.wording.phrases import joined

_TOLERANCE = 1e-4
"""On probabilities and the edges of levels, whose last digits differ between machines."""


def replay(journal: Journal, progress: Progress | None) -> Replay:
    rounds, versions = [], set()
    for number in range(1, journal.last_round + 1):
        entry = journal[number]
        versions.add(entry.symbio)
        try:
            differences = tuple(_differences(journal, entry))
        except SymbioError as error:
            differences = (str(error),)
        rounds.append(
            Replayed(number, entry.command, differences, bool(differences) and _other_forecast(journal, entry))
        )
        if progress:
            progress(number, journal.last_round)
    others = ", ".join(sorted(versions - {__version__}))
    notes = [f"Some rounds were made by symbio {others}; this is {__version__}."] if others else []
    if older := [str(each.round) for each in rounds if each.other_forecast]:
        notes.append(
            f"Round {joined(older)} used an earlier forecast, and this version's gives other numbers: that is why "
            "the results differ. The stored facts stand, and the rules are still the knowledge base's own copy."
        )
    return Replay(tuple(rounds), tuple(notes))


def _read(journal: Journal, places: Mapping[str, str]) -> State:
    return State.read(journal.path, journal.texts(places))


def _other_forecast(journal: Journal, entry: Entry) -> bool:
    """Whether a round's rules read the forecast, and that was another than today's."""
    try:
        return entry.draft is not None and forecast_of(_read(journal, entry.files)) not in (None, entry.forecast)
    except SymbioError:
        return False


def _differences(journal: Journal, entry: Entry) -> Iterator[str]:
    if entry.restores and journal.texts(entry.files) != journal.texts(journal[entry.restores].files):
        yield f"its files are not those of round {entry.restores}"
    if entry.draft is None:
        return
    previous = _read(journal, journal[entry.parent].files) if entry.parent else None
    draft = _read(journal, entry.draft)
    if entry.command != "enhance":
        revision = revise(previous, draft, entry.round, merging=entry.command == "merge")
    else:
        revision = Revision(draft)
        options, answers = entry.options, iter(entry.options.get("answers") or ())
        ask = None if options.get("answers") is None else lambda proposal: next(answers, None)
        least, selection = options.get("min_probability"), options.get("selection", "greedy")
        enhance(revision, entry.round, least, selection, options.get("mechanisms", False), ask)
    stored, found = _read(journal, entry.files), revision.state

    if not _same_scale(stored.scale, found.scale):
        yield "the levels or time steps differ"
    if replace(found, scale=stored.scale, facts=stored.facts).files() != stored.files():
        yield "the pathway, rules, settings or values differ"
    theirs, ours = ({(fact.atom, fact.origin): fact for fact in state.facts} for state in (stored, found))
    for words, one, other in (
        ("is stored, but is not found", theirs, ours),
        ("is found, but not stored", ours, theirs),
    ):
        yield from (f"{origin} {named([atom])} {words}" for atom, origin in one if (atom, origin) not in other)
    for key in filter(ours.__contains__, theirs):
        if key[1] == "assumed" and ours[key].probability is None:
            continue  # in a large pathway, none is worked out
        was, now = theirs[key].probability or 0, ours[key].probability or 0
        if abs(was - now) > _TOLERANCE:
            yield f"{named([key[0]])} has the probability {now:.4g}, not {was:.4g}"


def _same_scale(one: Scale | None, other: Scale | None) -> bool:
    if not (one and one.levels and other and other.levels):
        return one == other
    close = (math.isclose(a, b, rel_tol=_TOLERANCE) for a, b in zip(one.levels.edges, other.levels.edges, strict=False))
    return replace(one, levels=other.levels) == other and all(close)
