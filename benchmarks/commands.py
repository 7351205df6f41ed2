"""Every command and its Python function, on a small input and on a large one."""

import contextlib
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import perceptron_net as pn
from benchmarks import generated
from benchmarks.harness import PNET, Row, Setting, output_of, seconds, timed

Job = tuple[str, str, Callable[[], Any]]
"""What the input is, the command's words, and the same work in Python."""


def run(setting: Setting) -> Iterator[Row]:
    with contextlib.chdir(setting.scratch):
        _write_inputs(setting)
        for name, jobs in _jobs().items():
            for size, words, function in jobs:
                shell = _median(
                    lambda name=name, words=words: output_of(*PNET, name, *words.split())
                )
                function()  # Imports are the command's cost, and not the function's.
                yield {
                    "Command": f"`{name}`",
                    "Input": size,
                    "Shell": shell,
                    "Python": _median(function),
                }


def _median(work: Callable[[], Any]) -> str:
    times = [timed(work)[0]]
    times += [timed(work)[0] for _ in range(2 if times[0] < 1.5 else 0)]
    return seconds(statistics.median(times))


def _write_inputs(setting: Setting) -> None:
    for units in (60, 300, 2000, 20_000):
        pn.save(generated.network(units, setting.seed), f"{units}.yaml")
    pn.save(pn.load("20000.yaml"), "20000.aig")
    for rows in (20, 20_000, 200_000):
        pn.train(generated.separable_rows(rows, setting.seed, f"{rows}.csv")).save(f"{rows}.json")


def _jobs() -> dict[str, list[Job]]:
    def on_circuits(words: str, function: Callable[[pn.Circuit], Any], *sources: str) -> list[Job]:
        return [
            (
                f"{int(source[:-5]):,} units" if source.endswith(".yaml") else source,
                f"{source} {words}",
                lambda source=source: function(pn.load(source)),
            )
            for source in sources or ("adder4", "20000.yaml")
        ]

    zeros = {f"x{n}": 0 for n in range(20)}
    spelt = " ".join(f"{name}=0" for name in zeros)
    output, value = pn.simulate(pn.load("20000.yaml"), zeros).popitem()
    return {
        "list": [("the library", "", pn.library)],
        "table": on_circuits("-o t.csv", lambda c: pn.truth_table(c).save("t.csv")),
        "simulate": on_circuits(
            "a=9 b=8 cin=0", lambda c: pn.simulate(c, {"a": 9, "b": 8, "cin": 0}), "adder4"
        )
        + on_circuits(spelt, lambda c: pn.simulate(c, zeros), "20000.yaml"),
        "count": on_circuits("", pn.count),
        "run": on_circuits(
            "a=1,1,0 b=1,0,0", lambda c: pn.run(c, [[1, 1], [1, 0], [0, 0]]).outputs, "serial_adder"
        ),
        "states": on_circuits("", pn.states, "counter"),
        "attractors": on_circuits("", pn.attractors, "hopfield"),
        "check": on_circuits("", pn.check),
        "info": on_circuits("", pn.info),
        "render": on_circuits(
            "-o d.svg", lambda c: pn.diagram(c).save("d.svg"), "adder4", "60.yaml"
        ),
        "train": [
            (f"{n:,} rows", f"{n}.csv", lambda n=n: pn.train(f"{n}.csv").errors)
            for n in (20, 200_000)
        ],
        "learn": [
            (f"{n:,} rows", f"{n}.csv", lambda n=n: pn.learn(f"{n}.csv").accuracy)
            for n in (20, 20_000)
        ],
        "predict": [
            (f"{n:,} rows", f"{n}.json {n}.csv", lambda n=n: pn.predict(f"{n}.json", f"{n}.csv"))
            for n in (20, 200_000)
        ],
        "convert": on_circuits("c.blif", lambda c: pn.save(c, "c.blif")),
        "equiv": on_circuits("xor_nand", lambda c: pn.equivalent(c, "xor_nand"), "xor")
        + on_circuits("20000.aig", lambda c: pn.equivalent(c, "20000.aig"), "20000.yaml"),
        "solve": on_circuits("sum=9", lambda c: pn.solve(c, {"sum": 9}), "adder4")
        + on_circuits(f"{output}={value}", lambda c: pn.solve(c, {output: value}), "20000.yaml"),
        "flips": on_circuits(
            "a=9 b=8 cin=0", lambda c: pn.flips(c, {"a": 9, "b": 8, "cin": 0}), "adder4"
        )
        + on_circuits(spelt, lambda c: pn.flips(c, zeros), "20000.yaml"),
        "synth": on_circuits("-o s.yaml", pn.synthesize, "adder4", "300.yaml"),
        "make": [
            (
                f"{kind} {n}",
                f"{kind} {n} -o m.yaml",
                lambda kind=kind, n=n: pn.save(pn.make(kind, n), "m.yaml"),
            )
            for kind, n in (("adder", 8), ("multiplier", 64))
        ],
        "tolerance": on_circuits("", pn.tolerance, "adder4", "2000.yaml"),
    }
