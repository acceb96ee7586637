"""symbio convert: write a pathway in another format."""

from pathlib import Path
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import note
from symbio.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(convert)


def convert(
    pathway: options.Pathways,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write. Its ending picks the format.")
    ],
) -> None:
    """Write a pathway as facts (.lp), SBML (.xml), PNML, GraphML, DOT or a reaction list (.txt).

    Example: symbio convert --pathway ecoli_glycolysis -o glycolysis.xml
    """
    from symbio.pathway import load, save, source_files

    read = load(pathway)
    if output.exists() and any(output.samefile(source) for source in source_files(pathway).values()):
        raise InputError(f"{output} is the pathway being read, and would be overwritten. Choose another name.")
    written = save(read, output)
    for text in filter(None, (*read.notes, written.omits)):
        note(text)
    if read.sbml:
        note("Rate laws and their parameters are not written. Keep the source file for simulation.")
    print(f"Wrote {len(read.species)} species and {len(read.reactions)} reactions to {output}.")
