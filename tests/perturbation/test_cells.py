"""The method for living cells, on E. coli's core model and on measured knock-downs."""

import gzip
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

import symbio
from symbio.perturbation import diagnose, perturb
from symbio.perturbation.cell.causes import panels
from symbio.perturbation.cell.effects import cell_weights
from symbio.perturbation.cell.network import Cell
from symbio.perturbation.cell.responses import responses
from symbio.perturbation.cell.routes import WAYS, Routes
from symbio.perturbation.samples import standardised

SYMBOLS = {"b2029": "gnd", "b0720": "gltA", "b3916": "pfkA", "b1723": "pfkB", "b1136": "icd", "b2779": "eno"}
SYMBOLS |= {"b1779": "gapA"}
QUIET = {"g6p": 1.1, "f6p": 0.95, "pep": 1.05, "pyr": 0.9, "akg": 1.0, "mal__L": 1.1, "r5p": 0.92, "fdp": 1.02}


@pytest.fixture(scope="module")
def core(public):
    pathway = symbio.load(public / "genome_scale/e_coli_core.xml")
    return replace(pathway, genes=tuple(replace(one, name=SYMBOLS.get(one.label, "")) for one in pathway.genes))


def effects(result):
    return {effect.species.removeprefix("M_"): effect for effect in result.effects}


def test_a_knock_down_backs_up_its_substrate_and_a_gain_lowers_it(core):
    result = perturb(core, genes={"gnd": 0.1}, threshold=2)
    found, gained = effects(result), effects(perturb(core, genes={"gnd": 10}, threshold=2))
    assert result.method == "cell"
    assert max(found, key=lambda key: found[key].p_up) == "6pgc_c"
    assert found["6pgc_c"].estimate > 1.5
    assert gained["6pgc_c"].estimate < 1


def test_a_knock_out_lowers_its_own_product(core):
    found = effects(perturb(core, genes="gltA", fold=0))
    assert (found["cit_c"].verdict, found["acon_C_c"].verdict) == ("down", "down")


def test_losing_both_isozymes_does_more_than_losing_one(core):
    one = effects(perturb(core, genes="pfkA", fold=0.1))["f6p_c"]
    both = effects(perturb(core, genes=["pfkA", "pfkB"], fold=0.1, together=True))["f6p_c"]
    assert both.estimate > 1.5 * one.estimate


def test_changes_by_different_folds_each_show(core):
    found = effects(perturb(core, genes={"gnd": 0.05, "gltA": 0}, together=True))
    assert (found["6pgc_c"].verdict, found["cit_c"].verdict) == ("up", "down")


def test_the_medium_decides_which_side_backs_up(core):
    def lean(**setting):
        found = effects(perturb(core, genes="eno", fold=0.1, threshold=2, **setting))
        return found["2pg_c"].p_up - found["pep_c"].p_up

    assert lean() > 0 > lean(medium={"acetate": 10})


def test_a_regulator_given_as_a_rule_carries_the_effect_on(core, tmp_path):
    (tmp_path / "rule.lp").write_text('inhibitor("ICDHyr","6pgc").')
    plain, ruled = (effects(perturb(core, genes="gnd", fold=0.1, encoding=one)) for one in (None, tmp_path / "rule.lp"))
    assert ruled["icit_c"].p_up > plain["icit_c"].p_up + 0.1


def test_seed_order_and_writing_hardly_matter(core):
    turned = tuple(one.turned() if one.reversible else one for one in core.reactions[::-1])
    other = replace(core, species=core.species[::-1], reactions=turned)
    first = perturb(core, genes=["eno", "icd"], fold=0.1).probabilities
    assert perturb(other, genes=["eno", "icd"], fold=0.1).probabilities[:, ::-1] == pytest.approx(first, abs=1e-4)
    assert np.abs(perturb(core, genes=["eno", "icd"], fold=0.1, seed=1).probabilities - first).max() < 0.05


def test_measurements_are_set_beside_the_prediction_and_scored(core):
    data = QUIET | {"6pgc": 20, "pep": 3, "akg": 0.3}
    checked = symbio.check_perturbation(perturb(core, genes="gnd", fold=0.1, threshold=2), data)
    frame = checked.to_frame().dropna(subset="measured")
    assert (frame.low <= frame.estimate).all() and (frame.estimate <= frame.high).all()
    rose = frame.measured > 2
    assert (checked.score.compared, checked.score.moved) == (9, 3)
    assert checked.score.auroc_up == mannwhitneyu(frame.p_up[rose], frame.p_up[~rose]).statistic / (2 * 7)


def test_the_gene_is_found_and_its_substrate_is_the_evidence(core):
    result = diagnose(core, QUIET | {"6pgc": 20})
    best = result.genes[0]
    assert (best.gene, best.direction, best.reactions) == ("gnd", "down", ("R_GND",))
    assert (best.supporting[0].species, best.supporting[0].place) == ("M_6pgc_c", "upstream")
    assert result.candidates[0].reaction == "R_GND"
    assert len(result.genes) == len({gene.label for gene in core.genes})
    assert sum(one.probability for one in result.genes) + result.p_nothing + result.p_other == pytest.approx(1)


def test_no_change_and_no_single_cause_are_outcomes(core):
    assert diagnose(core, QUIET).p_nothing > 0.8
    alone = replace(core, reactions=tuple(replace(r, enzymes=()) if "GND" in r.id else r for r in core.reactions))
    assert diagnose(alone, QUIET | {"6pgc": 20}).p_other > 2 * diagnose(core, QUIET | {"6pgc": 20}).p_other


def test_a_list_of_hits_is_enough(core):
    assert diagnose(core, {"6pgc", "6pgl"}).genes[0].gene == "gnd"


def test_a_lone_hit_is_trusted_less_than_two_that_agree(core):
    lone, agreeing, apart = (diagnose(core, hits).p_other for hits in ({"6pgc"}, {"6pgc", "6pgl"}, {"6pgc", "glx"}))
    assert agreeing < 0.5 < min(lone, apart)


def test_a_profile_with_its_names_shuffled_is_put_down_to_no_one_gene(core):
    profile, random = QUIET | {"6pgc": 20, "6pgl": 6, "ru5p__D": 0.3, "cit": 1.0}, np.random.default_rng(0)
    shuffles = {f"shuffle {number}": random.permutation(list(profile.values())) for number in range(12)}
    table = pd.DataFrame({"metabolite": list(profile), "real": list(profile.values())} | shuffles)
    table = table.melt("metabolite", var_name="strain", value_name="fold change")
    doubts = {name: one.p_other for name, one in diagnose(core, table, background=False).samples.items()}
    assert doubts.pop("real") < 0.2
    assert np.mean(list(doubts.values())) > 0.45


def test_evidence_is_what_a_cause_loses_without_that_measurement(core):
    cell = Cell(core)
    shares = cell.shares({key: 1} for key in core.reaction_index)
    measured = list(np.arange(cell.size)[:, None])
    (panel,) = panels(cell, shares, measured, cell_weights(), responses(cell, shares), [slice(None)])
    logs = np.random.default_rng(0).normal(0, 0.1, cell.size)
    logs[[3, 7]] = 2
    (sample,), causes = standardised(logs[:, None]), np.arange(cell.count)
    lost, _, _ = panel.evidence(sample, causes)
    for row in (0, 5, 20):
        kept = np.arange(cell.size) != row
        without = replace(sample, logs=sample.logs * kept, surprises=sample.surprises * kept, present=kept)
        assert lost[row] == pytest.approx((panel.scores([sample]) - panel.scores([without]))[0], abs=1e-3)


def test_only_routes_within_the_limit_are_stored_and_a_pool_takes_its_nearest(core):
    cell = Cell(core)
    routes = Routes(cell, cell.shares({key: 1} for key in core.reaction_index), cell_weights())
    pools, forwards = [np.array([3]), np.array([7, 20, 31]), np.array([5])], routes.from_causes(np.arange(cell.count))
    for way in WAYS:
        nearest, stored = np.array([forwards[:, pool, way].min(1) for pool in pools]), routes.to_pools(pools, way, 4)
        assert 0 < stored.nnz == (nearest <= 4).sum() < nearest.size
        assert stored.toarray() == pytest.approx(nearest * (nearest <= 4))


def test_a_few_compounds_respond_as_they_do_among_all(core):
    cell, wanted = Cell(core), np.array([3, 7, 20, 31])
    shares = cell.shares({key: 1} for key in core.reaction_index)
    few, one = responses(cell, shares, wanted=wanted), responses(cell, shares[[core.reaction_index["R_ENO"]]])
    assert one.up[:, wanted].nnz
    for part, whole in ((few.up, one.up), (few.down, one.down)):
        assert part.toarray()[core.reaction_index["R_ENO"], wanted] == pytest.approx(whole.toarray()[0, wanted], 1e-4)


def test_scattered_replicates_and_what_a_cohort_shares_count_for_less():
    logs = np.random.default_rng(0).normal(0, 0.2, (30, 8))
    logs[0], logs[1, 0] = 2, 2
    (alone,), (noisy,) = standardised(logs[:, :1]), standardised(logs[:, :1], np.eye(30)[:, [1]] + 0.05)
    assert noisy.surprises[1] < alone.surprises[1] / 3
    among = standardised(logs, groups=np.arange(8))[0]
    assert 0 < among.surprises[0] < among.surprises[1] / 2


@pytest.fixture(scope="module")
def strains():
    substrates = {"gnd": "6pgc", "icd": "icit", "eno": "2pg", "gapA": "g3p", "gltA": "oaa"}
    rows = [
        {"metabolite": name, "strain": gene, "fold change": fold}
        for gene, substrate in substrates.items()
        for name, fold in (QUIET | dict.fromkeys(substrates.values(), 1) | {substrate: 30, "gln__L": 8}).items()
    ]
    return pd.DataFrame(rows)


def test_a_table_of_many_strains_is_one_call(core, strains):
    steps = []
    result = diagnose(core, strains, direction="down", progress=lambda *step: steps.append(step))
    assert steps[-1] == (5, 5)
    for gene, one in result.samples.items():
        assert gene in [each.gene for each in one.genes[:4]]
    assert set(result.to_frame()["sample"]) == set(strains.strain)
    assert {len(one["genes"]) for one in result.to_dict()["samples"]} == {len(one.genes)}


def test_a_cluster_gives_the_same_diagnoses(core, strains):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as cluster:
        assert diagnose(core, strains, scheduler=cluster.scheduler_address) == diagnose(core, strains)


def test_a_measured_knock_down_at_genome_scale(public):
    with gzip.open(public / "cases/knockdown.jsonl.gz") as lines:
        case = next(case for case in map(json.loads, lines) if case["name"] == "donati2021: pyrF 1")
    result = diagnose(public / "genome_scale/iML1515.xml.gz", case["values"], direction="down")
    assert (result.genes[0].gene, result.genes[0].supporting[0].species) == ("pyrF", "M_orot5p_c")
