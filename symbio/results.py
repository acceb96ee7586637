"""What every analysis returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    """Base of the results, which are frozen dataclasses. `notes` names each approximation, cut-off and assumption."""

    notes: tuple[str, ...]

    @abstractmethod
    def rows(self) -> list[dict[str, Any]]:
        """Return the main table in tidy form, as plain Python values."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the JSON document, less its notes and provenance."""

    def to_frame(self) -> pd.DataFrame:
        """Return the main table."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def _repr_html_(self) -> str:
        """Jupyter asks the result itself, so this is the one place where it calls on its presentation."""
        return str(import_module("symbio.presentation.notebook").as_html(self))


def as_row(record: Any) -> dict[str, Any]:
    """Return a named tuple or a dictionary as a row of a table, with its `interval` in the columns `low` and `high`."""
    row = dict(record) if isinstance(record, dict) else record._asdict()
    row["low"], row["high"] = row.pop("interval") or (None, None)
    return row
