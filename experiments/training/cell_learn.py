"""Learn the method for living cells from measured knock-downs, and score it on genes and studies that it did not see.

    python -m experiments.training.cell_learn [--save] [--by gene|study] [--also]

It needs PyTorch, the public data, and about two minutes of one core. The figures are those of
experiments/benchmarks/measured.py.
"""

from __future__ import annotations

import argparse
import gzip
import json
import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.stats import rankdata
from torch.nn.functional import binary_cross_entropy

from experiments.data import PUBLIC
from symbio.learned import Weights, shipped_file, stacked
from symbio.learned.fitting import Learner, fit
from symbio.learned.torch_backend import TorchBackend
from symbio.linear_response.structure import Floats, Indices
from symbio.pathway import load, with_table
from symbio.perturbation.cell.causes import NEITHER, Panel, cause_scores, hit_terms, sample_features, weigh
from symbio.perturbation.cell.effects import CELL_PRIORS, TYPICAL_FOLD, effect_features, effect_scores, predict
from symbio.perturbation.cell.network import Cell
from symbio.perturbation.cell.responses import responses
from symbio.perturbation.cell.routes import DEPLETED, FARTHEST, WAYS, Routes, steps
from symbio.perturbation.changes import gene_shares
from symbio.perturbation.samples import LOG_FOLD_PER_Z, Sample, standardised

FOLDS = 5
STEPS = 70
STUDIES = {"donati2021": (1.0, 1.5), "rapp2026": (0.5, 0.6), "miller2015": (0.7, 0.8)}
"""How much a case counts towards the effects, and towards the causes. A large study counts for less."""
CONTROL = 2.5
"""A control counts for this many cases, as few were measured."""
TOP = 3
"""How much it counts that a compound that rose heads the list."""
NOISE = {"fold": 0.07, "z": 0.14}
"""The scale of the logistic noise in a log fold change, about that of the controls."""
THRESHOLDS = {1.3: 0.05, 2: 0.5, 4: 0.5, 20: 0.25}
"""The folds at which predictions are judged, and how much each counts."""
FIRST_COSTS = {
    "step": 0.25,
    "partner step": 1,
    "regulator step": 2,
    "currency": 1.3,
    "transport": 1,
    "isozymes": 0.7,
    "idle": 0.6,
    "opposed": 1,
    "either way": 0.6,
    "minor": 0.35,
    "other reactions": 0.15,
    "other targets": 0.5,
    "substrate left behind": 0.4,
    "common": 0.4,
    "common substrate": 0.4,
    "common product": 0.3,
    "has flux": 0.4,
    "no CoA ester": 0.3,
    "running": 0.3,
    "partner flux assumed": 0.9,
    "forward flux assumed": 0.4,
    "spill other products": 0.1,
    "ways out": 0.15,
    "other regulators": 0.5,
}
"""Where the costs of steps start, and what they are drawn back to. The rest start at 0.22."""
STIFFNESS = {"costs": 3, "effect": 2, "hit slope": 4, "hits": 2, "other": 0.3, "nothing": 0.3, "effect routes": 1}


@dataclass(eq=False)
class Case:
    record: dict[str, Any]
    model: Model
    panel: Indices
    """The compounds that were looked for."""
    logs: Floats
    """NaN for one that is only known not to have risen."""
    right: Indices
    """The genes whose reactions are those of the true one. A control has none."""
    sample: Sample
    counts: float = 1

    @property
    def study(self) -> str:
        return str(self.record["study"])

    @property
    def gene(self) -> int:
        return self.model.genes.index(self.record["genes"][0])

    @property
    def fold(self) -> int:
        """The split by gene. The genes of one complex, and so all cases of one disease, fall together."""
        reactions = sorted(self.model.by_gene[self.record["genes"][0]]) if self.record["genes"] else self.record["name"]
        return zlib.crc32(str(reactions).encode()) % FOLDS


class Model:
    """A genome-scale model, and the cases that one study measured in it."""

    def __init__(self, cell: Cell, records: Sequence[dict[str, Any]]) -> None:
        pathway = cell.pathway
        self.cell, self.by_gene = cell, gene_shares(pathway)
        self.genes, self.shares = list(self.by_gene), self.cell.shares(self.by_gene.values())
        self.responses, self.steps = responses(self.cell, self.shares), steps(self.cell, self.shares)
        self.groups = np.unique([str(sorted(one)) for one in self.by_gene.values()], return_inverse=True)[1]
        numbers = zip(pathway.species_index, self.cell.conversions.compound_of.tolist(), strict=True)
        compound = {key.removeprefix("M_").rpartition("_")[0]: number for key, number in numbers}
        self.measured = np.unique([compound[name] for record in records for name in record["values"]])
        self.cases = []
        for record in records:
            names = record["panel"] or list(record["values"])
            values = np.array([record["values"].get(name, np.nan) for name in names])
            logs = values * LOG_FOLD_PER_Z if record["measure"] == "z" else np.log(values)
            panel, column = np.array([compound[name] for name in names]), np.full(self.cell.size, np.nan)
            column[panel] = logs
            right = np.flatnonzero(np.isin(self.groups, [self.groups[self.genes.index(g)] for g in record["genes"]]))
            self.cases.append(Case(record, self, panel, logs, right, *standardised(column[self.measured, None])))

    def panel(self, weights: Weights) -> Panel:
        return Panel(self.cell, self.shares, list(self.measured[:, None]), weights, self.responses)

    def along(self, weights: Weights, genes: Indices, nodes: Indices) -> torch.Tensor:
        """Return [route, feature]: the features of all steps, summed along the cheapest route from gene to node."""
        routes, (sources, rows) = Routes(self.cell, self.shares, weights), np.unique(genes, return_inverse=True)
        before = dijkstra(routes.graph, True, routes.first_cause + sources, True, limit=FARTHEST)[1]
        walking, walked, taken = np.arange(len(nodes)), [], []
        while len(walking):
            previous = before[rows[walking], nodes].astype(int)
            walking, nodes, previous = (values[previous >= 0] for values in (walking, nodes, previous))
            walked.append(walking)
            taken.append(routes.taken[routes.ends.searchsorted(previous * routes.size + nodes)])
            nodes = previous
        features = sparse.block_diag([sparse.csr_array(stacked(one.features)) for one in self.steps.values()], "csr")
        places = np.concatenate(walked), np.concatenate(taken)
        used = sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape=(len(genes), features.shape[0]))
        return torch.tensor((used @ features).toarray())


def read_models() -> list[Model]:
    records = defaultdict(list)
    with gzip.open(PUBLIC / "cases/knockdown.jsonl.gz") as lines:
        for record in map(json.loads, lines):
            records[record["model"], record["study"]].append(record)
    cells = {name: Cell(load(PUBLIC / f"genome_scale/{name}.xml.gz")) for name in dict(records.keys())}
    return [Model(cells[name], own) for (name, _), own in records.items()]


def variants(models: Sequence[Model]) -> Iterator[tuple[str, list[Model]]]:
    """Yield the cases under settings that nothing was learned in."""
    bacteria = [model for model in models if model.cell.growing]
    pathway = bacteria[0].cell.pathway
    known = with_table(
        with_table(pathway, PUBLIC / "reference/ecoli_dG.tsv"), PUBLIC / "reference/ecoli_regulation.tsv"
    )
    inner = [one for one in pathway.reactions if one.id not in pathway.exchanges and not one.objective and not one.off]
    bare = replace(pathway, reactions=tuple(replace(one, bounds=None) for one in inner))
    for name, cell in (("with regulation and energies", Cell(known)), ("with no objective or medium", Cell(bare))):
        yield name, [Model(cell, [case.record for case in model.cases]) for model in bacteria]
    cohorts = list(map(copy, models))
    for model in cohorts:
        logs = np.array([np.where(case.sample.present, case.sample.logs, np.nan) for case in model.cases]).T
        samples = standardised(logs, None, np.arange(len(model.cases)))
        model.cases = [replace(case, sample=sample) for case, sample in zip(model.cases, samples, strict=True)]
    yield "as cohorts", cohorts


def first_weights(model: Model) -> Weights:
    names = {kind: tuple(one.features) for kind, one in model.steps.items()}
    arrays = {
        kind: np.log([FIRST_COSTS.get(f"{kind} {name}", FIRST_COSTS.get(name, 0.22)) for name in own])
        for kind, own in names.items()
    }
    panel, sample = model.panel(Weights("cell", arrays, names)), model.cases[0].sample
    names |= {
        "effect": tuple(effect_features(model.cell, model.shares, *model.responses, np.arange(1))),
        "clue": tuple(panel.hits(sample).features),
        "cause": tuple(panel.features(sample)),
        "other": tuple(sample_features(sample, "growth")),
        # How many controls a study happens to hold says nothing of its kind of cell.
        "nothing": tuple(name for name in sample_features(sample, "growth") if name != "no diet"),
    }
    effect = np.zeros((len(names["effect"]), 4))
    effect[0] = -2.5, -0.8, -2.5, -0.8
    effect[names["effect"].index("own product")] = 1, 0.2, -2, -0.2
    arrays |= {
        "effect": effect,
        "effect routes": np.array([[0, 0, 1, 0.25], [0, 0, 0.6, 0.15], [0.7, 0.15, 0, 0]]),
        "effect horizon": np.full(len(WAYS), 4.0),
        "effect spread": np.log([0.45, 0.45]),
        "hit slope": np.ones(len(WAYS)),
        "hit horizon": np.array([0.5, 0.5, 1]),
        "hit kinetics": np.zeros(1),
        "hits": np.array([1.2, 1, 0.7, 0.7]),
        "clue": np.array([{"always": 2.5, "fell": -0.5, "surprise": 1.5}.get(name, 0) for name in names["clue"]]),
        "cause": np.zeros(len(names["cause"])),
        "other": np.zeros(len(names["other"])),
        "nothing": np.array([-2 * (name == "largest surprise") for name in names["nothing"]]),
    }
    return Weights("cell", {name: array.astype(np.float32) for name, array in arrays.items()}, names, CELL_PRIORS)


def tensor(arrays: Sequence[Any]) -> torch.Tensor:
    joined = torch.tensor(np.concatenate(arrays))
    return joined.float() if joined.is_floating_point() else joined


class EffectRows:
    """One row for each case and compound. Of those far from the gene that did not rise, a tenth stand for all."""

    def __init__(self, model: Model, weights: Weights) -> None:
        self.cases = cases = [case for case in model.cases if len(case.right)]
        owner = np.repeat(np.arange(len(cases)), [len(case.panel) for case in cases])
        genes, compounds = np.array([case.gene for case in cases]), np.concatenate([case.panel for case in cases])
        logs = np.concatenate([case.logs for case in cases])
        costs = Routes(model.cell, model.shares, weights).from_causes(genes)[owner, compounds]
        telling = np.isfinite(logs) | (costs.min(1) < 5)
        kept = telling | (np.random.default_rng(0).random(len(logs)) < 0.1)
        owner, compounds, self.reached = owner[kept], compounds[kept], torch.tensor(costs[kept] < FARTHEST)
        rows, ways = np.nonzero(costs[kept] < FARTHEST)
        self.along = model.along(weights, genes[owner[rows]], ways * model.cell.size + compounds[rows])
        features = effect_features(model.cell, model.shares, *model.responses, genes)
        self.features = torch.tensor(weights.inputs("effect", features)[owner, compounds])
        self.owner, self.logs = torch.tensor(owner), torch.tensor(logs[kept]).float()
        self.stands_for = torch.tensor(np.where(telling, 1, 10)[kept])
        self.noise = torch.tensor([NOISE[case.record["measure"]] for case in cases])[self.owner, None]
        self.risen = 4 if cases[0].record["panel"] else 2
        self.censored = torch.tensor([bool(case.record["panel"]) for case in cases])[self.owner]

    def loss(self, ops: TorchBackend, step_costs: torch.Tensor, chosen: Callable[[Case], bool]) -> torch.Tensor:
        costs = torch.full(self.reached.shape, FARTHEST).masked_scatter(self.reached, self.along @ step_costs)
        by_routes, rest = effect_scores(ops, costs, self.features)
        odds, log_sizes = (by_routes + rest).unbind(-1)
        odds = odds.exp()
        none = 1 / (1 + odds.sum(1, keepdim=True))
        of_cases = torch.tensor([STUDIES[case.study][0] * chosen(case) for case in self.cases])
        counts = of_cases[self.owner]
        total = torch.zeros(())
        for fold, importance in THRESHOLDS.items():
            beyond = math.log(fold)
            moved = odds * torch.sigmoid((log_sizes - math.log(beyond)) / ops.weights["effect spread"].exp())
            chances = none * (moved + torch.sigmoid(-beyond / self.noise))
            happened = torch.stack([self.logs < -beyond, self.logs > beyond], 1).float()
            # A list of rises past four-fold says nothing of falls, or of smaller rises.
            known = torch.stack([0.5 * ~self.censored, 1 + self.censored * (1 if fold >= 4 else -1)], 1)
            weight = importance * (counts * self.stands_for)[:, None] * known
            total = total + binary_cross_entropy(chances.clamp(1e-7, 1 - 1e-6), happened, weight, reduction="sum")
            if fold == self.risen:
                # Users read the top of the list, so the rises should be there.
                eager = chances[:, 1] ** 2 * self.stands_for
                top, every = (
                    torch.zeros(len(self.cases)).index_add(0, self.owner, one)
                    for one in (eager * happened[:, 1], eager)
                )
                total = total - TOP * of_cases @ (top / every + 0.03).log()
        return total


def as_lists(cases: Sequence[Case]) -> Iterator[Case]:
    """Yield each full profile again, as a lab would list it that reports only the large rises."""
    for case in cases:
        if len(case.right) and not case.sample.listed and (risen := case.sample.logs > math.log(2.5)).any():
            yield replace(case, sample=standardised(np.where(risen, case.sample.logs, np.nan)[:, None])[0], counts=0.5)


class CauseRows:
    """The hits of all of a model's cases, side by side."""

    def __init__(self, model: Model, weights: Weights) -> None:
        self.cases, self.count, panel = [*model.cases, *as_lists(model.cases)], len(model.genes), model.panel(weights)
        hits, links = [panel.hits(case.sample) for case in self.cases], panel.links
        every = np.concatenate([one.links for one in hits])
        used, places = np.unique(every, return_inverse=True)
        nodes = links.ways[used] * model.cell.size + model.measured[links.compounds[used]]
        self.along, self.places = model.along(weights, links.causes[used], nodes), torch.tensor(places)
        self.ways, self.kinetic = torch.tensor(links.ways[every]), torch.tensor(panel.kinetic[every]).float()
        clues = [weights.inputs("clue", one.features) for one in hits]
        starts = np.cumsum([0, *map(len, clues)])
        self.clues, self.of_clues = tensor([one.clues + starts[at] for at, one in enumerate(hits)]), tensor(clues)
        owner = np.repeat(np.arange(len(hits)), [len(one.links) for one in hits])
        self.slots = torch.tensor(2 * (owner * self.count + links.causes[every]) + (links.ways[every] == DEPLETED))
        self.of_causes = tensor([weights.inputs("cause", panel.features(case.sample))[None] for case in self.cases])
        described = [sample_features(case.sample, panel.basis) for case in self.cases]
        self.of_samples = {name: tensor([weights.inputs(name, one)[None] for one in described]) for name in NEITHER}
        self.right = tensor([np.isin(np.arange(self.count), case.right)[None] for case in self.cases])

    def loss(self, ops: TorchBackend, step_costs: torch.Tensor, chosen: Callable[[Case], bool]) -> torch.Tensor:
        costs = (self.along @ step_costs).index_select(0, self.places)
        terms = hit_terms(ops, costs, self.ways, self.kinetic, self.clues, self.of_clues)
        hits = torch.zeros(2 * self.right.numel(), 2).index_add(0, self.slots, terms).view(*self.right.shape, 4)
        genes = cause_scores(ops, hits, self.of_causes) - math.log(self.count)
        neither = torch.stack([self.of_samples[name] @ ops.weights[name] for name in NEITHER], 1)
        chances = torch.cat([genes, neither], 1).softmax(1)
        # Where no gene explains the changes, the true one is as likely to be any.
        found = (chances[:, :-2] * self.right).sum(1) + chances[:, -2] * self.right.float().mean(1)
        found = torch.where(self.right.any(1), found, chances[:, -1])
        counts = torch.tensor([STUDIES[case.study][1] * case.counts * chosen(case) for case in self.cases])
        counts = counts * torch.where(self.right.any(1), 1, CONTROL)
        return -counts @ (found + 1e-12).log()


class CellLearner(Learner):
    """One step sees every case. The routes stay those of the first weights, and their costs are learned."""

    learning_rate, weight_decay = 0.09, 0

    def __init__(self, first: Weights, rows: Sequence[EffectRows | CauseRows], chosen: Callable[[Case], bool]) -> None:
        self.first = {name: torch.tensor(array) for name, array in first.arrays.items()}
        self.kinds, self.rows, self.chosen = list(rows[0].cases[0].model.steps), rows, chosen
        self.backend = TorchBackend()
        self.backend.load({name: array.copy() for name, array in first.arrays.items()})

    def batches(self, epoch: int) -> list[None]:
        return [None]

    def loss(self, batch: None) -> torch.Tensor:
        weights = self.backend.weights
        step_costs = torch.cat([weights[kind] for kind in self.kinds]).exp()
        total = sum(one.loss(self.backend, step_costs, self.chosen) for one in self.rows)
        for name, start in self.first.items():
            moved = (weights[name] - start) ** 2
            if name.startswith("effect") and moved.ndim == 2:
                moved = moved * torch.tensor([1, 10, 1, 10])
            total = total + STIFFNESS.get("costs" if name in self.kinds else name, 1) * moved.sum()
        return torch.as_tensor(total)


def learn(
    first: Weights, rows: Sequence[EffectRows | CauseRows], chosen: Callable[[Case], bool], steps: int = STEPS
) -> Weights:
    fit(learner := CellLearner(first, rows, chosen), epochs=steps, seed=0)
    return Weights("cell", learner.backend.arrays(), first.features, first.priors)


def figures(model: Model, cases: Sequence[Case], weights: Weights) -> list[dict[str, float]]:
    """Score cases as the benchmark does, through the code that `diagnose` and `perturb` run."""
    panel, found, (up, down) = model.panel(weights), [], model.responses
    genes = [case.gene if len(case.right) else 0 for case in cases]
    outcomes = predict(
        model.cell, model.shares[genes], np.full(len(genes), TYPICAL_FOLD), weights, (up[genes], down[genes])
    )
    for row, case in enumerate(cases):
        chances, _, nothing = weigh(panel, case.sample, "down")
        claimed = np.bincount(model.groups, chances.sum(0))
        if not len(case.right):
            found.append({"controls blamed": claimed.max() > 0.5, "nothing in controls": nothing})
            continue
        rank = rankdata(-claimed)[model.groups[case.right]].min()
        one = {f"top {count}": rank <= count for count in (1, 3, 10)} | {"top fifth": rank <= len(claimed) / 5}
        one |= {"claimed top 3": np.sort(claimed)[-3:].sum(), "log rank": np.log(rank), "nothing": nothing}
        by_fold = case.record["measure"] == "fold"
        risen = case.logs > (np.log(case.record["risen"]) if by_fold else case.record["risen"] * LOG_FOLD_PER_Z)
        if 0 < risen.sum() < len(risen):
            p_up = outcomes[row, case.panel].past(case.record["risen"] if by_fold else 2)[:, 2]
            best, above = np.argsort(-p_up)[:3], rankdata(p_up)[risen].sum() - risen.sum() * (risen.sum() + 1) / 2
            one |= {"AUROC": above / risen.sum() / (~risen).sum(), "risen in top 3": risen[best].any()}
            one |= {"claimed": p_up[best].mean(), "happened": risen[best].mean()}
        found.append(one)
    return found


def report(models: Sequence[Model], split: Callable[[Case], Any], held_out: dict[Any, Weights]) -> None:
    """Print each study's figures, with each case scored by the weights that did not see its split."""
    studies: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for part, weights in held_out.items():
        for model in models:
            cases = [case for case in model.cases if split(case) == part]
            for case, found in zip(cases, figures(model, cases, weights) if cases else (), strict=True):
                for name, value in found.items():
                    studies[case.study][name].append(value)
    for study, found_in in studies.items():
        print(study, {name: round(float(np.mean(values)), 3) for name, values in found_in.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--by", choices=("gene", "study"), default="gene", help="what is left out in turn")
    parser.add_argument("--save", action="store_true", help="then learn from all cases, and replace the weights")
    parser.add_argument(
        "--also",
        action="store_true",
        help="also score each study as one cohort, and E. coli's model "
        "with known regulation and energies, and with no objective or medium",
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    models = read_models()
    first = first_weights(models[0])
    rows = [kind(model, first) for model in models for kind in (EffectRows, CauseRows)]

    def split(case: Case) -> int | str:
        return case.fold if options.by == "gene" else case.study

    def without(part: int | str) -> Weights:
        return learn(first, rows, lambda case: split(case) != part)

    held_out = {part: without(part) for part in {split(case) for model in models for case in model.cases}}
    report(models, split, held_out)
    if options.also:
        for name, others in variants(models):
            print(name)
            report(others, split, held_out)
    if options.save:
        learn(first, rows, lambda case: True).save(shipped_file("cell"))


if __name__ == "__main__":
    main()
