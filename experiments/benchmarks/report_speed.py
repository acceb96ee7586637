"""Times `symbio report`, and `abduce` with and without its page, on the simulated pulse nearest to 50 species."""

import gzip
import json
import tempfile
from pathlib import Path

from experiments.benchmarks.score import facts
from experiments.data import CASES
from experiments.tables import print_table
from experiments.timing import SYMBIO, run_process
from symbio.files.writing import write_csv


def main():
    with gzip.open(CASES / "pulse.jsonl.gz") as lines:
        case = min(map(json.loads, lines), key=lambda case: abs(len(case["pathway"]["species"]) - 50))
    with tempfile.TemporaryDirectory() as folder:
        pathway, data, page = (Path(folder, name) for name in ("pathway.lp", "data.csv", "page.html"))
        pathway.write_text(facts(case["pathway"]))
        columns = {"time": case["times"], **case["measured"]}
        write_csv([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], data)
        given = ("--pathway", pathway, "--data", data, "--scale", "relative", "--stimulus", case["stimulus"])
        runs = {"abduce": ["abduce"], "abduce --report": ["abduce", "--report", page], "report": ["report", "-o", page]}
        seconds = {
            name: min(run_process(SYMBIO, *words, *given).seconds for _ in range(2)) for name, words in runs.items()
        }
    print_table(
        ("command", "seconds", "ratio to abduce"), [(name, s, s / seconds["abduce"]) for name, s in seconds.items()]
    )


if __name__ == "__main__":
    main()
