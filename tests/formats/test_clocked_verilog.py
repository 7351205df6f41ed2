"""Clocked Verilog, in and out, against Icarus Verilog and Verilator's lint."""

import random

import pytest

import perceptron_net as pn
from tests.formats.test_other_tools import run
from tests.oracle import oracle_run

STEPS = 60
HEAD = "module m(input clk, input [3:0] a, output [3:0] y);\n"


def random_rows(circuit):
    rng = random.Random(0)
    return [[rng.getrandbits(1) for _ in circuit.input_names] for _ in range(STEPS)]


def icarus_run(path, circuit, rows, program, module="m"):
    """The outputs at each step of a module whose ports are a clock and then the circuit's."""
    pins, first = ["clk"], {"x": 0, "y": 0}
    for bus, ports in (("x", circuit.inputs), ("y", circuit.outputs)):
        for port in ports:
            pins.append(f"{bus}[{first[bus]} +: {port.width}]")
            first[bus] += port.width
    steps = "".join(
        f"x = {sum(bit << n for n, bit in enumerate(row))}; "
        '#1 $display("%b", y); clk = 1; #1 clk = 0; #1;\n'
        for row in rows
    )
    (path.parent / "bench.v").write_text(
        f"module bench; reg clk = 0; reg [{first['x']}:0] x = 0; wire [{first['y'] - 1}:0] y;\n"
        f"{module} m({', '.join(pins)}); initial begin #1;\n{steps}end endmodule"
    )
    run(program("iverilog"), "-g2012", "bench.v", path.name, cwd=path.parent)
    return [list(map(int, line[::-1])) for line in run("vvp", "a.out", cwd=path.parent).split()]


def outputs(circuit, rows):
    return list(map(list, oracle_run(circuit, rows)))


@pytest.mark.parametrize(
    ("body", "state", "note"),
    [
        ("reg [3:0] q = 9; assign y = q;\n"
         "always @(posedge clk) if (&a[1:0]) q <= 2; else if (a[2]) q <= q + a;", "y[0]", ""),
        ("logic [3:0] q; initial q = 6; assign y = q ^ a; always_ff @(posedge clk) q <= ~y - q;",
         "q[0]", ""),
        ("reg [1:0] t [4:6]; integer i; initial for (i = 4; i < 7; i = i + 1) t[i] = i;\n"
         "always @(posedge clk) if (a[3]) t[4 + a[2:1]] <= a[1:0];\n"
         "assign y = {t[4 + a[0]], t[6]};", "y[0]", ""),
        ("half p(clk, a[0], y[0]), q(clk, y[0], y[1]); assign y[3:2] = 1; endmodule\n"
         "module half(input c, d, output reg q = 1); always @(posedge c) q <= q ^ d;", "y[0]", ""),
        ("reg [3:0] q = 1; assign y = q; wire calm = !(&a[1:0]);\n"
         "always @(posedge clk or negedge calm) if (!calm) q <= 5; else q <= q + a;",
         "y_reg[0]", "asynchronous reset"),
        ("reg q = 0; assign y = q; wire r = a == 3, s = a == 12;\n"
         "always @(posedge clk, posedge r, posedge s) if (r) q <= 0; else if (s) q <= 1; "
         "else q <= q ^ a[0];", "y_reg[0]", "asynchronous reset"),
    ],
)  # fmt: skip
def test_it_reads_as_icarus_runs_it(body, state, note, program, tmp_path):
    program("yosys")
    (path := tmp_path / "m.sv").write_text(f"{HEAD}{body}\nendmodule")
    notes = []
    circuit = pn.load(path, note=notes.append)
    assert [port.name for port in circuit.inputs] == ["a"] and circuit.state_names[0] == state
    assert [note in said for said in notes] == [True] * bool(note)
    rows = random_rows(circuit)
    assert outputs(circuit, rows) == icarus_run(path, circuit, rows, program)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("always @(posedge clk) p <= a[0]; always @(posedge a[3]) q <= p;", "several clocks"),
        ("always @(posedge clk) p <= a[0]; always @(negedge clk) q <= p;", "both edges"),
        ("always @(posedge clk) p <= ~p; always @(posedge p) q <= ~q;", "gated or derived"),
        ("wire g = clk & a[0]; always @(posedge g) {p, q} <= a;", "gated or derived"),
        ("always @(posedge clk, posedge r) if (r) {p, q} <= 0; else {p, q} <= y + 1;", "itself"),
        ("reg t [0:3]; always @(posedge clk) t[a] <= 0; always @(posedge a[0]) t[a] <= 1; "
         "always @* {p, q} = t[a];", "several clocks"),
    ],
)  # fmt: skip
def test_what_one_clock_cannot_do_is_refused(body, words, program, pnet, tmp_path):
    program("yosys")
    declared = "reg p, q; wire r = p & q; assign y = {p, q};"
    (tmp_path / "m.v").write_text(f"{HEAD}{declared} {body}\nendmodule")
    result = pnet("info", "m.v")
    assert result.exit_code == 2 and result.stderr.startswith("m.v:2: ") and words in result.stderr


@pytest.mark.parametrize(
    ("ports", "clock", "inputs"),
    [
        ("input c, d", "negedge c", ("d",)),
        ("input [2:1] c, input d", "posedge c[1]", ("c[2]", "d")),
    ],
)
def test_the_clock_is_no_input(ports, clock, inputs, program, tmp_path):
    program("yosys")
    path = tmp_path / "m.v"
    path.write_text(f"module m({ports}, output reg q); always @({clock}) q <= d; endmodule")
    circuit = pn.load(path)
    assert (circuit.input_names, circuit.unknown_starts) == (inputs, ("q",))


def awkward():
    builder = pn.Builder("m")
    builder.input("clk", 2)
    builder.delay("reg", ["clk", "reg[0]"], start=5)
    builder.delay("one", 1, start="unknown")
    builder.output("reg")
    builder.output(builder.gate("y", "xor", ["one", "reg[2]"]))
    return builder.build()


def idle():
    builder = pn.Builder("m")
    builder.delay("unread", builder.input("a"))
    builder.output("y", "a")
    return builder.build()


@pytest.mark.parametrize("make", [awkward, idle, lambda: pn.load("latch")])
def test_what_is_written_runs_lints_and_reads_back(make, program, tmp_path):
    program("yosys")
    circuit, path = make(), tmp_path / "c.v"
    pn.save(circuit, path)
    rows, back = random_rows(circuit), pn.load(path)
    assert icarus_run(path, circuit, rows, program, circuit.name) == outputs(circuit, rows)
    run(program("verilator"), "--lint-only", "c.v", cwd=tmp_path)
    assert (back.input_names, back.unknown_starts) == (circuit.input_names, circuit.unknown_starts)
    assert not back.clocked or outputs(back, rows) == outputs(circuit, rows)
