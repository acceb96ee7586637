"""Table 1 of Bove et al. 2020, and the same pairs by simulation."""

from symbio.pathway import load
from symbio.simulation import robustness_values

COLUMNS = ("A", "B", "CD", "EF", "GH")
PUBLISHED = {
    "A": (1.0, 0.73, 0.99, 1.0, 1.0),
    "B": (1.0, 0.73, 0.99, 1.0, 1.0),
    "C": (1.0, 1.0, 0.0, 0.99, 0.99),
    "D": (1.0, 1.0, 0.0, 0.99, 0.99),
    "G": (1.0, 1.0, 1.0, 1.0, 0.5),
}
TABLE_1 = {
    (key, output): value
    for key, row in PUBLISHED.items()
    for outputs, value in zip(COLUMNS, row, strict=True)
    for output in outputs
}


def simulated(span):
    pairs = robustness_values(load("bove_example"), inputs=PUBLISHED, span=span).pairs
    return {(pair.input, pair.output): pair.r for pair in pairs}
