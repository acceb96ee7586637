"""PEtab problems. An observable that is a species, or a multiple of one, is a measurement of that species."""

import ast
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from symbio.chemistry.units import finite
from symbio.errors import InputError
from symbio.files import grids
from symbio.files.documents import Document, read_bytes
from symbio.files.tables import HEADER_SEARCH_ROWS, Table, is_gap, looks_numeric
from symbio.measurements.merging import Part
from symbio.measurements.model import Series
from symbio.measurements.reader.cells import read_block
from symbio.measurements.reader.times import without_dust
from symbio.wording.remarks import Remarks

_MAX_FORMULA_LENGTH = 1000
_MAX_PROBLEM_BYTES = 1_000_000


@dataclass
class _Definitions:
    formulas: dict[str, str] = field(default_factory=dict)
    placeholders: dict[str, list[str]] = field(default_factory=dict)
    """The names that an observable's observableParameters stand for, where PEtab 2 lists them."""
    absolute_noise: set[str] = field(default_factory=set)
    """The observables whose noiseParameters are standard deviations of the values themselves."""
    parameters: dict[str, float | None] = field(default_factory=dict)
    """None for a parameter that is estimated."""
    species: set[str] = field(default_factory=set)
    """Empty when the model is not at hand."""
    compartments: dict[str, str] = field(default_factory=dict)
    """Those of the species that are amounts."""
    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    """What each condition, or in PEtab 2 each experiment, sets."""
    starts: dict[str, list[float]] = field(default_factory=dict)
    """When the periods of each PEtab 2 experiment start."""


def _is_header(cells: list[str]) -> bool:
    words = {cell.lower() for cell in cells}
    return {"observableid", "measurement", "time"} <= words and bool(words & {"simulationconditionid", "experimentid"})


def is_measurement_table(grid: Table) -> bool:
    top = "".join(grid.text.lines[:HEADER_SEARCH_ROWS])
    return "observableid" in top.lower() and grid.find_header(_is_header) is not None


def _cells(table: Table, name: str) -> Sequence[str]:
    column = table.column(name)
    return [""] * len(table.rows) if column is None else table.cells(column)


def _records(table: Table, *names: str) -> Iterable[tuple[str, ...]]:
    return zip(*(_cells(table, name) for name in names), strict=True)


def _definitions(files: Mapping[str, list[Path]]) -> _Definitions:
    known = _Definitions()
    for path in files.get("observable", ()):
        _read_observables(grids.read_table(path, ["observableId"]), known)
    for path in filter(Path.is_file, files.get("sbml", ())):
        _read_model(Document.open(path), known)
    for path in files.get("parameter", ()):
        table = grids.read_table(path, ["parameterId"])
        for name, value, estimated in _records(table, "parameterId", "nominalValue", "estimate"):
            fixed = estimated.lower() in ("0", "false") and looks_numeric(value)
            known.parameters[name] = table.parse(value, table.source) if fixed else None
    conditions: dict[str, dict[str, str]] = defaultdict(dict)
    for path in filter(Path.is_file, files.get("condition", ())):
        table = grids.read_table(path, ["conditionId"])
        for name, target, value in _records(table, "conditionId", "targetId", "targetValue"):
            conditions[name][target] = value
        for name, cells in zip(_cells(table, "conditionId"), table.rows, strict=True):
            conditions[name] |= dict(zip(table.header, cells, strict=True))
    known.settings = {} if files.get("experiment") else conditions
    for path in files.get("experiment", ()):
        table = grids.read_table(path, ["experimentId"])
        given = _cells(table, "time")
        times = [-math.inf if cell.lower() == "-inf" else table.parse(cell, table.source) for cell in given]
        periods = zip(times, _records(table, "experimentId", "conditionId"), strict=True)
        for time, (name, condition) in sorted(periods, key=lambda period: period[0]):
            known.settings.setdefault(name, {}).update(conditions[condition])
            starts = known.starts.setdefault(name, [])
            if time > -math.inf and time not in starts:
                starts.append(time)
    return known


def _read_observables(table: Table, known: _Definitions) -> None:
    columns = ("observableId", "observableFormula", "observablePlaceholders", "noiseFormula", "noisePlaceholders")
    noises = _records(table, "observableTransformation", "noiseDistribution")
    for (name, formula, placeholders, noise, own), kinds in zip(_records(table, *columns), noises, strict=True):
        known.formulas[name] = formula
        known.placeholders[name] = [one.strip() for one in placeholders.split(";") if one.strip()]
        is_placeholder = re.fullmatch(r"noiseParameter1\w*", noise) or (own and noise == own)
        if is_placeholder and set(kinds) <= {"", "lin", "normal"}:
            known.absolute_noise.add(name)


def _read_model(document: Document, known: _Definitions) -> None:
    """In formulas, a species with only substance units is an amount. The pathway has its concentration."""
    if not document.is_xml:
        return
    root = document.xml
    sizes = {one.get("id", ""): finite(one.get("size", "1")) for one in root.iterfind(".//{*}compartment")}
    computed = {
        one.get("variable") or one.get("symbol") for one in root.iter() if one.tag.endswith(("Rule", "Assignment"))
    }
    known.parameters |= {name: None if name in computed else size for name, size in sizes.items()}
    for one in root.iterfind(".//{*}species"):
        known.species.add(one.get("id", ""))
        if one.get("hasOnlySubstanceUnits") in ("true", "1") and sizes.get(one.get("compartment", "")):
            known.compartments[one.get("id", "")] = one.get("compartment", "")


def _files(path: Path) -> dict[str, list[Path]]:
    """Return the files that a problem names, under measurement, observable, parameter, sbml and so on."""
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


def read_problem(path: Path, remarks: Remarks) -> list[Part]:
    files = _files(path)
    if not files["measurement"]:
        raise InputError(f"{path} is not a PEtab problem: it names no measurement_files.")
    known = _definitions(files)
    return [_part(grids.read_grids(one)[0], known, remarks) for one in files["measurement"]]


def read_table(grid: Table, source: object, remarks: Remarks) -> Part:
    """Read a measurement table, with the definitions of the problem beside it if there is one."""
    if not isinstance(source, str | os.PathLike):
        return _part(grid, _Definitions(), remarks)
    files = _beside(grids.locate(source))
    if not files["observable"]:
        remarks.notes.append(f"{source}: no table of observables was found, so their ids are taken as names.")
    return _part(grid, _definitions(files), remarks)


def _beside(table: Path) -> dict[str, list[Path]]:
    for problem in sorted(table.parent.glob("*.y*ml")):
        if problem.is_file() and table.name.encode() in read_bytes(problem):
            return _files(problem) | {"problem": [problem], "measurement": []}
    found = list(table.parent.glob("observables*.tsv"))
    return defaultdict(list, observable=found if len(found) == 1 else [])


def is_problem(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".yaml", ".yml")


def companions(path: Path) -> list[Path]:
    """Return the other files that are read with a problem, or with one of its measurement tables."""
    if not is_problem(path) and b"observableid" not in read_bytes(path, 100_000).lower():
        return []
    files = _files(path) if is_problem(path) else _beside(path)
    kinds = ("problem", "measurement", "observable", "parameter", "condition", "experiment", "sbml")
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


def _resolve(observable: str, overrides: str, condition: str, known: _Definitions) -> tuple[str, float, str] | None:
    """Return an observable's species, known scale and unknown scales; None if it is no multiple of a species."""
    formula = known.formulas[observable]
    try:
        if re.fullmatch(r"\w+", formula):
            factors: list[tuple[str | float, int]] = [(formula, 1)]
        else:
            factors = _factors(ast.parse(formula, mode="eval").body) if len(formula) < _MAX_FORMULA_LENGTH else []
    except (ValueError, SyntaxError, RecursionError):
        return None
    values = [value.strip() for value in overrides.split(";")]
    given = {f"observableParameter{n}_{observable}": value for n, value in enumerate(values, 1)}
    given |= dict(zip(known.placeholders[observable], values, strict=False))
    settings = known.settings.get(condition, {})
    factors += [(known.compartments[name], power) for name, power in factors if name in known.compartments]
    species, scale, unknown = [], 1.0, []
    for factor, power in factors:
        if isinstance(factor, str):
            placeholder = factor.startswith("observableParameter") or factor in known.placeholders[observable]
            if factor in known.species or not (known.species or placeholder or factor in known.parameters):
                species.append((factor, power))
                continue
            name = given.get(factor) or given.get(f"{factor.split('_')[0]}_{observable}") or factor
            name = name if is_gap(settings.get(name, "")) else settings[name]
            value = known.parameters.get(name) if finite(name) is None else finite(name)
            if value is None:
                unknown.append(name)
                continue
            factor = value
        if factor <= 0:
            return None
        scale *= factor**power
    return (species[0][0], scale, ", ".join(unknown)) if [power for _, power in species] == [1] else None


def _part(grid: Table, known: _Definitions, remarks: Remarks) -> Part:
    row = grid.find_header(_is_header)
    if row is None:
        raise InputError(f"{grid.source} is not a PEtab measurement table: it lacks observableId, measurement or time.")
    table = grid.headed(row)
    time, measurement = table.words.index("time"), table.words.index("measurement")
    transient = [row for row, cells in enumerate(table.rows) if cells[time].lower() != "inf"]
    if len(transient) < len(table.rows):
        remarks.notes.append(f"{table.source}: steady-state rows (time inf) are left out.")
    table = table.keep(transient)
    times, values = read_block(table, [time, measurement], [None, None], remarks).values.T
    if np.isnan(times).any():
        raise InputError(f"{table.place(int(np.isnan(times).argmax()), time)}: the time is missing.")
    noise = _cells(table, "noiseParameters")
    sd = np.array([table.parse(cell, table.source) if looks_numeric(cell) else math.nan for cell in noise])
    conditions = "experimentId" if table.column("simulationConditionId") is None else "simulationConditionId"
    keys = _records(table, conditions, "observableId", "preequilibrationConditionId", "observableParameters")
    rows_of = defaultdict(list)
    for row, key in enumerate(keys):
        rows_of[key].append(row)

    part = Part(table.source)
    scales: dict[tuple[str, str], str] = {}
    for (condition, observable, before, overrides), rows in rows_of.items():
        formula = known.formulas.get(observable, observable)
        as_it_is = (observable, 1.0, "")
        resolved = _resolve(observable, overrides, condition, known) if observable in known.formulas else as_it_is
        name, scale, unknown = resolved or as_it_is
        experiment = f"{condition} after {before}" if before else condition
        if scales.setdefault((name, experiment), unknown) != unknown:
            experiment += f" (scale {unknown or 1})"  # values on different unknown scales are no replicates
        if unknown:
            remarks.about(observable, "Observables that are a species times an unknown scale have arbitrary units")
        errors = sd[rows] / scale if observable in known.absolute_noise and not np.isnan(sd[rows]).all() else None
        unit = "a.u." if unknown or not resolved else None
        since = without_dust(times[rows] - _start(condition, known, remarks))
        series = Series(name, since, values[rows] / scale, unit, experiment, errors, table.source, observable)
        part.series.append(series if resolved else replace(series, formula=formula))
    return part


def _start(experiment: str, known: _Definitions, remarks: Remarks) -> float:
    """Return the time of an experiment's one change of conditions, which its measurements are counted from."""
    starts = known.starts.get(experiment, [])
    if len(starts) > 1:
        raise InputError(
            f'The PEtab experiment "{experiment}" changes its conditions at {len(starts)} times, and a time course '
            "follows one change. Give the measurements of one period, as a table of their own."
        )
    if starts and starts[0]:
        remarks.about(experiment, "Times are counted from the start of each experiment")
    return starts[0] if starts else 0.0
