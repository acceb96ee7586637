"""A finding claims no more than the result holds."""

import pytest

import symbio
from symbio.presentation import names_for, present
from symbio.presentation.knowledge import changes


def said(result):
    blocks = list(present(result, names_for(result)))
    return blocks[0].text, " ".join(line for block in blocks for line in getattr(block, "lines", ()))


@pytest.fixture(scope="module")
def mutants(tmp_path_factory):
    table = tmp_path_factory.mktemp("findings") / "mutants.csv"
    table.write_text("metabolite,WT,pfk,<b>zwf\nG6P/F6P,1,4,1.5\nFBP,2,<LOD,2\nPEP,0.5,0.2,0.5\npyruvate,1,0.6,1\n")
    return symbio.abduce("ecoli_glycolysis", table)


def test_the_finding_names_its_condition(mutants):
    assert said(mutants)[0].startswith('This is for "pfk", one of 2 conditions. Not measured alone')


def test_an_assumption_is_explained_as_one(mutants):
    assert said(symbio.explain(mutants, "amp")) == ("AMP is assumed and not inferred, as no reaction changes it.", "")


def test_a_value_below_detection_is_given_no_size(mutants):
    assert said(symbio.explain(mutants, "fdp"))[0].endswith("fell below detection (measured).")
    assert "bisphosphate fell below detection (measured), so" in said(symbio.explain(mutants, "dhap"))[1]


def test_a_member_of_a_pool_says_so(mutants):
    assert 'measured only as part of "G6P/F6P"' in said(symbio.explain(mutants, "g6p"))[1]


def test_a_toss_up_is_not_called_a_change(mutants):
    unsure = next(m for m in mutants.marginals if m.status == "uncertain" and 0.2 < m.p_up < 0.5 > m.p_down > 0.3)
    assert "either way" in said(symbio.explain(mutants, unsure.species))[0]


def test_a_notebook_shows_the_finding_first_and_text_stays_text(mutants):
    page = mutants._repr_html_()
    assert page.startswith("<p><strong>This is for")
    assert "<table>" in page and "&lt;b&gt;zwf" in page and "<b>" not in page


def test_a_simulation_that_disagrees_comes_first():
    checked = symbio.check_perturbation(symbio.perturb("bove_example", "R3"))
    assert said(checked)[0].startswith("With R3 ×2, by the model's own kinetics nothing would move.")


@pytest.mark.parametrize(("g6p", "surprising"), [(1.15, False), (3, True)])
def test_staying_put_is_a_surprise_only_beside_a_clear_change(g6p, surprising):
    result = symbio.abduce("ecoli_glycolysis", {"g6p": g6p, "g1p": 1.0, "pep": 1.0, "pyr": 1.0})
    assert any(each.species == "g1p" for each in result.surprises) == surprising


def test_a_short_experiment_is_not_carried_on_to_the_times_of_a_long_one(tmp_path):
    rows = [("short", time) for time in (0, 10, 20)] + [("long", time) for time in (0, 3600, 7200)]
    lines = [f"{name},{time},{1 + 3 * bool(time)},{1 + 2 * bool(time)},{1 - 0.6 * bool(time)}" for name, time in rows]
    (tmp_path / "both.csv").write_text("\n".join(["condition,time (s),G6P,FBP,PEP", *lines]))
    result = symbio.abduce("ecoli_glycolysis", tmp_path / "both.csv", experiment="short")
    assert {each.status for each in result.marginals if each.time > 20} <= {"unconstrained", "assumed"}
    assert "3600 s" not in result._repr_html_() and "20 s" in result._repr_html_()
    assert "Fructose 1,6-bisphosphate" not in said(result)[0]
    symbio.write_report(result, tmp_path / "short.html")
    assert {each["time"] for each in symbio.suggest_measurement(result.problem).rows()} <= {10, 20}


def test_suggest_refuses_a_target_that_is_measured(mutants):
    with pytest.raises(symbio.InputError, match="measured already"):
        symbio.suggest_measurement(mutants.problem, about=["PEP"])


def test_a_knowledge_base_names_its_metabolites(tmp_path):
    kb = symbio.KnowledgeBase(tmp_path / "kb")
    started = kb.init("ecoli_glycolysis")
    _, table = changes(started, names_for(started))
    assert ("fdp=0@1", "Fructose 1,6-bisphosphate") in {row[2:4] for row in table.rows}
    assert "<td>fdp=0@1</td><td>Fructose 1,6-bisphosphate</td>" in kb.status()._repr_html_()
