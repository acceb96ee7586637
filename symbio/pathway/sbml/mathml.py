"""SBML's formulas as small trees, with calls of the model's own functions written out."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from symbio.files.documents import local_name

MATH = "{http://www.w3.org/1998/Math/MathML}math"
MAX_TERMS = 200_000
TIME = "(time)"
_CONSTANTS = {"pi": math.pi, "exponentiale": math.e, "true": 1.0, "false": 0.0}
_CONSTANTS |= {"infinity": math.inf, "notanumber": math.nan}
_AVOGADRO = 6.02214179e23


class Call(NamedTuple):
    operator: str
    operands: tuple[Formula, ...]
    size: int


Formula = float | str | Call
"""A number, a name, or an operator with its operands."""


class FormulaError(ValueError):
    """The message completes the sentence "The formula of X ..."."""


def call(operator: str, *operands: Formula) -> Call:
    size = 1 + sum(operand.size if isinstance(operand, Call) else 1 for operand in operands)
    if size > MAX_TERMS:
        raise FormulaError(f"has more than {MAX_TERMS:,} terms with its functions written out, which is the limit")
    return Call(operator, operands, size)


def rate_of(name: str) -> str:
    """Return the name that stands for a variable's rate of change."""
    return f"(rate of {name})"


def substitute(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    if isinstance(formula, Call):
        return call(formula.operator, *[substitute(operand, values) for operand in formula.operands])
    return values.get(formula, formula) if isinstance(formula, str) else formula


def names_in(formula: Formula) -> list[str]:
    """Return the names that a formula uses, each once and in reading order."""
    names, stack = {}, [formula]
    while stack:
        part = stack.pop()
        if isinstance(part, Call):
            stack += reversed(part.operands)
        elif isinstance(part, str):
            names[part] = True
    return list(names)


class MathReader:
    def __init__(self, functions: Mapping[str, Element], keep_delays: bool = False) -> None:
        self._sources, self._keep_delays = functions, keep_delays
        self._functions: dict[str, tuple[list[str], Formula]] = {}
        self.met_delay = False

    def read(self, owner: Element | None, local: Mapping[str, Formula] | None = None) -> Formula | None:
        """Return the formula inside an SBML element, or None when it has none."""
        holder = None if owner is None else owner.find(MATH)
        if holder is None or not len(holder):
            return None
        try:
            return self._read(holder[0], local or {})
        except FormulaError:
            raise
        except (IndexError, ValueError, ZeroDivisionError) as error:
            raise FormulaError(f"is not valid MathML ({error})") from None

    def _read(self, element: Element, local: Mapping[str, Formula]) -> Formula:
        kind = local_name(element.tag)
        if kind == "ci":
            name = (element.text or "").strip()
            return local.get(name, name)
        if kind == "apply":
            return self._apply(element, local)
        if kind == "cn":
            return _number(element)
        if kind == "csymbol":
            return _AVOGADRO if _symbol(element) == "avogadro" else TIME
        if kind == "piecewise":
            pieces = sorted(element, key=lambda piece: local_name(piece.tag) == "otherwise")
            return call("piecewise", *[self._read(part, local) for piece in pieces for part in piece])
        if kind in ("semantics", "degree", "logbase"):
            return self._read(element[0], local)
        if kind not in _CONSTANTS:
            raise FormulaError(f"uses <{kind}>, which SBML does not have")
        return _CONSTANTS[kind]

    def _apply(self, element: Element, local: Mapping[str, Formula]) -> Formula:
        head = element[0]
        operator = local_name(head.tag)
        operands = [self._read(child, local) for child in element[1:]]
        if operator == "ci":
            parameters, body = self._function((head.text or "").strip())
            if len(parameters) != len(operands):
                raise FormulaError(f"gives {head.text} {len(operands)} arguments, but it takes {len(parameters)}")
            values = dict(zip(parameters, operands, strict=True))
            rates = {rate_of(name): _rate(value) for name, value in values.items()}
            return substitute(body, values | rates)
        if operator == "csymbol" and _symbol(head) == "delay":
            self.met_delay = True
            return call("delay", *operands) if self._keep_delays else operands[0]
        if operator == "csymbol":
            return _rate(operands[0]) if _symbol(head) == "rateOf" else math.nan
        if operator in ("root", "log") and len(operands) == 1:
            operands.insert(0, 2.0 if operator == "root" else 10.0)
        return call(operator, *operands)

    def _function(self, name: str) -> tuple[list[str], Formula]:
        if name not in self._functions:
            definition = self._sources[name].find(".//{*}lambda") if name in self._sources else None
            if definition is None:
                raise FormulaError(f'calls the function "{name}", which the model does not define')
            parameters = ["".join(variable.itertext()).strip() for variable in definition[:-1]]
            self._functions[name] = parameters, self._read(definition[-1], {})
        return self._functions[name]


def _rate(operand: Formula) -> Formula:
    return rate_of(operand) if isinstance(operand, str) else 0.0


def _symbol(element: Element) -> str:
    return element.get("definitionURL", "").rpartition("/")[2]


def _number(element: Element) -> float:
    first = (element.text or "").strip()
    if not len(element):
        return float(first)
    second = (element[0].tail or "").strip()
    return float(first) / float(second) if element.get("type") == "rational" else float(f"{first}e{second}")
