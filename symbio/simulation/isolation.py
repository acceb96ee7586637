"""Runs a function in a child process, which may hang or crash without harm to the caller.

A child is a fresh interpreter, which is safe beside threads, in notebooks and inside Dask workers. Where it is safe
to, the caller forks instead, and the child has little left to import. Idle children are kept for the next call.
Their limit counts processor time, so that a busy machine gives the same answers.
"""

from __future__ import annotations

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from symbio.errors import InputError, SymbioError
from symbio.progress import Progress

T = TypeVar("T")
TIME_LIMIT = 120.0
KILLED = "the simulator was killed from outside, perhaps for lack of memory"
NO_SIMULATOR = "libRoadRunner is not installed (it has no build for Linux on ARM)"
_WALL_TIME_PER_PROCESSOR_TIME = 30
_MOST_BYTES_TO_FORK = 250e6


class UndeterminedError(SymbioError):
    """A simulation gave no verdict. The message is the reason."""


class OutOfTimeError(UndeterminedError):
    """A longer time limit may give a verdict."""


class KilledError(UndeterminedError):
    """Something outside ended the child, so the model may not be at fault."""


class _Fork:
    """A copy of this process that serves it. It has what `_Child` uses of a `Popen`."""

    def __init__(self) -> None:
        (requests, asking), (hearing, replies), (holding, lifeline) = os.pipe(), os.pipe(), os.pipe()
        self.returncode: int | None = None
        self.pid = os.fork()
        if not self.pid:
            try:
                gc.freeze()  # the parent's objects are not the child's to clean up
                for number in signal.valid_signals():
                    if number == signal.SIGPROF or callable(signal.getsignal(number)):
                        signal.signal(number, signal.SIG_DFL)
                for place, stream in enumerate((requests, replies, lifeline)):
                    os.dup2(stream, place)
                # The parent's files lead nowhere. Were they closed, a log could write to what took its number.
                nowhere = os.open(os.devnull, os.O_RDWR)
                for stream in set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2}:
                    os.dup2(nowhere, stream)
                serve()
            finally:
                os._exit(1)
        for stream in (requests, replies, lifeline):
            os.close(stream)
        self.stdin, self.stdout, self.stderr = map(os.fdopen, (asking, hearing, holding), ("wb", "rb", "rb"))

    def poll(self, options: int = getattr(os, "WNOHANG", 0)) -> int | None:
        if self.returncode is None:
            with suppress(ChildProcessError):  # the program ignores SIGCHLD, so the status is lost
                ended, status = os.waitpid(self.pid, options)
                self.returncode = os.waitstatus_to_exitcode(status) if ended else None
                return self.returncode
            self.returncode = 0
        return self.returncode

    def wait(self) -> int:
        return self.poll(0) or 0

    def kill(self) -> None:
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def _may_fork() -> bool:
    """Not beside another thread, even a library's, nor with libRoadRunner as the caller may have set it up.

    Nor in a large process, as an idle child holds on to all the memory that its parent had.
    """
    if sys.platform != "linux" or "roadrunner" in sys.modules or not os.path.isdir(threads := "/proc/self/task"):
        return False
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return len(os.listdir(threads)) == 1 and pages * os.sysconf("SC_PAGESIZE") < _MOST_BYTES_TO_FORK


def _fresh_interpreter() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))} | _ONE_THREAD | _QUIET,
    )


class _Child:
    def __init__(self) -> None:
        self.process = process = _Fork() if _may_fork() else _fresh_interpreter()
        assert process.stdin and process.stdout and process.stderr
        self.requests, self.replies, self.lifeline = process.stdin, process.stdout, process.stderr

    def ask(self, request: object, progress: Progress | None) -> tuple[str, Any]:
        pickle.dump(request, self.requests)
        self.requests.flush()
        while (reply := pickle.load(self.replies))[0] == "progress":
            if progress:
                progress(*reply[1])
        return reply

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.replies.close()
        self.lifeline.close()
        with suppress(BrokenPipeError):
            self.requests.close()


_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_QUIET = {"PYTHONVERBOSE": "", "PYTHONPROFILEIMPORTTIME": ""}  # they would fill the pipe that nobody reads
_idle: deque[_Child] = deque()
_busy: set[_Child] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
    os.register_at_fork(after_in_child=_busy.clear)


def isolated(function: Callable[..., T], *arguments: Any, time_limit: float, progress: Progress | None = None) -> T:
    """Return `function(*arguments)`, or raise what it raised. With `progress`, the function gets one by that name."""
    check_time_limit(time_limit)
    child = _take_child()
    _busy.add(child)
    started = time.monotonic()
    try:
        outcome, value = child.ask((function, arguments, time_limit, progress is not None), progress)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        status = child.process.wait()
        child.end()
        raise _cause_of_death(status, time_limit, time.monotonic() - started) from None
    except BaseException:
        child.end()
        raise
    finally:
        _busy.discard(child)
    _idle.append(child)
    if outcome == "error":
        raise value
    return value


def each_row(function: Callable[[str], T], keys: Sequence[str], progress: Progress | None) -> dict[str, T | str]:
    """Return what a function gives for each key, or else the reason why that is undetermined."""
    rows: dict[str, T | str] = {}
    for done, key in enumerate(keys, 1):
        try:
            rows[key] = function(key)
        except UndeterminedError as error:
            rows[key] = str(error)
        if progress:
            progress(done, len(keys))
    return rows


def fork_ahead(count: int) -> None:
    """Have that many children ready, as none can be forked once threads have started."""
    while len(_idle) < count and _may_fork():
        _idle.append(_Child())


def require_simulator() -> None:
    if not find_spec("roadrunner"):
        raise InputError(f"This needs simulation, and {NO_SIMULATOR}.")


def check_time_limit(seconds: float) -> None:
    if not 0 < seconds <= 1e7:
        raise InputError(f"`time_limit=` is {seconds:g} s. It must be above 0 and at most 1e7.")


@atexit.register
def end_children() -> None:
    """End every child. Calls that wait for one raise `KilledError`."""
    for child in list(_busy):
        child.process.kill()
    while _idle:
        _idle.pop().end()


def _take_child() -> _Child:
    with suppress(IndexError):
        while (child := _idle.pop()).process.poll() is not None:
            child.end()
        return child
    return _Child()


def _cause_of_death(status: int, time_limit: float, elapsed: float) -> UndeterminedError:
    if (status == 1 and elapsed >= time_limit) or -status == getattr(signal, "SIGPROF", None):
        return OutOfTimeError(f"the time limit of {time_limit:g} s was reached")
    if -status in (signal.SIGTERM, getattr(signal, "SIGKILL", None)):
        return KilledError(KILLED)
    cause = signal.strsignal(-status) if status < 0 else f"status {status}"
    return UndeterminedError(f"the simulator crashed ({cause})")


def _set_alarm(seconds: float) -> None:
    """End this process after that much processor time, even inside C code. Zero turns the alarm off."""
    counts_processor_time = hasattr(signal, "setitimer")
    if counts_processor_time:
        signal.setitimer(signal.ITIMER_PROF, seconds)
    if seconds:
        wall = seconds * (_WALL_TIME_PER_PROCESSOR_TIME if counts_processor_time else 1)
        faulthandler.dump_traceback_later(wall, file=2, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _end_with_parent() -> None:
    """Standard error is a pipe that the parent never reads. When that closes, SIGIO ends this process, even in C."""
    if sys.platform == "linux":
        import fcntl

        lifeline = os.dup(2)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def serve() -> None:
    """Answer the parent's requests until it goes away."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    gc.set_threshold(50_000)  # an XML tree is thousands of objects with no cycle among them
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    _end_with_parent()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # libRoadRunner and CVODE print from C
    os.dup2(2, 1)

    def reply(outcome: str, value: object) -> None:
        replies.write(pickle.dumps((outcome, value)))
        replies.flush()

    while requests.peek(1):
        try:
            function, arguments, time_limit, reports = pickle.load(requests)
            _set_alarm(time_limit)
            keywords = {"progress": lambda *count: reply("progress", count)} if reports else {}
            outcome = "value", function(*arguments, **keywords)
        except SymbioError as error:
            outcome = "error", error
        except Exception as error:
            outcome = "error", UndeterminedError(f"the simulator failed ({type(error).__name__}: {error})")
        _set_alarm(0)
        reply(*outcome)
