"""The tables of tests/awkward/README.md, and real exports of other tools."""

import csv
import math
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from symbio.errors import InputError
from symbio.measurements import as_changes, read_measurements

UP_AND_DOWN = {"pyruvate": 4, "pep": 1 / 3}
WT_COURSE = {("WT", 0): [1000], ("WT", 5): [2000]}


@pytest.mark.parametrize(
    ("table", "folds"),
    [
        ("sn_ratio.csv", UP_AND_DOWN),
        ("updown.csv", UP_AND_DOWN),
        ("control_over_treated.csv", {"pyruvate": 4, "pep": 0.5}),
        ("ratioinv2.csv", {"g6p": 2**0.85, "f6p": 2**0.81, "fdp": 2**-1.15, "pep": 2**-0.32, "pyr": 2**0.03}),
        ("prednisolone.csv", {"pyruvate": 4, "pep": 0.5}),
        ("metaboanalyst_rows.csv", UP_AND_DOWN),
        ("metaboanalyst_columns.csv", UP_AND_DOWN),
        ("metabolon.csv", UP_AND_DOWN),
        ("changes_for_match.csv", {"pyruvate": 4, "Citric acid": 0.5}),
        ("log2long.csv", {"glucose": 2**5.3, "g6p": 2, "pep": 0.5}),
    ],
)
def test_changes(awkward, table, folds):
    changes = as_changes(read_measurements(awkward / "tables" / table))
    assert len(changes.conditions) == 1
    assert {name: math.exp(change) for name, change in changes.column(0).items()} == pytest.approx(folds)


@pytest.mark.parametrize(
    ("table", "name", "expected"),
    [
        ("neg999.csv", "g6p", {0: [3000], 5: [6000], 15: [9000]}),
        ("isotopologues.csv", "pyruvate", {0: [1031], 5: [1030], 10: [1020]}),
        ("adducts.csv", "pyruvate", {0: [1000], 5: [2000], 10: [3000]}),
        ("numeric_class.csv", "pyruvate", {("1", 0): [1], ("1", 5): [2], ("2", 0): [5], ("2", 5): [9]}),
        ("strainunk.csv", "g6p", {("A", 0): [3], ("A", 5): [6], ("B", 0): [3], ("B", 5): [1]}),
        ("blank_row.csv", "pyruvate", {0: [1000], 5: [1000]}),
        ("healthy_disease.csv", "pyruvate", {"H": [1, 1.1, 1.2], "D": [4, 4.1, 4.2]}),
        ("elmaven_first_row.csv", "pyruvate", WT_COURSE),
        ("elmaven_first_row.csv", "succinate", {("WT", 0): [500], ("WT", 5): [700]}),
        ("condition_time_headers.csv", "pyruvate", {("WT", 0): [1, 1.1], ("WT", 5): [2, 2.1]}),
        ("compound_discoverer.csv", "Pyruvic acid", WT_COURSE),
        ("mzmine.csv", "pyruvate", {0: [1000], 5: [2000]}),
        ("skyline.csv", "pyruvate", WT_COURSE),
        ("lfc_and_padj.tsv", "pyruvate", {("ko", 0): [1.072], ("ko", 15): [2.828]}),
        ("mwtab_time.txt", "succinate", {0: [3, 3.1], 15: [4, 4.1]}),
        ("prism_mean_sd_n.csv", "succinate", {0: [30], 5: [40]}),
        ("prism_y1.csv", "succinate", {0: [30, 31, 33], 5: [40, 41, 43]}),
        ("prism_replicates.csv", "pyruvate", {0: [0.9, 1, 1.1], 5: [2, 2.1, 2.2]}),
        ("m_small_maf.tsv", "citrate", {0: [4], 5: [5]}),
        ("windows_1252.csv", "pyruvate", {0: [1], 5: [2]}),
        ("excel_utf16.txt", "glucose", {0: [55], 1: [1972], 5: [1922]}),
        ("petab_v2/problem.yaml", "A", {0: [100], 1: [100], 2: [100], 3: [100]}),
        ("petab_amounts/problem.yaml", "A", {("c0", 0): [100], ("c0", 0.3): [80], ("c0", 0.65): [60]}),
    ],
)
def test_values(awkward, values, table, name, expected):
    assert values(awkward / "tables" / table, name) == expected


@pytest.mark.parametrize(("table", "cause"), [("thousand.csv", "thousands mark"), ("dup.csv", "not seem to be replic")])
def test_refusals(awkward, table, cause):
    with pytest.raises(InputError, match=cause):
        read_measurements(awkward / "tables" / table)


def test_what_stands_beside_the_values(awkward):
    def first(table):
        return read_measurements(awkward / "tables" / table).series[0]

    assert first("blq.csv").below.tolist() == [True, True, False]
    assert (first("prism_mean_sd_n.csv").sd.tolist(), first("prism_mean_sd_n.csv").counts.tolist()) == (
        [0.1] * 2,
        [3] * 2,
    )
    assert first("windows_1252.csv").unit == first("excel_utf16.txt").unit == first("mwtab_time.txt").unit == "µM"
    assert first("m_small_maf.tsv").ids == ("CHEBI:32816",)
    g6p = read_measurements(awkward / "tables" / "log2title.csv").series[1].values
    assert g6p / g6p[0] == pytest.approx([1, 2**0.6, 2, 2**1.6])


def test_a_fold_of_zero_is_the_strongest_fall(awkward):
    changes = as_changes(read_measurements(awkward / "tables" / "zero.csv"))
    assert changes.names[np.abs(changes.values).argmax()] == "fdp"
    assert changes.censored[:, 0].tolist() == [0, 0, -1, 0]


def test_match_shows_roles_and_values_for_changes(cli, awkward):
    words = ("match", "--pathway", "ecoli_glycolysis", "--data", awkward / "tables" / "sn_ratio.csv")
    document = cli(*words, "--json").json
    assert document["values"][:3] == [
        {"name": "pyruvate", "condition": condition, "time": None, "value": value}
        for condition, value in (("WT", 100), ("WT", 110), ("KO", 400))
    ]
    assert [line["role"] for line in document["roles"]] == ["name", "ignored", *["value"] * 4]
    shown = [line.split() for line in cli(*words).out.splitlines()]
    assert ["pyruvate", "pyr", "name", "4", "105", "420"] in shown
    assert ["column", "2", "S/N", "ratio", "ignored", "-"] in shown


def labelled(rows, names, conditions):
    return sorted(
        (" ".join(name.split()), condition, float(cell))
        for name, row in zip(names, rows, strict=True)
        for condition, cell in zip(conditions, row, strict=True)
        if cell not in ("", None)
    )


def everything(read):
    return sorted((row["name"], row["condition"], row["value"]) for row in read.rows())


def tabbed(path):
    return list(csv.reader(path.read_text("cp1252").splitlines(), delimiter="\t"))


@pytest.fixture
def exports(public):
    return public / "from_other_tools"


def test_metaboanalyst(exports):
    _, groups, *rows = tabbed(path := exports / "ST000002_metaboanalyst.csv")
    read = read_measurements(path)
    assert everything(read) == labelled([row[1:] for row in rows], [row[0] for row in rows], groups[1:])
    assert read.reference == "Before"


def test_mwtab(exports):
    lines = tabbed(path := exports / "ST000017.txt")
    factors, *rows = lines[120 : lines.index(["MS_METABOLITE_DATA_END"])]
    groups = [cell.replace("Feeeding:", "").replace("| Running Capacity:", "/ ") for cell in factors[1:]]
    read = read_measurements(path)
    assert everything(read) == labelled([row[1:] for row in rows], [row[0] for row in rows], groups)
    assert (read.series[1].ids, read.series[1].unit) == (("pubchem:94141", "C05284"), "peak area")


def test_maf(exports):
    header, *rows = tabbed(path := exports / "m_MTBLS30_GC.tsv")
    groups = [re.sub(r"_rep\d", "", cell) for cell in header[21:]]
    expected = labelled([row[21:] for row in rows], [row[4] for row in rows], groups)
    assert everything(read_measurements(path)) == expected


def test_a_published_table_of_fold_changes(exports):
    header, *rows = tabbed(path := exports / "donati2021_crispri.csv")
    read = read_measurements(path)
    assert everything(read) == labelled([row[2:] for row in rows], [row[1] for row in rows], header[2:])
    assert (read.kind, read.reference, read.series[0].ids) == ("folds", None, ("C00042",))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_metabolon(exports):
    sheet = openpyxl.load_workbook(path := exports / "metabolon_sampledata.xlsx").active
    header, *rows = (row for row in sheet.iter_rows(min_row=9, values_only=True) if row[1])
    read = read_measurements(path)
    assert everything(read) == labelled([row[14:] for row in rows], [row[1] for row in rows], header[14:])
    assert read.reference == "Vehicle"


def test_el_maven_sums_each_good_peak_groups_isotopologues(exports):
    table = pd.read_csv(path := exports / "elmaven_v0.11_export.csv")
    good = table[table.metaGroupId.isin(table.metaGroupId[table.label == "g"])]
    samples = list(table)[16:]  # the first is a blank
    sums = good.groupby("compound")[samples].sum()
    groups = ["_".join(np.array(sample.split("_"))[[6, 8, 9]]) for sample in samples]
    found, expected = everything(read_measurements(path)), labelled(sums.to_numpy().tolist(), sums.index, groups)
    assert [cell[:2] for cell in found] == [cell[:2] for cell in expected]
    assert [cell[2] for cell in found] == pytest.approx([cell[2] for cell in expected])


def test_changes_beside_their_samples(exports):
    table = pd.read_csv(path := exports / "metaproviz_dma.csv", encoding="cp1252")
    for reference in (None, "HK2"):
        changes = as_changes(read_measurements(path, reference=reference))
        assert changes.values[:, 0] / math.log(2) == pytest.approx(table.Log2FC.to_numpy())
    assert (changes.conditions, changes.degrees[0, 0]) == (("786-O",), 4)
