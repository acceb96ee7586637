import re

import pytest

from symbio.pathway import load, save
from symbio.pathway.summary import equation

PNML = """<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml"><net id="n"><page id="top">
<place id="A"><name><text>Alpha</text></name><initialMarking><text>3</text></initialMarking>
<graphics><position x="1" y="2"/></graphics></place>
<place id="E"/><place id="I"/><referencePlace id="far" ref="near"/>
<page id="inner"><place id="B"/><referencePlace id="near" ref="B"/><transition id="v"/></page>
<arc id="1" source="A" target="v"><inscription><value>Default,2</value></inscription></arc>
<arc id="2" source="E" target="v"><type value="test"/></arc><arc id="3" source="v" target="far"/>
<arc id="4" source="I" target="v"><arctype><text>inhibitor</text></arctype></arc></page></net></pnml>"""

INA = """P   M   PRE,POST  NETZ 0:toy
  0 3     , 7: 2
  1 0     7, 7
  2 0     7
@
place nr.             name capacity time
       0: A                  65535    0
       1: E                  oo    0
       2: B                  65535    0
@
trans nr.             name priority time
       7: v                      0    0
@
"""


def attributes(**values):
    return "".join(f'<attribute name="{name}"><![CDATA[{value}]]></attribute>' for name, value in values.items())


SNOOPY = f"""<Snoopy><netclass name="Extended Petri Net"/><nodeclasses>
<nodeclass name="Place"><node id="1">{attributes(Name="A", Marking=3)}</node><node id="2">{attributes(Name="E")}</node>
<node id="3">{attributes(Name="I", Fixed=1)}</node><node id="4">{attributes(Name="B")}</node></nodeclass>
<nodeclass name="Immediate Transition"><node id="5">{attributes(Name="v")}</node></nodeclass>
<nodeclass name="Coarse Transition"><node id="6">{attributes(Name="box")}</node></nodeclass></nodeclasses>
<edgeclasses><edgeclass name="Edge"><edge source="1" target="5">{attributes(Multiplicity="N")}</edge></edgeclass>
<edgeclass name="Read Edge"><edge source="2" target="5"/></edgeclass>
<edgeclass name="Edge"><edge source="5" target="4"/></edgeclass>
<edgeclass name="Inhibitor Edge"><edge source="3" target="5"/></edgeclass>
<edgeclass name="Reset Edge"><edge source="4" target="5"/></edgeclass></edgeclasses>
<metadataclass name="Constant Class"><metadata>{attributes(Name="N")}<attribute name="ValueList"><colList><colList_body>
<colList_row><colList_col>Main</colList_col><colList_col>2</colList_col></colList_row></colList_body></colList>
</attribute></metadata></metadataclass></Snoopy>"""
NETS = {"net.pnml": PNML, "net.xpn": SNOOPY, "net.pnt": INA}


@pytest.mark.parametrize("name", NETS)
def test_one_net_in_three_formats(write, name):
    pathway = load(write(name, NETS[name]))
    (reaction,) = pathway.reactions
    assert (reaction.id, equation(reaction)) == ("v", "2 A + E -> E + B")
    assert reaction.inhibitors == (() if name == "net.pnt" else ("I",))
    assert (pathway.species[0].initial, pathway.unit) == (3, "tokens")


def test_what_only_some_formats_say(write):
    first = load(write("net.pnml", PNML)).species[0]
    assert (first.name, first.position) == ("Alpha", (1, 2))
    snoopy = load(write("net.xpn", SNOOPY))
    assert snoopy.get_species("I").fixed
    assert snoopy.notes == ('These reset arcs have no sign or coefficient, and are left out: "B -> v".',)
    assert equation(load(write("net.pnt", INA.partition("@")[0] + "@")).reactions[0]) == "2 p0 + p1 -> p1 + p2"


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("net.pnml", 'source="A"', 'source="Z"', 'ends at "Z"'),
        ("net.pnml", 'source="v"', 'source="A"', "joins two places"),
        ("net.pnml", 'id="E"', 'id="A"', 'two nodes have the id "A"'),
        ("net.pnml", "Default,2", "x+1", "not a constant number"),
        ("net.pnml", 'ref="B"', 'ref="far"', "refers to itself"),
        ("net.pnml", "inscription", "hlinscription", "coloured"),
        ("net.xpn", "Extended", "Colored", "unfold"),
        ("net.pnt", "7: 2", "7: x", "line 2"),
        ("net.pnt", "7: v", "8: v", 'ends at "t7"'),
        ("net.pnt", "  2 0     7\n", "", '"B" has a name but no row'),
        ("net.pnt", "PRE,POST", "", "no INA net"),
    ],
)
def test_a_faulty_net_is_refused_with_its_cause(write, refusal, name, old, new, cause):
    assert cause in refusal(write(name, NETS[name].replace(old, new)))


@pytest.mark.parametrize("name", NETS)
def test_a_cut_off_net_is_refused(write, refusal, name):
    text = NETS[name].rstrip()
    for length in range(40, len(text), 37):
        assert re.search("cut off|not well-formed", refusal(write(name, text[:length])))


def test_other_tools_see_a_plain_net_with_whole_weights(write, tmp_path):
    save(load(write("p.txt", "v: A + 0.5 B <-> C; activators: E; inhibitors: I")), tmp_path / "p.pnml")
    plain = re.sub(r"(?s)<toolspecific.*</toolspecific>", "", (tmp_path / "p.pnml").read_text())
    assert {one.id: equation(one) for one in load(write("plain.pnml", plain)).reactions} == {
        "v": "2 A + B + E -> 2 C + E",
        "v_rev": "2 C + E -> 2 A + B + E",
    }


def test_edits_made_in_another_tool_win(write, tmp_path):
    original = load(write("p.txt", "v: 3PG <-> B; km: B = 2\nw: B -> C; inhibitors: 3PG"))
    save(original, tmp_path / "p.pnml")
    text = (tmp_path / "p.pnml").read_text().replace('source="w" target="C"', 'source="w" target="_3PG"')
    edited = load(write("edited.pnml", text))
    assert edited.reactions[0] == original.reactions[0]
    assert (equation(edited.reactions[1]), edited.reactions[1].inhibitors) == ("B -> 3PG", ())
    assert '"w"' in edited.notes[0]


def test_real_nets_have_the_arcs_that_their_files_count(public):
    patterns = {".pnml": r"<arc ", ".pn": r"<edge ", ".spn": r"<edge "}
    for path in (public / "petri").iterdir():
        text, pathway = path.read_text(), load(path)
        arcs = sum(len(one.substrates + one.products + one.inhibitors) for one in pathway.reactions)
        if path.suffix == ".pnt":
            rows = re.sub(r": \d+", "", text.partition("@")[0]).replace(",", " ").splitlines()[1:]
            assert arcs == sum(len(row.split()) - 2 for row in rows)
        else:
            assert arcs == text.count(patterns[path.suffix])
