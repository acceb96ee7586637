"""The facts that an encoding can read, and those that it can state, with the kind of each argument."""

from symbio.pathway.facts import PREDICATES

_FROM_PATHWAY = "species fixed currency reaction reversible substrate product activator inhibitor km_level observed"
_FROM_DATA = {
    "scale": ("Scale",),  # absolute or relative
    "level": ("Level",),
    "step": ("Step",),
    "discretized": (),  # the observed levels come from measured values, and were not given as facts
    "net_change": ("Reaction", "Species", "Sign"),  # clingo cannot subtract fractional coefficients
    "stimulus": ("Species",),
    "unforeseen": ("Percent",),  # the share of the forecast that the data give to predictors other than kinetics
    "exempt": ("Species",),  # not held to a balance: at the edge of what is grounded, part of a pool, or in a batch
    "band": ("Band",),  # of fold change: 0 is no change, and negative bands are falls
    "observed_change": ("Species", "Band", "Step"),
    "baseline": ("Species", "Level"),  # the level before the stimulus, where it is known
    "moves": ("Species", "Level", "Band", "Level"),  # a change of this band takes the first level to the second
    "forecast": ("Species", "Band", "Step", "Weight"),  # what the forecast expects, in millionths
}

_KINDS = {name: PREDICATES[name] for name in _FROM_PATHWAY.split()} | _FROM_DATA
GIVEN = {(name, len(kinds)): kinds for name, kinds in _KINDS.items()}
MEASURED = {
    signature for signature in GIVEN if signature[0] in (*_FROM_DATA, "observed") and signature[0] != "net_change"
}
"""What is known only once there are data."""

_NO_DETAILS = ("pathway", "encoding", "level_edge", "unit")
DETAILS = {(name, len(kinds)): kinds for name, kinds in PREDICATES.items() if name not in (*_KINDS, *_NO_DETAILS)}
"""The pathway's other facts, such as genes and Km values. They are written out only for rules that read them."""

STATED = {
    ("species", 1): ("Text",),
    ("reaction", 1): ("Text",),
    ("fixed", 1): ("Species",),
    ("currency", 1): ("Species",),
    ("not_currency", 1): ("Species",),
    ("initial", 2): ("Species", "Number"),
    ("substrate", 3): ("Reaction", "Species", "Positive"),
    ("product", 3): ("Reaction", "Species", "Positive"),
    ("bounds", 3): ("Reaction", "Number", "Number"),
    ("reversible", 1): ("Reaction",),
    ("irreversible", 1): ("Reaction",),
    ("activator", 2): ("Reaction", "Species"),
    ("inhibitor", 2): ("Reaction", "Species"),
    ("speeds", 2): ("Species", "Reaction"),
    ("slows", 2): ("Species", "Reaction"),
    ("km", 3): ("Reaction", "Species", "Positive"),
    ("km_level", 3): ("Reaction", "Species", "Level"),
    ("flux", 2): ("Reaction", "Number"),
    ("gibbs", 2): ("Reaction", "Number"),
    ("enzyme", 3): ("Reaction", "Level", "Text"),
}
"""What rules can say of the pathway, in the order in which it is taken in."""
EFFECTS = {("speeds", 2): "activator", ("slows", 2): "inhibitor"}
"""The fact that each way of acting on a reaction becomes."""
