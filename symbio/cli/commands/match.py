"""`symbio match`: what was read from the tables, and which species each name is."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, note


def match(
    pathway: options.Pathways,
    data: options.Data = None,
    name_map: options.NameMap = None,
    unit: options.Unit = None,
    samples: options.Samples = None,
    reference: options.Reference = None,
    compartment: Annotated[
        str | None, typer.Option(help="Where the names that give no compartment were measured, such as cytosol.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="MAP.csv", help="Write a table to edit and pass as --map.")
    ] = None,
    write_samples: Annotated[
        Path | None, typer.Option(metavar="SHEET.csv", help="Write a sample sheet to edit and pass as --samples.")
    ] = None,
) -> Answer:
    """Show how tables of measurements are read, the values in them, and which species each name is.

    Example: symbio match --pathway ecoli_glycolysis --data ecoli_glycolysis/pulse.csv -o names.csv
    """
    from symbio import measurements
    from symbio.measurements.matching import NOT_MATCHED
    from symbio.measurements.name_map import write_map
    from symbio.pathway import load, source_files

    loaded = load(pathway)
    if write_samples:  # first, as a sheet is wanted most for a table that is then refused
        measurements.write_samples(data or [], write_samples, unit=unit, samples=samples, reference=reference)
        note(f'Wrote {write_samples}. Edit its "role", "condition" and "time" columns, then pass it as --samples.')
    read = measurements.read_measurements(data or [], unit=unit, samples=samples, reference=reference)
    matching = measurements.match(read, loaded, name_map, compartment=compartment)
    # Here the table lists every unmatched name, so the note that sums them up would only repeat it.
    matching = replace(matching, notes=tuple(text for text in matching.notes if not text.startswith(NOT_MATCHED)))
    if output:
        write_map(matching.rows(), output)
        note(f'Wrote {output}. Edit its "species" column, then pass it as --map.')
    inputs = source_files(pathway) | measurements.data_files([*(data or ()), name_map, samples])
    without_values = replace(matching, read=replace(read, series=()))
    return Answer(matching, loaded, inputs, document=lambda: {**without_values.to_dict(), "values": read.json_rows()})


def register(app: typer.Typer) -> None:
    app.command()(analysis(match))
