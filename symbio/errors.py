"""The errors that users see. Each names the place, the cause and the way out.

A message names an option as Python does, between backticks: `unit=` or `scale="relative"`. The command line rewords
that as its own flag.
"""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class SymbioError(Exception):
    """Something that the user can act on. The command line prints it without a traceback."""

    exit_status = 1


class InputError(SymbioError, ValueError):
    """A file, name or option is wrong."""

    exit_status = 2


class ContradictionError(SymbioError):
    """The data contradict the pathway and its rules."""


class LimitError(SymbioError):
    """A limit of time or size was reached with no answer."""


def unknown_name(what: str, name: str, place: str, known: Iterable[str]) -> InputError:
    """Return an error such as: No species "g6pp" in ecoli_glycolysis. Did you mean "g6p"?"""
    folded = {candidate.casefold(): candidate for candidate in known}
    close = " or ".join(f'"{folded[match]}"' for match in get_close_matches(name.casefold(), folded))
    return InputError(f'No {what} "{name}" in {place}.' + (f" Did you mean {close}?" if close else ""))


def require_choice(argument: str, value: object, choices: Iterable[object]) -> None:
    """Refuse a value that is not one of an option's declared ones."""
    allowed = list(choices)
    if value not in allowed:
        words = ", ".join(f'"{choice}"' for choice in allowed if choice is not None)
        raise InputError(f'`{argument}=` cannot be "{value}". Choose one of {words}.')


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that an extra provides, or say how to install that extra."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"This needs {error.name}. In symbio's folder, run: pip install '.[{extra}]'") from error
