"""clingo as an oracle: is there a world in which these atoms hold, and if not, which of them are to blame?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

import clingo
from clingo import Symbol

from symbio.encoding import Encoding
from symbio.errors import LimitError

MAX_DEAD_ENDS = 1_000_000
"""The search for one world gives up after this many. Unlike a time limit, that is the same on every machine."""

T = TypeVar("T")


def choices(encoding: Encoding, complete: bool, undecided: Iterable[str] = ()) -> str:
    """Return rules that assume at most one atom of each group. A complete world leaves only `undecided` ones empty."""
    lines = [
        "_group(G) :- abducible(_,G,_).",
        "{ _assumed(A) : abducible(A,G,_) } 1 :- _group(G).",
        *(f"{atom} :- _assumed({atom})." for atom in encoding.abducible_patterns),
    ]
    if complete:
        lines += [f"_undecided({group})." for group in undecided]
        lines.append(":- _group(G), not _undecided(G), not _assumed(A) : abducible(A,G,_).")
    return "\n".join(lines) + "\n"


class Oracle:
    def __init__(self, program: str, *options: str) -> None:
        self.control = clingo.Control(["--warn=none", f"--solve-limit={MAX_DEAD_ENDS}", *options])
        self.control.add("#show.\n{ _never }. :- _never.\n" + program)
        self.control.ground()
        self.shown: Sequence[Symbol] = ()
        """What the last world that was found shows."""

    def literal(self, atom: Symbol) -> int:
        found = self.control.symbolic_atoms[atom]
        return found.literal if found is not None and found.literal else self.literal(clingo.Function("_never"))

    def core(self, literals: Sequence[int]) -> set[int] | None:
        """Return some of the literals that cannot hold together, or None when a world has them all."""
        self.shown = ()
        with self.control.solve(literals, on_model=self._keep, yield_=True) as search:
            if search.model() is not None:
                return None
            if not search.get().unsatisfiable:
                raise LimitError("The rules are too hard to search for an explanation. Lower `steps=` or `levels=`.")
            return set(search.core())

    def _keep(self, model: clingo.Model) -> None:
        self.shown = model.symbols(shown=True)


class Suspects(Generic[T]):
    """Things that might be to blame, each switched on by one of an oracle's literals."""

    def __init__(self, oracle: Oracle, literals: dict[T, int], background: Sequence[int] = ()) -> None:
        self.oracle, self.literals, self.background = oracle, literals, background

    def _core(self, suspects: Sequence[T]) -> list[T] | None:
        core = self.oracle.core([*self.background, *(self.literals[suspect] for suspect in suspects)])
        return None if core is None else [suspect for suspect in suspects if self.literals[suspect] in core]

    def conflict(self, without: Iterable[T] = ()) -> list[T] | None:
        """Return suspects that cannot all hold, with none to spare; None when all can. Later ones are spared first."""
        left_out = set(without)
        open_ = self._core([suspect for suspect in self.literals if suspect not in left_out])
        if open_ is None:
            return None
        needed: list[T] = []
        while open_:
            suspect = open_.pop()
            smaller = self._core([*needed, *open_])
            if smaller is None:
                needed.insert(0, suspect)
            else:
                open_ = [other for other in smaller if other not in needed]
        return needed
