"""The measured studies, as tables of log fold changes on genome-scale models."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from experiments.data import PUBLIC
from symbio.linear_response.forecast.likeness import Likeness
from symbio.linear_response.structure import Floats, Indices
from symbio.pathway import Pathway, load

_TIMES = 5
"""Of each time course, this many evenly spread times are kept."""
_COHORTS = {"donati2021": "iJO1366", "miller2015": "RECON1"}
"""Knock-downs and patients, and the models that name their compounds. They show only which compounds move together."""


@dataclass(frozen=True, eq=False)
class Study:
    lab: str
    likeness: Likeness
    nodes: Indices
    changes: Floats
    """[node, column]: a column is one time of one experiment."""
    experiments: int
    is_cohort: bool = False

    @property
    def compounds(self) -> list[str]:
        return [self.likeness.compounds[node] for node in self.nodes]


@cache
def model_named(name: str) -> Pathway:
    return load(PUBLIC / "genome_scale" / f"{name}.xml.gz")


@cache
def _likeness(name: str) -> Likeness:
    return Likeness.of(model_named(name))


@cache
def species_of(name: str) -> dict[str, str]:
    """Return the main species of each BiGG id."""
    return {key[2:].rpartition("_")[0]: forms[0] for key, forms in model_named(name).forms.items()}


def read_cases(task: str) -> list[dict[str, Any]]:
    with gzip.open(PUBLIC / "cases" / f"{task}.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def read_studies() -> list[Study]:
    return [*_courses(), *_cohorts()]


def _study(lab: str, model: str, table: pd.DataFrame, experiments: int, is_cohort: bool = False) -> Study:
    likeness, species = _likeness(model), species_of(model)
    table = table[table.index.isin(list(species))].dropna(how="all")
    nodes = likeness.node_of[[likeness.pathway.species_index[species[name]] for name in table.index]]
    return Study(lab, likeness, nodes, table.to_numpy(), experiments, is_cohort)


def _courses() -> Iterator[Study]:
    lab_of = {case["study"]: case["lab"] for case in read_cases("recovery")}
    rows = pd.read_csv(PUBLIC / "measured" / "courses.tsv.gz", sep="\t").dropna(subset="species").query("value > 0")
    for (study, model), own in rows.groupby(["study", "model"]):
        columns = []
        for _, experiment in own.groupby("experiment"):
            logs = np.log(experiment.pivot_table(index="species", columns="time", values="value"))
            changes = logs.sub(logs[0], axis=0).loc[:, logs.columns > 0]
            changes = changes.loc[:, changes.count() >= 0.6 * changes.count().max()]
            columns.append(changes.iloc[:, np.unique(np.linspace(0, changes.shape[1] - 1, _TIMES).round().astype(int))])
        yield _study(lab_of[study], model, pd.concat(columns, axis=1), len(columns))


def _cohorts() -> Iterator[Study]:
    cases = read_cases("knockdown")
    for study, model in _COHORTS.items():
        own = [case for case in cases if case["study"] == study]
        values = pd.DataFrame([case["values"] for case in own]).T
        changes = np.arcsinh(values / 2) if own[0]["measure"] == "z" else np.log(values)
        yield _study(study, model, changes, len(own), is_cohort=True)
