"""Gives a role to each row of a header, and reads the columns whose headers are the names of metabolites."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from symbio.chemistry.units import split_unit, time_unit
from symbio.files.tables import filled, is_gap, looks_numeric
from symbio.measurements.model import Line, Role
from symbio.measurements.reader import headers
from symbio.measurements.reader.frames import HeaderRow
from symbio.measurements.reader.layout import COMPUTED, Layout
from symbio.measurements.reader.naming import count_compounds, database_ids, read_names
from symbio.measurements.reader.samples import NO_SAMPLE, is_no_sample, one_label
from symbio.measurements.reader.scales import split_scale
from symbio.measurements.reader.times import looks_like_time, time_rank
from symbio.patterns import lazy

_FACTOR = lazy(r"\s*([^\W\d][^:|]*):([^|]*)")
_QUALIFYING: tuple[Role, ...] = ("unit", "statistic", "replicate")
NO_NAME = "has values but no name. Name every column; with decimal commas, separate them by semicolons or tabs"


@dataclass
class Layer:
    """A row of the header. Its role is "unclear" until the other rows have been seen."""

    line: Line
    cells: dict[int, str]
    """What it says of each column of values, with merged cells filled in."""
    is_main: bool = False

    @property
    def is_open(self) -> bool:
        return self.line.role == "unclear"


def read_layers(layout: Layout, columns: Sequence[int]) -> tuple[list[Layer], list[str]]:
    """Return the rows that head these columns, from the top, and the titles above them."""
    frame = layout.frame
    above = [_over_blocks(row, layout.having("time")) for row in frame.above]
    rows = [frame.main, *frame.below]
    while above and _heads_columns(above[-1].cells, columns):
        rows.insert(0, above.pop())
    titles = [" ".join(filter(None, row.cells)) for row in above]
    layers = []
    for row in rows:
        is_main = row is frame.main
        corner = next((cell for cell in reversed(row.cells[: columns[0]]) if cell), "")
        if not is_main and layout.having("time") and time_unit(corner.strip("()[]")):
            corner = ""  # the unit of the time column
        elif is_main:
            name = layout.first("name")
            corner = row.cells[name] if name is not None and headers.role_of(row.cells[name]) != "name" else ""
        cells = {column: row.cells[column] for column in columns}
        if not all(cells.values()) and not _holds_ids(corner, cells.values()):
            cells = _spread(layout, row, cells)
        if any(not is_gap(cell) for cell in cells.values()) or is_main:
            layers += _layers(layout, row.number, corner, cells, is_main)
        for time in layout.having("time") if not is_main else ():
            if time_unit(unit := row.cells[time].strip("()[]")):
                layout.columns[time].unit = unit
    if all(layer.line.role in _QUALIFYING for layer in layers):
        next(layer for layer in layers if layer.is_main).line.role = "unclear"
    return layers, titles


def _over_blocks(row: HeaderRow, times: Sequence[int]) -> HeaderRow:
    """Where tables stand side by side, each with its times and a title, put that title over each of its columns."""
    blocks = [row.cells[start:stop] for start, stop in pairwise([*times, len(row.cells)])]
    if len(blocks) < 2 or any(filled(block) != 1 for block in blocks):
        return row
    cells = [""] * times[0]
    for block in blocks:
        cells += ["", *["".join(block)] * (len(block) - 1)]
    return row._replace(cells=cells)


def _heads_columns(cells: list[str], columns: Sequence[int]) -> bool:
    """Tell a further row of the header from a title."""
    over = [cells[column] for column in columns]
    if columns[0] == 0 and not all(over):
        return False
    corners = [cell for cell in cells[: columns[0]] if cell]
    if not corners:
        return any(over)
    role = headers.role_of(corners[-1])
    merged = bool(over[0]) and not all(over[: filled(over)])  # a title cut at its commas leaves no gaps
    return filled(over) > (role != "id") and (all(over) or merged or role is not None)


def _holds_ids(corner: str, cells: Iterable[str]) -> bool:
    return headers.role_of(corner) == "id" or all(database_ids(cell, "") for cell in cells if not is_gap(cell))


def _spread(layout: Layout, row: HeaderRow, cells: dict[int, str]) -> dict[int, str]:
    """Carry each label rightwards over the empty cells that merging leaves."""
    repeated = any(left and left == right for left, right in pairwise(cells.values()))
    if repeated or any(map(headers.lone_unit, list(cells.values())[1:])):
        return cells
    label = ""
    for column, cell in enumerate(row.cells):
        is_label = not layout.frame.numeric[column] or layout.columns[column].role not in ("value", "ignored", "spread")
        label = "" if is_label and column not in cells else cell or label
        if column in cells:
            cells[column] = label
    return cells


def _layers(layout: Layout, number: int, corner: str, cells: dict[int, str], is_main: bool) -> list[Layer]:
    """Return a row as one layer or, where its cells list factors as in "Genotype:WT | Time:5 min", one for each."""
    given = [cell for cell in cells.values() if cell]
    lists_factors = all(_FACTOR.fullmatch(part) for cell in given for part in cell.split("|"))
    is_other = is_main or headers.role_of(corner) == "id" or all(map(headers.is_replicate_label, given))
    if lists_factors and not is_other:
        factors: dict[str, dict[int, str]] = {}
        for column, cell in cells.items():
            for name, value in _FACTOR.findall(cell):
                factors.setdefault(name.strip(), dict.fromkeys(cells, ""))[column] = value.strip()
        roles = {name: headers.role_of(name) for name in factors}
        kept: dict[Role | None, Role] = {"time": "time", "replicate": "ignored", "sample": "ignored"}
        return [
            Layer(Line(layout.source, "row", number, name, kept.get(roles[name], "condition")), values)
            for name, values in factors.items()
        ]
    return [Layer(Line(layout.source, "row", number, corner, _role(corner, given, is_main)), cells, is_main)]


def _role(corner: str, cells: Sequence[str], is_main: bool) -> Role:
    role, kinds = headers.role_of(corner) if corner else None, set(cells)
    if role == "time" and time_rank(corner) > 1 and any(map(looks_like_time, kinds)):
        return "time"
    if role in ("condition", "type") and (not is_main or len(kinds) < len(cells)):
        return "condition"
    if is_main and (role == "condition" or headers.is_setting(corner)) and all(map(looks_numeric, kinds)):
        return "condition"  # "Dose (µM), 0, 1, 10"
    if not is_main and role in ("ignored", "ion", "time"):
        return "ignored" if role != "time" or time_rank(corner) == 1 else "condition"
    if not is_main and _holds_ids(corner, kinds):
        return "id"
    if kinds and all(map(headers.lone_unit, kinds)):
        return "unit"
    if role == "replicate" and not is_main:
        return "replicate"
    if not kinds or not _count_replicates(cells):
        return "unclear"
    if all(map(headers.is_replicate_label, kinds)):
        return "replicate" if is_main or not corner else "unclear"
    return "statistic" if all(map(_qualifies, kinds)) else "unclear"


def _count_replicates(cells: Sequence[str]) -> bool:
    """Replicates count 1, 2, 3 or a, b, c and start again. 0, 5, 10 and A, A, B, B are something else."""
    numbers = [int(cell[:9]) for cell in cells if cell.isdecimal()]
    counting = numbers[:1] in ([], [1]) and all(later in (1, number + 1) for number, later in pairwise(numbers))
    return counting and not any(one == other and headers.is_replicate_label(one) for one, other in pairwise(cells))


def _qualifies(cell: str) -> bool:
    """Tell a cell that only says what kind of number a column holds, as "SD", "log2FC" or "area" does."""
    heading = headers.read_heading(split_scale(cell)[0])
    if not heading.stem or headers.lone_unit(cell) or headers.is_replicate_label(cell):
        return True
    return headers.quantity_rank(heading.stem) is not None or headers.is_annotation(cell)


def composed(layers: Sequence[Layer], labels: Layer | None, column: int, replicate: str = "") -> str:
    """Return a column's label with the units and statistics that other rows give it: "G6P SD (mM)"."""
    text, unit = labels.cells[column] if labels else "", ""
    for layer in (layer for layer in layers if layer.line.role in _QUALIFYING):
        if headers.lone_unit(cell := layer.cells[column]):
            unit = cell.strip("()[]")
        elif cell:
            text += replicate if layer.line.role == "replicate" or headers.is_replicate_label(cell) else f" {cell}"
    return f"{text} ({unit})".strip() if unit and not split_unit(text)[1] else text.strip()


def refuse_unheaded(layout: Layout, layers: Sequence[Layer]) -> None:
    """Prism heads only the first of each set of replicates. Other columns with no header are a fault."""
    main = next(layer for layer in layers if layer.is_main)
    if not (blank := [column for column in main.cells if not layout.frame.main.cells[column]]):
        return
    spans = [len(list(run)) for _, run in groupby(main.cells.values())]
    has_points = any("." in cell for column in main.cells for cell in layout.frame.cells(column, 20))
    merged = min(spans) > 1 and (len(spans) > 1 or (has_points and spans[0] > 2))
    for column in blank:
        said = any(layer.cells[column] for layer in layers if layer is not main)
        if not said and not (merged and main.cells[column]):
            layout.columns[column].doubt(NO_NAME)


def _choose_quantity(layout: Layout, layer: Layer, names: Layer) -> None:
    """Where a row gives each name columns such as "RT", "Area" and "Conc. (mM)", keep the best that has values."""
    read = {column: headers.read_heading(cell) for column, cell in layer.cells.items()}
    ranks = {column: rank for column, one in read.items() if (rank := headers.quantity_rank(one.stem)) is not None}
    if not ranks:
        return
    empty = {n for n in ranks if all(is_gap(cell) or not cell.strip("0.,") for cell in layout.frame.cells(n))}
    best: dict[str, int] = {}
    for column in sorted(ranks, key=lambda n: (n in empty, ranks[n])):
        best.setdefault(names.cells[column], ranks[column])
    layer.line.role = "statistic"
    for column, one in read.items():
        if one.stem and ranks.get(column) != best.get(names.cells[column]):
            layout.columns[column].leave_out()
        elif column in ranks:
            layer.cells[column] = layer.cells[column].replace(one.stem, "", 1).strip()


def read_named_columns(layout: Layout, layers: Sequence[Layer]) -> None:
    """Give each column its metabolite, unit and statistic, and any condition or time that a further row gives it."""

    def merit(layer: Layer) -> tuple[int, bool, bool]:
        labels = list(dict.fromkeys(layer.cells.values()))[:200]
        others = all(headers.names_a_group(one) or looks_numeric(one) or _qualifies(one) for one in labels)
        return count_compounds(labels), not others, layer.is_main

    candidates = [layer for layer in layers if layer.is_open] or [layer for layer in layers if layer.is_main]
    names = max(candidates, key=merit) if len(candidates) > 1 else candidates[0]
    names.line.role = "name"
    for layer in (layer for layer in layers if layer is not names):
        _choose_quantity(layout, layer, names)
    columns = [column for column in names.cells if layout.columns[column].role == "value"]
    texts = [composed(layers, names, column, f" rep{column}") for column in columns]
    for column, text, heading in zip(columns, texts, read_names(texts), strict=True):
        line = layout.columns[column]
        line.label, line.name, line.unit = line.label or text, heading.stem, heading.unit or ""
        if not names.cells[column]:
            line.doubt(NO_NAME)
        elif heading.statistic == "other":
            line.leave_out(COMPUTED)
        elif heading.statistic in ("spread", "sem", "count"):
            line.role = heading.statistic
        elif heading.statistic == "replicate":
            layout.replicates.add(column)
    distinct = len(set(texts)) == len(texts) and not layout.replicates
    distinct = distinct and len({layout.columns[n].name for n in layout.having("value")}) == len(layout.having("value"))
    for layer in (layer for layer in layers if layer is not names and layer.line.role not in _QUALIFYING):
        if layer.is_open:
            timed = not layout.having("time") and all(map(looks_like_time, layer.cells.values()))
            layer.line.role = "time" if timed else "ignored" if distinct else "condition"
        for column in columns:
            line, cell = layout.columns[column], layer.cells[column]
            if layer.line.role == "id":
                layout.ids.setdefault(column, []).extend(database_ids(cell, layer.line.label))
            elif layer.line.role == "time":
                line.time, layout.clock = cell, layer.line.label
            elif layer.line.role == "condition" and not distinct:
                line.condition = one_label((line.condition, cell))
                if is_no_sample(cell):
                    line.leave_out(NO_SAMPLE)
