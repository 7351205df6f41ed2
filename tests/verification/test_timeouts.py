import os
import signal
import subprocess
import sys
import time
from fractions import Fraction

import pytest

import perceptron_net as pn
from perceptron_net import limits
from perceptron_net.errors import LimitError
from perceptron_net.verification import search
from perceptron_net.verification.deadline import Deadline, OutOfTime
from perceptron_net.verification.worker import run_in_worker
from tests.verification.test_equivalence import multiplier

SLACK = 3  # Seconds, for a busy machine.


def prime_weights(bias):
    """One unit whose weights, as whole numbers, have about 11,000 bits each."""
    primes = [n for n in range(2, 7920) if all(n % d for d in range(2, int(n**0.5) + 1))]
    return pn.from_layers([[[Fraction(1, p) for p in primes]]], [[bias]])


def test_the_timeout_covers_lowering():
    a, b = prime_weights(-1), prime_weights(-2)
    started = time.monotonic()
    assert pn.solve(a, {a.output_names[0]: 1}, timeout=0.2).method == "timeout"
    assert pn.equivalent(a, b, timeout=0.2).method == "timeout"
    assert time.monotonic() - started < 0.4 + SLACK


def test_lowering_stops_at_its_limit_of_memory(monkeypatch):
    monkeypatch.setattr(limits, "PROOF_CELLS", 1000)
    with pytest.raises(LimitError, match="cells in a proof"):
        pn.equivalent(pn.make("majority", 999), pn.make("at-least", 999, at_least=3))


def deaf(deadline):
    """Like a long call of CaDiCaL, this never looks at the deadline."""
    deadline.progress(os.getpid(), 0)
    time.sleep(60)


def dying(deadline):
    os._exit(1)


def test_a_worker_is_ended_on_time():
    started = time.monotonic()
    with pytest.raises(OutOfTime):
        run_in_worker(deaf, Deadline.start(0.3, lambda *_: None))
    assert time.monotonic() - started < 0.3 + SLACK


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_ends_the_worker():
    workers = []

    def interrupt(process, _):
        workers.append(process)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        run_in_worker(deaf, Deadline.start(None, interrupt))
    with pytest.raises(ProcessLookupError):
        for _ in range(100 * SLACK):
            os.kill(workers[0], 0)
            time.sleep(0.01)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(LimitError, match="memory"):
        run_in_worker(dying, Deadline.start(None, lambda *_: None))


def test_a_worker_gives_the_same_answer_and_imports_nothing_from_the_current_folder(
    monkeypatch, tmp_path
):
    circuit, wanted = multiplier(16), {"product": 251 * 241}
    here = pn.solve(circuit, wanted)
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    monkeypatch.setattr(search, "_CELLS_IN_THIS_PROCESS", 0)
    started = []
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, run=subprocess.Popen, **k: started.append(a) or run(*a, **k)
    )
    assert pn.solve(circuit, wanted) == here and here.solvable and started
