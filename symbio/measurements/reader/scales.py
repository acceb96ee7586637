"""What numbers are (amounts, fold changes, z-scores, or logarithms of the first two) and which way a change runs.

>>> split_scale("log2FC (WT/KO)"), split_scale("log2 intensity"), split_scale("pgi z-score")
(('WT/KO', 'log2 fold'), ('intensity', 'log2'), ('pgi', 'z'))
>>> contrast("WT/KO")
Contrast(condition='KO', reference='WT', inverse=True, doubt='')
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import canonical, split_unit
from symbio.errors import InputError
from symbio.measurements.model import Kind, Series
from symbio.measurements.reader import headers
from symbio.patterns import lazy
from symbio.wording.remarks import Remarks

FOLD, PERCENT_CHANGE, PERCENT_OF, Z = "fold", "% change", "% of control", "z"
_BASES = {"log2": 2.0, "log10": 10.0, "ln": math.e, "log": math.nan}
LARGEST_LOG = 100
_CHANGE = r"fold[ _.-]?changes?|fold|fc|ratios?"
_MEASURED = r"transformed|scaled?|values?|data|intensit|abundance|(?:peak )?areas?|conc|normali[sz]ed"
_LOG = lazy(
    rf"(?<![a-z])(?:log[ _.]?(2|10)(?!\d)|(ln|loge|natural log(?:arithm)?|log)"
    rf"(?=[\W_]*(?:$|(?:of )?(?:the )?(?:{_CHANGE}|{_MEASURED})))"
    r"|l2?(?=fc(?![a-z])))(?:[ _-]*(?:transformed|scaled?))?",
    re.I,
)
_FOLD = lazy(rf"(?<![a-z])(?:{_CHANGE})(?![a-z])", re.I)
_PERCENT = lazy(r"(%|percent(age)?|pct)[\W_]*change|change[\W_]*?(%|percent|pct)", re.I)
_PERCENT_OF = lazy(r"(%|percent)\s*(of )?(control|ctrl|wt|wild.?type|baseline|initial|untreated)\b", re.I)
_Z = lazy(r"(?<![a-z])z[ _.-]?scores?(?![a-z])|^z$", re.I)
_TO_STANDARD = lazy(
    r"(?i)(peak )?area ratio|ratio to (is|istd|(internal )?standard)\b|\b(l/h|light/heavy|12c/13c) ratio"
)
_ANY = lazy(r"log|ln|fold|fc|ratio|change|z|%|percent", re.I)
_AGAINST = lazy(r"(.*?)(?:^|[ _.])(vs?\.?|versus|over|relative to|compared (?:to|with)|against)[ _.](.+)", re.I)
_DIVIDED = lazy(r"(.+?)\s*((?<![+-])/|/(?![+-])|:| - )\s*(.+)")


def _tidy(text: str) -> str:
    text = re.sub(r"\(\s*\)|\[\s*\]", " ", text).strip(" _.:,-")
    return " ".join((text[1:-1] if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", text) else text).split())


def split_scale(text: str) -> tuple[str, str | None]:
    """Take the words for a change or a logarithm out of a header, and return them as a unit."""
    rest = text if text.isascii() else unicodedata.normalize("NFKC", text)
    if not _ANY.search(rest):
        return text, None
    if (signal := _tidy(_TO_STANDARD.sub(" ", rest))) != _tidy(rest) and signal and not contrast(signal).reference:
        return signal, "a.u."
    for pattern, unit in ((_Z, Z), (_PERCENT, PERCENT_CHANGE), (_PERCENT_OF, PERCENT_OF)):
        if pattern.search(rest):
            return _tidy(pattern.sub(" ", rest)), unit
    base = ""
    if found := _LOG.search(rest):
        digits, spelt = found.groups()
        base = f"log{digits or 2}" if not spelt else "log" if spelt.lower() == "log" else "ln"
        rest = f"{rest[: found.start()]} {rest[found.end() :]}"
    rest, changes = _FOLD.subn(" ", rest)
    unit = f"{base} {FOLD * bool(changes)}".strip()
    return (_tidy(rest), unit) if unit else (text, None)


def stated_unit(text: str) -> str:
    """Return the usual spelling of a unit that stands alone, as in an option or a column of units."""
    rest, scale = split_scale(text)
    if scale and (not rest or scale in _BASES):
        return f"{scale} {canonical(rest)}".strip()
    return headers.lone_unit(text) or canonical(text)


def _parts(unit: str | None) -> tuple[str, str]:
    """Part a unit into its logarithm, if any, and the rest."""
    base, _, rest = (unit or "").partition(" ")
    return (base, rest) if base in _BASES else ("", unit or "")


def kind_of(unit: str | None) -> Kind:
    rest = _parts(unit)[1]
    return "z-scores" if rest == Z else "folds" if rest in (FOLD, PERCENT_CHANGE, PERCENT_OF) else "amounts"


def is_log(unit: str | None) -> bool:
    return bool(_parts(unit)[0])


def combined(own: str | None, general: str | None) -> str | None:
    """Return a column's unit, completed by that of the whole table: "mM" under the title "log2" is "log2 mM"."""
    (base, rest), (general_base, general_rest) = _parts(own), _parts(general)
    if not own:
        return general
    if kind_of(general) == "z-scores" and kind_of(own) == "amounts":
        return general
    if base == "log" or (not base and rest not in (Z, PERCENT_CHANGE, PERCENT_OF)):
        alike = not general_rest or kind_of(own) == kind_of(general)
        base = (general_base if alike or base else "") or base
    return f"{base} {rest or general_rest}".strip()


def title_unit(titles: Sequence[str]) -> str | None:
    """Return what titles such as "Concentrations in mM" or "log2-transformed peak areas" say that the values are."""
    about_values = r"(?i)\W*(all |intracellular |metabolite )*(concentrations?|values|levels|units?|data)\W"
    units, scales = set(), set()
    for title in titles:
        scale = split_scale(title)[1]
        sure = is_log(scale) or re.search(r"(?i)fold|z.?score|change", title)
        denied = re.search(r"(?i)\b(not|no|before|without|prior|for|[\d.]+.fold)\b|[<>≤≥]", title)
        if scale and sure and not denied and not re.search(r"(?i)\blog$", title):
            scales.add(scale)
        elif re.match(about_values, title) and not re.search(r"\d \S+$", title):
            units.add(
                headers.as_meant(split_unit(title.rstrip(". "))[1], title) or headers.lone_unit(title.partition(":")[2])
            )
    units.discard(None)
    return combined(units.pop() if len(units) == 1 else None, scales.pop() if len(scales) == 1 else None)


def linear(series: Series, remarks: Remarks) -> Series:
    """Undo logarithms and percentages. A fold of 0 is a fall below detection, and one of Inf is kept."""
    base, unit = _parts(series.unit)
    values, sd = series.values, series.sd
    where = f'{series.source}, "{series.header or series.name}"'
    if base == "log":
        raise InputError(
            f"{where}: the table does not say which logarithm its values are. Write log2, log10 or ln in the header, "
            'or give it as in `unit="log2FC"`.'
        )
    if base:
        if (large := np.isfinite(values) & (np.abs(values) > LARGEST_LOG)).any():
            raise InputError(f"{where}: {values[large][0]:g} is too large for a logarithm. Correct the header or unit.")
        values = _BASES[base] ** values
        sd = None if sd is None else sd * values * math.log(_BASES[base])
    elif unit in (PERCENT_CHANGE, PERCENT_OF):
        values, sd, unit = (unit == PERCENT_CHANGE) + values / 100, None if sd is None else sd / 100, FOLD
    if unit != FOLD and np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
        remarks.about(series.name, "Infinite values are left out")
    below = series.below
    if unit == FOLD and (values < 0).any():
        raise InputError(
            f"{where}: a fold change cannot be negative, as {np.nanmin(values):g} is. "
            'Write a halving as 0.5, or head a column of logarithms "log2FC" or "lnFC".'
        )
    if unit == FOLD and (values == 0).any():
        below = values == 0 if below is None else below | (values == 0)
    if base and series.below is not None:
        values = np.where(series.below, 0.0, values)
    if values is series.values and below is series.below:
        return series
    return replace(series, values=values, sd=sd, below=below, unit=unit or "a.u.")


class Contrast(NamedTuple):
    condition: str
    reference: str = ""
    inverse: bool = False
    """The numbers are the reference divided by the condition."""
    doubt: str = ""


def contrast(label: str, reference: str | None = None) -> Contrast:
    """Read what a change compares. A slash says which way; "WT vs KO" is written for both."""
    if headers.direction_of(label) == -1 or label.lower() in ("reduction", "neg", "negative"):
        return Contrast("", doubt='may hold the sizes of falls. Write a halving as 0.5, under the header "fold"')
    label = re.sub(r"(?<=[A-Z\d])vs(?=[A-Z])", " vs ", label)
    found = _AGAINST.fullmatch(label) or _DIVIDED.fullmatch(label)
    if found:
        top, sign, bottom = _tidy(found[1]), found[2].lower(), _tidy(found[3])
    elif len(words := re.split(r"[ _.-]+", label)) == 2 and all(map(headers.names_a_group, words)):
        top, sign, bottom = words[0], "vs", words[1]
    else:
        return Contrast(label)
    if reference and reference.casefold() in (top.casefold(), bottom.casefold()):
        inverse = reference.casefold() == top.casefold()
    else:
        one_is_changed = bool(top) and headers.is_changed(bottom) and not headers.is_changed(top)
        inverse = headers.reference_share(top) > headers.reference_share(bottom) or one_is_changed
    if not inverse:
        return Contrast(top, bottom)
    if sign.startswith("v"):
        way_out = f'Head it "{bottom}/{top}" or "{top}/{bottom}", whichever was computed'
        return Contrast(bottom, top, doubt=f"may be {bottom} divided by {top}, or the inverse. {way_out}")
    return Contrast(bottom, top, inverse=True)


def inverted(values: NDArray[np.float64], unit: str | None) -> NDArray[np.float64]:
    """Return changes as they are the other way round."""
    with np.errstate(divide="ignore"):
        if unit == PERCENT_CHANGE:
            return 100 / (1 + values / 100) - 100
        return 1 / values if unit == FOLD else 100**2 / values if unit == PERCENT_OF else -values
