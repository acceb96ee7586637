"""PEtab problems. An observable that is a species, or a multiple of one, is a measurement of that species."""

from __future__ import annotations

import ast
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from symbio.errors import InputError
from symbio.files import grids
from symbio.files.documents import read_bytes
from symbio.files.tables import Source, Table, looks_numeric
from symbio.measurements.cells import read_values
from symbio.measurements.layouts import Piece
from symbio.measurements.model import Series
from symbio.wording.remarks import Remarks

_MAX_FORMULA_LENGTH = 1000
_MAX_PROBLEM_BYTES = 1_000_000


@dataclass
class _Definitions:
    formulas: dict[str, str] = field(default_factory=dict)
    absolute_noise: set[str] = field(default_factory=set)
    """The observables whose noiseParameters are standard deviations of the values themselves."""
    parameters: dict[str, float | None] = field(default_factory=dict)
    """None for a parameter that is estimated."""
    species: set[str] = field(default_factory=set)
    """Empty when the model is not at hand."""


def _is_header(cells: list[str]) -> bool:
    words = {cell.lower() for cell in cells}
    return {"observableid", "measurement", "time"} <= words and bool(words & {"simulationconditionid", "experimentid"})


def is_measurement_table(grid: Table) -> bool:
    return grid.find_header(_is_header) is not None


def _cells(table: Table, name: str) -> tuple[str, ...]:
    column = table.column(name)
    return ("",) * len(table.rows) if column is None else table.columns[column]


def _records(table: Table, *names: str) -> Iterable[tuple[str, ...]]:
    return zip(*(_cells(table, name) for name in names), strict=True)


def _definitions(observables: Iterable[Path], parameters: Iterable[Path], models: Iterable[Path]) -> _Definitions:
    known = _Definitions()
    for path in observables:
        table = grids.read_table(path, ["observableId"])
        columns = ("observableId", "observableFormula", "noiseFormula", "observableTransformation", "noiseDistribution")
        for name, formula, noise, transformation, distribution in _records(table, *columns):
            known.formulas[name] = formula
            if re.fullmatch(r"noiseParameter1\w*", noise) and {transformation, distribution} <= {"", "lin", "normal"}:
                known.absolute_noise.add(name)
    for path in parameters:
        table = grids.read_table(path, ["parameterId"])
        for name, value, estimated in _records(table, "parameterId", "nominalValue", "estimate"):
            fixed = estimated.lower() in ("0", "false") and looks_numeric(value)
            known.parameters[name] = table.parse(value, table.source) if fixed else None
    for path in filter(Path.is_file, models):
        text = read_bytes(path).decode("utf-8", "replace")
        known.species.update(re.findall(r"""<(?:\w+:)?species\b[^<>]*?\sid=["']([^"']+)""", text))
    return known


def _files(path: Path) -> dict[str, list[Path]]:
    """Return the files that a problem names, under measurement, observable, parameter and sbml."""
    import yaml

    try:
        problem = yaml.safe_load(read_bytes(path)) if path.stat().st_size < _MAX_PROBLEM_BYTES else None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())[:200]}") from error
    files: dict[str, list[Path]] = defaultdict(list)
    if isinstance(problem, dict):
        parts = problem.get("problems")
        for part in [problem, *(parts if isinstance(parts, list) else [])]:
            for key, value in part.items() if isinstance(part, dict) else ():
                if key == "model_files" and isinstance(value, dict):
                    key, value = "sbml", [model.get("location") for model in value.values() if isinstance(model, dict)]
                names = value if isinstance(value, list) else [value]
                files[str(key).split("_")[0]] += [path.parent / name for name in names if isinstance(name, str)]
    return files


def read_problem(path: Path, remarks: Remarks) -> list[Piece]:
    files = _files(path)
    if not files["measurement"]:
        raise InputError(f"{path} is not a PEtab problem: it names no measurement_files.")
    known = _definitions(files["observable"], files["parameter"], files["sbml"])
    return [piece for one in files["measurement"] for piece in _pieces(grids.read_grids(one)[0], known, remarks)]


def read_table(grid: Table, source: Source, remarks: Remarks) -> list[Piece]:
    """Read a measurement table, with the definitions of the problem beside it if there is one."""
    if not isinstance(source, str | os.PathLike):
        return _pieces(grid, _Definitions(), remarks)
    files = _beside(grids.locate(source))
    if not files["observable"]:
        remarks.notes.append(f"{source}: no table of observables was found, so their ids are taken as names.")
    return _pieces(grid, _definitions(files["observable"], files["parameter"], files["sbml"]), remarks)


def _beside(table: Path) -> dict[str, list[Path]]:
    for problem in sorted(table.parent.glob("*.y*ml")):
        if problem.is_file() and table.name.encode() in read_bytes(problem):
            return _files(problem) | {"problem": [problem], "measurement": []}
    found = list(table.parent.glob("observables*.tsv"))
    return defaultdict(list, observable=found if len(found) == 1 else [])


def is_problem(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".yaml", ".yml")


def companions(path: Path) -> list[Path]:
    """Return the other files that are read with a problem, or with one of its measurement tables."""
    if not is_problem(path) and b"observableid" not in read_bytes(path).lower():
        return []
    files = _files(path) if is_problem(path) else _beside(path)
    kinds = ("problem", "measurement", "observable", "parameter", "sbml")
    return [one for kind in kinds for one in files[kind] if one.is_file()]


def _factors(node: ast.expr, power: int = 1) -> list[tuple[str | float, int]]:
    """Return the factors of a product, each with its power. Anything else raises ValueError."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        return _factors(node.left, power) + _factors(node.right, power if isinstance(node.op, ast.Mult) else -power)
    if isinstance(node, ast.Name):
        return [(node.id, power)]
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return [(float(node.value), power)]
    raise ValueError


def _resolve(formula: str, overrides: str, known: _Definitions) -> tuple[str, float, str] | None:
    """Return an observable's species, known scale and unknown scales; None if it is no multiple of a species."""
    if re.fullmatch(r"\w+", formula) and formula in (known.species or {formula}):
        return formula, 1.0, ""
    try:
        factors = _factors(ast.parse(formula, mode="eval").body) if len(formula) < _MAX_FORMULA_LENGTH else []
    except (ValueError, SyntaxError, RecursionError):
        return None
    given = {f"observableParameter{n}": value.strip() for n, value in enumerate(overrides.split(";"), 1)}
    species, scale, unknown = [], 1.0, []
    for factor, power in factors:
        if isinstance(factor, str):
            placeholder = factor.startswith("observableParameter")
            if factor in known.species or not (known.species or placeholder or factor in known.parameters):
                species.append((factor, power))
                continue
            name = given.get(factor.split("_")[0]) or factor
            value = float(name) if re.fullmatch(r"-?\d*\.?\d+([eE][+-]?\d+)?", name) else known.parameters.get(name)
            if value is None:
                unknown.append(name)
                continue
            factor = value
        if factor <= 0:
            return None
        scale *= factor**power
    return (species[0][0], scale, ", ".join(unknown)) if [power for _, power in species] == [1] else None


def _pieces(grid: Table, known: _Definitions, remarks: Remarks) -> list[Piece]:
    row = grid.find_header(_is_header)
    if row is None:
        raise InputError(f"{grid.source} is not a PEtab measurement table: it lacks observableId, measurement or time.")
    table = grid.headed(row)
    time, measurement = table.words.index("time"), table.words.index("measurement")
    finite = [row for row, cells in enumerate(table.rows) if cells[time].lower() != "inf"]
    if len(finite) < len(table.rows):
        remarks.notes.append(f"{table.source}: steady-state rows (time inf) are left out.")
    table = table.keep(finite)
    times = read_values(table, time, None, remarks).values
    if np.isnan(times).any():
        raise InputError(f"{table.place(int(np.isnan(times).argmax()), time)}: the time is missing.")
    values = read_values(table, measurement, None, remarks).values
    noise = _cells(table, "noiseParameters")
    sd = np.array([table.parse(cell, table.source) if looks_numeric(cell) else math.nan for cell in noise])
    conditions = "experimentId" if table.column("simulationConditionId") is None else "simulationConditionId"
    keys = _records(table, conditions, "observableId", "preequilibrationConditionId", "observableParameters")
    rows_of = defaultdict(list)
    for row, key in enumerate(keys):
        rows_of[key].append(row)

    pieces = []
    scales: dict[tuple[str, str], str] = {}
    for (condition, observable, before, overrides), rows in rows_of.items():
        formula = known.formulas.get(observable, observable)
        resolved = _resolve(formula, overrides, known) if observable in known.formulas else (observable, 1.0, "")
        name, scale, unknown = resolved or (observable, 1.0, "")
        experiment = f"{condition} after {before}" if before else condition
        if scales.setdefault((name, experiment), unknown) != unknown:
            experiment += f" (scale {unknown or 1})"  # values on different unknown scales are no replicates
        if unknown:
            remarks.about(observable, "Observables that are a species times an unknown scale have arbitrary units")
        errors = sd[rows] / scale if observable in known.absolute_noise and not np.isnan(sd[rows]).all() else None
        unit = "a.u." if unknown or not resolved else None
        series = Series(name, times[rows], values[rows] / scale, unit, experiment, errors, table.source, observable)
        pieces.append(Piece(series if resolved else replace(series, formula=formula), None))
    return pieces
