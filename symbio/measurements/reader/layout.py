"""A table whose columns, header rows and samples each have a role."""

from dataclasses import dataclass, field

from symbio.errors import InputError
from symbio.measurements.model import Kind, Line, Role
from symbio.measurements.reader.frames import Frame
from symbio.measurements.reader.scales import combined, kind_of
from symbio.wording.remarks import Routine

SHEET_WAY_OUT = "write a sample sheet with `symbio match --write-samples SHEET.csv`, edit it, and pass it as `samples=`"
COMPUTED = Routine("it is computed from others")
DILUTION = "a dilution is not applied (multiply the values by it, unless they allow for it already)"
NUMBER_ROLES: tuple[Role, ...] = ("value", "inverse", "spread", "sem", "count")


@dataclass
class Layout:
    """The names are either in one column, whose neighbours are samples, or in the header, above rows of samples."""

    frame: Frame
    columns: list[Line]
    header_rows: list[Line] = field(default_factory=list)
    samples: dict[str, Line] = field(default_factory=dict)
    """The cells of the column of samples, if there is one."""
    unit: str | None = None
    """That of the values which name none."""
    clock: str = ""
    """The header that gives the unit of the columns' times."""
    reference: str | None = None
    """What a column of changes says that they are against."""
    ids: dict[int, list[str]] = field(default_factory=dict)
    """The database ids of the columns that are metabolites."""
    replicates: set[int] = field(default_factory=set)
    """The columns that their headers call replicates."""
    regrouped: set[str] = field(default_factory=set)
    """The samples whose condition a sheet has changed, which overrules the table's own columns."""
    asides: list[str] = field(default_factory=list)
    """The titles, the footnotes and the sheet's name."""
    doubt: str = ""
    """What is unclear about the table as a whole."""

    @property
    def source(self) -> str:
        return self.frame.body.source

    @property
    def lines(self) -> list[Line]:
        return [*self.header_rows, *self.columns, *self.samples.values()]

    def having(self, *roles: Role) -> list[int]:
        return [n for n, line in enumerate(self.columns) if line.role in roles]

    def first(self, role: Role) -> int | None:
        return next((n for n, line in enumerate(self.columns) if line.role == role), None)

    @property
    def names_in_header(self) -> bool:
        return self.first("name") is None

    @property
    def is_long(self) -> bool:
        """Whether the rows say which sample they are of."""
        return bool(self.having("time", "condition", "sample"))

    @property
    def timed(self) -> bool:
        return any(line.role == "time" or (line.time and line.role != "ignored") for line in self.lines)

    def kind(self, line: Line) -> Kind:
        """Say what a column's numbers are."""
        return kind_of(combined(line.unit, self.unit))

    def require_clear(self) -> None:
        if self.doubt:
            raise InputError(f"{self.source} {self.doubt}. Or {SHEET_WAY_OUT}.")
        for line in (line for line in self.lines if line.role == "unclear"):
            what = f'{line.place} "{line.label}"' if line.label else f"{line.place} {line.number}"
            raise InputError(f"{self.source}: {what} {line.why}. Or {SHEET_WAY_OUT}.")
