"""Sends a batch's work to a Dask cluster. Its workers need symbio installed, and no access to the files."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import starmap
from typing import Any, TypeVar

from symbio.errors import InputError, LimitError, import_extra

T = TypeVar("T")
_CONNECT_SECONDS = 10
_WAIT_FOR_A_WORKER_SECONDS = 600


@contextmanager
def connect(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    """Yield a function that makes a call on the cluster and waits for it, and how many calls to keep under way."""
    distributed = import_extra("distributed", "cluster")
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        distributed.comm.resolve_address(address)  # a client that fails on its address takes long to go away
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Start one with: dask scheduler") from None

    def call(function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return client.submit(function, *arguments, pure=False).result()
        except (OSError, CancelledError, ImportError, distributed.KilledWorker) as error:
            cause = f"{type(error).__name__}: {error}"
            raise LimitError(f"The cluster at {address} failed ({cause}). Run again to resume.") from None

    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER_SECONDS)
        except TimeoutError:
            raise LimitError(f"The scheduler at {address} has no workers. Run: dask worker {address}") from None
        # Well above the present size, since workers may still be joining.
        yield call, max(64, 2 * sum(client.nthreads().values()))


def each(function: Callable[..., T], jobs: Iterable[tuple[Any, ...]], scheduler: str | None = None) -> Iterator[T]:
    """Yield the result for each tuple of arguments, in order: from the cluster, or with no scheduler from here."""
    if scheduler is None:
        yield from starmap(function, jobs)
        return
    with connect(scheduler) as (call, width), ThreadPoolExecutor(width) as threads:
        yield from threads.map(lambda job: call(function, *job), jobs)
