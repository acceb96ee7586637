"""Gives a role to each column that labels the rows: the names, times, conditions and so on.

A header proposes a role, and the cells must bear it out. A column with an unknown header is a condition where it tells
apart rows that would otherwise be averaged. The columns that are left hold the values.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from symbio.chemistry.units import finite, split_unit
from symbio.files.tables import is_gap, looks_numeric
from symbio.measurements.model import Line, Role
from symbio.measurements.reader import headers
from symbio.measurements.reader.cells import is_faulty_value
from symbio.measurements.reader.frames import Frame
from symbio.measurements.reader.layout import Layout
from symbio.measurements.reader.naming import are_isotope_labels, count_compounds, database_ids
from symbio.measurements.reader.samples import is_factor, is_unwanted_type, name_times
from symbio.measurements.reader.scales import split_scale
from symbio.measurements.reader.times import looks_like_time, time_rank
from symbio.pathway.compartments import EXTRACELLULAR, place_named
from symbio.patterns import lazy

_SAMPLED = 200
_ONLY_ONE: tuple[Role, ...] = ("sample", "unit", "time unit", "stimulus", "statistic", "isotope", "direction")
_OF_SAMPLES: tuple[Role, ...] = ("condition", "stimulus", "sample", "replicate", "type", "unit", "time unit")
_AMONG_NAMES: dict[Role | None, Role] = {role: role for role in (*_OF_SAMPLES, "ignored", "statistic")}
_AMONG_NAMES |= {"name": "sample", "time": "condition"}
_VAGUE = lazy(r"class|label|group(id)?|factors?|tissue|disease|status")
"""These head the classes of compounds as often as those of samples."""
_PROBABILITY = lazy(r"<.*|0?[.,].*|[01]|.*[eE]-\d+")
_COUNTER = lazy(
    r"|index|row|no|nr|unnamed0|(batch|plate)(id|no|number)?|(run|injection)order|sex|gender"
    rf"|{headers.EXCLUDED}|{headers.INCLUDED}"
)


def label_columns(frame: Frame, given: Mapping[int, Role]) -> Layout:
    """Return a layout in which the columns that may hold values have the role "value". `given` roles stand."""
    source, header = frame.body.source, frame.main.cells
    layout = Layout(frame, [Line(source, "column", n + 1, label, "value") for n, label in enumerate(header)])
    for column, role in given.items():
        layout.columns[column].role = role
    free = [n for n in range(len(header)) if n not in given]
    times = [n for n in free if time_rank(header[n]) and _are_times(_given(frame, n))]
    if sum(looks_like_time(header[n]) for n in times) > 1 and not frame.numeric[0]:
        times = [n for n in times if not looks_like_time(header[n])]  # Time 0, Time 5
    name = layout.first("name")
    if name is None:
        name = _name_column(frame, free, bool(times or layout.having("time")))
    if name is not None:
        layout.columns[name].role = "name"
    _choose_times(layout, times, name)
    rest = [n for n in free if layout.columns[n].role == "value"]
    roles = {n: _among_names(frame, n) if name is None else _beside_names(frame, n, name) for n in rest}
    for column, found in roles.items():
        layout.columns[column].role = found or "ignored"
    unknown = [column for column, found in roles.items() if found is None]
    for column in (n for n in layout.having("type") if n not in given):
        if sum(not is_unwanted_type(cell) for cell in frame.body.distinct(column) - {""}) > 1:  # plasma and urine
            layout.columns[column].role = "condition"
    for column in (n for n in rest if name is not None and _starts_another_table(frame, n, name)):
        layout.columns[column].doubt("starts a second table beside the first. Put its rows under those of the first")
    _settle_samples(layout, unknown, given)
    for role in _ONLY_ONE:
        for column in sorted(layout.having(role), key=lambda n: n not in given)[1:]:
            layout.columns[column].leave_out()
    _find_conditions(layout, [n for n in unknown if layout.columns[n].role == "ignored"], free)
    if not given:
        _find_times_in_conditions(layout)
        _doubt_compartments(layout)
    return layout


def _given(frame: Frame, column: int) -> list[str]:
    return [cell for cell in frame.cells(column, _SAMPLED) if not is_gap(cell)]


def _mostly(marks: Iterable[object]) -> bool:
    counts = Counter(map(bool, marks))
    return counts[True] > counts[False]


def _are_times(cells: Sequence[str]) -> bool:
    """Totals and footnotes may follow the times."""
    return _mostly(map(looks_like_time, cells)) or _mostly(map(looks_like_time, cells[:3]))


def _names_values(header: str) -> bool:
    stem, scale = split_scale(header)
    heading = headers.read_heading(stem)
    is_quantity = headers.quantity_rank(heading.stem) is not None
    return is_quantity or (not heading.stem and bool(scale or heading.statistic == "mean"))


def _name_column(frame: Frame, free: Sequence[int], timed: bool) -> int | None:
    """Return the column of names, or None when they are in the header."""
    header = frame.main.cells
    texts = [n for n in free if not frame.numeric[n]] or [n for n in free[:1] if headers.role_of(header[n]) == "id"]
    rank = {n: headers.rank_among(headers.NAME_HEADERS, split_unit(header[n])[0]) for n in texts}
    headed = [n for n in texts if rank[n] is not None]
    unheaded = [n for n in texts if headers.role_of(header[n]) in (None, "id") or (n == 0 and not timed)]
    if not (candidates := headed or unheaded):
        return None
    if len(candidates) > 1:
        candidates.sort(key=lambda n: (-count_compounds(frame.cells(n, _SAMPLED), ids=False), rank[n] or 0))
    best, cells = candidates[0], frame.cells(candidates[0], _SAMPLED)
    numeric = [header[n] for n in free if frame.numeric[n] and n != best][:_SAMPLED]
    if not numeric or (rank[best] in (0, 1) and (timed or not _are_samples(cells))):
        return best
    down, across = count_compounds(cells), count_compounds(numeric)
    quantities = [label for label in numeric if headers.quantity_rank(split_unit(label)[0]) is not None]
    if len(set(quantities)) < len(quantities) and (rank[best] is None or _are_samples(cells)):
        further = (*frame.above[-2:], *frame.below)  # "Area" again and again, and the compounds in another row
        across = max([across, *(count_compounds(row.cells[:_SAMPLED]) for row in further)])
    if across > down and (across > 1 or rank[best] not in (0, 1)):
        return None
    if across and best and not headed and headers.role_of(header[0]) == "sample":
        return None
    if any(map(_names_values, numeric)) and (headed or len(unheaded) == 1 or not timed):
        return best
    if timed:  # beside times, a column of glucose and acetate may as well hold the media
        return best if headed and (down or (rank[best] == 3 and len(set(cells)) > 1)) else None
    if down or rank[best] in (0, 1) or frame.below or _are_samples(numeric):
        return best
    of_samples = any(headers.role_of(header[n]) in _OF_SAMPLES for n in texts)
    return None if of_samples or _are_samples(cells) else best


def _starts_another_table(frame: Frame, column: int, name: int) -> bool:
    header = frame.main.cells
    heads_again = not frame.numeric[column] and set(header[column + 1 :][:2]) & set(header[name + 1 : column]) - {""}
    return bool(heads_again and (header[column] == header[name] or count_compounds(_given(frame, column), ids=False)))


def _are_samples(cells: Sequence[str]) -> bool:
    return any(map(headers.names_a_group, cells)) or _mostly(map(looks_like_time, cells))


def _choose_times(layout: Layout, times: Sequence[int], name: int | None) -> None:
    frame, header = layout.frame, layout.frame.main.cells
    if not times:
        return
    first = max(times, key=lambda n: time_rank(header[n]))
    roles = set(map(headers.role_of, header))
    if name is not None and not _repeats(frame, name) and len(frame.body.distinct(first)) > 1:
        for column in times:  # one for each compound: a retention time, or a t statistic
            layout.columns[column].leave_out()
        return
    if layout.having("time") or (time_rank(header[first]) == 1 and {"sample", "condition"} <= roles):
        layout.columns[first].leave_out()
        return
    layout.columns[first].role, start = "time", first
    for column in (n for n in times if n != first):
        again = time_rank(header[column]) == 4 or header[column].split(".")[0] == header[first]
        # After values, a further time column starts a block with its own times. Before any, it restates the first.
        between = (n for n in range(start + 1, column) if frame.numeric[n] and not headers.role_of(header[n]))
        if again and name is None and any(header[n] for n in between):
            layout.columns[column].role, start = "time", column
        elif again or time_rank(header[column]) == 1:
            layout.columns[column].leave_out()


def _is_label(cells: Sequence[str]) -> bool:
    """Tell numbers that label rows from a measured species that happens to be called Rep or Medium."""
    kinds = set(cells) - {""}
    return bool(kinds) and (all(map(str.isdigit, kinds)) or 1 < len(kinds) <= len(cells) / 2)


def _among_names(frame: Frame, column: int) -> Role | None:
    """Return the role of a column in a table whose header holds the names. None is for words of unknown meaning."""
    header = frame.main.cells[column]
    role = headers.role_of(header)
    if not frame.numeric[column]:
        if role is None and _holds_types(frame.cells(column)):
            return "type"
        return None if _may_describe(frame, column) else _AMONG_NAMES.get(role)
    if role in _OF_SAMPLES:
        given = _given(frame, column)
        are_doses = headers.key(header) == "dose" or (role == "sample" and given and not any(map(finite, given)))
        if are_doses or _is_label(frame.cells(column)):
            return role
    if not header:
        return "value" if column and frame.numeric[column - 1] else "ignored"
    counts = (_COUNTER.fullmatch(headers.key(header)) or role == "name") and header != "NO"
    return "ignored" if counts and _is_label(frame.cells(column)) else "value"


def _may_describe(frame: Frame, column: int) -> bool:
    """A "description", or a "culture" that is aerobic or anaerobic, may give the conditions."""
    what, cells = headers.key(frame.main.cells[column]), _given(frame, column)
    if headers.role_of(what) == "replicate" and not what.startswith("rep"):
        return all(len(cell) > 3 and not any(map(str.isdigit, cell)) for cell in cells)
    return what == "description" or (what in ("note", "notes", "comment") and any(map(headers.names_a_group, cells)))


def _holds_types(cells: Sequence[str]) -> bool:
    return any(re.fullmatch("(?i)blank|qc|standard", cell) for cell in set(cells)) and len(set(cells)) < len(cells)


def _beside_names(frame: Frame, column: int, name: int) -> Role | None:
    """Return the role of a column in a table that has a column of names."""
    header = frame.main.cells[column]
    role = headers.role_of(header)
    if frame.numeric[column]:
        return _numbers_beside_names(frame, column, name, role)
    given, crosses = _given(frame, column), cache(lambda: _crosses(frame.cells(column), frame.cells(name)))
    if role == "id" or _mostly(database_ids(cell, "") for cell in given):
        return "id"
    if _may_describe(frame, column) and crosses():
        return None
    is_sample = headers.names_a_group(header) and any(map(looks_numeric, given))
    if not role and not headers.is_annotation(header) and (is_sample or _mostly(map(is_faulty_value, given))):
        return "value"  # so that its words are refused, and it is not passed over
    if role in (None, "condition") and are_isotope_labels(given):
        return "isotope"
    if header == "label" and set(given) <= {"g", "b"}:
        return "type"  # El-MAVEN's mark of a good or bad peak
    if role is None and _holds_types(frame.cells(column)) and crosses():
        return "type"
    if role == "condition" and _VAGUE.fullmatch(headers.key(header)):
        return "condition" if crosses() else "ignored"
    directions = list(map(headers.direction_of, set(given)))
    if role in (None, "direction") and (_mostly(directions) or {"up", "down"} <= set(map(str.lower, given))):
        return "direction" if role or not crosses() else None
    if role in ("name", "time") or (role in ("sample", "replicate") and not _repeats(frame, name)):
        return "ignored" if not crosses() else "condition" if role == "time" else "sample"
    return role


def _numbers_beside_names(frame: Frame, column: int, name: int, role: Role | None) -> Role:
    header = frame.main.cells[column]
    if role in ("id", "ion"):
        return role
    if headers.is_annotation(header) or (not header and column < name):
        return "ignored"
    if header in ("P", "q", "Q") and all(map(_PROBABILITY.fullmatch, _given(frame, column))):
        return "ignored"
    if header == "parent" and "ion" in map(headers.role_of, frame.main.cells[:column]):
        return "ignored"  # El-MAVEN's m/z of the unlabelled compound
    if role is None or role == "time":
        return "value"
    cells = frame.cells(column)
    if role == "condition" and any(map(headers.reference_share, frame.main.cells)):
        return "value"  # "treatment" beside "control"
    if _repeats(frame, name) and _is_label(cells) and role != "name":
        if headers.key(header) == "label" and "0" in cells and set(cells) - {"0", "1"}:
            return "isotope"
        return role if role != "condition" or _crosses(cells, frame.cells(name)) else "ignored"
    few = len(set(cells)) <= max(len(cells) / 2, 1) and _is_label(cells)
    return "ignored" if few or role not in ("condition", "sample", "replicate", "isotope") else "value"


def _repeats(frame: Frame, name: int) -> bool:
    names = frame.body.distinct(name)
    unnamed = frame.cells(name).count("") if "" in names else 0
    return len(names - {""}) < len(frame.body.rows) - unnamed


def _crosses(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Say whether most names have several of a column's labels, and share them, as they do conditions."""
    pairs = set(zip(names, cells, strict=True))
    labels_of, names_of = Counter(name for name, _ in pairs), Counter(cell for _, cell in pairs)
    shared = len(labels_of) == 1 or _mostly(count > 1 for count in names_of.values())
    return shared and 2 * sum(count > 1 for count in labels_of.values()) >= len(labels_of)


def _settle_samples(layout: Layout, unknown: Sequence[int], given: Mapping[int, Role]) -> None:
    """Find the names of samples in a column headed "replicate", as Skyline's is, or in one with no known header."""
    frame = layout.frame
    if layout.having("sample"):
        return
    for column in (n for n in layout.having("replicate") if n not in given):
        if headers.key(frame.main.cells[column]).startswith("rep"):
            labels = frame.body.distinct(column) - {""}
            is_sample = not all(headers.is_replicate_label(cell) and cell[0] not in "sS" for cell in labels)
        else:
            is_sample = not layout.having("time", "condition") or any(map(headers.names_a_group, _given(frame, column)))
        if is_sample:
            layout.columns[column].role = "sample"
            return
    unique = [n for n in unknown if len(frame.body.distinct(n) - {""}) == len(frame.body.rows)]
    if unique and layout.names_in_header:
        layout.columns[unique[0]].role = "sample"


def _find_times_in_conditions(layout: Layout) -> None:
    """Groups such as WT_0h and WT_1h are read as the names of samples are."""
    columns = layout.having("condition")
    if len(columns) == 1 and not layout.having("time") and name_times(layout.frame.cells(columns[0])):
        for column in layout.having("sample"):
            layout.columns[column].role = "replicate"
        layout.columns[columns[0]].role = "sample"


def _doubt_compartments(layout: Layout) -> None:
    """As conditions, "cells" and "medium" would both be matched to the inside of the cell."""
    for column in layout.having("condition"):
        places = {len(cell) > 2 and place_named(cell.removesuffix("s")) for cell in layout.frame.body.distinct(column)}
        if all(places) and EXTRACELLULAR in places and len(places) > 1:
            layout.columns[column].doubt('holds compartments. Put each into its name, as in "pyruvate (medium)"')


def _find_conditions(layout: Layout, unknown: Sequence[int], free: Sequence[int]) -> None:
    """Look for conditions under unknown headers, so that no two strains or temperatures pass for replicates."""
    frame, name, sample = layout.frame, layout.first("name"), layout.first("sample")
    keys = [*layout.having("name", "condition", "isotope", "ion", "statistic"), *layout.having("time")[:1]]
    if not unknown and len(layout.having("value")) < 2:
        return
    known = list(zip(*map(frame.cells, keys), strict=True)) or [()] * len(frame.body.rows)
    if len(set(known)) == len(known):
        return
    # Samples that are sorted into groups already often come with their age, weight and so on.
    covariates = sample is not None and layout.having("condition") and not layout.having("time")
    values = [n for n in layout.having("value") if n in free]
    numeric = [n for n in values if len(values) > 1 and _may_be_setting(frame, n)]
    for column in (*unknown, *numeric):
        cells, line = frame.cells(column), layout.columns[column]
        parts = len(set(zip(known, cells, strict=True))) > len(set(known))
        if not parts or (name is not None and not _crosses(cells, frame.cells(name))):
            continue
        if sample is not None and len(set(zip(frame.cells(sample), cells, strict=True))) == len(set(cells)) > 2:
            continue  # another name for each sample
        if covariates and not is_factor(cells, known):
            line.why = "" if column in numeric else "another column gives the condition"
        elif column in numeric:
            _judge_numbers(line, cells, known)
        else:
            _judge_words(line, cells, known, in_long_table=name is not None)
        if line.role == "condition":
            line.why = "it tells apart rows that are otherwise alike"
            known = [(*key, cell) for key, cell in zip(known, cells, strict=True)]


def _judge_numbers(line: Line, cells: Sequence[str], known: Sequence[tuple[str, ...]]) -> None:
    """What was set has every time and name, or is a whole number that leaves no two rows alike."""
    kinds, places = len(set(known)), len(set(zip(known, cells, strict=True)))
    is_code = places == len(cells) and all(map(str.isdigit, cells))
    if kinds > 1 and (places == kinds * len(set(cells)) or is_code):
        if headers.is_setting(line.label):
            line.role = "condition"
        else:
            line.doubt('tells apart rows that are otherwise alike. Head it "condition", "replicate" or "time"')


def _judge_words(line: Line, cells: Sequence[str], known: Sequence[tuple[str, ...]], in_long_table: bool) -> None:
    kinds = Counter(cells)
    if "" in kinds:
        if cells[0] and len(kinds) > 2 and len(cells) == (len(kinds) - 1) * len(set(known)):
            line.doubt("seems to name a condition in the first row of each only. Give it in every row")
    elif all(re.fullmatch(r"(?i)(bio)?r(ep(licate)?)?[ _.#-]*\d+", cell) for cell in kinds):
        line.role = "replicate"
    elif in_long_table or _mostly(kinds[cell] > 1 for cell in cells):
        line.role = "condition"


def _may_be_setting(frame: Frame, column: int) -> bool:
    header, cells = frame.main.cells[column], frame.cells(column, 40)
    if headers.is_setting(header):
        return True
    if not header or len(set(cells)) > len(cells) / 2 or looks_like_time(header) or _names_values(header):
        return False
    is_sample = any(map(headers.reference_share, frame.main.cells)) and headers.names_a_group(header)
    is_statistic = headers.read_heading(header).statistic != "value"
    return all(map(looks_numeric, cells)) and not (is_sample or is_statistic or count_compounds([header]))
