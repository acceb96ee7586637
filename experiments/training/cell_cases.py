"""The measured knock-downs, as the method for cells sees them, and the benchmark's figures for its weights."""

from __future__ import annotations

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

from experiments.data import PUBLIC
from symbio.learned import Weights, stacked
from symbio.linear_response.structure import Floats, Indices
from symbio.pathway import load, with_table
from symbio.perturbation.cell.causes import Panel, panels
from symbio.perturbation.cell.effects import TYPICAL_FOLD, predict
from symbio.perturbation.cell.network import Cell
from symbio.perturbation.cell.responses import responses
from symbio.perturbation.cell.routes import FARTHEST, Routes, steps
from symbio.perturbation.cell.verdict import weigh
from symbio.perturbation.changes import gene_shares
from symbio.perturbation.samples import LOG_FOLD_PER_Z, Sample, standardised

FOLDS = 5
STUDIES = {"donati2021": (1.0, 1.5), "rapp2026": (0.5, 0.6), "miller2015": (0.7, 0.8)}
"""How much a case counts towards the effects, and towards the causes. A large study counts for less."""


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
    def kind(self) -> str:
        return "z-scores" if self.record["measure"] == "z" else "folds"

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
            self.cases.append(Case(record, self, panel, logs, right, standardised(column[self.measured, None])[0]))

    def panel(self, weights: Weights) -> Panel:
        return panels(self.cell, self.shares, list(self.measured[:, None]), weights, self.responses, [slice(None)])[0]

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


def as_lists(cases: Sequence[Case]) -> Iterator[Case]:
    """Yield each full profile again, as a lab would list it that reports only the large rises."""
    for case in cases:
        if len(case.right) and not case.sample.listed and (risen := case.sample.logs > math.log(2.5)).any():
            yield replace(case, sample=standardised(np.where(risen, case.sample.logs, np.nan)[:, None])[0], counts=0.5)


def shuffled(models: Sequence[Model]) -> list[Model]:
    """Return the cases with their values dealt out anew, three times each, so that the true gene is no longer found."""
    others, random = list(map(copy, models)), np.random.default_rng(2)
    for model in others:
        model.cases = [replace(case, sample=case.sample.shuffled(random)) for case in model.cases * 3]
    return others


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
    yield "shuffled", shuffled(models)


def figures(model: Model, cases: Sequence[Case], weights: Weights) -> list[dict[str, float]]:
    """Score cases as the benchmark does, through the code that `diagnose` and `perturb` run."""
    panel, found = model.panel(weights), []
    genes = [case.gene if len(case.right) else 0 for case in cases]
    outcomes = predict(
        model.cell, model.shares[genes], np.full(len(genes), TYPICAL_FOLD), weights, model.responses[genes]
    )
    for row, case in enumerate(cases):
        chances, _, nothing = weigh(panel, case.sample, case.kind, "down")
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
