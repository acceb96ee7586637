"""Learn the default probabilities of encodings/kinetic.lp from the benchmark's pulses, and write them into it.

BDD-EM sees one case of each model family, with the hidden species revealed. It starts from flat priors.
"""

import re
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from experiments.training.pulse_cases import Record, read_cases
from symbio.abduction import prepare
from symbio.abduction.engine.learning import learn
from symbio.abduction.solver import compile_worlds
from symbio.encoding import Encoding, RuleFile
from symbio.files.bundled import ENCODINGS
from symbio.measurements import Measurements, Series
from symbio.progress import Deadline

RULES = ENCODINGS / "kinetic.lp"
LEARNED = re.compile(r"(?:^prior\([a-z_]+, \w+, \d+\)\..*\n)+", re.MULTILINE)
WEIGHT = 10_000
"""The defaults count as this many observations of each kind, against a user's own data."""


def measurements(case: Record, revealed: bool = False) -> Measurements:
    courses = case["measured"] | ({name: np.exp(row) for name, row in case["truth"].items()} if revealed else {})
    return Measurements(tuple(Series(name, np.array(case["times"]), np.array(row)) for name, row in courses.items()))


def compile_cases(cases: Iterable[Record], text: str) -> dict[str, Any]:
    """Return each family's first case, compiled with everything measured."""
    encoding, compiled = Encoding((RuleFile("kinetic.lp", LEARNED.sub("", text)),)), {}
    for case in cases:
        if case["family"] not in compiled:
            data = measurements(case, revealed=True)
            problem = prepare(case["pathway"], data, encoding=encoding, scale="relative", stimulus=case["stimulus"])
            worlds = compile_worlds(problem, Deadline())
            compiled[case["family"]] = worlds.program.groups, worlds.inference
    return compiled


def with_defaults(text: str, compiled: Iterable[Any]) -> str:
    parameters = learn(list(compiled), Deadline()).parameters
    lines = [
        " ".join(f"prior({kind}, {label}, {max(1, round(WEIGHT * p))})." for label, p in parameters[kind].items())
        for kind in sorted(parameters)
    ]
    return LEARNED.sub("\n".join(lines) + "\n", text)


if __name__ == "__main__":
    rules = RULES.read_text()
    learned = with_defaults(rules, compile_cases(read_cases(), rules).values())
    print(LEARNED.findall(learned)[0], end="")
    if "--write" in sys.argv:
        RULES.write_text(learned)
