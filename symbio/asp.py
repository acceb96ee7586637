"""Hands users' answer set programs to clingo, so that no script runs and every error has its place.

>>> print(quote('5"-end'))
"5\\"-end"
>>> [str(statement) for statement in parse("b :- a.  % a rule", "rules.lp")]
['#program base.', 'b :- a.']
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from symbio.errors import InputError

if TYPE_CHECKING:
    from clingo import MessageCode
    from clingo.ast import AST

MAX_INTEGER = 2**31 - 1
MAX_NESTING = 100

STRING = r'"(?:[^\\"\n\0]++|\\["\\n])*+"'
CUT = ',_cut(""),'
"""Goes between arguments, so that a written term can be split without parsing it. A string would escape its quotes."""
# Skips what is harmless, and stops at the next thing that needs a decision.
_NEXT = re.compile(
    rf"""(?:{STRING}|[A-Za-z_][\w']*+|\d{{1,9}}+(?!\d)|[\t\r\n !$&'()*+,\-./:;<=>?@\[\\\]^`{{|}}~]++
        |\#(?!include|script))*+(%\*|%[^\n]*|\#\w+|\d+|.)?""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_IN_BLOCK_COMMENT = re.compile(r"%\*|\*%|%[^\n]*")
_INNERMOST_BRACKETS = re.compile(r"\(\)")
_PLACE = re.compile(r"<(?:string|block)>:(\d+):(\d+)(?:-\d+(?::\d+)?)?: (?:error: |info: |note: )?")


@lru_cache(maxsize=1 << 16)
def quote(text: str) -> str:
    """Return text as an ASP string."""
    import clingo

    if "\0" in text:
        raise InputError(f"{text!r} holds a NUL character, which facts cannot hold. Remove it.")
    return str(clingo.String(text))


def unquote(term: str) -> str:
    """Return a written string's text, and any other term as it is."""
    if not term.startswith('"'):
        return term
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], term[1:-1])


def error_at(text: str, offset: int, name: str, cause: str) -> InputError:
    """Return an error that starts with file:line:column."""
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return InputError(f"{name}:{line}:{column}: {cause}")


def screen(text: str, name: str) -> str:
    """Return a program that is safe to give to clingo, with its comments blanked and every line in place.

    Refused are scripts, includes, integers that would wrap, brackets deep enough to overflow clingo's stack,
    and non-ASCII letters outside quotes, which abort the process when clingo has a Python logger.
    """
    pieces, position = [], 0
    while (found := _NEXT.match(text, position)) and (token := found[1]):
        start, end = found.span(1)
        pieces.append(text[position:start])
        if token == "%*":
            end = _end_of_block_comment(text, start, name)
            pieces.append(re.sub(r"[^\n]", " ", text[start:end]))
        elif token.isascii() and token.isdigit() and len(token) <= 10 and int(token) <= MAX_INTEGER:
            pieces.append(token)
        elif not token.startswith("%"):
            raise error_at(text, start, name, _objection(token))
        position = end
    program = "".join(pieces) + text[position:]
    _check_nesting(program, name)
    return program


def _end_of_block_comment(text: str, start: int, name: str) -> int:
    depth = 0
    for mark in _IN_BLOCK_COMMENT.finditer(text, start):
        depth += {"%*": 1, "*%": -1}.get(mark[0], 0)
        if depth == 0:
            return mark.end()
    raise error_at(text, start, name, "this comment is never closed. End it with *%.")


def _objection(token: str) -> str:
    if token.startswith("#"):
        return f"{token} is not allowed: symbio runs no scripts and opens no other files. Paste the rules in instead."
    if token == '"':
        return r"this string is not closed on its line, or has an escape other than \", \\ and \n."
    if token.isascii() and token.isdigit():
        return f"this integer is above {MAX_INTEGER}, the largest that clingo holds. Put it in quotes."
    return f'the character {token!r} may stand only inside plain double quotes ("...") or in a comment.'


def _check_nesting(program: str, name: str) -> None:
    brackets = re.sub(rf'{STRING}|[^()"]+', "", program)
    for _ in range(MAX_NESTING):
        brackets, removed = _INNERMOST_BRACKETS.subn("", brackets)
        if not removed:
            return
    raise InputError(f"{name}: brackets are nested more than {MAX_NESTING} deep, which is the limit.")


@contextmanager
def reporting(name: str) -> Iterator[Callable[[MessageCode, str], None]]:
    """Yield a logger for clingo, and turn a failure of clingo's inside the block into an error in the named file."""
    errors: list[str] = []

    def log(code: MessageCode, message: str) -> None:
        if code.name == "RuntimeError":
            errors.append(message)

    try:
        yield log
    except RuntimeError as failure:
        message = " ".join((errors[0] if errors else str(failure)).split())
        place = _PLACE.match(message)
        where = f"{name}:{place[1]}:{place[2]}" if place else name
        cause = _PLACE.sub("", message).replace("[#inc_base]", "").rstrip(".")
        raise InputError(f"{where}: {cause}.{_advice(cause)}") from None


def _advice(cause: str) -> str:
    if "unsafe" in cause:
        return ' A word that starts with a capital is a variable: write an id in quotes, as in "ATP".'
    if "syntax error" in cause:
        return ' Statements end with a full stop; ids and fractions go in quotes, as in "6pg" and "0.5".'
    return ""


def parse(text: str, name: str) -> list[AST]:
    """Return the statements of a screened program. Their locations have the right lines and columns."""
    from clingo.ast import parse_string

    statements: list[AST] = []
    with reporting(name) as log:
        parse_string(screen(text, name), statements.append, logger=log)
    return statements
