"""Abduce the mechanism that a pathway lacks."""

from __future__ import annotations

import numpy as np

from symbio.encoding import RuleFile, Sources, apply_rules, read_encoding
from symbio.files.tables import Source
from symbio.measurements import Data
from symbio.measurements.matching import NameMap
from symbio.mechanisms.calibration import Findings, posterior
from symbio.mechanisms.candidates import find_candidates, narrowed, with_candidate_rules
from symbio.mechanisms.comparison import courses_of, unexplained
from symbio.mechanisms.courses import Floats
from symbio.mechanisms.held_out import mean_held_out_error
from symbio.mechanisms.mechanism import Hypothesis
from symbio.mechanisms.results import Claim, Discovery
from symbio.mechanisms.search import Search, first_fit
from symbio.mechanisms.study import read_study
from symbio.pathway import PathwayLike, as_pathway
from symbio.progress import Progress, silently
from symbio.wording.phrases import counted
from symbio.wording.remarks import Routine

_GROUPED = 40
_ALIKE = 0.9
"""The cosine of two effects, past which the data can hardly tell them apart."""
_DECISIVE = np.log(20)


def discover(
    pathway: PathwayLike,
    measurements: Data,
    *,
    stimulus: str | None = None,
    baseline: Data | None = None,
    name_map: NameMap = None,
    compartment: str | None = None,
    encoding: Sources | None = None,
    candidates: Source | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Discovery:
    """Rank the regulators, reactions and changed enzymes that could be missing, and say whether any is.

    Args:
        pathway: What is known.
        measurements: Time courses or conditions, as `read_measurements` takes them. All are fitted together.
        stimulus: The species that was added at time 0, in the conditions that name none.
        baseline: The values before the stimulus, where the data have no time 0.
        name_map: Which species each measured name is.
        compartment: Where the names that give none were measured.
        encoding: Rules about the pathway or the candidates. An edited copy of `mechanisms` takes its place.
        candidates: A .lp file of further constraints and odds. Or a table of regulators, with the columns reaction,
            species and role. It rules out all others, unless it has a column of weights for their odds.
        scheduler: The address of a Dask scheduler, on which the promising candidates are fitted.
        progress: Is told how many of those fits are done.
    """
    given = as_pathway(pathway)
    files: list[RuleFile] = [*read_encoding(encoding or ()).files]
    if str(candidates).endswith(".lp"):
        files, candidates = [*files, *read_encoding(str(candidates)).files], None
    rules = with_candidate_rules(files)
    pathway = apply_rules(given, rules)
    study = read_study(pathway, measurements, stimulus, baseline, name_map, compartment)
    (part,), setting, part_notes = study.parts([pathway])
    possible = find_candidates(rules, part, setting.courses)
    if candidates is not None:
        possible = narrowed(possible, candidates, pathway)

    first = first_fit(Hypothesis(part), setting)
    search = Search(possible, first, scheduler, progress or silently).run()
    factors, scores = posterior(Findings.of(search))
    *probabilities, p_nothing = np.exp(scores).tolist()
    order = np.argsort(-scores[:-1], kind="stable").tolist()

    groups, plain = _groups(search, order[:_GROUPED], factors), search.plain.solution()
    best = search.refits.get(order[0], plain)
    if best is not plain and probabilities[order[0]] > p_nothing and unexplained(setting.courses, best):
        best = search.from_scratch(order[0])
    claims = tuple(
        Claim(
            **possible.mechanisms[number]._asdict(),
            text=possible.mechanisms[number].text,
            log_bayes_factor=float(factors[number]),
            probability=probabilities[number],
            group=groups.get(number),
            refitted=number in search.refits,
            courses=courses_of(setting.courses, plain, best) if number == order[0] and best is not plain else (),
        )
        for number in order
    )
    method = (
        f"Of {counted(len(claims), 'candidate')}, the {len(search.refits)} most promising were fitted. "
        "The Bayes factors of the others are first-order estimates."
    )
    of_rules = [note for note in pathway.notes if note not in given.notes]
    notes = (*of_rules, *study.notes, *part_notes, *possible.notes, Routine(method))
    left, still_left = unexplained(setting.courses, plain), unexplained(setting.courses, best)
    return Discovery(pathway, claims, p_nothing, left, still_left, mean_held_out_error(first), study.time_unit, notes)


def _groups(search: Search, ranked: list[int], factors: Floats) -> dict[int, int]:
    """Each candidate joins the first better one with nearly the same effect and no decisively larger Bayes factor."""
    likeness = search.screen.likeness(search.places, ranked)
    leaders, groups = list[int](), {}
    for place, number in enumerate(ranked):
        alike = [
            leader
            for leader in leaders
            if likeness[place, leader] > _ALIKE and abs(factors[ranked[leader]] - factors[number]) < _DECISIVE
        ]
        if not alike:
            leaders.append(place)
        groups[number] = 1 + leaders.index(alike[0] if alike else place)
    return groups
