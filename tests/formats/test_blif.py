"""BLIF's other files, spare models and don't-cares, and the size of numbers in `.th` files."""

import pytest

import perceptron_net as pn
from perceptron_net import files
from perceptron_net.errors import FileError, FormatError
from tests.formats.test_other_tools import run
from tests.oracle import oracle_table

AND = ".model top\n.inputs a b\n.outputs y\n.names a b y\n11 1\n"
FLIP = ".model flip\n.inputs d\n.outputs q\n.names d q\n0 1\n.end\n"


def saved(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_search_finds_the_file_beside_its_own_unless_confined(tmp_path):
    saved(tmp_path / "lib/all.blif", f".search flip.blif\n.search ../top.blif\n{AND}.end")
    saved(tmp_path / "lib/flip.blif", FLIP)
    text = ".model m\n.inputs u\n.outputs v\n.subckt flip d=u q=v\n.search lib/all.blif\n.end"
    notes = []
    circuit = pn.load(saved(tmp_path / "top.blif", text), note=notes.append)
    assert [pn.simulate(circuit, {"u": u})["v"] for u in (0, 1)] == [1, 0] and not notes
    with files.confined(), pytest.raises(FileError, match=r"top\.blif:5: .* stand alone"):
        pn.load(tmp_path / "top.blif")


def test_the_first_unused_model_is_the_circuit(tmp_path):
    notes = []
    assert (
        pn.load(saved(tmp_path / "c.blif", f"{AND}.end\n{FLIP}"), note=notes.append).name == "top"
    )
    assert "Nothing uses 'flip'" in notes[0]


def test_two_outputs_on_one_names_line_are_explained(tmp_path):
    with pytest.raises(FormatError, match=r"one output for each `\.names`\. Give 'lo', 'hi'"):
        pn.load(saved(tmp_path / "c.blif", ".inputs u v\n.outputs lo hi\n.names u v lo hi\n10 10"))


@pytest.mark.parametrize("ports", ["", ".inputs a b\n.outputs y\n"])
def test_exdc_gives_dont_cares(ports, tmp_path):
    text = (
        f"{AND}.outputs z\n.names a z\n1 1\n.exdc\n{ports}.names a t\n1 1\n.names t b y\n10 1\n.end"
    )
    wanted = pn.load_specification(saved(tmp_path / "c.blif", text))
    assert pn.equivalent(wanted, pn.from_expressions("y = a & (b | ~b); z = a"))
    assert not pn.equivalent(wanted, pn.from_expressions("y = a | b; z = a"))
    assert not pn.equivalent(wanted, pn.from_expressions("y = a & b; z = a & b"))


@pytest.mark.parametrize(
    "exdc",
    [
        ".inputs b a\n.outputs z y\n.names a b y\n10 1\n.names b z\n0 1",
        ".inputs a b\n.outputs y\n.names a z\n0 1\n.names z b y\n11 1",
        ".inputs b\n.outputs z\n.names b a\n0 1\n.names a z\n1 1",
        ".inputs a b\n.outputs y z\n.names a z\n1 1",
    ],
)
def test_exdc_has_its_own_ports_as_in_abc(exdc, program, tmp_path):
    source = saved(tmp_path / "c.blif", f"{AND}.outputs z\n.names a z\n1 1\n.exdc\n{exdc}\n.end\n")
    run(program("berkeley-abc", "abc"), "-c", "read c.blif; exdc_get; write dc.blif", cwd=tmp_path)
    theirs, care = pn.load(tmp_path / "dc.blif"), pn.load_specification(source).care
    for row in ({"a": a, "b": b} for a in (0, 1) for b in (0, 1)):
        free = pn.simulate(theirs, {name: row[name] for name in theirs.input_names})
        assert [*pn.simulate(care, row).values()] == [1 - free.get(name, 0) for name in "yz"]


@pytest.mark.parametrize(
    ("exdc", "message"),
    [(".inputs c", "has the input 'c'"), (".inputs a\n.names b y\n1 1", "add 'b' to the")],
)
def test_exdc_reads_only_inputs_that_it_shares_with_its_model(exdc, message, tmp_path):
    with pytest.raises(FormatError, match=message):
        pn.load(saved(tmp_path / "c.blif", f"{AND}.exdc\n{exdc}\n.end"))


def test_exdc_is_the_network_that_abc_finds(corpus, program, tmp_path):
    source = corpus / "mcnc/inc.blif"
    script = f"read {source}; exdc_get; write dc.blif; read {source}; exdc_free; write on.blif"
    run(program("berkeley-abc", "abc"), "-c", script, cwd=tmp_path)
    ours = pn.load_specification(source)
    assert oracle_table(ours.circuit) == oracle_table(pn.load(tmp_path / "on.blif"))
    free = [[1 - bit for bit in row] for row in oracle_table(ours.care)]
    assert free == list(map(list, oracle_table(pn.load(tmp_path / "dc.blif"))))


def test_a_th_file_holds_no_number_past_32_bits(tmp_path):
    def unit(width):
        builder = pn.Builder()
        weights = [2**40 + 1, *[-(2**39)] * (width - 1)]
        builder.output(builder.unit("y", {builder.input("x", width): weights}))
        return builder.build()

    pn.save(unit(4), tmp_path / "c.th")
    again = pn.load(tmp_path / "c.th")
    assert oracle_table(again) == oracle_table(unit(4))
    assert again.units[0].weights == (3, -1, -1, -1)
    with pytest.raises(FormatError, match="unit 'y' needs a number past 32 bits"):
        pn.save(unit(30), tmp_path / "c.th")
