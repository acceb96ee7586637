"""Ids for things whose source gives none or the same one twice, and ids as they were before SBML."""

import re
from collections.abc import Iterable
from typing import Literal

Part = Literal["species", "reaction", "gene"]

_PREFIXES: dict[Part, str] = {"species": "M_", "reaction": "R_", "gene": "G_"}
_SPELT_OUT = {"LPAREN": "(", "RPAREN": ")", "LSQBKT": "[", "RSQBKT": "]", "DASH": "-"}
_ESCAPE = re.compile(rf"__(\d\d|1[012]\d)__|_({'|'.join(_SPELT_OUT)})_")


def plain_id(key: str, part: Part) -> str:
    """Return an id without the prefix and the escapes that COBRA tools add to make it one of SBML's.

    >>> plain_id("M_pyr__91__c__93__", "species"), plain_id("R_EX_glc_LPAREN_e_RPAREN_", "reaction")
    ('pyr[c]', 'EX_glc(e)')
    >>> plain_id("G_actin", "species")
    'G_actin'
    """
    bare = key.removeprefix(_PREFIXES[part])
    return _ESCAPE.sub(lambda found: _SPELT_OUT.get(found[2]) or chr(int(found[1])), bare) or key


class Ids:
    """Hands out each id once.

    >>> ids = Ids(["v"])
    >>> ids.fresh("v"), ids.fresh("v"), ids.fresh("w")
    ('v_2', 'v_3', 'w')
    """

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = dict.fromkeys(taken, 1)

    def fresh(self, wanted: str) -> str:
        given = wanted
        while given in self._uses:
            self._uses[wanted] += 1
            given = f"{wanted}_{self._uses[wanted]}"
        self._uses[given] = 1
        return given
