"""Reads the columns beside a column of names: which hold the values, and each one's condition and time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from symbio.chemistry.units import split_unit
from symbio.files.tables import looks_numeric
from symbio.measurements import headers
from symbio.measurements.cells import read_block
from symbio.measurements.header_rows import Layer, composed
from symbio.measurements.layout import Layout
from symbio.measurements.model import Line
from symbio.measurements.samples import Sample, is_no_sample, read_samples, refines, without_ending
from symbio.measurements.scales import FOLD, PERCENT_CHANGE, Z, combined, contrast, is_log, kind_of, split_scale
from symbio.measurements.times import looks_like_time
from symbio.wording.remarks import Remarks

_QUANTITY = r"(?P<quantity>(?:(?:peak|total|norm(?:ali[sz]ed|\.)?|raw|group|calculated)[ _]?)?[a-z]+)"
_DECORATED = [
    re.compile(pattern, re.I)
    for pattern in (
        r"datafile:(?P<sample>.+):(?P<quantity>[^:]+)",  # MZmine 3
        rf"{_QUANTITY}[:_ ]+(?P<sample>.+)",  # Compound Discoverer
        rf"(?P<sample>.+?)[ _]{_QUANTITY}",  # MZmine 2, Skyline
    )
]
_CHANGE_UNITS = ("log2 fold", "log10 fold", "ln fold", FOLD, PERCENT_CHANGE, "log fold", Z)
"""In order of preference. Logarithms keep their digits where a change is a large fall."""
_NO_SAMPLE = "it is a blank, a standard or a quality control"


@dataclass(eq=False)
class _Column:
    index: int
    line: Line
    text: str
    stem: str
    """The label of its sample or its contrast."""
    statistic: headers.Statistic
    quantity: int | None = None
    """Its rank among `headers.QUANTITIES`, where the header names one."""

    @property
    def is_change(self) -> bool:
        return kind_of(self.line.unit) != "amounts"

    @property
    def is_extra(self) -> bool:
        return self.statistic in ("spread", "sem", "count")


def read_sample_columns(layout: Layout, layers: Sequence[Layer], reference: str | None, timed: bool) -> None:
    """`timed` says that the rows have times."""
    labelled = [layer for layer in layers if layer.is_open or (layer.is_main and layer.line.role != "statistic")]
    labelled = [layer for layer in labelled if layer.line.role not in ("replicate", "unit")]
    labels = next((layer for layer in labelled if layer.is_main), labelled[-1] if labelled else None)
    found = [_read(layout, n, composed(layers, labels, n), timed) for n in layout.having("value")]
    owners = _owners(layout, found)
    columns = _kept([one for one in found if not one.is_extra])
    columns = _kept(_one_quantity(columns, layout))
    columns = _kept(_without_summaries(columns))
    columns = _kept(_changes_or_samples(columns, layout, reference))
    if labels and len(layers) == 1:
        columns = _kept(_without_annotations(columns, layout))
    if columns:
        _read_contrasts(columns, layout, reference)
        _describe(columns, layout, layers, labels, timed)
    for extra, owner in owners:
        line = extra.line
        line.condition, line.time = owner.line.condition, owner.line.time
        line.role = extra.statistic if owner.line.role == "value" else "ignored"  # type: ignore[assignment]


def _kept(columns: Sequence[_Column]) -> list[_Column]:
    return [one for one in columns if one.line.role in ("value", "inverse")]


def _read(layout: Layout, index: int, text: str, timed: bool) -> _Column:
    line = layout.columns[index]
    line.label = line.label or text
    is_quantity = headers.rank_among(headers.QUANTITIES, text) is not None
    rest, scale = (text, None) if is_quantity else split_scale(text)
    stem, unit, statistic = headers.read_heading(rest)
    if statistic == "replicate":
        stem, statistic = split_unit(rest)[0], "value"
    if not unit and not scale and (unit := headers.lone_unit(stem) if len(stem) > 1 and not is_quantity else None):
        stem = ""
    if is_log(scale) and kind_of(scale) == "amounts" and (contrast(stem).reference or not (stem or unit or timed)):
        scale = f"{scale} {FOLD}"  # as in log2(KO/WT)
    elif not scale and "/" in stem and all(map(headers.names_a_group, stem.split("/"))):
        scale = FOLD
    line.unit = combined(scale, unit) or ""
    column = _Column(index, line, text, stem, statistic, headers.rank_among(headers.QUANTITIES, stem))
    if column.quantity is not None:
        column.stem = ""
    for pattern in _DECORATED if column.quantity is None else ():
        if (found := pattern.fullmatch(stem)) and (
            rank := headers.rank_among(headers.QUANTITIES, found["quantity"])
        ) is not None:
            column.stem, column.quantity = found["sample"], rank
            break
    column.stem = without_ending(column.stem)
    if statistic == "other" or (text != line.label and (headers.is_annotation(text) or text.endswith(" p"))):
        line.leave_out()
    elif is_no_sample(column.stem):
        line.leave_out(_NO_SAMPLE)
    return column


def _owners(layout: Layout, columns: Sequence[_Column]) -> list[tuple[_Column, _Column]]:
    """Pair each SD and N with its values. With none to belong to, "WT_SD" and "N" are the names of samples."""
    values = [one for one in columns if not one.is_extra and one.statistic != "other"]
    pairs: list[tuple[_Column, _Column]] = []
    for extra in (one for one in columns if one.is_extra):
        alike = [one for one in values if one.stem == extra.stem or not extra.stem]
        before = [one for one in alike if one.index < extra.index]
        owner = before[-1] if before else alike[0] if alike and (extra.stem or len(alike) == 1) else None
        if extra.statistic == "count" and not any(owner is other for _, other in pairs):
            owner = None
        if owner:
            pairs.append((extra, owner))
        elif not extra.stem and extra.statistic == "count" and _are_counts(layout.frame.cells(extra.index)):
            extra.line.leave_out()
        elif extra.stem and any(one.stem.startswith(extra.stem) for one in values) and extra.statistic != "count":
            has_own = any(re.fullmatch(rf"{re.escape(extra.stem)}[ _.-]*(rep|r)?\d+", one.stem, re.I) for one in values)
            if has_own:
                extra.line.leave_out()
            else:
                extra.stem, extra.statistic = split_unit(extra.text)[0], "value"
        else:
            extra.stem, extra.statistic = split_unit(extra.text)[0], "value"
    return pairs


def _are_counts(cells: Sequence[str]) -> bool:
    return all(cell.isdigit() and len(cell) < 4 for cell in cells if cell) and len(set(cells)) <= max(len(cells) / 2, 1)


def _one_quantity(columns: Sequence[_Column], layout: Layout) -> Sequence[_Column]:
    """Where headers name quantities, as "Area: WT" and "Height: WT" do, keep the best, and nothing that names none."""
    named = [one for one in columns if one.quantity is not None and not one.is_change]
    plain = [one for one in columns if one.quantity is None and not one.is_change]
    with_samples = [one for one in named if one.stem]
    by_rows = layout.having("time", "condition", "sample")
    if not with_samples and len(plain) > 1 and (not by_rows or all(_is_replicate(one.stem) for one in plain)):
        for one in named:  # a summary of the samples beside it
            one.line.leave_out()
        return columns
    if not (named := with_samples if len(with_samples) > 1 else named):
        return columns
    best = min(one.quantity or 0 for one in named)
    named = [one for one in named if one.quantity == best] if not with_samples else named
    first = min(named, key=lambda one: is_log(one.line.unit))
    kept = {one.index for one in named if one.quantity == best and (with_samples or one.text == first.text)}
    samples = [one.stem for one in named if one.stem]
    for one in (one for one in columns if one.index not in kept and not one.is_change):
        is_sample = samples and one.quantity is None and headers.names_a_group(one.stem) and ":" not in one.stem
        if not is_sample or any(sample in one.stem for sample in samples):
            one.line.leave_out()
    return columns


def _is_replicate(label: str) -> bool:
    return headers.is_replicate_label(label) and not label.isalpha()


def _without_summaries(columns: Sequence[_Column]) -> Sequence[_Column]:
    singles = [one.stem for one in columns if one.statistic == "value" and not one.is_change]
    for one in (one for one in columns if not one.is_change):
        if one.statistic == "mean":
            alike = re.compile(rf"{re.escape(one.stem)}(?![a-z])", re.I)
            is_summary = sum(not one.stem or bool(alike.match(stem)) for stem in singles) > 1
            if not one.stem and not is_summary:  # the only value, beside numbers of unknown meaning
                for other in (other for other in columns if other.statistic == "value" and other.quantity is None):
                    if not headers.names_a_group(other.stem) and not other.is_change:
                        other.line.leave_out()
        else:
            is_summary = one.stem.casefold() in headers.SUMMARY_WORDS and len(singles) > 1
        if is_summary:
            one.line.leave_out("it is computed from other columns")
    return columns


def _changes_or_samples(columns: Sequence[_Column], layout: Layout, reference: str | None) -> Sequence[_Column]:
    """A table that has both gives its changes, unless only the samples have times or hold the reference asked for."""
    samples = [one for one in columns if not one.is_change]
    for one in (
        one
        for one in columns
        if one.is_change and any(other.quantity is not None for other in samples) + len(samples) > 1
    ):
        sure = re.search(r"(?i)fold|log|score|change|l2?fc", one.text) or contrast(one.stem).reference
        if not sure and one.stem.isdigit():  # FC_1 beside MC_1
            one.stem, one.line.unit = one.text, ""
        elif not sure and (one.stem or one.line.unit == Z):  # "S/N ratio", "ion ratio", or z for the charge
            one.line.leave_out()
    changes = [one for one in _kept(columns) if one.is_change]
    if not changes:
        return columns
    samples = [one for one in columns if not one.is_change and len(one.stem) != 1 and one.stem != "stat"]
    groups = read_samples([one.stem for one in samples]) if samples else []
    only_samples_timed = any(group.time for group in groups) and not any(
        group.time for group in read_samples([one.stem for one in changes])
    )
    asked = reference and any(reference.casefold() == group.condition.casefold() for group in groups)
    if only_samples_timed or (asked and not any(contrast(one.stem).reference for one in changes)):
        kept = samples
    else:
        ranks = [_CHANGE_UNITS.index(one.line.unit) if one.line.unit in _CHANGE_UNITS else 0 for one in changes]
        kept = [one for one, rank in zip(changes, ranks, strict=True) if rank == min(ranks)]
        if len(kept) == 1 and not kept[0].stem:
            _check_direction(kept[0], samples, groups, layout)
    indices = {one.index for one in kept}
    for one in (one for one in columns if one.index not in indices):
        one.line.leave_out("other columns give the same changes" if one in samples or one.is_change else "")
    return columns


def _check_direction(change: _Column, samples: Sequence[_Column], groups: Sequence[Sample], layout: Layout) -> None:
    """A bare "FC" is taken as changed over reference, unless the samples beside it show the opposite."""
    conditions = [group.condition for group in groups]
    reference = headers.usual_reference(conditions)
    if len(set(conditions)) != 2 or reference is None:
        return
    indices = [change.index, *(one.index for one in samples)]
    values = read_block(layout.frame.body, indices, [None] * len(indices), Remarks()).values
    values = values[~np.isnan(values).any(axis=1)]
    in_reference = np.array([condition == reference for condition in conditions])
    rises = np.sign(values[:, 1:][:, ~in_reference].mean(axis=1) - values[:, 1:][:, in_reference].mean(axis=1))
    if (rises * np.sign(values[:, 0] - (change.line.unit == FOLD))).sum() < 0:
        change.line.role = "inverse"


def _without_annotations(columns: Sequence[_Column], layout: Layout) -> Sequence[_Column]:
    """Samples stand together. Numbers among the columns that describe each compound are taken to describe it too."""
    describing = [
        not numeric or headers.role_of(line.label) in ("ignored", "ion", "id")
        for line, numeric in zip(layout.columns, layout.frame.numeric, strict=True)
    ]
    barriers = np.cumsum(describing).tolist()
    plain = [one for one in columns if not one.is_change and one.quantity is None]
    runs = [list(run) for _, run in groupby(plain, key=lambda one: barriers[one.index])]
    main = max(reversed(runs), key=len, default=[])
    if len(main) < 2:
        return columns
    numbered = [any(map(str.isdigit, one.stem)) for one in main]
    start = numbered.index(True) if any(numbered) else 0
    annotated = any(a and b for a, b in zip(describing[: main[0].index], layout.frame.numeric, strict=False))
    leading = main[:start] if annotated and all(numbered[start:]) and len(main) - start > max(3, start) else []
    for run in (*(run for run in runs if run is not main), leading):
        for one in (one for one in run if not headers.names_a_group(one.stem) and not looks_like_time(one.stem)):
            if one.index < main[-1].index and len(run) < len(main):
                one.line.leave_out("it stands among the columns that describe each compound")
            else:
                one.line.doubt("stands apart from the samples, and may not be one. Move it among them, or delete it")
    return columns


def _read_contrasts(columns: Sequence[_Column], layout: Layout, reference: str | None) -> None:
    changes = [one for one in columns if kind_of(combined(one.line.unit, layout.unit)) != "amounts"]
    found = [contrast(one.stem, reference) for one in changes]
    references = {one.reference for one in found} - {""}
    for column, one in zip(changes, found, strict=True):
        column.stem = f"{one.condition} vs {one.reference}" if len(references) > 1 and one.reference else one.condition
        if one.doubt:
            column.line.doubt(one.doubt)
        elif one.inverse:
            column.line.role = "inverse"
    layout.reference = references.pop() if len(references) == 1 else None


def _describe(
    columns: Sequence[_Column], layout: Layout, layers: Sequence[Layer], labels: Layer | None, timed: bool
) -> None:
    """Give each column the conditions and the time that the rows of the header say."""

    def cells(layer: Layer) -> list[str]:
        return [one.stem if layer is labels else layer.cells[one.index] for one in columns]

    _settle_unknown_rows(layers, labels)
    for layer in (layer for layer in layers if layer.line.role == "condition"):
        for one, cell in zip(columns, cells(layer), strict=True):
            if is_no_sample(cell):
                one.line.leave_out(_NO_SAMPLE)
            elif not cell and layer.cells and one.index < min(n for n, text in layer.cells.items() if text):
                one.line.leave_out()
    columns = [one for one in columns if one.line.role != "ignored"]
    stated = [cells(layer) for layer in layers if layer.line.role == "condition"]
    times, named = [""] * len(columns), []
    is_z = any(kind_of(combined(one.line.unit, layout.unit)) == "z-scores" for one in columns)
    ordered = sorted(layers, key=lambda layer: layer.line.role != "time")
    for layer in (layer for layer in ordered if columns and layer.line.role in ("time", "unclear")):
        texts = cells(layer)
        if layer.line.role == "time" and all(map(looks_like_time, texts)):
            found = [Sample("", text if len(set(texts)) > 1 or layer.is_main else "") for text in texts]
        elif all(map(_is_replicate, texts)) and (timed or any(times) or columns[0].is_change):
            found = [Sample("")] * len(texts)
        else:
            ids = stated and all(map(looks_numeric, texts)) and len(set(texts)) == len(texts)
            found = read_samples(texts, timed=timed or any(times) or bool(ids), numbered=not is_z)
        if not any(times) and any(one.time for one in found):
            times, layout.clock = [one.time for one in found], layer.line.label or layout.clock
        has_conditions = any(one.condition for one in found)
        layer.line.role = "sample" if has_conditions else "time" if any(one.time for one in found) else "replicate"
        named.append((texts, found))
    parts = [texts for texts in stated if len(set(texts)) > 1] or stated[:1]
    parts += _conditions_in_names(named, parts, columns)
    for n, one in enumerate(columns):
        one.line.time = times[n]
        if one.line.role != "unclear" and any(not texts[n] for texts in stated if any(texts)) and len(stated) == 1:
            one.line.doubt("has no condition, as the other samples have. Give it one")
        alone = len(columns) == 1 and (timed or layout.having("condition", "sample"))
        one.line.condition = "" if alone else " / ".join(dict.fromkeys(filter(None, (texts[n] for texts in parts))))


def _settle_unknown_rows(layers: Sequence[Layer], labels: Layer | None) -> None:
    """The first row with an unknown label that groups the samples is their condition, unless another says it is."""
    unknown = [layer for layer in layers if layer.is_open and layer.line.label and layer is not labels]
    has_conditions = any(layer.line.role == "condition" for layer in layers)
    main = next(layer.line.number for layer in layers if layer.is_main)
    for layer in sorted(unknown, key=lambda layer: (layer.line.number < main, layer.line.number)):
        cells = list(layer.cells.values())
        if headers.role_of(layer.line.label) == "sample" or all(
            looks_like_time(one) and not looks_numeric(one) for one in cells
        ):
            continue
        groups = 1 < len(set(cells)) < len(cells) and not all(map(looks_numeric, cells))
        is_condition = groups and (not has_conditions or any(map(headers.names_a_group, set(cells))))
        layer.line.role, has_conditions = "condition" if is_condition else "ignored", has_conditions or is_condition


def _conditions_in_names(
    named: Sequence[tuple[list[str], list[Sample]]], stated: Sequence[list[str]], columns: Sequence[_Column]
) -> list[list[str]]:
    """Return the conditions in the samples' names, where these add to the ones that are stated."""
    informative = [found for _, found in named if 1 < len({one.condition for one in found}) < len(found)]
    timed = [found for _, found in named if any(one.time for one in found)]
    known = list(zip(*stated, strict=True))
    parts = []
    for texts, found in named:
        groups = [one.condition for one in found]
        if stated:
            used = refines(groups, texts, known)
        elif len(set(groups)) == len(groups) > 1:
            used = any(found is one for one in timed) or not (informative or timed)
        else:
            used = len(set(groups)) > 1 or len(named) == 1
        parts += [groups] * used
        for column, one in zip(columns, found, strict=True):
            if one.doubt and (used or not stated or any(found is other for other in timed)):
                leads = any(other.time for other in found) and column.index < min(
                    c.index for c, other in zip(columns, found, strict=True) if other.time
                )
                if leads and not any(map(str.isdigit, one.condition)):
                    column.line.leave_out("it names no time, as the samples do")
                else:
                    column.line.doubt(one.doubt)
    return parts
