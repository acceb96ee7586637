import re
from pathlib import Path

import pytest

from symbio.abduction import abduce, prepare
from symbio.abduction.facts import facts_of
from symbio.encoding import Encoding, RuleFile, bundled_encodings, read_encoding
from symbio.encoding.outline import RESERVED, Atom
from symbio.encoding.vocabulary import GIVEN
from symbio.errors import InputError
from symbio.measurements import read_measurements
from symbio.pathway import load


def on_top(text):
    return Encoding((*read_encoding("michaelis_menten").files, RuleFile("more.lp", text)))


@pytest.mark.parametrize("name", bundled_encodings())
def test_a_bundled_encoding_is_clean_and_its_header_lists_what_it_reads(name):
    encoding = read_encoding(name)
    assert encoding.check(load("ecoli_glycolysis")) == []
    read = {atom.signature for rule in encoding.outline.rules for atom in rule.reads} & GIVEN.keys()
    header = re.search(r"% Reads:(.*?)\.\n", encoding.files[0].text, re.DOTALL)[1]
    assert {(name, int(arity)) for name, arity in re.findall(r"(\w+)/(\d)", header)} == read


@pytest.mark.parametrize(
    "text, message",
    [
        (
            ":- species(S),\n   substrat(_,S,1).",
            r"more.lp:2:4: nothing defines substrat/3.* Did you mean substrate/3\?",
        ),
        (":- substrate(R,S), fixed(S).", "more.lp:1:4: .*substrate takes 3 arguments, not 2"),
        (":- #count { S : fixd(S) } > 1.", "more.lp:1:17: .*fixed/1"),
        ('reachs("pep",2,1).', r"more.lp:1:1: nothing reads reachs/3.*Did you mean reaches/3\?"),
        ('reaches("pep",2).', "reaches takes 3 arguments"),
        ('evidnce(conc("pep",2,0)).', r"Did you mean evidence/1\?"),
        ('evidence(cnoc("pep",2,0)).', "nothing defines cnoc/3"),
        (":- km(_,_).", "km takes 3 arguments"),
        ('km("PK","pep","fast").', "more.lp:1: .*not a number above 0"),
        ('activater("PK","pep").', "Did you mean activator/2"),
        (":- conc(atp,2,0).", 'more.lp:1:4: atp without quotes .* Write "atp"'),
        ('{ conc("atp",2,0) }.', "more.lp:1:1: .*free choice"),
        ("a ; b. :- a, b.", "free choice"),
        ("\n  #heuristic conc(S,0,0) : species(S). [1,true]", "more.lp:2:3: #heuristic"),
        (":~ conc(S,0,0). [1,S]", "ranked by probability"),
        ("#external x.", "never be set"),
        ("#program later. a.", "never be used"),
        ("a :- not b. b :- not a.", "more.lp:1:10: .*not stratified"),
        ("p(S,T) :- species(S), step(T), not p(S,T).", "not stratified"),
        ("a :- not not a.", "not stratified"),
        ("abducible(x(S),g(S),1) :- conc(S,0,0).", "more.lp:1:27: .*must follow from facts"),
        ("abducible(S,g,1) :- species(S).", "is an atom"),
        ("n(0,1). n(1,0).\np(X) :- n(X,Y), not p(Y). :- p(0), conc(_,0,0).", "more.lp:2:1: .*not stratified"),
        ("\nprior(starting_level,0,-1).", "more.lp:2:1: prior/3 has the weight -1"),
        ("needs_scale(both).", "needs_scale"),
        (':- species(S), S = @pick("x").', "more.lp:1:20: @ calls a script"),
        (":- _assumed(_).", "symbio's own"),
        (":- species(S), X > 1.", "more.lp:1:1: unsafe"),
        (":- species(S)\n:- fixed(S).", "more.lp:2:1: syntax error"),
    ],
)
def test_a_mistake_is_refused_with_its_place_by_abduce_too(text, message):
    with pytest.raises(InputError, match=message):
        abduce(load("ecoli_glycolysis"), encoding=on_top(text))


@pytest.mark.parametrize(
    "text, message",
    [
        ("high(S) :- conc(S,2,0).", "nothing reads high/1"),
        (':- not conc("atp",2,0), conc("adp",2,0).', "more.lp:1:8: this can turn false"),
        (":- #count { S : conc(S,2,0) } < 2.", "can turn false"),
        (':- conc("g6pp",0,0).', r'No species "g6pp" in ecoli_glycolysis. Did you mean "g6p"\?'),
        ('activator("PK","g6p").', "never read a regulator"),
        ("fixed(S) :- observed(S,2,_).", "more.lp:1:1: this depends on the data"),
        ("keeps(R,S,1,P) :- feeds(R,S,P,7).", "more.lp:1: this rule has no effect"),
        ("#show conc/3.", "#show is ignored"),
    ],
)
def test_what_may_be_meant_is_a_note(text, message):
    result = abduce(load("ecoli_glycolysis"), encoding=on_top(text), top=0)
    assert [note for note in result.notes if re.search(message, note)]


@pytest.mark.parametrize(
    "text",
    [
        ":- #count { S : conc(S,2,0) } >= 20.",
        "#defined banned/1. :- banned(S), conc(S,2,0).",
        '#const fuel = "atp". :- conc(fuel,2,0). % mail me @ home',
        "odd(T) :- step(T), T > 0, not odd(T-1). :- odd(5).",
    ],
)
def test_sound_rules_pass_in_silence(text):
    assert on_top(text).check(load("ecoli_glycolysis")) == []


def test_a_file_that_reads_changes_is_given_them_without_reading_moves():
    rules = Encoding((*read_encoding("michaelis_menten").files, RuleFile("x.lp", ":- observed_change(_,9,_).")))
    problem = prepare(load("ecoli_glycolysis"), read_measurements("ecoli_glycolysis/pulse.csv"), encoding=rules)
    assert 'observed_change("fdp",3,5).' in facts_of(problem)


def test_a_script_is_not_run(cli, tmp_path):
    mark, rules = tmp_path / "ran", tmp_path / "rules.lp"
    rules.write_text(f'#script (python)\nopen("{mark}", "w")\n#end.\n')
    for words in (["encoding", "check", rules], ["abduce", "--pathway", "ecoli_glycolysis", "--encoding", rules]):
        done = cli(*words)
        assert done.status == 2 and "rules.lp:1:1: #script" in done.err
    assert not mark.exists()


def test_list_copy_and_check(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    listed = {each["name"]: each["kind"] for each in cli("encoding", "list", "--json").json["encodings"]}
    assert listed == {"kinetic": "noisy", "mechanisms": "for discover", "michaelis_menten": "monotone"}
    assert cli("encoding", "copy", "michaelis_menten").status == 0
    assert cli("encoding", "check", "michaelis_menten.lp", "--json").json["monotone"] is True
    (tmp_path / "michaelis_menten.lp").write_text("% mine\n")
    assert cli("encoding", "copy", "michaelis_menten").status == 2
    assert (tmp_path / "michaelis_menten.lp").read_text() == "% mine\n"
    assert "kinetic.lp + michaelis_menten.lp" in cli("encoding", "check", "michaelis_menten.lp").out


def test_the_manual_lists_the_whole_vocabulary():
    manual = (Path(__file__).parents[2] / "docs" / "encodings.md").read_text()
    listed = {Atom.parse(text).signature for text in re.findall(r"`(\w+(?:\([\w,]+\))?)`", manual)}
    assert listed >= {*GIVEN, *RESERVED}


def test_a_rule_about_levels_among_the_candidates_is_named_as_one():
    with pytest.raises(InputError, match="only abduction reads"):
        read_encoding(["mechanisms", RuleFile("mine.lp", ':- change("dhap",D,1), D < 0.')]).check()
