"""Gives each column of values beside a column of names its condition and time, from the rows of its header."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

from symbio.files.tables import looks_numeric
from symbio.measurements.model import Role
from symbio.measurements.reader import headers, samples
from symbio.measurements.reader.header_rows import Layer, composed
from symbio.measurements.reader.layout import COMPUTED, Layout
from symbio.measurements.reader.samples import Sample
from symbio.measurements.reader.scales import contrast
from symbio.measurements.reader.times import looks_like_time
from symbio.measurements.reader.value_columns import Column, choose_values, is_numbered


def read_sample_columns(layout: Layout, layers: Sequence[Layer], reference: str | None, timed: bool) -> None:
    """`timed` says that the rows have times."""
    main = [one for one in layers if one.is_main and one.line.role in ("unclear", "time", "condition")]
    others = [one for one in reversed(layers) if one.is_open and not one.line.label]
    labels = next(iter([*main, *others]), None)
    texts = {column: composed(layers, labels, column) for column in layout.having("value")}
    columns, extras = choose_values(layout, texts, reference, timed)
    _read_contrasts(columns, layout, reference)
    if labels:
        labels.cells |= {one.index: one.stem for one in columns}
    _settle_unknown_rows(layers, labels)
    if columns := _without_blanks(columns, layers):
        _describe(columns, layout, layers, timed)
    for extra, owner in extras:
        extra.line.condition, extra.line.time = owner.line.condition, owner.line.time
        extra.line.role = cast(Role, extra.statistic) if owner.line.role == "value" else "ignored"


def _read_contrasts(columns: Sequence[Column], layout: Layout, reference: str | None) -> None:
    changes = [one for one in columns if layout.kind(one.line) != "amounts"]
    found = [contrast(one.stem, reference) for one in changes]
    references = {one.reference for one in found} - {""}
    for column, one in zip(changes, found, strict=True):
        column.stem = f"{one.condition} vs {one.reference}" if len(references) > 1 and one.reference else one.condition
        if one.doubt:
            column.line.doubt(one.doubt)
        elif one.inverse:
            column.line.role = "inverse"
        elif len(columns) == 1 and not one.reference and _starts_with_reference(one.condition) and not layout.is_long:
            column.line.doubt('names the reference first, so it may run backwards. Head it as in "KO/WT" or "WT/KO"')
    layout.reference = references.pop() if len(references) == 1 else None


def _starts_with_reference(label: str) -> bool:
    words = headers.tokens(label)
    return len(words) > 1 and headers.reference_share(words[1] if words[0] == "in" else words[0]) > 0


def _without_blanks(columns: Sequence[Column], layers: Sequence[Layer]) -> list[Column]:
    """Leave out the columns that a row of conditions calls blanks, and those that stand before its first label."""
    for layer in (layer for layer in layers if layer.line.role == "condition"):
        start = min((column for column, cell in layer.cells.items() if cell), default=0)
        for one in columns:
            if samples.is_no_sample(layer.cells[one.index]):
                one.line.leave_out(samples.NO_SAMPLE)
            elif one.index < start:
                one.line.leave_out()
    for layer in (layer for layer in layers if layer.line.role == "ignored"):
        for one in (one for one in columns if headers.statistic_of(layer.cells[one.index]) in ("mean", "spread")):
            one.line.leave_out(COMPUTED)  # MS-DIAL says so in its row of batches
    return [one for one in columns if one.line.role != "ignored"]


def _describe(columns: Sequence[Column], layout: Layout, layers: Sequence[Layer], timed: bool) -> None:
    def cells(layer: Layer) -> list[str]:
        return [layer.cells[one.index] for one in columns]

    if not timed and not any(layer.line.role == "time" for layer in layers):
        for layer in (one for one in layers if one.line.role == "condition" and samples.name_times(cells(one))):
            layer.line.role = "time"
    stated = [cells(layer) for layer in layers if layer.line.role == "condition"]
    times, named = [""] * len(columns), []
    is_z = any(layout.kind(one.line) == "z-scores" for one in columns)
    for layer in sorted((one for one in layers if one.line.role in ("time", "unclear")), key=lambda one: one.is_open):
        texts, known = cells(layer), timed or any(times)
        if layer.line.role == "time" and all(map(looks_like_time, texts)):
            found = [Sample("", text if len(set(texts)) > 1 or layer.is_main else "") for text in texts]
        elif all(map(is_numbered, texts)) and (known or (columns[0].is_change and not is_z)):
            found = [Sample("")] * len(texts)
        else:
            is_maf = layout.frame.body.column("metabolite_identification") is not None
            are_ids = bool(stated or is_maf) and all(map(looks_numeric, texts)) and len(set(texts)) == len(texts)
            found = samples.read_samples(texts, timed=known or are_ids, numbered=not (is_z or are_ids))
        has_times = any(one.time for one in found)
        if has_times and not any(times):
            times, layout.clock = [one.time for one in found], layer.line.label or layout.clock
        layer.line.role = "sample" if any(one.condition for one in found) else "time" if has_times else "replicate"
        named.append((texts, found))
    parts = _independent(stated) or [texts for texts in stated if headers.names_a_group(texts[0])]
    parts += _conditions_in_names(named, parts, columns)
    parts = parts if any(map(any, parts)) else stated[:1]
    alone = len(columns) == 1 and (timed or layout.having("condition", "sample"))
    for n, one in enumerate(columns):
        one.line.time = times[n]
        one.line.condition = "" if alone else samples.one_label(texts[n] for texts in parts)
        if len(stated) == 1 and any(stated[0]) and not stated[0][n] and one.line.role != "unclear":
            one.line.doubt("has no condition, as the other samples have. Give it one")


def _independent(rows: Sequence[list[str]]) -> list[list[str]]:
    """Return the rows that part the samples further. Of a group's number and its name, that is the name."""
    kept: list[list[str]] = []
    for cells in sorted(rows, key=lambda cells: all(map(looks_numeric, cells))):
        if len(set(zip(cells, *kept, strict=True))) > max(len(set(zip(*kept, strict=True))), 1):
            kept.append(cells)
    return kept


def _settle_unknown_rows(layers: Sequence[Layer], labels: Layer | None) -> None:
    """A row with an unknown label is a condition if it is the first to group the samples, or a further factor."""
    unknown = [layer for layer in layers if layer.is_open and layer.line.label and layer is not labels]
    main = next(layer.line.number for layer in layers if layer.is_main)
    for layer in sorted(unknown, key=lambda layer: (layer.line.number < main, layer.line.number)):
        cells = list(layer.cells.values())
        if headers.role_of(layer.line.label) == "sample" or samples.name_times(cells):
            continue
        stated = list(zip(*(one.cells.values() for one in layers if one.line.role == "condition"), strict=True))
        are_words = headers.is_setting(layer.line.label) or not all(map(looks_numeric, cells))
        groups = are_words and 1 < len(set(cells)) < len(cells)
        layer.line.role = "condition" if groups and (not stated or samples.is_factor(cells, stated)) else "ignored"


def _conditions_in_names(
    named: Sequence[tuple[list[str], list[Sample]]], stated: Sequence[list[str]], columns: Sequence[Column]
) -> list[list[str]]:
    """Return the conditions in the samples' names, where these add to what the other rows have `stated`."""
    grouped = any(1 < len({one.condition for one in found}) < len(found) for _, found in named)
    timed = any(one.time for _, found in named for one in found)
    parts = []
    for texts, found in named:
        groups, has_times = [one.condition for one in found], any(one.time for one in found)
        if stated:
            conditions = list(zip(*stated, strict=True))
            used = samples.refines(groups, texts, conditions) or (has_times and len(set(groups)) > 1)
        elif len(set(groups)) == len(groups) > 1:
            used = has_times or not (grouped or timed)  # otherwise they are the samples' ids
        else:
            used = len(set(groups)) > 1 or len(named) == 1
        if used:
            parts.append(groups)
        if used or has_times or not stated:
            _mark_doubts(columns, found)
        if used and len(named) == 1 and not stated and not has_times:
            _doubt_strays(columns, groups)
    return parts


def _doubt_strays(columns: Sequence[Column], groups: Sequence[str]) -> None:
    """Where most columns are replicates in several groups, one with a word of its own may well be no sample."""
    sizes = Counter(groups)
    replicated = [size for size in sizes.values() if size > 1]
    for column, group in zip(columns, groups, strict=True):
        is_stray = sizes[group] == 1 and group == column.stem and not headers.names_a_group(group)
        if is_stray and not group[-1:].isdigit() and len(replicated) > 1 and 2 * sum(replicated) > len(groups):
            column.line.doubt('has no replicates, as the others have, and may be no sample. Delete it, or add "rep1"')


def _mark_doubts(columns: Sequence[Column], found: Sequence[Sample]) -> None:
    first_timed = next((n for n, one in enumerate(found) if one.time), 0)
    for n, (column, one) in enumerate(zip(columns, found, strict=True)):
        if one.doubt and n < first_timed and not any(map(str.isdigit, one.condition)):
            column.line.leave_out("it names no time, as the samples do")
        elif one.doubt:
            column.line.doubt(one.doubt)
