"""`symbio examples`: the bundled pathways."""

import typer

from symbio.cli.output import Answer, analysis


def examples() -> Answer:
    """List the bundled pathways, which --pathway takes by name, and their data.

    Example: symbio examples
    """
    from symbio.pathway.examples import examples

    return Answer(examples())


def register(app: typer.Typer) -> None:
    app.command()(analysis(examples))
