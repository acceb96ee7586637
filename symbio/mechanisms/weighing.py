"""Weigh claims against the pathway without them: `symbio test`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit

from symbio.encoding import Sources, apply_rules
from symbio.errors import InputError
from symbio.measurements import Data
from symbio.measurements.matching import NameMap
from symbio.mechanisms.calibration import log_bayes_factor
from symbio.mechanisms.claims import Contrast, Given, contrast, with_conditions
from symbio.mechanisms.comparison import courses_of, unexplained
from symbio.mechanisms.design import best_trial
from symbio.mechanisms.fitting import Fit, improve
from symbio.mechanisms.held_out import held_out_errors
from symbio.mechanisms.mechanism import Hypothesis
from symbio.mechanisms.results import Claim, Evidence, Experiment, Verdict, Weighing
from symbio.mechanisms.search import first_fit, refit
from symbio.mechanisms.study import read_study
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.progress import Progress, silently

DECISIVE = np.log(10)
"""The log Bayes factor, either way, that a verdict needs."""


def weigh(
    pathway: PathwayLike,
    measurements: Data,
    claims: Given | Sequence[Given],
    *,
    stimulus: str | None = None,
    baseline: Data | None = None,
    name_map: NameMap = None,
    compartment: str | None = None,
    encoding: Sources | None = None,
    progress: Progress | None = None,
) -> Weighing:
    """Say whether the data support each claim, refute it, or cannot tell. This is `symbio test`.

    Args:
        pathway: What is known.
        measurements: Time courses or conditions, as `read_measurements` takes them. All are fitted together.
        claims: Facts such as 'inhibitor("PFK","pep")', paths of .lp files, or claims from `discover`. Each is weighed
            alone. One that the pathway already holds is weighed against the pathway without it.
        stimulus: The species that was added at time 0, in the conditions that name none.
        baseline: The values before the stimulus, where the data have no time 0.
        name_map: Which species each measured name is.
        compartment: Where the names that give none were measured.
        encoding: Rules about the pathway that hold both with and without the claims.
        progress: Is told how many claims are done.
    """
    given = as_pathway(pathway)
    pathway = apply_rules(given, encoding)
    contrasts = [contrast(each, pathway) for each in (claims if isinstance(claims, list | tuple) else [claims])]  # type: ignore[list-item]
    if not contrasts:
        raise InputError('There is no claim to weigh. Give one with `claims=`, such as \'inhibitor("PFK","pep")\'.')
    everything = _with_all_species(pathway, contrasts)
    study = read_study(everything, measurements, stimulus, baseline, name_map, compartment)
    contrasts = [with_conditions(each, tuple(condition.name for condition in study.conditions)) for each in contrasts]

    variants = list(dict.fromkeys(side.pathway for each in contrasts for side in (each.without, each.with_claim)))
    needed = [
        key for each in contrasts for key in each.species if key not in everything.currency or key == each.species[0]
    ]
    parts, setting, part_notes = study.parts([_with_all_species(each, contrasts) for each in variants], needed)
    fitted = cache(lambda side: first_fit(side._replace(pathway=parts[variants.index(side.pathway)]), setting))

    weighed, left = [], []
    for done, each in enumerate(contrasts):
        (progress or silently)(done, len(contrasts))
        if any(change.reaction not in parts[0].reaction_index for change in each.with_claim.changes):
            raise InputError(
                f"{each.text} is about a reaction that cannot be fitted: it is off, or lumps many species."
            )
        without, with_claim = _best_of_both(fitted(each.without), fitted(each.with_claim))
        weighed.append(_weighed(each, without, with_claim, rivals=len(contrasts)))
        left += [unexplained(setting.courses, fit.solution()) for fit in (without, with_claim)]
    of_rules = [note for note in pathway.notes if note not in given.notes]
    notes = (*of_rules, *(note for each in contrasts for note in each.notes), *study.notes, *part_notes)
    always = tuple(key for key in left[0] if all(key in others for others in left))
    return Weighing(everything, tuple(weighed), always, study.time_unit, tuple(dict.fromkeys(notes)))


def held_out_error(
    pathway: PathwayLike,
    measurements: Data,
    *,
    stimulus: str | None = None,
    baseline: Data | None = None,
    name_map: NameMap = None,
) -> float | None:
    """Return the mean absolute log error when each measured course is hidden in turn, and predicted by rate laws.

    The arguments are those of `weigh`. It is None when only the stimulus and fixed species were measured.
    """
    pathway = as_pathway(pathway)
    (part,), setting, _ = read_study(pathway, measurements, stimulus, baseline, name_map).parts([pathway])
    errors = held_out_errors(first_fit(Hypothesis(part), setting))
    return float(np.mean(list(errors.values()))) if errors else None


def _with_all_species(pathway: Pathway, contrasts: Sequence[Contrast]) -> Pathway:
    """Add the species that other claims bring. Where nothing makes them, they follow their measurements."""
    brought = {one.id: one for each in contrasts for one in each.with_claim.pathway.species}
    new = [replace(one, fixed=True) for key, one in brought.items() if key not in pathway.species_index]
    return replace(pathway, species=(*pathway.species, *new)) if new else pathway


def _best_of_both(without: Fit, with_claim: Fit) -> tuple[Fit, Fit]:
    """Let each hypothesis also start from the other's solution, so that neither wins by the luck of its start."""
    fits = [without, with_claim]
    for own, other in ((1, 0), (0, 1), (1, 0)):
        laws = fits[own].laws
        borrowed = improve(Fit.at(laws, refit(laws.hypothesis, laws.setting, fits[other].solution())), 10, enough=0.5)
        fits[own] = min(borrowed, fits[own], key=lambda fit: fit.cost)
    return fits[0], fits[1]


def _weighed(claim: Contrast, without: Fit, with_claim: Fit, rivals: int) -> Claim:
    before, after = held_out_errors(without), held_out_errors(with_claim)
    evidence = [
        Evidence(key, condition, before[condition, key], error)
        for (condition, key), error in after.items()
        if (condition, key) in before
    ]
    plain, changed = without.solution(), with_claim.solution(against=without.laws.keys)
    gain = without.solution(against=with_claim.laws.keys).evidence - changed.evidence
    misfit = float(changed.misfits.max())
    factor = log_bayes_factor(gain, misfit)
    improvement = sum(each.error_without - each.error_with for each in evidence)
    verdict: Verdict = "undecided"
    if factor >= DECISIVE and improvement >= 0:
        verdict = "supported"
    elif factor <= -DECISIVE:
        verdict = "refuted"

    experiment = None
    if verdict == "undecided":
        stimuli = [key for key in claim.species if key in without.courses.index]
        if claim.with_claim.changes:
            experiment = Experiment(None, tuple(stimuli))
        elif trial := best_trial(without, with_claim, stimuli):
            experiment = Experiment(*trial[:3], log_bayes_factor(gain + trial.gain, misfit))
    return Claim(
        *(claim.mechanism or ("rules", None, None, None, None)),
        text=claim.text,
        log_bayes_factor=factor,
        probability=float(expit(factor - np.log(rivals))),
        verdict=verdict,
        evidence=tuple(sorted(evidence, key=lambda each: each.error_with - each.error_without)),
        experiment=experiment,
        courses=courses_of(without.courses, plain, changed),
    )
