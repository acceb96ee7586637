"""symbio test: do the data support a claim?"""

from pathlib import Path
from typing import Annotated

import typer

from symbio.cli.mechanisms import StudyOptions
from symbio.cli.output import Answer, analysis, progress


def register(app: typer.Typer) -> None:
    app.command("test")(analysis(weigh))


def weigh(
    study: StudyOptions,
    claim: Annotated[
        list[str], typer.Option(metavar="FACT|FILE.lp", help="A fact, or a file of rules. Repeat it to weigh several.")
    ],
) -> Answer:
    """Say whether the data support a claim, speak against it, or cannot tell.

    Example: symbio test --pathway feedforward_example --data feedforward_example/pulses.csv
    --claim 'activator("PK","fbp")'
    """
    from symbio import mechanisms

    with progress("Weighing claims") as advance:
        result = mechanisms.weigh(**study.arguments(), claims=claim, progress=advance)
    files = {each: Path(each) for each in claim if each.endswith(".lp")}
    return Answer(result, inputs={**study.inputs(), **files})
