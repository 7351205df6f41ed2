import re
import subprocess

import pytest

import perceptron_net as pn

HOSTILE = [r"\input{x}", "50% ~^#_{", "a]b,c", "x_1", "é ß", "(a.b);", "\\\\[", "n" * 70]


@pytest.fixture
def compiled(program, tmp_path):
    """The words in the PDF that pdflatex makes of a diagram."""
    if subprocess.run([program("kpsewhich"), "tikz.sty"], capture_output=True).returncode:
        pytest.skip("TikZ is not installed")

    def run(picture):
        picture.save(tmp_path / "figure.tex")
        command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "figure.tex"]
        done = subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True, timeout=120)
        assert done.returncode == 0 and b"(1 page" in done.stdout.replace(b"\n", b""), done.stdout
        reader = [program("pdftotext"), "-raw", "figure.pdf", "-"]
        return subprocess.check_output(reader, cwd=tmp_path, text=True)

    return run


def test_hostile_names_compile_as_text(compiled, awkward, awkward_names):
    builder = pn.Builder()
    builder.part("\\G <p>", awkward, [builder.input(name) for name in awkward_names])
    for name in HOSTILE:
        weights = {builder.input(name): "1/1234567890123", "\\G <p>.node out": -1}
        builder.output(f"{name} out", builder.unit(f"{name} unit", weights))
    words = compiled(pn.diagram(builder.build(), parts="boxes"))
    for name in (r"\input{x}", "a]b,c", "(a.b);", "<a> & <b>", "</script>", "50%", "[U+8FDB]"):
        assert name in words
    assert "U+2026" not in words and "U+2248" not in words


def test_every_kind_of_node_and_wire_compiles(compiled):
    builder = pn.Builder()
    inputs = [builder.input(f"x{n}") for n in range(6)]
    for gate, count in {"xor": 3, "xnor": 2, "nor": 6, "and": 2, "not": 1, "buffer": 1}.items():
        builder.output(builder.gate(gate, gate, inputs[:count]))
    builder.part("adder", pn.load("serial_adder"), ["xor", "not"])
    builder.output("sum", "adder.sum")
    lit = pn.diagram(builder.build(), symbols=True, at=dict.fromkeys(inputs, 1))
    assert {"adder:", "carry", "start", "D"} <= set(compiled(lit).split())
    assert compiled(pn.diagram("hopfield")).count("−2") == 8


def test_a_person_can_edit_it(pnet):
    source = pnet("render", "half_adder", "--format", "tex", "--subscripts").stdout
    assert source.rindex("/.style") < source.index(r"\node")
    nodes = re.findall(r"\\node\[.*?\] \((\w+)\) at", source)
    assert nodes == ["x1", "x2", "n1", "n2", "n3", "sum", "carry", "out_sum", "out_carry"]
    wires = re.findall(r"\\draw\[wire.*?\] \((\w+).*\(([a-z]\w+)[.)]", source)
    assert len(wires) == 12 and wires.count(("n1", "carry")) == 2 and ("x2", "n3") in wires
    assert r"{x\textsubscript{1}}" in source and source.count("{$-$2}") == 10
