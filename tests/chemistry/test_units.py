import pytest

from symbio.chemistry.units import canonical, conversion, kind, seconds, split_unit


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("mmol/L", "mM", 1),
        ("MMOL/L", "mM", 1),
        ("µM", "mM", 1e-3),
        ("μM", "uM", 1),
        ("umol l-1", "mM", 1e-3),
        ("mmol·L⁻¹", "M", 1e-3),
        ("nmol/mL", "µM", 1),
        ("micromolar", "nM", 1e3),
        ("mole per litre", "mM", 1e3),
        ("mmol/dL", "mM", 10),
        ("mg/mL", "g/L", 1),
        ("nmol/mg CDW", "umol_per_gDW", 1),
        ("%", "fold change", 0.01),
        ("g/L", "mM", None),
        ("µmol/gDW", "mM", None),
        ("µmol/gDW", "µmol/gFW", None),
        ("mmol", "mM", None),
        ("furlongs", "mM", None),
        (None, "mM", None),
    ],
)
def test_conversion(source, target, factor):
    assert conversion(source, target) == (factor and pytest.approx(factor))


def test_kinds_and_spellings():
    units = ["mM", "g/l", "nmol", "umol/g DW", "pmol/10^6 cells", "a.u.", "Peak area", "fold", "log2 FC", "mmol/gDW/h"]
    assert list(map(kind, units)) == [
        *("concentration", "mass concentration", "amount", "per biomass", "per biomass"),
        *("signal", "signal", "relative", "log", "unknown"),
    ]
    assert [canonical(unit) for unit in ("umol/l", "umol_per_gDW", "odd")] == ["µM", "µmol/gDW", "odd"]
    assert [seconds(unit) for unit in ("Minutes", "hr", "mM")] == [60, 3600, None]


@pytest.mark.parametrize("header", ["G6P (µM)", "G6P[uM]", "G6P_uM", "G6P / µmol/L", "G6P in uM", "G6P\n(umol L-1)"])
def test_a_unit_is_taken_off_a_header(header):
    assert split_unit(header) == ("G6P", "µM")


@pytest.mark.parametrize("name", ["atp[m]", "atp_m", "X_M", "GAP_nm", "NAD(P)H", "Glucose (ext)", "[G6P]", "2/3PG"])
def test_names_that_only_look_like_units_stay_whole(name):
    assert split_unit(name) == (name, None)
