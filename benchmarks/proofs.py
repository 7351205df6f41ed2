"""Proofs of equivalence beside ABC's `cec`, on the same pairs, with start-up set aside."""

from collections.abc import Iterator
from pathlib import Path

import perceptron_net as pn
from benchmarks.harness import Result, Setting, abc, overall, race
from perceptron_net.circuit.model import Circuit

_REPEATS = 3  # In one run of ABC, so that its start-up hardly counts.


def one_unit_comparator(width: int) -> Circuit:
    builder, places = pn.Builder("comparator"), [2**n for n in range(width)]
    weights = {builder.input("a", width): places, builder.input("b", width): [-p for p in places]}
    builder.output(builder.unit("greater", weights))
    return builder.build()


def ripple_comparator(width: int) -> Circuit:
    builder, greater = pn.Builder("ripple_comparator"), "0"
    a, b = builder.input("a", width), builder.input("b", width)
    builder.gate("not_b", "not", b, each=width)
    builder.gate("wins", "and", [a, "not_b"], each=width)
    builder.gate("same", "xnor", [a, b], each=width)
    for n in range(width):
        kept = builder.gate(f"kept{n}", "and", [f"same[{n}]", greater])
        greater = builder.gate(f"greater{n}", "or", [f"wins[{n}]", kept])
    builder.output("greater", greater)
    return builder.build()


def ripple_adder(width: int) -> Circuit:
    builder, cell = pn.Builder("ripple_adder"), pn.load("full_adder_threshold")
    a, b, carry = builder.input("a", width), builder.input("b", width), builder.input("cin")
    for n in range(width):
        carry = builder.part(f"bit{n}", cell, [f"{a}[{n}]", f"{b}[{n}]", carry]) + ".cout"
    builder.output("sum", [f"bit{n}.sum" for n in range(width)])
    builder.output("cout", carry)
    return builder.build()


def _without_carry_in(adder: Circuit) -> Circuit:
    builder = pn.Builder("adder")
    buses = [builder.input(port.name, port.width) for port in adder.inputs[:2]]
    builder.part("adder", adder, [*buses, "0"])
    for port in adder.outputs:
        builder.output(port.name, f"adder.{port.name}")
    return pn.flatten(builder.build())


def _pairs(setting: Setting) -> Iterator[tuple[str, Path, Path]]:
    corpus, scratch = setting.corpus, setting.scratch

    def saved(circuit: Circuit, suffix: str = "th") -> Path:
        pn.save(circuit, path := scratch / f"{circuit.name}.{suffix}")
        return path

    yield "c499 and c1355", corpus / "iscas85/c499.bench", corpus / "iscas85/c1355.bench"
    for name in ("c17", "c432", "c6288"):
        source, network = corpus / f"iscas85/{name}.bench", corpus / f"th/{name}_mc.th"
        yield f"{name} and its threshold network", source, network
    one_unit = saved(one_unit_comparator(64), "yaml")  # Its weights are too long for .th.
    yield "64-bit comparators", one_unit, saved(ripple_comparator(64))
    yield "128-bit adders", saved(_without_carry_in(ripple_adder(128))), corpus / "epfl/adder.aig"
    for name in ("sin", "voter", "multiplier"):
        source, rewritten = corpus / f"epfl/{name}.aig", scratch / f"{name}_dc2.aig"
        abc(f'read "{source}"; dc2; write "{rewritten}"')
        yield f"{name} before and after ABC's dc2", source, rewritten


def _race(job: str, first: Path, second: Path, scratch: Path) -> Result:
    """Each side reads its files and proves them equal. ABC gets AIGER for threshold units."""
    theirs = []
    for path in (first, second):
        if path.suffix in (".th", ".yaml"):
            pn.save(pn.load(path), path := scratch / f"{path.stem}_lowered.aig")
        theirs.append(path)
    script = "; ".join([f'cec -n "{theirs[0]}" "{theirs[1]}"'] * _REPEATS)

    def ours() -> int:
        return sum(bool(pn.equivalent(first, second, by_position=True)) for _ in range(_REPEATS))

    ours()  # Loads the libraries and compiles the simulator.
    result = race(
        f"equiv: {job}", "ABC cec", ours, lambda: abc(script).count("Networks are equivalent"),
        rounds=3,
    )  # fmt: skip
    return result.per(_REPEATS, _REPEATS)


def run(setting: Setting) -> Iterator[Result]:
    results = []
    for job, first, second in _pairs(setting):
        results.append(_race(job, first, second, setting.scratch))
        yield results[-1]
    yield overall("equiv: geometric mean", results)
