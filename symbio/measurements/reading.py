"""Read time courses and baselines from files and data frames."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from symbio.chemistry import units
from symbio.errors import InputError
from symbio.files.grids import locate, no_collection, read_grids, read_pairs
from symbio.files.tables import Source, Table, filled, looks_numeric, with_header
from symbio.measurements import headers, petab
from symbio.measurements.cells import holds_values
from symbio.measurements.contrasts import read_changes
from symbio.measurements.layouts import Piece, cut, cut_headed, in_condition
from symbio.measurements.merging import merge
from symbio.measurements.model import Measurements, Series
from symbio.measurements.times import time_rank
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks

_ERRORS_NAME = re.compile(r"(?:(.*)[ _.-])?(sd|sds|std|stds|stdev|stddev|sem|stderr)", re.I)


def _stem(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return ""
    return re.sub(r"(?i)(\.(csv|tsv|txt|tab|dat|xlsx|xlsm))?(\.gz)?$", "", Path(source).name)


def _with_named_unit(pieces: list[Piece], source: Source, remarks: Remarks) -> list[Piece]:
    """Apply the unit in a file name such as metabolites_umol_per_gDW.csv."""
    unit = units.split_unit(_stem(source))[1]
    if not unit or all(piece.series.unit for piece in pieces) or re.search(r"\d[ _]*\w?M$", _stem(source)):
        return pieces  # glucose_10_mM names a dose
    remarks.notes.append(f"{source}: the unit {unit} is taken from the file's name; --unit overrides it.")
    return [replace(piece, series=replace(piece.series, unit=piece.series.unit or unit)) for piece in pieces]


def _read_sheets(source: Source, remarks: Remarks) -> list[Piece]:
    grids = read_grids(source)
    sheets = {}
    for grid in grids:
        pieces = petab.read_table(grid, source, remarks) if petab.is_measurement_table(grid) else cut(grid, remarks)
        if pieces is not None:
            sheets[grid.sheet] = pieces
        else:
            remarks.about(grid.sheet, "Sheets with no time column are left out")
    if not sheets:
        raise InputError(
            f"{grids[0].source} has no time column among {listed(filter(None, with_header(grids[0]).header), 5)}. "
            'Head one column "time", or give each time a column headed "0 min", "5 min" and so on.'
        )
    values = {sheet: pieces for sheet, pieces in sheets.items() if not _ERRORS_NAME.fullmatch(sheet)} or sheets
    names = [{(piece.series.name, piece.series.experiment) for piece in pieces} for pieces in values.values()]
    repeated = sum(map(len, names)) > len(set().union(*names))
    as_conditions = repeated and not all(map(headers.is_replicate_label, values))
    if as_conditions:
        remarks.notes.append(f"{source}: the sheets {listed(values)} repeat names, and are read as conditions.")
    result = []
    for sheet, pieces in sheets.items():
        errors = None if sheet in values else _ERRORS_NAME.fullmatch(sheet)
        condition = ((errors[1] or "") if errors else sheet) if as_conditions else ""
        result += [replace(in_condition(condition, piece), is_sd=piece.is_sd or bool(errors)) for piece in pieces]
    return result


def _refuse_errors_alone(path: Path, values_stem: str | None) -> None:
    companion = path.with_name(path.name.replace(_stem(path), values_stem or "", 1))
    if values_stem and companion.is_file():
        raise InputError(f"By its name, {path} holds the standard deviations of {companion.name}. Give that file too.")


Data: TypeAlias = "Source | Sequence[Source] | Mapping[str, float] | Set[str] | Measurements"


def read_measurements(
    source: Data, *, unit: str | None = None, samples: Source | None = None, reference: str | None = None
) -> Measurements:
    """Read time courses, or changes between two conditions."""
    if isinstance(source, Measurements):
        return source
    if samples is not None:
        raise InputError("Sample sheets are not read yet.")
    zero, first = np.zeros(1), np.zeros(1, np.intp)
    if isinstance(source, Set):
        hits = tuple(Series(name, zero, zero, conditions=first) for name in sorted(source))
        return Measurements(hits, kind="hits", conditions=("",))
    one = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if hasattr(one, "items") and not hasattr(one, "itertuples"):
        one = dict(one.items())
    else:
        try:
            return replace(_read_courses(source, unit=unit), reference=reference)
        except InputError as error:
            if "has no time column" not in str(error) or isinstance(one, list | tuple):
                raise
    folds = read_changes(one)
    series = tuple(Series(name, zero, np.array([fold]), "fold", conditions=first) for name, fold in folds.items())
    return Measurements(series, notes=folds.notes, kind="folds", conditions=("",))


@no_collection()
def _read_courses(source: Source | Sequence[Source], *, unit: str | None = None) -> Measurements:
    """Read time courses from CSV, TSV or xlsx files, PEtab problems or data frames.

    A table may be wide, long or transposed. Tables that name no condition are one experiment, and a name that occurs
    twice is replicates. `unit` applies to the columns that name none.
    """
    sources = list(source) if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    files = [locate(one).resolve() for one in sources if isinstance(one, str | os.PathLike)]
    if not sources:
        raise InputError("There is no table of measurements. Give one with --data.")
    if len(set(files)) < len(files):
        raise InputError(f"{max(files, key=files.count).name} is given twice, which would count each value twice.")
    remarks, pieces = Remarks(), []
    errors_only = all(_ERRORS_NAME.fullmatch(_stem(one)) for one in sources)
    for one in sources:
        found = petab.read_problem(locate(str(one)), remarks) if petab.is_problem(one) else _read_sheets(one, remarks)
        if errors := _ERRORS_NAME.fullmatch(_stem(one)):
            if errors_only:
                _refuse_errors_alone(locate(str(one)), errors[1])
            else:
                remarks.notes.append(f"{one} is read as standard deviations, by its name.")
                found = [replace(piece, is_sd=True) for piece in found]
        pieces += found if unit else _with_named_unit(found, one, remarks)
    return merge(pieces, unit and units.canonical(unit), remarks)


def data_files(sources: Iterable[Path | None]) -> dict[str, Path]:
    """Return the files that are read for these tables, under the names that a record of the run gives them."""
    named = {str(source): locate(source) for source in sources if source}
    return named | {str(other): other for path in named.values() for other in petab.companions(path)}


def read_baseline(source: Source | Mapping[str, float], *, unit: str | None = None) -> Measurements:
    """Read the state before a stimulus: a row under names, pairs of a name and a value, or a time course's start.

    Every series of the result is at time 0.
    """
    grid = read_pairs(source, ("name", "value")) if isinstance(source, Mapping) else read_grids(source)[0]
    remarks = Remarks()
    table = with_header(grid, headers.NAME_WORDS)
    pieces = cut(grid, remarks) if any(time_rank(cell) > 1 for cell in table.header) else None
    if pieces is None:
        pieces = cut_headed(_at_time_zero(grid, table), remarks)
    if not unit and not isinstance(source, Mapping):
        pieces = _with_named_unit(pieces, source, remarks)
    times = np.unique([time for piece in pieces for time in piece.series.times])
    if len(times) > 1 and times[0] > 0:
        raise InputError(f"{grid.source} has several times and none at 0 or before. Keep only the baseline's rows.")
    if len(times) > 1 and times[-1] > 0:
        remarks.notes.append(f"{grid.source}: the rows at time 0 or before are the baseline.")

    def at_start(piece: Piece) -> Piece:
        series = piece.series
        values = np.where((series.times <= 0) | (len(times) == 1), series.values, np.nan)
        return Piece(replace(series, times=np.zeros(len(values)), values=values), None, is_sd=piece.is_sd)

    return merge([at_start(piece) for piece in pieces], unit and units.canonical(unit), remarks)


def _at_time_zero(grid: Table, table: Table) -> Table:
    """Give a baseline table a time column, and pairs of names and values a header, so that it reads like any other."""
    header = list(table.header)
    if filled(header) == 2 and header[0] and not looks_numeric(header[0]) and looks_numeric(header[1]):
        table = grid.keep(range(len(table.title), len(grid.rows)))
        header = ["metabolite", "value", *header[2:]]
    elif table.rows and len(header) > 1 and not holds_values(table.columns[0]):
        labels_rows = table.words[0] in (*headers.CONDITION_WORDS, *headers.SAMPLE_WORDS)
        if table.words[0] in headers.WEAK_NAME_WORDS or (filled(header[1:]) == 1 and not labels_rows):
            header[0] = "metabolite"
            if unit := headers.lone_unit(header[1]):
                header[1] = f"value ({unit})"
    rows = [["0" if any(map(looks_numeric, cells)) else "", *cells] for cells in table.rows]
    return replace(table, header=["time", *header], rows=rows, title=[["", *cells] for cells in table.title])
