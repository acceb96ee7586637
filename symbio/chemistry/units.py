"""Numbers and units as people write them in table headers and models.

>>> conversion("µmol/L", "mM"), kind("umol_per_gDW"), split_unit("G6P [uM]")
(0.001, 'per biomass', ('G6P', 'µM'))
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from symbio.patterns import lazy

_PREFIXES = {"": 0, "d": -1, "m": -3, "u": -6, "n": -9, "p": -12, "f": -15, "k": 3}
_PREFIX_NAMES = {"milli": "m", "micro": "u", "nano": "n", "pico": "p", "femto": "f"}
MOLAR_UNITS = {"M": 0, "mM": -3, "µM": -6, "nM": -9, "pM": -12, "fM": -15}
_MOLAR = {exponent: unit for unit, exponent in MOLAR_UNITS.items()}
_BIOMASS = {
    "DW": "dw|cdw|dcw|cdm|dm|x|dryweight|drywt|drymass|celldryweight|drycellweight|biomass",
    "FW": "fw|ww|freshweight|wetweight",
    " protein": "protein|prot",
}
_SIGNALS = r"a\.?u\.?|arb(itrary|\.)?(units?|u\.?)|(peak)?(area|height|intensity)|(ion)?counts?|cps|r[fl]u|abundance"
_RELATIVE = r"fold(change)?|fc|ratio|rel(ative|\.)?|normali[sz]ed"
_TIME_UNITS = {
    "ms": (0.001, "ms|msecs?|milliseconds?"),
    "s": (1.0, "s|secs?|seconds?"),
    "min": (60.0, "m|mins?|minutes?"),
    "h": (3600.0, "h|hrs?|hours?"),
    "d": (86400.0, "d|days?"),
}


class _Unit(NamedTuple):
    kind: str
    label: str
    dimension: str
    """Units convert when they share it."""
    exponent: int = 0


def finite(text: str | None) -> float | None:
    """Return the number that a text is, or None."""
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _simplify(text: str) -> str:
    text = text.casefold().replace("μ", "u").translate(str.maketrans("⁻¹³−_·*", "-13-   "))
    text = re.sub(r"\bper\b", "/", text)
    text = re.sub(r"(?<=\w)[ .]+([a-z]+)\^?-1\b", r"/\1", text)
    for name, prefix in _PREFIX_NAMES.items():
        text = text.replace(name, prefix)
    for pattern, short in (("lit(re|er)s?", "l"), ("molar", "m"), ("moles?", "mol"), ("grams?", "g"), (r"dm\^?3", "l")):
        text = re.sub(pattern, short, text)
    return re.sub(r"[\s()]", "", text)


def _spelt(prefix: str) -> str:
    return prefix.replace("u", "µ")


def _molar(exponent: int, text: str) -> _Unit:
    return _Unit("concentration", _MOLAR.get(exponent, text), "mol/L", exponent)


def _quantity(simple: str, text: str) -> _Unit | None:
    """Read an amount or a mass, alone, per volume or per biomass."""
    found = re.fullmatch(r"([munpfk]?)(mol|g)(?:/(.+))?", simple)
    if not found:
        return None
    prefix, base, per = found.groups()
    top, exponent = _spelt(prefix) + base, _PREFIXES[prefix]
    if per is None:
        return _Unit("amount", top, base, exponent)
    if volume := re.fullmatch(r"([dmunpf]?)l", per):
        exponent -= _PREFIXES[volume[1]]
        if base == "mol":
            return _molar(exponent, text)
        return _Unit("mass concentration", f"{top}/{_spelt(volume[1])}L", "g/L", exponent)
    for label, spellings in {**_BIOMASS, "": ""}.items():
        if mass := re.fullmatch(rf"([kmu]?)g-?(?:{spellings})", per):
            exponent -= _PREFIXES[mass[1]]
            return _Unit("per biomass", f"{top}/{_spelt(mass[1])}g{label}", f"{base}/g{label}", exponent)
    if re.search(r"cells?$|^(m?l/?)?od", per):
        return _Unit("per biomass", text, f"{base}/{per}", exponent)
    return None


@lru_cache(maxsize=1024)
def _parse(text: str) -> _Unit:
    text = text.strip()
    simple = _simplify(text)
    if molar := re.fullmatch(r"([munpf]?)m", simple):
        return _molar(_PREFIXES[molar[1]], text)
    if re.fullmatch(_SIGNALS, simple):
        return _Unit("signal", text, "signal")
    if re.fullmatch(_RELATIVE, simple):
        return _Unit("relative", "fold", "fold")
    if re.fullmatch(r"(%|percent)(of)?(control|baseline|initial|t0)?", simple):
        return _Unit("relative", "%", "fold", -2)
    if logged := re.fullmatch(r"(log2|log10|ln|log)(.*)", simple):
        rest = logged[2]
        if not rest or _parse(rest).kind != "unknown":
            return _Unit("log", f"{logged[1]} {_parse(rest).label}".strip(), simple)
    return _quantity(simple, text) or _Unit("unknown", text, simple)


def kind(unit: str | None) -> str:
    """Return concentration (molar), mass concentration, amount, per biomass, signal, relative, log or unknown."""
    return _parse(unit).kind if unit else "unknown"


def is_concentration(unit: str | None) -> bool:
    return kind(unit) == "concentration"


def canonical(unit: str) -> str:
    """Return the usual spelling. An unknown unit stays as it is."""
    return _parse(unit).label


def conversion(source: str | None, target: str | None) -> float | None:
    """Return the factor that takes values from one unit to another, or None where there is none."""
    if not source or not target or _parse(source).dimension != _parse(target).dimension:
        return None
    return 10.0 ** (_parse(source).exponent - _parse(target).exponent)


@lru_cache(maxsize=256)
def time_unit(text: str) -> str | None:
    """Return ms, s, min, h or d for any spelling of them."""
    word = text.casefold().strip(" .")
    return next((label for label, (_, spellings) in _TIME_UNITS.items() if re.fullmatch(spellings, word)), None)


def seconds(unit: str) -> float | None:
    label = time_unit(unit)
    return _TIME_UNITS[label][0] if label else None


_BRACKETED = lazy(r"(.*?\S)([\s_]*)(?:\(((?:[^()]|\([^()]*\))+)\)|\[([^\[\]]+)\])")


def split_unit(header: str) -> tuple[str, str | None]:
    """Part a header such as "G6P (mM)", "G6P_uM" or "G6P / mmol/L" into a name and a unit."""
    header = " ".join(header.replace("（", "(").replace("）", ")").split())
    if found := _BRACKETED.fullmatch(header):
        name, inside = found[1].rstrip("_"), (found[3] or found[4]).strip().removeprefix("in ")
        compartment = inside in ("m", "g") or (len(inside) == 1 and not found[2])  # as in atp[m]
        if not compartment and (kind(inside) != "unknown" or re.search(r"mol\b.|g/|%|\bunits?\b|/m?[lL]", inside)):
            return name, canonical(inside)
    for gap in re.finditer(r"(?:[ _]in)?[ _,/]+", header[:200]):
        name, rest = header[: gap.start()], header[gap.end() :]
        # Without brackets only unmistakable spellings count: X_m and GAP_nm are names.
        if name and re.match(r"[muµμnp]M$|[mnpuµμ]?(mol|g)[/ _].|[mnpuµμ]mol$", rest) and kind(rest) != "unknown":
            return name, canonical(rest)
    return header, None
