"""Carry a user's comments over when the facts file is written anew.

A comment belongs to the fact beside or below it. When that fact goes, the comment moves to the end of the file.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symbio import asp
from symbio.abduction.wording import level_in
from symbio.knowledge.facts import HEADERS, fact_on
from symbio.knowledge.state import State


class Comment(NamedTuple):
    text: str
    about: str | None
    """Names the fact in a way that outlasts a change of scale. None below the last fact."""
    beside: bool


def _about(code: str, state: State) -> tuple[str, str]:
    """Return a name for the fact on a line, and the comment that symbio writes beside it."""
    atom = fact_on(code).atom
    level, meaning = level_in(atom), state.meaning(atom)
    return f"{level.species} {meaning}" if level and state.has_data else str(atom), meaning


def comments_in(text: str, state: State) -> list[Comment]:
    """Return the user's comments in the text from which a state was read."""
    found, above = list[Comment](), list[str]()
    lines = list(zip(text.split("\n"), map(str.strip, asp.screen(text, "facts").split("\n")), strict=True))
    # A block comment that shares a line with a fact cannot be moved as it is.
    tangled = any(code and ("%*" in rest or "*%" in rest) for line, code in lines for rest in [line.replace(code, "")])
    for line, code in lines:
        rest = line.replace(code, "", 1).strip() if code else line.rstrip()
        if code:
            about, meaning = _about(code, state)
            if meaning and (rest == f"% {meaning}" or rest.startswith(f"% {meaning} ")):
                rest = rest.removeprefix(f"% {meaning}").strip()
            found += [Comment(each, about, False) for each in above]
            above = []
            if rest:
                found.append(Comment(rest if rest.startswith("%") and not tangled else f"% {rest}", about, True))
        elif rest and rest not in HEADERS:
            above.append(f"% {rest}" if tangled else rest)
    return [*found, *(Comment(each, None, False) for each in above)]


def with_comments(text: str, state: State, comments: Iterable[Comment]) -> str:
    """Put comments into the facts file that a state wrote."""
    waiting = defaultdict(list)
    for comment in comments:
        waiting[comment.about].append(comment)
    if not waiting:
        return text
    lines = []
    for line, code in zip(text[:-1].split("\n"), asp.screen(text[:-1], "facts").split("\n"), strict=True):
        own = waiting.pop(_about(code.strip(), state)[0], []) if code.strip() else []
        lines += [each.text for each in own if not each.beside]
        lines.append("  ".join([line, *(each.text for each in own if each.beside)]))
    if waiting:
        lines += ["", *_left_over(waiting)]
    return "\n".join(lines) + "\n"


def _left_over(waiting: dict[str | None, list[Comment]]) -> Iterator[str]:
    yield from (comment.text for comment in waiting.pop(None, []))
    for about, comments in waiting.items():
        yield f"% About {' '.join(str(about).split())}, which is no longer held:"
        yield from (comment.text for comment in comments)
