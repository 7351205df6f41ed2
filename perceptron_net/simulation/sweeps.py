"""Counting how often each output is high, over every input or over random ones."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from perceptron_net import limits
from perceptron_net.circuit.holding import with_inputs_held
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import option
from perceptron_net.logic.lowering import require_bits
from perceptron_net.numeric.options import whole_option
from perceptron_net.parallel import ranges, run_all
from perceptron_net.progress import Progress, silent
from perceptron_net.simulation.engines import (
    Engine,
    costs,
    plain_program,
    quickest,
    takes_threads,
    unrolled_program,
)
from perceptron_net.simulation.evaluation import piece_rows, prepare, run_bits
from perceptron_net.simulation.listing import Patterns, every_row, random_rows
from perceptron_net.simulation.program import Program

# Seconds of work in a range: short on threads, for Ctrl-C, and longer where it must travel.
_LOCAL_RANGE, _REMOTE_RANGE = 0.02, 0.5


@dataclass(frozen=True)
class Count:
    """In how many of `rows` each output bit was high."""

    rows: int
    ones: dict[str, int]


def count(
    circuit: Circuit,
    *,
    fixed: Mapping[str, object] | None = None,
    samples: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Count:
    """Count over all inputs, or over `samples` random ones. `fixed` holds some inputs still.

    The rows are split into ranges that run on `jobs` threads (by default, one for each core) or
    on `executor`. The result depends on neither.

    >>> count(load("half_adder"))
    Count(rows=4, ones={'sum': 2, 'carry': 1})
    """
    circuit = with_inputs_held(circuit, {} if fixed is None else fixed)
    jobs = None if jobs is None else whole_option("jobs", jobs, 1)
    rows, patterns = sweep_rows(circuit, samples, seed)
    engine = quickest(costs(circuit), rows, but="definition")
    jobs = jobs if takes_threads(circuit, engine) else 1
    if engine in ("array", "popcount"):
        prepare(circuit, engine)
        work = partial(_count_arrays, circuit, engine, patterns)
    else:
        from perceptron_net.simulation import compiled  # LLVM is slow to load.

        unroll = engine == "unrolled"
        program = (unrolled_program if unroll else plain_program)(circuit)
        if unroll and executor is None:
            compiled.unrolled(program)  # Here, and not on a thread, Ctrl-C can interrupt it.
        work = partial(_count_compiled, program, unroll, patterns)

    seconds = _LOCAL_RANGE if executor is None else _REMOTE_RANGE
    size = 1 << max(11, int(seconds / costs(circuit)[engine].row).bit_length() - 1)
    ones = [0] * len(circuit.output_names)
    for number, part in enumerate(
        run_all(work, ranges(rows, size), jobs=jobs, executor=executor), 1
    ):
        ones = [total + more for total, more in zip(ones, part, strict=True)]
        progress(min(number * size, rows), rows)
    return Count(rows, dict(zip(circuit.output_names, ones, strict=True)))


def sweep_rows(circuit: Circuit, samples: int | None, seed: int) -> tuple[int, Patterns]:
    """How many rows a sweep has, and which."""
    require_bits(circuit, "a sweep")
    inputs = len(circuit.input_names)
    if samples is None:
        fix = f"Count over random rows, as with {option('samples', 1000000)}."
        limits.require(
            inputs, limits.COUNT_INPUTS, "inputs to try every row", circuit.location, fix
        )
        return 1 << inputs, every_row(inputs)
    samples, seed = whole_option("samples", samples, 1), whole_option("seed", seed, 0)
    limits.require(samples, limits.SAMPLES, "samples")
    return samples, random_rows(inputs, seed)


def _count_compiled(program: Program, unroll: bool, patterns: Patterns, rows: range) -> list[int]:
    from perceptron_net.simulation.compiled import interpreted, unrolled

    return (unrolled if unroll else interpreted)(program).count(patterns, rows.start, rows.stop)


def _count_arrays(circuit: Circuit, engine: Engine, patterns: Patterns, rows: range) -> list[int]:
    totals = []
    for piece in ranges(len(rows), piece_rows(circuit)):
        inputs = patterns.rows(len(piece), rows.start + piece.start)
        totals.append(run_bits(circuit, inputs, engine).sum(axis=0))
    return [int(total) for total in sum(totals[1:], totals[0])]
