"""`symbio kb`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from symbio import knowledge
from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.cli.problem import SETTINGS, Baseline, Encodings, Selection, SetupOptions, read_tables
from symbio.cli.terminal import lines_of
from symbio.errors import InputError
from symbio.presentation import Presenter

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The knowledge base's folder.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")]
Note = Annotated[str, typer.Option(metavar="TEXT", help="Why you do this. It is kept in the journal.")]
Measured = Annotated[
    list[str] | None, typer.Option(metavar="SPECIES=LEVEL@STEP", help="A measured level, where there are no times.")
]
Assumed = Annotated[
    list[str] | None,
    typer.Option(
        "--assume",
        metavar="FACT",
        help="""What you take to be true: SPECIES=LEVEL@STEP, or 'inhibitor("PFK","pep")'.""",
    ),
]


def init(
    folder: Folder, setup: SetupOptions, measured: Measured = None, assumed: Assumed = None, note: Note = ""
) -> Answer:
    """Start a knowledge base from a pathway, with any data and rules.

    Example: symbio kb init study --pathway ecoli_glycolysis
    """
    from symbio.pathway import source_files

    if not setup.pathway:
        raise InputError("Give a pathway with --pathway.")
    result = knowledge.KnowledgeBase(folder).init(
        setup.pathway,
        settings=knowledge.Settings(**{name: getattr(setup, name) for name in SETTINGS}),
        currency=setup.currency or (),
        not_currency=setup.not_currency or (),
        measured=measured or (),
        assumed=assumed or (),
        note=note,
        **setup.tables(),
    )
    return Answer(result, inputs=source_files(setup.pathway), view=_changes())


def status(folder: Folder) -> Answer:
    """Check the files, and list each fact with its origin, round, probability and support.

    Example: symbio kb status ecoli_glycolysis
    """
    kb = knowledge.KnowledgeBase(folder)
    return Answer(kb.status(), inputs=kb.files())


def add(
    folder: Folder,
    data: options.Data = None,
    measured: Measured = None,
    assumed: Assumed = None,
    encoding: Encodings = None,
    baseline: Baseline = None,
    name_map: options.NameMap = None,
    compartment: options.Compartment = None,
    unit: options.Unit = None,
    samples: options.Samples = None,
    reference: options.Reference = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop earlier values for the same species and time, or all other rules.")
    ] = False,
    rescale: Annotated[bool, typer.Option("--rescale", help="Choose the levels and time steps anew.")] = False,
    note: Note = "",
    dry_run: DryRun = False,
) -> Answer:
    """Add measurements, assumptions or rules, and withdraw the guesses that they contradict.

    With no option it records your edits to the files.

    Example: symbio kb add study --measured pg3=2@0
    """
    result = knowledge.KnowledgeBase(folder).add(
        measured=measured or (),
        assumed=assumed or (),
        replace=replace,
        rescale=rescale,
        note=note,
        dry_run=dry_run,
        name_map=name_map,
        compartment=compartment,
        encoding=encoding,
        **read_tables(data, baseline, unit, samples, reference),
    )
    return Answer(result, view=_changes())


def enhance(
    folder: Folder,
    min_probability: Annotated[
        float | None,
        typer.Option(
            metavar="P", help="The least probability: 0.5 for a mechanism; for a level 0.9, or 0 if monotone."
        ),
    ] = None,
    selection: Selection = "greedy",
    mechanisms: Annotated[bool, typer.Option(help="Look for missing regulators and reactions first.")] = True,
    ask: Annotated[bool, typer.Option("--ask", "--interactive", "-i", help="Ask about each hypothesis.")] = False,
    note: Note = "",
    dry_run: DryRun = False,
) -> Answer:
    """Accept the mechanisms that improve prediction, and then the likely levels, until nothing new is found.

    Example: symbio kb enhance study --min-probability 0.8
    """
    with nullcontext() if ask else progress("Weighing mechanisms") as report:
        result = knowledge.KnowledgeBase(folder).enhance(
            min_probability=min_probability,
            selection=selection,
            mechanisms=mechanisms,
            ask=_ask if ask else None,
            progress=report,
            note=note,
            dry_run=dry_run,
        )
    return Answer(result, view=_changes())


def retract(
    folder: Folder,
    facts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FACT]...", help="SPECIES, SPECIES@STEP, SPECIES=LEVEL@STEP or an atom."),
    ] = None,
    rounds: Annotated[list[int] | None, typer.Option("--round", min=1, help="All that this round added.")] = None,
    guesses: Annotated[bool, typer.Option("--guesses", help="Every abduced fact.")] = False,
    encoding: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A file of rules.")] = None,
    note: Note = "",
    dry_run: DryRun = False,
) -> Answer:
    """Remove facts or rules, and withdraw the guesses that depended on them.

    Example: symbio kb retract study pg3@0
    """
    result = knowledge.KnowledgeBase(folder).retract(
        *facts or (), rounds=rounds or (), guesses=guesses, encoding=encoding or (), note=note, dry_run=dry_run
    )
    return Answer(result, view=_changes())


def log(
    folder: Folder,
    species: Annotated[str | None, typer.Argument(metavar="[SPECIES]", help="Show its history alone.")] = None,
    details: Annotated[bool, typer.Option("--details", help="List each fact that came or went, and why.")] = False,
) -> Answer:
    """List the rounds, with how well each predicted held-out measurements.

    Example: symbio kb log study pg3
    """
    result = knowledge.KnowledgeBase(folder).log(species)
    return Answer(result, view=_changes()) if details or species else Answer(result)


def diff(
    folder: Folder,
    old: Annotated[int | None, typer.Argument(metavar="[FROM]", min=1, help="A round.")] = None,
    new: Annotated[int | None, typer.Argument(metavar="[TO]", min=1, help="A round; by default the files.")] = None,
) -> Answer:
    """Compare two rounds. With none named, show your edits if there are any, and else the last round.

    Example: symbio kb diff study 1 3
    """
    return Answer(knowledge.KnowledgeBase(folder).diff(old, new))


def merge(
    folder: Folder,
    other: Annotated[str, typer.Argument(metavar="OTHER", help="A copy's folder, or a git branch or commit.")],
    dry_run: DryRun = False,
) -> Answer:
    """Take in the rounds that a copy or a git branch made since the two parted.

    Example: symbio kb merge study ../colleague/study
    """
    return Answer(knowledge.KnowledgeBase(folder).merge(other, dry_run=dry_run), view=_changes())


def undo(folder: Folder) -> Answer:
    """Take back the last command, or your edits since. The journal keeps what is taken back.

    Example: symbio kb undo study
    """
    return Answer(knowledge.KnowledgeBase(folder).undo(), view=_changes())


def replay(folder: Folder) -> Answer:
    """Compute every round again from the journal, and compare. The exit status is 1 if any differs.

    Example: symbio kb replay study
    """
    with progress("Replaying") as report:
        result = knowledge.KnowledgeBase(folder).replay(report)
    return Answer(result, status=int(not result.reproduced))


def _changes() -> Presenter:
    from symbio.presentation.knowledge import changes

    return changes


def _ask(proposed: "knowledge.Proposal") -> bool | None:
    """Put a proposal to the user on standard error. The end of input counts as "stop"."""
    from symbio.presentation.knowledge import proposal

    print(*lines_of(proposal(proposed)), sep="\n", file=sys.stderr)
    answers = {"y": True, "yes": True, "n": False, "no": False, "q": None, "quit": None}
    while True:
        print("Accept? [y]es, [n]o, or [q]uit and keep those accepted: ", end="", file=sys.stderr, flush=True)
        answer = (sys.stdin.readline() or "q").strip().lower()
        if not sys.stdin.isatty():
            print(answer, file=sys.stderr)
        if answer in answers:
            return answers[answer]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True)
    for command in (init, status, add, enhance, retract, log, diff, merge, undo, replay):
        group.command()(analysis(command))
    text = "Refine a knowledge base over many rounds.\n\nExample: symbio kb init study --pathway ecoli_glycolysis"
    app.add_typer(group, name="kb", help=text)
