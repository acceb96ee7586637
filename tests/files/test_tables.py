import csv
import gzip
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbio.errors import InputError
from symbio.files import grids, workbooks
from symbio.files.grids import read_table


@pytest.fixture
def numbers(tmp_path):
    def read(content, name="t.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(path, ["km"])
        return [table.number(row, table.column("Km")) for row in range(len(table.rows))]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "enzyme,km\nPGI,0.5\nPFK,1200\nPK,NA",
        "\ufeffEnzyme;KM (mM)\r\nPGI;0,5\r\nPFK;1.200,0\r\nPK;n.d.\r\n",
        "sep=;\nenzyme;km\nPGI;5,0E-01\nPFK;1 200\nPK;\n",
        'Constants, 2024\n\nenzyme,km\n,\nPGI,.5\nPFK,"1,200"\n# unsure\nPK,-\n',
        "# constants\n# enzyme\tkm\nPGI\t0.5\nPFK\t1.2e3\nPK\t#N/A\n",
        "  enzyme   km\n  PGI   0.5\n  PFK  1200\n  PK  nan\n",
        ",enzyme,km,\n,PGI,0.5,\n,enzyme,km,\n,PFK,1200,\n,PK,,\n",
    ],
)
def test_ways_of_saving_one_table(numbers, text):
    assert numbers(text) == [0.5, 1200, None]
    assert numbers(gzip.compress(text.encode()), "t.csv.gz") == [0.5, 1200, None]


@given(
    values=st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
)
def test_numbers_survive_any_separator_and_decimal_mark(tmp_path_factory, values, separator, mark):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    with path.open("w", newline="") as stream:
        rows = [["a, b; c", repr(value).replace(".", mark)] for value in [0.5, *values]]
        csv.writer(stream, delimiter=separator).writerows([["name", "km"], *rows])
    table = read_table(path)
    assert [table.number(row, 1) for row in range(len(table.rows))] == [0.5, *values]


@settings(max_examples=60, deadline=None)
@given(
    cells=st.lists(st.text(' ,;\t"\nab', max_size=4), min_size=4, max_size=4),
    width=st.sampled_from([2, 25, 200]),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_rows_and_columns_are_what_the_csv_module_wrote(tmp_path_factory, cells, width, separator, ending):
    rows = [[f"m{n}", *["1.5"] * width] for n in range(12)]
    rows[3][0], rows[3][1], rows[7][0], rows[7][-1] = cells
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=separator, lineterminator=ending).writerows(rows)
    (grid,) = grids.read_grids(path)
    expected = [[cell.strip() for cell in row] for row in rows]
    assert list(grid.rows) == expected
    for column in (0, 1, width):
        assert grid.cells(column) == [row[column] for row in expected]
        assert grid.without([0, 5]).cells(column) == [row[column] for row in expected[1:5] + expected[6:]]


def workbook(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("e,km\nA,1\n\nB,1.2.3\n", r'column "km", row 4: "1.2.3" is not a number'),
        ("e;km\nA;1,234\n", "decimal mark or a thousands mark"),
        ("e;km\nA;0,5\nB;1.234\n", "decimal mark or a thousands mark"),
        ("e,km\nA,0,5\n", "more values than the 2 headers"),
        ("e,km\nA,1e999\n", "not a number"),
        ("e,km,x\nA,1,2\nB,3", "stops in mid-row"),
        ('e,km,note\nA,1,"see\nB,2,x\n', "row 2: a quote opens"),
        ("", "empty"),
        (",,\n,,\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not UTF-8"),
        ('<?xml version="1.0"?>\n<sbml/>', "not a table"),
        (workbook([["e", "km"], ["A", 1]])[:900], "damaged"),
        (workbook([["e", "km"], ["A", "=1+1"]]), "no stored value"),
        (gzip.compress(b"e,km\nA,1\n")[:-9], "gzip"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_bad_tables_get_one_clear_line(numbers, content, message):
    with pytest.raises(InputError, match=message) as error:
        numbers(content)
    assert "\n" not in str(error.value)


def test_limits(numbers, monkeypatch):
    monkeypatch.setattr(grids, "MAX_CELLS", 1000)
    monkeypatch.setattr(workbooks, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="cells, which is the limit"):
        numbers("e,km" + ",x" * 100 + "\n" + "A,1\n" * 20)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 20_000)
    with pytest.raises(InputError, match="unpacks to more"):
        numbers(stream.getvalue(), "t.xlsx")


@settings(max_examples=30, deadline=None)
@given(
    words=st.lists(st.sampled_from(["µM", "é", "± ", "°C ", "ß", "– ", "™ ", "’s", "g6p"]), min_size=1, max_size=6),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_excels_encodings(tmp_path_factory, words, encoding):
    path, name = tmp_path_factory.getbasetemp() / "encoded.csv", "x" + " ".join(words).strip()
    path.write_text(f"name,km\n{name},1\n", encoding)
    assert list(read_table(path).rows) == [[name, "1"]]


@pytest.mark.parametrize("name", ["pulse.xls", "pulse.ods"])
def test_other_workbooks(name):
    (grid,) = grids.read_grids(Path(__file__).with_name(name))
    assert list(grid.rows) == [["time (min)", "pyruvate (µM)"], ["0", "1.5"], ["5", "2"]]


def test_a_small_workbook_that_spans_too_many_cells(numbers):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["CZ900000"] = "km", 1
    book.save(stream)
    with pytest.raises(InputError, match="cells, which is the limit"):
        numbers(stream.getvalue(), "t.xlsx")
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(
            "content.xml",
            '<table:table-row table:number-rows-repeated="90000">'
            '<table:table-cell table:number-columns-repeated="1000" office:value="1"/></table:table-row>',
        )
    with pytest.raises(InputError, match="cells, which is the limit"):
        numbers(stream.getvalue(), "t.ods")
