"""`symbio examples`: the bundled pathways."""

import typer

from symbio.cli.output import Answer, analysis, print_table


def examples() -> Answer:
    """List the bundled pathways, which --pathway takes by name, and their data.

    Example: symbio examples
    """
    from symbio.pathway.examples import examples

    found = examples()

    def show() -> None:
        columns = ("name", "species", "reactions", "kinetics", "data")
        print_table(columns, ([row[column] or "-" for column in columns] for row in found.rows()))
        for one in found.examples:
            print(f"\n{one.name}: {one.about}\n  {one.command}")

    return Answer(found, show)


def register(app: typer.Typer) -> None:
    app.command()(analysis(examples))
