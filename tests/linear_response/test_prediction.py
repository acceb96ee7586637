"""Predicted changes, against a mass-action chain that is simulated here."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from symbio.errors import InputError
from symbio.linear_response import predict_changes
from symbio.linear_response.forecast.rate_laws import RateLaws
from symbio.pathway import Pathway, Reaction, Species

IDS = "ABCDEF"
TIMES = np.array([0, 0.5, 1, 2, 4])


def chain(ids=IDS):
    """A chain fed from a fixed species, beside a cycle that it does not touch."""
    links = zip(["outside", *ids, "P", "Q"], [*ids, None, "Q", "P"], strict=True)
    reactions = tuple(Reaction(f"from {a}", ((a, 1),), ((b, 1),) if b else ()) for a, b in links)
    return Pathway("chain", (*(Species(one) for one in (*ids, "P", "Q")), Species("outside", fixed=True)), reactions)


def simulate(rates, times=TIMES, fold=5):
    jacobian = np.diag(-rates) + np.diag(rates[1:], -1)
    return np.array([np.log1p((fold - 1) * expm(jacobian * time)[:, 0]) * (time > 0) for time in times]).T


def predict(truth, times=TIMES, seen="ACE", stimulus="A", **options):
    return predict_changes(chain(), times, {s: truth[IDS.index(s)] for s in seen}, stimulus=stimulus, **options)


TRUTH = simulate(np.ones(6))


def test_intervals_cover_hidden_values_and_are_narrow():
    random, covered, errors = np.random.default_rng(0), [], []
    for _ in range(25):
        truth = simulate(random.lognormal(0, 1, 6))
        noise = random.normal(0, 0.03, truth.shape)
        forecast, hidden = predict(truth + noise - noise[:, :1]), np.s_[1:6:2, 1:]
        covered.append(
            (forecast.quantile(0.05)[hidden] < truth[hidden] + 0.01) & (truth[hidden] < forecast.quantile(0.95)[hidden])
        )
        errors.append(np.abs(forecast.median[hidden] - truth[hidden]).sum() / truth[hidden].sum())
    assert np.mean(covered) > 0.8
    assert np.mean(errors) < 0.45


@pytest.mark.parametrize("fold", [0.2, 3, 30])
@pytest.mark.parametrize(("seen", "stimulus"), [("ACE", "A"), ("ACE", None), ("CE", "A")])
def test_a_hidden_link_follows_its_neighbours(fold, seen, stimulus):
    forecast = predict(simulate(np.ones(6), fold=fold), seen=seen, stimulus=stimulus)
    assert np.sign(forecast.median[[1, 3], 3]).tolist() == [np.sign(fold - 1)] * 2
    assert len(forecast.notes) == (seen == "CE") + (stimulus is None)


def test_what_is_out_of_reach_stays():
    forecast = predict(TRUTH)
    same = forecast.band_probabilities([-0.1, 0.1])[..., 1]
    assert same[6:8].min() > 0.85
    assert (same[8] == 1).all() and (same[:, 0] == 1).all()
    assert not forecast.median[8].any() and not forecast.samples[:, 8].any() and not forecast.samples[:, :, 0].any()


def test_a_fixed_stimulus_raises_the_chain():
    forecast = predict_changes(
        chain(), TIMES, {"outside": [0, 1, 1, 1, 1], "C": [0, 0.1, 0.3, 0.6, 0.9]}, stimulus="outside"
    )
    assert (forecast.median[:2, 2:] > 0.2).all()


def test_the_unit_and_origin_of_time_do_not_matter():
    assert predict(TRUTH, 7 + 3600 * TIMES).below == pytest.approx(predict(TRUTH).below, abs=1e-4)


@pytest.mark.parametrize("count", [1, 2, 7, 35])
def test_any_number_of_times_and_gaps(count):
    times = np.linspace(0, 3, count + 1)
    truth = simulate(np.ones(6), times)
    gappy = truth.copy()
    gappy[2, 2:-1:2] = np.nan
    median = predict(gappy, times).median
    assert np.abs(median[2] - truth[2]).max() < 0.2
    assert (median[1, 1:] > 0.1).all()


def test_bands_quantiles_and_samples_describe_one_distribution():
    forecast, edges = predict(TRUTH), [-20, -0.2, 0.07, 0.5, 0.9, 20]
    bands = forecast.band_probabilities(edges)
    assert bands.sum(2) == pytest.approx(1)
    assert (forecast.samples[..., None] < edges).mean(0) == pytest.approx(bands.cumsum(2)[..., :-1], abs=0.1)
    assert forecast.band_probabilities([forecast.median[1, 2]])[1, 2] == pytest.approx([0.5, 0.5], abs=1e-4)
    assert np.corrcoef(np.sign(forecast.samples[:, 1, 2:4] - forecast.median[1, 2:4]).T)[0, 1] > 0.4
    assert forecast.to_frame().set_index(["species", "time"]).loc[("B", 1), "estimate"] == np.exp(forecast.median[1, 2])


def test_a_pathway_past_the_dense_limit():
    ids = [*IDS, *(f"S{number}" for number in range(150))]
    forecast = predict_changes(chain(ids), TIMES, {"A": TRUTH[0], "C": TRUTH[2]}, stimulus="A")
    assert forecast.median[1] == pytest.approx(TRUTH[1], abs=0.35)
    assert np.abs(forecast.median[100:]).max() < 0.1
    assert "not tested for stability" in forecast.notes[0]


def test_nothing_to_go_on():
    assert predict_changes(chain(), [0], {}).band_probabilities().shape == (9, 1, 7)
    assert predict_changes(chain(), TIMES, {}, stimulus="A").median[1, 1] > 0
    assert np.isfinite(predict_changes(Pathway("bare", (Species("A"),), ()), [0, 1], {"A": [0, 1]}).samples).all()


@pytest.mark.parametrize(
    ("times", "measured", "stimulus", "message"),
    [
        ([0, 2, 1], {}, None, "rising order"),
        ([0, 1, 1], {}, None, "replicates"),
        ([], {}, None, "baseline first"),
        ([0, 1], {"A": [0]}, None, "1 values for 2 times"),
        ([0, 1], {"A": [0, -np.inf]}, None, "infinite"),
        ([0, 1], {"outsid": [0, 1]}, None, 'Did you mean "outside"'),
        ([0, 1], {}, "outsde", 'Did you mean "outside"'),
    ],
)
def test_bad_input(times, measured, stimulus, message):
    with pytest.raises(InputError, match=message):
        predict_changes(chain(), times, measured, stimulus=stimulus)


def test_the_data_decide_between_kinetics_and_smoothing():
    assert predict(TRUTH, seen="ABCDEF").weights["kinetics"] > 0.8
    shift = {species: np.append(0, [1, -1, 1, -1]) * (1 + row / 50) for row, species in enumerate("ABCDEFPQ")}
    assert predict_changes(chain(), TIMES, shift, stimulus="A").weights["kinetics"] < 0.3


def test_a_batchs_courses_and_their_derivatives_are_those_of_an_integrator():
    reactions = (
        Reaction("bind", (("A", 2),), (("B", 1),), reversible=True),
        Reaction("turn", (("B", 1),), (("C", 1),), inhibitors=("A",)),
    )
    laws = RateLaws.of(Pathway("batch", tuple(map(Species, "ABC")), reactions))
    logs, times = np.random.default_rng(0).normal(0, 0.5, 10), np.array([0.3, 1])

    def integrated(logs):
        start, k, km = np.split(np.exp(logs), [3, 6])

        def slopes(_, amounts):
            a, b, _ = amounts
            bind = k[0] * a**2 / (1 + a / km[0]) - k[1] * b / (1 + b / km[1])
            turn = k[2] * b / (1 + b / km[2]) / (1 + a / km[3])
            return -2 * bind, bind - turn, turn

        return np.log(solve_ivp(slopes, (0, 1), start, t_eval=times, rtol=1e-10, atol=1e-12).y / start[:, None])

    (changes,), (derivatives,) = laws.simulate(logs[None], times)
    nudged = np.stack([(integrated(logs + nudge) - integrated(logs)) / 1e-5 for nudge in 1e-5 * np.eye(10)], -1)
    assert changes == pytest.approx(integrated(logs), abs=0.005)
    assert derivatives == pytest.approx(nudged, abs=0.02)
