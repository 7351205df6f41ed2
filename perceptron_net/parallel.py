"""Running independent pieces of work on threads, or on any `concurrent.futures` executor."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import TypeVar

from perceptron_net.errors import OptionError

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")

_QUEUED_ON_AN_EXECUTOR = 512
_RETRIES_ON_AN_EXECUTOR = 2


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(
    work: Callable[[_Piece], _Result],
    pieces: Iterable[_Piece],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    abandon: Callable[[], None] = lambda: None,
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[_Result]:
    """`work(piece)` for each piece, in order: on `executor`, or else on `jobs` threads.

    Only a few pieces are queued at a time, so memory stays flat and Ctrl-C is prompt. Where
    pieces are long, `abandon` should tell the running ones that nobody is waiting any more.
    `waiting` is called while a result is awaited, and may raise to give up.
    """
    if jobs is not None and jobs < 1:
        raise OptionError(f"jobs must be 1 or more, not {jobs}.")
    threads = min(jobs or cores(), 4 * cores())
    if executor is None and threads == 1:
        yield from map(work, pieces)
        return
    most = 4 * threads if executor is None else _QUEUED_ON_AN_EXECUTOR
    queued: deque[tuple[_Piece, Future[_Result]]] = deque()
    with ExitStack() as stack:
        pool = executor or stack.enter_context(ThreadPoolExecutor(threads))

        def oldest() -> _Result:
            piece, future = queued[0]
            while not wait([future], 0.1).done:
                waiting()
            queued.popleft()
            # Dask's executor can fail a finished piece if its worker stops at the wrong moment.
            # A fault in the work itself comes back each time, and is then raised.
            for _ in range(0 if executor is None else _RETRIES_ON_AN_EXECUTOR):
                if future.exception() is not None:
                    future = pool.submit(work, piece)
            return future.result()

        try:
            for piece in pieces:
                queued.append((piece, pool.submit(work, piece)))
                if len(queued) >= most:
                    yield oldest()
            while queued:
                yield oldest()
        finally:
            abandon()
            for _, future in queued:
                future.cancel()


def ranges(total: int, size: int) -> Iterator[range]:
    """0 to `total` in consecutive ranges of `size`."""
    return (range(start, min(start + size, total)) for start in range(0, total, size))
