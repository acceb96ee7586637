import math

import pandas as pd
import pytest

from symbio.errors import InputError
from symbio.measurements import as_changes, read_measurements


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
        ("name,glucose,acetate | A,1,2", "which of .* is the reference"),
        ("name,fold | A,-2", ".A.: a fold change cannot be negative"),
        ("name,log2FC | A,5000", "too large"),
    ],
)
def test_unclear_changes_are_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_changes(file(text))
