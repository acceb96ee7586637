"""What round 100 of a knowledge base costs beside round 1: python -m experiments.benchmarks.kb_rounds

A round here is a day's work: add a measured value, then enhance. Each is timed on copies of the folder, in processor
time and in one warm process, so that no start-up cost hides any growth.
"""

import random
import shutil
import tempfile
from pathlib import Path

from experiments.timing import cpu_seconds
from symbio.knowledge import KnowledgeBase, Settings
from symbio.measurements import read_measurements

ROUNDS, REPEATS = 100, 5
_LEVELS = ("pg3", "dhap", "pep", "glucose")


def on_levels(kb, number, scratch):
    """Measure a species again, at another level than before."""
    kb.add(measured=[f"{_LEVELS[number % 4]}={number // 4 % 3}@0"], replace=True)
    kb.enhance()


def on_time_courses(kb, number, scratch):
    """Add a replicate of a time course, so that the data grow with every round."""
    draw, table = random.Random(number), scratch / f"run{number}.csv"
    values = {0: 0.167, 1: 0.2, 5: 0.18, 15: 0.29, 30: 0.35, 60: 0.35}
    table.write_text("time (s),dhap (mM)\n" + "".join(f"{t},{v * draw.gauss(1, 0.1):.4f}\n" for t, v in values.items()))
    kb.add(data=read_measurements(table))
    kb.enhance()


def timed(folder, work, number, scratch):
    best = float("inf")
    for _ in range(REPEATS):
        copy = shutil.copytree(folder, scratch / "copy")
        best = min(best, cpu_seconds(lambda copy=copy: work(KnowledgeBase(copy), number, scratch))[0])
        shutil.rmtree(copy)
    return best


def main():
    pulse = {"data": read_measurements("ecoli_glycolysis/pulse.csv"), "settings": Settings(stimulus="glucose")}
    for name, work, start in (("levels, published rules", on_levels, {}), ("pulse, kinetic", on_time_courses, pulse)):
        with tempfile.TemporaryDirectory() as temporary:
            scratch = Path(temporary)
            kb = KnowledgeBase(scratch / "kb")
            kb.init("ecoli_glycolysis", **start)
            first = shutil.copytree(kb.path, scratch / "first")
            for number in range(1, ROUNDS):
                work(kb, number, scratch)
            early, late = timed(first, work, 1, scratch), timed(kb.path, work, ROUNDS, scratch)
            size = sum(path.stat().st_size for path in kb.path.rglob("*") if path.is_file())
            times = f"round 1 {early * 1000:.0f} ms, round {ROUNDS} {late * 1000:.0f} ms, ratio {late / early:.2f}"
            print(f"{name}: {times}; {len(kb.log().entries)} journal entries, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
