"""Set Table 1 of Bove et al. 2020 beside the simulated values: under the reading that gives it, and by its text."""

from symbio.cli.output import print_table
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


def main():
    upwards, both_ways = simulated((1.0, 1.2)), simulated((0.8, 1.2))
    rows = ([*pair, value, upwards[pair], both_ways[pair]] for pair, value in TABLE_1.items())
    print_table(["input", "output", "Table 1", "0 to +20%", "-20% to +20%"], rows)
    for name, values in (("0 to +20%", upwards), ("-20% to +20%", both_ways)):
        errors = [abs(values[pair] - value) for pair, value in TABLE_1.items()]
        print(f"{name}: {sum(e < 0.015 for e in errors)} of {len(errors)} within 0.015; worst {max(errors):.3f}")


if __name__ == "__main__":
    main()
