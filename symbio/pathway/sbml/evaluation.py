"""Evaluates formulas on whole arrays of states at once."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from symbio.pathway.sbml.mathml import Call, Formula, FormulaError

Value = Any
"""A NumPy number or array."""


def _comparison(compare: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    return lambda *terms: reduce(operator.mul, (compare(a, b) for a, b in pairwise(terms)), np.float64(1))


def _logic(combine: Callable[[Value, Value], Value], start: bool) -> Callable[..., Value]:
    return lambda *terms: reduce(combine, terms, np.bool_(start)) * np.float64(1)


def _piecewise(*parts: Value) -> Value:
    result = parts[-1] if len(parts) % 2 else np.float64(np.nan)
    for place in reversed(range(0, len(parts) - 1, 2)):
        result = np.where(parts[place + 1] != 0, parts[place], result)
    return result


_OPERATORS: dict[str, Callable[..., Value]] = {
    "plus": lambda *terms: reduce(operator.add, terms) if terms else np.float64(0),
    "times": lambda *terms: reduce(operator.mul, terms) if terms else np.float64(1),
    "minus": lambda a, b=None: -a if b is None else a - b,
    "divide": operator.truediv,
    "power": operator.pow,
    "root": lambda degree, a: a ** (1 / degree),
    "log": lambda base, a: np.log(a) / np.log(base),
    "ln": np.log,
    "ceiling": np.ceil,
    "factorial": np.vectorize(lambda n: math.gamma(n + 1) if 0 <= n <= 170 else math.nan, otypes=[float]),
    "quotient": lambda a, b: np.trunc(a / b),
    "rem": np.fmod,
    "max": lambda *terms: reduce(np.maximum, terms),
    "min": lambda *terms: reduce(np.minimum, terms),
    "piecewise": _piecewise,
    "and": _logic(np.logical_and, True),
    "or": _logic(np.logical_or, False),
    "xor": _logic(np.logical_xor, False),
    "not": lambda a: (a == 0) * np.float64(1),
    "implies": lambda a, b: ((a == 0) | (b != 0)) * np.float64(1),
    "eq": _comparison(operator.eq),
    "neq": _comparison(operator.ne),
    "gt": _comparison(operator.gt),
    "lt": _comparison(operator.lt),
    "geq": _comparison(operator.ge),
    "leq": _comparison(operator.le),
    **{name: getattr(np, name) for name in ("abs", "exp", "floor")},
}
for _name, _reciprocal in (("sin", "csc"), ("cos", "sec"), ("tan", "cot")):
    for _h in ("", "h"):
        _plain, _inverse = getattr(np, _name + _h), getattr(np, f"arc{_name}{_h}")
        _OPERATORS[_name + _h], _OPERATORS[f"arc{_name}{_h}"] = _plain, _inverse
        _OPERATORS[_reciprocal + _h] = lambda a, function=_plain: 1 / function(a)
        _OPERATORS[f"arc{_reciprocal}{_h}"] = lambda a, function=_inverse: function(1 / a)


def evaluate(formula: Formula, values: Mapping[str, Value]) -> Value:
    """Call this with NumPy's floating-point warnings off: an undefined result is NaN."""
    if isinstance(formula, str):
        return values[formula]
    if not isinstance(formula, Call):
        return np.float64(formula)
    operands = [evaluate(operand, values) for operand in formula.operands]
    try:
        return _OPERATORS[formula.operator](*operands)
    except (KeyError, TypeError):
        raise FormulaError(
            f"applies <{formula.operator}> to {len(operands)} operands, which SBML does not allow"
        ) from None


class State(dict[str, Value]):
    """Values of names. One that is not given comes from its formula, else from `fallback`, and is then kept."""

    def __init__(self, formulas: Mapping[str, Formula], fallback: Callable[[str], Value]) -> None:
        self._formulas, self._fallback = formulas, fallback

    def __missing__(self, name: str) -> Value:
        self[name] = evaluate(self._formulas[name], self) if name in self._formulas else self._fallback(name)
        return self[name]
