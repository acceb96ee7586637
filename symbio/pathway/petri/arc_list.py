"""Reads a Petri net from a table of arcs, in which names start with p for a place and t for a transition."""

from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.files.tables import Table
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Reaction, Species
from symbio.pathway.petri.net import Net

ENDS = ("source", "target")
_NODES: dict[str, type[Species | Reaction]] = {"p": Species, "t": Reaction}


def read_arc_list(table: Table, document: Document) -> Pathway:
    net, ends, weights = Net(document.path), [table.words.index(end) for end in ENDS], table.column("weight")
    for row, cells in enumerate(table.rows):
        for column in ends:
            name = cells[column]
            if name[:1].lower() not in _NODES:
                raise InputError(
                    f'{table.place(row, column)}: "{name[:60]}" is neither a place nor a transition. In a list of '
                    "arcs, start the names of places with p and those of transitions with t."
                )
            if name not in net.nodes:
                net.add(name, _NODES[name[0].lower()](name))
        weight = None if weights is None else table.number(row, weights)
        net.connect(cells[ends[0]], cells[ends[1]], 1 if weight is None else weight)
    return net.pathway(document.name)
