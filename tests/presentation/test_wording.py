import json
import re
from dataclasses import dataclass

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from symbio.cli.output import Answer, analysis, print_json
from symbio.cli.terminal import lines_of
from symbio.pathway import Pathway, Species
from symbio.presentation.blocks import Finding, Table
from symbio.presentation.names import Names
from symbio.results import Result
from symbio.wording.phrases import count, percent
from symbio.wording.remarks import Routine


@given(st.floats(0, 1))
def test_a_probability_is_never_rounded_to_certainty(chance):
    assert (percent(chance) == "0%") == (chance == 0)
    assert (percent(chance) == "100%") == (chance >= 1 - 1e-9)


@given(st.integers(10**15, 10**400))
def test_a_huge_count_keeps_its_size(number):
    digits, power = re.fullmatch(r"about (\d\.\d)×10\^(\d+)", count(number)).groups()
    assert number / 10 ** int(power) == pytest.approx(float(digits), abs=0.051)


def test_no_two_species_have_one_name():
    species = (
        Species("M_atp_c", "ATP C10H12N5O13P3", "c"),
        Species("M_atp_m", "ATP C10H12N5O13P3", "m"),
        Species("s1", "ERK", "c"),
        Species("s2", "ERK", "c"),
        Species("M_x_c"),
    )
    names = Names(Pathway("p", species, ()))
    assert [names.species(one.id) for one in species] == ["ATP", "ATP (mitochondrion)", "ERK (s1)", "ERK (s2)", "x_c"]


@given(st.integers(1, 60), st.integers(1, 50))
def test_the_terminal_loses_no_column_and_owns_up_to_the_rows_that_it_cuts(columns, rows):
    cells = [[f"r{row}c{column}" for column in range(columns)] for row in range(rows)]
    text = "\n".join(lines_of(Table("", [f"h{n}" for n in range(columns)], cells, most=40)))
    assert set(re.findall(r"r\d+c\d+", text)) == {cell for row in cells[:40] for cell in row}
    assert (f"and {rows - 40} more" in text) == (rows > 40)
    assert max(map(len, text.splitlines())) <= 160


def test_only_the_rows_that_are_shown_are_worded():
    worded = []
    lines = list(lines_of(Table("", ("n",), range(10**9), most=3, cells=lambda n: worded.append(n) or [f"row {n}"])))
    assert (worded, lines[2:5]) == ([0, 1, 2], ["  row 0", "  row 1", "  row 2"])


def test_json_holds_any_count_and_any_record(capsys):
    document = {"count": 7**90, "rows": [Finding("α", "")], "by_step": {1: np.float64(0.5)}, "long": iter(["1,2", "3"])}
    print_json(document)
    expected = {"count": 7**90, "rows": [["α", ""]], "by_step": {"1": 0.5}, "long": [1, 2, 3]}
    assert json.loads(capsys.readouterr().out) == expected


def test_json_beside_a_huge_count_or_an_odd_file_name_is_as_elsewhere(capsys):
    numbers = [np.nan, -np.inf, np.int64(2), np.array([0.5])]
    print_json({"results": {"count": 7**90, "caf\udce9.csv": ["\udce9", *numbers]}})
    expected = {"count": 7**90, "caf\udce9.csv": ["\udce9", None, None, 2, [0.5]]}
    assert json.loads(capsys.readouterr().out) == {"results": expected}


def test_routine_notes_are_printed_only_when_asked_for(capsys):
    @dataclass(frozen=True)
    class Noted(Result):
        notes: tuple = (Routine("Read as usual."), "Beware.")

        def rows(self):
            return [{"a": 1}]

        to_dict = rows

    app = typer.Typer()
    app.command()(analysis(lambda: Answer(Noted())))
    for words, notes in (([], "(--notes adds 1 routine note.)"), (["--notes"], "Note: Read as usual.")):
        app(words, standalone_mode=False)
        assert set(capsys.readouterr().err.splitlines()) == {"Note: Beware.", notes}
