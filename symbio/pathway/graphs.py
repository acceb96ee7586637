"""A pathway as a graph of species and reactions, for Cytoscape and yEd (GraphML) or Graphviz (DOT)."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from symbio.pathway.markup import xml_text
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids
from symbio.pathway.parts import Reaction, Species

_KEYS = {
    "node": {
        "string": ("kind", "label", "name", "compartment", "annotations"),
        "boolean": ("fixed", "currency", "reversible"),
        "double": ("initial", "x", "y"),
    },
    "edge": {"string": ("role",), "double": ("coefficient", "km")},
}
_SPREAD = 3  # a source draws a compound as a dot, and DOT as its whole name
_ARROWS = {"activator": "style=dashed, arrowhead=odot", "inhibitor": "style=dashed, arrowhead=tee"}


def _reaction_nodes(pathway: Pathway) -> Iterator[tuple[str, Reaction]]:
    ids = Ids(pathway.species_index)
    return ((ids.fresh(reaction.id), reaction) for reaction in pathway.reactions)


def _edges(node: str, reaction: Reaction) -> Iterator[tuple[str, str, str, float | None]]:
    """Yield source, target, role and coefficient."""
    yield from ((key, node, "substrate", count) for key, count in reaction.substrates)
    yield from ((node, key, "product", count) for key, count in reaction.products)
    yield from ((key, node, "activator", None) for key in reaction.activators)
    yield from ((key, node, "inhibitor", None) for key in reaction.inhibitors)


def to_graphml(pathway: Pathway) -> str:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, kinds in _KEYS.items():
        for kind, keys in kinds.items():
            for key in keys:
                SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
    graph = SubElement(root, "graph", id=pathway.name, edgedefault="directed")

    def fill(element: Element, **data: object) -> None:
        for key, value in data.items():
            if value is not None and value != "":
                SubElement(element, "data", key=key).text = str(value).lower() if type(value) is bool else str(value)

    def node(key: str, item: Species | Reaction, **data: object) -> None:
        x, y = item.position or (None, None)
        described = {"label": item.id, "name": item.name, "annotations": " ".join(item.annotations), "x": x, "y": y}
        fill(SubElement(graph, "node", id=key), kind=type(item).__name__.lower(), **described, **data)

    for one in pathway.species:
        currency = one.id in pathway.currency
        node(one.id, one, compartment=one.compartment, fixed=one.fixed, currency=currency, initial=one.initial)
    for key, reaction in _reaction_nodes(pathway):
        node(key, reaction, reversible=reaction.reversible)
        km = dict(reaction.km)
        for source, target, role, count in _edges(key, reaction):
            edge = SubElement(graph, "edge", source=source, target=target)
            fill(edge, role=role, coefficient=count, km=km.get(target if role == "product" else source))
    return xml_text(root, pathway.name)


def _dot(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def to_dot(pathway: Pathway) -> str:
    """Return a graph that `dot` lays out, or that `neato -n` draws as the source did, if that placed every node."""

    def node(key: str, item: Species | Reaction, label: str, *styles: str) -> str:
        position = [f'pos="{_SPREAD * item.position[0]:g},{-_SPREAD * item.position[1]:g}"'] if item.position else []
        shown = _dot(label.replace("&", "&amp;"))  # Graphviz reads entities in any label
        return f"{_dot(key)} [{', '.join([f'label={shown}', *styles, *position])}];"

    lines = ['node [fontname="Helvetica", fontsize=11, height=0.3];', 'edge [fontname="Helvetica", fontsize=10];']
    for one in pathway.species:
        styles = ["peripheries=2"] if one.fixed else []
        styles += ["color=gray60, fontcolor=gray40"] if one.id in pathway.currency else []
        lines.append(node(one.id, one, one.name or one.id, *styles))
    for key, reaction in _reaction_nodes(pathway):
        lines.append(node(key, reaction, reaction.id, "shape=box, style=filled, fillcolor=gray92"))
        for source, target, role, count in _edges(key, reaction):
            styles = [_ARROWS.get(role) or f"dir={'both' if reaction.reversible else 'forward'}"]
            styles += [] if count in (None, 1) else [f'label="{count:g}"']
            styles += [] if pathway.currency.isdisjoint((source, target)) else ["color=gray70"]
            lines.append(f"{_dot(source)} -> {_dot(target)} [{', '.join(styles)}];")
    return "\n  ".join([f"digraph {_dot(pathway.name)} {{", *lines]) + "\n}\n"
