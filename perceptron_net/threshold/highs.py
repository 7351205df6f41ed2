"""Using HiGHS from any thread, and beside its other users in the same process."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Any, TypeVar

import numpy as np

from perceptron_net.numeric.signs import Array

_Result = TypeVar("_Result")


def with_program(job: Callable[[Any, Event], _Result], **options: object) -> _Result:
    """Call `job` with an empty program, and an event that tells it to give up after Ctrl-C.

    HiGHS fixes its number of workers for each thread that calls it, and fails a later solve that
    asks for another number. So the job gets a thread of its own.
    """
    import highspy

    program, interrupted = highspy.Highs(), Event()
    for name, value in {"output_flag": False, "threads": 1, **options}.items():
        program.setOptionValue(name, value)
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(job, program, interrupted)
            while not future.done():
                wait([future], 0.1)  # On Windows, an endless wait would not see Ctrl-C.
            return future.result()
        finally:
            interrupted.set()


def add_rows(program: Any, terms: Array, least: Array, most: Array) -> None:
    """Require `least <= terms @ variables <= most`."""
    rows, columns = np.nonzero(terms)
    starts = np.searchsorted(rows, np.arange(len(terms)))
    program.addRows(len(terms), least, most, len(rows), starts, columns, terms[rows, columns])
