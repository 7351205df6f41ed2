"""Making sure that Ctrl-C, or being told to stop, unwinds the command cleanly."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _Interrupted(KeyboardInterrupt):
    """If a plain KeyboardInterrupt leaves an `exec`, Python exits by the signal, caught or not."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Within this, each signal to stop raises one `KeyboardInterrupt`, at a safe moment."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    usual = {
        number: signal.signal(number, _interrupt)
        for number in _STOPS
        if on_main_thread and signal.getsignal(number) is not signal.SIG_IGN
    }
    usual_hook, sys.unraisablehook = sys.unraisablehook, _dropped
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        for number, handler in usual.items():
            signal.signal(number, handler)


def _interrupt(number: int, frame: FrameType | None) -> None:
    # LLVM calls back into Python for cached code, and crashes if that is cut short.
    callers = (caller.f_code.co_name for caller, _ in traceback.walk_stack(frame))
    if not any(name.startswith("_raw_object_cache") for name in callers):
        raise _Interrupted
    _again_shortly(number)


def _dropped(lost: Any) -> None:
    """Python drops an exception that is raised in a finaliser or a callback."""
    if issubclass(lost.exc_type, KeyboardInterrupt):
        _again_shortly(signal.SIGINT)
    else:
        sys.__unraisablehook__(lost)


def _again_shortly(number: int) -> None:
    threading.Timer(0.05, signal.raise_signal, [number]).start()
