import pytest


@pytest.fixture
def file(tmp_path):
    """Write a file whose lines are parted by " | "."""

    def write(text, name="data.csv"):
        path = tmp_path / name
        path.write_text(text.replace(" | ", "\n") + "\n", encoding="utf-8")
        return path

    return write
