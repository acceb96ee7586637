"""Compares two pathways, many, or one with many."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from symbio.errors import InputError
from symbio.graphlets.agreement import Profile, profile, profiles, scores
from symbio.graphlets.catalogue import MAX_NODES, catalogue
from symbio.graphlets.counting import OrbitCounts, count_orbits
from symbio.graphlets.differences import differing_orbits, differing_species
from symbio.graphlets.result import Comparison, Pair
from symbio.graphlets.significance import significance
from symbio.graphlets.sources import Member, NetReader, Source, entries, gather, is_collection
from symbio.pathway import as_pathway
from symbio.progress import Progress, silently
from symbio.wording.phrases import listed

RANDOM_PAIRS = 99
MOST_ARCS_UNASKED = 500
MOST_NETS_IN_A_MATRIX = 3000


def compare(
    *sources: Source | Sequence[Source],
    max_nodes: int = MAX_NODES,
    drop_currency: bool = False,
    currency: Collection[str] = (),
    not_currency: Collection[str] = (),
    reverse: bool = True,
    nearest: int | None = None,
    random: int | None = None,
    top: int = 10,
    seed: int = 0,
    progress: Progress | None = None,
) -> Comparison:
    """Score how alike the wiring of each pair of pathways is.

    Parameters
    ----------
    sources : pathways, what `load` takes, folders of such files, or lists of any of these.
    max_nodes : the size of the largest graphlets, from 2 to 5.
    drop_currency : leave out ATP, NADH, water and the like.
    currency, not_currency : species to add to, or take from, what `drop_currency` leaves out.
    reverse : give a reversible reaction a second, opposite transition.
    nearest : compare only the first pathway with the others, and keep this many of them.
    random : how many rewired pairs each score is ranked among. By default two small nets get 99, and others none.
    top : how many of the orbits in which two pathways differ most are kept.
    seed : seeds the rewiring.
    progress : is called with the work done and the total.

    Returns
    -------
    A `Comparison`, whose frame has a row for each pair: `a`, `b`, the scores `gdda_present`, `gdda` and
    `rgf_distance`, and the counts `orbits_present` and `orbits`. With random pairs, each score also has the columns
    `SCORE_random_mean`, `SCORE_random_sd`, `SCORE_z` and `SCORE_p`.
    """
    progress = progress or silently
    catalogue(max_nodes)
    lists = [one if isinstance(one, Iterable) and not isinstance(one, str) else [one] for one in sources]
    given = [one if isinstance(one, Source) else as_pathway(one) for several in lists for one in several]
    if top < 1 or (nearest is not None and nearest < 1):
        raise InputError("`top=` and `nearest=` must be 1 or more.")
    if seed < 0 or (random is not None and random < 0):
        raise InputError("`random=` and `seed=` must be 0 or more.")
    if nearest and given and is_collection(given[0]):
        raise InputError(f"`nearest=` finds the first pathway's neighbours. Name one before the folder {given[0]}.")
    found = entries(given)
    if len(found) > MOST_NETS_IN_A_MATRIX and not nearest:
        raise InputError(
            f"A matrix takes at most {MOST_NETS_IN_A_MATRIX:,} pathways, not {len(found):,}. Use `nearest=`."
        )
    reader = NetReader(drop_currency, currency, not_currency, reverse)
    members, skipped = gather(found, reader, progress)
    if len(members) < 2:
        reason = f" Files that were left out: {len(skipped)}. {next(iter(skipped.values()))}" if skipped else ""
        raise InputError(f"A comparison needs two pathways or more, and got {len(members)}.{reason}")
    notes = reader.notes([member.summary for member in members])
    if len(skipped) <= 3:
        notes += [f"Left out: {reason}" for reason in skipped.values()]
    else:
        names = listed(Path(source).name for source in skipped)
        notes.append(f"These gave no net and are left out; `skipped` in the JSON says why: {names}.")

    counts = [count_orbits(member.net, max_nodes) for member in members] if len(members) == 2 else []
    known = [profile(one) for one in counts] or list(profiles([member.net for member in members], max_nodes))
    if nearest:
        order = _nearest(known, members, max_nodes)
        if len(order) > nearest:
            notes.append(f"These are the nearest {nearest:,} of {len(order):,} pathways.")
        kept = [0, *order[:nearest]]
        members, known = [members[n] for n in kept], [known[n] for n in kept]
    if random is None:
        small_pair = len(counts) == 2 and sum(one.summary.arcs for one in members) <= MOST_ARCS_UNASKED
        random = RANDOM_PAIRS if small_pair else 0
        if not random:
            notes.append(f"Agreement rises with size. `random={RANDOM_PAIRS}` sets each score beside random nets.")
    pairs = _pairs(members, known, bool(nearest), max_nodes, random, seed, progress)
    if len({pair.orbits for pair in pairs}) > 1:
        notes.append("Pairs with read arcs have a larger catalogue than those without, so rank by gdda_present.")
    notes.append("In rgf_distance, a graphlet that only one net has counts as half an occurrence in the other.")
    summaries = tuple(member.summary for member in members)
    query = summaries[0].name if nearest else None
    result = Comparison(summaries, pairs, max_nodes, random, query, skipped=skipped, notes=tuple(notes))
    return _with_differences(result, members, counts, known, top) if counts else result


def _nearest(known: Sequence[Profile], members: Sequence[Member], max_nodes: int) -> list[int]:
    others = np.arange(1, len(known))
    agreement = scores(known, 0 * others, others, max_nodes).gdda_present
    return sorted(others.tolist(), key=lambda n: (-agreement[n - 1], members[n].summary.name))


def _pairs(
    members: Sequence[Member],
    known: Sequence[Profile],
    first_only: bool,
    max_nodes: int,
    random: int,
    seed: int,
    progress: Progress,
) -> tuple[Pair, ...]:
    first, second = np.triu_indices(1 if first_only else len(members), 1, len(members))
    observed = scores(known, first, second, max_nodes)
    names = np.array([member.summary.name for member in members], object)
    columns = [column.tolist() for column in (names[first], names[second], *observed)]
    if random:
        nets = [member.net for member in members]
        settings = {"max_nodes": max_nodes, "draws": random, "seed": seed}
        columns.append(significance(nets, first, second, observed, progress=progress, **settings))
    return tuple(map(Pair, *columns))


def _with_differences(
    result: Comparison, members: Sequence[Member], counts: Sequence[OrbitCounts], known: Sequence[Profile], top: int
) -> Comparison:
    pathways = tuple(member.pathway for member in members if member.pathway)
    orbits, species = differing_orbits(counts, known, top), differing_species(pathways, counts)
    return replace(result, orbits=tuple(orbits), species=tuple(species), pathways=pathways)
