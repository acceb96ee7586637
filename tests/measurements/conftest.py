from collections import defaultdict

import pytest

from symbio.measurements import read_measurements


@pytest.fixture
def file(tmp_path):
    """Write a file whose lines are parted by " | "."""

    def write(text, name="data.csv"):
        path = tmp_path / name
        path.write_text(text.replace(" | ", "\n") + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def values():
    """Read a table, and return one name's values by condition, by time, or by both."""

    def read(source, name="pyruvate", **options):
        found = defaultdict(list)
        for row in read_measurements(source, **options).rows():
            place = row["condition"] if row["time"] is None else (row["condition"], row["time"])
            if row["name"] == name:
                found[row["time"] if row["time"] is not None and not row["condition"] else place].append(row["value"])
        return {place: sorted(float(f"{value:.4g}") for value in replicates) for place, replicates in found.items()}

    return read
