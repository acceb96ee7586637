import subprocess
import sys
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.errors import InputError
from symbio.measurements import for_log_scale, read_baseline, read_measurements


def points(measurements):
    return {
        (series.name, series.experiment) if series.experiment else series.name: list(
            zip(series.times.tolist(), series.values.round(9).tolist(), strict=True)
        )
        for series in measurements.series
    }


CLEAN = {"G6P": [(0, 1.5), (30, 2), (120, 4)], "PEP": [(0, 3), (120, 0.5)]}


@pytest.mark.parametrize(
    "text",
    [
        "time,G6P,PEP | 0,1.5,3 | 30,2, | 120,4,0.5",
        "# simulated, roughly | # t,G6P,PEP | 120,4,0.5 | 0,1.5,3 | 30,2,n.d.",
        "Pulse experiment;; | Date;2024-02-01; | Time;10:30; | ;; | G6P;TIME [s];PEP | 1,5;0;3 | 2;30;NA | 4;120;0,5",
        ",Sample,Time point,G6P,PEP,Notes | 0,a,0,1.5,3,fine | 1,b,30,2,, | 2,c,120,4,0.5,late | Total,,,7.5,3.5,",
        "time,G6P,PEP | s,mM,uM | 0,1.5,3000 | 30,2, | 120,4,500 | * measured twice",
        "time,G6P,PEP | 0 s,1.5 mM,3 mM | 30s,2000 uM, | 2 min,4 mM,0.5 mM",
        "time_s,time_min,G6P,PEP | 0,0,1.5,3 | 30,0.5,2, | 120,2,4,0.5",
        "time,G6P | 0,1.5 | 30,2 | 120,4 |  | Time,PEP | 0,3 | 120,0.5",
        "time,G6P,PEP | 0,1.5,3 | 30,2, | time,PEP,G6P | 120,0.5,4",
        "metabolite,0,30,120 | G6P,1.5,2,4 | metabolite,0,120 | PEP,3,0.5",
        "Mean | time,G6P,PEP | 0,1.5,3 | 30,2, | 120,4,0.5 | SD | time,G6P,PEP | 0,0.1,0.3 | 30,0.2, | 120,0.4,0.1",
        "metabolite,0,0,30,30,120,120 | ,mean,SD,mean,SD,mean,SD | G6P,1.5,9,2,9,4,9 | PEP,3,9,,,0.5,9",
        "time (s),G6P（mM）,PEP (mM) | s,mM,mM | 0,1.5,3 | 30,2, | 120,4,0.5",
        "time,G6P,time,PEP | 0,1.5,0,3 | 30,2,120,0.5 | 120,4,,",
        "time,G6P,PEP | 0:00:00,1.5,3 | 0:00:30,2, | 0:02:00,4,0.5",
        "time (mm:ss),G6P,PEP | 0:00,1.5,3 | 0:30,2, | 2:00,4,0.5",
        "time,G6P,PEP | 12:59:00 PM,1.5,3 | 12:59:30 PM,2, | 1:01:00 PM,4,0.5",
        "Date,Time,G6P,PEP | 31/01/2024,23:59:00,1.5,3 | 31/01/2024,23:59:30,2, | 01/02/2024,00:01:00,4,0.5",
        "timestamp,G6P,PEP | 2024-02-01T10:00:00Z,1.5,3 | 2024-02-01T10:00:30Z,2, | 2024-02-01T11:02:00+01:00,4,0.5",
        "metabolite,0,30,120 | G6P,1.5,2,4 | PEP,3,,0.5",
        "Substanz,0,30,120 | G6P,1.5,2,4 | PEP,3,,0.5",
        "time,0,30,120 | G6P,1.5,2,4 | PEP,3,,0.5",
        "Sample,a,b,c | Time (s),0,30,120 | G6P,1.5,2,4 | PEP,3,,0.5",
        "KEGG,Name,m/z,unit,t0,30 s,2 min | C00092,G6P,259.02,mM,1.5,2,4 | C00074,PEP,166.97,uM,3000,,500",
        "time,metabolite,value | 0,G6P,1.5 | 30,G6P,2 | 120,G6P,4 | 0,PEP,3 | 30,PEP,NA | 120,PEP,0.5",
        "Compound,Unit,t,Y | G6P,mM,0,1.5 | G6P,uM,30,2000 | G6P,mM,120,4 | PEP,mM,0,3 | PEP,mM,120,0.5",
        "what,time,time unit,conc | G6P,0,s,1.5 | G6P,30,s,2 | G6P,2,min,4 | PEP,0,s,3 | PEP,2,min,0.5",
    ],
)
def test_every_layout_gives_the_clean_result(file, text):
    assert points(read_measurements(file(text))) == CLEAN


NO_CODES = st.floats(-1e6, 1e6).filter(lambda number: 0 <= number < 999 or round(number, 2) != number)  # as ±999 is


@given(st.lists(st.lists(st.none() | NO_CODES, min_size=4, max_size=4), min_size=2, max_size=4), st.data())
def test_frames_agree_with_pandas_in_any_shape(columns, data):
    times = data.draw(st.lists(st.integers(-50, 500), min_size=5, max_size=5, unique=True))
    wide = pd.DataFrame({f"X{n}": [1.0, *column] for n, column in enumerate(columns)}, index=times, dtype=float)
    wide.index.name = "time"
    expected = {name: list(wide[name].dropna().sort_index().to_numpy()) for name in wide}
    for frame in (wide, wide.reset_index(), wide.T, wide.reset_index().melt("time")):
        assert {series.name: series.values.tolist() for series in read_measurements(frame).series} == expected


@pytest.mark.parametrize(
    "text",
    [
        "time,G6P | 0,1 | 0,2 | 5,3 | 5,4",
        "time,G6P,G6P | 0,1,2 | 5,3,4",
        "time,G6P_rep1,G6P (Rep 2),G6P mean,G6P SD | 0,1,2,1.5,0.7 | 5,3,4,3.5,0.7",
        "time,G6P, | ,1,2 | 0,1,2 | 5,3,4",
        "time,replicate,G6P | 0,1,1 | 5,1,3 | 0,2,2 | 5,2,4",
        "time,flask,G6P | 0,A,1 | 5,A,3 | 0,B,2 | 5,B,4",
        "time,metabolite,rep1,rep2,mean | 0,G6P,1,2,1.5 | 5,G6P,3,4,3.5",
        "metabolite,0min_1,0min_2,5 min rep1,5 min rep2 | G6P,1,2,3,4",
    ],
)
def test_replicates(file, text):
    assert points(read_measurements(file(text))) == {"G6P": [(0, 1), (0, 2), (5, 3), (5, 4)]}


@pytest.mark.parametrize(
    "text",
    [
        "time,G6P,G6P_sd,PEP,sd_PEP | 5,2,0.2,4,0.4 | 0,1,0.1,3,0.3",
        "time,G6P mean (mM),G6P SD (uM),PEP (mM),PEP (mM) SEM,PEP CV% | 0,1,100,3,0.3,10 | 5,2,200,4,0.4,10",
        "time,G6P,SD,PEP,SD | 0,1,0.1,3,0.3 | 5,2,0.2,4,0.4",
        "time,G6P,PEP | 0,1 ± 0.1,3+/-0.3 | 5,2±0.2,4 ± 0.4",
        "time,G6P,,PEP, | ,mean,sd,mean,sd | 0,1,0.1,3,0.3 | 5,2,0.2,4,0.4",
        ",G6P,,PEP, | time,mean,sd,mean,sd | 0,1,0.1,3,0.3 | 5,2,0.2,4,0.4",
        "time,name,mean,sd,n | 0,G6P,1,0.1,3 | 5,G6P,2,0.2,3 | 0,PEP,3,0.3,3 | 5,PEP,4,0.4,3",
        "name,0,5 | G6P,1,2 | G6P sd,0.1,0.2 | PEP,3,4 | PEP sd,0.3,0.4",
        "name,0 min,0 min SD,5 min,5 min SD | G6P,1,0.1,2,0.2 | PEP,3,0.3,4,0.4",
    ],
)
def test_means_and_standard_deviations(file, text):
    read = read_measurements(file(text))
    assert points(read) == {"G6P": [(0, 1), (5, 2)], "PEP": [(0, 3), (5, 4)]}
    assert np.allclose([series.sd for series in read.series], [[0.1, 0.2], [0.3, 0.4]])


def test_a_file_of_standard_deviations_is_never_read_as_values(file):
    values, errors = file("t,A | 0,1 | 5,2", "run.csv"), file("t,A | 5,0.2 | 0,0.1", "run_std.csv")
    (series,) = read_measurements([errors, values]).series
    assert (series.values.tolist(), series.sd.tolist()) == ([1, 2], [0.1, 0.2])
    with pytest.raises(InputError, match=r"standard deviations of run\.csv"):
        read_measurements(errors)


@pytest.mark.parametrize(
    "text",
    [
        "time,strain,G6P | 0,WT,1 | 5,wt,2 | 0,KO,3 | 5,KO,4",
        "time,carbon source,G6P | 0,WT,1 | 5,WT,2 | 0,KO,3 | 5,KO,4",
        "time,metabolite,WT,KO | 0,G6P,1,3 | 5,G6P,2,4",
        ",WT,KO | time,G6P,G6P | 0,1,3 | 5,2,4",
        "time,G6P, | ,WT,KO | 0,1,3 | 5,2,4",
        "metabolite,condition,0,5 | G6P,WT,1,2 | G6P,KO,3,4",
        "WT | time,G6P | 0,1 | 5,2 |  | KO | time,G6P | 0,3 | 5,4",
        "# WT | metabolite,0,5 | G6P,1,2 | # KO | metabolite,0,5 | G6P,3,4",
        ",WT,,KO, | metabolite,0 min,5 min,0 min,5 min | G6P,1,2,3,4",
        "Line,WT,,KO, | metabolite,0 min,5 min,0 min,5 min | G6P,1,2,3,4",
        "metabolite,0,0,5,5 | ,WT,KO,WT,KO | G6P,1,3,2,4",
        "sample,time,G6P | WT_0_r1,0,1 | WT_5_r1,5,2 | KO_0_r1,0,3 | KO_5_r1,5,4",
        "Group,WT,WT,KO,KO | Time,0,5,0,5 | G6P,1,2,3,4",
    ],
)
def test_conditions_are_kept_apart(file, text):
    assert points(read_measurements(file(text))) == {("G6P", "WT"): [(0, 1), (5, 2)], ("G6P", "KO"): [(0, 3), (5, 4)]}


@pytest.mark.parametrize(
    "names", [["T", "Rep", "SE", "X_sd", "mean", "Medium", "N", "Name", "K", "K_mmol"], ["T_1", "T_2"], ["t0", "D2"]]
)
def test_species_named_like_header_words_are_kept(file, names):
    read = read_measurements(file(f"time,{','.join(names)} | 0{',1.5' * len(names)} | 5{',2.5' * len(names)}"))
    assert [series.name for series in read.series] == names


def test_files_with_their_own_times_and_units(file):
    first, second = file("time (min),A (mM) | 0,1 | 0.1,2", "1.csv"), file("t/s,A [µM],B (g/L) | 6,2500,7", "2.csv")
    read = read_measurements([first, second])
    assert (points(read), read.time_unit) == ({"A": [(0, 1), (6, 2), (6, 2.5)], "B": [(6, 7)]}, "s")
    assert any('mM for "A"; g/L for "B"' in note for note in read.notes)
    with pytest.raises(InputError, match=r"3\.csv names no known unit of time"):
        read_measurements([first, second, file("t,C | 1,1", "3.csv")])
    with pytest.raises(InputError, match="cannot be joined"):
        read_measurements([first, file("t,A (g/L) | 1,1", "4.csv")])
    with pytest.raises(InputError, match="given twice"):
        read_measurements([first, first])


@pytest.mark.parametrize(
    ("name", "title", "option", "unit"),
    [
        ("a.csv", "", None, None),
        ("a.csv", "", "umol/l", "µM"),
        ("a_umol_per_gDW.csv", "", None, "µmol/gDW"),
        ("a_umol_per_gDW.csv", "", "mM", "mM"),
        ("glucose_10_mM.csv", "", None, None),
        ("a.csv", "Concentrations in nM", None, "nM"),
        ("a.csv", "Data after a pulse of 10 mM", None, None),
    ],
)
def test_where_a_unit_comes_from(file, name, title, option, unit):
    assert read_measurements(file(f"{title} | t,A | 0,1", name), unit=option).series[0].unit == unit


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for sheet, scale in (("WT", 1), ("KO", 2), ("KO sd", 0.5)):
        cells = book.create_sheet(sheet)
        cells["B3"], cells["C3"] = "Time", "G6P (mM)"
        cells.append([None, datetime(2024, 2, 1, 10), scale])
        cells.append([None, datetime(2024, 2, 1, 10, 1), 3 * scale])
    book.save(tmp_path / "book.xlsx")
    read = read_measurements(tmp_path / "book.xlsx")
    assert points(read) == {("G6P", "WT"): [(0, 1), (60, 3)], ("G6P", "KO"): [(0, 2), (60, 6)]}
    assert (read.series[0].sd, read.series[1].sd.tolist()) == (None, [0.5, 1.5])


def test_detection_limits_zeros_and_negatives(file):
    read = read_measurements(file("t,A,B,C | 0,<LOD,-1.7,0 | 1,<0.4,0.02,0 | 2,4,-0.001,0 | 3,n.d.,>ULOQ,0"))
    assert points(read)["A"] == [(0, 0), (1, 0.2), (2, 4)]
    assert points(read)["B"] == [(0, -1.7), (1, 0.02), (2, -0.001)]
    logged = for_log_scale(read)
    assert points(logged) == {"A": [(0, 0.1), (1, 0.2), (2, 4)], "B": [(1, 0.02), (2, 0.002)]}
    assert (len(read.notes), len(logged.notes)) == (4, 7)


def test_rounding_errors_are_neither_values_nor_times(file):
    read = read_measurements([file("t,A | 0,4 | 63.79712,3e-20"), file("t,B | 63.79711999999999,1", "b.csv")])
    assert points(for_log_scale(read)) == {"A": [(0, 4), (63.79712, 0.4)], "B": [(63.79712, 1)]}


def test_logarithms_are_undone_before_a_log_scale(file):
    assert points(for_log_scale(read_measurements(file("t,A (log2 FC) | 0,0 | 1,-2")))) == {"A": [(0, 1), (1, 0.25)]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,G6P (mM) | 0,1 | 5,1.2.3", r'column "G6P \(mM\)", row 3: "1.2.3" is not a number'),
        ("time,0,5 | A,1,2 | B,3,x4", 'column "5", row 3'),
        ("G6P,F6P | 1,2 | 3,4", "no time column"),
        ("0,1,2 | 5,3,4", "no header"),
        ("time,G6P", "no rows"),
        ("time,G6P | 0,NA", "no measured values"),
        ("time,G6P | ,1 | 5,2", "row 2: there are values but no time"),
        ("time,G6P,,PEP | 0,1,2,3", "column 3 has values but no name"),
        ("time,G6P | 5,1 | 2 min,2", "has no unit"),
        ("date,G6P | 01/02/2024,1 | 01/03/2024,2", "day cannot be told from the month"),
        ("time,G6P | 23:50,1 | 00:10,2", "past midnight"),
        ("time,strain,G6P | 0,WT,1 | 5,,2", "row 3: the condition is missing"),
    ],
)
def test_unclear_tables_are_refused_with_their_cause(file, text, message):
    with pytest.raises(InputError, match=message):
        read_measurements(file(text))


@pytest.mark.parametrize(
    "text",
    [
        "G6P,PEP | 1.5,3",
        "sample,G6P,PEP | steady,1.5,3",
        "G6P,PEP | mM,uM | 1.5,3000",
        "G6P,1.5 | PEP,3",
        "Stoff;mM | G6P;1,5 | PEP;3",
        "value,metabolite | 1.5,G6P | 3,PEP",
        "name,value,unit | G6P,1.5,mM | PEP,3000,uM",
        "time,G6P,PEP | -10,1.5,3 | 5,9,9",
        "time,G6P,PEP | 600,1.5,3",
    ],
)
def test_baselines(file, text):
    assert points(read_baseline(file(text))) == {"G6P": [(0, 1.5)], "PEP": [(0, 3)]}


def test_a_time_course_with_no_start_is_no_baseline(file):
    assert points(read_baseline({"A": 2})) == {"A": [(0, 2)]}
    with pytest.raises(InputError, match="none at 0"):
        read_baseline(file("time,A | 1,1 | 2,2"))


def test_a_bundled_table_is_read_without_pandas(tmp_path):
    code = "import symbio, sys; symbio.read_measurements('ecoli_glycolysis/pulse.csv'); exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


def test_public_tables_agree_with_pandas(public):
    for path in sorted((public / "timecourses").glob("[aey]*/*.[ct]sv")):
        if "_std" not in path.name:
            frame = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",", index_col=0)
            read = read_measurements(path)
            assert [series.name for series in read.series] == list(frame)
            for series in read.series:
                expected = frame[series.name].dropna()
                assert np.allclose(series.times, expected.index) and np.allclose(series.values, expected)


def test_a_temperature_is_a_condition_only_where_it_was_set(file):
    assert read_measurements(file("time,Temperature,A | 0,30,1 | 5,30,2 | 0,37,3 | 5,37,4")).experiments == ("30", "37")
    assert read_measurements(file("time,Temperature,A | 0,30,1 | 5,31,2 | 0,30,3 | 5,30,4")).experiments == ("",)


def test_millions_show_that_commas_group_digits(file):
    assert points(read_measurements(file('time,A | 0,"1,500,000" | 5,"2,000"'))) == {"A": [(0, 1.5e6), (5, 2000)]}


def test_logarithms_with_no_unit_are_not_taken_for_amounts(file):
    path = file("time,A,B | 0,0,0 | 5,1,-1")
    with pytest.raises(InputError, match="log2FC"):
        for_log_scale(read_measurements(path))
    assert points(for_log_scale(read_measurements(path, unit="log2FC")))["B"] == [(0, 1), (5, 0.5)]
    assert len(for_log_scale(read_measurements(file("time,A,B | 0,0,0 | 5,1,-0.1 | 9,2,1"))).series) == 2


def test_a_baseline_may_have_one_column(file):
    (glucose,) = read_baseline(file("glucose (mM) | 0.05")).series
    assert (glucose.name, glucose.values.tolist(), glucose.unit) == ("glucose", [0.05], "mM")
