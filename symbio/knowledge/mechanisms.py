"""Judge mechanisms by how well the pathway predicts held-out measurements with and without them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from clingo import Symbol

from symbio.errors import SymbioError
from symbio.knowledge.facts import Fact, facts_in, rounded, term
from symbio.knowledge.state import State
from symbio.progress import Progress
from symbio.wording.phrases import percent

if TYPE_CHECKING:
    from symbio.mechanisms import Claim

LIKELY = 0.5
"""The least probability of a mechanism, unless the user gives one."""
_MOST_WEIGHED = 5
_KINDS = ("activator", "inhibitor", "reaction")
"""A changed enzyme is a fact about one condition, and not about the pathway."""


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


def _score(state: State) -> float | None:
    """Return the mean absolute log error on measurements that are hidden in turn, where there are enough to hide."""
    from symbio.mechanisms import held_out_error

    try:
        error = held_out_error(**study(state)) if can_weigh(state) else None
    except SymbioError:
        return None
    return error and rounded(error)


def scores(previous: State, state: State, weighed: bool) -> dict[str, float | None]:
    """Return a round's `score`, and its `score_before` if it changed the pathway.

    Scoring takes a fit of the whole pathway, so it is done only where mechanisms were `weighed` or are held.
    """
    if not can_weigh(state):
        return {}
    if previous.whole_pathway == state.whole_pathway:
        return {"score": _score(state)} if weighed or state.mechanisms else {}
    from symbio.mechanisms import weigh

    before = replace(previous, points=state.points, settings=state.settings)
    if (before.pathway_text, before.encoding) == (state.pathway_text, state.encoding):
        old, new = ({fact.statement for fact in each.mechanisms} for each in (before, state))
        with suppress(SymbioError):  # one test fits both sides from one start, so its difference is the surer
            if old < new:
                (claim,) = weigh(**study(before), claims=[" ".join(sorted(new - old))]).claims
                return {"score": claim.error_with, "score_before": claim.error_without}
            if new < old:
                (claim,) = weigh(**study(state), claims=[" ".join(sorted(old - new))]).claims
                return {"score": claim.error_without, "score_before": claim.error_with}
    return {"score": _score(state), "score_before": _score(before)}


def promising(
    state: State, least: float | None, notes: list[str], progress: Progress | None
) -> Iterator[tuple[int, Fact]]:
    """Yield the likely mechanisms that would lower the held-out error, each with its rank. `notes` tell of the rest."""
    from symbio.mechanisms import discover, weigh

    least, given = LIKELY if least is None else least, study(state)
    try:
        claims = [claim for claim in discover(**given, progress=progress).claims if claim.kind in _KINDS]
    except SymbioError as error:
        notes.append(f"No mechanism was looked for: {error}")
        return
    for rank, claim in enumerate(claims[:_MOST_WEIGHED], 1):
        fact = _fact(claim)
        if claim.probability < least:
            notes.append(
                f"The likeliest mechanism that stayed out is {fact.atom}, with a probability of "
                f"{percent(claim.probability)}. `min_probability=` would lower the bar of {percent(least)}."
            )
            return
        (weighed,) = weigh(**given, claims=[claim]).claims
        if weighed.verdict == "supported" and _helps(weighed):
            rivals = [other for other in claims if other.group == claim.group and other is not claim]
            yield rank, replace(fact, support=(*fact.support, *_support(weighed, rivals)))
        else:
            notes.append(f"{fact.atom} stayed out, as its test was {weighed.verdict}: {_errors(weighed)}.")


def objection(state: State, fact: Fact) -> str | None:
    """Weigh an accepted mechanism against the pathway without it, and say why it should go, if it should."""
    from symbio.mechanisms import weigh

    if not can_weigh(state):
        return "no measurements and rules are left to weigh it by"
    without = replace(state, facts=tuple(other for other in state.facts if other is not fact))
    if without.whole_pathway == state.whole_pathway:
        return "it no longer adds anything to the pathway"
    try:
        (weighed,) = weigh(**study(without), claims=[fact.statement]).claims
    except SymbioError as error:
        return f"it can no longer be weighed: {error}".rstrip(".")
    if weighed.verdict == "refuted" or (weighed.verdict == "undecided" and not _helps(weighed)):
        return f"the data now speak against it: {_errors(weighed)}"
    return None


def _fact(claim: Claim) -> Fact:
    """A new reaction is several facts. The first stands for it, and has the others in its support."""
    atom, *others = sorted(facts_in(claim.text), key=lambda atom: atom.name != "reaction")
    return Fact(atom, "abduced", 0, rounded(claim.probability), tuple(term("says", other) for other in others))


def _helps(claim: Claim) -> bool:
    return claim.error_with is not None and claim.error_without is not None and claim.error_with < claim.error_without


def _errors(claim: Claim) -> str:
    if claim.error_with is None or claim.error_without is None:
        return "there are too few measurements to hold any out"
    return f"the held-out error is {claim.error_with:.3g} with it and {claim.error_without:.3g} without"


def _support(claim: Claim, rivals: list[Claim]) -> Iterator[Symbol]:
    yield term("source", f"{_errors(claim)}; log Bayes factor {claim.log_bayes_factor:.1f}")
    yield from (term("or", _fact(rival).atom) for rival in rivals[:3])
