"""Reduces the ways in which labs and models write one chemical name to one key.

>>> spelling("L-(+)-Lactic acid"), spelling("alpha-D-Fructose-1,6-diP") == spelling("D-fructose 1,6-bisphosphate")
(Spelling(skeleton='lactate', hands='l', centres=''), True)
>>> without_method("Pyruvic acid (1MEOX) (1TMS)"), without_method("Citrate [M-H]-")
('Pyruvic acid', 'Citrate')
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from symbio.patterns import lazy

_LETTERS = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ω": "omega"}
    | dict.fromkeys("′’´`", "'")
    | dict.fromkeys("−–‐‑", "-")
)
_HAND = lazy(r"(?<![a-z\d'])(?:(?:alpha|beta|a|b)[-_. ]+)?(dl|d|l)(?:[-_. ]+|(?=\([+-]\)))(?=[\w(])")
_CENTRES = lazy(r"\(((?:\d*[rs],? ?)+)\)[-_ ]*")
# Each is applied to all names at once, one name a line, so none may match a line break.
_REWRITES = [
    (lazy(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\((\d?[+-]|\+/?-|±)\)|\bsn-", ""),
        (r"[-_. ]+", " "),
        (r"ic ?acid", "ate"),
        (r"^\dh (?=[a-z]{5})|dihydrogen ?(?=phosph)", ""),
        (r"\(ox\)$", "oxidized"),
        (r"\(red\)$", "reduced"),
        (r"(?<=\d) ?(bis ?p|di ?p|bp|dp|p2)$", "bisphosphate"),
        (r"(?<=[\d ])p$", "phosphate"),
        (r"^ ?(\d) p ", r"\1phospho"),
        (r"(?<=[sd]ine) ?5[' (]*(?=mono|di|tri|phosph)", ""),
        (r"^2'? ?deoxy ?(?=aden|guan|cyt|uri|ino|thym)", "deoxy"),
        (r"^(alpha|a) ?(?=keto|oxo)", "2"),
        (r"\+ ?$|[^\w*+/\n]", ""),
    )
]
_WORDS = {
    "pyrophosph": "bisphosph",
    "diphosph": "bisphosph",
    "biphosph": "bisphosph",
    "monophosph": "phosph",
    "coenzymea": "coa",
    "sulph": "sulf",
    "oxidised": "oxidized",
    "keto": "oxo",
    "propionate": "propanoate",
    "propionyl": "propanoyl",
    "butyrate": "butanoate",
    "butyryl": "butanoyl",
    "valerate": "pentanoate",
}

_DERIVATIVE = r"(?:(?:\d+|mono|bis|di|tris|tri|tetrakis)[x -]*)?(?:o-|n-)?(?:tms|tbdms|tbs|meox|mox|meto|mcf)\d?"
_OF_THE_METHOD = lazy(
    rf"""(?:
        [\s_,;]*[(\[]\s*(?:{_DERIVATIVE}[\s,;+]*)+[)\]]  |  (?:[\s_,;]+|-){_DERIVATIVE}  # a derivative, for GC-MS
      | (?<=\))\s+(?:mp|bp)  |  [\s_,]+(?:derivative|(?:major|minor|main)(?:\ peak)?|peak\ ?\d)
      | [\s_,;]*[(\[]\d?M\s?[+-]\s?\d?[A-Z][\w\s+-]*[)\]]\d?[+-]?  |  [\s_,;]+M[+-](?:H|Na|K|Cl|NH4)[+-]?  # an adduct
      | [\s_-]+(?:pos|posi|positive|neg|nega|negative|divalent)  |  \s*[(\[](?:pos|neg|esi[+-])[)\]]  # the polarity
      | [\s_-]+hilic  |  ;\s*(?:lc-esi|gc-ei|ms2|ce\ ?\d).*  # the column, or how a library's spectrum was taken
      | [\s,]+(?:(?:di|tri)?(?:sodium|potassium|lithium)\ salt|(?:mono|di)?hydr(?:ate|ochloride))  # a standard's salt
      | (?<=[a-z]{5})\*+  # Metabolon's mark for an identity that no standard has confirmed
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_LEADING = lazy(r"^\d{2,4}\.\d{2,}\s+(?=\S)|^X(?=\d\.[\w.]{6})")
"""A mass, or the X that R puts before a column name that starts with a digit."""
_FORMULA = r"(?:C\d*H\d+|H\d+[A-Z]|C\d+[NOS])(?:[A-Z][a-z]?\d*)*"
_OF_THE_MODEL = lazy(rf"^M_|[\s_]+{_FORMULA}$|(?<=\w)\s+\(n-C\d+:\d\w*\)$|(?<=\w)-[a-z]0$")


class Spelling(NamedTuple):
    skeleton: str
    """The name without case, punctuation, anomer or stereochemistry."""
    hands: str
    """Its D and L marks, in order."""
    centres: str
    """Its R and S marks, in order."""

    def allows(self, other: "Spelling") -> bool:
        """Say whether two spellings of one skeleton can be one compound: neither mark contradicts the other's."""
        return _agree(self.hands, other.hands) and _agree(self.centres, other.centres)


def _agree(marks: str, others: str) -> bool:
    return not marks or not others or marks == others


def folded(text: str) -> str:
    if text.isascii():
        return text.lower().replace("`", "'")
    return unicodedata.normalize("NFKC", text).casefold().translate(_LETTERS)


def spellings(names: Iterable[str]) -> list[Spelling]:
    """Return the spelling of each name. Many at once cost far less than one at a time."""
    lines = [folded(" ".join(name.split())) for name in names]
    text = _CENTRES.sub("", _HAND.sub("", "\n".join(lines)))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    for word, usual in _WORDS.items():
        text = text.replace(word, usual)
    return [
        Spelling(skeleton, "".join(mark for mark in _HAND.findall(line) if mark != "dl"), _centres(line))
        for line, skeleton in zip(lines, text.split("\n"), strict=False)
    ]


def _centres(line: str) -> str:
    return "".join(mark for marks in _CENTRES.findall(line) for mark in marks if mark in "rs") if "(" in line else ""


def spelling(name: str) -> Spelling:
    return spellings([name])[0]


def without_method(name: str) -> str:
    """Take off what an instrument's software adds to a name: a derivative, an adduct, the polarity or the mass."""
    name = _LEADING.sub("", name)
    while (found := _OF_THE_METHOD.search(name)) and found.start():
        name = name[: found.start()]
    parent, *prefixes = name.split(", ")
    inverted = all(prefix.endswith("-") for prefix in prefixes)  # as GC-MS libraries have it: "Glutaric acid, 2-oxo-"
    return "".join(reversed(prefixes)) + parent if inverted else name


def without_formula(name: str) -> str:
    """Take off what models add to a name: "Taurine C2H7NO3S", "Taurine-c0" and "M_Taurine" are all taurine."""
    return _OF_THE_MODEL.sub("", name.strip())
