"""Ids for things whose source gives none, or the same one twice."""

from collections.abc import Iterable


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
