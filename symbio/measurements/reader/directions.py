"""What a table's other columns say of the direction of its changes."""

import re

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.tables import Table
from symbio.measurements.reader import headers
from symbio.measurements.reader.layout import Layout
from symbio.measurements.reader.scales import FOLD, PERCENT_OF, contrast, inverted


def heed_directions(layout: Layout, table: Table, values: NDArray[np.float64], unit: str | None) -> None:
    """Some tools write only the size of a change, and "DOWN" beside it. Turn those changes round, in place."""
    _refuse_backward_contrasts(layout, table)
    unchanged = {FOLD: 1, PERCENT_OF: 100}.get(unit or "", 0)
    sizes_only = not (values < unchanged).any()
    if (column := layout.first("direction")) is None:
        if sizes_only:
            _refuse_hidden_directions(layout, table)
        return
    directions = np.array([headers.direction_of(row[column]) or 0 for row in table.rows])
    if sizes_only:
        values[directions < 0] = inverted(values[directions < 0], unit)
    elif unit == FOLD and not (np.abs(values) < 1).any():  # -3 for a threefold fall
        values[values < 0] = -1 / values[values < 0]
    for row in np.flatnonzero(directions * (values - unchanged) < 0).tolist():
        raise InputError(
            f'{table.place(row, column)}: "{table.rows[row][column]}" contradicts the change beside it. '
            "Correct one of them, or delete the column of directions."
        )


def _refuse_hidden_directions(layout: Layout, table: Table) -> None:
    """XCMS gives the direction by the sign of t, and Progenesis by naming the higher group."""
    for column in layout.having("ignored"):
        what = headers.key(table.header[column])
        signed = what in ("t", "tstat", "tval") and any(row[column].startswith("-") for row in table.rows)
        if signed or re.match("(high|low)(er|est)mean", what):
            raise InputError(
                f'{table.source}: no change is a fall, and "{table.header[column]}" seems to give the directions. '
                'Add a column "direction" of up and down.'
            )


def _refuse_backward_contrasts(layout: Layout, table: Table) -> None:
    for column in layout.having("condition"):
        what = headers.key(table.header[column])
        if what not in ("comparison", "contrast", "numerator"):
            continue
        for label in dict.fromkeys(row[column] for row in table.rows):
            read = contrast(label)
            if read.inverse or read.doubt or (what == "numerator" and headers.reference_share(label)):
                raise InputError(
                    f'{table.source}, column "{table.header[column]}": "{label}" puts the reference first, so its '
                    "changes may run backwards. Give each as the other condition divided by the reference."
                )
