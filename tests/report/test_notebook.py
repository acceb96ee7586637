"""Runs docs/example.ipynb as Jupyter would: cell by cell, displaying each cell's last expression."""

import ast
import json
from pathlib import Path

NOTEBOOK = json.loads((Path(__file__).parents[2] / "docs/example.ipynb").read_text("utf-8"))
CELLS = [cell for cell in NOTEBOOK["cells"] if cell["cell_type"] == "code"]


def test_it_is_stored_without_outputs():
    assert not any(cell["outputs"] or cell["execution_count"] for cell in CELLS)


def test_it_runs_and_displays_tables_and_pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, shown = {}, []
    for cell in CELLS:
        module = ast.parse("".join(cell["source"]))
        last = (
            module.body.pop().value
            if isinstance(module.body[-1], ast.Expr)
            else ast.Constant(None, lineno=1, col_offset=0)
        )
        exec(compile(module, cell["id"], "exec"), names)
        value = eval(compile(ast.Expression(last), cell["id"], "eval"), names)
        shown += [getattr(value, way)() for way in ("_repr_html_", "_repr_svg_") if hasattr(value, way)]
    assert sum("<table" in text for text in shown) >= 4
    assert sum(text.startswith("<svg") for text in shown) >= 3
    assert {path.name for path in tmp_path.iterdir()} == {"pulse.html", "map.svg"}
