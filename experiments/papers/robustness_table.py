"""Set Table 1 of Bove et al. 2020 beside the simulated values: under the reading that gives it, and by its text."""

from experiments.tables import print_table
from tests.oracles.bove_table import TABLE_1, simulated


def main():
    upwards, both_ways = simulated((1.0, 1.2)), simulated((0.8, 1.2))
    rows = ([*pair, value, upwards[pair], both_ways[pair]] for pair, value in TABLE_1.items())
    print_table(["input", "output", "Table 1", "0 to +20%", "-20% to +20%"], rows)
    for name, values in (("0 to +20%", upwards), ("-20% to +20%", both_ways)):
        errors = [abs(values[pair] - value) for pair, value in TABLE_1.items()]
        print(f"{name}: {sum(e < 0.015 for e in errors)} of {len(errors)} within 0.015; worst {max(errors):.3f}")


if __name__ == "__main__":
    main()
