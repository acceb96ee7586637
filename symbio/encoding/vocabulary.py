"""The facts that an encoding can read, with the kind of each argument."""

from symbio.pathway.facts import PREDICATES

_FROM_PATHWAY = "species fixed currency reaction reversible substrate product activator inhibitor km_level observed"
_FROM_DATA = {
    "scale": ("Scale",),  # absolute or relative
    "level": ("Level",),
    "step": ("Step",),
    "discretized": (),  # the observed levels come from measured values, and were not given as facts
    "net_change": ("Reaction", "Species", "Sign"),  # clingo cannot subtract fractional coefficients
    "stimulus": ("Species",),
    "band": ("Band",),  # of fold change: 0 is no change, and negative bands are falls
    "observed_change": ("Species", "Band", "Step"),
    "baseline": ("Species", "Level"),  # the level before the stimulus, where it is known
    "moves": ("Species", "Level", "Band", "Level"),  # a change of this band takes the first level to the second
    "forecast": ("Species", "Band", "Step", "Weight"),  # what sampled kinetics expect, in millionths
}

_KINDS = {name: PREDICATES[name] for name in _FROM_PATHWAY.split()} | _FROM_DATA
GIVEN = {(name, len(kinds)): kinds for name, kinds in _KINDS.items()}
