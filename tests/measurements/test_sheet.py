import csv

import pandas as pd
import pytest

from symbio.errors import InputError
from symbio.measurements import read_measurements, write_samples


def edited(path, **changes):
    """Edit a sheet as a user would: the keyword is a column, and its value gives the new cells by label."""
    with path.open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    for column, cells in changes.items():
        for row in rows:
            row[column] = cells.get(row["label"], row[column])
    return pd.DataFrame(rows)


def test_an_unedited_sheet_changes_nothing(awkward, tmp_path):
    tables = [path for path in (awkward / "tables").glob("*.*") if path.stem not in ("thousand", "dup")]
    for table in tables:
        write_samples(table, sheet := tmp_path / f"{table.stem}.csv")
        plain, with_sheet = read_measurements(table), read_measurements(table, samples=sheet)
        assert (plain.rows(), plain.kind, plain.reference) == (with_sheet.rows(), with_sheet.kind, with_sheet.reference)
    assert len(tables) > 40


def test_a_refused_table_is_settled_by_its_sheet(cli, file, tmp_path, values):
    data, sheet = file("metabolite,WT_0,WT_5,WT_15,KO_0,KO_5,KO_15 | pyruvate,1,2,3,4,5,6"), tmp_path / "sheet.csv"
    words = ("match", "--pathway", "ecoli_glycolysis", "--data", data)
    refused = cli(*words, "--write-samples", sheet)
    assert refused.status == 2 and "--samples" in refused.err
    assert "still unclear" in cli(*words, "--samples", sheet).err
    assert "may hold your edits" in cli(*words, "--write-samples", sheet).err
    labels = [f"{strain}_{time}" for strain in ("WT", "KO") for time in (0, 5, 15)]
    edited(
        sheet,
        role=dict.fromkeys(labels, "value") | {"KO_15": "ignored"},
        condition={label: label[:2] for label in labels},
        time={label: f"{label[3:]} min" for label in labels},
    ).to_csv(sheet, index=False)
    document = cli(*words, "--samples", sheet, "--json").json
    assert [(row["condition"], row["time"], row["value"]) for row in document["values"]] == [
        *[("WT", 0, 1), ("WT", 5, 2), ("WT", 15, 3)],
        *[("KO", 0, 4), ("KO", 5, 5)],
    ]
    assert str(sheet) in document["provenance"]["inputs"]


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        (
            "time,v,pyruvate | 0,1,1.5 | 5,1,2.5 | 0,2,3.5 | 5,2,4.5",
            {"role": {"v": "replicate"}},
            {0: [1.5, 3.5], 5: [2.5, 4.5]},
        ),
        ("Stunden,pyruvate | 0,1.5 | 5,2.5", {"role": {"Stunden": "time"}}, {0: [1.5], 5: [2.5]}),
        ("name,FC WT vs KO | pyruvate,4", {"role": {"FC WT vs KO": "inverse"}}, {"KO": [0.25]}),
        ("name,logFC | pyruvate,2", {"unit": {"logFC": "log2FC"}}, {"": [4]}),
        (
            "time,pyruvate,pyruvate  GC | 0,1,9",
            {"role": {"pyruvate": "ignored"}, "name": {"pyruvate  GC": "pyruvate"}},
            {0: [9]},
        ),
        ("sample,group,pyruvate | =a,x,1 | b,x,2 | c,y,3", {"condition": {"'=a": "y"}}, {"x": [2], "y": [1, 3]}),
        (
            "sample,pyruvate | blank_1,1 | b,2",
            {"role": {"blank_1": "value"}, "condition": {"blank_1": "a"}},
            {"a": [1], "b": [2]},
        ),
    ],
)
def test_edits(file, tmp_path, values, text, changes, expected):
    write_samples(file(text), tmp_path / "sheet.csv")
    assert values(file(text), samples=edited(tmp_path / "sheet.csv", **changes)) == expected


@pytest.mark.parametrize(
    "data",
    [
        "metabolite,s1,s2,s3,s4 | pyruvate,1,2,3,4",
        "Name,Area: s1.raw (F1),Area: s2.raw (F2),Area: s3.raw (F3),Area: s4.raw (F4) | pyruvate,1,2,3,4",
        "sample,pyruvate | s1,1 | s2,2 | s3,3 | s4,4",
        "Molecule,Replicate,Area | pyruvate,s1,1 | pyruvate,s2,2 | pyruvate,s3,3 | pyruvate,s4,4",
    ],
)
@pytest.mark.parametrize(
    "sheet",
    [
        "sample,strain,time (min) | S3,KO,0 | s1,WT,0 | s2,WT,5",
        "Source Name,Sample Name,Factor Value[Genotype],Factor Value[Time],Unit | a,s3,KO,0,minute | a,s1,WT,0,minute"
        " | a,s2,WT,5,minute",
    ],
)
def test_a_labs_own_list_of_samples(file, values, data, sheet):
    assert values(file(data), samples=file(sheet, "s.csv")) == {("WT", 0): [1], ("WT", 5): [2], ("KO", 0): [3]}
    read = read_measurements(file(data), samples=file(sheet, "s.csv"))
    assert read.time_unit == "min" and any("does not list" in note and "s4" in note for note in read.notes)


def test_the_sheet_marks_the_reference(file):
    sheet = file("sample,condition,reference | a,glucose,yes | b,acetate,", "s.csv")
    assert read_measurements(file("metabolite,a,b | A,1,2"), samples=sheet).reference == "glucose"


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("sample,condition | x,WT", "no such columns or samples"),
        ("sample,weight | a,3", "no sample sheet"),
        ("label,role | a,valeu", "is no role"),
        ("column,label,role | 2,b,value", 'column 2 of .* is not "b"'),
        ("sample,condition,reference | a,x,yes | b,y,yes", "Mark one"),
        ("sample,time | a,0 | b,", "has no time"),
    ],
)
def test_faulty_sheets(file, sheet, cause):
    with pytest.raises(InputError, match=cause):
        read_measurements(file("metabolite,a,b | A,1,2"), samples=file(sheet, "s.csv"))
