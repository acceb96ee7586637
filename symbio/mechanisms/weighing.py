"""Weigh claims against the pathway without them: `symbio test`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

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
from symbio.mechanisms.held_out import held_out_errors, mean_held_out_error
from symbio.mechanisms.mechanism import Hypothesis, Mechanism
from symbio.mechanisms.rate_laws import RateLaws, Setting
from symbio.mechanisms.results import Claim, Evidence, Experiment, Verdict, Weighing
from symbio.mechanisms.search import first_fit, one_start, refit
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
    experiments: bool = True,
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
        experiments: Whether an undecided claim comes with the experiment that could settle it, which takes longer.
        progress: Is told how many hypotheses are fitted.
    """
    given = as_pathway(pathway)
    pathway = apply_rules(given, encoding)
    listed = [claims] if isinstance(claims, str | os.PathLike | Claim) else claims
    contrasts = [contrast(each, pathway) for each in listed]
    if not contrasts:
        raise InputError('There is no claim to weigh. Give one with `claims=`, such as \'inhibitor("PFK","pep")\'.')
    everything = _with_all_species(pathway, contrasts)
    study = read_study(everything, measurements, stimulus, baseline, name_map, compartment)
    contrasts = [with_conditions(each, tuple(condition.name for condition in study.conditions)) for each in contrasts]
    contrasts = [each._replace(with_claim=each.with_claim._replace(claimed=each.mechanism)) for each in contrasts]

    sides = list(dict.fromkeys(side for each in contrasts for side in (each.without, each.with_claim)))
    needed = [key for each in contrasts for key in each.species]
    parts, setting, part_notes = study.parts([_with_all_species(side.pathway, contrasts) for side in sides], needed)
    hypotheses = [side._replace(pathway=part) for side, part in zip(sides, parts, strict=True)]
    if outside := [
        each for side in hypotheses for each in side.changes if each.reaction not in side.pathway.reaction_index
    ]:
        raise InputError(f"{outside[0].text} is about a reaction that is off, or that lumps too many species to fit.")
    pairs = [(sides.index(each.without), sides.index(each.with_claim)) for each in contrasts]
    fits = _fitted(hypotheses, pairs, setting, progress or silently)

    weighed = [
        _weighed(each, fits[a], fits[b], len(pairs), experiments) for each, (a, b) in zip(contrasts, pairs, strict=True)
    ]
    left = [unexplained(setting.courses, fit.solution()) for fit in fits]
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
    return mean_held_out_error(first_fit(Hypothesis(part), setting))


def _with_all_species(pathway: Pathway, contrasts: Sequence[Contrast]) -> Pathway:
    """Add the species that other claims bring. Where nothing makes them, they follow their measurements."""
    brought = {one.id: one for each in contrasts for one in each.with_claim.pathway.species}
    new = [replace(one, fixed=True) for key, one in brought.items() if key not in pathway.species_index]
    return replace(pathway, species=(*pathway.species, *new)) if new else pathway


def _fitted(
    hypotheses: Sequence[Hypothesis], pairs: Sequence[tuple[int, int]], setting: Setting, progress: Progress
) -> list[Fit]:
    """Fit each hypothesis, also from the solution of its rival, so that none wins by the luck of its start."""
    fits = [first_fit(hypotheses[0], setting)]
    for done, hypothesis in enumerate(hypotheses[1:], 1):
        progress(done, len(hypotheses))
        fits.append(one_start(RateLaws(hypothesis, fits[0].laws.setting)))
    adding, removing = [(b, a) for a, b in pairs], list(pairs)
    for own, rival in (*adding, *removing, *adding):
        laws = fits[own].laws
        start = refit(laws.hypothesis, laws.setting, fits[rival].solution(), anew=(own, rival) in adding)
        fits[own] = min(fits[own], improve(Fit.at(laws, start), 10, enough=0.5), key=lambda fit: fit.cost)
    return fits


def _weighed(claim: Contrast, without: Fit, with_claim: Fit, rivals: int, experiments: bool) -> Claim:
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
    elif factor <= -DECISIVE and improvement <= 0:
        verdict = "refuted"

    experiment = None
    if verdict == "undecided" and experiments:
        stimuli = [key for key in claim.species if key in without.courses.index]
        if claim.with_claim.changes:
            experiment = Experiment(None, tuple(stimuli))
        elif trial := best_trial(without, with_claim, stimuli):
            experiment = Experiment(*trial[:3], log_bayes_factor(gain + trial.gain, misfit))
    return Claim(
        **(claim.mechanism._asdict() if claim.mechanism else dict.fromkeys(Mechanism._fields) | {"kind": "rules"}),
        text=claim.text,
        log_bayes_factor=factor,
        probability=float(expit(factor - np.log(rivals))),
        verdict=verdict,
        evidence=tuple(sorted(evidence, key=lambda each: each.error_with - each.error_without)),
        experiment=experiment,
        courses=courses_of(without.courses, plain, changed),
    )
