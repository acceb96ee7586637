"""A COBRApy model works wherever a pathway does."""

import inspect
from importlib.resources import files

import pandas as pd
import pytest

import symbio

cobra = pytest.importorskip("cobra")

NAMES = ["g6p_c", "f6p_c", "fdp_c", "pep_c", "pyr_c"]
COURSE = pd.DataFrame({"time": [0, 5]} | {name: [1, 1.5 + n] for n, name in enumerate(NAMES)})
CHANGES = dict(zip(NAMES, (3, 4, 0.3, 0.5, 0.7), strict=True))
ARGUMENTS = {
    "data": COURSE,
    "sources": "michaelis_menten",
    "claims": 'inhibitor("PFK","pep_c")',
    "measurements": symbio.read_measurements(COURSE),
    "changes": CHANGES,
    "scale": "relative",
    "reactions": ["PFK"],
    "inputs": ["g6p_c"],
}
FUNCTIONS = [
    name
    for name in dir(symbio)
    if inspect.isfunction(function := getattr(symbio, name)) and "pathway" in inspect.signature(function).parameters
]


@pytest.fixture(scope="module")
def model():
    return cobra.io.load_json_model(files("cobra.data") / "mini.json")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_answers(name, model, tmp_path):
    function = getattr(symbio, name)
    levels = symbio.find_levels(ARGUMENTS["measurements"], scale="relative")  # a result that holds no pathway
    path = tmp_path / ("out.lp" if name == "save" else "out.html")
    offered = ARGUMENTS | {"pathway": model, "path": path, "result": levels, "results": levels}
    arguments = {key: value for key, value in offered.items() if key in inspect.signature(function).parameters}
    if name == "simulate":
        with pytest.raises(symbio.InputError, match="mini_textbook has no kinetics"):
            function(**arguments)
        return
    result = function(**arguments)
    if "path" in arguments:
        assert "D-Glucose 6-phosphate" in path.read_text("utf-8")
    else:
        assert isinstance(result, symbio.Result | symbio.Picture | float)


def test_compare_and_a_knowledge_base(model, tmp_path):
    assert symbio.compare(model, symbio.load(model), max_nodes=3).rows()[0]["gdda"] == 1
    symbio.KnowledgeBase(tmp_path / "kb").init(model)
    assert symbio.load(tmp_path / "kb") == symbio.load(model)
