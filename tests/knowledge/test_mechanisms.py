"""A knowledge base accepts a mechanism that improves prediction, and gives it up when later data speak against it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import symbio.mechanisms
from symbio.errors import InputError
from symbio.knowledge import KnowledgeBase, Settings
from symbio.measurements import Measurements, Series
from symbio.pathway import Pathway, Reaction, Species

CLAIM = 'inhibitor("ab","z")'
TIMES = np.array([0, 0.1, 0.2, 0.4, 0.7, 1, 1.5, 2, 3, 5, 8])
CHAINS = Pathway(
    "chains",
    tuple(map(Species, "abcz")),
    (
        Reaction("to_a", (), (("a", 1),)),
        Reaction("ab", (("a", 1),), (("b", 1),)),
        Reaction("bc", (("b", 1),), (("c", 1),)),
        Reaction("from_c", (("c", 1),)),
        Reaction("to_z", (), (("z", 1),)),
        Reaction("from_z", (("z", 1),)),
    ),
)


def pulses(inhibited):
    """Pulse a, and then z, which shares no reaction with the others."""

    def rates(_, state):
        a, b, c, z = state
        ab = a * (2 / (1 + z) if inhibited else 1)
        return [1 - ab, ab - b, b - c, 0.5 * (1 - z)]

    noise, series = np.random.default_rng(0), []
    for name in "az":
        start = [5.0 if each == name else 1.0 for each in "abcz"]
        courses = solve_ivp(rates, (0, 8), start, t_eval=TIMES, rtol=1e-6).y
        courses[:, 0] = 1
        noisy = courses * noise.normal(1, 0.02, courses.shape)
        series += [Series(key, TIMES, row, experiment=name) for key, row in zip("abcz", noisy, strict=True)]
    return Measurements(tuple(series), stimuli={"a": "a", "z": "z"})


@pytest.fixture
def kb(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb")
    kb.init(CHAINS, data=pulses(inhibited=True), settings=Settings(steps=3))
    return kb


def test_a_mechanism_is_accepted_scored_used_and_withdrawn(kb, cli, tmp_path):
    (entry,) = kb.enhance().entries
    assert [change.atom for change in entry.changes] == [CLAIM] and entry.score < entry.score_before
    assert kb.log().scores == {1: entry.score_before, 2: entry.score}
    assert kb.abduce().problem.pathway.get_reaction("ab").inhibitors == ("z",)
    assert cli("kb", "log", kb.path, "--plot", tmp_path / "log.svg").status == 0 and list(tmp_path.glob("log*.svg"))
    assert kb.add(assumed=[CLAIM], dry_run=True).atoms("confirmed") == [CLAIM]
    assert kb.add(data=pulses(inhibited=False), replace=True).atoms("withdrawn") == [CLAIM]
    assert not kb.enhance().entries and kb.replay().reproduced


def test_nothing_is_fitted_twice_for_a_score(tmp_path, monkeypatch):
    kb, data = KnowledgeBase(tmp_path / "kb"), pulses(inhibited=True)
    data = replace(data, series=tuple(each for each in data.series if each.name != "c"))
    kb.init(CHAINS, data=data, settings=Settings(steps=3))
    weighed, weigh = [], symbio.mechanisms.weigh
    monkeypatch.setattr("symbio.mechanisms.held_out_error", None)
    monkeypatch.setattr("symbio.mechanisms.weigh", lambda **given: weighed.append(weigh(**given)) or weighed[-1])
    (entry,) = kb.enhance().entries
    ((claim,),) = (each.claims for each in weighed)
    assert (entry.score_before, entry.score) == pytest.approx((claim.error_without, claim.error_with), rel=1e-5)
    shutil.copytree(kb.path, tmp_path / "copy")
    assert kb.add(assumed=["c=3@1"]).entries[0].score == entry.score
    assert KnowledgeBase(tmp_path / "copy").merge(kb.path).entries[0].score == entry.score and len(weighed) == 1


def test_an_assumed_mechanism_stays_until_it_is_retracted_and_must_have_an_effect(kb):
    with pytest.raises(InputError, match='No species "q"'):
        kb.add(assumed=['inhibitor("ab","q")'])
    leak = 'reaction("leak"). substrate("leak","b",1).'
    kb.add(assumed=[leak])
    assert kb.study()["pathway"].get_reaction("leak").substrates == (("b", 1),)
    kb.retract('reaction("leak")')
    assert kb.study()["pathway"].reactions == CHAINS.reactions


def test_a_newer_forecast_withdraws_nothing_and_replay_names_it(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb")
    data = pulses(inhibited=False)
    kb.init(CHAINS, data=Measurements(data.series[:2]), settings=Settings(steps=3))
    assert kb.enhance(mechanisms=False, min_probability=0.1).atoms("added")
    for file in (kb.path / "facts.lp", kb.path / "journal/0002/facts.lp"):  # as another forecast would have left it
        file.write_text(file.read_text().replace('round(2), probability("0.', 'round(2), probability("0.00'))
    assert not kb.replay().rounds[1].other_forecast and not kb.replay().reproduced
    entry = kb.path / "journal/0002/entry.json"
    entry.write_text(json.dumps({**json.loads(entry.read_text()), "forecast": None}))
    replay = kb.replay()
    assert replay.rounds[1].other_forecast and "earlier forecast" in replay.notes[0] and not kb.status().notes
