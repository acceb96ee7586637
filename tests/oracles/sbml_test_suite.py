"""The expected results of the SBML Test Suite."""

import csv

import numpy as np

from symbio.pathway import load
from symbio.simulation import simulate


def worst_error(path):
    """Return the largest error of a species in a case's file, in units of the tolerance that the case allows."""
    case = path.parent / path.parent.name
    lines = case.with_name(f"{case.name}-settings.txt").read_text().splitlines()
    settings = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    with case.with_name(f"{case.name}-results.csv").open() as stream:
        header, *rows = filter(None, csv.reader(stream))
    expected = dict(zip(map(str.strip, header), np.array(rows, float).T, strict=True))
    pathway, errors = load(path), []
    for quantity in ("amount", "concentration"):
        if species := settings[quantity].replace(",", " ").split():
            until, points = float(settings["duration"]), int(settings["steps"]) + 1
            result = simulate(pathway, until=until, points=points, amounts=quantity == "amount")
            for key in species:
                allowed = float(settings["absolute"]) + float(settings["relative"]) * np.abs(expected[key])
                errors.append(np.max(np.abs(result[key] - expected[key]) / allowed))
    return np.max(errors)
