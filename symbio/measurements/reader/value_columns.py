"""Chooses, of the numbers beside a column of names, the columns that hold the values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import split_unit
from symbio.measurements.model import Line
from symbio.measurements.reader import headers
from symbio.measurements.reader.cells import read_block
from symbio.measurements.reader.layout import COMPUTED, Layout
from symbio.measurements.reader.samples import NO_SAMPLE, is_no_sample, read_samples, without_ending
from symbio.measurements.reader.scales import FOLD, PERCENT_OF, Z, combined, contrast, is_log, kind_of, split_scale
from symbio.measurements.reader.times import looks_like_time
from symbio.patterns import lazy
from symbio.wording.remarks import Remarks, Routine

_QUANTITY = r"(?P<quantity>(?:(?:peak|total|norm(?:ali[sz]ed|\.)?|raw|group|calculated)[ _]?)?[a-z]+(?: ms1)?)"
_DECORATED = [
    lazy(pattern, re.I)
    for pattern in (
        r"datafile:(?P<sample>.+):(?P<quantity>[^:]+)",  # MZmine 3
        rf"{_QUANTITY}[:_ ]+(?P<sample>.+)",  # Compound Discoverer
        rf"(?P<sample>.+?)[ _]{_QUANTITY}",  # MZmine 2, Skyline
    )
]
_CHANGE_UNITS = ("log2 fold", "log10 fold", "ln fold", FOLD, "% change", PERCENT_OF, "log fold", Z)
"""In order of preference. Logarithms keep their digits where a change is a large fall."""
_DOSE = lazy(r"(?<![^\s_+-])(\d+(?:[.,]\d+)?)[ _]+[^\d\s_()\[\]]+$")
_CODE = lazy(r"(?<![^\W_])(?!CV|RT)[A-Z]{1,2}(?=(?:[ _-]\d+)?$)")
_OF_A_SAMPLE = lazy(r"(?i)(early|mid|late)[ _-]?log.*|log|(strain|diet|line|clone|isolate)[ _-](FC|LN|Z)")
_DIFFERENCE = lazy(r"(?i)delta|Δ|diff|change|.+ [-−] .+")
_RANGE = lazy(r"(?i)(.*?)[ _.(]+(min(imum)?|max(imum)?|q[13]|iqr|range|p[27]5|[27]5(th|%))\)?")
_SAMPLED = 50
_SAME_CHANGE = 0.2
"""By what share a given change's logarithm may differ from that of the samples' means."""


@dataclass(eq=False)
class Column:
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

    def as_sample(self) -> None:
        """Take the whole header as the name of a sample, though a part of it looked like a unit."""
        self.stem, self.line.unit = self.text, ""


def choose_values(
    layout: Layout, texts: dict[int, str], reference: str | None, timed: bool
) -> tuple[list[Column], list[tuple[Column, Column]]]:
    """Return one set of samples or of changes, and each SD or count with its values. `timed` is said of the rows."""
    found = [_read(layout, column, text, timed) for column, text in texts.items()]
    _keep_doses(found)
    _settle_lookalikes(_kept(found), layout)
    extras = _owners(layout, found)
    columns = _kept([one for one in found if not one.is_extra])
    _choose_quantity(columns, layout)
    _leave_out_summaries(_kept(columns))
    _choose_changes_or_samples(_kept(columns), layout, reference)
    if not layout.frame.below:
        _leave_out_annotations(_kept(columns), layout)
    return _kept(columns), extras


def _kept(columns: Sequence[Column]) -> list[Column]:
    return [one for one in columns if one.line.role in ("value", "inverse")]


def _read(layout: Layout, index: int, text: str, timed: bool) -> Column:
    line = layout.columns[index]
    line.label = line.label or text
    is_quantity = headers.quantity_rank(text) is not None
    rest, scale = (text, None) if is_quantity else split_scale(text)
    stem, unit, statistic = headers.read_heading(rest)
    if statistic == "replicate":
        stem, statistic = split_unit(rest)[0], "value"
    if not unit and not scale and (unit := headers.lone_unit(stem) if len(stem) > 1 and not is_quantity else None):
        stem = ""
    is_bare = not (stem or unit or timed or statistic == "mean")
    if is_log(scale) and kind_of(scale) == "amounts" and (contrast(stem).reference or is_bare):
        scale = f"{scale} {FOLD}"  # as in log2(KO/WT)
    elif not scale and "/" in stem and all(map(headers.names_a_group, stem.split("/"))):
        scale = FOLD
    line.unit = combined(scale, unit) or ""
    if "%" in text and (scale == FOLD or re.search(r"(?i)fold.?change|\bfc\b", text)):
        line.unit, stem = PERCENT_OF, stem.strip("% ")
        if re.search("(?i)fold|fc", text) and statistic != "other":
            line.doubt('may be a "% change", a "% of control" or a "fold". Head it one of these')
    rank = headers.quantity_rank(stem)
    column = Column(index, line, text, stem if rank is None else "", statistic, rank)
    for found in filter(None, (pattern.fullmatch(stem) for pattern in _DECORATED)):
        if column.quantity is None and (rank := headers.quantity_rank(found["quantity"])) is not None:
            column.stem, column.quantity = found["sample"], rank
    column.stem = without_ending(column.stem)
    if statistic == "other" or (text != line.label and (headers.is_annotation(text) or text.endswith(" p"))):
        line.leave_out()
    elif is_no_sample(column.stem):
        line.leave_out(NO_SAMPLE)
    return column


def _keep_doses(columns: Sequence[Column]) -> None:
    """In "5 mM" and "drug 10 uM" the unit is a dose's. It is the values' only if all count so: WT_1_uM, WT_2_uM."""
    dosed = {one: found[1] for one in columns if one.line.unit and (found := _DOSE.search(one.text))}
    numbers = set(dosed.values())
    counting = numbers == set(map(str, range(1, len(numbers) + 1))) and len(dosed) > len(numbers) > 1
    if not counting or len({one.line.unit for one in columns}) > 1 or any(" " in one.text for one in dosed):
        for one in (one for one in dosed if not one.is_change and not is_log(one.line.unit)):
            one.as_sample()


def _settle_lookalikes(columns: Sequence[Column], layout: Layout) -> None:
    """FC, LN, Z and "log" may say what the numbers are, or be a strain, a tissue, a site and a phase of growth."""
    samples = [one for one in columns if not one.line.unit and one.statistic == "value" and one.quantity is None]
    scaled = [one for one in columns if samples and (one.is_change or is_log(one.line.unit))]
    shapes = {_shape(one.text) for one in samples} if scaled else set()
    for one in scaled:
        if (one.text != "FC" and _shape(one.text) in shapes) or _OF_A_SAMPLE.fullmatch(one.text):
            one.as_sample()
    folds = [one for one in scaled if one.line.unit == FOLD and "FC" in one.text and not contrast(one.stem).reference]
    if len(folds) == 1 and _lies_among(folds[0], samples[:_SAMPLED], layout):
        folds[0].as_sample()
        folds[0].line.doubt('may be a fold change or a sample. Head it "fold change", or rename the sample')


def _shape(header: str) -> str:
    """Return what "strain FC" has in common with "strain MC"."""
    return _CODE.sub(lambda code: "#" * len(code[0]), header)


def _lies_among(column: Column, samples: Sequence[Column], layout: Layout) -> bool:
    """Say whether a column's numbers are nearer to the samples' than to 1, and are no ratio of two of their groups."""
    values = _numbers(layout, [column, *samples])
    logs = np.log(values[(values > 0).all(axis=1)][:_SAMPLED])
    own, others = logs[:, :1], logs[:, 1:]
    if not len(logs) or np.abs(own - others.mean(axis=1, keepdims=True)).mean() >= np.abs(own).mean():
        return False
    groups = np.array([group.condition for group in read_samples([one.stem for one in samples])])
    means = np.array([others[:, groups == group].mean(axis=1) for group in set(groups)])
    return not (np.abs(means[:, None] - means - own[:, 0]).mean(axis=2) <= _SAME_CHANGE * np.abs(own).mean()).any()


def _numbers(layout: Layout, columns: Sequence[Column]) -> NDArray[np.float64]:
    """Return the rows in which these columns all have a number."""
    values = read_block(layout.frame.body, [one.index for one in columns], [None] * len(columns), Remarks()).values
    return values[np.isfinite(values).all(axis=1)]


def _owners(layout: Layout, columns: Sequence[Column]) -> list[tuple[Column, Column]]:
    """Pair each SD and N with its values. With none to belong to, "WT_SD" and "N" are the names of samples."""
    values = [one for one in columns if not one.is_extra and one.statistic != "other"]
    pairs: list[tuple[Column, Column]] = []
    for extra in (one for one in columns if one.is_extra):
        alike = [one for one in values if one.stem == extra.stem or not extra.stem]
        before = [one for one in alike if one.index < extra.index]
        owner = before[-1] if before else alike[0] if alike and (extra.stem or len(alike) == 1) else None
        if extra.statistic == "count":
            owner = owner if any(owner is other for _, other in pairs) else None
            counts, rows = layout.frame.body.distinct(extra.index), len(layout.frame.body.rows)
            is_derived = all(re.fullmatch(r"\d{0,3}", cell) for cell in counts) and len(counts) <= max(rows / 2, 1)
        else:
            replicate = re.compile(rf"{re.escape(extra.stem)}[ _.-]*(rep|r)?\d+", re.I)
            is_derived = any(replicate.fullmatch(one.stem) for one in values)
        if owner:
            pairs.append((extra, owner))
        elif is_derived:
            extra.line.leave_out()
        else:
            extra.stem, extra.statistic = split_unit(extra.text)[0], "value"
    return pairs


def _choose_quantity(columns: Sequence[Column], layout: Layout) -> None:
    """Where headers name quantities, as "Area" or "Area: WT" do, keep the best, and no number that names none."""
    amounts = [one for one in columns if not one.is_change]
    plain = [one for one in amounts if one.quantity is None]
    bare = [one for one in amounts if one.quantity is not None and not one.stem]
    of_samples = [one for one in amounts if one.quantity is not None and one.stem]
    if len(of_samples) > 1 and not (bare and layout.is_long):
        best = min(one.quantity or 0 for one in of_samples)
        kept = [one for one in of_samples if one.quantity == best]
        others = (one for one in plain if headers.names_a_group(one.stem) and ":" not in one.stem)
        kept += [one for one in others if not any(sample.stem in one.stem for sample in of_samples)]
    elif bare and (len(plain) < 2 or (layout.is_long and not all(is_numbered(one.stem) for one in plain))):
        first = min(bare, key=lambda one: (one.quantity, is_log(one.line.unit)))
        kept = [one for one in bare if one.text == first.text]
    else:
        kept = [*plain, *of_samples]  # a bare "intensity" beside samples sums them up
    for one in set(amounts) - set(kept):
        one.line.leave_out()


def is_numbered(label: str) -> bool:
    """Tell rep1, s2 and 3 from labels that may be conditions, as A and B may."""
    return headers.is_replicate_label(label) and not label.isalpha()


def _leave_out_summaries(columns: Sequence[Column]) -> None:
    means = {one.stem for one in columns if one.statistic == "mean"}
    ranges = [one for one in columns if means and (found := _RANGE.fullmatch(one.stem)) and found[1] in means]
    singles = [one for one in columns if one.statistic == "value" and not one.is_change and one not in ranges]
    for one in (one for one in columns if not one.is_change):
        if one.statistic == "mean":
            alike = re.compile(rf"{re.escape(one.stem)}(?![a-z])" if one.stem else "", re.I)
            is_summary = sum(bool(alike.match(other.stem)) for other in singles) > 1
        else:
            is_summary = (
                one in ranges or _is_difference(one, singles) or (headers.is_summary(one.stem) and len(singles) > 1)
            )
        if is_summary:
            one.line.leave_out(COMPUTED)
        elif one.statistic == "mean" and not one.stem:  # the only values, beside a number of unknown meaning
            for other in (other for other in singles if not headers.names_a_group(other.stem)):
                other.line.leave_out()


def _is_difference(column: Column, singles: Sequence[Column]) -> bool:
    """Tell "KO - WT" or "Delta", after the columns that it was made of, from "WT - glucose" or a deletion strain."""
    if len(singles) < 3 or column is not singles[-1] or not _DIFFERENCE.fullmatch(column.stem):
        return False
    terms = re.split(" [-−] ", column.stem)
    return len(terms) == 1 or set(terms) <= {one.stem for one in singles}


def _choose_changes_or_samples(columns: Sequence[Column], layout: Layout, reference: str | None) -> None:
    """Of a table that has both, read the samples where they tell more, and otherwise the changes."""
    _leave_out_other_ratios(columns)
    if not (changes := [one for one in _kept(columns) if one.is_change]):
        return
    ranks = [_CHANGE_UNITS.index(one.line.unit) if one.line.unit in _CHANGE_UNITS else 0 for one in changes]
    kept = [one for one, rank in zip(changes, ranks, strict=True) if rank == min(ranks)]
    samples = [one for one in columns if not one.is_change and len(one.stem) != 1 and one.stem != "stat"]
    if samples and _samples_tell_more(kept, samples, layout, reference):
        kept = samples
    for one in set(_kept(columns)) - set(kept):
        one.line.leave_out(Routine("other columns give the same changes") if one in samples or one.is_change else "")


def _is_surely_change(column: Column) -> bool:
    """Tell "log2FC pgi", "KO/WT" and "Fold change" from "S/N ratio", "Dilution fold" and z, the charge."""
    compared = contrast(column.stem)
    if is_log(column.line.unit) or re.search("(?i)score|change|% ?of", column.text):
        return True
    if "ratio" in column.text.lower():
        return bool(compared.reference) and any(map(headers.names_a_group, (compared.condition, compared.reference)))
    return bool(compared.reference) or (not column.stem and column.line.unit != Z) or "%" in column.text


def _leave_out_other_ratios(columns: Sequence[Column]) -> None:
    """A doubtful ratio is the change only where the table has nothing else to read."""
    samples = [one for one in columns if not one.is_change and len(one.stem) != 1]
    changes = [one for one in columns if one.is_change]
    own = {one.stem for one in changes} - {""}
    others = [one for one in samples if not any(one.stem.startswith(f"{stem} ") for stem in own)]
    has_more = len(others) > 1 or any(one.quantity is not None for one in others)
    for one in (one for one in changes if not _is_surely_change(one)):
        if has_more and one.stem.isdigit():  # FC_1 beside MC_1
            one.as_sample()
        elif (has_more and (one.stem or one.line.unit == Z)) or any(map(_is_surely_change, changes)):
            one.line.leave_out()


def _samples_tell_more(
    changes: Sequence[Column], samples: Sequence[Column], layout: Layout, wanted: str | None
) -> bool:
    """They do if only they have times, or hold the reference asked for, or plainly are what the change was made of."""
    groups = read_samples([one.stem for one in samples])
    if any(group.time for group in groups):
        return not any(group.time for group in read_samples([one.stem for one in changes]))
    conditions = [group.condition for group in groups]
    if wanted and wanted.casefold() in map(str.casefold, conditions):
        return not any(contrast(one.stem).reference for one in changes)
    reference = headers.usual_reference(conditions)
    if reference is None or not any(map(_is_surely_change, changes)):
        return reference is not None
    change = changes[0]
    if len(changes) > 1 or len(set(conditions)) > 2 or change.line.unit not in (FOLD, "log2 fold"):
        return False
    values = _numbers(layout, [change, *samples])
    in_reference = np.array([condition == reference for condition in conditions])
    before, after = (values[:, 1:][:, side].mean(axis=1) for side in (in_reference, ~in_reference))
    with np.errstate(divide="ignore", invalid="ignore"):
        given = np.log(np.abs(values[:, 0])) if change.line.unit == FOLD else values[:, 0] * np.log(2)
        same = np.abs(np.abs(np.log(after / before)) - np.abs(given)) <= _SAME_CHANGE * np.abs(given)
    if not change.stem and np.nansum(np.sign(after - before) * np.sign(given)) < 0:
        change.line.role = "inverse"  # the samples may be logarithms, but they still show the direction
    return 2 * int(same.sum()) > len(values)


def _leave_out_annotations(columns: Sequence[Column], layout: Layout) -> None:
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
        return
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
