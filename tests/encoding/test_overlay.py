"""What rules say of the pathway is part of the fact base."""

import logging
from dataclasses import replace

import pytest

from symbio.abduction import abduce
from symbio.encoding import RuleFile, apply_rules, grounding
from symbio.errors import LimitError
from symbio.measurements import read_measurements
from symbio.pathway import load, to_facts


def applied(text):
    return apply_rules(load("ecoli_glycolysis"), RuleFile("mine.lp", text))


def test_a_regulator_as_a_rule_and_as_a_table_give_the_same_answer(awkward):
    data = read_measurements("yeast_glycolysis/pulse.csv")
    data = replace(data, series=tuple(each for each in data.series if each.name.lower() != "udpg"))

    def answer(pathway, encoding=None):
        return abduce(load(pathway), data, encoding=encoding, scale="relative", steps=3, top=0).marginals

    table = answer(["yeast_glycolysis", awkward / "wrong_answers/gsy.csv"])
    assert answer("yeast_glycolysis", ["kinetic", awkward / "wrong_answers/gsy.lp"]) == table
    assert answer("yeast_glycolysis", RuleFile("x.lp", 'speeds("g6p","GSY").')) == table
    assert answer("yeast_glycolysis") != table


@pytest.mark.parametrize(
    "rules, facts",
    [
        ('slows("atp","PGI").', 'inhibitor("PGI","atp").'),
        ('fixed("nad"). reversible("PK").', 'fixed("nad"). reversible("PK").'),
        ('species("lac"). reaction("LDH"). substrate("LDH","pyr",1). product("LDH","lac","0.5").', "same"),
        ('activator("PGI","amp"). km("PGI","amp","0.2").', "same"),
        (
            'kinase(R) :- substrate(R,"atp",_), product(R,"fdp",_). slows("nad",R) :- kinase(R).',
            'inhibitor("PFK","nad").',
        ),
    ],
)
def test_rules_give_the_pathway_that_its_own_file_would(rules, facts, tmp_path):
    (tmp_path / "p.lp").write_text(to_facts(load("ecoli_glycolysis")) + (rules if facts == "same" else facts))
    once = applied(rules)
    assert once == load(tmp_path / "p.lp") != load("ecoli_glycolysis")
    assert apply_rules(once, RuleFile("mine.lp", rules)) == once


def test_a_rule_replaces_a_constant_and_a_direction():
    reaction = applied('km("PGI","g6p","9"). irreversible("PGI").').get_reaction("PGI")
    assert dict(reaction.km)["g6p"] == 9 and "g6p" not in dict(reaction.km_levels) and not reaction.reversible


@pytest.mark.parametrize(
    "rules, note",
    [
        ('activator("PGII","atp").', 'mine.lp:1: activator("PGII","atp") has no effect. No reaction "PGII"'),
        ('\nreversible("PGI").', 'mine.lp:2: reversible("PGI") has no effect, as ecoli_glycolysis already says so'),
        ('fixed(S) :- substrate("PGI",S,5).', "nothing in ecoli_glycolysis meets its conditions"),
        ('km("PGI","pyr","1").', '"pyr" takes no part in "PGI"'),
        ('slows("PGI","atp").', "the wrong way round"),
        ('reaction("NEW").', "has no substrate or product"),
    ],
)
def test_a_rule_with_no_effect_is_reported(rules, note):
    assert any(note in each for each in applied(rules).notes)


@pytest.mark.parametrize("rules", ["n(0). n(X+1) :- n(X). :- n(-1).", "n(T) :- step(T). n(f(X)) :- n(X). :- n(-1)."])
def test_a_rule_that_grounds_for_ever_is_refused_by_name(rules, monkeypatch):
    monkeypatch.setattr(grounding, "_SPARE_RULES", 20_000)
    with pytest.raises(LimitError, match="Most are about n/1"):
        abduce(load("ecoli_glycolysis"), encoding=RuleFile("mine.lp", rules))


def test_long_grounding_says_so_and_has_a_default_limit(monkeypatch, caplog):
    monkeypatch.setattr(grounding, "DEFAULT_SECONDS", 0.15)
    monkeypatch.setattr(grounding, "_FIRST_WORD", 0.01)
    with caplog.at_level(logging.WARNING), pytest.raises(LimitError, match=r"took over 0.15 s"):
        applied("n(1..170). :- n(A), n(B), n(C), A+B+C < 0.")
    assert "Grounding the rules" in caplog.text


def test_rules_read_and_state_genes_and_bounds():
    pathway = applied('enzyme("PFK",1,"pfkA"). bounds("PK",0,0). inhibitor(R,"nad") :- enzyme(R,_,"pfkA").')
    assert pathway.reactions_of["pfkA"] == ("PFK",) and "nad" in pathway.get_reaction("PFK").inhibitors
    assert pathway.get_reaction("PK").off
    assert "g6p" in applied('activator("Pyruvate kinase","Glucose 6-phosphate").').get_reaction("PK").activators


def test_a_comment_ends_at_any_line_end(tmp_path):
    (tmp_path / "mac.lp").write_bytes(b'% A claim.\ractivator("PK","g6p").\r')
    assert "g6p" in apply_rules("ecoli_glycolysis", tmp_path / "mac.lp").get_reaction("PK").activators


def test_rules_that_build_on_the_default_encoding_serve_every_analysis():
    laid = applied('inhibitor(R,"amp") :- makes(R,"g1p").\n:- change("dhap",D,1), D < 0.')
    assert "amp" in laid.get_reaction("PGM").inhibitors
    assert any(note.startswith("Rules about levels") and note.endswith("mine.lp:2.") for note in laid.notes)
