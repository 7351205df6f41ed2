"""Proofs over time, against a plain search of pairs of states."""

import itertools
import json
import random
from collections import Counter

import pytest
import yaml

import perceptron_net as pn
from benchmarks.proofs import can_be_high
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.state import with_start
from perceptron_net.circuit.stepping import step_of
from perceptron_net.logic.cells import Cells
from perceptron_net.simulation.reachable import transitions
from perceptron_net.verification.over_time import states
from perceptron_net.verification.over_time.machine import Machine
from tests.circuit.test_clocked import random_file
from tests.oracle import oracle, oracle_run, oracle_table


@pytest.fixture
def load(tmp_path):
    def from_text(text, name="c.yaml"):
        (tmp_path / name).write_text(text)
        return pn.load(tmp_path / name)

    return from_text


@pytest.fixture(params=["with states", "by SAT alone"])
def engines(request, monkeypatch):
    if request.param == "by SAT alone":
        monkeypatch.setattr("perceptron_net.limits.SEARCHED_INPUTS", -1)


def fewest_steps(circuits, wanted):
    """The length of the shortest run after which `wanted` holds of the circuits' outputs."""
    width, rows = len(circuits[0].output_names), list(itertools.product((0, 1), repeat=2))
    seen = frontier = {tuple(circuit.start for circuit in circuits)}
    for steps in itertools.count(1):
        results = [
            [oracle(step_of(c), [*row, *state]) for c, state in zip(circuits, pair, strict=True)]
            for pair, row in itertools.product(frontier, rows)
        ]
        if any(wanted(*(bits[:width] for bits in result)) for result in results):
            return steps
        frontier = {tuple(tuple(bits[width:]) for bits in result) for result in results} - seen
        if not frontier:
            break
        seen = seen | frontier
    return None


def test_verdicts_and_lengths_are_those_of_a_plain_search(load, engines):
    rng, lengths = random.Random(0), set()
    for _ in range(40):
        file = random_file(rng)
        a = load(yaml.dump(file))
        rng.choice([u for u in file["units"].values() if "bias" in u])["bias"] += 0.5
        b = load(yaml.dump(file))
        result = pn.equivalent(a, b, outputs="u4")
        lengths.add(steps := fewest_steps([a, b], lambda x, y: x[4] != y[4]))
        assert (result.equivalent, result.steps) == (steps is None, steps)
        if steps:
            rows = [
                [max(x, 0) for x in row]
                for row in zip(*result.counterexample.values(), strict=True)
            ]
            assert oracle_run(a, rows)[-1][4] != oracle_run(b, rows)[-1][4]
        found = pn.solve(a, {"u0": 1, "u3": 1, "u4": 1})
        steps = fewest_steps([a], lambda x: x[0] and x[3] and x[4])
        assert (found.solvable, found.steps) == (steps is not None, steps)
    assert {None, 2, 3} <= lengths


def counter(bits):
    builder, carry = pn.Builder("counter"), "1"
    for n in range(bits):
        builder.delay(f"q{n}", builder.gate(f"sum{n}", "xor", [f"q{n}", carry]))
        carry = builder.gate(f"carry{n}", "and", [f"q{n}", carry])
    builder.output("full", carry)
    return builder.build()


def test_a_counter_with_no_inputs_fills_at_its_last_step(engines, pnet):
    pn.save(counter(8), "c.yaml")
    assert pnet("solve", "c.yaml", "full=1").stdout == "--steps 256\n"
    assert pn.solve("counter", {"count": 5}).inputs["enable"][:5] == [1] * 5
    assert pn.solve("serial_adder", {"carry": 1, "a": 0}).solvable is False


def test_states_that_ignore_the_inputs_are_tried_with_only_one():
    cells = Cells(4)
    x, y, busy, held = cells.input_literals
    loaded = cells.or_(cells.and_(busy ^ 1, cells.xor(x, y)), cells.and_(busy, held ^ 1))
    goal = cells.majority(busy, held, cells.xor(x, held))
    machine = Machine.of(cells, goal, {3: 1, 4: loaded}, {3: 0, 4: 0})
    deaf = states._deaf_states(machine)
    assert oracle_table(deaf) == [[0], [0], [0], [1]]  # Busy with 0 held, the goal reads x.
    pieces = transitions(machine.as_circuit(), 4, deaf=deaf)
    assert sorted(Counter(s for piece in pieces for s in piece.sources).values()) == [1, 4, 4]


@pytest.mark.parametrize(
    ("name", "steps"),
    [("latch", 2), ("counter-overflow-4", 16), ("counter-overflow-8", 256),
     ("shift-10101010", 8), ("collatz-sequence-03-06", None), ("collatz-sequence-07-14", None),
     ("petersons-algorithm-2-threads-2-cores", None)],
)  # fmt: skip
def test_the_verdicts_of_public_files(corpus, name, steps):
    circuit = pn.load(path := corpus / f"aiger/{name}.aag")
    found = pn.solve(circuit, {circuit.output_names[0]: 1})
    assert (found.solvable, found.steps) == (can_be_high(path), steps)


def test_a_netlist_equals_its_other_forms(corpus, engines):
    assert pn.equivalent(corpus / "iscas89/s298.bench", corpus / "iscas89/s298.blif")
    assert pn.equivalent(corpus / "kiss2/dk27.kiss2", corpus / "kiss2/dk27.blif", by_position=True)


def test_state_that_corresponds_is_proved_equal_without_a_search_of_it():
    wide = counter(64)
    assert pn.equivalent(wide, pn.merge_wires(pn.centre_thresholds(wide))).method == "induction"
    result = pn.solve(wide, {"full": 1}, timeout=0.3)
    assert (result.solvable, result.method) == (None, "timeout")


FORGETFUL = """inputs: [a, b]
outputs: [sum]
delays: {carry: more}
units:
  more: {gate: and, inputs: [a, b]}
  sum: {gate: xor, inputs: [a, b, carry]}
"""


def test_the_shortest_run_is_printed_and_marked_step_by_step(pnet, load):
    load(FORGETFUL)
    found = json.loads(pnet("equiv", "serial_adder", "c.yaml", "--json").stdout)
    assert found["steps"] == len(found["counterexample"]["a"]) == 3
    assert "With a=1,0,0 b=1,1,0, at step 2:" in pnet("equiv", "serial_adder", "c.yaml").stdout
    verdict = pn.check("c.yaml", against="serial_adder")
    assert (verdict.status, verdict.steps) == (1, 3) and 500 < verdict.rows_right < 950
    assert verdict.problems[0].splitlines() == [
        "with a=1,0,0 b=1,1,0, expected sum=1 at step 2 but got sum=0.",
        "  step  a  b  carry  sum",
        "     0  1  1      0    0",
        "     1  0  1      1    0",
        "     2  0  0      0    0  <- wrong",
    ]
    shown = pnet("check", "serial_adder", "--against", "serial_adder").stdout
    assert "equal to serial_adder, 1,000 of 1,000 random steps right" in shown


def test_a_mistake_that_comes_late_still_costs_a_mark():
    late = pn.check(counter(6), against=counter(7))
    assert (late.ok, late.steps, late.rows_right, late.rows) == (False, 64, 1000, 1001)


def test_a_clocked_circuit_is_compared_with_a_plain_one(load):
    assert pn.equivalent("xor", "serial_adder", by_position=True).steps == 2
    assert pn.check("xor", against="serial_adder").steps == 2
    assert pn.check("serial_adder", against="xor").steps == 2
    idle = load(FORGETFUL.replace("and, inputs: [a, b]", "and, inputs: [a, carry]"))
    assert pn.equivalent(idle, "xor", by_position=True) and pn.check(idle, against="xor").ok


def test_a_verdict_names_the_unknown_start_that_it_rests_on(pnet):
    pn.save(with_start(pn.load("serial_adder"), {"carry": "unknown"}), "c.yaml")
    for words in (
        ("equiv", "serial_adder", "c.yaml"),
        ("solve", "c.yaml", "sum=1"),
        ("check", "serial_adder", "--against", "c.yaml"),
        ("check", "c.yaml", "--against", "serial_adder"),
    ):
        assert "unknown start of 'carry' as low" in pnet(*words).stdout
        assert '"unknown_starts": ["carry"]' in pnet(*words, "--json").stdout


@pytest.mark.parametrize(
    ("output", "state", "equal"), [("1", "1", False), ("idle", "1", True), ("1", "calm", True)]
)
def test_open_outputs_and_all_that_follows_an_open_next_state_are_not_compared(
    load, engines, output, state, equal
):
    care = load(
        f"inputs: [a, b, carry]\noutputs: {{o: {output}, s: {state}}}\nunits:\n"
        "  idle: {gate: not, inputs: [carry]}\n  calm: {gate: nand, inputs: [a, b]}\n"
    )
    reference = Specification(pn.load("serial_adder"), care)
    assert pn.equivalent(load(FORGETFUL), reference).equivalent is equal
    assert pn.check(load(FORGETFUL), against=reference).ok is equal


THERMOSTAT = """inputs: {t: real}
outputs: [heat]
delays: {heat: next}
units:
"""


def test_real_inputs_over_time(load, engines):
    one = load(THERMOSTAT + "  next: {weights: {t: -1, heat: 4}, bias: 18}")
    three = THERMOSTAT + (
        "  cold: {weights: {t: -1}, bias: 18}\n  warm: {weights: {t: 1}, bias: -22, on_tie: %s}\n"
        "  next: {weights: {cold: 2, heat: 1, warm: -1}, bias: -0.5}"
    )
    assert pn.equivalent(one, load(three % "high"))
    assert pn.check(load(three % "high"), against=one).equivalent
    assert pn.equivalent(one, load(three % "low")).counterexample == {"t": [0, 22, 0]}
    assert pn.check(load(three % "low"), against=one).steps == 3
