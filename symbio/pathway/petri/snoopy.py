"""Snoopy's uncoloured nets: plain, extended, stochastic, continuous and hybrid."""

from xml.etree.ElementTree import Element

from symbio.chemistry.units import finite
from symbio.files.documents import Document
from symbio.pathway.markup import position_of
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids
from symbio.pathway.parts import Reaction, Species
from symbio.pathway.petri.net import Net


def read_snoopy(document: Document) -> Pathway:
    root, net = document.xml, Net(document.path)
    kind = next((one.get("name", "") for one in root.iter("netclass")), "")
    if "colo" in kind.lower():
        raise net.error(f'this is a "{kind}". Let Snoopy unfold it, by exporting it as an uncoloured net.')
    constants = _constants(root)
    ids = {"Place": Ids(), "Transition": Ids()}
    coarse = set()
    for group in root.iter("nodeclass"):
        words = _class_words(group)
        for node in group.iterfind("node"):
            # A coarse node only draws a subnet, whose own nodes are in the file too.
            if "Coarse" in words or not (what := next((word for word in words if word in ids), None)):
                coarse.add(node.get("id"))
                continue
            wanted = _text(node, "Name") or f"{what[0].lower()}{_text(node, 'ID')}"
            key, position = ids[what].fresh(wanted), position_of(node.find("graphics/graphic"))
            if key != wanted:
                net.remarks.about(key, "Nodes that share a name are numbered")
            if what == "Transition":
                net.add(node.get("id"), _transition(net, node, Reaction(key, position=position)))
                continue
            tokens = _value(_text(node, "Marking", "MarkingList") or "0", constants)
            if tokens is None:
                net.remarks.about(key, "Markings that are formulas are not kept")
            net.add(node.get("id"), Species(key, fixed=_text(node, "Fixed") == "1", initial=tokens, position=position))
    for group in root.iter("edgeclass"):
        arc_kind = (
            " ".join(word for word in _class_words(group) if word not in ("Edge", "Continuous")).lower() or "normal"
        )
        for edge in group.iterfind("edge"):
            ends = edge.get("source", ""), edge.get("target", "")
            if coarse.isdisjoint(ends):
                net.connect(*ends, _value(_text(edge, "Multiplicity") or "1", constants), arc_kind)
    return net.pathway(document.name)


def _class_words(group: Element) -> list[str]:
    """A class has a name such as "Place, Continuous" or "Inhibitor Edge"."""
    return group.get("name", "").replace(",", " ").split()


def _transition(net: Net, node: Element, reaction: Reaction) -> Reaction:
    if _text(node, "FunctionList", "Function"):
        net.remarks.about(reaction.id, "Rate functions are not kept")
    if _text(node, "Reversible") == "1":
        return Reaction(reaction.id, reversible=True, position=reaction.position)
    return reaction


def _text(holder: Element, *names: str) -> str:
    """Return an attribute's text; of a table of value sets, the first value."""
    for attribute in holder.iterfind("attribute"):
        if attribute.get("name") in names:
            cells = attribute.findall("colList/colList_body/colList_row/colList_col")
            return ((cells[1] if len(cells) > 1 else attribute).text or "").strip()
    return ""


def _constants(root: Element) -> dict[str, str]:
    groups = (group for group in root.iter("metadataclass") if group.get("name", "").startswith("Constant"))
    return {_text(one, "Name"): _text(one, "ValueList") for group in groups for one in group}


def _value(text: str, constants: dict[str, str]) -> float | None:
    return finite(constants.get(text, text))
