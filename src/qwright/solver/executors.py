"""Independent pieces of work, on local processes or on a Dask cluster."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from qwright.errors import InputError, QwrightError

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Value = TypeVar("Value")

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Finished(Generic[Value]):
    """How the item at `index` ended: with a value, or with an error."""

    index: int
    value: Value | None = None
    error: BaseException | None = None


def run_each(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Iterator[Finished[Value]]:
    """Call `function` on every item in other processes, and yield the results as they finish.

    The work goes to the Dask scheduler at that address, or else to `workers` local processes (one
    a core by default). Dask repeats the work of a worker that it loses, so `function` must be safe
    to run twice. Closing the iterator abandons what is left.
    """
    calls = [partial(function, item) for item in items]
    return _on_dask(calls, scheduler) if scheduler else _on_processes(calls, workers)


def _on_processes(calls: list[partial[Value]], workers: int | None) -> Iterator[Finished[Value]]:
    # Unlike multiprocessing's spawn, loky does not run the user's script again in each worker.
    import loky

    cores = loky.cpu_count()
    workers = min(workers or cores, len(calls))
    waiting = enumerate(calls)
    running: dict[Any, tuple[int, Any]] = {}
    with ExitStack() as pools:

        def new_pool() -> Any:
            # A pool for each worker, because one death fails everything that its pool holds.
            threads = str(max(1, cores // workers))
            pool = loky.ProcessPoolExecutor(1, env={"OMP_NUM_THREADS": threads})
            pools.callback(pool.shutdown, kill_workers=True)
            return pool

        for index, call in itertools.islice(waiting, workers):
            pool = new_pool()
            running[pool.submit(call)] = index, pool
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, pool = running.pop(future)
                if following := next(waiting, None):
                    if isinstance(future.exception(), loky.BrokenProcessPool):
                        pool = new_pool()
                    running[pool.submit(following[1])] = following[0], pool
                yield _finished(index, future)


def _on_dask(calls: list[partial[Value]], scheduler: str) -> Iterator[Finished[Value]]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: install qwright[dask]") from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            log.info("waiting for a worker to join the scheduler at %s", scheduler)
        indices = {client.submit(call, pure=False): index for index, call in enumerate(calls)}
        for future in distributed.as_completed(indices, loop=client.loop):
            if future.cancelled():
                raise QwrightError(f"lost the Dask scheduler at {scheduler}")
            yield _finished(indices[future], future)


def _finished(index: int, future: Any) -> Finished[Any]:
    try:
        return Finished(index, future.result())
    except Exception as error:
        return Finished(index, error=error)
