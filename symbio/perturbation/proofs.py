"""What the structure alone proves about each effect."""

from __future__ import annotations

import numpy as np

from symbio.linear_response.structure import Indices, Mask, Structure
from symbio.perturbation.graph import distances, in_chunks
from symbio.perturbation.signs import impossible_directions, stalled_reactions
from symbio.perturbation.zeros import zero_effects

MOST_SPECIES_FOR_ZEROS = 3000
MOST_SPECIES_FOR_SIGNS = 300


def ruled_out(structure: Structure, reactions: Indices, fold: float) -> tuple[Mask, tuple[str, ...]]:
    """Return [reaction, species, (down, up)]: the outcomes that no kinetics allow; and notes."""
    size, notes = structure.species_count, []
    zero = np.hstack([np.isinf(distances(structure, part)) for part in in_chunks(reactions, size)])
    if not fold:
        notes.append("A knock-out may leave no steady state, so only effects with no path from it are proved.")
    elif size > MOST_SPECIES_FOR_ZEROS:
        notes.append(f"Above {MOST_SPECIES_FOR_ZEROS} species, only effects with no path from the reaction are proved.")
    elif size > MOST_SPECIES_FOR_SIGNS:
        notes.append(
            f"Above {MOST_SPECIES_FOR_SIGNS} species, directions are not proved, "
            "and proofs of no effect assume that no species runs out."
        )
        zero |= zero_effects(structure, reactions)
    else:
        zero |= zero_effects(structure, reactions) & zero_effects(structure, reactions, stalled_reactions(structure))
    impossible = np.dstack([zero, zero])
    if not notes:
        impossible |= impossible_directions(structure, reactions, zero)[:, :, :: -1 if fold > 1 else 1]
    return impossible.swapaxes(0, 1), tuple(notes)
