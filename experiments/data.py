"""Where the benchmarks' cases and other people's files lie."""

import os
from pathlib import Path

CASES = Path(__file__).parent / "benchmarks" / "cases"
"""The simulated cases, which are the project's own."""
PUBLIC = Path(os.environ.get("SYMBIO_DATA") or Path(__file__).parents[1] / "public-data")
"""The files that manifest.tsv lists. `python -m experiments.download` fills this folder."""
