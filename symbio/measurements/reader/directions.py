"""What a table's other columns say of the direction of its changes."""

import re

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.tables import Table
from symbio.measurements.reader import headers
from symbio.measurements.reader.layout import Layout
from symbio.measurements.reader.scales import FOLD, PERCENT_OF, contrast, inverted
from symbio.patterns import lazy

_HIGHER_GROUP = lazy("(high(er|est)|low(er|est)|up|down|enriched|increased)(mean|in$|group)")
_CONTRASTS = ("comparison", "contrast", "label")
_FALL = lazy(r"(?im)\b(down-?regulated|decreased?)\b|(?<!knock.)\bdown\W*$")


def heed_directions(layout: Layout, table: Table, changes: int, values: NDArray[np.float64], unit: str | None) -> None:
    """Some tools write only the size of a change, and "DOWN" beside it. Turn those changes round, in place."""
    _refuse_backward_contrasts(layout, table)
    unchanged = {FOLD: 1, PERCENT_OF: 100}.get(unit or "", 0)
    sizes_only, column = not (values < unchanged).any(), layout.first("direction")
    directions = np.array([] if column is None else [headers.direction_of(cell) or 0 for cell in table.cells(column)])
    if column is None or not directions.any():
        if sizes_only:
            _refuse_hidden_directions(layout, table, changes)
        return
    if sizes_only:
        values[directions < 0] = inverted(values[directions < 0], unit)
    elif unit == FOLD and not (np.abs(values) < 1).any():  # -3 for a threefold fall
        values[values < 0] = -1 / values[values < 0]
    for row in np.flatnonzero(directions * (values - unchanged) < 0).tolist():
        raise InputError(
            f'{table.place(row, column)}: "{table.rows[row][column]}" contradicts the change beside it. '
            "Correct one of them, or delete the column of directions."
        )


def _refuse_hidden_directions(layout: Layout, table: Table, changes: int) -> None:
    """XCMS gives the direction by the sign of t, and Progenesis by naming the higher group."""
    way_out = 'Give a column "direction" of up and down.'
    if re.search(r"(?i)(?<![a-z])abs(olute)?(?![a-z])|\|.+\|", header := table.header[changes]):
        raise InputError(f'{table.source}: "{header}" gives only the sizes of the changes. {way_out}')
    for text in filter(_FALL.search, (*layout.asides, *layout.frame.body.distinct(layout.first("name") or 0))):
        raise InputError(f'{table.source}: nothing falls, though the table says "{text.strip()}". {way_out}')
    for column in layout.having("ignored", "direction"):
        header, cells = table.header[column], table.distinct(column)
        signed = headers.key(header) in ("t", "tstat", "tval", "sign") and any(cell[:1] == "-" for cell in cells)
        coded = headers.role_of(header) == "direction" and len(cells) > 1
        if signed or coded or _HIGHER_GROUP.match(headers.key(header)) or _FALL.search("\n".join(cells)):
            raise InputError(f'{table.source}: nothing falls, and "{header}" seems to give the directions. {way_out}')


def _refuse_backward_contrasts(layout: Layout, table: Table) -> None:
    for column in layout.having("condition", "ignored"):
        on_top = table.words[column] in ("numerator", "group1")
        for label in table.distinct(column) if on_top or table.words[column] in _CONTRASTS else ():
            read = contrast(label)
            if read.inverse or (read.doubt and read.reference) or (on_top and headers.reference_share(label)):
                raise InputError(
                    f'{table.source}, column "{table.header[column]}": "{label}" puts the reference first, so its '
                    "changes may run backwards. Give each as the other condition divided by the reference."
                )
