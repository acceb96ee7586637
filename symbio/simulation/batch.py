"""Labels many models, on local processes or a cluster. It survives bad models, and resumes where it stopped."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Semaphore
from typing import Any, NamedTuple

from symbio.errors import InputError, SymbioError
from symbio.files.documents import ending_of, name_of
from symbio.files.writing import write_csv
from symbio.pathway import Pathway, load, source_files, to_facts
from symbio.pathway.formats import FOLDER_FILES
from symbio.progress import Progress
from symbio.provenance import file_hash
from symbio.results import Result
from symbio.simulation import cluster, effects, robustness
from symbio.simulation.equations import approximations
from symbio.simulation.families import FAMILIES_FILE, group, read_families, wiring_hash
from symbio.simulation.isolation import (
    KILLED,
    TIME_LIMIT,
    KilledError,
    OutOfTimeError,
    UndeterminedError,
    check_time_limit,
    end_children,
    fork_ahead,
    isolated,
    require_simulator,
)
from symbio.simulation.labels import Labels, file_of, files_in
from symbio.simulation.model import NO_KINETICS
from symbio.simulation.resampling import resampled
from symbio.wording.phrases import listed

FAILURES_FILE = "failures.csv"
_TRIES_WHEN_KILLED = 2
_ENDINGS = (".xml", ".sbml")


class Failure(NamedTuple):
    model: str
    part: str
    """"robustness" or "effects"."""
    reason: str


class Labelled(NamedTuple):
    model: str
    family: str
    pairs: int
    """How many have a value; so too `effects`."""
    robust: int
    effects: int
    settled: bool | None


@dataclass(frozen=True)
class Batch(Result):
    folder: Path
    models: tuple[Labelled, ...]
    failures: tuple[Failure, ...]
    resumed: int
    """How many models an earlier run had finished."""
    notes: tuple[str, ...] = ()

    def labels(self) -> Iterator[Labels]:
        return (Labels.open(file_of(self.folder, one.model)) for one in self.models)

    def rows(self) -> list[dict[str, Any]]:
        """Return every value of every model: `cause` is an input for robustness, and a reaction for an effect."""
        columns = ("model", "family", "kind", "cause", "species", "value", "settled", "reason")
        rows: list[tuple[Any, ...]] = []
        for one in self.labels():
            rows += [(one.id, one.family, "robustness", *pair) for pair in one.pairs()]
            rows += [(one.id, one.family, "effect", *each[:3], None, each.reason) for each in one.reaction_effects()]
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def to_dict(self) -> dict[str, Any]:
        return {
            "folder": str(self.folder),
            "resumed": self.resumed,
            "models": [one._asdict() for one in self.models],
            "failures": [one._asdict() for one in self.failures],
        }


def label(
    sources: str | Path | Iterable[str | Path],
    folder: str | Path,
    *,
    until: float = robustness.UNTIL,
    fold: float = effects.FOLD,
    with_effects: bool = True,
    resample: int = 0,
    seed: int = 0,
    families: str | Path | None = None,
    time_limit: float = TIME_LIMIT,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Batch:
    """Write every pair's robustness value and every reaction's effect, for SBML files or folders of them.

    Args:
        sources: Files, folders or bundled names.
        folder: Where the labels go. `read_labels` reads it, and a stopped run resumes in it.
        until: The time at which robustness is read.
        fold: The factor on each reaction's rate.
        with_effects: False labels robustness alone.
        resample: How many copies of each model get other kinetics.
        seed: Of those kinetics.
        families: A table of models and their families. By default, families.tsv beside the models.
        time_limit: In seconds of processor time, for a model's pairs and again for its effects.
        jobs: The number of local processes.
        scheduler: The address of a Dask scheduler that runs the models.
        progress: Called with the models done, and their total.

    Returns:
        A row for each value: `model`, `family`, `kind`, `cause`, `species`, `value`, `settled` and `reason`.
    """
    robustness.check_until(until)
    effects.check_fold(fold)
    check_time_limit(time_limit)
    if jobs < 1 or resample < 0:
        raise InputError("`jobs=` must be at least 1, and `resample=` at least 0.")
    if not scheduler:
        require_simulator()
    files = model_files(sources)
    beside = sorted({table for path in files.values() if (table := path.parent / FAMILIES_FILE).is_file()})
    given = {k: v for table in ([Path(families)] if families else beside) for k, v in read_families(table).items()}
    settings = {"until": until, "fold": fold if with_effects else None, "seed": seed}
    run = _Run(Path(folder), settings, time_limit, given, Semaphore(jobs), Event())
    if run.folder.is_file():
        raise InputError(f"{folder} is a file. Labels are written to a folder, so give another name.")
    run.folder.mkdir(parents=True, exist_ok=True)
    tasks = [(name, path, variant) for variant in range(resample + 1) for name, path in files.items()]
    fork_ahead(min(jobs, len(tasks)))
    with cluster.connect(scheduler) if scheduler else nullcontext((operator.call, jobs)) as (call, width):
        threads = ThreadPoolExecutor(width)
        try:
            futures = [threads.submit(run.finish, *task, call) for task in tasks]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                if progress:
                    progress(done, len(tasks))
        except BaseException:
            run.stopped.set()
            end_children()
            raise
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
    return run.conclude([future.result() for future in futures])


def model_files(sources: str | Path | Iterable[str | Path]) -> dict[str, Path]:
    """Return the file of each model by its name. A folder stands for the SBML files in it."""
    files: dict[str, Path] = {}
    for source in [sources] if isinstance(sources, str | Path) else sources:
        if Path(source).is_dir():
            inside = [path for path in sorted(Path(source).iterdir()) if not path.name.startswith(".")]
            paths = [path for path in inside if ending_of(path) in _ENDINGS and path.is_file()]
            if not paths:
                raise InputError(f"{source} holds no SBML files ({' or '.join(_ENDINGS)}, gzipped or not).")
        else:
            paths = list(source_files(source).values())
        for path in paths:
            name = path.resolve().parent.name if path.name in FOLDER_FILES else name_of(path)
            if not files.setdefault(name, path).samefile(path):
                raise InputError(f'{files[name]} and {path} would both be labelled as "{name}". Rename one.')
    if not files:
        raise InputError("Give SBML files, or a folder of them.")
    return dict(sorted(files.items()))


class _Outcome(NamedTuple):
    outline: Labels
    """The labels without their bulk."""
    summary: Labelled
    failures: list[Failure]
    resumed: bool


@dataclass(frozen=True)
class _Run:
    folder: Path
    settings: dict[str, Any]
    time_limit: float
    families: dict[str, str]
    readers: Semaphore
    stopped: Event

    def finish(self, name: str, path: Path, variant: int, call: Callable[..., Labels]) -> _Outcome:
        key = f"{name}~{variant}" if variant else name
        family = self.families.get(name, name)
        labels = Labels(key, name, variant, family, file_hash(path), self.settings, [], "", "", None, {}, None)
        if earlier := self._earlier(labels):
            return _outcome(earlier, resumed=True)
        for _ in range(_TRIES_WHEN_KILLED):
            if self.stopped.is_set():
                raise CancelledError
            try:
                labels = self._compute(labels, path, call)
                break
            except KilledError:
                labels = replace(labels, robustness=KILLED)
        labels.save(self.folder)
        return _outcome(labels, resumed=False)

    def _compute(self, labels: Labels, path: Path, call: Callable[..., Labels]) -> Labels:
        path = path.absolute()  # a child that is used again stays in the folder where it was started
        try:
            with self.readers:
                labels, pathway = isolated(_read, labels, path, time_limit=max(self.time_limit, TIME_LIMIT))
        except KilledError:
            raise
        except SymbioError as error:
            return replace(labels, robustness=f"it cannot be read: {error}".replace(str(path), path.name))
        if self.stopped.is_set():
            raise CancelledError
        return call(_measure, labels, pathway, self.time_limit)

    def _earlier(self, wanted: Labels) -> Labels | None:
        """Return what an earlier run wrote, if that still stands."""
        path = file_of(self.folder, wanted.id)
        if not path.exists():
            return None
        found = Labels.open(path)
        for name, value in wanted.settings.items():
            before = found.settings[name]
            if None not in (before, value) and before != value and (name != "seed" or wanted.variant):
                raise InputError(f"{path} was made with {name} {before:g}, not {value:g}. Write to another folder.")
        lacks_effects = found.settings["fold"] is None and wanted.settings["fold"] is not None
        more_time = found.time_limit is not None and found.time_limit < self.time_limit
        outdated = found.source_hash != wanted.source_hash or found.robustness == KILLED
        return None if outdated or lacks_effects or more_time else found

    def _families(self, labelled: list[Labels]) -> dict[str, str]:
        """Group this run's models, among themselves and with those that other runs left in the folder."""
        ours = {file_of(self.folder, one.id) for one in labelled}
        described, given = {}, {}
        for other in map(Labels.open, set(files_in(self.folder)) - ours):
            if not other.variant:
                described[other.id], given[other.id] = (other.wiring or other.id, other.species), other.family
        described |= {one.id: (one.wiring or one.id, one.species) for one in labelled if not one.variant}
        return group(described, given | self.families)

    def conclude(self, outcomes: list[_Outcome]) -> Batch:
        families = self._families([one.outline for one in outcomes])
        models, notes = [], []
        for outline, summary, _, _ in outcomes:
            if (family := families[outline.model]) != outline.family:
                replace(Labels.open(file_of(self.folder, outline.id)), family=family).save(self.folder)
            models.append(summary._replace(family=family))
        failures = sorted(failure for one in outcomes for failure in one.failures)
        if failures:
            write_csv([failure._asdict() for failure in failures], self.folder / FAILURES_FILE)
        else:
            (self.folder / FAILURES_FILE).unlink(missing_ok=True)
        if (ungrouped := len({one.outline.model for one in outcomes} - self.families.keys())) and len(families) > 1:
            notes.append(f"{ungrouped} model(s) are in no {FAMILIES_FILE}, and were grouped by wiring and species.")
        if late := sum(one.outline.time_limit is not None for one in outcomes):
            notes.append(f"{late} model(s) reached the time limit. Run again with a higher one to retry only those.")
        for text in sorted({text for one in outcomes for text in one.outline.approximations}):
            names = sorted({one.outline.model for one in outcomes if text in one.outline.approximations})
            notes.append(f"{listed(names)}: {text}")
        resumed = sum(one.resumed for one in outcomes)
        return Batch(self.folder, tuple(sorted(models)), tuple(failures), resumed, tuple(notes))


def _outcome(labels: Labels, resumed: bool) -> _Outcome:
    parts = {"robustness": labels.robustness, "effects": labels.effects}
    failures = [Failure(labels.id, part, table) for part, table in parts.items() if isinstance(table, str)]
    values = _numbers(labels.robustness, operator.itemgetter("r"))
    robust = sum(value > robustness.ROBUST_ABOVE for value in values)
    count = len(_numbers(labels.effects, list))
    summary = Labelled(labels.id, labels.family, len(values), robust, count, labels.settled)
    return _Outcome(replace(labels, facts="", robustness={}, effects=None), summary, failures, resumed)


def _numbers(table: dict[str, Any] | str | None, values_of: Callable[[Any], list[Any]]) -> list[float]:
    rows = [row for row in table.values() if not isinstance(row, str)] if isinstance(table, dict) else []
    return [value for row in rows for value in values_of(row) if not isinstance(value, str)]


def _read(labels: Labels, path: Path) -> tuple[Labels, Pathway]:
    pathway = load(path, details=False)
    if labels.variant and pathway.sbml:
        pathway = resampled(pathway, f"{labels.settings['seed']} {labels.id}")
    facts = to_facts(pathway, structure_only=True)
    labels = replace(labels, species=list(pathway.species_index), wiring=wiring_hash(pathway), facts=facts)
    return replace(labels, initial={} if labels.variant else pathway.initial), pathway


def _measure(labels: Labels, pathway: Pathway, time_limit: float) -> Labels:
    """Fill in the values. This runs on a cluster's worker just as it does locally."""
    if not pathway.sbml:
        return replace(labels, robustness=NO_KINETICS)
    labels = replace(labels, approximations=list(approximations(pathway)))
    species, until, fold = labels.species, labels.settings["until"], labels.settings["fold"]
    errors = []

    def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return isolated(function, pathway, *arguments, time_limit=time_limit)
        except KilledError:
            raise
        except UndeterminedError as error:
            errors.append(error)
            return str(error)

    table = attempt(robustness.measure, species, species, until, robustness.SPAN)
    if isinstance(table, str):
        labels = replace(labels, robustness=table)
    else:
        rows = {key: row if isinstance(row, str) else row._asdict() for key, row in table.rows.items()}
        labels = replace(labels, robustness=rows, settled=table.settled)
    if fold is not None:
        labels = replace(labels, effects=attempt(effects.measure, list(pathway.reaction_index), fold))
    late = any(isinstance(error, OutOfTimeError) for error in errors)
    return replace(labels, time_limit=time_limit if late else None)
