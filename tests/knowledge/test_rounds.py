"""What is accepted, what is withdrawn, and that undo restores each earlier state."""

import io
import json
import random
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from symbio.abduction import abduce, solve
from symbio.abduction.wording import level_atom, level_in
from symbio.cli.main import main
from symbio.errors import ContradictionError, InputError, SymbioError
from symbio.knowledge import Fact, KnowledgeBase, Settings
from symbio.knowledge.facts import parse_atom
from symbio.knowledge.review import _alone
from symbio.knowledge.revision import Revision
from symbio.knowledge.storage import Folder
from symbio.measurements import read_measurements
from symbio.pathway import Pathway, Reaction, Species, load

PULSE = "ecoli_glycolysis/pulse.csv"


def pathway_of(km_levels, observed):
    links = [Reaction(s + p, ((s, 1),), ((p, 1),), km_levels=((s, km),)) for (s, p), km in km_levels.items()]
    species = tuple(map(Species, sorted({*"".join(km_levels)})))
    return Pathway("toy", species, tuple(links), observed, encoding="michaelis_menten")


def chain(*observed):
    """a -> b -> c, and x -> y apart from them. At Km 1, a substrate at level 1 keeps its product where it is."""
    return pathway_of({"ab": 1, "bc": 1, "xy": 1}, observed)


def held(kb, origin="abduced"):
    return {"{}={}@{}".format(*level_in(fact.atom)) for fact in kb.status().facts if fact.origin == origin}


def table(folder, name, text):
    (folder / name).write_text(text)
    return read_measurements(folder / name)


@pytest.fixture
def kb(tmp_path):
    return KnowledgeBase(tmp_path / "kb")


@pytest.fixture
def enhanced(kb):
    kb.init(chain(("b", 2, 1), ("y", 0, 1)))
    kb.enhance()
    assert held(kb) == {"a=1@0", "b=2@0", "x=1@0", "y=0@0"}
    return kb


def test_enhance_accepts_the_best_hypothesis_and_no_guess_vouches_for_itself(kb):
    plain = abduce(load("ecoli_glycolysis"))
    kb.init("ecoli_glycolysis")
    assert kb.abduce().marginals == plain.marginals
    assert set(kb.enhance(dry_run=True).atoms("added")) >= set(plain.hypotheses[0].atoms) and not held(kb)
    accepted = kb.enhance().atoms("added")
    assert set(accepted) >= set(plain.hypotheses[0].atoms)
    after, chance = kb.abduce(), {(m.species, m.step): m.probabilities for m in plain.marginals}
    assert not {atom for hypothesis in after.hypotheses for atom in hypothesis.atoms} & set(accepted)
    assert after.fit.parameters == plain.fit.parameters
    for row in (row for row in kb.status().rows() if row["origin"] == "abduced"):
        expected = pytest.approx(chance[row["species"], row["step"]][row["level"]], abs=1e-5)
        assert row["probability"] == expected and row["probability_now"] == expected
        assert "explains" in row["support"] and "michaelis_menten.lp:" in row["support"]
    assert not kb.enhance().entries


def test_min_probability_holds_for_each_guess(kb):
    kb.init("ecoli_glycolysis")
    sure = [change.probability for change in kb.enhance(min_probability=0.9).changes]
    rest = [change.probability for change in kb.enhance().changes]
    assert min(sure) >= 0.9 > max(rest)


def test_asking_offers_hypotheses_in_order_and_replays(kb, cli, monkeypatch):
    kb.init("ecoli_glycolysis")
    second = kb.abduce().hypotheses[1].atoms
    monkeypatch.setattr("sys.stdin", io.StringIO("maybe\nn\ny\n"))
    answer = cli("kb", "enhance", kb.path, "--ask", "--json").json
    assert {change["atom"] for change in answer["rounds"][0]["changes"]} == set(second)
    assert kb.replay().reproduced


@pytest.fixture
def forked(kb):
    """A high a, which fills both p and q, is accepted to explain p."""
    kb.init(pathway_of({"ap": 0, "aq": 0, "bp": 1, "xy": 1}, (("p", 2, 1), ("y", 0, 1))))
    kb.enhance(ask=lambda proposal: {'conc("a",2,0)', 'conc("p",1,0)'} <= {str(f.atom) for f in proposal.facts})
    assert held(kb) == {"a=2@0", "p=1@0", "x=1@0", "y=0@0"}
    return kb


def test_a_measurement_withdraws_the_guess_and_what_depended_on_it_and_no_more(forked):
    reasons = {change.atom: change.reason for change in forked.add(measured=["a=1@0"]).changes}
    assert reasons['conc("a",2,0)'] == "a=1 at step 0 is measured"
    assert held(forked) == {"x=1@0", "y=0@0"} and 'conc("p",1,0)' in reasons


def test_an_observation_is_never_set_aside_in_favour_of_a_guess(forked):
    reasons = {change.atom: change.reason for change in forked.add(measured=["q=0@1"]).changes}
    assert reasons['conc("a",2,0)'].startswith("it conflicts with the measured q=0 at step 1")
    assert held(forked) == {"x=1@0", "y=0@0"} and not forked.abduce().unexplained


def test_a_measurement_that_other_measurements_outvote_still_withdraws_the_guess(kb):
    kb.init(pathway_of({"ap": 0, "aq": 0, "ar": 0}, (("p", 2, 1), ("q", 2, 1), ("p", 0, 0), ("q", 0, 0))))
    kb.enhance()
    assert kb.add(measured=["r=0@1"]).atoms("withdrawn") == ['conc("a",2,0)']
    assert [each.species for each in kb.abduce().unexplained] == ["r"]


def test_a_retracted_guess_takes_with_it_the_guess_that_needed_it(forked):
    (_, follower) = forked.retract("a=2@0").changes
    assert follower.reason == "it depended on a=2 at step 0" and held(forked) == {"x=1@0", "y=0@0"}


def test_a_measurement_that_agrees_confirms(enhanced):
    assert enhanced.add(measured=["a=1@0"]).atoms("confirmed") == ['conc("a",1,0)']
    assert held(enhanced) == {"b=2@0", "x=1@0", "y=0@0"}


def test_retracting_a_measurement_withdraws_the_guesses_that_explained_it(enhanced):
    enhanced.retract("b@1")
    assert held(enhanced) == {"x=1@0", "y=0@0"}


def test_an_edited_rule_withdraws_guesses_for_readers_at_once_and_is_recorded_by_the_next_writer(enhanced):
    rules = enhanced.path / "rules" / "michaelis_menten.lp"
    text = rules.read_text()
    rules.write_text(text + ':- conc("a",1,0).\n')
    assert held(enhanced) == {"x=1@0", "y=0@0"}
    assert any("a=1@0 is withdrawn" in note for note in enhanced.abduce().notes)
    assert enhanced.diff().files["rules/michaelis_menten.lp"][-1] == '+:- conc("a",1,0).'
    (entry,) = enhanced.enhance().entries
    assert entry.command == "edit" and f"michaelis_menten.lp:{text.count(chr(10)) + 1}" in entry.changes[0].reason
    enhanced.undo()
    assert rules.read_text() == text and len(held(enhanced)) == 4 and enhanced.replay().reproduced


def test_assumptions_outrank_guesses_and_yield_to_measurements(forked):
    assert 'conc("a",2,0)' in forked.add(assumed=["a=1@0"]).atoms("withdrawn")
    assert forked.add(measured=["q=0@1"]).atoms("withdrawn") == ['conc("a",1,0)']
    before = forked.status().facts
    with pytest.raises(
        ContradictionError,
        match=r"(?s)accepted +a=2 at step 0\s+measured +q=0 at step 1.*withdraw the accepted atom a=2",
    ):
        forked.add(assumed=["a=2@0"])
    with pytest.raises(ContradictionError, match="replace=True"):
        forked.add(measured=["p=0@1"])
    assert forked.status().facts == before


def test_values_go_on_the_levels_of_a_pathway_without_times_only_when_their_steps_are_clear(kb, tmp_path):
    kb.init("ecoli_glycolysis")
    kb.add(data=table(tmp_path, "a.csv", "time,AMP (uM)\n0,955\n40,2500\n"))
    assert held(kb, "measured") >= {"amp=1@0", "amp=2@1", "g6p=2@1"}
    with pytest.raises(InputError, match="replace=True"):
        kb.add(data=read_measurements(PULSE))
    kb.add(data=read_measurements(PULSE), replace=True)
    assert len(held(kb, "measured")) == 54 and kb.replay().reproduced


def test_new_data_cannot_shift_what_a_fact_means(kb, tmp_path):
    def meanings():
        return {(row["species"], row["meaning"]) for row in kb.status().rows() if row["origin"] != "measured"}

    kb.init("ecoli_glycolysis", data=read_measurements(PULSE), encoding="michaelis_menten", assumed=["amp=1@3"])
    scale, before = kb.status().state.scale, meanings()
    added = kb.add(data=table(tmp_path, "a.csv", "time (min),e4p (mM)\n0,900\n0.05,950\n"))
    now = kb.status().state.scale
    assert now.levels == scale.levels and now.steps.times == (0, 1, 3, 5, 15, 30, 60)
    assert meanings() == before and held(kb, "assumed") == {"amp=1@4"} and len(added.changes) == 2
    assert not kb.add(data=read_measurements(PULSE)).entries
    assert 'conc("amp",1,4)' in kb.add(rescale=True).atoms("withdrawn")
    kb.retract("e4p")
    assert "e4p" not in (kb.path / "measurements.csv").read_text() and kb.replay().reproduced


def test_pooled_time_steps_stay_when_a_species_is_added(kb, tmp_path):
    def course(name, jump):
        return table(
            tmp_path, "a.csv", f"time,{name} (mM)\n" + "".join(f"{t},{1 + 9 * (t > jump)}\n" for t in range(30))
        )

    kb.init(chain(), data=course("b", 11), encoding="michaelis_menten", settings=Settings(steps=3))
    steps = kb.status().state.scale.steps
    kb.add(data=course("y", 22))
    assert kb.status().state.scale.steps == steps


def test_noisy_rules_accept_only_sure_levels_and_give_them_up_to_measurements(kb, tmp_path):
    data, options = read_measurements(PULSE), {"stimulus": "glucose", "steps": 3}
    plain = abduce(load("ecoli_glycolysis"), data, **options)
    kb.init("ecoli_glycolysis", data=data, settings=Settings(**options))
    assert kb.abduce().marginals == plain.marginals
    assert set(kb.enhance(mechanisms=False).atoms("added")) == set(map(str, plain.enhancement.symbols)) != set()
    guess = next(row for row in kb.status().rows() if row["origin"] == "abduced" and row["step"] == 1)
    value = 0.001 if guess["level"] else 100
    text = f"time (s),{guess['species']} (mM)\n0,1\n{plain.problem.times[1]},{value}\n"
    assert guess["atom"] in kb.add(data=table(tmp_path, "a.csv", text)).atoms("withdrawn")
    assert kb.replay().reproduced


def test_a_guess_that_has_become_unlikely_is_withdrawn(kb, tmp_path):
    rules = 'noisy. abducible(conc(S,L,0),S,L) :- species(S), level(L). prior("a",0,98). prior("x",0,98).'
    (tmp_path / "a.lp").write_text(rules)
    (tmp_path / "b.lp").write_text('prior("a",1,400). prior("x",1,20).')
    kb.init(chain(("b", 2, 1)), encoding=tmp_path / "a.lp")
    kb.enhance()
    (change,) = kb.add(encoding=tmp_path / "b.lp").changes
    assert change.reason == "its probability fell from 98% to 20%" and held(kb) == {"x=0@0"}


def test_awkward_names_survive(kb, tmp_path):
    names = ('=5"-end', "α, β", "'x")
    pathway = Pathway("odd\nname", tuple(map(Species, names)), (Reaction("r%", ((names[0], 1),), ((names[1], 1),)),))
    rows = "".join(f"{t},{name},{t + 1}\n" for name in ('"=5""-end"', '"α, β"', "'x") for t in range(3))
    kb.init(pathway, data=table(tmp_path, "a.csv", "time,metabolite,value\n" + rows), note='a "note" %*')
    assert {row["species"] for row in kb.status().rows()} == set(names) and not kb.status().edited
    assert ",=" not in (kb.path / "measurements.csv").read_text().replace('"', "")


def test_abduce_tries_data_and_rules_without_storing_them_and_refuses_other_settings(enhanced, cli, tmp_path):
    (tmp_path / "x.lp").write_text(':- conc("a",1,0).')
    answer = cli("abduce", "--kb", enhanced.path, "--encoding", tmp_path / "x.lp", "--json").json
    assert any("a=1@0 is withdrawn" in note for note in answer["notes"]) and len(held(enhanced)) == 4
    assert str(enhanced.path / "facts.lp") in answer["provenance"]["inputs"]
    assert cli("abduce", "--kb", enhanced.path, "--levels", 5).status == 2
    assert cli("abduce", "--kb", enhanced.path, "--pathway", "ecoli_glycolysis").status == 2
    assert "kb init" in cli("abduce", "--kb", tmp_path).err


FACTS = st.builds("{}={}@{}".format, st.sampled_from("abcxy"), st.integers(0, 2), st.integers(0, 1))


class Undo(RuleBasedStateMachine):
    """The model is a stack of the folder's bytes: each command that does something pushes, and undo pops."""

    def __init__(self):
        super().__init__()
        self.kb = KnowledgeBase(Path(tempfile.mkdtemp()))
        self.kb.init(chain(("b", 2, 1), ("y", 0, 1)))
        self.stack = [self.look()]

    def look(self):
        files = {name: (self.kb.path / name).read_bytes() for name in Folder(self.kb.path).read().files}
        return files, self.kb.status().to_dict()

    def do(self, command, *facts, **options):
        try:
            changed = command(*facts, **options).entries
        except SymbioError:
            changed = False
        if changed:
            self.stack.append(self.look())

    @rule(fact=FACTS, origin=st.sampled_from(["measured", "assumed"]), replace=st.booleans())
    def add(self, fact, origin, replace):
        self.do(self.kb.add, replace=replace, **{origin: [fact]})

    @rule(least=st.sampled_from([None, 0.9]))
    def enhance(self, least):
        self.do(self.kb.enhance, min_probability=least)

    @rule(species=st.sampled_from("abxy"))
    def retract(self, species):
        self.do(self.kb.retract, species)

    @rule(species=st.sampled_from("ax"), level=st.integers(0, 2))
    def edit(self, species, level):
        with (self.kb.path / "rules" / f"no_{species}.lp").open("a") as stream:
            stream.write(f':- conc("{species}",{level},0).\n')
        try:
            self.kb.add()
            self.stack.append(self.look())
        except ContradictionError:
            self.kb.undo()

    @rule()
    def undo(self):
        if len(self.stack) == 1:
            with pytest.raises(InputError, match="nothing to undo"):
                self.kb.undo()
        else:
            self.kb.undo()
            self.stack.pop()

    @invariant()
    def is_the_top_of_the_stack(self):
        assert self.look() == self.stack[-1]

    def teardown(self):
        assert self.kb.replay().reproduced
        while len(self.stack) > 1:
            self.undo()
            self.is_the_top_of_the_stack()
        shutil.rmtree(self.kb.path)


TestUndo = Undo.TestCase
TestUndo.settings = settings(max_examples=6, stateful_step_count=12)


@pytest.fixture
def without_forecast(monkeypatch):
    @contextmanager
    def forbidding():
        with monkeypatch.context() as patch:
            patch.setattr("symbio.abduction.forecasting.with_forecasts", None)
            yield

    return forbidding


@pytest.mark.parametrize("scale", ["relative", "absolute"])
def test_assumptions_hold_without_a_forecast_exactly_where_the_whole_problem_allows_them(kb, scale):
    kb.init("ecoli_glycolysis", data=read_measurements(PULSE), settings=Settings(scale=scale, steps=3))
    whole, sketch, draw = kb.abduce(top=0), kb.status().state.problem(forecast=False), random.Random(0)
    hidden, verdicts = sorted(whole.problem.pathway.species_index.keys() - whole.problem.measured), set()
    for species in hidden[::2]:
        for steps in ((0,), (1,), (0, 2)):
            atoms = [level_atom(species, draw.randrange(sketch.level_count), step) for step in steps]
            alone = solve(_alone(sketch, [Fact(atom, "assumed") for atom in atoms]), top=0, parameters={})
            verdicts.add(possible := alone.allows(atoms))
            assert possible == whole.allows(atoms)
    assert verdicts == {True, False}


def test_guesses_keep_their_probabilities_on_record_until_something_bears_on_them(kb, tmp_path, without_forecast):
    def now():
        return {row["atom"]: row["probability_now"] for row in kb.status().rows() if row["origin"] == "abduced"}

    kb.init("ecoli_glycolysis", data=read_measurements(PULSE), settings=Settings(stimulus="glucose", steps=3))
    kb.enhance(mechanisms=False, min_probability=0.6)
    accepted = now()
    kb.add(data=table(tmp_path, "a.csv", "time (s),pep (mM)\n0,2.7\n60,1\n"))
    solved = Revision(kb.status().state).chances
    with without_forecast():
        first, *_ = moved = now()
        assert moved == pytest.approx({str(atom): solved[atom] for atom in map(parse_atom, moved)}, abs=1e-5)
        assert any(abs(moved[atom] - accepted[atom]) > 1e-3 for atom in moved)
        kb.retract(first)
        assert now() == {atom: chance for atom, chance in moved.items() if atom != first}
        kb.undo()
        assert now() == moved
    entry = kb.path / "journal/0003/entry.json"
    entry.write_text(json.dumps({**json.loads(entry.read_text()), "forecast": "another", "chances": {first: 0.01}}))
    assert now() == moved


def test_an_assumed_level_goes_with_the_reaction_that_added_its_species(kb):
    kb.init("ecoli_glycolysis", data=read_measurements(PULSE), settings=Settings(steps=2))
    kb.add(assumed=['species("x"). reaction("X"). substrate("X","pep",1). product("X","x",1).'])
    kb.add(assumed=["x=1@1"])
    assert kb.retract('reaction("X")').atoms("withdrawn") == ['conc("x",1,1)']


def test_files_that_come_without_a_journal_are_reviewed(kb):
    kb.init("ecoli_glycolysis", data=read_measurements(PULSE), settings=Settings(steps=2))
    shutil.rmtree(kb.path / "journal")
    with (kb.path / "facts.lp").open("a") as facts:
        facts.write('assumed(conc("dhap",0,1)).\nassumed(conc("dhap",1,1)).\n')
    assert len(held(kb, "assumed")) == 1


def test_an_assumption_in_a_large_pathway_takes_no_forecast_and_says_so(kb, without_forecast, monkeypatch):
    kb.init("ecoli_glycolysis", data=read_measurements(PULSE), settings=Settings(scale="relative", steps=3))
    assert 0 < kb.add(assumed=["dhap=0@1"], dry_run=True).changes[0].probability < 0.2
    monkeypatch.setattr("symbio.knowledge.review._LARGE", 5)
    with without_forecast():
        added = kb.add(assumed=["dhap=0@1"])
        assert added.changes[0].probability is None and any("not worked out" in note for note in added.notes)
        assert kb.add(assumed=["dhap=6@1"]).atoms("withdrawn") == ['conc("dhap",0,1)']
        with pytest.raises(InputError, match="no abducible"):
            kb.add(assumed=["e4p=6@0"])
        with pytest.raises(ContradictionError, match="e4p=0, e4p=1 at step 1"):
            kb.add(assumed=["e4p=0@1", "e4p=1@1"])


@pytest.mark.parametrize(
    "text",
    [
        "metabolite,fold change\nG6P/F6P,3\nglucose,4\nFBP,0.3\nPEP,0.4\n",
        "metabolite,time (s),mean,sd,n\nG6P,0,1,0.2,3\nG6P,10,3,1.5,9\nPEP,0,2,0.2,3\nPEP,10,<0.2,,3\n"
        "FBP,0,0.3,0.1,3\nFBP,10,2,1,6\n",
    ],
    ids=["a pool and a whole-cell value", "counts and a detection limit"],
)
def test_a_knowledge_base_answers_as_abduce_does(kb, tmp_path, text):
    (tmp_path / "upper.txt").write_text(
        "-> glc_e\nglc_e -> glc_c\nglc_c -> g6p_c\ng6p_c <-> f6p_c\nf6p_c -> fdp_c\nfdp_c -> pep_c\npep_c ->\n"
    )
    (tmp_path / "data.csv").write_text(text)
    kb.init(tmp_path / "upper.txt", data=tmp_path / "data.csv")
    direct, stored = abduce(tmp_path / "upper.txt", tmp_path / "data.csv"), kb.abduce()
    assert stored.problem.assumed == direct.problem.assumed
    assert [each.fold for each in stored.marginals] == pytest.approx([each.fold for each in direct.marginals])
    assert not any(each.differences for each in kb.replay().rounds)


def test_conditions_are_named_and_have_no_time(kb, tmp_path):
    kb.init("ecoli_glycolysis", data=table(tmp_path, "two.csv", "metabolite,WT,KO\nG6P,1,4\nPEP,1,0.5\nFBP,1,2\n"))
    assert {row["meaning"].rpartition(" in ")[2] for row in kb.status().rows()} == {"the reference", "KO"}


def test_another_condition_is_answered_without_the_stored_levels(kb, tmp_path):
    data = table(tmp_path, "three.csv", "metabolite,WT,a,b\nG6P,1,4,0.3\nPEP,1,0.5,2\nFBP,1,2,1\n")
    kb.init("ecoli_glycolysis", data=data, assumed=["g1p=6@1"])
    stored, direct = kb.abduce(experiment="b"), abduce("ecoli_glycolysis", data, experiment="b")
    assert [each.fold for each in stored.marginals] == pytest.approx([each.fold for each in direct.marginals])
    assert any('are of "a"' in note for note in stored.notes)


def test_its_mechanisms_reach_perturb(kb, tmp_path, capsys):
    kb.init("ecoli_glycolysis", encoding="kinetic", assumed=['inhibitor("PGM","pyr")'])
    (tmp_path / "rule.lp").write_text('inhibitor("PGM","pyr").')

    def effects(*source):
        assert main(["perturb", *map(str, source), "--reaction", "PDH", "--json"]) == 0
        return json.loads(capsys.readouterr().out)["effects"]

    as_rule = effects("--pathway", "ecoli_glycolysis", "--encoding", tmp_path / "rule.lp")
    assert effects("--kb", kb.path) == as_rule != effects("--pathway", "ecoli_glycolysis")


def test_a_rule_of_the_released_encoding_is_not_taken_for_the_users(tmp_path):
    former = "saturated(R,X) :- km_level(R,X,K), conc(X,L,0), L >= K+2.\n"
    (tmp_path / "former.lp").write_text(former)
    (tmp_path / "edited.lp").write_text(former.replace("2", "3"))
    for name, reported in (("former.lp", False), ("edited.lp", True)):
        notes = abduce("ecoli_glycolysis", {"g6p": 2, "pep": 0.5}, encoding=["kinetic", tmp_path / name]).notes
        assert any("has no effect" in note for note in notes) == reported


def test_a_pool_alone_can_be_added_to_other_data(kb):
    kb.init("ecoli_glycolysis", data={"PEP": 0.5, "FBP": 2})
    kb.add(data={"G6P/F6P": 3})
    assert kb.abduce().problem.pooled == {"g6p", "f6p"}


def test_a_rule_stays_while_a_species_that_it_adds_is_measured(kb, tmp_path):
    (tmp_path / "side.lp").write_text('species("x"). reaction("X"). substrate("X","g6p",1). product("X","x",1).')
    kb.init("ecoli_glycolysis", data={"G6P": 2, "PEP": 0.5, "x": 5}, encoding=tmp_path / "side.lp")
    with pytest.raises(InputError, match='take "x" out of the pathway'):
        kb.retract(encoding=["side"])
    kb.retract("x", encoding=["side"])
    assert kb.status().state.measured_species == {"g6p", "pep"}
