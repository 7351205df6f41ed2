"""Proofs beside ABC's `cec` and `pdr`, on the same files, and proofs over real inputs."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import perceptron_net as pn
from benchmarks.harness import Result, Row, Setting, abc, overall, race, seconds, timed
from perceptron_net.circuit.model import Circuit

_REPEATS = 3  # In one run of ABC, so that its start-up hardly counts.
_SECONDS_TO_DECIDE = 5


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


def polygon(corners: int, *, as_fan: bool = False, nudge: Fraction | int = 0) -> Circuit:
    """The corners lie on a parabola. A fan is a union of triangles, with lines of its own.

    One edge is moved outward by `nudge`.
    """
    builder, points = pn.Builder("polygon"), [(n, n * n) for n in range(corners)]
    x, y = builder.input("x", real=True), builder.input("y", real=True)

    def left_of(name: str, i: int, j: int, shift: Fraction | int = 0) -> str:
        (a, b), (c, d) = points[i], points[j % corners]
        weights = {x: b - d, y: c - a}
        return builder.unit(name, weights, bias=a * d - b * c + shift, on_tie="high")

    edges = [left_of(f"e{n}", n, n + 1, nudge * (n == corners // 2)) for n in range(corners)]
    if as_fan:
        out, back = (
            [left_of(f"{name}{n}", *(0, n)[::way]) for n in range(2, corners - 1)]
            for name, way in (("out", 1), ("back", -1))
        )
        sides = zip([edges[0], *out], edges[1:-1], [*back, edges[-1]], strict=True)
        edges = [builder.gate(f"t{n}", "and", list(three)) for n, three in enumerate(sides)]
    builder.output(builder.gate("inside", "or" if as_fan else "and", edges))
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


def _over_real_inputs() -> Iterator[Row]:
    for job, nudge in (("proved equal", Fraction(0)), ("a sliver of 0.001", Fraction(1, 1000))):
        pair = polygon(100), polygon(100, as_fan=True, nudge=nudge)
        taken, result = timed(partial(pn.equivalent, *pair))
        if result.equivalent is not (nudge == 0):
            raise SystemExit(f"{job}: the verdict is {result.equivalent}")
        yield {"A 100-gon and its fan of triangles": job, "Ours": seconds(taken)}


def can_be_high(path: Path) -> bool:
    """What the last line of a file in the corpus's `aiger` says of its output."""
    return "UNSATISFIABLE" not in path.read_text().splitlines()[-1]


def _by_solve(path: Path) -> bool | None:
    circuit = pn.load(path)
    return pn.solve(circuit, {circuit.output_names[0]: 1}, timeout=_SECONDS_TO_DECIDE).solvable


def _by_pdr(path: Path) -> bool | None:
    prover = f"pdr -T {_SECONDS_TO_DECIDE}" if pn.load(path).clocked else "iprove"
    said = abc(f'read "{path}"; {prover}')
    if "Property proved" in said or "UNSATISFIABLE" in said:
        return False
    return True if "was asserted" in said or "SATISFIABLE" in said else None


def _over_time(setting: Setting) -> Iterator[Row]:
    """How many files each side decides. ABC reads only binary AIGER, so both are given that."""
    truths = {}
    for source in sorted(setting.corpus.glob("aiger/*.aag")):
        pn.save(pn.load(source), path := setting.scratch / f"{source.stem}.aig")
        truths[path] = can_be_high(source)
    for name, decide in (("pnet solve", _by_solve), ("ABC pdr", _by_pdr)):
        verdicts = [decide(path) for path in truths]
        if any(v not in (None, truth) for v, truth in zip(verdicts, truths.values(), strict=True)):
            raise SystemExit(f"{name} gave a wrong verdict")
        yield {
            f"{len(truths)} AIGER files, {_SECONDS_TO_DECIDE} s each": name,
            "Found a run": verdicts.count(True),
            "Proved that there is none": verdicts.count(False),
            "Undecided": verdicts.count(None),
        }


def run(setting: Setting) -> Iterator[Result | Row]:
    results = []
    for job, first, second in _pairs(setting):
        results.append(_race(job, first, second, setting.scratch))
        yield results[-1]
    yield overall("equiv: geometric mean", results)
    yield from _over_real_inputs()
    yield from _over_time(setting)
