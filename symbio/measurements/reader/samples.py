"""The conditions and times in the names of samples. Names are read together, as one alone shows little.

>>> [(one.condition, one.time) for one in read_samples(["WT_0min_1", "WT_0min_2", "WT_5min_1", "KO_5min_1"])]
[('WT', '0 min'), ('WT', '0 min'), ('WT', '5 min'), ('KO', '5 min')]
>>> [one.condition for one in read_samples(["WT", "pfk1", "pfk2"])]
['WT', 'pfk1', 'pfk2']
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from symbio.chemistry.units import time_unit
from symbio.files.tables import looks_numeric
from symbio.measurements.reader import headers
from symbio.measurements.reader.times import looks_like_time
from symbio.patterns import lazy

NO_SAMPLE = "it is a blank, a standard, a quality control or a property of the peak"
_EDGE, _END = r"(?<![^\W_])", r"(?![^\W_])"
_NUMBER = r"(?P<number>(?:(?<![^\s_=:(])[-−])?\d+(?:[.,p]\d+)?)"
_LONG_UNIT = r"(?:msec|sec(?:ond)?|min(?:ute)?|hr|hour|day)s?"
_TIMES = lazy(
    rf"(?:{_EDGE}(?:t|time|x)[ _=:]*)?(?<![\d.]){_NUMBER}[ _.-]?(?P<unit>{_LONG_UNIT}){_END}"
    rf"|(?:{_EDGE}(?:(?:t|time|x)[ _=:]*)?|(?<=[a-z]{{2}})(?=\d+(?-i:h)))"
    rf"{_NUMBER.replace('number', 'n')} ?(?P<letter>(?-i:[smhdSHD]|ms))(?:pi)?{_END}"
    rf"|{_EDGE}(?P<first>day|hour|min)[ _]?(?P<after>\d+(?:\.\d+)?){_END}",
    re.I,
)
_LETTERED = lazy(rf"{_EDGE}(t|tp|time|d|h|x)[ _=]?(\d+(?:\.\d+)?){_END}", re.I)
_START = lazy(rf"{_EDGE}(baseline|basal|before|pre|start|initial|t?0){_END}", re.I)
_REPLICATE = lazy(
    rf"{_EDGE}(?:(?:bio|tech)?rep(?:licate|l)?[ _.#-]*(?:\d+|[a-h])|[bt]?r\d{{1,2}}$|(?:value|y)\d+$){_END}|#\d+$", re.I
)
_STEM = r".*?(?:(?<![ _])-(?=[ _]))?"
"""The minus of "Glc- 1" and of "-/-_2" is part of the name."""
_NUMBERED = lazy(rf"({_STEM})([ _.-]*)\(?(\d+)\)?|({_STEM})(^|[ _.-]+)([a-hA-H]|I{{1,3}}|IV|\d[a-d])")
_NO_REPLICATE = lazy(
    r"(.*[ _-])?(patient|subject|donor|strain|clone|line|isolate|colony|individual|dose|level"
    r"|week|wk|month|year|age|passage|generation|stage|phase|cycle|ph|od)",
    re.I,
)
"""A number after one of these tells conditions apart."""
_BLANK = lazy(
    r"(?<![a-z])((double|solvent|proc|process|extraction)?(blank|blk)s?|p?qcs?|pool(ed)?|solvent(?![ _-]?c)|wash"
    r"|calibrant|(std|standard|cal)[ _-]?(\d+|mix)|medi(um|a)[ _-]?only|no[ _-]?cells?|leerwert|nist|srm)(?![a-z])"
    r"|^(m/?z|mass|retention[ _]?time|rt\W+(min|s)\W*)$",
    re.I,
)
_DATE = lazy(r"(?<![^\W_])20\d\d[01]\d[0-3]\d_|_20\d\d[01]\d[0-3]\d$")
_FILE_ENDING = lazy(r"\.(raw|mzml|mzxml|mzdata|cdf|wiff2?|lcd|cnx|d)(?![^\W_])( \(F\d+\))?| ?\(n ?= ?\d+\)", re.I)


class Sample(NamedTuple):
    condition: str
    time: str = ""
    doubt: str = ""


def is_no_sample(label: str) -> bool:
    """Tell blanks, quality controls and standards by their names."""
    return _BLANK.search(label) is not None


def is_unwanted_type(cell: str) -> bool:
    """Tell, in a column of types, also Skyline's heavy standards and El-MAVEN's "b" for a bad peak."""
    return is_no_sample(cell) or bool(re.fullmatch(r"(?i)b|heavy|(internal )?standard|quality ?control|cal\w*", cell))


def one_label(factors: Iterable[str]) -> str:
    """Name a condition by its factors, as in "WT / glucose"."""
    return " / ".join(dict.fromkeys(filter(None, factors)))


def without_ending(label: str) -> str:
    """Take off a file's ending, or "(n=3)"."""
    return _FILE_ENDING.sub("", label)


def _without(label: str, found: re.Match[str]) -> str:
    before = re.sub(r"(?:(?<!/)-|[ _.,:(][ _.,:(-]*)$", "", label[: found.start()])
    after = label[found.end() :].lstrip(" _.,:)-")
    return f"{before}_{after}" if before and after else before or after


def read_samples(labels: Sequence[str], *, timed: bool = False, numbered: bool = True) -> list[Sample]:
    """Return each sample's condition and time.

    `timed` says that the times are given elsewhere. Without `numbered`, only a word such as "rep" marks a replicate.
    """
    labels = [_DATE.sub("", without_ending(label)) for label in labels]
    found = [Sample(label) for label in labels] if timed else _take_times(labels)
    times = [one.time for one in found]
    groups = _take_replicates([one.condition for one in found], times, timed or any(times), numbered)
    pairs = zip(found, groups, strict=True)
    return [Sample(group.condition, one.time, one.doubt or group.doubt) for one, group in pairs]


def name_times(labels: Iterable[str]) -> bool:
    """Say whether labels, blanks aside, all hold a time that is more than a bare number."""
    distinct = [label for label in dict.fromkeys(labels) if not is_no_sample(label)]
    return not all(map(looks_numeric, distinct)) and all(one.time for one in _take_times(distinct))


def without_time(label: str, time: str) -> str:
    """Return WT_r1 for WT_5min_r1, or for WT_5_r1 at the time 5."""
    number = re.escape(re.sub(r"[^\d.]|\.0+$", "", time))
    found = _TIMES.search(label) or (re.search(rf"(?i){_EDGE}t?0*{number}{_END}", label) if number else None)
    return _without(label, found) if found else label


def _take_times(labels: Sequence[str]) -> list[Sample]:
    found = _whole_times(labels) or _times_with_units(labels) or _lettered_times(labels)
    for n, one in enumerate(found):
        if not one.time and not one.doubt and (start := _START.search(one.condition)):
            found[n] = Sample(_without(one.condition, start), "0")
    untimed = [one for one in found if not one.time and not one.doubt]
    too_few = len({one.time for one in found} - {""}) < 2 and not any(one.doubt for one in found)
    if too_few or 2 * len(untimed) > len(found) or any(headers.reference_share(one.condition) for one in untimed):
        return [Sample(label) for label in labels]  # as in control, 5 min, 10 min: these are conditions
    return [one._replace(doubt="names no time, as the other samples do") if one in untimed else one for one in found]


def _whole_times(labels: Sequence[str]) -> list[Sample]:
    """Read labels that are bare numbers, clock times or dates, and any such as "5 min" beside them."""
    times = [label for label in labels if looks_numeric(label) or looks_like_time(label)]
    is_bare = any(looks_numeric(label) or re.search(r"\d[:/-]\d|\b\d{4}\b", label) for label in times)
    if not is_bare or 2 * len(times) <= len(labels):
        return []
    if len(times) > 1 and all(map(str.isdecimal, times)):
        numbers = sorted(int(label[:18]) for label in times)
        counted = numbers[0] > 0 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        if counted or numbers[0] >= 1000:
            doubt = 'may be a time or the number of a sample. Head times as in "5 min", or the first column "time"'
            return [Sample(label, doubt=doubt) for label in labels]
    timed = set(times)
    return [Sample("", label) if label in timed else Sample(label) for label in labels]


def _times_with_units(labels: Sequence[str]) -> list[Sample]:
    matches = [list(_TIMES.finditer(label)) for label in labels]
    everywhere = set.intersection(*({one[0] for one in found} for found in matches))
    letters = {one["letter"] for found in matches for one in found} - {None}
    lettered = {one["n"] for found in matches for one in found if one[0] not in everywhere}
    wells = len(letters) > 1 and all(map(str.isupper, letters))  # 1D, 1H
    cultures = letters in ({"d"}, {"D"}) and lettered == {"2", "3"}
    months = letters == {"m"} and not lettered & {None, "0"}
    if not any(matches) or wells or cultures or months:
        return []
    samples = []
    for label, found in zip(labels, matches, strict=True):
        found = [one for one in found if one[0] not in everywhere]
        if not found:
            samples.append(Sample(label))
        elif len(found) > 1 or re.search(r"(?<![^\s_-])0[_-]$|\d(h|min)$", label[: found[0].start()]):
            samples.append(Sample(label, doubt='holds a time that can be read in two ways. Write one, as in "0.5min"'))
        else:
            number, unit = (found[0][name] for name in ("number", "unit"))
            number = number or found[0]["n"] or found[0]["after"]
            number = re.sub(r"^0+(?=\d)", "", number.replace("p", ".").replace(",", "."))
            unit = time_unit(unit or found[0]["letter"] or found[0]["first"])
            samples.append(Sample(_without(label, found[0]), f"{number} {unit}"))
    return samples


def _lettered_times(labels: Sequence[str]) -> list[Sample]:
    """T0, T5 and D0, D3 are times. H1, D1 are not, and T1, T2 may as well be treatments or technical replicates."""
    matches = [_LETTERED.search(label) for label in labels]
    letters = {found[1].lower() for found in matches if found}
    if len(letters) != 1 or 2 * sum(map(bool, matches)) <= len(labels):
        return []
    letter, numbers = letters.pop(), sorted({float(found[2]) for found in matches if found})
    counted = numbers == list(range(1, len(numbers) + 1))
    close = numbers[-1] - numbers[0] < 1.5 * len(numbers)  # as the numbers of donors are
    if numbers[0] and (len(numbers) < 2 or letter in "hx" or (close and letter == "d")):
        return []
    if counted and letter == "t" and not all(found and found[0] == found.string for found in matches):
        doubt = 'has a T with a number, which may be a time, a treatment or a replicate. Write "5min" or "rep1"'
        return [Sample(label, doubt=doubt) for label in labels]
    unit = letter if letter in "dh" else ""
    return [
        Sample(_without(label, found), f"{found[2]} {unit}".strip()) if found else Sample(label)
        for label, found in zip(labels, matches, strict=True)
    ]


def _take_replicates(labels: Sequence[str], times: Sequence[str], timed: bool, numbered: bool) -> list[Sample]:
    marks = [_REPLICATE.search(label) for label in labels]
    labels = [_without(label, mark) if mark else label for label, mark in zip(labels, marks, strict=True)]
    samples = [Sample(label) for label in (_without_serials(_without_tail(labels)) if numbered else labels)]
    rest = {(samples[n].condition, times[n]): n for n, mark in enumerate(marks) if not mark}
    if numbered and rest and len(rest) == marks.count(None):  # labels that repeat are the names of groups already
        for n, sample in zip(rest.values(), _take_endings([label for label, _ in rest], timed), strict=True):
            samples[n] = sample
    return samples


def _take_endings(labels: Sequence[str], timed: bool) -> list[Sample]:
    endings = [_ending(label) for label in labels]
    members = defaultdict(set)
    for stem, _, ending in filter(None, endings):
        members[stem].add(ending)
    all_numbered = all(endings) and _are_replicates(members, endings, timed)
    doubts = {stem: _doubt(stem, members) for stem in members} if len(members) > 1 or timed else {}
    # Beside WT_1 and WT_2, what is numbered in the same way is replicated too, whatever else the table has.
    controls = [stem for stem in members if headers.reference_share(stem) == 1 and 1 < len(members[stem]) < len(labels)]
    marks = {found[1] for found in endings if found and found[0] in controls} - {""}
    designations = {stem for stem, numbers in members.items() if not controls and _is_designation(stem, numbers)}
    samples, bare = [], set(labels)
    for label, found in zip(labels, endings, strict=True):
        if found and (doubt := doubts.get(found[0])):
            samples.append(Sample(label, doubt=doubt))
        elif found and not _NO_REPLICATE.fullmatch(found[0]) and not (found[1] == "-" and found[0] in designations):
            stem, mark, _ = found
            renamed_by_pandas = mark == "." and stem in bare
            like_controls = stem in controls or (mark in marks and len(members[stem]) > 1)
            samples.append(Sample(stem if all_numbered or renamed_by_pandas or like_controls else label))
        else:
            samples.append(Sample(label))
    return samples


def _ending(label: str) -> tuple[str, str, str] | None:
    """Part WT_2 or WT_b into its stem, the mark between, and the ending. The .4 of "pH 7.4" is no ending."""
    if not (found := _NUMBERED.fullmatch(label)) or re.search(r"(?<![^\W_])\d+[.,]\d+$", label):
        return None
    stem, mark, ending = found.groups()[:3] if found[3] else found.groups()[3:]
    return stem, mark, ending


def _are_replicates(members: dict[str, set[str]], endings: Sequence[tuple[str, str, str] | None], timed: bool) -> bool:
    sizes = sorted(map(len, members.values()))
    if (len(members) == 1 and not timed) or sizes[len(sizes) // 2] < 2:
        return False
    letters = [found for found in members.values() if not all(map(str.isdigit, found))]
    if letters:
        firsts = {min(found).lower() for found in members.values()}
        if len(members) > 1:
            return firsts in ({"a"}, {"i"}, {"1a"})
        return firsts == {"a"} and (sizes[0] > 2 or "a" in letters[0])
    if all(found and (found[1] or not found[0]) for found in endings):
        return True
    # WT1, WT2, KO1, KO2 are replicates, but pfk1, pfk2, hxk1, hxk2 are genes.
    short = len(members) == 2 and all(len(stem) == 1 for stem in members)
    return any(map(headers.names_a_group, members)) or short or (len(members) > 1 and sizes[0] > 2)


def _doubt(stem: str, members: dict[str, set[str]]) -> str:
    """Replicates count 1, 2, 3, or carry serial numbers. 0, 5, 15 are times or doses."""
    if not all(map(str.isdecimal, members[stem])):
        return ""
    numbers = {int(ending[:18]) for ending in members[stem]}
    if max(numbers) - min(numbers) - len(numbers) < 1:
        return ""
    shared = sum(found == members[stem] for found in members.values()) > 1
    if 0 in numbers or shared or all(number % 5 == 0 for number in numbers):
        return 'ends in a number that may be a time, a dose or a replicate. Write "5min", "5uM" or "rep5"'
    return ""


def _is_designation(stem: str, endings: set[str]) -> bool:
    """The numbers of MCF-7 and MCF-10, or of IL-2 and IL-4, count nothing."""
    numbers = sorted(int(ending[:18]) for ending in endings if ending.isdecimal())
    are_scattered = len(numbers) > 1 and numbers[0] > 1 and all(b - a > 1 for a, b in pairwise(numbers))
    return are_scattered and stem.isupper() and not headers.names_a_group(stem)


def _without_tail(labels: Sequence[str]) -> Sequence[str]:
    """Drop what all names have after their number, as WT_1_pos and KO_2_pos do."""
    found = [re.fullmatch(r"(.+?[_-]\d+)(_[A-Za-z].*)", label) for label in labels]
    heads = [one[1] for one in found if one]
    is_shared = len(heads) == len(labels) > 3 and len({one[2] for one in found if one}) == 1
    return heads if is_shared and heads[0][-1] == "1" else labels


def _without_serials(labels: Sequence[str]) -> list[str]:
    """Drop the running numbers of names such as 004_20201117_SL04_drug, and then what all of them share."""
    parts = [label.split("_") for label in labels]
    if len(labels) < 4 or len(set(map(len, parts))) > 1:
        return list(labels)
    fields = list(zip(*parts, strict=True))
    kept = [cells for cells in fields if not _is_serial(cells)]
    shorter = list(map("_".join, zip(*(cells for cells in kept if len(set(cells)) > 1), strict=True)))
    is_ending = len(fields) == 2 and _is_serial(fields[1])  # which is judged with its stem
    if len(kept) == len(fields) or not shorter or is_ending:
        return list(labels)
    return shorter if min(Counter(shorter).values()) > 1 or _is_serial(fields[0]) else list(labels)


def _is_serial(cells: Sequence[str]) -> bool:
    found = [re.fullmatch(r"([A-Za-z]{0,3})(\d{1,9})", cell) for cell in cells]
    numbers = {int(one[2]) for one in found if one}
    one_prefix = len({one[1] for one in found if one}) == 1
    return one_prefix and len(numbers) == len(cells) and max(numbers) - min(numbers) < 2 * len(cells)


def is_factor(cells: Sequence[str], conditions: Sequence[object]) -> bool:
    """Tell a further factor of the design, which names a control or is evenly spread, from what samples merely have."""
    sizes = Counter(zip(conditions, cells, strict=True))
    balanced = len(sizes) == len(set(conditions)) * len(set(cells)) and len(set(sizes.values())) == 1
    return balanced or any(map(headers.names_a_group, set(cells)))


def refines(groups: Sequence[str], labels: Sequence[str], conditions: Sequence[object]) -> bool:
    """Say whether the groups in samples' names clearly part a stated condition, as WT_1 and KO_1 do "liver"."""

    def parts(marks: Iterable[object]) -> bool:
        return len(set(zip(conditions, marks, strict=True))) > len(set(conditions))

    if parts((headers.reference_share(group) > 0, headers.is_changed(group)) for group in groups):
        return True
    recur = len(set(zip(conditions, labels, strict=True))) > len(set(labels))
    return parts(groups) and recur and not all(map(headers.is_replicate_label, labels))
