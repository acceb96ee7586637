"""symbio train: a robustness predictor from the output of `symbio label`."""

import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, note, progress
from symbio.errors import InputError, import_extra

if TYPE_CHECKING:
    from symbio.robustness import Dataset


def register(app: typer.Typer) -> None:
    app.command()(analysis(train))


def train(
    sources: Annotated[
        list[Path], typer.Argument(metavar="LABELS", help="Folders from `symbio label`, or one data set file.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The model to write. A stopped run resumes.")
    ] = Path("model.npz"),
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    save_data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only write the data set file, to train on another machine.")
    ] = None,
    method: Annotated[str, typer.Option(metavar="default|bove", help="bove is the published network.")] = "default",
    split: Annotated[
        str, typer.Option(metavar="family|pair", help="Hold out whole families, or, as published, random pairs.")
    ] = "family",
    folds: Annotated[int, typer.Option(min=2, max=20, help="The number of folds.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="The number of passes over the data.")] = 12,
    members: Annotated[int, typer.Option(min=1, max=64, help="The size of the default method's ensemble.")] = 10,
    max_subgraph: Annotated[
        int | None, typer.Option(min=1, help="Use only pairs with a subgraph this small. The paper's limit is 40.")
    ] = None,
    device: Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where to train.")] = "auto",
    seed: options.Seed = 0,
) -> Answer:
    """Train a robustness predictor on labelled models, and score it by cross-validation.

    Example: symbio train labels -o model.npz
    """
    target = save_data or output
    if target.is_dir() or not target.absolute().parent.is_dir():
        raise InputError(f"Cannot write {target}: name a file in a folder that exists.")
    if target.exists() and not overwrite:
        raise InputError(f"{target} exists. Name another file, or add --overwrite.")
    if save_data:
        data = _read(sources)
        data.save(save_data)
        note(f"Wrote {save_data}. Next: symbio train {save_data}")
        return Answer(data)

    for module in ("torch", "sklearn"):
        import_extra(module, "gnn")
    from symbio.robustness import training

    settings = training.Settings(method, split, folds, epochs, members, min(members, 2), max_subgraph, seed=seed)
    with progress("Training") as bar:
        advance = bar if sys.stderr.isatty() else _log_epoch
        result = training.train(_read(sources), settings, output=output, device=device, progress=advance)
    note(f"Use it with: symbio robustness --pathway PATHWAY --model {output}")
    return Answer(result)


def _log_epoch(done: int, total: int) -> None:
    print(f"Epochs done: {done} of {total}.", file=sys.stderr)


def _read(sources: list[Path]) -> "Dataset":
    from symbio.robustness import Dataset

    if any(source.is_file() for source in sources):
        if len(sources) > 1:
            raise InputError("Give either folders from `symbio label`, or one data set file alone.")
        return Dataset.open(sources[0])
    from symbio.simulation import read_labels

    return Dataset.from_labels(chain.from_iterable(map(read_labels, sources)))
