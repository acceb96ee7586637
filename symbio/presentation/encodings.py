"""The bundled encodings, and the check of a user's own."""

from __future__ import annotations

from collections.abc import Iterator

from symbio.abduction.catalogue import Checked, Encodings
from symbio.presentation.blocks import Block, Finding, Table, Text
from symbio.presentation.names import Names


def bundled(result: Encodings, _: Names) -> Iterator[Block]:
    yield Finding("An encoding is a file of rules. `symbio encoding copy NAME` gives you one of these to edit.")
    yield Table.of("", result.entries)


def checked(result: Checked, _: Names) -> Iterator[Block]:
    kind = "minimal sets of abducibles" if result.monotone else "the likeliest assignments of levels"
    yield Finding(
        f"{result.name}: no errors in {result.rules} rules. It abduces {', '.join(result.abducibles) or 'nothing'}.",
        "" if result.monotone is None else f"It runs on {result.tried_on}, and its hypotheses are {kind}.",
    )
    yield Text("", [f"Warning: {warning}" for warning in result.warnings], verbatim=True)
