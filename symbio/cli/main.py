"""The `symbio` program: finds the commands, and turns errors into messages and exit statuses."""

import gc
import io
import os
import pkgutil
import sys
import threading
from importlib import import_module
from typing import Annotated

import typer

from symbio import __version__
from symbio.cli import commands
from symbio.cli.flags import as_flags
from symbio.errors import SymbioError

_USING_DIAGRAMS = {"abduce", "crosscheck", "encoding", "explain", "kb", "report", "suggest"}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"symbio {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Ask questions of a biochemical pathway whose kinetic parameters are missing.

    Example: symbio abduce --pathway ecoli_glycolysis
    """


def build_app(arguments: list[str]) -> typer.Typer:
    """Return the application, with only the command that the arguments name when they name one."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None, callback=_top)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in arguments[:1] if arguments and arguments[0] in names else names:
        import_module(f"{commands.__name__}.{name}").register(app)
    for command in app.registered_commands:  # or the list of commands cuts each off after one line
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]
    return app


def main(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    try:
        build_app(arguments)(arguments, prog_name="symbio", obj=arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    except SymbioError as error:
        print(f"Error: {as_flags(str(error))}", file=sys.stderr)
        return error.exit_status
    except OSError as error:
        print(f"Error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.", file=sys.stderr)
        return 2
    return 0


def run() -> None:
    # Most matrices here are small, and on those BLAS threads cost more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if _USING_DIAGRAMS.intersection(sys.argv[1:2]):
        # dd does without networkx if it cannot import it, and importing it is a tenth of a small run.
        sys.modules["networkx"] = None  # type: ignore[assignment]
        # It keeps that error, and so every frame that was running. Those of an analysis would outlive clingo.
        import_module("dd")
        del sys.modules["networkx"]
    gc.set_threshold(100_000, 50, 100)  # analyses build millions of small tuples, and almost no cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows is otherwise in a code page that has no Greek
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    status = main(sys.argv[1:])
    if any(thread.name == "clingo" for thread in threading.enumerate()):
        # clingo cannot be stopped while it grounds, and would crash if Python shut down around it.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()  # else Python searches all that was loaded for cycles as it shuts down: a fifth of a short run
    sys.exit(status)
