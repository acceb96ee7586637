"""The rules of docs/architecture.md."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from typer.main import get_command

import symbio
from symbio.cli.main import build_app

PACKAGE = Path(symbio.__file__).parent
COLUMNS = [
    {"chemistry", "files", "learned", "wording", "pathway", "measurements"},
    {"reference"},
    {"discretization", "encoding", "linear_response", "simulation"},
    {"abduction", "perturbation", "robustness", "graphlets", "mechanisms"},
    {"knowledge", "crosscheck", "suggest"},
    {"overview"},
    {"presentation"},
    {"report"},
    {"cli"},
]
HEAVY = {"clingo", "dd", "libsbml", "matplotlib", "numba", "numpy", "pandas", "roadrunner", "scipy", "sklearn", "torch"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_only_leftwards():
    column = {name: index for index, names in enumerate(COLUMNS) for name in names}
    assert set(column) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    wrong = []
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*__.py")):
        home = path.relative_to(PACKAGE).parts[0]
        for name in imports(path):
            top, target, *_ = (name + ".").split(".")
            if top == "symbio" and target in column and target != home:
                # The first column's packages may use each other, and so may the modules at the top.
                if column[target] and column[target] >= column.get(home, 0):
                    wrong.append(f"{path.relative_to(PACKAGE)} imports {name}")
            elif top in ("torch", "torch_geometric") and home not in ("learned", "robustness"):
                wrong.append(f"{path.relative_to(PACKAGE)} imports {name}")
    assert not wrong


def module_of(name, modules):
    return name if name in modules else name.rpartition(".")[0]


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    files = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
    }
    del files["symbio"]  # it only names the others, and loads each on first use
    graph = {home: {module_of(name, files) for name in imports(path)} for home, path in files.items()}
    TopologicalSorter(graph).prepare()  # its error lists a circle


@pytest.mark.parametrize(
    "words, allowed",
    [
        (["--help"], set()),
        (["info", "--pathway", "ecoli_glycolysis"], {"clingo"}),
        (["abduce", "--pathway", "ecoli_glycolysis"], {"clingo", "dd", "numpy"}),
        (
            ["abduce", "--pathway", "ecoli_glycolysis", "--data", "ecoli_glycolysis/pulse.csv", "--scale", "relative"],
            {"clingo", "dd", "numpy"},
        ),
    ],
)
def test_a_command_loads_only_what_it_uses(words, allowed):
    program = "import sys; from symbio.cli.main import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True, check=True).stdout
    assert HEAVY.intersection(out.splitlines()[-1].split()) <= allowed


def commands(command=None, words=()):
    command = command or get_command(build_app([]))
    yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


def test_every_help_has_an_example_of_its_own_command():
    assert [name for name, command in commands() if f"symbio {name}" not in command.help.partition("Example")[2]] == []


def test_each_top_level_name_loads():
    assert "abduce" in dir(symbio)
    assert all(callable(getattr(symbio, name)) for name in dir(symbio))


def test_every_name_that_the_manual_imports_exists():
    lines = (line for page in PACKAGE.parent.glob("docs/*.md") for line in page.read_text("utf-8").splitlines())
    statements = [line for line in lines if line.startswith("from symbio")]
    assert statements
    exec("\n".join(statements), {})
