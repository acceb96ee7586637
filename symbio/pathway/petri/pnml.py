"""PNML place/transition nets.

A written file is a standard net. What a net cannot say (Km values, inhibitors, which transitions are the two
directions of one reaction) is in its tool-specific part, as facts. Reading takes those facts back only for the
nodes that nobody has edited since.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement

from symbio.chemistry.units import finite
from symbio.files.documents import Document, local_name
from symbio.pathway.facts import read_facts, to_facts
from symbio.pathway.markup import position_of, xml_text
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids
from symbio.pathway.parts import Amounts, Reaction, Species
from symbio.pathway.petri.net import TOKENS, Net
from symbio.wording.phrases import listed

_GRAMMAR = "http://www.pnml.org/version-2009/grammar/"
_FINEST = 10**6
_OWN = "{*}toolspecific[@tool='symbio']"


def read_pnml(document: Document) -> Pathway:
    net = Net(document.path)
    element, *others = document.xml.findall("{*}net") or [Element("")]
    if any(element.find(f".//{{*}}{tag}") is not None for tag in ("hlinscription", "hlinitialMarking")):
        raise net.error("this is a coloured net. Unfold it to a place/transition net first.")
    for other in others:
        net.remarks.about(other.get("id", ""), "Only the file's first net is read, and not")
    for node in _on_pages(element, "place"):
        marking = _label(node, "initialMarking") or node.get("initialMarking") or "0"
        if (tokens := _count(marking)) is None:
            raise net.error(f'the marking "{marking[:60]}" of "{node.get("id")}" is not a number. Correct it.')
        key, name, position = _described(node)
        net.add(key, Species(key, name, initial=tokens, position=position))
    for node in _on_pages(element, "transition"):
        key, name, position = _described(node)
        net.add(key, Reaction(key, name=name, position=position))
    meant = _references(element, net)
    for arc in _on_pages(element, "arc"):
        source, target = (meant.get(key, key) for key in (arc.get("source", ""), arc.get("target", "")))
        net.connect(
            source,
            target,
            _count(_label(arc, "inscription") or arc.get("weight") or arc.get("inscription") or "1"),
            _kind(arc),
        )
    drawn = net.pathway(document.name)
    facts = element.findtext(f"{_OWN}/{{*}}facts")
    return _restored(drawn, read_facts(Document(document.path, facts.encode()))) if facts else drawn


def _on_pages(holder: Element, tag: str) -> Iterator[Element]:
    yield from holder.iterfind(f"{{*}}{tag}")
    for page in holder.iterfind("{*}page"):
        yield from _on_pages(page, tag)


def _label(node: Element, tag: str) -> str:
    """The standard puts a label in <text>, and PIPE in <value>."""
    texts = (part.text or "" for label in _children(node, tag) for part in _children(label, "text", "value"))
    return next(texts, "").strip()


def _children(node: Element, *tags: str) -> list[Element]:
    return [child for child in node if local_name(child.tag) in tags]


def _count(text: str) -> float | None:
    return finite(text.removeprefix("Default,"))


def _described(node: Element) -> tuple[str, str, tuple[float, float] | None]:
    key, name = node.get("id", ""), _label(node, "name") or node.get("name", "")
    return key, "" if name == key else name, position_of(node.find("{*}graphics/{*}position"))


def _kind(arc: Element) -> str:
    """Each tool has its own place for the kind of an arc."""
    typed = next(iter(_children(arc, "type")), None)
    said = arc.get("type") or _label(arc, "arctype") or _label(arc, "type")
    return (said or ("normal" if typed is None else typed.get("value", "normal"))).lower()


def _references(element: Element, net: Net) -> dict[str, str]:
    """Return the node that each reference node stands for."""
    tags = ("referencePlace", "referenceTransition")
    meant = {node.get("id", ""): node.get("ref", "") for tag in tags for node in _on_pages(element, tag)}
    for key in meant:
        chain = {key}
        while (key := meant[key]) in meant:
            if key in chain:
                raise net.error(f'the reference node "{key}" refers to itself. Point it at a real node.')
            chain.add(key)
        meant.update(dict.fromkeys(chain, key))
    return meant


def _as_net(pathway: Pathway) -> tuple[dict[str, Species], dict[str, list[Reaction]]]:
    """Return the place of each species and the transitions of each reaction, under ids that XML allows."""
    ids = Ids()

    def node_id(name: str) -> str:
        return ids.fresh(re.sub(r"[^\w.-]|^(?=[\d.-])", "_", name, flags=re.ASCII))

    places = {}
    for one in pathway.species:
        tokens = float(round(max(one.initial or 0, 0))) if pathway.unit == TOKENS else 0.0
        key = node_id(one.id)
        places[one.id] = Species(key, _shown(one, key), initial=tokens, position=one.position)
    keys = {reaction.id: node_id(reaction.id) for reaction in pathway.reactions}
    transitions = {}
    for reaction in pathway.reactions:
        key = keys[reaction.id]
        forward = Reaction(key, *_weights(reaction, places), name=_shown(reaction, key), position=reaction.position)
        transitions[reaction.id] = [forward]
        if reaction.reversible:
            name = forward.name and f"{forward.name} (reverse)"
            beside = forward.position and (forward.position[0] + 20, forward.position[1] + 20)
            transitions[reaction.id] += [
                replace(forward.turned(), id=node_id(f"{key}_rev"), name=name, position=beside)
            ]
    return places, transitions


def _shown(item: Species | Reaction, key: str) -> str:
    name = " ".join((item.name or item.id).split())
    return "" if name == key else name


def _weights(reaction: Reaction, places: dict[str, Species]) -> tuple[Amounts, Amounts]:
    """Return whole weights in the coefficients' ratio, to a millionth. An activator gets an arc each way."""
    sides = [dict(reaction.substrates), dict(reaction.products)]
    fractions = (Fraction(count).limit_denominator(_FINEST) for side in sides for count in side.values() if count % 1)
    scale = min(math.lcm(*(fraction.denominator for fraction in fractions)), _FINEST)
    weights: list[Counter[str]] = [Counter(), Counter()]
    for flow, side in enumerate(sides):
        for key, count in side.items():
            weights[flow if count >= 0 else 1 - flow][places[key].id] += max(1, round(abs(count) * scale))
        weights[flow].update(places[key].id for key in reaction.activators)
    before, after = (tuple((key, float(weight)) for key, weight in side.items()) for side in weights)
    return before, after


def to_pnml(pathway: Pathway) -> str:
    places, by_reaction = _as_net(pathway)
    transitions = [one for both in by_reaction.values() for one in both]
    ids = Ids([*(one.id for one in places.values()), *(one.id for one in transitions)])
    root = Element("pnml", xmlns=_GRAMMAR + "pnml")
    net = SubElement(root, "net", id=ids.fresh("net"), type=_GRAMMAR + "ptnet")
    _write_label(net, "name", pathway.name)
    page = SubElement(net, "page", id=ids.fresh("page"))
    for place in places.values():
        element = _write_node(page, "place", place)
        if place.initial:
            _write_label(element, "initialMarking", f"{place.initial:.0f}")
    for transition in transitions:
        _write_node(page, "transition", transition)
    for transition in transitions:
        inward = ((key, transition.id, weight) for key, weight in transition.substrates)
        outward = ((transition.id, key, weight) for key, weight in transition.products)
        for source, target, weight in (*inward, *outward):
            arc = SubElement(page, "arc", id=ids.fresh("arc"), source=source, target=target)
            _write_label(arc, "inscription", f"{weight:.0f}")
    SubElement(SubElement(net, "toolspecific", tool="symbio", version="1"), "facts").text = "\n" + to_facts(pathway)
    return xml_text(root, pathway.name).replace("\r", "&#13;")


def _write_label(holder: Element, tag: str, text: str) -> None:
    SubElement(SubElement(holder, tag), "text").text = text


def _write_node(page: Element, tag: str, node: Species | Reaction) -> Element:
    element = SubElement(page, tag, id=node.id)
    _write_label(element, "name", node.name or node.id)
    if node.position:
        SubElement(SubElement(element, "graphics"), "position", x=f"{node.position[0]}", y=f"{node.position[1]}")
    return element


def _restored(drawn: Pathway, written: Pathway) -> Pathway:
    """Return the net in the terms of the pathway that it was written from."""
    places, transitions = _as_net(written)
    species_of = {place.id: written.get_species(key) for key, place in places.items()}
    ids = Ids(written.species_index)
    species = {}
    for place in drawn.species:
        if (own := species_of.get(place.id)) is None:
            own = replace(place, id=ids.fresh(place.id), initial=None)
        elif place.name != places[own.id].name:
            own = replace(own, name=place.name)
        if written.unit == TOKENS and place.initial != places.get(own.id, own).initial:
            own = replace(own, initial=place.initial)
        species[place.id] = replace(own, position=place.position)
    present = {one.id for one in species.values()}

    def arcs(transition: Reaction) -> tuple[dict[str, float], dict[str, float]]:
        return dict(transition.substrates), dict(transition.products)

    def renamed(side: Amounts) -> Amounts:
        return tuple((species[key].id, weight) for key, weight in side)

    rest, reactions, edited = {one.id: one for one in drawn.reactions}, [], []
    for reaction in written.reactions:
        both = transitions[reaction.id]
        if present.issuperset(reaction.participants) and all(
            t.id in rest and arcs(rest[t.id]) == arcs(t) for t in both
        ):
            forward, *_ = [rest.pop(one.id) for one in both]
            name = reaction.name if forward.name == both[0].name else forward.name
            reactions.append(replace(reaction, name=name, position=forward.position))
        else:
            edited += [one.id for one in both if one.id in rest]
    ids = Ids(one.id for one in reactions)
    for one in rest.values():
        sides = renamed(one.substrates), renamed(one.products)
        inhibitors = tuple(species[key].id for key in one.inhibitors)
        reactions.append(
            Reaction(ids.fresh(one.id), *sides, inhibitors=inhibitors, name=one.name, position=one.position)
        )
    notes = [f"Edited since symbio wrote them, so read as drawn, with no Km or regulators: {listed(edited)}."]
    return replace(
        written,
        species=tuple(species.values()),
        reactions=tuple(reactions),
        observed=tuple(one for one in written.observed if one[0] in present),
        notes=(*drawn.notes, *(notes if edited else ())),
    )
