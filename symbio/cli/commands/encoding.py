"""`symbio encoding`"""

from pathlib import Path
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis
from symbio.cli.problem import SomePathways


def list_() -> Answer:
    """List the bundled encodings.

    Example: symbio encoding list
    """
    from symbio.abduction.catalogue import list_encodings

    return Answer(list_encodings())


def copy(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A bundled encoding.")],
    target: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="By default NAME.lp here.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The same as FILE.")] = None,
) -> None:
    """Copy a bundled encoding to a new file, to edit.

    Example: symbio encoding copy michaelis_menten my_rules.lp
    """
    from symbio.abduction.catalogue import copy_encoding

    written = copy_encoding(name, output or target)
    print(f"Wrote {written}. After editing it, run: symbio encoding check {written}")


def check(
    files: Annotated[list[str], typer.Argument(metavar="NAME|FILE...", help="Rule files, read as one program.")],
    pathway: SomePathways = None,
    data: options.Data = None,
) -> Answer:
    """Find mistakes in rule files, then try them on a pathway (ecoli_glycolysis by default).

    Example: symbio encoding check michaelis_menten
    """
    from symbio.abduction.catalogue import check_encoding
    from symbio.pathway import load

    return Answer(check_encoding(files, load(pathway) if pathway else None, data or None))


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True)
    group.command("list")(analysis(list_))
    group.command()(copy)
    group.command()(analysis(check))
    text = "List, copy and check the rules that abduction uses.\n\nExample: symbio encoding copy kinetic my_rules.lp"
    app.add_typer(group, name="encoding", help=text)
