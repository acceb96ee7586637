"""Encodings as users handle them: list the bundled ones, copy one, and check one before use."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbio.encoding import Sources, bundled_encodings, read_encoding
from symbio.errors import ContradictionError, InputError, unknown_name
from symbio.pathway import PathwayLike, as_pathway, load
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.measurements import Data

_TRIAL = "ecoli_glycolysis"


@dataclass(frozen=True)
class Encodings(Result):
    entries: tuple[dict[str, Any], ...]
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return list(self.entries)

    def to_dict(self) -> dict[str, Any]:
        return {"encodings": self.entries}


def list_encodings() -> Encodings:
    entries = []
    for name, path in bundled_encodings().items():
        encoding = read_encoding(path)
        noisy = any(rule.head and rule.head.name == "noisy" for rule in encoding.outline.rules)
        summary = encoding.files[0].text.partition("\n")[0].strip("% ")
        kind = "for discover" if encoding.outline.lists_mechanisms else "noisy" if noisy else "monotone"
        entries.append({"name": name, "kind": kind, "scale": encoding.needs_scale or "either", "summary": summary})
    return Encodings(tuple(entries))


def copy_encoding(name: str, target: Path | None = None) -> Path:
    """Copy a bundled encoding to a new file, or into a folder."""
    bundled, stem = bundled_encodings(), name.removesuffix(".lp")
    if stem not in bundled:
        raise unknown_name("encoding", name, f"symbio ({', '.join(bundled)})", bundled)
    target = Path(target or ".")
    target = target / f"{stem}.lp" if target.is_dir() else target
    try:
        with target.open("xb") as stream:
            stream.write(bundled[stem].read_bytes())
    except FileExistsError:
        raise InputError(f"{target} exists, and is left as it is. Name another file.") from None
    return target


@dataclass(frozen=True)
class Checked(Result):
    """An encoding with no errors."""

    name: str
    rules: int
    abducibles: tuple[str, ...]
    monotone: bool | None
    """None when the trial ended in a contradiction, or the rules are not about levels."""
    tried_on: str
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [{"warning": warning} for warning in self.warnings]

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "notes"}


def check_encoding(sources: Sources, pathway: PathwayLike | None = None, measurements: Data | None = None) -> Checked:
    """Raise an encoding's errors: those in its text, then those that show when it runs on a pathway."""
    from symbio.abduction.preparation import prepare, whole_encoding
    from symbio.abduction.solver import solve

    pathway = None if pathway is None else as_pathway(pathway)
    encoding = whole_encoding(sources, pathway or load(_TRIAL), has_data=True)
    warnings, needs_data = encoding.check(pathway), encoding.needs_scale == "relative"
    trial = pathway if pathway and (measurements is not None or (pathway.observed and not needs_data)) else load(_TRIAL)
    if needs_data and measurements is None:
        measurements = f"{_TRIAL}/pulse.csv"
    monotone = None
    try:
        if not encoding.outline.lists_mechanisms:
            result = solve(prepare(trial, measurements, encoding=encoding), top=0, parameters={})
            monotone, places = result.monotone, tuple(f"{file.name}:" for file in encoding.files)
            if trial is pathway:
                warnings += [note for note in result.notes if note.startswith(places) and note not in warnings]
    except ContradictionError as error:
        warnings.append(f"on {trial.name}: {error}")
    outline = encoding.outline
    abducibles = tuple(f"{name}/{arity}" for name, arity in sorted(outline.abducibles))
    count = len({(rule.file, rule.line, rule.column) for rule in outline.rules})
    return Checked(encoding.name, count, abducibles, monotone, trial.name, tuple(warnings))
