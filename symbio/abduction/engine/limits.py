"""The sizes within which the engine works."""

MAX_DIAGRAM_NODES = 500_000
"""For the diagram of one species and step."""
MAX_NEIGHBOURS = 64
"""Variable elimination gives way to belief propagation when a variable has more neighbours than this, or when..."""
MAX_LAYER_EDGES = 400_000
"""...one variable has more combinations of a distinct context and a value than this, or when..."""
MAX_EDGES = 4_000_000
"""...all variables of a problem together have more than this."""


class TooWide(Exception):
    """Exact inference would pass one of the limits above."""


class Unsatisfiable(Exception):
    """No assignment satisfies all the factors."""
