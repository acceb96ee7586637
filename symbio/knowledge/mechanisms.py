"""Judge mechanisms by how well the pathway predicts held-out measurements with and without them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from clingo import Symbol

from symbio import mechanisms
from symbio.errors import SymbioError
from symbio.knowledge.facts import Fact, as_one_fact, facts_in, rounded, term
from symbio.knowledge.state import State
from symbio.progress import Progress
from symbio.wording.phrases import percent

_LIKELY = 0.5
"""The least probability of a mechanism, unless the user gives one."""
_MOST_WEIGHED = 5
_KINDS = ("activator", "inhibitor", "reaction")
"""A changed enzyme is a fact about one condition, and not about the pathway."""

Errors = dict[frozenset[str], float | None]
"""The held-out errors that a round has found on its data, by the statements of the mechanisms that were in place."""


def can_weigh(state: State) -> bool:
    """Mechanisms are weighed on measured values, and matter only to rules that read regulators."""
    return state.has_data and ("inhibitor", 2) in state.encoding.outline.read


def study(state: State) -> dict[str, Any]:
    """Return the arguments of `discover` and `weigh`."""
    return {
        "pathway": state.whole_pathway,
        "measurements": state.courses,
        "baseline": state.baseline,
        "name_map": state.name_map,
        "stimulus": state.settings.stimulus,
    }


def _held(state: State) -> frozenset[str]:
    return frozenset(fact.statement for fact in state.mechanisms)


def _weighed(state: State, statement: str) -> mechanisms.Claim:
    return mechanisms.weigh(**study(state), claims=[statement], experiments=False).claims[0]


def _error(state: State, errors: Errors) -> float | None:
    """Return the mean absolute log error on measurements that are hidden in turn, where there are enough to hide."""
    error = errors.get(_held(state))
    if _held(state) not in errors and can_weigh(state):
        with suppress(SymbioError):
            error = mechanisms.held_out_error(**study(state))
    return error and rounded(error)


def scores(previous: State, state: State, errors: Errors, last: float | None) -> dict[str, float | None]:
    """Return a round's `score`, and its `score_before` if it changed the pathway. `last` is the previous score.

    Scoring takes a fit of the whole pathway, so it is done only where mechanisms were looked for or are held.
    """
    if not can_weigh(state):
        return {}
    before, old, new = replace(previous, points=state.points, settings=state.settings), _held(previous), _held(state)
    if previous.whole_pathway == state.whole_pathway:
        if new not in errors and before == previous:
            return {"score": last}
        return {"score": _error(state, errors)} if new in errors or new else {}
    if (before.pathway_text, before.encoding) != (state.pathway_text, state.encoding):
        return {"score": _error(state, errors), "score_before": _error(before, {})}
    if (old < new or new < old) and not errors.keys() >= {old, new}:
        with suppress(SymbioError):  # one test fits both sides from one start, so its difference is the surer
            claim = _weighed(before if old < new else state, " ".join(sorted(old ^ new)))
            errors |= {old & new: claim.error_without, old | new: claim.error_with}
    return {"score": _error(state, errors), "score_before": _error(before, errors)}


def promising(
    state: State, least: float | None, notes: list[str], errors: Errors, progress: Progress | None
) -> Iterator[tuple[int, Fact]]:
    """Yield the likely mechanisms that would lower the held-out error, each with its rank. `notes` tell of the rest."""
    least, held = _LIKELY if least is None else least, _held(state)
    try:
        found = mechanisms.discover(**study(state), progress=progress)
    except SymbioError as error:
        notes.append(f"No mechanism was looked for: {error}")
        return
    errors.setdefault(held, found.held_out_error)
    claims = [claim for claim in found.claims if claim.kind in _KINDS]
    for rank, claim in enumerate(claims[:_MOST_WEIGHED], 1):
        fact = _fact(claim)
        if claim.probability < least:
            notes.append(
                f"The likeliest mechanism that stayed out is {fact.atom}, with a probability of "
                f"{percent(claim.probability)}. `min_probability=` would lower the bar of {percent(least)}."
            )
            return
        weighed = _weighed(state, claim.text)
        if weighed.verdict == "supported" and _helps(weighed):
            rivals = [other for other in claims if other.group == claim.group and other is not claim]
            errors |= {held: weighed.error_without, held | {fact.statement}: weighed.error_with}
            yield rank, replace(fact, support=(*fact.support, *_support(weighed, rivals)))
        else:
            notes.append(f"{fact.atom} stayed out, as its test was {weighed.verdict}: {_in_words(weighed)}.")


def objection(state: State, fact: Fact, errors: Errors) -> str | None:
    """Weigh an accepted mechanism against the pathway without it, and say why it should go, if it should."""
    if not can_weigh(state):
        return "no measurements and rules are left to weigh it by"
    without = replace(state, facts=tuple(other for other in state.facts if other is not fact))
    if without.whole_pathway == state.whole_pathway:
        return "it no longer adds anything to the pathway"
    try:
        weighed = _weighed(without, fact.statement)
    except SymbioError as error:
        return f"it can no longer be weighed: {error}".rstrip(".")
    errors |= {_held(without): weighed.error_without, _held(state): weighed.error_with}
    if weighed.verdict == "refuted" or (weighed.verdict == "undecided" and not _helps(weighed)):
        return f"the data now speak against it: {_in_words(weighed)}"
    return None


def _fact(claim: mechanisms.Claim) -> Fact:
    return replace(as_one_fact(facts_in(claim.text), "abduced"), probability=rounded(claim.probability))


def _helps(claim: mechanisms.Claim) -> bool:
    return claim.error_with is not None and claim.error_without is not None and claim.error_with < claim.error_without


def _in_words(claim: mechanisms.Claim) -> str:
    if claim.error_with is None or claim.error_without is None:
        return "there are too few measurements to hold any out"
    return f"the held-out error is {claim.error_with:.3g} with it and {claim.error_without:.3g} without"


def _support(claim: mechanisms.Claim, rivals: list[mechanisms.Claim]) -> Iterator[Symbol]:
    yield term("source", f"{_in_words(claim)}; log Bayes factor {claim.log_bayes_factor:.1f}")
    yield from (term("or", _fact(rival).atom) for rival in rivals[:3])
