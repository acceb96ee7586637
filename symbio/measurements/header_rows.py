"""Headers that are read together: across a row, or in several rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from symbio.chemistry.compounds import compounds_named
from symbio.chemistry.units import split_unit, time_unit
from symbio.files.tables import Table, filled, is_gap, looks_numeric, word
from symbio.measurements import headers
from symbio.measurements.headers import Label, lone_unit, parse_label, qualifies, role_of
from symbio.measurements.times import looks_like_time, time_column


def _spread(cells: Sequence[str], start: int) -> list[str]:
    """Carry each label rightwards over the empty cells that merging leaves."""
    spread = list(cells)
    for column in range(start + 2, len(spread)):
        spread[column] = spread[column] or spread[column - 1]
    return spread


def join_header_rows(table: Table) -> tuple[Table, list[str]]:
    """Fold rows of units, statistics or conditions into the header. Also return each column's condition."""
    time = time_column(table.header)
    layers, skip = [table.header], 0
    for cells in table.rows[:3]:
        others = [cell for n, cell in enumerate(cells) if cell and n != time]
        worded = not any(looks_numeric(cell) or is_gap(cell) for cell in others)
        numbered = "" in table.header[time:] and all(map(headers.is_replicate_label, others))
        if looks_like_time(cells[time]) or not (worded or numbered) or not (others or time_unit(cells[time])):
            break
        layers.append(cells)
        skip += 1
    repeats = len({*table.header} - {""}) < filled(table.header)
    if table.title and (repeats or all(map(qualifies, table.header[time + 1 :]))) and any(table.title[-1][time + 1 :]):
        layers.insert(0, table.title[-1])
    if len(layers) == 1:
        return table, [""] * len(table.header)
    named = [cells for cells in layers if not all(map(qualifies, cells[time + 1 :]))] or [table.header]
    names = max(named, key=lambda cells: (sum(bool(compounds_named(c)) for c in set(cells)), cells is table.header))
    header, groups = _spread(names, time), [""] * len(names)
    header = [cell if any(row[n] for row in layers) else "" for n, cell in enumerate(header)]
    distinct = len(set(header[time + 1 :])) == len(header[time + 1 :])
    header[: time + 1] = table.header[: time + 1]
    for cells in (cells for cells in layers if cells is not names):
        if time_unit(cells[time].strip("()[]")):
            header[time] += f" ({cells[time].strip('()[]')})"
        is_units = any(lone_unit(cell) for column, cell in enumerate(cells) if column != time)
        for column, cell in enumerate(cells if is_units else _spread(cells, time)):
            if (
                column == time
                or (column < time and not is_units)
                or not header[column]
                or not cell
                or headers.is_replicate_label(cell)
            ):
                continue
            if lone_unit(cell) and lone_unit(cell) == split_unit(header[column])[1]:
                continue
            if lone_unit(cell) or role_of(split_unit(cell)[0]):
                header[column] += f" ({cell.strip('()[]')})" if lone_unit(cell) else f" {cell}"
            elif not distinct and not is_units:
                groups[column] = cell
    return replace(table.keep(range(skip, len(table.rows))), header=header), groups


def label_times(table: Table, columns: Sequence[int], heads: Sequence[Label]) -> tuple[list[Label], list[str]]:
    """Where times repeat across a header, take each column's statistic and condition from the row above or below."""
    heads, groups = list(heads), [""] * len(columns)
    if len(set(heads)) == len(heads):
        return heads, groups
    below = [cells for cells in table.rows[:1] if not cells[0]]
    for cells in (*table.title[-1:], *below):
        labels = _spread(["", *(cells[column] for column in columns)], 0)[1:]
        if any(map(looks_numeric, labels)) or not 1 < len(set(labels)) < len(labels):
            continue  # values, one title for all, or the names of samples
        for n, cell in enumerate(labels):
            if role := role_of(split_unit(cell)[0]):
                heads[n] = heads[n]._replace(role=role)
            elif not qualifies(cell):
                groups[n] = " / ".join(filter(None, (groups[n], cell)))
    return heads, groups


def read_labels(cells: Sequence[str]) -> list[Label]:
    """Read headers together: "X_se" is an error only beside an X, and a bare "SD" is that of the name before it."""
    labels = [parse_label(cell) for cell in cells]
    measured = {label.name for label in labels if label.role not in ("sd", "other")}
    for n, label in enumerate(labels):
        if not label.name and label.role in ("sd", "other") and n:
            labels[n] = label._replace(name=labels[n - 1].name)
        if not labels[n].name or labels[n].name not in measured or (not label.name and _is_species_like(cells, n)):
            labels[n] = Label(*split_unit(cells[n]), "value")
    spellings = defaultdict(set)
    for cell, label in zip(cells, labels, strict=True):
        if label.role in ("value", "mean"):
            spellings[label.name].add(cell)
    for n, (cell, label) in enumerate(zip(cells, labels, strict=True)):
        if label.role in ("value", "mean") and len(spellings[label.name]) > 1 and cell.isidentifier():
            labels[n] = label._replace(name=cell)  # K beside K_mmol or K_mean: two quantities, not replicates
    replicated = {label.name for label in labels if label.role == "replicate"}
    stems = Counter(headers.numbered_stem(label.name) for label in labels if label.role == "value")
    replicated |= {stem for stem, count in stems.items() if stem and count > 1}
    derived = [label.name in replicated and label.role in ("mean", "sd") for label in labels]
    return [label._replace(role="other") if skip else label for label, skip in zip(labels, derived, strict=True)]


def _is_species_like(cells: Sequence[str], n: int) -> bool:
    """SE, CI and CV are also names of complexes. As statistics they follow every measured column."""
    short = word(cells[n]) in ("se", "ci", "cv", "err", "rsd")
    return short and 2 * sum(map(bool, map(role_of, cells))) < len(cells)
