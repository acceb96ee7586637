"""Ground rules with clingo, within limits of size, memory and time."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import clingo
from clingo.ast import AST, ProgramBuilder

from symbio.errors import InputError, LimitError
from symbio.progress import Deadline

MAX_RULES = 10_000_000
DEFAULT_SECONDS = 60.0
"""Of processor time, unless the caller gives a time limit."""
_SPARE_RULES, _RULES_PER_UNIT = 500_000, 25
"""The bundled encodings make up to 7 ground rules for each unit of a problem's size."""
_SPARE_BYTES, _BYTES_PER_RULE = 250_000_000, 500
_FIRST_WORD, _SECONDS_BETWEEN_WORDS = 5.0, 10.0

_log = logging.getLogger("symbio")


class _TooMany(Exception):
    pass


class _Counter(clingo.Observer):
    """Counts ground rules. clingo stops only when its observer raises an error."""

    def __init__(self, most: int) -> None:
        self.left = most

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self.left -= 1
        if self.left < 0:
            raise _TooMany


def ground(
    statements: Sequence[AST],
    facts: str,
    size: int,
    deadline: Deadline,
    output: Path | None = None,
    trusted: bool = False,
) -> clingo.Control:
    """Ground checked statements with facts. The limits grow with `size`: see `size_of` in `symbio.encoding.model`.

    The program is written to `output` as aspif. Counting its rules takes longer than making them, so `trusted` ones,
    which stay within the limit for their size, are not counted.
    """
    messages: list[str] = []
    control = clingo.Control(["--warn=none"], logger=lambda code, text: messages.append(text))
    most = min(MAX_RULES, _SPARE_RULES + _RULES_PER_UNIT * size)
    counter = _Counter(most)
    control.register_observer(clingo.Observer() if trusted and most < MAX_RULES else counter, replace=True)
    if output:
        control.register_backend(clingo.BackendType.Aspif, str(output))

    def work() -> None:
        control.add("#show.\n" + facts)
        with ProgramBuilder(control) as builder:
            for statement in statements:
                builder.add(statement)
        control.ground()

    try:
        deadline.run(work, "grounding", _Watch(most, DEFAULT_SECONDS if deadline.seconds is None else None).look)
    except _TooMany:
        raise LimitError(
            f"The rules ground to more than {most:,} statements, the limit for a problem of this size. Most are about "
            f"{_commonest(control)}: look for a rule that counts without end, or lower `steps=` or `levels=`."
        ) from None
    except RuntimeError as error:
        raise InputError("\n".join(messages).strip() or str(error)) from None
    finally:
        counter.left = 0  # so that a run which was given up ends at its next rule
    return control


def ground_to_text(statements: Sequence[AST], facts: str, size: int, deadline: Deadline, trusted: bool) -> str:
    """Return the ground program as aspif, which clingo writes only to a file."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="symbio-", ignore_cleanup_errors=True) as folder:
        output = Path(folder, "ground.aspif")
        ground(statements, facts, size, deadline, output, trusted).solve()  # there is no solver: this ends the file
        text = output.read_bytes().decode().replace("\r\n", "\n")
    if not text.endswith("\n0\n"):
        raise LimitError(f"The ground rules could not be written to {Path(folder).parent}. Make room there.")
    return text


def _commonest(control: clingo.Control) -> str:
    atoms = control.symbolic_atoms
    counts = {
        f"{name}/{arity}": sum(1 for _ in islice(atoms.by_signature(name, arity), 50_000))
        for name, arity, _ in atoms.signatures
    }
    return max(counts, key=counts.__getitem__)


class _Watch:
    """Watches a grounding from another thread, for a join or an aggregate that works on and yields no rule."""

    def __init__(self, most_rules: int, seconds: float | None) -> None:
        self._seconds = seconds
        self._started, self._worked_before = time.monotonic(), time.process_time()
        self._next_word = _FIRST_WORD
        self._allowed_bytes = _SPARE_BYTES + _BYTES_PER_RULE * most_rules
        self._bytes_before = _peak_bytes()

    def look(self) -> None:
        waited, worked = time.monotonic() - self._started, time.process_time() - self._worked_before
        advice = "Look for a rule that joins many unrelated atoms or counts over a huge range"
        if _peak_bytes() - self._bytes_before > self._allowed_bytes:
            raise LimitError(f"Grounding the rules took over {self._allowed_bytes / 1e9:.1f} GB. {advice}.")
        if self._seconds is not None and worked > self._seconds:
            raise LimitError(
                f"Grounding the rules took over {self._seconds:g} s. {advice}, or allow more with `timeout=`."
            )
        if waited > self._next_word:
            self._next_word += _SECONDS_BETWEEN_WORDS
            limit = "" if self._seconds is None else f" The limit is {self._seconds:g} s of processor time."
            _log.warning(f"Grounding the rules has taken {waited:.0f} s so far.{limit}")


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
