"""Choose among 1 to 8 levels for 200 metabolites at 50 times, beside hmmlearn with 10 restarts.

Run: python -m experiments.benchmarks.discretization_speed [--no-peer].
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np

from experiments.timing import SYMBIO, cpu_seconds, run_process
from symbio.discretization import discretize
from symbio.discretization.hmm import Chains, Counts, Fit
from symbio.discretization.selection import TOLERANCE, climb, fit_counts
from tests.oracles.markov_chains import as_measurements, generate


def fit_hmmlearn(logs):
    """Return hmmlearn's best of 10 restarts for each number of levels, with its faster pass and symbio's tolerance."""
    from hmmlearn.vhmm import VariationalGaussianHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    values, lengths = logs.reshape(-1, 1), [logs.shape[1]] * len(logs)
    best = {}
    for count in range(1, 9):
        # Its default tolerance is far stricter than symbio's, and would flatter the ratio.
        settings = {"implementation": "scaling", "tol": TOLERANCE * logs.size}
        fits = [VariationalGaussianHMM(count, random_state=seed, **settings).fit(values, lengths) for seed in range(10)]
        best[count] = max(fits, key=lambda fit: fit.monitor_.history[-1])
    return best


def beside_hmmlearn(logs, states, seconds):
    peer_seconds, peers = cpu_seconds(lambda: fit_hmmlearn(logs))
    chosen = max(peers, key=lambda count: peers[count].monitor_.history[-1])
    print(f"hmmlearn: {peer_seconds:.0f} s, {peer_seconds / seconds:.0f} times as long; {chosen} levels")

    values, lengths = logs.reshape(-1, 1), [logs.shape[1]] * len(logs)
    chains = Chains(list(logs))
    ours = fit_counts(chains, 8, "vb")
    print("levels  log likelihood: symbio  hmmlearn  free energy: symbio  from hmmlearn's best fit")
    for count, peer in peers.items():
        path = peer.predict(values, lengths)
        from_peer = climb(Fit.after(chains, Counts.of_states(chains, path, count), "vb"))
        likelihood = Fit.after(chains, ours[count].counts, "bic").log_likelihood - logs.size * np.log(chains.scale)
        print(
            f"{count:6}  {likelihood:22.0f}  {peer.score(values, lengths):8.0f}"
            f"  {ours[count].score:19.0f}  {from_peer.score:24.0f}"
        )
    count = states.max() + 1
    ranks = np.argsort(np.argsort(peers[count].means_.ravel()))
    print(
        f"True levels found at {count} levels: symbio's HMM {np.mean(ours[count].states == states.ravel()):.4f}, ",
        end="",
    )
    print(f"hmmlearn {np.mean(ranks[peers[count].predict(values, lengths)] == states.ravel()):.4f}")


def recovery():
    for metabolites, times in ((10, 12), (30, 20)):
        cases = [
            (count, as_measurements(generate(count, metabolites, times, seed)[0]))
            for count in range(1, 7)
            for seed in range(10)
        ]
        right = {
            method: sum(discretize(table, method=method).levels.count == count for count, table in cases)
            for method in ("vb", "bic", "cs")
        }
        print(f"True number of levels (1 to 6), {metabolites} metabolites at {times} times, of {len(cases)}: {right}")


def whole_command(logs):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        header = ",".join(["time", *(f"m{row}" for row in range(len(logs)))])
        np.savetxt(path, np.c_[np.arange(logs.shape[1]), np.exp(logs.T)], "%.5g", ",", header=header, comments="")
        run = run_process(SYMBIO, "discretize", "--data", path)
    print(f"symbio discretize, {len(logs)} x {logs.shape[1]}: {run.seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true", help="Leave hmmlearn out.")
    arguments = parser.parse_args()

    logs, states = generate(4, 200, 50)
    seconds, result = cpu_seconds(lambda: discretize(as_measurements(logs)), repeats=3)
    right = np.mean(np.array([series.levels for series in result.series]) == states)
    print(
        f"symbio: {seconds:.2f} s; {result.levels.count} levels of a true 4; true level for {right:.4f} of the values"
    )
    for shape in ((2000, 50), (200, 500)):
        table = as_measurements(generate(4, *shape)[0])
        larger, result = cpu_seconds(lambda table=table: discretize(table))
        print(f"{shape[0]} x {shape[1]}: {larger / seconds:.1f} times as long; {result.levels.count} levels")
    whole_command(generate(4, 10, 12)[0])
    whole_command(logs)
    recovery()
    if not arguments.no_peer:
        beside_hmmlearn(logs, states, seconds)


if __name__ == "__main__":
    main()
