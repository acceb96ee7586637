"""Read measurements and baselines from files, data frames and mappings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from symbio.chemistry.units import split_unit
from symbio.errors import InputError
from symbio.files.grids import locate, no_collection, read_grids, read_pairs
from symbio.files.tables import Source, Table, filled, looks_numeric
from symbio.measurements.merging import Part, merge
from symbio.measurements.model import Measurements, Series
from symbio.measurements.reader import headers, petab
from symbio.measurements.reader.assembly import assemble
from symbio.measurements.reader.exports import plain_grids, with_title_as_name
from symbio.measurements.reader.frames import find_header, frame, stacked, with_own_header
from symbio.measurements.reader.interpretation import Options, interpret
from symbio.measurements.reader.layout import NUMBER_ROLES, Layout
from symbio.measurements.reader.reference import with_reference
from symbio.measurements.reader.scales import FOLD, kind_of, linear, stated_unit
from symbio.measurements.reader.sheet import read_sheet, write_sheet
from symbio.patterns import lazy
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks, Routine

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "Source | Sequence[Source] | Mapping[str, float] | pd.Series | Set[str] | Measurements"
_ERRORS_NAME = lazy(r"(?:(.*)[ _.-])?(sd|sds|std|stds|stdev|stddev|sem|stderr)", re.I)
_NO_DATA_SHEET = lazy(r"read ?me|meta ?data|annotation|\b(info|information|notes?|key|legend|design)\b", re.I)


class _Found(NamedTuple):
    """A table in a sheet."""

    title: str
    layout: Layout


@no_collection()
def read_measurements(
    source: Data, *, unit: str | None = None, samples: Source | None = None, reference: str | None = None
) -> Measurements:
    """Read time courses, conditions, fold changes, z-scores or hits.

    source     A file (CSV, TSV, xlsx, xls, ods, mwTab or a PEtab problem), a data frame, or a list of them. A mapping
               or a pandas Series is fold changes, and a set of names is hits.
    unit       What the values that name no unit are: "mM", or "fold", "log2FC", "log2" or "z".
    samples    A sample sheet, which says what each column and sample is. `write_samples` writes one to edit.
    reference  The condition that the others are compared with, if none is named like "control" or "WT".

    `to_frame()` has a row for each value: its `name`, `condition`, `time` and `value`. Logarithms are undone. `roles`
    says how each column was read.
    """
    if isinstance(source, Measurements):
        return _restated(source, unit, samples, reference)
    options, remarks = _options(unit, samples, reference), Remarks()
    sources = _sources(source)
    read = [_read_source(one, options, remarks) for one in sources]
    parts = _with_files_told_apart(sources, [parts for parts, _ in read], remarks)
    for label in options.sheet.unused() if options.sheet else ():
        remarks.about(label, "Samples in the sheet that are not in the data")
    roles = tuple(line for _, layouts in read for layout in layouts for line in layout.lines)
    return with_reference(replace(merge(parts, remarks), roles=roles), options.reference)


def write_samples(
    source: Data,
    path: str | os.PathLike[str],
    *,
    unit: str | None = None,
    samples: Source | None = None,
    reference: str | None = None,
) -> None:
    """Write how each column and sample is read, to edit and pass as `samples`. It works for a table that is refused.

    source, unit, samples, reference  As for `read_measurements`.
    path  A new .csv, .tsv or .xlsx file. Its columns are `table`, `column`, `label`, `role`, `name`, `condition`,
          `time`, `unit`, `reference` and `why`.
    """
    options = _options(unit, samples, reference)
    tables = [one for one in _sources(source) if not petab.is_problem(one)]
    grids = [(one, grid) for one in tables for grid in _grids(one, options) if not petab.is_measurement_table(grid)]
    lines = [line for one, grid in grids for found in _tables(grid, one, options) for line in found.layout.lines]
    if not lines:
        raise InputError("These data have no columns whose roles could change, so they need no sample sheet.")
    write_sheet(lines, options.reference, Path(path))


def _options(unit: str | None, samples: Source | None, reference: str | None) -> Options:
    for name, value in (("unit", unit), ("reference", reference)):
        if not isinstance(value, str | None):
            raise InputError(f"`{name}=` is text, not a {type(value).__name__}.")
    sheet = None if samples is None else read_sheet(samples)
    return Options(unit and stated_unit(unit), reference or (sheet.reference if sheet else None), sheet)


def _restated(read: Measurements, unit: str | None, samples: Source | None, reference: str | None) -> Measurements:
    if samples is not None:
        raise InputError("`samples=` describes a table, and these measurements have been read already.")
    if unit and read.kind == "amounts":
        stated, remarks = stated_unit(unit), Remarks()
        series = tuple(one if one.unit else linear(replace(one, unit=stated), remarks) for one in read.series)
        kinds = {kind_of(one.unit) for one in series}
        read = replace(read, series=series, kind=kinds.pop() if len(kinds) == 1 else "amounts")
    return with_reference(read, reference) if reference else read


def _sources(source: Any) -> list[Any]:
    sources = list(source) if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    files = [locate(one).resolve() for one in sources if isinstance(one, str | os.PathLike)]
    if not sources:
        raise InputError("There is no table of measurements. Give one as `data=`.")
    if len(set(files)) < len(files):
        raise InputError(f"{max(files, key=files.count).name} is given twice, which would count each value twice.")
    return sources


def _stem(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        return ""
    return re.sub(r"(?i)(\.(csv|tsv|txt|tab|dat|xls[xm]?|ods))?(\.gz|\.bz2)?$", "", Path(source).name)


def _grids(source: Any, options: Options) -> list[Table]:
    if isinstance(source, Set):
        return [read_pairs(dict.fromkeys(sorted(source, key=str)), ("metabolite", "direction"))]
    if hasattr(source, "items") and not hasattr(source, "itertuples"):
        name = getattr(source, "name", None)  # of a pandas Series, which may say "log2FC"
        named = isinstance(name, str) and kind_of(stated_unit(name)) != "amounts"
        header = name if named else "value" if options.unit or options.at_start else FOLD
        return [read_pairs(source, ("metabolite", str(header)))]
    grids = read_grids(source)
    return plain_grids(list(map(_with_a_lone_column_timed, grids)) if options.at_start else grids)


def _with_a_lone_column_timed(grid: Table) -> Table:
    """Give a baseline of one name above its values the time 0. With no separator, its unit is a cell of its own."""
    (name, *rest), *rows = ([cell for cell in cells if cell] or [""] for cells in grid.rows)
    is_lone = all(cell[0] in "([" for cell in rest) and all(len(row) == 1 and looks_numeric(row[0]) for row in rows)
    if not rows or not is_lone:
        return grid
    return replace(grid, rows=[["time", " ".join([name, *rest])], *(["0", value] for (value,) in rows)])


def _tables(grid: Table, source: object, options: Options) -> Iterator[_Found]:
    """Yield the layout of each table in a sheet."""
    header = find_header(grid)
    if header is None and max(map(filled, grid.rows)) == 2 and (options.unit or options.at_start):
        grid = with_own_header(grid, ("metabolite", "value"))
        header = find_header(grid)
    if header is None:
        return
    stem = _stem(source)
    if not options.unit and not re.search(r"\d[ _]*\w?M$", stem):  # glucose_10_mM names a dose
        options = replace(options, unit=split_unit(stem)[1])
    tables = list(stacked(grid, header))
    for number, (title, table) in enumerate(tables, 1):
        row = header if len(tables) == 1 else find_header(table)
        if row is None:
            raise InputError(
                f"{grid.source}: the table that ends at row {table.lines[-1]} has no header. Save it apart."
            )
        if len(tables) > 1:
            table = replace(table, source=f"{grid.source}, table {number}")
        yield _Found(title, interpret(frame(with_title_as_name(table, row, title or grid.sheet), row), options))


def _read_source(source: object, options: Options, remarks: Remarks) -> tuple[list[Part], list[Layout]]:
    if petab.is_problem(source):
        return [part.in_unit(options.unit) for part in petab.read_problem(locate(str(source)), remarks)], []
    grids = _grids(source, options)
    for grid in filter(petab.is_measurement_table, grids):
        return [petab.read_table(grid, source, remarks).in_unit(options.unit)], []
    sheets = {grid.sheet: list(_tables(grid, source, options)) for grid in grids}
    merit = {name: _merit(name, tables) for name, tables in sheets.items()}
    if not any(sheets.values()):
        raise InputError(
            f'{grids[0].source} has no header. Add one, such as "time, G6P, PEP" or "metabolite, fold". For pairs of '
            "a name and a number, `unit=` is enough."
        )
    for name in [name for name in sheets if merit[name] < max(merit.values())]:
        remarks.about(name, "Sheets that hold no measurements, or no times where others do, are left out")
        del sheets[name]
    layouts = [found.layout for tables in sheets.values() for found in tables]
    if not options.unit and (unit := split_unit(_stem(source))[1]) and any(one.unit == unit for one in layouts):
        remarks.notes.append(f"{source}: values with no unit are in {unit}, by the file's name. `unit=` overrides it.")
    titled = []
    for name, tables in sheets.items():
        parts = [(found.title, list(assemble(found.layout, remarks))) for found in tables]
        titled.append((name, _told_apart(parts, f"{tables[0].layout.source}: the tables", remarks)))
    return _told_apart(titled, f"{source}: the sheets", remarks, whatever_the_times=True), layouts


def _merit(name: str, tables: Sequence[_Found]) -> tuple[bool, ...]:
    layouts = [found.layout for found in tables]
    has_values = any(layout.having(*NUMBER_ROLES, "unclear") and not layout.doubt for layout in layouts)
    is_data = has_values and not _NO_DATA_SHEET.search(name)
    return is_data, is_data and any(layout.timed for layout in layouts), has_values, bool(layouts)


def _told_apart(
    titled: Sequence[tuple[str, list[Part]]], what: str, remarks: Remarks, whatever_the_times: bool = False
) -> list[Part]:
    """Titles are conditions where the tables would otherwise repeat one another. "SD" titles standard deviations."""
    errors = {title: found[1] or "" for title, _ in titled if (found := _ERRORS_NAME.fullmatch(title))}
    errors = errors if any(title not in errors for title, _ in titled) else {}
    values = [(title, parts) for title, parts in titled if title not in errors]
    titles = [title for title, _ in values]
    are_conditions = False
    if any(title and not headers.is_replicate_label(title) for title in titles[1:]):
        keys = [set().union(*(part.keys(not whatever_the_times) for part in parts)) for _, parts in values]
        are_conditions = sum(map(len, keys)) > len(set().union(*keys))
    if are_conditions:
        remarks.notes.append(f"{what} {listed(titles)} repeat names, and are read as conditions.")
    result = []
    for title, parts in titled:
        for part in parts:
            part = part.as_spreads() if title in errors else part
            result.append(part.within(errors.get(title, title)) if are_conditions else part)
    return result


def _with_files_told_apart(sources: Sequence[object], read: Sequence[list[Part]], remarks: Remarks) -> list[Part]:
    """Files of time courses are one experiment. With no times, files that repeat names are conditions."""
    stems = [_stem(source) for source in sources]
    errors = [found for stem in stems if (found := _ERRORS_NAME.fullmatch(stem))]
    if len(errors) == len(stems):
        path = locate(str(sources[0]))
        companion = path.with_name(path.name.replace(stems[0], errors[0][1] or "", 1))
        if errors[0][1] and companion.is_file():
            raise InputError(
                f"By its name, {path} holds the standard deviations of {companion.name}. Give that file too."
            )
    elif errors:
        remarks.notes.append(Routine(f"Read as standard deviations, by the name: {listed(one[0] for one in errors)}."))
    if not all(part.conditions for parts in read for part in parts):
        stems = [stem if _ERRORS_NAME.fullmatch(stem) else "" for stem in stems]
    return _told_apart(list(zip(stems, read, strict=True)), "The files", remarks)


def data_files(sources: Iterable[Path | None]) -> dict[str, Path]:
    """Return the files that are read for these tables, under the names that a record of the run gives them."""
    named = {str(source): locate(source) for source in sources if source}
    return named | {str(other): other for path in named.values() for other in petab.companions(path)}


def read_baseline(source: Source | Mapping[str, float] | pd.Series, *, unit: str | None = None) -> Measurements:
    """Read the state before a stimulus. Every series of the result is at time 0.

    source  A row under a header of names, pairs of a name and a value, or a time course whose start is used.
    unit    That of the values that name none.
    """
    remarks = Remarks()
    parts, _ = _read_source(source, replace(_options(unit, None, None), at_start=True), remarks)
    if any(part.hits for part in parts):
        raise InputError(f"{parts[0].source} has names but no values. A baseline needs both.")
    read = merge(parts, remarks)
    times = np.unique(np.concatenate([series.times for series in read.series]))
    if len(times) > 1 and times[0] > 0:
        raise InputError(f"{parts[0].source} has several times and none at 0 or before. Keep only the baseline's rows.")
    notes = list(read.notes)
    if len(times) > 1 and times[-1] > 0:
        notes.append(f"{parts[0].source}: the rows at time 0 or before are the baseline.")
    starts = [one for series in read.series for one in _at_start(series, read.conditions, len(times) == 1)]
    return Measurements(tuple(starts), None, tuple(notes))


def _at_start(series: Series, conditions: Sequence[str], one_time: bool) -> Iterator[Series]:
    if series.conditions is None:
        parts = {series.experiment: (series.times <= 0) | one_time}
    else:
        parts = {one if len(conditions) > 1 else "": series.conditions == n for n, one in enumerate(conditions)}
    for experiment, chosen in parts.items():
        if chosen.any():
            yield replace(series.take(chosen), times=np.zeros(chosen.sum()), experiment=experiment, conditions=None)
