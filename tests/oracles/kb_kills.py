"""Kill writers of a knowledge base at random moments, and race two of them."""

import os
import random
import shutil
import signal
import sys
import time
from collections import Counter

from symbio.knowledge import KnowledgeBase, storage

RULE = ':- conc("glucose",0,0).\n'


def contents(folder):
    """Return the state as readers see it, and the number of rounds."""
    return storage.Folder(folder).read()


def in_child(work):
    """Fork this process, which has everything loaded, so that a kill lands in the command and not in an import."""
    pid = os.fork()
    if pid == 0:
        try:
            work()
        finally:
            os._exit(sys.exc_info()[0] is not None)
    return pid


def commands(scratch):

    (scratch / "extra.lp").write_text(RULE)
    return {
        "init": lambda kb: kb.init("ecoli_glycolysis"),
        "add a measurement": lambda kb: kb.add(measured=["f6p=2@0"]),
        "add rules": lambda kb: kb.add(encoding=scratch / "extra.lp"),
        "replace rules": lambda kb: kb.add(encoding="kinetic", replace=True, measured=["pg3=1@1"]),
        "retract": lambda kb: kb.retract(guesses=True),
        "enhance": lambda kb: kb.enhance(),
        "undo": lambda kb: kb.undo(),
    }


def prepared(scratch, name, command):
    """Return a folder to start from, its state, and the state that the command leads to."""
    start, finished = scratch / f"before {name}", scratch / f"after {name}"
    start.mkdir()
    if name != "init":
        KnowledgeBase(start).init("ecoli_glycolysis")
        KnowledgeBase(start).enhance(min_probability=1 if name == "enhance" else None)
    if name == "undo":  # so that it has one file to remove and another to replace
        KnowledgeBase(start).add(encoding=scratch / "extra.lp")
    shutil.copytree(start, finished)
    command(KnowledgeBase(finished))
    assert contents(start) != contents(finished)
    return start, contents(start), contents(finished)


def verdict(folder, command, old, new):
    """Say which state a killed command left, and check that work can go on from it to the very same result."""
    found = contents(folder)
    if found not in (old, new):
        return "BROKEN"
    kb = KnowledgeBase(folder)
    command(kb) if found == old else kb.add()
    on_disk = {name: (folder / name).read_text() for name in new.files}
    tidy = not (folder / ".symbio" / "committed").exists() and contents(folder) == new
    return ("old" if found == old else "new") if tidy and on_disk == new.files else "BROKEN"


def killed(folder, command, delay, from_commit):
    """Run a command, and kill it some time after its start or after the start of its commit."""
    reading, writing = os.pipe()

    def work():
        commit = storage.Folder.commit

        def announced(*arguments):
            os.write(writing, b".")
            commit(*arguments)

        storage.Folder.commit = announced
        command(KnowledgeBase(folder))
        os.write(writing, b"!")

    pid = in_child(work)
    os.close(writing)
    if from_commit:
        os.read(reading, 1)
    started = time.perf_counter()
    if delay is None:
        while os.read(reading, 1) not in (b"!", b""):
            pass
    else:
        time.sleep(delay)
        os.kill(pid, signal.SIGKILL)
    seconds = time.perf_counter() - started
    os.waitpid(pid, 0)
    finished = delay is None or b"!" in os.read(reading, 2)
    os.close(reading)
    return seconds, finished


def kills(scratch, count, seed=0):
    """Half of the kills fall anywhere in a command, and half within its commit. One that comes too late is repeated."""
    draw, outcomes, trial = random.Random(seed), Counter(), scratch / "trial"
    cases = [(command, *prepared(scratch, name, command)) for name, command in commands(scratch).items()]
    spans = {}
    while outcomes.total() < count:
        index, from_commit = draw.randrange(len(cases)), outcomes.total() % 2 == 1
        command, start, old, new = cases[index]
        shutil.rmtree(trial, ignore_errors=True)
        shutil.copytree(start, trial)
        if (index, from_commit) not in spans:
            spans[index, from_commit] = killed(trial, command, None, from_commit)[0]
        elif killed(trial, command, draw.random() * spans[index, from_commit], from_commit)[1]:
            spans[index, from_commit] *= 0.8
        else:
            left = [name for name in ("staging", "committed") if (trial / ".symbio" / name).exists()]
            outcomes[verdict(trial, command, old, new), left[0] if left else "nothing"] += 1
    return outcomes


def race(folder, rounds):
    """Let two processes add a measurement in each of their rounds. Return whether every one of them arrived."""
    kb = KnowledgeBase(folder)
    kb.init("ecoli_glycolysis")
    work = {name: [f"{name}=1@{step}" for step in range(rounds)] for name in ("amp", "e4p")}
    pids = [in_child(lambda facts=facts: [kb.add(measured=[fact]) for fact in facts]) for facts in work.values()]
    failed = [os.waitpid(pid, 0)[1] for pid in pids]
    return not any(failed) and len(kb.status().facts) == 6 + 2 * rounds and kb.replay().reproduced
