"""How every analysis answers: a table or one JSON document on standard output, notes on standard error."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbio.cli.files import Files
from symbio.cli.flags import as_flags
from symbio.cli.terminal import show
from symbio.errors import InputError
from symbio.presentation import Presenter, names_for, present
from symbio.presentation.names import Labels
from symbio.progress import Progress, silently
from symbio.results import Result
from symbio.wording.phrases import counted
from symbio.wording.remarks import Routine

if TYPE_CHECKING:
    from symbio.pathway import Pathway


@dataclass(frozen=True)
class Answer:
    """What a command hands back to `analysis`."""

    result: Result
    pathway: "Pathway | None" = None
    """The pathway that gives names and a map to a result that holds none."""
    inputs: Mapping[str, Path] = field(default_factory=dict)
    """Files that were read, besides those that the options name."""
    status: int = 0
    most: int | None = None
    """How many rows of each table the terminal prints, in place of the table's own limit."""
    view: Presenter = present
    """Words the result for the terminal."""
    document: Callable[[], Mapping[str, Any]] | None = None
    """In place of the result's `to_dict`, where that would be too large to build."""


def _option(
    name: str, kind: Any, default: object, flag: str, text: str, metavar: str | None = None
) -> inspect.Parameter:
    annotation = Annotated[kind, typer.Option(flag, help=text, metavar=metavar)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


_OUTPUT_OPTIONS = (
    inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context),
    _option("as_json", bool, False, "--json", "Print one JSON document."),
    _option("all_notes", bool, False, "--notes", "Also print the notes on how the input was read."),
    _option("labels", Labels, "names", "--labels", "What tables, charts and maps call species and reactions."),
    _option("csv", Path | None, None, "--csv", "Write the main table as tidy CSV.", "FILE"),
    _option("report", Path | None, None, "--report", "Write a page that works offline.", "FILE.html"),
    _option("plot", Path | None, None, "--plot", "Write the main figure as .svg or .png, or all as .pdf.", "FILE"),
    _option("around", list[str] | None, None, "--around", "Draw the map around this species or reaction.", "NAME"),
    _option("around_size", int, 24, "--around-size", "How many species a part of the map has.", "N"),
    _option("figure", str | None, None, "--figure", "The figure for --plot, such as levels or map:STEP.", "NAME"),
)
_ESCHER_OPTIONS = (
    _option("escher", Path | None, None, "--escher", "Write one value a species, as CSV that Escher loads.", "FILE"),
    _option(
        "escher_at", list[str] | None, None, "--escher-at", "The step (default: last) or reaction.", "STEP|REACTION"
    ),
)
_WITH_ESCHER = ("abduce", "discretize", "perturb")
"""The commands whose results have a value for each species."""


def analysis(command: Callable[..., Answer], page: Callable[[], Path] | None = None) -> Callable[..., None]:
    """Give a command the output options that all analyses share, and deliver its answer.

    A parameter whose type is a dataclass stands for one option for each of its fields. `page` names the report's file
    for a command that writes one unasked.
    """
    own = inspect.signature(command).parameters.values()
    bundles: dict[str, Any] = {each.name: each.annotation for each in own if is_dataclass(each.annotation)}
    fields = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}
    shared = (*_OUTPUT_OPTIONS, *_ESCHER_OPTIONS * (command.__name__ in _WITH_ESCHER))

    @functools.wraps(command)
    def deliver(*, context: typer.Context, as_json: bool, all_notes: bool, **options: Any) -> None:
        files = Files(**{each.name: options.pop(each.name) for each in shared if each.name in options})
        if page:
            if files.report and options["output"]:
                raise InputError("-o and --report both name the page. Give one.")
            files = replace(files, report=files.report or options["output"] or page())
        files.check(options, own_output=not page)
        arguments = dict(options)
        for name, bundle in bundles.items():
            arguments[name] = bundle(**{option: arguments.pop(option) for option in fields[name]})
        answer = command(**arguments)
        _show_notes(answer.result.notes, all_notes)
        files.spare(answer.inputs.values())
        record = None
        if as_json or files.report:
            from symbio.provenance import provenance

            record = provenance(context.obj, options, answer.inputs)
        for text in files.write_tables(answer.result, answer.pathway):
            note(text)
        try:
            for text in files.write_pictures(answer.result, answer.pathway, record):
                note(text)
        finally:  # a figure that cannot be drawn does not cost the answer
            if as_json:
                notes = [as_flags(text) for text in answer.result.notes]
                print_json({**(answer.document or answer.result.to_dict)(), "notes": notes, "provenance": record})
            else:
                show(answer.view(answer.result, names_for(answer.result, answer.pathway, files.labels)), answer.most)
        raise typer.Exit(answer.status)

    flat = [option for each in own for option in (fields[each.name].values() if each.name in fields else [each])]
    parameters = [option.replace(kind=option.KEYWORD_ONLY) for option in (*flat, *shared)]
    deliver.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    deliver.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return deliver


def print_json(document: Mapping[str, Any]) -> None:
    """Print one document. An iterator in it is a long list, and yields its items as JSON text, many at a time."""
    for number, (key, value) in enumerate(document.items()):
        print("," if number else "{", f'"{key}":', sep="", end="")
        if isinstance(value, Iterator):
            print(f"[{next(value, '')}", end="")
            sys.stdout.writelines(f",{text}" for text in value)
            print("]", end="")
        else:
            print(_json(value), end="")
    print("}")


def _json(value: object) -> str:
    """NaN and the infinities become null."""
    import orjson

    def plain(other: object) -> object:
        return list(other) if isinstance(other, tuple) else str(other)

    try:
        return orjson.dumps(value, plain, orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY).decode()
    except orjson.JSONEncodeError:  # somewhere in it is a count past 64 bits, or a file name that is not UTF-8
        if isinstance(value, dict):
            return "{" + ",".join(f"{_json(str(key))}:{_json(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            return f"[{','.join(map(_json, value))}]"
        sys.set_int_max_str_digits(0)
        return json.dumps(value, default=str)


def note(text: str) -> None:
    print(f"Note: {as_flags(text)}", file=sys.stderr)


def _show_notes(notes: Sequence[str], everything: bool) -> None:
    shown = [text for text in notes if everything or not isinstance(text, Routine)]
    for text in shown:
        note(text)
    if rest := len(notes) - len(shown):
        print(f"(--notes adds {counted(rest, 'routine note')}.)", file=sys.stderr)


@contextmanager
def progress(description: str) -> Iterator[Progress]:
    """Yield a function of (done, total) that draws a bar on standard error, when that is a terminal."""
    if not sys.stderr.isatty():
        yield silently
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
