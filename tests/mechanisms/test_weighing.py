import pytest

import symbio
from symbio.errors import InputError
from symbio.mechanisms.claims import contrast

TRUTH = 'activator("PK","fbp")'


@pytest.fixture(scope="module")
def weighed(lacking, pulses):
    return symbio.weigh(lacking, pulses, [TRUTH, 'inhibitor("PK","fbp")']).claims


def test_the_true_claim_is_supported_and_beats_the_other_sign(weighed):
    true, opposite = weighed
    assert true.verdict == "supported" and opposite.verdict != "supported"
    assert true.log_bayes_factor > 5 > 1 > opposite.log_bayes_factor
    assert true.error_with < true.error_without / 3
    assert true.error_without == pytest.approx(opposite.error_without)
    assert true.evidence[0].species == "pep"


def test_a_file_of_rules_and_a_claim_already_held_weigh_the_same_as_the_fact(weighed, lacking, whole, pulses, tmp_path):
    (path := tmp_path / "feedforward.lp").write_text('speeds("FBP",R) :- substrate(R,"pep",_).\n')
    for pathway, claim in ((lacking, path), (whole, TRUTH)):
        (same,) = symbio.weigh(pathway, pulses, claim).claims
        assert (same.kind, same.reaction, same.species, same.verdict) == ("activator", "PK", "fbp", "supported")
        assert same.log_bayes_factor == pytest.approx(weighed[0].log_bayes_factor, rel=0.15)


def test_a_false_claim_is_refuted(whole, pulses):
    assert symbio.weigh(whole, pulses, 'activator("PDH","g6p")').claims[0].verdict == "refuted"


def test_data_that_cannot_tell_come_with_the_experiment_that_could(whole, glucose):
    (claim,) = symbio.weigh(whole, glucose, 'inhibitor("PDH","fructose")').claims
    assert claim.verdict == "undecided" and abs(claim.log_bayes_factor) < 1
    assert claim.experiment.stimulus == "fructose" and "pyr" in claim.experiment.measure
    assert claim.experiment.log_bayes_factor > claim.log_bayes_factor + 1


def test_a_changed_enzyme_is_weighed(whole, inhibited):
    down, up = symbio.weigh(whole, inhibited, ['enzyme_down("PK")', 'enzyme_up("PK")']).claims
    assert down.log_bayes_factor > 0 > up.log_bayes_factor


def test_rules_that_say_several_things_are_one_claim(lacking):
    claim = contrast(
        'species("x"). reaction("R"). substrate("R","pep",1). product("R","x",1). reversible("PK").', lacking
    )
    assert claim.mechanism is None and {"x", "pep", "pyr"} <= set(claim.species)


@pytest.mark.parametrize(
    "claim, message",
    [
        ('activator("PK","fbpp")', 'Did you mean "fbp"'),
        ("activator(PK,fbp)", "write an id in quotes"),
        ('activatr("PK","fbp")', "Did you mean activator/2"),
        ("missing.lp", "No file missing.lp"),
        ('reversible("PGI")', "changes nothing"),
        (':- conc("f6p",0,1)', "about levels .* `symbio abduce`"),
        ('conc("f6p",0,1)', "about levels"),
        ('enzyme_down("PK")', "several conditions"),
        ('enzyme_down("PK","glucose puls")', 'Did you mean "glucose pulse"'),
        ([], "no claim"),
    ],
)
def test_a_mistaken_claim_is_named(lacking, pulses, claim, message):
    with pytest.raises(InputError, match=message):
        symbio.weigh(lacking, pulses, claim)
