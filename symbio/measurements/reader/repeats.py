"""Lines of a table that share a name and are no replicates: isotopologues, and several ions of one compound."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.tables import Table, is_gap, looks_numeric
from symbio.measurements.reader.axes import Axis, first_alike
from symbio.measurements.reader.headers import is_replicate_label, names_a_group
from symbio.measurements.reader.layout import SHEET_WAY_OUT, Layout
from symbio.measurements.reader.times import looks_like_time
from symbio.wording.remarks import Remarks, Routine

Floats = NDArray[np.float64]
Keys = NDArray[np.intp]
"""Equal for the lines that nothing tells apart."""
_APART = 3.0
"""Replicates that differ by more than this factor throughout are taken to be something else."""


@dataclass
class Repeats:
    """Sums isotopologues, keeps each name's strongest ion, and checks that what still repeats can be replicates.

    It changes the values in place, and marks the lines that are done with as ignored.
    """

    layout: Layout
    plain: bool
    """The values are amounts, and no logarithms."""
    remarks: Remarks

    def settle_columns(self, axis: Axis, columns: Sequence[int], values: Floats) -> None:
        times = [self.layout.columns[n].time for n in columns]
        numbers = [n if n in self.layout.replicates else -1 for n in columns]
        keys = first_alike(axis.names, axis.conditions, axis.units, axis.statistics, times, numbers)
        self._sum_isotopologues(axis, keys, values.T)
        if kept := _kept_if_repeated(axis, keys):
            self._require_alike(axis, keys, values.T, kept)

    def settle_rows(self, axis: Axis, table: Table, values: Floats) -> None:
        layout = self.layout
        labels = list(map(table.cells, layout.having("sample", "replicate")))
        times = [axis.times.values.tolist()] if axis.times else []
        spreads = ["value" if statistic == "ignored" else statistic for statistic in axis.statistics]
        spelt = axis.names if axis.isotopes or layout.having("ion") else axis.headers  # G6P_rep1 is no repeat
        keys = first_alike(spelt, axis.conditions, axis.units, spreads, *times, *labels)
        self._sum_isotopologues(axis, keys, values)
        if kept := _kept_if_repeated(axis, keys):
            self._refuse_titled(table, keys)
        if kept and not layout.names_in_header and (layout.having("ion") or not layout.is_long):
            self._keep_strongest(axis, values, kept, self._ions(table, kept))
            kept = _kept_if_repeated(axis, keys)
        if kept and not layout.names_in_header and (layout.having("sample") or not layout.is_long):
            self._require_alike(axis, keys, values, kept)
        elif kept and self.plain and axis.times and not labels:
            self._require_close(keys, values, kept)

    def _refuse_titled(self, measured: Table, keys: Keys) -> None:
        """Rows that repeat under a row with no values are no replicates, if it says "KO" or the table starts over."""
        body = self.layout.frame.body
        if len(measured.rows) == len(body.rows):
            return
        between = set(range(measured.lines[0], measured.lines[-1])).difference(measured.lines)
        restarts = {measured.lines[row] for row in np.flatnonzero(keys == keys[0]).tolist()}
        labels = self.layout.having("name") or self.layout.having("time")
        for row in (row for row, line in enumerate(body.lines) if line in between):
            cells = body.rows[row]
            column = next((n for n in (*labels, *range(len(cells))) if not is_gap(cells[n])), None)
            if column is None or looks_like_time(title := cells[column]) or is_replicate_label(title):
                continue
            # A metabolite that was never detected has no values either, but it stands in every block.
            starts_over = body.lines[row + 1] in restarts and body.cells(column).count(title) == 1
            if starts_over or (title.count(" ") < 2 and names_a_group(title)):
                raise InputError(
                    f'{body.place(row, column)}: "{title}" seems to head the rows below it. Add a column '
                    '"condition", and give it in every row.'
                )

    def _sum_isotopologues(self, axis: Axis, keys: Keys, values: Floats) -> None:
        if not axis.isotopes:
            return
        first = _isotopologue_sets(keys.tolist(), axis.isotopes)
        values[:] = _summed(values, first)
        if not self.plain or _are_fractions(values):
            raise InputError(
                f"{self.layout.source} has isotopologues as fractions, logarithms or changes, whose sum is no amount. "
                "Give their signals, or each metabolite's total."
            )
        for line in np.flatnonzero(first != np.arange(len(first))).tolist():
            axis.statistics[line] = "ignored"
            self.remarks.about(axis.names[line], "Isotopologues are summed")

    def _ions(self, table: Table, kept: list[int]) -> Sequence[Hashable]:
        """Return what tells apart the ions or peaks of one name."""
        layout, rows = self.layout, [table.rows[line] for line in kept]
        if layout.is_long or layout.having("replicate", "statistic"):
            columns = layout.having("ion")  # a measured m/z varies a little between samples
            return [tuple(row[n].split(".")[0] if looks_numeric(row[n]) else row[n] for n in columns) for row in rows]
        columns = [n for n in layout.having("ion", "id", "ignored") if table.header[n]]
        return [tuple(row[n] for n in columns) for row in rows]

    def _keep_strongest(self, axis: Axis, values: Floats, kept: list[int], ions: Sequence[Hashable]) -> None:
        if set(map(self.layout.kind, self.layout.columns)) != {"amounts"}:
            return  # the changes of two ions are two estimates of one change
        for n in _weaker_ions([axis.names[line] for line in kept], ions, values[kept]) if len(set(ions)) > 1 else ():
            axis.statistics[kept[n]] = "ignored"
            self.remarks.about(axis.names[kept[n]], "Of several ions or peaks with one name, the strongest is read")

    def _require_alike(self, axis: Axis, keys: Keys, values: Floats, kept: list[int]) -> None:
        source, lines_of = self.layout.source, Counter(axis.names[line] for line in kept)
        repeated = [lines > 1 for lines in lines_of.values()]
        are_peaks = 2 * sum(repeated) <= len(repeated)  # were they replicates, most names would have them
        found = disagreeing(keys[kept].tolist(), values[kept]) if self.plain else None
        if found and (self.layout.timed or not are_peaks):
            raise InputError(
                f'{source} has "{axis.names[kept[found[0]]]}" twice, and one is {found[1]:.3g} times the other, so '
                'they do not seem to be replicates. Keep one, or head them "mean" and "SD", or "rep1" and "rep2". '
                f"Or {SHEET_WAY_OUT}."
            )
        if are_peaks:
            turns: dict[Hashable, Iterator[int]] = defaultdict(count)
            self._keep_strongest(axis, values, kept, [next(turns[key]) for key in keys[kept].tolist()])
        if _kept_if_repeated(axis, keys):
            self.remarks.notes.append(Routine(f"{source}: a name that repeats is read as replicates."))

    def _require_close(self, keys: Keys, values: Floats, kept: list[int]) -> None:
        source = self.layout.source
        self.remarks.notes.append(Routine(f"{source}: rows that share a time are read as replicates."))
        logs = np.abs(_log_ratios(keys[kept].tolist(), values[kept])[1])
        if np.isfinite(logs).sum() > 2 and (factor := np.exp(np.nanmedian(logs))) > _APART:
            raise InputError(
                f"{source}: rows that share a time differ {factor:.2g}-fold, so they do not seem to be replicates. "
                'Add a column "condition", or if they are, a column "replicate".'
            )


def _kept_if_repeated(axis: Axis, keys: Keys) -> list[int]:
    """Return the lines of values if some share a key, and otherwise none."""
    if (keys == np.arange(len(keys))).all():
        return []
    kept = [line for line, statistic in enumerate(axis.statistics) if statistic == "value"]
    return kept if len(set(keys[kept].tolist())) < len(kept) else []


def _isotopologue_sets(keys: Sequence[Hashable], labels: Sequence[str]) -> NDArray[np.intp]:
    """Return, for each line, the first of those that it is summed with. A label that recurs starts another set."""
    first = np.arange(len(keys))
    seen: dict[Hashable, tuple[int, set[str]]] = {}
    for line, (key, label) in enumerate(zip(keys, labels, strict=True)):
        if key not in seen or label in seen[key][1]:
            seen[key] = line, set()
        first[line] = seen[key][0]
        seen[key][1].add(label)
    return first


def _summed(values: Floats, first: NDArray[np.intp]) -> Floats:
    """Put each set's sum in its first line, and NaN in its others."""
    totals, given = np.zeros_like(values), np.zeros(values.shape, bool)
    np.add.at(totals, first, np.nan_to_num(values))
    np.logical_or.at(given, first, ~np.isnan(values))
    return np.where(given, totals, np.nan)


def _are_fractions(totals: Floats) -> bool:
    """Say whether sums of isotopologues are all 1 or 100, so that they tell nothing of amounts."""
    given = totals[totals > 0]
    return len(given) > 1 and (np.allclose(given, 1, atol=0.025) or np.allclose(given, 100, atol=0.5))


def _weaker_ions(names: Sequence[str], ions: Sequence[Hashable], values: Floats) -> list[int]:
    """Return the lines of all but each name's strongest ion, by its signal summed over all samples."""
    signals: dict[str, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
    for name, ion, total in zip(names, ions, np.nansum(values, axis=1).tolist(), strict=True):
        signals[name][ion] += total
    best = {name: max(found, key=found.__getitem__) for name, found in signals.items()}
    return [line for line, (name, ion) in enumerate(zip(names, ions, strict=True)) if ion != best[name]]


def _log_ratios(keys: Sequence[Hashable], values: Floats) -> tuple[list[int], Floats]:
    """Return the lines whose key has come before, and the logarithm of each over the first with that key, or NaN."""
    firsts = first_alike(keys)
    later = np.flatnonzero(firsts != np.arange(len(keys)))
    usable = np.where((values > 0) & (values < np.inf), values, np.nan)
    return later.tolist(), np.log(usable[later] / usable[firsts[later]])


def disagreeing(keys: Sequence[Hashable], values: Floats) -> tuple[int, float] | None:
    """Return a line that cannot be a replicate of the first with its key, and how many times one is the other."""
    for line, row in zip(*_log_ratios(keys, values), strict=True):
        logs = row[~np.isnan(row)]
        if len(logs) and (factor := float(np.exp(abs(np.median(logs))))) > (_APART if len(logs) > 1 else _APART**2):
            return line, factor
    return None
