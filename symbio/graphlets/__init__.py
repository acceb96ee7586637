"""Compares pathways by their Petri-net graphlets.

>>> from symbio.pathway import Pathway, Reaction, Species
>>> a, b = (("A", 1),), (("B", 1),)
>>> arc = Pathway("arc", (Species("A"),), (Reaction("out", a),))
>>> cycle = Pathway("cycle", (Species("A"), Species("B")), (Reaction("R", a, b, reversible=True),))
>>> pair = compare(arc, cycle).pairs[0]
>>> round(pair.gdda_present, 3), round(pair.gdda, 3)
(0.411, 0.988)
>>> count_orbits(arc).rows()[0]
{'node': 'A', 'kind': 'species', 'orbit': 0, 'count': 1}
>>> len(catalogue().graphlets), len(catalogue().orbits)
(151, 576)
"""

from symbio.graphlets.catalogue import Catalogue, Graphlet, catalogue
from symbio.graphlets.comparison import compare
from symbio.graphlets.counting import OrbitCounts, count_orbits
from symbio.graphlets.net import Net, petri_net
from symbio.graphlets.result import Comparison, Pair

__all__ = [
    "Catalogue",
    "Comparison",
    "Graphlet",
    "Net",
    "OrbitCounts",
    "Pair",
    "catalogue",
    "compare",
    "count_orbits",
    "petri_net",
]
