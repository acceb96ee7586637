"""Decision diagrams over variables with several values, on dd.

A variable takes a block of Boolean variables that holds its value in binary. Blocks are numbered by position in the
diagram, not by what they stand for, so every species with the same surroundings shares one diagram and its tables.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

import dd
import numpy as np
from numpy.typing import NDArray

from symbio.abduction.engine.limits import MAX_LAYER_EDGES, TooWide

Function = Any
"""A node of dd's manager: CUDD's where the wheel has it, else pure Python."""

BDD = dd.BDD()
BDD.configure(reordering=False)


class Block(NamedTuple):
    offset: int
    size: int

    @property
    def width(self) -> int:
        return (self.size - 1).bit_length()


def blocks_for(sizes: Sequence[int]) -> tuple[Block, ...]:
    """Lay variables of these sizes out one after another."""
    offsets = list(accumulate((Block(0, size).width for size in sizes), initial=0))
    BDD.declare(*(f"b{bit}" for bit in range(len(BDD.vars), offsets[-1])))
    return tuple(map(Block, offsets, sizes))


@cache
def bits(block: Block, value: int = 0) -> dict[str, bool]:
    return {f"b{block.offset + bit}": bool(value >> bit & 1) for bit in range(block.width)}


@cache
def among(block: Block, values: tuple[int, ...]) -> Function:
    """Return the function that holds for these values. Spare binary codes stand for the last value."""
    codes = (code for code in range(1 << block.width) if min(code, block.size - 1) in values)
    return any_of(BDD.cube(bits(block, code)) for code in codes)


def any_of(functions: Iterable[Function]) -> Function:
    result = BDD.false
    for function in functions:
        result |= function
    return result


def all_of(functions: Iterable[Function]) -> Function:
    result = BDD.true
    for function in functions:
        result &= function
    return result


def substitute(function: Function, definitions: dict[str, Any]) -> Function:
    return BDD.let(definitions, function) if definitions else function


class Diagram:
    """A Boolean function that depends on each of its blocks. Get one from `Diagram.of`."""

    _known: ClassVar[WeakValueDictionary[tuple[Function, tuple[Block, ...]], Diagram]] = WeakValueDictionary()

    def __init__(self, function: Function, blocks: tuple[Block, ...]) -> None:
        self.function = function
        self.blocks = blocks
        self.impossible: bool = function == BDD.false
        self._given: dict[tuple[tuple[int, int], ...], tuple[Diagram, tuple[int, ...]]] = {}
        self._tables: dict[tuple[int, ...], list[NDArray[np.int32]]] = {}

    @classmethod
    def of(cls, function: Function, blocks: Sequence[Block]) -> tuple[Diagram, tuple[int, ...]]:
        """Return the diagram of a function, and the positions of the blocks that it depends on, top first."""
        support = BDD.support(function)
        used = (position for position, block in enumerate(blocks) if not support.isdisjoint(bits(block)))
        kept = tuple(sorted(used, key=blocks.__getitem__))
        key = function, tuple(blocks[position] for position in kept)
        diagram = cls._known.get(key)
        if diagram is None:
            diagram = cls._known[key] = cls(*key)
        return diagram, kept

    def given(self, values: tuple[tuple[int, int], ...]) -> tuple[Diagram, tuple[int, ...]]:
        """Fix some positions to values, and return what `of` does."""
        if values not in self._given:
            fixed = {bit: truth for at, value in values for bit, truth in bits(self.blocks[at], value).items()}
            self._given[values] = Diagram.of(substitute(self.function, fixed), self.blocks)
        return self._given[values]

    def moved(self, blocks: Sequence[Block]) -> Function:
        """Return the same function over other blocks."""
        pairs = zip(self.blocks, blocks, strict=True)
        names = {a: BDD.var(b) for old, new in pairs for a, b in zip(bits(old), bits(new), strict=True)}
        return substitute(self.function, names)

    @cached_property
    def forced(self) -> tuple[tuple[int, int], ...]:
        """The positions that can take only one value, each with that value."""
        live = (np.flatnonzero((table >= 0).any(0)).tolist() for table in self.tables())
        return tuple((position, values[0]) for position, values in enumerate(live) if len(values) == 1)

    def tables(self, order: tuple[int, ...] | None = None) -> list[NDArray[np.int32]]:
        """Return the diagram as an automaton that reads its positions in this order.

        Each table gives the next state for a state (row) and a value (column), or -1 where the function is false.
        """
        order = order or tuple(range(len(self.blocks)))
        if order not in self._tables:
            tables, states = [], [self.function]
            for block in (self.blocks[position] for position in order):
                if len(states) * block.size > MAX_LAYER_EDGES:
                    raise TooWide
                number = {BDD.false: -1}
                values = [bits(block, value) for value in range(block.size)]
                rows = [[number.setdefault(BDD.let(v, state), len(number) - 1) for v in values] for state in states]
                tables.append(np.array(rows, np.int32))
                states = list(number)[1:]
            self._tables[order] = tables
        return self._tables[order]
