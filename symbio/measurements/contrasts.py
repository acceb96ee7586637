"""Fold changes between two conditions."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean, geometric_mean

import numpy as np

from symbio.chemistry.units import conversion, kind, split_unit
from symbio.errors import InputError
from symbio.files.grids import read_grids, read_pairs
from symbio.files.tables import Source, Table, filled, with_header, word
from symbio.measurements import headers
from symbio.measurements.cells import holds_values, read_values
from symbio.measurements.rows import named_rows
from symbio.measurements.times import time_rank
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks

_CHANGE = r"(fc|fold|foldchanges?|ratio)"
_SCALES: dict[str, Callable[[float], float]] = {
    rf"(?!.*(log|ln{_CHANGE})).*(fold|ratio\b|^ratio).*|fc": lambda value: value,
    rf".*log2.*{_CHANGE}.*|.*{_CHANGE}log2|log2|l2fc|lfc": lambda value: 2.0**value,
    rf"(ln|loge){_CHANGE}?|{_CHANGE}ln": math.exp,
    rf".*log10.*{_CHANGE}.*|{_CHANGE}log10|log10": lambda value: 10.0**value,
    r"(percent|pct)change|change(percent|pct)": lambda value: 1 + value / 100,
}
_STATISTIC = re.compile(r"p|q|t|b|(adj)?[pq]val(ue)?|padj|fdr|stat|lfcse|basemean|aveexpr|neglog.*|.*log10p(val(ue)?)?")
_REFERENCE = re.compile(
    r"(control|ctrl|ctl|wt|wildtype|before|pre|baseline|basal|ref|reference|untreated|mock|vehicle|dmso|parent|t0).*"
)
_CHANGED = re.compile(r"(after|post|treated|treatment|perturbed|mutant|mut|ko|kd|oe|knock(out|down)|case|test).*")
_WAY_OUT = 'Head one column "fold" or "log2FC", or two columns "control" and "treated".'


@dataclass(frozen=True, eq=False)
class Changes(Mapping[str, float]):
    """Each name's value in the changed condition, divided by its value in the reference."""

    folds: dict[str, float]
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> float:
        return self.folds[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.folds)

    def __len__(self) -> int:
        return len(self.folds)


def _key(header: str) -> str:
    return word(header.replace("%", "percent"))


def _scale(header: str) -> int | None:
    key = _key(header)
    if _STATISTIC.fullmatch(key) or "concentration" in key or headers.parse_label(header).role in ("sd", "other"):
        return None
    return next((n for n, pattern in enumerate(_SCALES) if re.fullmatch(pattern, key)), None)


def _is_condition(label: str) -> bool:
    return bool(_REFERENCE.fullmatch(word(label)) or _CHANGED.fullmatch(word(label)))


def _by_name(grid: Table) -> Table:
    """Return the table with a row for each name, turning one that has a row for each condition."""
    table = with_header(grid, headers.NAME_WORDS)
    if any(time_rank(cell) > 2 for cell in table.header):
        raise InputError(f"{table.source} is a time course, not a table of changes. {_WAY_OUT}")
    if not table.rows or len(table.header) < 2:
        raise InputError(f"{table.source} needs a column of names and at least one row of values. {_WAY_OUT}")
    labels = table.columns[0]
    sideways = table.words[0] in (*headers.CONDITION_WORDS, *headers.SAMPLE_WORDS) or all(
        _is_condition(label) or _scale(label) is not None for label in labels
    )
    if sideways and table.column(*headers.NAME_WORDS) is None and all(_scale(cell) is None for cell in table.header):
        return grid.keep(range(len(table.title), len(grid.rows))).turned().headed(0)
    return table


def _from_folds(table: Table, name: int, columns: list[int], remarks: Remarks) -> Iterator[tuple[str, float]]:
    scale = min(_scale(table.header[n]) or 0 for n in columns)
    columns = [n for n in columns if _scale(table.header[n]) == scale]
    if len({_condition(table.header[n]) for n in columns}) > 1:
        raise InputError(f"{table.source} has several changes: {listed(table.header[n] for n in columns)}. Keep one.")
    for column in columns:
        for row, value in enumerate(read_values(table, column, None, remarks).values.tolist()):
            if scale == 0 and value < 0:
                raise InputError(
                    f"{table.place(row, column)}: a fold change cannot be negative. "
                    'Write a halving as 0.5, or head a column of logarithms "log2FC" or "lnFC".'
                )
            if scale in (1, 2, 3) and abs(value) > 100:
                raise InputError(f"{table.place(row, column)}: {value:g} is too large for a logarithm of a change.")
            if not math.isnan(value):
                yield table.rows[row][name], list(_SCALES.values())[scale](value)


def _condition(header: str) -> str:
    label = headers.parse_label(header)
    return headers.numbered_stem(label.name) or re.sub(
        r"(?i)^(wt|ko|ctrl|control|treated|mutant)\d$", r"\1", label.name
    )


def _from_levels(table: Table, name: int, columns: list[int], remarks: Remarks) -> Iterator[tuple[str, float]]:
    condition, value = table.column(*headers.CONDITION_WORDS), table.column(*headers.VALUE_WORDS)
    long = condition is not None and value in columns
    levels: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    first_unit = None
    for column in [value] if long and value is not None else columns:
        values, _, unit = read_values(table, column, headers.parse_label(table.header[column]).unit, remarks)
        first_unit = first_unit or unit
        factor = conversion(unit, first_unit) if unit else 1.0
        if factor is None or kind(unit) == "log":
            raise InputError(f'{table.source}: "{table.header[column]}" is not on one linear scale with the rest.')
        for row in np.flatnonzero(~np.isnan(values)).tolist():
            label = table.rows[row][condition] if long and condition is not None else _condition(table.header[column])
            levels[label][table.rows[row][name]].append(values[row] * factor)
    references = [label for label in levels if _REFERENCE.fullmatch(word(label))] or [
        label for label in levels if not _CHANGED.fullmatch(word(label))
    ]
    if len(levels) != 2 or len(references) != 1:
        cause = "which is the reference" if len(levels) == 2 else "what change is meant"
        raise InputError(f"{table.source}: {listed(levels) or 'the header'} does not say {cause}. {_WAY_OUT}")
    before = levels.pop(references[0])
    ((changed, after),) = levels.items()
    remarks.notes.append(f'{table.source}: each change is "{changed}" divided by "{references[0]}".')
    for species in (species for species in after if species in before):
        reference = fmean(before[species])
        yield species, fmean(after[species]) / reference if reference > 0 else 0.0


def read_changes(source: Source | Mapping[str, float]) -> Changes:
    """Read names with a fold change, its logarithm, or their values in a reference and a changed condition."""
    grid = read_pairs(source, ("name", "fold")) if isinstance(source, Mapping) else read_grids(source)[0]
    table, remarks = _by_name(grid), Remarks()
    table = table.keep([row for row, cells in enumerate(table.rows) if filled(cells) > 1])
    texts = [n for n, cells in enumerate(table.columns) if not holds_values(cells)]
    name = table.column(*headers.NAME_WORDS, *headers.WEAK_NAME_WORDS)
    name = name if name in texts else next(iter(texts), None)
    if name is None:
        raise InputError(f"{table.source} has no column of names. {_WAY_OUT}")
    table = named_rows(table, name, [n for n in range(len(table.header)) if n not in texts])
    skipped = (*headers.FEATURE_WORDS, *headers.REPLICATE_WORDS, *headers.SAMPLE_WORDS, "")
    numeric = [
        n
        for n, cell in enumerate(table.header)
        if n not in texts
        and table.words[n] not in skipped
        and not _STATISTIC.fullmatch(_key(cell))
        and headers.parse_label(cell).role not in ("sd", "other")
    ]
    folds = [n for n in numeric if _scale(table.header[n]) is not None]
    if not folds and (
        logs := [table.header[n] for n in numeric if re.fullmatch(rf"log{_CHANGE}?", _key(table.header[n]))]
    ):
        raise InputError(f'{table.source}: "{logs[0]}" does not say which logarithm. Head it log2FC, log10FC or lnFC.')
    condition = table.column(*headers.CONDITION_WORDS)
    if folds and condition is not None and len(set(table.columns[condition])) > 1:
        raise InputError(f"{table.source} has changes for {listed(table.columns[condition])}. Keep the rows of one.")
    found = defaultdict(list)
    for label, fold in (_from_folds if folds else _from_levels)(table, name, folds or numeric, remarks):
        if fold > 0:
            found[split_unit(label)[0]].append(fold)
    for label in table.columns[name]:
        if split_unit(label)[0] not in found:
            remarks.about(label, "Names with a missing or zero value have no fold change, and are left out")
        elif len(found[split_unit(label)[0]]) > 1:
            remarks.about(label, "Repeated changes are replaced by their geometric mean")
    if not found:
        raise InputError(f"{table.source} holds no fold change above zero.")
    means = {label: values[0] if len(values) == 1 else geometric_mean(values) for label, values in found.items()}
    return Changes({label: float(fold) for label, fold in means.items()}, remarks.all())
