"""Each kind of table that could be misread is read rightly, or refused with its cause."""

import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbio.errors import InputError
from symbio.measurements import as_changes, read_measurements


@pytest.mark.parametrize(
    "text",
    [
        # Columns of quality
        "name,Ion ratio,Ctrl 1,Ctrl 2,Drug 1,Drug 2 | pyruvate,0.5,1,1,4,4 | pep,0.7,2,2,1,1",
        "name,Signal/Noise,RSD (%),Fill %,VIP,control,treated | pyruvate,5,5,9,2,1,4 | pep,1,6,8,1,2,1",
        "name,Dilution fold,Ratio,control,treated | pyruvate,55,3,1,4 | pep,12,5,2,1",
        "name,Isotope ratio,Fold change | pyruvate,55,4 | pep,12,0.5",
        "sample,name,ISTD Area,Peak Area | WT,pyruvate,5,1 | KO,pyruvate,6,4 | WT,pep,5,2 | KO,pep,7,1",
        "name,KO (% of WT) | pyruvate,400 | pep,50",
        "name,m/z,Xcorr,WT_1,WT_2,KO_1,KO_2 | pyruvate,87,3,1,1,4,4 | pep,167,5,2,2,1,1",
        "Compound,WT-1,WT-2,dpgi-1,dpgi-2,QC1,QC2,Blank | pyruvate,1,1,4,4,2,2,0 | pep,2,2,1,1,2,2,0",
        "metabolite,Class,WT,KO | pyruvate,Organic acids,1,4 | pep,Phosphates,2,1",
        "name,S/B ratio,Mean WT,Mean KO | pyruvate,30,1,4 | pep,60,2,1",
        "name,Q/q ratio,Ratio KO/WT | pyruvate,12,4 | pep,3,0.5",
        "name,Fold change,log2 mean | pyruvate,4,12 | pep,0.5,15",
        "name,Match factor,Similarity,Quant ion,WT,KO | pyruvate,930,88,174,1,4 | pep,860,91,273,2,1",
        ",P,Mean of WT,Mean of KO,Difference,SE of difference,df,q | pyruvate,<0.001,1,4,-3,0.2,4,0.002"
        " | pep,0.01,2,1,1,0.2,4,0.02",
        "name,KO/WT (%) | pyruvate,400 | pep,50",
        "name,Solvent control_1,Solvent control_2,Drug_1,Drug_2,Medium only | pyruvate,1,1,4,4,0 | pep,2,2,1,1,0",
        # Direction
        "name,FC (untreated/treated) | pyruvate,0.25 | pep,2",
        "name,log2(ctrl/mut),p | pyruvate,-2,0.01 | pep,1,0.02",
        "name,WT/KO | pyruvate,0.25 | pep,2",
        "name,WT_over_KO_log2FC | pyruvate,-2 | pep,1",
        "name,log2FC KO vs WT | pyruvate,2 | pep,-1",
        "name,Log2 Fold Change: (Control) / (pgi),Group Area: Control,Group Area: pgi | pyruvate,-2,1,4 | pep,1,2,1",
        "name,WT,KO,FC | pyruvate,1,4,0.25 | pep,2,1,2",
        "name,log2FC,Direction | pyruvate,2,Increased | pep,1,Decreased",
        "name,FC,Regulation | pyruvate,4,up | pep,-2,down",
        "name,precursor,control | pyruvate,4,1 | pep,1,2",
        "name,0 uM,10 uM | pyruvate,1,4 | pep,2,1",
        "name,log2 (Normoxia/Hypoxia) | pyruvate,-2 | pep,1",
        # Logarithms
        "# log2-transformed intensities | metabolite,WT,KO | pyruvate,5,7 | pep,6,5",
        "metabolite,WT_log2,KO_log2 | pyruvate,5,7 | pep,6,5",
        "Metabolite (log2 intensity),WT,KO | pyruvate,5,7 | pep,6,5",
        "log2FC,0 min,5 min | pyruvate,0,2 | pep,0,-1",
        "time,log2(pyruvate),pep (log2) | 0,5,6 | 5,7,5",
        "time,metabolite,value,unit | 0,pyruvate,5,log2 | 5,pyruvate,7,log2 | 0,pep,2,mM | 5,pep,1,mM",
        # Lines that are no replicates
        "metabolite,WT,KO | pyruvate M+0,90,50 | pyruvate M+3,10,350 | pep,2,1",
        "time,metabolite,isotopologue,area | 0,pyruvate,0,9 | 0,pyruvate,3,1 | 5,pyruvate,0,5 | 5,pyruvate,3,35"
        " | 0,pep,0,2 | 5,pep,0,1",
        "Compound,Polarity,WT,KO | pyruvate,pos,10,9 | pyruvate,neg,100,400 | pep,neg,2,1",
        "Compound,Method,WT,KO | pyruvate,GC,90,90 | pyruvate,LC,100,400 | pep,LC,2,1",
        "Compound,WT,KO | pyruvate,90,200 | pyruvate,100,400 | pep,2,1",
        "time,pyruvate,pyruvate,pep | 0,90,100,2 | 5,200,400,1",
        "Compound,MID,WT,KO | pyruvate,M0,90,50 | pyruvate,M1,10,350 | pep,M0,2,1",
        "Compound,WT,KO | pyruvate 13C0,90,50 | pyruvate 13C3,10,350 | pep 13C0,2,1",
        "time,pyruvate,pep | 0,1,2 | 0,-999.9,-888 | 5,-1,-1 | 5,4,1",
        "time,pyruvate,pep | 0,1,2 | 0,9999,9999 | 5,4,1",
        "sample,pyruvate,pep | m/z,87,167 | RT (min),3,4 | WT,1,2 | KO,4,1",
        "time,pyruvate,pep | 0,1,2 | 5,4,1 | Total,5,3 | * measured twice,,",
        "Sample,Type,time,pyruvate,pep | a,QC,0,5,5 | b,Sample,0,1,2 | c,Sample,5,4,1 | d,Standard,5,99,99",
        "time,pyruvate,pep | blank,0.01,0.01 | 0,1,2 | 5,4,1",
        "metabolite,WT_1,WT_2,WT mean,WT SD,KO_1,KO_2,KO mean,KO SD | pyruvate,1,3,9,9,7,9,9,9 | pep,2,2,9,9,1,1,9,9",
        # Prism
        ",control,,,treated,, | pyruvate,1,1.1,0.9,4,4.1,3.9 | pep,2,2.1,1.9,1,1.1,0.9",
        ",control,,,treated,, | ,Mean,SEM,N,Mean,SEM,N | pyruvate,1,0.1,3,4,0.2,3 | pep,2,0.1,3,1,0.2,3",
        "Minutes,pyruvate:Y1,pyruvate:Y2,pep:Y1,pep:Y2 | 0,0.9,1.1,2,2 | 5,4,4,1,1",
        # Skyline: transitions, a pivoted report, and labelled standards
        "Molecule Name,Replicate Name,Product Mz,Retention Time,Area,Background | pyruvate,WT,43.0,3.2,100,5"
        " | pyruvate,WT,59.0,3.2,9,5 | pyruvate,KO,43.0,3.3,400,5 | pyruvate,KO,59.0,3.2,9,5 | pep,WT,79,8,2,5"
        " | pep,KO,79,8,1,5",
        "Molecule,WT Retention Time,WT Total Area,KO Retention Time,KO Total Area | pyruvate,3,1,3,4 | pep,8,2,8,1",
        "Molecule,Replicate,Isotope Label Type,Total Area | pyruvate,ctrl,light,1 | pyruvate,ctrl,heavy,50"
        " | pyruvate,drug,light,4 | pyruvate,drug,heavy,50 | pep,ctrl,light,2 | pep,drug,light,1",
        # MZmine 3, Compound Discoverer and MS-DIAL
        "id,area,mz,compound_db_identity:compound_name,datafile:0min.mzML:height,datafile:0min.mzML:area,"
        "datafile:5min.mzML:height,datafile:5min.mzML:area | 1,4,87,pyruvate,1,1,1,4"
        " | 2,9,99,,1,2,1,3 | 3,2,167,pep,1,2,1,1",
        "Checked,Name,Calc. MW,Area (Max.),Area: Blank.raw (F1),Area: WT.raw (F2),Area: KO.raw (F3),"
        "Peak Rating: WT.raw (F2) | FALSE,pyruvate,88,4,0,1,4,7.5 | FALSE,pep,168,2,0,2,1,6",
        ",,Class,WT,WT,KO,KO | ,,Injection order,1,2,3,4 | Alignment ID,Metabolite name,MS/MS spectrum,a1,a2,b1,b2"
        " | 0,pyruvate,43:100,1,1,4,4 | 1,pep,,2,2,1,1",
        ",,,Class,WT,WT,KO,KO,NA,NA | ,,,File type,Sample,Sample,Sample,Sample,NA,NA"
        " | ,,,Batch ID,1,1,1,1,Average,Stdev"
        " | Alignment ID,Metabolite name,S/N average,MS/MS spectrum,a1,a2,b1,b2,WT,WT"
        " | 0,pyruvate,55,43:100,1,1,4,4,1,0 | 1,pep,75,,2,2,1,1,2,0",
        "Molecule,WT Total Area MS1,KO Total Area MS1 | pyruvate,1,4 | pep,2,1",
        # MassHunter, Chromeleon, TargetLynx and Progenesis
        "Sample,,,,,pyruvate Method,pyruvate Results,,,Qualifier (43.0) Results,pep Results,,"
        " | ,Name,Data File,Type,Acq. Date-Time,Exp. Conc.,RT,Resp.,Final Conc.,Resp.,RT,Resp.,Final Conc."
        " | ,mix,1.d,Cal,3/4/2024 9:01 AM,9,3.2,90,9,5,7.7,90, | !,WT,2.d,Sample,3/4/2024 9:21 AM,,3.2,10,1,5,7.7,20,"
        " | ,KO,3.d,Sample,3/4/2024 9:41 AM,,3.2,30,4,5,7.7,10,",
        ",pyruvate,,pep, | Sample,RT,Area,RT,Area | WT,3.2,1,7.7,2 | KO,3.2,4,7.7,1",
        "No.,Injection Name,Amount,Amount | ,,g/L,g/L | ,,RI_1,RI_1 | ,,pyruvate,pep | 1,0h,1,2 | 2,2h,4,1",
        "Compound 1:  pyruvate | #,Name,RT,Area,Conc. | 1,WT,3.2,9,1 | 2,KO,3.2,9,4"
        " | Compound 2:  pep | #,Name,RT,Area,Conc. | 1,WT,7.7,9,2 | 2,KO,7.7,9,1",
        "Compound,m/z,Accepted Description,WT,KO | 3.2_87.01m/z,87.01,pyruvate,1,4 | 7.7_167m/z,167,pep,2,1",
        # Statistics and limits among the samples
        "name,WT median,WT Q1,WT Q3,KO median,KO Q1,KO Q3 | pyruvate,1,0.5,3,4,3,5 | pep,2,1,9,1,0.5,2",
        "name,WT mean,WT min,WT max,KO mean,KO min,KO max | pyruvate,1,0.5,3,4,3,5 | pep,2,1,9,1,0.5,2",
        "name,WT,KO,KO - WT | pyruvate,1,4,3 | pep,2,1,-1",
        "name,pre,post,Delta | pyruvate,1,4,3 | pep,2,1,-1",
        "Sample,pyruvate,pep | WT 1,1,2 | WT 2,1,2 | WT avg,1,2 | WT stdev,0,0 | KO 1,4,1 | KO 2,4,1 | KO avg,4,1",
        "Sample,pyruvate,pep | WT mean,1,2 | WT SD,0.1,0.3 | KO mean,4,1 | KO SD,0.2,0.5",
        "Sample,pyruvate,pep | LLOQ,0.1,0.1 | WT,1,2 | KO,4,1 | STDEV,2,1 | Fold change,4,0.5 | t-test,0.01,0.02",
        "time,replicate,pyruvate,pep,outlier | 0,1,1,2, | 0,2,1,2, | 5,1,4,1, | 5,2,90,7,yes",
        "time,pyruvate,pep,used | 0,1,2,1 | 0,1,2,1 | 5,4,1,1 | 5,90,7,0",
        "time,replicate,pyruvate,pep,Used | 0,1,1,2,True | 0,2,1,2,True | 5,1,4,1,True | 5,2,90,7,False",
        "time,replicate,pyruvate,pep,exclude | 0,1,1,2,0 | 0,2,1,2,0 | 5,1,4,1,0 | 5,2,90,7,1",
        "name,WT L/H ratio,KO L/H ratio | pyruvate,0.1,0.4 | pep,2,1",
        "name,WT (ratio to IS),KO (ratio to IS) | pyruvate,0.1,0.4 | pep,2,1",
        # Doses, and the letters FC
        "name,control,drug 10 uM | pyruvate,1,4 | pep,2,1",
        "name,WT,strain FC | pyruvate,0.5,2 | pep,2,1",
        "name,mouse WT,mouse FC | pyruvate,10,40 | pep,200,100",
        "name,WT,KO,FC | pyruvate,2,8,4 | pep,1,0.5,0.5",
        "name,KO FC,KO SD,KO p | pyruvate,4,0.3,0.01 | pep,0.5,0.1,0.02",
        # Titles inside a table
        "name,WT,KO | Acids,, | pyruvate,1,4 | Phosphates,, | pep,2,1",
        "time,value | pyruvate, | 0,1 | 5,4 | pep, | 0,2 | 5,1",
        # Samples in rows
        "Patient ID,Muscle loss,pyruvate,pep | P7,cachexic,4,1 | P3,cachexic,4,1 | N5,control,1,2 | N6,control,1,2",
        "Name,Label,Site,pyruvate,pep | a,WT,x,1,2 | b,WT,y,1,2 | c,KO,x,4,1 | d,KO,y,4,1",
        "Sample,Label,pyruvate,pep | a,0 min,1,2 | b,0 min,1,2 | c,5 min,4,1 | d,5 min,4,1",
        "Sample,a,b,c,d | Label,WT_0h,WT_0h,WT_1h,WT_1h | pyruvate,1,1,4,4 | pep,2,2,1,1",
        "Metabolite,Time (min), | ,0,5 | pyruvate,1,4 | pep,2,1",
        "Sample,WT,KO | Tissue,liver,liver | pyruvate,1,4 | pep,2,1",
        "Sample,Tissue,pyruvate,pep | WT,liver,1,2 | KO,liver,4,1",
        "Experiment,pulse | ,WT,KO | pyruvate,1,4 | pep,2,1",
        "time,pyruvate,,pep, | min,mean,sd,mean,sd | 0,1,0.1,2,0.1 | 5,4,0.1,1,0.1",
        "time,pyruvate,,pep, | min,1,2,1,2 | 0,0.9,1.1,2,2 | 5,4,4,1,1",
        "time,pyruvate,,pep, | Replicate,1,2,1,2 | 0,0.9,1.1,2,2 | 5,4,4,1,1",
        ",pyruvate,pep | WT_1,1,2 | WT_2,1,2 | KO_1,4,1 | KO_2,4,1",
        "Sample,Tissue,pyruvate,pep | WT_1,liver,1,2 | WT_2,liver,1,2 | KO_1,liver,4,1 | KO_2,liver,4,1",
        "WT\tKO | pyruvate\t1\t4 | pep\t2\t1",
        "Sample,pyruvate,pep | m/z,87,167 | WT,1,2 | KO,4,1",
    ],
)
def test_a_fourfold_rise_and_a_halving(file, text):
    changes = as_changes(read_measurements(file(text)))
    assert len(changes.conditions) == 1
    assert changes.column(0) == pytest.approx({"pyruvate": math.log(4), "pep": math.log(0.5)})


@pytest.mark.parametrize(
    ("labels", "places"),
    [
        ("Time 0,Time 5,Time 10,Time 20", [0, 5, 10, 20]),
        ("baseline,5 min,10 min,1 h", [0, 5, 10, 60]),
        ("D0,D3,D7,D14", [0, 3, 7, 14]),
        ("0s_1,0s_2,2min_1,2min_2", [0, 0, 2, 2]),
        ("WT_t0_a,WT_t0_b,WT_t30_a,WT_t30_b", [("WT", 0), ("WT", 0), ("WT", 30), ("WT", 30)]),
        ("Glc 0h R1,Glc 0p5h R1,Ac day0 R1,Ac 2hr R1", [("Glc", 0), ("Glc", 0.5), ("Ac", 0), ("Ac", 2)]),
        (
            "20240101_WT_0min_01.raw,20240102_WT_5min_02.raw,KO_0min_03,KO_5min_04",
            [("WT", 0), ("WT", 5), ("KO", 0), ("KO", 5)],
        ),
        ("C1,C2,T1,T2", ["C", "C", "T", "T"]),
        ("D1,D2,D3,D4", ["D1", "D2", "D3", "D4"]),
        ("1D,2D,1H,2H", ["1D", "2D", "1H", "2H"]),
        ("2D_1,2D_2,3D_1,3D_2", ["2D", "2D", "3D", "3D"]),
        ("pfk1,pfk2,hxk1,hxk2", ["pfk1", "pfk2", "hxk1", "hxk2"]),
        ("YPD_1,YPD_2,SD_1,SD_2", ["YPD", "YPD", "SD", "SD"]),
        ("control 1,control 2,patient 1,patient 2", ["control", "control", "patient 1", "patient 2"]),
        ("WT,WT.1,KO,KO.1", ["WT", "WT", "KO", "KO"]),
        ("ctrl,ctrl,treatment1,treatment2", ["ctrl", "ctrl", "treatment1", "treatment2"]),
        ("01_WT_24h,02_WT_24h,03_KO_24h,04_KO_24h", ["WT", "WT", "KO", "KO"]),
        ("WT_1_pos,WT_2_pos,KO_1_pos,KO_2_pos", ["WT", "WT", "KO", "KO"]),
        ("WT0h_1,WT0h_2,WT24h_1,WT24h_2", [("WT", 0), ("WT", 0), ("WT", 24), ("WT", 24)]),
        ("X0.min,X0.5.min,X5.min,X10.min", [0, 0.5, 5, 10]),
        ("D2,D3,D5,D6", ["D2", "D3", "D5", "D6"]),
        ("Batch1_WT,Batch1_KO,Batch2_WT,Batch2_KO", ["Batch1_WT", "Batch1_KO", "Batch2_WT", "Batch2_KO"]),
        ("0',5',15',30'", [0, 5, 15, 30]),
        ("0 mM,1 mM,5 mM,25 mM", ["0 mM", "1 mM", "5 mM", "25 mM"]),
        ("fed,drug 1 uM,drug 2 uM,drug 1 mM", ["fed", "drug 1 uM", "drug 2 uM", "drug 1 mM"]),
        ("Glc+ 1,Glc+ 2,Glc- 1,Glc- 2", ["Glc+", "Glc+", "Glc-", "Glc-"]),
        ("Glc_0min,Glc_5min,Glc-_0min,Glc-_5min", [("Glc", 0), ("Glc", 5), ("Glc-", 0), ("Glc-", 5)]),
        ("fed I,fed II,starved I,starved II", ["fed", "fed", "starved", "starved"]),
        ("fed_1a,fed_1b,starved_1a,starved_1b", ["fed", "fed", "starved", "starved"]),
        ("strain FC,strain MC,strain BC,K12", ["strain FC", "strain MC", "strain BC", "K12"]),
        ("WT 1 uM,WT 2 uM,KO 1 uM,KO 2 uM", ["WT 1 uM", "WT 2 uM", "KO 1 uM", "KO 2 uM"]),
        ("diet FC_1,diet FC_2,diet MC_1,diet MC_2", ["diet FC", "diet FC", "diet MC", "diet MC"]),
        ("HN,LN,X,Z", ["HN", "LN", "X", "Z"]),
        ("lag,log,late log,stationary", ["lag", "log", "late log", "stationary"]),
        ("WT week 1,WT week 2,KO pH5,KO pH6", ["WT week 1", "WT week 2", "KO pH5", "KO pH6"]),
        ("MCF-7,MCF-10,PC-3,PC-9", ["MCF-7", "MCF-10", "PC-3", "PC-9"]),
        ("0 min (n=3),5 min (n=3),9 min (n=2),20 min (n=3)", [0, 5, 9, 20]),
    ],
)
def test_names_of_samples(file, values, labels, places):
    expected = {place: [n for n, other in enumerate(places, 1) if other == place] for place in places}
    assert values(file(f"metabolite,{labels} | pyruvate,1,2,3,4")) == expected
    rows = " | ".join(f"{label},{n}" for n, label in enumerate(labels.split(","), 1))
    assert values(file(f"sample,pyruvate | {rows}")) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,Fold change (WT vs KO) | A,4", "or the inverse"),
        ("name,log2FC_WT_KO | A,4", "or the inverse"),
        ("Fold changes are WT/KO | name,FC | A,4", "may run backwards"),
        ("name,fold,tstat | A,4,5 | B,3,-4", "seems to give the directions"),
        ("name,fold,direction | A,0.5,up | B,0.5,down", "contradicts"),
        ("time\tA\tB | 0\t1.234\t15.321 | 5\t1.456\t900", "thousands mark"),
        ("time,metabolite,log intensity | 0,A,5 | 5,A,6", "which logarithm"),
        ("metabolite,P1,P2,P3 | A,3.1,-0.5,1 | B,-2,1,0", "many values are negative"),
        ("name,WT,KO | " + " | ".join(f"m{n},{14 + n / 2},{14.5 + n / 2}" for n in range(20)), "as logarithms are"),
        ("Compound,Isotopologue,0 min,5 min | A,M+0,0.97,0.3 | A,M+3,0.03,0.7", "as fractions"),
        ("Compound,WT,KO | A,10,9 | A,1000,4000", "not seem to be replicates"),
        ("Time,A,,,B,, | 0,1,0.1,3,30,3.1,3 | 5,2,0.1,3,40,4.1,3", "not seem to be replicates"),
        ("time,A | 0,1 | 5,2 | 10,3 | 0,30 | 5,20 | 10,10", "not seem to be replicates"),
        ("time,variant,A | 0,1,1.5 | 5,1,2.5 | 0,2,3.5 | 5,2,4.5", "tells apart rows"),
        ("time,line,A | 0,x,1 | 5,,2 | 0,y,3 | 5,,4", "first row of each"),
        ("metabolite,1,2,3,4 | A,1,2,3,4", "a time or the number of a sample"),
        ("metabolite,WT_0,WT_5,WT_15,KO_0,KO_5,KO_15 | A,1,2,3,4,5,6", "a time, a dose or a replicate"),
        ("metabolite,WT_T1,WT_T2,KO_T1,KO_T2 | A,1,2,3,4", "a time, a treatment or a replicate"),
        ("metabolite,WT_0min,WT_0_5min,WT_1min | A,1,2,3", "two ways"),
        ("time,A | 0,1,5 | 5,2,5", "has values but no name"),
        ("name,p-value | A,0.01", "no column of values"),
        ("name,comparison,log2FC | A,WT vs KO,2", "may run backwards"),
        ("name,fold decrease | A,2", "sizes of falls"),
        ("name,WT,KO | A,1 (0.1),4 (0.2)", "is not a number"),
        ("time,clone,A | 0,1,1 | 5,1,2 | 10,1,2 | 0,2,1.3 | 5,2,2.4", "tells apart rows"),
        ("condition,stimulus,time,name,value | x,A,0,A,1 | x,B,5,A,2", "has the stimuli"),
        ("A,4 | B,0.3", "no header"),
        ("name,Fold change,Higher in | A,4,KO | B,2,WT", "seems to give the directions"),
        ("name,Fold change,Direction | A,4,1 | B,2,-1", "seems to give the directions"),
        ("name,Fold change,Result | A,4,Sig Up | B,2,Sig Down", "seems to give the directions"),
        ("name,FC (abs) | A,4 | B,2", "only the sizes"),
        ("name,log2FC,Label | A,2,WT-KO | B,-1,WT-KO", "may run backwards"),
        ("name,Ratio WT to KO | A,4", "may run backwards"),
        ("name,WTvsKO log2FC | A,4", "or the inverse"),
        ("name,FC | A,4 | Fold change = WT/KO,", "may run backwards"),
        ("name,Fold change (%) | A,300", "% change"),
        ("name,% change | A,3 | B,-0.5", "may be fractions"),
        ("name,fold | A,4.0** | B,0.5*", "is not a number"),
        ("name,WT,KO | A,10,12 | Values are log2-transformed,,", "may be logarithms"),
        ("log2 intensities for each sample | name,WT,KO | A,10,12", "may be logarithms"),
        ("time,name,value,scale | 0,A,10,log2 | 5,A,12,log2", "may be logarithms"),
        ("name,WT_1,WT_2,KO_1,KO_2,Xcorr | A,1,1,4,4,9", "may be no sample"),
        ("name,0min,30min,1h30min | A,1,2,3", "two ways"),
        ("name,WT,KO,,name,WT,KO | A,1,4,,C,3,3 | B,2,1,,D,5,6", "a second table"),
        ("Up,FC,Down,FC | pyruvate,2,malate,3 | citrate,4,fumarate,2", "a second table"),
        ("name,fold | Increased, | A,4 | Decreased, | B,2", "nothing falls"),
        ("name,WT,KO | A,1,4 | B,trace,2 | C,trace,1", "is not a number"),
        ("name,WT,FC | A,10,40 | B,200,100", "a fold change or a sample"),
        (",Glucose (mM),, | name,0,5,25 | A,1,2,3", "or a dose"),
        ("time,fraction,name,value | 0,cells,A,1 | 0,medium,A,9 | 5,cells,A,2 | 5,medium,A,30", "holds compartments"),
        ("name,strain,m/z,0 min,5 min | A,WT,87,1,2 | ,KO,87,1,4 | B,WT,91,3,2 | ,KO,91,3,1", "no name"),
        ("name,WT,KO | A,1.2 x 10^3,4.8 x 10^3 | B,200,100", "is not a number"),
        ("name,WT,KO | A,1.2 ± 0.1a,4.8 ± 0.3b", "is not a number"),
        ("name,glog WT,glog KO | A,10,12", "may be logarithms"),
    ],
)
def test_what_is_unclear_is_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_measurements(file(text))


@pytest.mark.parametrize(
    ("text", "hits"),
    [
        ("citric acid | fructose 1,6-bisphosphate", {"citric acid": 0, "fructose 1,6-bisphosphate": 0}),
        ("metabolite | pyruvate | PEP", {"pyruvate": 0, "PEP": 0}),
        ("pyruvate, citrate", {"pyruvate": 0, "citrate": 0}),
        ("metabolite,direction | pyruvate,up | PEP,down | ATP,ns", {"pyruvate": 1, "PEP": -1}),
        ("pyruvate up | citric acid down", {"pyruvate": 1, "citric acid": -1}),
        ("up,down | pyruvate,PEP | citrate,", {"pyruvate": 1, "PEP": -1, "citrate": 1}),
    ],
)
def test_lists_of_hits(file, text, hits):
    changes = as_changes(read_measurements(file(text)))
    assert (changes.kind, changes.column(0)) == ("hits", hits)


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("z-scores | metabolite,IEM_1,IEM_2,REF_1,REF_2 | A,3,-1,0.1,0.2", None),
        ("metabolite,IEM_1,IEM_2,REF_1,REF_2 | A,3,-1,0.1,0.2", "z"),
        ("sample,metabolite,zscore | IEM_1,A,3 | IEM_2,A,-1 | REF_1,A,0.1 | REF_2,A,0.2", None),
    ],
)
def test_the_z_scores_of_a_cohort_are_not_averaged(file, text, unit):
    changes = as_changes(read_measurements(file(text), unit=unit))
    assert (changes.kind, changes.values.tolist()) == ("z-scores", [[3, -1, 0.1, 0.2]])


@pytest.mark.parametrize("row", ["Line,A,A,B,B", "Line,A,B,A,B", ",A,,B,", "Line,1,1,2,2"])
def test_a_row_of_letters_is_no_row_of_replicates(file, values, row):
    found = values(file(f"Sample,s1,s2,s3,s4 | {row} | pyruvate,1,2,3,4"))
    assert len(found) > 1 and all(len(replicates) <= 2 for replicates in found.values())


@pytest.mark.parametrize(("factor", "low", "high"), [("Carbon source", "glucose", "acetate"), ("Temperature", 30, 37)])
def test_a_second_factor_is_not_averaged_over(file, values, factor, low, high):
    rows = [
        ["Sample", *"abcd"],
        ["Genotype", "WT", "WT", "KO", "KO"],
        [factor, *[low, high] * 2],
        ["pyruvate", *"1234"],
    ]
    expected = {f"WT / {low}": [1], f"WT / {high}": [2], f"KO / {low}": [3], f"KO / {high}": [4]}
    for table in (rows, zip(*rows, strict=True)):
        assert values(file(" | ".join(",".join(map(str, row)) for row in table))) == expected


@pytest.mark.parametrize(("header", "one", "other"), [("culture", "aerobic", "anoxic"), ("Description", "WT", "pgi")])
def test_words_that_describe_cultures_are_conditions(file, values, header, one, other):
    found = values(file(f"time,{header},pyruvate | 0,{one},1 | 5,{one},2 | 0,{other},1 | 5,{other},4"))
    assert found == {(one, 0): [1], (one, 5): [2], (other, 0): [1], (other, 5): [4]}


def test_labelled_replicates_are_kept_beside_a_name_that_repeats(file, values):
    path = file("time,pyruvate_rep1,pyruvate_rep2,pep,pep,A,B | 0,1,2,3,4,1,1 | 5,3,4,5,6,1,1")
    assert (values(path), values(path, "pep")) == ({0: [1, 2], 5: [3, 4]}, {0: [4], 5: [6]})


def test_a_mafs_numbered_samples_are_no_times(file, values):
    found = values(file("database_identifier\tmetabolite_identification\t1001\t1002 | CHEBI:32816\tpyruvate\t1\t2"))
    assert found == {"1001": [1], "1002": [2]}


@pytest.mark.parametrize(
    ("header", "stored", "style"),
    [
        ("% change", 3, "0%"),
        ("% change", 3, "+0.0%;-0.0%"),
        ("% change", 300, '0"%"'),
        ("% of control", 4, "0.00%"),
        ("KO/WT", 4, "0%"),
    ],
)
def test_a_workbooks_percentages_are_read_as_shown(tmp_path, values, header, stored, style):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet["B3"], sheet["C3"], sheet["B4"], sheet["C4"] = "metabolite", header, "pyruvate", stored
    sheet["C4"].number_format = style
    book.save(tmp_path / "book.xlsx")
    assert list(values(tmp_path / "book.xlsx").values()) == [[4]]


@pytest.mark.parametrize(
    "text", ["fold | A,Inf | B,0 | C,8", "log2FC | A,Inf | B,-Inf | C,3", "WT/KO | A,0 | B,Inf | C,0.125"]
)
def test_a_rise_from_nothing_and_a_fall_to_it_are_bounds(file, text):
    changes = as_changes(read_measurements(file(f"name,{text}")))
    assert np.exp(changes.values[:, 0]) == pytest.approx([16, 1 / 16, 8])
    assert changes.censored[:, 0].tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    "text",
    [
        "name,0 min,5 min | WT,, | pyruvate,1,2 | pep,3,3 | KO,, | pyruvate,1,4 | pep,3,2",
        "name, 0 min, 5 min | WT, ,  | pyruvate, 1, 2 | pep, 3, 3 | KO, ,  | pyruvate, 1, 4 | pep, 3, 2",
        "name,0 min,5 min | WT,, | pyruvate,1,2 | atp,, | pep,3,3 | KO,, | pyruvate,1,4 | atp,, | pep,3,2",
        "pyruvate | strain,0 min,5 min | WT,1,2 | KO,1,4",
        "time,pyruvate | min,mM | WT, | 0,1 | 5,2 | KO, | 0,1 | 5,4 | measured twice,",
        "WT,,,,KO,, | time,pyruvate,pep,,time,pyruvate,pep | 0,1,3,,0,1,3 | 5,2,3,,5,4,2",
        "pyruvate (mM) | time,WT,KO | 0,1,1 | 5,2,4 | pep (mM) | time,WT,KO | 0,3,3 | 5,3,2",
    ],
)
def test_blocks_under_titles_are_not_averaged(file, values, text):
    assert values(file(text)) == {("WT", 0): [1], ("WT", 5): [2], ("KO", 0): [1], ("KO", 5): [4]}


def test_numbers_beside_the_word_dose_are_no_times(file, values):
    assert values(file("Dose (uM),0,1,10 | pyruvate,1,2,3")) == {"0": [1], "1": [2], "10": [3]}


def test_a_unit_after_the_numbers_of_replicates_is_no_dose(file):
    read = read_measurements(file("name,WT_1_uM,WT_2_uM,KO_1_uM,KO_2_uM | A,1,2,3,4"))
    assert (read.conditions, read.series[0].unit) == (("WT", "KO"), "µM")


@pytest.mark.parametrize(
    ("header", "name", "conditions"),
    [("WT,KO", "glucose", ("WT", "KO")), ("pyruvate,pep", "pyruvate", ("glucose", "acetate"))],
)
def test_a_sheets_name_is_its_compound_only_if_the_table_names_none(tmp_path, header, name, conditions):
    book = openpyxl.Workbook()
    for title in ("glucose", "acetate"):
        list(map(book.create_sheet(title).append, [["time", *header.split(",")], [0, 1, 2], [5, 3, 4]]))
    book.save(tmp_path / "book.xlsx")
    read = read_measurements(tmp_path / "book.xlsx")
    assert (read.series[0].name, read.experiments) == (name, conditions)


def test_normalised_values_are_no_fold_changes(file):
    assert read_measurements(file("name,fed (normalized),starved (normalized) | A,1,2")).kind == "amounts"


def test_mwtab_with_a_loose_quote_and_no_row_of_factors(file, values):
    text = (
        '#METABOLOMICS WORKBENCH | PR:PROJECT_SUMMARY\t"A pulse | SUBJECT_SAMPLE_FACTORS\t-\tb\tGenotype:KO'
        " | SUBJECT_SAMPLE_FACTORS\t-\ta\tGenotype:WT | NMR_METABOLITE_DATA:UNITS\tlog2(peak area)"
        " | NMR_METABOLITE_DATA_START | Samples\ta\tb | pyruvate\t1\t3 | NMR_METABOLITE_DATA_END"
    )
    assert values(file(text)) == {"WT": [2], "KO": [8]}
    with pytest.raises(InputError, match="cut off"):
        read_measurements(file(text.rpartition(" | ")[0]))


def test_each_conditions_stimulus(file):
    read = read_measurements(file("condition,stimulus,time,metabolite,value | p 1,T,0,T,1 | p 1,T,5,T,2 | p 2,N,0,N,3"))
    assert (read.stimuli, read.experiments) == ({"p 1": "T", "p 2": "N"}, ("p 1", "p 2"))


def test_files_of_changes_are_conditions(file, values):
    files = [file("name,fold | pyruvate,4", "pgi.csv"), file("name,log2FC | pyruvate,-1", "zwf.csv")]
    assert values(files) == {"pgi": [4], "zwf": [0.5]}
    with pytest.raises(InputError, match=r"has times and .* has none"):
        read_measurements([files[0], file("time,A | 0,1")])


def test_metabolons_three_sheets(tmp_path, values):
    book = openpyxl.Workbook()
    sheets = {
        "Chemical Annotation": [
            ["CHEM_ID", "CHEMICAL_NAME", "HMDB"],
            [35, "pep", None],
            [823, "pyruvate", "HMDB0000243"],
        ],
        "Sample Meta Data": [["PARENT_SAMPLE_NAME", "GROUP_NUMBER", "GROUP_NAME"], ["X-2", 2, "KO"], ["X-1", 1, "WT"]],
        "Peak Area Data": [["PARENT_SAMPLE_NAME", 823, 35], ["X-1", 100, 7], ["X-2", 400, 8]],
        "Log Transformed Data": [["PARENT_SAMPLE_NAME", 823, 35], ["X-1", -0.7, 0], ["X-2", 0.7, 0]],
    }
    for name, rows in sheets.items():
        list(map(book.create_sheet(name).append, rows))
    book.save(tmp_path / "book.xlsx")
    assert values(tmp_path / "book.xlsx") == {"WT": [100], "KO": [400]}
    assert read_measurements(tmp_path / "book.xlsx").series[0].ids == ("HMDB0000243",)


@settings(max_examples=15, deadline=None)
@given(
    conditions=st.lists(
        st.sampled_from(["WT", "pgi", "high salt", "786-O", "drug B"]), min_size=2, max_size=3, unique=True
    ),
    times=st.sampled_from([[None], [0, 5], [0, 0.5, 30]]),
    replicates=st.integers(2, 3),
    mark=st.sampled_from("_ -"),
    seed=st.integers(0, 99),
)
def test_one_study_in_every_layout(conditions, times, replicates, mark, seed):
    cells = [
        (name, condition, time, n, mark.join([condition, *[f"{time}min"] * (time is not None), str(n)]))
        for name in ("pyruvate", "citrate")
        for condition in conditions
        for time in times
        for n in range(1, replicates + 1)
    ]
    long = pd.DataFrame(cells, columns=["metabolite", "condition", "time", "replicate", "sample"])
    long = long.assign(value=np.random.default_rng(seed).uniform(1, 2, len(long))).sample(frac=1, random_state=seed)
    expected = sorted(long[["metabolite", "condition", "time", "value"]].itertuples(index=False, name=None), key=str)
    long = long.dropna(axis=1)
    design = [column for column in ("condition", "time", "replicate") if column in long]
    by_name = long.pivot(index="metabolite", columns="sample", values="value").rename_axis(columns=None)
    by_design = long.pivot(index=design, columns="metabolite", values="value")
    layouts = (long, long.drop(columns=design), by_name, by_name.T.rename_axis(columns=None), by_design, by_design.T)
    for layout in layouts:
        found = [tuple(row.values()) for row in read_measurements(layout).rows()]
        assert sorted(found, key=lambda row: row[3]) == sorted(expected, key=lambda row: row[3])


@pytest.mark.parametrize(("separator", "mark", "gap"), [(",", ".", ""), ("\t", ".", "NA"), (";", ",", "")])
def test_a_wide_table_agrees_with_pandas(tmp_path, separator, mark, gap):
    numbers = np.random.default_rng(0).lognormal(size=(500, 60))
    numbers[numbers < 0.2] = np.nan
    table = pd.DataFrame(numbers, [f'm{n}, "{n}"' for n in range(500)], [f"{n} min" for n in range(60)])
    table.insert(30, "Blank", 0.5)
    text = table.rename_axis("name").to_csv(sep=separator, decimal=mark, na_rep=gap, lineterminator="\r\n")
    (tmp_path / "wide.csv").write_text(text + separator.join(["odd", "<LOD", *"1" * 60]) + "\n", newline="")
    *read, odd = read_measurements(tmp_path / "wide.csv").series
    assert [series.name for series in read] == list(table.index)
    assert all(np.array_equal(series.values, row[~np.isnan(row)]) for series, row in zip(read, numbers, strict=True))
    assert (odd.values.sum(), odd.below.sum(), odd.below[0]) == (59, 1, True)


@pytest.mark.parametrize(("cell", "cause"), [("true", "not a number"), ("[1]", "not a number"), ("1.400", "thousands")])
def test_a_cell_far_down_a_wide_table_is_read_as_in_a_small_one(file, cell, cause):
    rows = [["name", *(f"{n} min" for n in range(12))], *([f"m{n}", *["950"] * 12] for n in range(150))]
    rows[-1][5] = cell
    with pytest.raises(InputError, match=f"row 151.*{cause}"):
        read_measurements(file(" | ".join(map(";".join, rows))))


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("name,cold,RT,heat | pyruvate,1,2,3 | pep,4,5,6", "RT"),
        ("name,LB,M9,min | pyruvate,1,2,3 | pep,4,5,6", "min"),
        ("name,control,stress,recovery | pyruvate,1,2,3 | pep,4,5,6", "recovery"),
        ("name,WT,KO,used | pyruvate,1,2,1 | pep,4,5,0", None),
        ("name,m/z,RT,WT,KO | pyruvate,87,2,3,4 | pep,167,5,6,7", None),
        ("name,RT (min),WT,KO | pyruvate,2,3,4 | pep,5,6,7", None),
    ],
)
def test_a_column_that_may_be_a_sample_is_not_left_out_silently(file, text, doubted):
    notes = [note for note in read_measurements(file(text)).notes if "if it is a sample" in note]
    assert [note.split('"')[1] for note in notes] == ([doubted] if doubted else [])


@pytest.mark.parametrize(
    "text",
    [
        "sample,group,dilution,pyruvate,pep | a,WT,1,1,2 | b,KO,10,4,1",
        "group,Dil.,pyruvate,pep | WT,1:1,1,2 | KO,1:10,4,1",
        "name,Dilution factor,WT,KO | pyruvate,10,1,4 | pep,100,2,1",
        "name,WT,KO | dilution,1,10 | pyruvate,1,4 | pep,2,1",
        "Sample,,pyruvate Results,pep Results | Name,Dil.,Area,Area | WT,1,1,2 | KO,10,4,1",
        "Dilution,1,10 | name,WT,KO | pyruvate,1,4 | pep,2,1",
    ],
)
def test_a_dilution_is_no_metabolite_or_sample_and_is_said_not_to_be_applied(file, values, text):
    data = read_measurements(file(text))
    assert {series.name for series in data.series} == {"pyruvate", "pep"}
    assert values(file(text)) == {"WT": [1], "KO": [4]}
    assert any("dilution is not applied" in note for note in data.notes)


def test_rows_that_differ_only_in_dilution_are_refused(file):
    with pytest.raises(InputError, match='"dilution" is not applied'):
        read_measurements(file("time,dilution,pyruvate,pep | 0,1,1,2 | 5,1,2,3 | 0,10,.14,.25 | 5,10,.24,.35"))


@pytest.mark.parametrize(
    "text",
    [
        "no,name,0 min,5 min | ,WT,, | 1,pyruvate,1,2 | 2,pep,3,3 | ,KO,, | 1,pyruvate,1,4 | 2,pep,3,2",
        "time,pyruvate,pep | 0,1,3 | 5,2,3 | treated,, | 0,1,3 | 5,4,2",
        "time,pyruvate,pep,note | ,,,WT | 0,1,3, | 5,2,3, | ,,,KO | 0,1,3, | 5,4,2,",
        "name,0 min,5 min | on glucose,-,- | pyruvate,1,2 | pep,3,3 | on acetate,-,- | pyruvate,1,4 | pep,3,2",
    ],
)
def test_rows_under_a_title_are_not_taken_for_replicates_of_those_above_it(file, text):
    with pytest.raises(InputError, match="seems to head the rows below it"):
        read_measurements(file(text))


@pytest.mark.parametrize("between", ["atp,-,-", "Replicate 2,-,-"])
def test_a_row_with_no_values_may_stand_between_replicates(file, between):
    text = f"name,0 min,5 min | pyruvate,1,2 | pep,3,3 | {between} | pyruvate,1,3 | pep,3,2 | atp,-,-"
    assert len(read_measurements(file(text)).to_frame().dropna()) == 8


def test_a_remark_on_a_lost_sample_is_no_title(file):
    text = "time,pyruvate,pep,note | 0,1,3, | 5,2,3, | 10,,,lost | 0,1,3, | 5,3,2, | 10,2,2,"
    assert len(read_measurements(file(text)).to_frame().dropna()) == 10
