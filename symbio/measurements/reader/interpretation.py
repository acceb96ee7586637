"""Gives every column, header row and sample of a table its role, from the table itself or from a sample sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from symbio.errors import InputError
from symbio.files.tables import is_gap, looks_numeric
from symbio.measurements.model import Line, Role
from symbio.measurements.reader import headers, samples
from symbio.measurements.reader.frames import Frame
from symbio.measurements.reader.header_rows import read_layers, read_named_columns, refuse_unheaded
from symbio.measurements.reader.label_columns import label_columns
from symbio.measurements.reader.layout import COMPUTED, DILUTION, NUMBER_ROLES, Layout
from symbio.measurements.reader.naming import count_compounds
from symbio.measurements.reader.sample_columns import read_sample_columns
from symbio.measurements.reader.scales import combined, contrast, title_unit
from symbio.measurements.reader.sheet import Sheet
from symbio.measurements.reader.times import time_rank
from symbio.wording.phrases import listed


@dataclass(frozen=True)
class Options:
    unit: str | None = None
    reference: str | None = None
    sheet: Sheet | None = None
    at_start: bool = False
    """A table with no times is at time 0, as a baseline is."""


def interpret(frame: Frame, options: Options) -> Layout:
    """Return a table's layout. What is in doubt is marked "unclear" and not raised, so that a sheet can be written."""
    layout = label_columns(frame, options.sheet.label_roles(frame) if options.sheet else {})
    _leave_out_empty(layout)
    _leave_out_before_labels(layout)
    _leave_out_dilutions(layout)
    if layout.having("value"):
        _read_header(layout, options)
    _tell_of_lookalikes(layout)
    _read_sample_rows(layout, options.at_start)
    if options.sheet:
        options.sheet.apply(layout)
    _doubt_whole(layout, options.at_start)
    return layout


def _read_header(layout: Layout, options: Options) -> None:
    frame, columns = layout.frame, layout.having("value")
    layers, titles = read_layers(layout, columns)
    for layer in [one for one in layers if one.is_open and not (one.is_main or one.line.label)]:
        if len(set(layer.cells.values())) == 1 and not layout.names_in_header:  # one label over all is a title
            titles.append(layer.cells[columns[0]])
            layers.remove(layer)
    corners = [frame.main.cells[n] for n in layout.having("name")]
    layout.unit = combined(title_unit([*titles, *corners, frame.body.sheet]), options.unit)
    layout.asides = [*titles, *frame.footnotes, frame.body.sheet]
    clocks = (re.search(r"(?i)\btime\b.*", text) for text in (frame.main.cells[0], *titles[-1:]))
    layout.clock = next((found[0] for found in clocks if found), "")
    refuse_unheaded(layout, layers)
    if layout.names_in_header:
        read_named_columns(layout, layers)
    else:
        read_sample_columns(layout, layers, options.reference, bool(layout.having("time")) or options.at_start)
    layout.header_rows = [layer.line for layer in layers if len(layers) > 1]
    for line in (line for line in layout.header_rows if line.role == "unclear"):
        line.leave_out()
    for line in (line for line in layout.header_rows if line.role == "ignored" and headers.is_dilution(line.label)):
        line.why = DILUTION
    _doubt_direction(layout)
    _doubt_doses(layout, titles[-1] if titles else "")


def _leave_out_empty(layout: Layout) -> None:
    rows = layout.frame.body.rows
    empty = [n for n in layout.having("value") if all(is_gap(row[n]) for row in rows)]
    if len(empty) < len(layout.having("value")):
        are_samples = not layout.names_in_header
        for column in (n for n in empty if are_samples or not layout.columns[n].label):
            layout.columns[column].leave_out()


def _leave_out_dilutions(layout: Layout) -> None:
    """No table says whether its values allow for a dilution already, as a final concentration does."""
    for column, line in enumerate(layout.columns):
        if line.role in ("value", "sample", "ignored", "unclear") and headers.is_dilution(line.label):
            if line.role == "unclear":
                line.doubt("is not applied. Multiply the values by it, unless they allow for it already, and delete it")
            else:
                line.leave_out(DILUTION if layout.frame.body.distinct(column) - {"", "1", "1.0"} else "")


def _tell_of_lookalikes(layout: Layout) -> None:
    """Beside the samples, and with no m/z in the table, RT may be room temperature and min a minimal medium."""
    if layout.names_in_header or layout.is_long or layout.having("ion"):
        return
    samples = {n for n in layout.having("value") if layout.kind(layout.columns[n]) == "amounts"}
    for column in layout.having("ignored"):
        line = layout.columns[column]
        is_word = line.label.isalpha() and headers.role_of(line.label) in ("ignored", "time")
        is_mark = re.fullmatch(f"{headers.EXCLUDED}|{headers.INCLUDED}", line.label, re.I)
        if (
            is_word
            and not is_mark
            and not line.why
            and layout.frame.numeric[column]
            and samples & {column - 1, column + 1}
        ):
            line.why = "it seems to describe each compound, as a retention time does (if it is a sample, rename it)"


def _leave_out_before_labels(layout: Layout) -> None:
    """Where a row above the header has its label in mid-table, as MS-DIAL's "Class" is, the samples start after it."""
    for row in layout.frame.above if not layout.names_in_header else ():
        start, label = next((pair for pair in enumerate(row.cells) if pair[1]), (0, ""))
        if headers.role_of(label) in ("condition", "sample") and start not in layout.having("value"):
            for column in (n for n in layout.having("value") if n < start and any(row.cells[start + 1 :])):
                layout.columns[column].leave_out()


def _doubt_direction(layout: Layout) -> None:
    """Heed a title such as "Fold changes are WT/KO" over columns that do not say which way they run."""
    ratios = map(contrast, re.findall(r"\w+ ?/ ?\w+|\w+ (?:vs\.?|over) \w+", "\n".join(layout.asides)))
    backwards = next((one for one in ratios if one.inverse and headers.reference_share(one.reference)), None)
    if not backwards or layout.reference:
        return
    ways = f"{backwards.condition}/{backwards.reference} or {backwards.reference}/{backwards.condition}"
    for line in layout.columns:
        if line.role == "value" and layout.kind(line) != "amounts":
            line.doubt(f"may run backwards, by a title or footnote. Add {ways} to its header, whichever was computed")


def _doubt_doses(layout: Layout, title: str) -> None:
    """Bare numbers over the samples are times, unless a title such as "Glucose (mM)" or "Dose" stands over them."""
    bare = [line for line in layout.columns if line.role == "value" and looks_numeric(line.time)]
    if bare and title and not layout.clock and (headers.is_setting(title) or count_compounds([title])):
        for line in bare:
            line.doubt(f'may be a time, or a dose under "{title}". Head it as in "5 min" or "5 mM"')


def _read_sample_rows(layout: Layout, at_start: bool) -> None:
    """Give each cell of the column of samples what its name adds to the other columns."""
    if (column := layout.first("sample")) is None:
        return
    frame, time = layout.frame, layout.first("time")
    cells = frame.cells(column)
    stated = [" / ".join(row) for row in zip(*map(frame.cells, layout.having("condition")), strict=True)]
    condition_of = dict(zip(cells, stated or [""] * len(cells), strict=True))
    layout.samples = {label: Line(layout.source, "sample", 0, label, "value") for label in condition_of if label}
    types = layout.first("type")
    by_sample = types is not None and layout.names_in_header  # in a long table, types may differ by row
    type_of = dict(zip(cells, frame.cells(types or 0), strict=True)) if by_sample else {}
    for label, line in layout.samples.items():
        if samples.is_no_sample(f"{label} {condition_of[label]}") or samples.is_unwanted_type(type_of.get(label, "")):
            line.leave_out(samples.NO_SAMPLE)
    stems = _read_statistics(layout.samples)
    labels = [label for label, line in layout.samples.items() if line.role != "ignored"]
    if not labels:
        return
    times_of = defaultdict(set)
    for label, cell in zip(cells, ["0"] * len(cells) if time is None else frame.cells(time), strict=True):
        times_of[label].add(cell)
    timed = time is not None or at_start or any(line.time for line in layout.columns)
    own_time = {label: min(found) for label, found in times_of.items() if time is not None and len(found) == 1}
    rests = [samples.without_time(stems[one], own_time[one]) if one in own_time else stems[one] for one in labels]
    distinct = list(dict.fromkeys(rests))
    are_ids = all(map(str.isdigit, distinct)) and not timed
    numbered = not are_ids and "z-scores" not in map(layout.kind, layout.columns)
    read = dict(zip(distinct, samples.read_samples(distinct, timed=timed or are_ids, numbered=numbered), strict=True))
    groups = [read[rest].condition for rest in rests]
    if len(set(stated)) > 1 or (stated and headers.names_a_group(stated[0])):
        used = samples.refines(groups, labels, [condition_of[label] for label in labels])
    else:
        used = (time is None and not at_start) or _are_conditions(groups, [times_of[label] for label in labels])
    for label, rest in zip(labels, rests, strict=True):
        line, one = layout.samples[label], read[rest]
        line.condition, line.time = one.condition if used else "", one.time
        if one.doubt and not timed and (used or any(map(headers.names_a_group, groups))):
            line.doubt(one.doubt)


def _read_statistics(lines: Mapping[str, Line]) -> dict[str, str]:
    """Give rows such as "WT mean" and "WT SD" their roles, and return each label without such a word.

    Beside WT_1 and WT_2 both are computed. With neither those nor a mean, SD may be a medium, and stays in the name.
    """
    read = {label: headers.read_heading(label) for label in lines}
    means = {one.stem for one in read.values() if one.statistic == "mean"}
    counts = Counter(headers.numbered_stem(label) or label for label in lines)
    counts.update(one.stem for one in read.values() if one.statistic == "replicate")
    stems = {label: label for label in lines}
    for label, (stem, _, statistic) in read.items():
        if not stem or statistic in ("value", "replicate"):
            continue
        if counts[stem] > 1 or (stem in means and statistic in ("count", "other")):
            lines[label].leave_out(COMPUTED)
        elif stem in means and lines[label].role == "value":
            stems[label], lines[label].role = stem, cast(Role, statistic.replace("mean", "value"))
    return stems


def _are_conditions(groups: list[str], times: list[set[str]]) -> bool:
    """Beside a time column, samples' names give conditions where these recur over time, as ids such as s17 do not."""
    times_of: dict[str, set[str]] = defaultdict(set)
    for group, found in zip(groups, times, strict=True):
        times_of[group] |= found
    if len(times_of) < 2 or all(headers.is_replicate_label(group) and not group.isalpha() for group in times_of):
        return False
    overlap = sum(map(len, times_of.values())) > len(set().union(*times_of.values()))
    return overlap and any(len(found) > 1 or headers.names_a_group(group) for group, found in times_of.items())


def _doubt_whole(layout: Layout, at_start: bool) -> None:
    frame, header = layout.frame, layout.frame.main.cells
    if not frame.body.rows:
        raise InputError(f"{layout.source} has a header but no rows of measurements.")
    if layout.names_in_header:
        described = layout.is_long or layout.timed or at_start
        if not layout.having(*NUMBER_ROLES, "unclear"):
            layout.doubt = 'has no column of values. Give each metabolite a column, or list them under "metabolite"'
        elif not described and (len(frame.body.rows) > 1 or any(map(time_rank, header))):
            layout.doubt = (
                f"has no time column, and no column of names or conditions, among {listed(filter(None, header), 5)}. "
                'Head one "time", "metabolite" or "condition"'
            )
    elif not layout.having(*NUMBER_ROLES, "unclear"):
        others = layout.having("ignored", "time")
        if any(cell.lstrip("<+-.")[:1].isdigit() for column in others for cell in frame.cells(column, 100)):
            layout.doubt = 'has names but no column of values. Head plain numbers "value" or "fold"'
