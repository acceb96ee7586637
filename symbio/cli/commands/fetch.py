"""symbio fetch: download pathways into the cache."""

from pathlib import Path
from typing import Annotated

import typer

from symbio.cli.output import note, print_json, progress
from symbio.errors import InputError
from symbio.files.writing import written_whole


def register(app: typer.Typer) -> None:
    app.command()(fetch)


def fetch(
    context: typer.Context,
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE...", help="kegg:ID, biomodels:ID, or a KGML file whose records you want."),
    ] = None,
    pathway: Annotated[
        list[str] | None, typer.Option("--pathway", metavar="SOURCE", help="The same, as other commands take it.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also copy the download to this file.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Download again what is already cached.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Download KEGG maps, their reaction records and BioModels files, so that they then load offline.

    SYMBIO_CACHE names the cache's folder; SYMBIO_KEGG_URL and SYMBIO_BIOMODELS_URL name the services.

    Example: symbio fetch kegg:eco00010 biomodels:BIOMD0000000051
    """
    from symbio.pathway.formats import is_remote
    from symbio.pathway.remote import downloads
    from symbio.provenance import provenance

    wanted = [*(sources or ()), *(pathway or ())]
    if not wanted or (output and len(wanted) > 1):
        raise InputError(
            f"Name {'just one' if wanted else 'a'} source, such as kegg:eco00010 or biomodels:BIOMD0000000051."
        )
    results = []
    for source in wanted:
        if not is_remote(source) and not Path(source).is_file():
            raise InputError(f'"{source}" is no file. For a download, write kegg:{source} or biomodels:{source}.')
        with progress("Reaction records") as advance:
            if is_remote(source):
                fetched = downloads.fetch(source, refresh=refresh, progress=advance)
            else:
                fetched = downloads.fetch_records(Path(source), refresh=refresh, progress=advance)
        results.append(fetched)
        for text in fetched.notes:
            note(text)
        if output:
            with written_whole(output) as stream:
                stream.write(fetched.path.read_bytes())
        if not as_json:
            parts = []
            if is_remote(source):
                parts.append(f"{'downloaded to' if fetched.downloaded else 'already in'} {fetched.path}")
            if fetched.reactions:
                parts.append(f"{fetched.records} of its {fetched.reactions} reactions have their record in the cache")
            print(f"{fetched.source}: {'; '.join(parts) or 'it has no reactions, so it needs no records'}.")
    if as_json:
        options = {"sources": wanted, "output": output, "refresh": refresh}
        record = provenance(context.obj, options, {one.source: one.path for one in results})
        notes = [text for one in results for text in one.notes]
        print_json({"fetched": [one.to_dict() for one in results], "notes": notes, "provenance": record})
