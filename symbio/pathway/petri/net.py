"""Collects the places, transitions and arcs that a file names, and makes a pathway of them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from symbio.errors import InputError
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Reaction, Species
from symbio.wording.remarks import Remarks

TOKENS = "tokens"
_KINDS = {"normal": "normal", "inhibitor": "inhibitor", "read": "read", "test": "read", "equal": "read"}


class Net:
    """Nodes are held under the keys by which the file's arcs name them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.nodes: dict[str, Species | Reaction] = {}
        self._arcs: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        self.remarks = Remarks()

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}")

    def add(self, key: str | None, node: Species | Reaction) -> None:
        if not key:
            raise self.error(f"a {'place' if isinstance(node, Species) else 'transition'} has no id. Give it one.")
        if key in self.nodes:
            raise self.error(f'two nodes have the id "{key}". Rename one.')
        self.nodes[key] = node

    def connect(self, source: str, target: str, weight: float | None, kind: str = "normal") -> None:
        """Add an arc. A weight of None is one that is not a constant number."""
        for key in (source, target):
            if key not in self.nodes:
                raise self.error(f'an arc ends at "{key}", which is no place or transition. Add it, or remove the arc.')
        start, end = self.nodes[source], self.nodes[target]
        label = f"{start.id} -> {end.id}"
        if type(start) is type(end):
            both = "places" if isinstance(start, Species) else "transitions"
            raise self.error(f"the arc {label} joins two {both}. An arc joins a place and a transition.")
        if kind not in _KINDS:
            return self.remarks.about(label, f"These {kind} arcs have no sign or coefficient, and are left out")
        if weight is None or weight < 0:
            raise self.error(f"the weight of the arc {label} is not a constant number of 0 or more. Make it one.")
        if kind == "equal":
            self.remarks.about(label, "Equal arcs are read as read arcs")
        if kind == "inhibitor" and weight != 1:
            self.remarks.about(label, "The thresholds of inhibitor arcs are not kept")
        place, transition = (start, end) if isinstance(start, Species) else (end, start)
        roles = {
            "normal": ("substrates" if place is start else "products",),
            "read": ("substrates", "products"),
            "inhibitor": ("inhibitors",),
        }
        for role in roles[_KINDS[kind]] if weight else ():
            weights = self._arcs[transition.id, role]
            weights[place.id] = weights.get(place.id, 0) + weight

    def pathway(self, name: str) -> Pathway:
        species = tuple(node for node in self.nodes.values() if isinstance(node, Species))
        if not species:
            raise self.error("the net has no places.")
        reactions = tuple(
            replace(
                node,
                substrates=tuple(self._arcs[node.id, "substrates"].items()),
                products=tuple(self._arcs[node.id, "products"].items()),
                inhibitors=tuple(self._arcs[node.id, "inhibitors"]),
            )
            for node in self.nodes.values()
            if isinstance(node, Reaction)
        )
        unit = TOKENS if any(one.initial is not None for one in species) else None
        return Pathway(name, species, reactions, unit=unit, notes=self.remarks.all())
