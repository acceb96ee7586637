"""Which mechanism is missing, and what the data say of a claim."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from symbio.mechanisms.results import Claim, Discovery, Evidence, Weighing
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, joined, percent, power_of_ten, when

_FACTOR = "A Bayes factor is how many times likelier the data are with the mechanism than without."
_ERROR = "Each measured course is hidden in turn and predicted from the rest; the error is the typical miss."
_NOTICEABLE = 0.002


def in_words(claim: Claim, names: Names) -> str:
    """Return a clause such as "PEP inhibits Phosphofructokinase"."""
    species, reaction = names.species(claim.species or ""), names.reaction(claim.reaction or "")
    where = f" in {claim.condition}" if claim.condition else ""
    becomes = f"is turned into {names.species(claim.product)}" if claim.product else "is drained away"
    clauses = {
        "activator": f"{species} activates {reaction}",
        "inhibitor": f"{species} inhibits {reaction}",
        "reaction": f"{species} {becomes}" if claim.species else f"{names.species(claim.product or '')} is supplied",
        "enzyme_up": f"{reaction} is more active{where}",
        "enzyme_down": f"{reaction} is less active{where}",
    }
    return clauses.get(claim.kind, f"{claim.text} holds")


def _factor(log: float) -> str:
    return f"{float(f'{math.exp(log):.2g}'):,g}" if abs(log) < 9 else power_of_ten(log / math.log(10))


def _miss(error: float | None) -> str | None:
    return None if error is None else f"{math.expm1(error):.1%}"


def _some(species: Sequence[str], names: Names) -> str:
    return joined(map(names.species, species), most=5)


def discovery(result: Discovery, names: Names) -> Iterator[Block]:
    best = result.claims[0]
    alike = [claim for claim in result.claims[1:] if claim.group == best.group]
    together = best.probability + sum(claim.probability for claim in alike)
    among = f"among {counted(len(result.claims), 'candidate')}"
    if best.probability > 0.5:
        text = f"The likeliest missing mechanism is that {in_words(best, names)}."
        trust = f"Its probability is {percent(best.probability)} {among}."
    elif together > 0.5:
        others = counted(len(alike), "other mechanism")
        text = f"Probably {in_words(best, names)}, but these data cannot tell that from {others}."
        trust = f"Together they have a probability of {percent(together)} {among}."
    elif result.p_nothing > 0.5:
        text = "No one candidate accounts for the data." if result.unexplained else "Nothing seems to be missing."
        trust = f"The probability that none is missing is {percent(result.p_nothing)} {among}."
    else:
        text = "These data do not single out a missing mechanism."
        trust = f"The best {among} has a probability of {percent(best.probability)}."
        trust += f" That none is missing has {percent(result.p_nothing)}."
    if result.unexplained:
        text = f"The pathway does not account for {_some(result.unexplained, names)}. {text}"
    elif together <= 0.5:
        text = f"The pathway accounts for the measurements. {text}"
    if result.still_unexplained:
        trust += f" Even the best leaves {_some(result.still_unexplained, names)} unexplained, so more is amiss."
    yield Finding(text, trust)

    rows = [
        (rank, in_words(claim, names), percent(claim.probability), _factor(claim.log_bayes_factor), claim.group)
        for rank, claim in enumerate(result.claims, 1)
    ]
    caption = f"{_FACTOR} The data cannot tell the mechanisms of one group apart."
    yield Table(
        "Likeliest mechanisms", ("rank", "mechanism", "probability", "Bayes factor", "group"), rows, caption, 10
    )
    if together > result.p_nothing:
        yield Text("To test or accept the first, use", [best.text], verbatim=True)
    yield APPENDIX
    facts = [(rank, claim.text) for rank, claim in enumerate(result.claims, 1) if claim.group]
    yield Table("The likeliest, as facts", ("rank", "fact"), facts)


def weighing(result: Weighing, names: Names) -> Iterator[Block]:
    trust = "This rests on fitted rate laws, and a mechanism with a like effect could be the true one."
    if result.unexplained:
        trust = f"No fit accounts for {_some(result.unexplained, names)}, so something else is missing as well."
    yield Finding(" ".join(_verdict(claim, names) for claim in result.claims), trust)
    rows = [
        (
            in_words(claim, names),
            "cannot tell" if claim.verdict == "undecided" else claim.verdict,
            _factor(claim.log_bayes_factor),
            percent(claim.probability),
            _miss(claim.error_without),
            _miss(claim.error_with),
        )
        for claim in result.claims
    ]
    header = ("claim", "verdict", "Bayes factor", "probability", "error without", "error with")
    yield Table("Claims", header, rows, f"{_FACTOR} {_ERROR}")
    several = len(result.claims) > 1
    for claim in result.claims:
        speaking = [each for each in claim.evidence if abs(each.error_without - each.error_with) > _NOTICEABLE]
        helped = [each for each in speaking if each.error_with < each.error_without]
        hurt = [each for each in reversed(speaking) if each.error_with > each.error_without]
        yield Table(
            f"Measurements for and against: {in_words(claim, names)}" if several else "Measurements for and against",
            ("speaks", "metabolite", "condition", "error without", "error with"),
            [_evidence(side, each, names) for side, some in (("for", helped), ("against", hurt)) for each in some[:3]],
        )
    yield Text("What could tell", [_experiment(claim, result, names) for claim in result.claims if claim.experiment])
    yield APPENDIX
    yield Table(
        "Every held-out course",
        ("claim", "metabolite", "condition", "error without", "error with"),
        [_evidence(in_words(claim, names), each, names) for claim in result.claims for each in claim.evidence],
    )


def _verdict(claim: Claim, names: Names) -> str:
    openings = {
        "supported": "The data support the claim that",
        "refuted": "The data speak against the claim that",
        "undecided": "These data cannot tell whether",
    }
    return f"{openings[claim.verdict or 'undecided']} {in_words(claim, names)}."


def _evidence(first: str, each: Evidence, names: Names) -> tuple[object, ...]:
    return first, names.species(each.species), each.condition or None, _miss(each.error_without), _miss(each.error_with)


def _experiment(claim: Claim, result: Weighing, names: Names) -> str:
    assert claim.experiment
    stimulus, measure, times, expected = claim.experiment
    opening = f"For whether {in_words(claim, names)}: " if len(result.claims) > 1 else ""
    if stimulus is None or expected is None:
        return f"{opening}Measure {_some(measure, names)} in that condition, soon after the change as well."
    span = " to ".join(when(0, float(f"{time:.2g}"), result.time_unit) for time in (times[:1] + times[-1:]))
    schedule = f"at {len(times)} times from {span}" if times else "at the new steady state"
    outcome = f"If the claim is true, the Bayes factor should then be about {_factor(expected)}"
    caveat = "." if expected >= math.log(10) else ", so more than one such experiment is needed."
    plan = f"Raise {names.species(stimulus)} five-fold, and measure {_some(measure, names)} {schedule}."
    return f"{opening}{plan} {outcome}{caveat}"
