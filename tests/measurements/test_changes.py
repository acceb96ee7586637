import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem

from symbio.errors import InputError
from symbio.measurements import as_changes, as_courses, read_measurements


def read_changes(source):
    return {name: math.exp(change) for name, change in as_changes(read_measurements(source)).column(0).items()}


EXPECTED = pytest.approx({"G6P": 4, "PEP": 0.5})


@pytest.mark.parametrize(
    "text",
    [
        "name,fold | G6P,4 | PEP,0.5 | ATP,NA",
        "Knock-out of pgi | Metabolite;Fold change (KO/WT) | G6P;4 | PEP;0,5",
        ",baseMean,log2FoldChange,lfcSE,pvalue,padj | G6P,10,2,0.1,0.01,0.02 | PEP,10,-1,0.1,0.01,0.02",
        "name,FC,log2(FC),-log10(p) | G6P,4,2,3 | PEP,0.5,-1,3",
        "name,ln | G6P,1.38629436 | PEP,-0.69314718",
        "name,log10 ratio | G6P,0.60205999 | PEP,-0.30103",
        "name,% change | G6P,300% | PEP,-50%",
        "name,ratio | G6P,2 | G6P,8 | PEP,0.5 | Total,10.5",
        "name,pgi,wild type | G6P,8,2 | PEP,1,2",
        "name,before (mM),before sd,after (uM) | G6P,2,0.1,8000 | PEP,2,0.1,1000",
        "name,WT_1,WT_2,KO_1,KO_2 | G6P,1,3,7,9 | PEP,2,2,1,1",
        "condition,G6P,PEP | control,2,2 | treated,8,1",
        "metabolite,group,value | G6P,ctrl,2 | G6P,drug,8 | PEP,ctrl,2 | PEP,drug,1",
    ],
)
def test_ways_to_write_changes(file, text):
    assert dict(read_changes(file(text))) == EXPECTED


def test_mappings_and_frames():
    assert dict(read_changes({"G6P": 4, "PEP": 0.5})) == EXPECTED
    assert dict(read_changes(pd.DataFrame({"log2FC": [2, -1]}, index=["G6P", "PEP"]))) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,logFC | A,1", "which logarithm"),
        ("name,change | A,1", "does not say that its values are changes"),
        ("name,fed,starved | A,1,2", "which of .* is the reference"),
        ("name,fold | A,-2", ".A.: a fold change cannot be negative"),
        ("name,log2FC | A,5000", "too large"),
    ],
)
def test_unclear_changes_are_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_changes(file(text))


def test_a_pandas_series_and_a_set():
    assert read_changes(pd.Series({"G6P": 4, "PEP": 0.5, "ATP": None})) == EXPECTED
    assert read_changes(pd.Series({"G6P": 2, "PEP": -1}, name="log2FC")) == EXPECTED
    assert as_changes(read_measurements({"G6P": 2}, unit="z")).column(0) == {"G6P": 2}
    assert as_changes(read_measurements({"G6P", "PEP"})).column(0) == {"G6P": 0, "PEP": 0}


def test_errors_agree_with_the_delta_method(file):
    before, after = [1, 1.2, 1.1], [4, 4.4, 5, 3.8]
    expected = math.hypot(sem(before) / np.mean(before), sem(after) / np.mean(after))
    summary = ",".join(f"{np.mean(values)},{np.std(values, ddof=1)},{len(values)}" for values in (before, after))
    for text in (
        f"name,WT,WT,WT,KO,KO,KO,KO | A,{','.join(map(str, before + after))}",
        f"name,WT mean,WT SD,WT n,KO mean,KO SD,KO n | A,{summary}",
    ):
        changes = as_changes(read_measurements(file(text)))
        assert (changes.errors.item(), changes.degrees.item()) == (pytest.approx(expected), 5)


def test_values_below_detection_bound_a_change(file):
    changes = as_changes(read_measurements(file("name,WT,KO | A,4,<LOD | B,<0.5,4 | C,0,0")))
    assert changes.censored[:, 0].tolist() == [-1, 1, 0]
    assert changes.column(0) == pytest.approx({"A": math.log(0.1), "B": math.log(16)})


@pytest.mark.parametrize(
    ("text", "reference", "folds"),
    [
        ("name,pgi fold,zwf fold | A,3,2", None, {"pgi": 3, "zwf": 2}),
        ("name,strain,fold | A,pgi,3 | A,zwf,2", None, {"pgi": 3, "zwf": 2}),
        ("metabolite,glucose,acetate | A,1,2", "Acetate", {"glucose": 0.5}),
        ("name,FC (glucose/acetate) | A,2", "glucose", {"acetate": 0.5}),
        ("name,a,b,c,d,e | A,1,2,2,4,8", None, {"a": 0.5, "b": 1, "c": 1, "d": 2, "e": 4}),
        ("time (s),A | -5,1 | 0,3 | 5,4", None, {"5 s": 2}),
        ("time,strain,A | 0,WT,1 | 5,WT,2 | 0,KO,3 | 5,KO,12", None, {"WT at 5": 2, "KO at 5": 4}),
        ("time,strain,A | 0,WT,1 | 5,WT,2 | 0,KO,3 | 5,KO,12", "WT", {"KO at 0": 3, "KO at 5": 6}),
        ("time,strain,A | 24,WT,2 | 24,KO,3", None, {"KO at 24": 1.5}),
        ("name,ctrl_0h,drug_1h,drug_2h | A,2,4,8", None, {"drug at 1 h": 2, "drug at 2 h": 4}),
    ],
)
def test_what_each_change_is_against(file, text, reference, folds):
    changes = as_changes(read_measurements(file(text), reference=reference))
    assert dict(zip(changes.labels, np.exp(changes.values[0]), strict=True)) == pytest.approx(folds)


def test_a_reference_that_is_no_condition(file):
    with pytest.raises(InputError, match='The conditions are "WT", "KO"'):
        read_measurements(file("name,WT,KO | A,1,2"), reference="mock")


def test_conditions_as_courses_of_two_steps(file):
    courses = as_courses(read_measurements(file("name,WT,WT,KO | A,1,3,8")))
    (series,) = courses.series
    assert (courses.steady, series.experiment) == (True, "KO")
    assert (series.times.tolist(), series.values.tolist()) == ([0, 0, 1], [1, 3, 8])
    assert as_courses(read_measurements({"A": 4})).series[0].values.tolist() == [1, 4]
    with pytest.raises(InputError, match="no size"):
        as_courses(read_measurements({"A"}))


def test_the_streamed_json_is_the_rows(file):
    for text in ('name,WT,KO | "A ""x""",1e-7,<LOD | B,2,3', "time,strain,A | 0,é,1 | 0.5,é,2 | 0,KO,3"):
        read = read_measurements(file(text))
        assert json.loads(f"[{', '.join(read.json_rows())}]") == read.rows()
