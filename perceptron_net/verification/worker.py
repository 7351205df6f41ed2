"""Running a large proof in a process of its own, which a timeout or a signal can end at once.

CaDiCaL holds the interpreter lock and cannot be interrupted, so a thread would not do.
`multiprocessing` would run the caller's script again, unless that guards its main code.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar, cast

from perceptron_net.errors import LimitError
from perceptron_net.memory import collector_paused
from perceptron_net.verification.deadline import Deadline

_Result = TypeVar("_Result")

# The worker imports from where this process does, and never from the current folder besides.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def run_in_worker(work: Callable[[Deadline], _Result], deadline: Deadline) -> _Result:
    """`work(deadline)`, which must pickle. Raises `OutOfTime` as soon as the deadline runs out."""
    deadline.check()
    messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    worker = subprocess.Popen(
        [sys.executable, "-c", _START, *sys.path],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
    )  # fmt: skip

    def converse() -> None:
        assert worker.stdin and worker.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError), worker:
            pickler = pickle.Pickler(worker.stdin)
            pickler.fast = True  # No table of the millions of objects that have been sent.
            pickler.dump(work)
            pickle.dump(deadline.left, worker.stdin)
            worker.stdin.flush()
            while True:
                messages.put(pickle.load(worker.stdout))
        messages.put(("error", LimitError("the proof was ended, most likely for lack of memory.")))

    try:
        Thread(target=converse, daemon=True).start()
        while True:
            try:
                kind, content = messages.get(timeout=0.05)
            except Empty:
                kind = "nothing"
            if kind == "result":
                return cast(_Result, content)
            if kind == "error":
                raise content
            if kind == "progress":
                deadline.progress(*content)
            deadline.check()
    finally:
        worker.kill()


@collector_paused()
def serve() -> None:
    """The worker's side."""

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    def end_with_caller() -> None:
        sys.stdin.buffer.read()
        os._exit(0)

    work, seconds = pickle.load(sys.stdin.buffer), pickle.load(sys.stdin.buffer)
    Thread(target=end_with_caller).start()
    try:
        send("result", work(Deadline.start(max(seconds, 0), lambda *done: send("progress", done))))
    except Exception as error:
        send("error", error)
