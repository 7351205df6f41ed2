"""Timing two ways of doing one job, in turn, and checking that they agree."""

import operator
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

PNET = [sys.executable, "-m", "perceptron_net"]

Row = dict[str, object]
"""A line of a table, by heading. A benchmark yields these, or `Result`s."""


@dataclass(frozen=True)
class Setting:
    """What every benchmark is given: public files, a scratch folder and this run's fresh seed."""

    corpus: Path
    scratch: Path
    seed: int
    builds: Path


@dataclass(frozen=True)
class Result:
    """Median seconds for each side. `speedup` is the peer's time over ours."""

    job: str
    peer: str
    ours: float
    theirs: float
    speedup: float

    def row(self) -> Row:
        return {
            "Job": self.job,
            "Against": self.peer,
            "Ours": seconds(self.ours),
            "Theirs": seconds(self.theirs),
            "Result": _ratio(self.speedup),
        }

    def per(self, ours: float, theirs: float) -> "Result":
        """The result for one job, where each side was given that many jobs' worth of work."""
        speedup = self.speedup * ours / theirs
        return replace(self, ours=self.ours / ours, theirs=self.theirs / theirs, speedup=speedup)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _ratio(speedup: float) -> str:
    return f"{_figure(speedup)}× as fast" if speedup >= 1 else f"{_figure(1 / speedup)}× the time"


def seconds(value: float) -> str:
    scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{_figure(value * scale)} {unit}"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def race(
    job: str,
    peer: str,
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    *,
    agree: Callable[[Any, Any], bool] | None = operator.eq,
    rounds: int = 5,
) -> Result:
    """Alternate the two sides and take the median ratio. `agree` is None if there is no answer."""
    pairs = []
    for _ in range(rounds):
        (mine, answer), (other, expected) = timed(ours), timed(theirs)
        if agree and not agree(answer, expected):
            raise SystemExit(f"{job}: our answer differs from that of {peer}")
        pairs.append((mine, other))
    mine, other = map(statistics.median, zip(*pairs, strict=True))
    return Result(job, peer, mine, other, statistics.median(b / a for a, b in pairs))


def overall(job: str, results: list[Result]) -> Result:
    """The geometric mean of several results against one peer."""
    figures = zip(*((r.ours, r.theirs, r.speedup) for r in results), strict=True)
    ours, theirs, speedup = map(statistics.geometric_mean, figures)
    return Result(job, results[0].peer, ours, theirs, speedup)


def output_of(*words: object, **options: Any) -> str:
    """Run a program to its end and return what it printed."""
    command = list(map(str, words))
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def peak_memory(*words: object) -> str:
    """The most memory that a program holds, measured by a parent too small to add to it."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(output_of(sys.executable, "-c", script, *words))
    return f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f} MB"


def abc(script: str, **options: Any) -> str:
    return output_of(shutil.which("berkeley-abc") or "abc", "-c", script, **options)
