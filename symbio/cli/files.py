"""The files that an analysis writes beside its answer. They are checked before it runs."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbio.cli.flags import as_flags
from symbio.errors import InputError
from symbio.files.writing import check_table_name, write_table, write_text
from symbio.presentation.names import Labels
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.pathway import Pathway

_OWN_OUTPUTS = ("output", "export_program", "save_data")
"""The parameters by which commands name files that they write themselves."""


@dataclass(frozen=True)
class Files:
    labels: Labels = "names"
    csv: Path | None = None
    report: Path | None = None
    plot: Path | None = None
    figure: str | None = None
    around: Sequence[str] | None = None
    around_size: int = 24
    escher: Path | None = None
    escher_at: Sequence[str] | None = None

    @property
    def _paths(self) -> list[Path]:
        return [path for path in (self.csv, self.report, self.plot, self.escher) if path]

    def check(self, options: Mapping[str, Any], own_output: bool) -> None:
        if self.figure and not self.plot:
            raise InputError("--figure chooses what --plot draws. Add --plot FILE.")
        if self.around and not (self.report or self.plot):
            raise InputError("--around chooses the part of the map to draw. Add --report FILE or --plot FILE.")
        if self.escher_at and not self.escher:
            raise InputError("--escher-at chooses what --escher writes. Add --escher FILE.")
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{self.report}: a report is a web page, so its name ends in .html.")
        if self.csv:
            check_table_name(self.csv)
        if self.plot:
            from symbio.report.plots import check_ending

            check_ending(self.plot)
        # An output with no ending may be a folder, which its command makes.
        own = [
            path for name in _OWN_OUTPUTS if own_output and isinstance(path := options.get(name), Path) and path.suffix
        ]
        paths = [*self._paths, *(path for path in own if not path.is_dir())]
        for number, path in enumerate(paths):
            _check_writable(path)
            if path.resolve() in (other.resolve() for other in paths[:number]):
                raise InputError(f"Two outputs would go to {path}. Give each its own file.")
        given = (value for name, value in options.items() if name not in _OWN_OUTPUTS)
        self.spare(item for value in given for item in (value if isinstance(value, list | tuple) else [value]))

    def spare(self, inputs: Iterable[object]) -> None:
        """Refuse to write over an input."""
        existing = [path for path in self._paths if path.is_file()]
        for source in inputs if existing else ():
            for path in existing:
                if isinstance(source, str | Path) and os.path.isfile(source) and path.samefile(source):
                    raise InputError(f"{path} is an input of this run. Write to another file.")

    def write_tables(self, result: Result, pathway: "Pathway | None") -> Iterator[str]:
        """Write the CSV files, and yield what there is to say of them."""
        if self.csv:
            write_table(result.rows(), self.csv)
        if self.escher:
            from symbio.report.escher import write_escher

            yield f"{self.escher} holds: {write_escher(result.rows(), self.escher, pathway, self.escher_at or ())}."

    def write_pictures(
        self, result: Result, pathway: "Pathway | None", record: Mapping[str, Any] | None
    ) -> Iterator[str]:
        """Write the page and the plot, and yield what there is to say of them."""
        if not (self.report or self.plot):
            return
        from symbio.report.page import page_of
        from symbio.report.plots import pictures, save
        from symbio.report.sections import Choices

        choices = Choices(pathway, self.labels, self.around or (), self.around_size)
        if self.report:
            write_text(self.report, page_of(result, choices, record, as_flags))
            yield f"Wrote {self.report}."
        if self.plot:
            found = pictures(result, choices, self.figure)
            with warnings.catch_warnings(record=True, action="always") as warned:
                written = save(found, self.plot)
            if any("missing from font" in str(warning.message) for warning in warned):
                yield f"{self.plot} lacks some letters, which the font does not have. An .svg shows them."
            rest = ", ".join(picture.name for picture in found[len(written) :])
            others = f" --figure chooses another ({rest}), and a .pdf holds all." if rest else ""
            yield f"{self.plot} holds: {', '.join(picture.name for picture in written)}.{others}"


def _check_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied. Choose another place.")
