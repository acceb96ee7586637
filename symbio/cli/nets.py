"""The options that say how a pathway becomes a Petri net, and which graphlets are counted in it."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from symbio.cli import options


@dataclass(frozen=True)
class NetOptions:
    max_nodes: Annotated[int, typer.Option(min=2, max=5, help="The size of the largest graphlets.")] = 5
    drop_currency: Annotated[bool, typer.Option("--drop-currency", help="Leave out ATP, NADH, water and the like.")] = (
        False
    )
    currency: options.Currency = None
    not_currency: options.NotCurrency = None
    reverse: Annotated[
        bool, typer.Option("--reverse/--no-reverse", help="Give a reversible reaction a second, opposite transition.")
    ] = True

    def reading(self) -> dict[str, Any]:
        named = {"currency": self.currency or (), "not_currency": self.not_currency or ()}
        return {"drop_currency": self.drop_currency, "reverse": self.reverse, **named}
