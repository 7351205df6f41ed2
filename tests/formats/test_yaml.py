import random
from fractions import Fraction
from pathlib import Path

import pytest
import yaml

import perceptron_net as pn
from perceptron_net.formats.library import library_files
from tests.oracle import oracle_table, random_circuit

SAVED = Path(__file__).with_name("circuit_version_1.yaml")


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "c.yaml").write_text(text, "utf-8")
        return pn.load(tmp_path / "c.yaml")

    return load


@pytest.fixture
def reloaded(tmp_path):
    def reloaded(circuit):
        pn.save(circuit, tmp_path / "saved.yaml")
        yaml.safe_load((tmp_path / "saved.yaml").read_text("utf-8"))
        return pn.load(tmp_path / "saved.yaml")

    return reloaded


def test_saving_and_loading_loses_nothing(reloaded):
    circuits = [random_circuit(random.Random(seed), reals=seed % 3) for seed in range(50)]
    for circuit in (*circuits, *pn.library().values()):
        assert reloaded(circuit) == circuit


def test_any_text_is_a_name(reloaded):
    names = [
        "on",
        "no",
        "null",
        "010",
        "进位",
        "a: b",
        "<<",
        "#",
        "x[1]",
        'q"\\',
        "a\nb",
        "~",
        "é" * 900,
        "1",
    ]
    builder = pn.Builder("yes", description="two\nlines")
    for name in names:
        builder.input(name)
        builder.output(builder.unit(name + "'", {name: 1, "0": 5}))
    circuit = builder.build()
    assert reloaded(circuit) == circuit


def test_a_constant_survives_when_its_name_is_taken(load, reloaded):
    text = """
    parts: {p: {inputs: [a], outputs: {y: y, one: 1}, units: {y: {gate: and, inputs: [a, 1]}}}}
    inputs: [1]
    outputs: {y: p.y, one: p.one}
    units: {p: {use: p, inputs: [1]}}"""
    assert oracle_table(reloaded(pn.flatten(load(text)))) == [[0, 1], [1, 1]]


def test_a_file_of_version_1_still_opens():
    circuit = pn.load(SAVED)
    assert pn.check(circuit).rows_checked == 6
    assert pn.check(circuit).ok
    assert circuit.units[-1].weights == (Fraction(1, 3), Fraction(1, 10), 2**70)


def test_buses_slices_and_each(load):
    circuit = load("""
    inputs: {a: 4, b: 4, enable: 1}
    units:
      masked: {gate: and, inputs: [a, b, enable], each: 4}
      big: {weights: {a: [1, 2, 4, 8]}, threshold: 9.5}
      two: {weights: {b: 1}, threshold: 2, on_tie: high}
      low: {gate: or, inputs: ["a[0..1]"]}
    outputs: {masked: masked, big: big, two: two, low: low, mixed: ["b[2..3]", 1, enable]}""")
    for row in pn.truth_table(circuit):
        a, b, enable = row["a"], row["b"], row["enable"]
        assert (row["masked"], row["big"], row["two"]) == (a & b * enable, a > 9, b.bit_count() > 1)
        assert (row["low"], row["mixed"]) == (a % 4 > 0, (b >> 2) + 4 + 8 * enable)


def test_a_part_keeps_its_own_signals_and_ties(load):
    circuit = load("""
    signals: bipolar
    inputs: [a, b]
    outputs: {inner: p.y, outer: y}
    parts: {p: {inputs: [a, b], outputs: [y], units: {y: {weights: {a: 1, b: -1}, bias: 0}}}}
    units: {p: {use: p, inputs: [a, b]}, y: {weights: {a: 1, b: -1}, bias: 0}}""")
    assert pn.truth_table(circuit).to_array().tolist() == [
        [-1, -1, -1, 1], [-1, 1, -1, -1], [1, -1, 1, 1], [1, 1, -1, 1],
    ]  # fmt: skip


def test_parts_come_from_the_file_then_its_folder_then_the_library(load, tmp_path):
    user = "inputs: [a, b]\noutputs: [y]\nunits: {y: {use: nand, inputs: [a, b]}}\n"
    assert oracle_table(load(user)) == [[1], [1], [1], [0]]
    pn.save(pn.load("or"), tmp_path / "nand.yaml")
    assert oracle_table(load(user)) == [[0], [1], [1], [1]]
    assert oracle_table(load(user + "parts: {nand: {inputs: [p, q], outputs: [q]}}")) == [
        [0],
        [1],
        [0],
        [1],
    ]


def test_a_part_may_feed_itself_where_no_unit_does(load):
    circuit = load("""
    parts:
      two:
        inputs: [a, b]
        outputs: [first, second]
        units: {second: {gate: not, inputs: b}, first: {gate: not, inputs: a}}
    inputs: [x]
    outputs: {y: p.second}
    units: {p: {use: two, inputs: [x, p.first]}}""")
    assert oracle_table(circuit) == [[0], [1]]


def test_files_as_people_type_them(load):
    circuit = load("""---
# A comment.
inputs:
  - x1
  - x2
outputs: [sum, carry]
units:
  n1: &nand
    inputs: [x1, x2]
    weights: "-2"
    bias: +3
  n2: {<<: *nand, inputs: [x1, n1]}
  n3: {inputs: [x2, n1], <<: [*nand]}
  sum: {gate: NAND, inputs: [n2, n3]}
  carry: {weights: {n1: −4.0}, bias: '3'}""")
    assert oracle_table(circuit) == oracle_table(pn.load("half_adder"))


def test_a_width_on_an_output_is_not_taken_for_a_constant(load, reloaded):
    text = "inputs: {a: 1}\nunits: {y: {gate: not, inputs: a}}\noutputs: "
    with pytest.raises(pn.PerceptronNetError, match=r"c.yaml:3: output 'y' would be the constant"):
        load(text + "{y: 1}")
    assert oracle_table(reloaded(load(text + "{y: [1], one: 1}"))) == [[1, 1], [1, 1]]


def test_a_part_with_parts_of_its_own_keeps_its_name_and_scope(load):
    circuit = load("""
    inputs: [a]
    outputs: [y]
    units: {y: {use: p, inputs: [a]}}
    parts:
      p:
        inputs: [a]
        outputs: [y]
        units: {y: {use: p, inputs: [a]}}
        parts: {p: {inputs: [a], outputs: [y], units: {y: {use: not, inputs: [a]}}}}""")
    assert (circuit.instances[0].circuit.name, oracle_table(circuit)) == ("p", [[1], [0]])


def test_a_spare_part_does_not_count_towards_the_size(load):
    circuit = load("""
    inputs: [a]
    outputs: [y]
    units: {y: {use: p, inputs: [a], each: 2000}}
    parts:
      p:
        inputs: [a]
        outputs: [a]
        parts: {spare: {outputs: [y], units: {y: {bias: 1, each: 2000}}}}""")
    assert len(circuit.output_names) == 2000


HEAD = "inputs: {a: 1, b: 1, v: 4, w: 4, r: real}\noutputs: [y]\nunits:\n"


@pytest.mark.parametrize(
    ("units", "line", "message"),
    [
        ("  y: {wieghts: {a: 1}}", 4, "unknown key 'wieghts' in unit 'y'. Did you mean 'weights'?"),
        ("  carry: {bias: 1}\n  y:\n    weights:\n      a: 1\n      cary: 1", 8,
         "unit 'y' reads 'cary', which is not an input or a unit. Did you mean 'carry'?"),
        ("  y: {bias: 1}\n  y: {bias: 2}", 5, "'y' is repeated; it is first on line 4."),
        ("  y: {gate: not, inputs: [q]}\n  p: {gate: not, inputs: [y]}\n"
         "  q: {gate: not, inputs: [p]}",
         4, "cycle: y (line 4) -> p (line 5) -> q (line 6) -> y."),
        ("  y: {use: c.yaml, inputs: [a]}", 4, "part 'c.yaml' uses itself: c.yaml -> c.yaml."),
        ("  y: {bias: 1}\nparts:\n  p: {outputs: [q], units: {q: {use: p}}}", 6,
         "uses itself: p -> p."),
        ("  y: {weights: {a:1}, bias: 0}", 4, "Put a space after the colon: 'a: 1'."),
        ("  y:\n    weights: {a: 1}\n    bias:3\n  z: {bias: 1}", 6,
         "a space after the colon: 'bias: 3'."),
        ("  y: {gate: or, inputs: [a, v[0]]}", 4, 'v[0] needs quotes: "v[0]".'),
        ("  y: {weights: {v[0]: 1}}", 4, 'v[0] needs quotes: "v[0]".'),
        ("\ty: {bias: 1}", 4, "indented with a tab"),
        ("  y:\u00a0{bias: 1}", 4, "no-break space"),
        ("  y: {weights: {a: .nan}}", 4, "unit 'y': '.nan' is not a finite number."),
        ("  y: {weights: {a: 1}, bias: -.inf}", 4, "'-.inf' is not a finite number."),
        ("  y: {inputs: [a, b], weights: [1, 2, 3]}", 4, "has 3 weights for 2 inputs."),
        ("  y: {weights: {v: [1, 2]}}", 4, "has 2 weights for 'v', which has 4 bits."),
        ("  y: {weights: {a: 1, b: 1}, threshold: 2}", 4, "Add the line `on_tie: high`"),
        ("  y: {weights: {a: 1}, threshold: 2, bias: 1}", 4, "has a bias and a threshold."),
        ("  y: {gate: and, inputs: [v, w]}", 4, "reads the buses 'v', 'w'. Add `each: 4`"),
        ("  y: {gate: nadn, inputs: [a, b]}", 4, "Did you mean 'nand'?"),
        ("  y: {gate: and, inputs: [a, r]}", 4, "'r' is a real input."),
        ('  y: {gate: or, inputs: ["v[4]"]}', 4, "'v' has 4 bits, numbered from 0."),
        ('  y: {bias: 1}\n  "v[1]": {bias: 1}', 5, "the name 'v[1]' is used twice"),
        ("  y: {use: half_ader, inputs: [a, b]}", 4, "Did you mean 'half_adder'?"),
        ("  y: {use: and, inputs: {x1: a}}", 4, "has nothing on its input 'x2'."),
        ("  y: {bias: 1}\nexpect:\n  - {a: 1, b: 1, v: 16, w: 0, r: 0, y: 1}", 6,
         "from 0 to 15, not 16."),
        ("  y: {bias: 1}\nexpect:\n  - {a: 1, v: 1, w: 0, r: 0, y: 1}", 6,
         "no value for input 'b'."),
        ("  y: {bias: 1}\nparts:\n  p:\n    outputs: [y]\n    units: {y: {use: q}}\n"
         "    parts: {q: {outputs: [y], units: {y: {use: p}}}}", 7, "uses itself: p -> q -> p."),
        ("  y: {weights: {a: 0,5, b: 1}}", 4, "If it ends a number such as 0,5, write 0.5."),
        ("  y: {gate: or, inputs: [a b]}", 4, "A list is written [a, b]."),
        ("  y: {gate: or, inputs: [a, ~b]}", 4, "use a `not` gate or a negative weight."),
        ("  y: {bias: 1}\nversion: 4", 5, "Upgrade perceptron-net."),
    ],
)  # fmt: skip
def test_a_mistake_names_its_line_and_the_fix(pnet, units, line, message):
    Path("c.yaml").write_text(HEAD + units, "utf-8")
    Path("out.csv").write_text("old")
    result = pnet("table", "c.yaml", "-o", "out.csv")
    assert (result.exit_code, result.stdout, Path("out.csv").read_text()) == (2, "", "old")
    assert result.stderr.startswith(f"c.yaml:{line}: ")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


PIECES = [
    "[",
    "]",
    "{",
    "}",
    ": ",
    ", ",
    "\n",
    "  ",
    "- ",
    "&a ",
    "*a",
    "<<: ",
    '"',
    "0",
    "each: 2, ",
    "[]",
    "{}",
    "parts: ",
    "real",
    "? ",
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        words = rng.choice(
            [list, lambda t: t.replace(" ", "\0 \0").replace("\n", "\0\n").split("\0")]
        )(text)
        start = rng.randrange(len(words))
        words[start : start + rng.randint(0, 3)] = rng.choice(
            [[], rng.sample(PIECES, 1), rng.sample(words, 1)]
        )
        text = "".join(words)
    return text


def test_a_damaged_file_gives_a_circuit_or_our_own_error(load, reloaded):
    rng, loaded = random.Random(0), 0
    texts = [path.read_text("utf-8") for path in (*library_files().values(), SAVED)]
    for _ in range(600):
        try:
            circuit = load(mutated(rng.choice(texts), rng))
        except pn.PerceptronNetError:
            continue
        assert reloaded(circuit) == circuit
        loaded += 1
    assert 50 < loaded < 550


def test_a_bad_number_hides_no_misspelt_source_in_its_unit(tmp_path):
    path = tmp_path / "slips.yaml"
    path.write_text("inputs: [a]\noutputs: [y]\nunits:\n  y: {weights: {a: one, b: 1}}\n")
    with pytest.raises(pn.PerceptronNetError, match=r"(?s)'one' is not a number.*reads 'b'"):
        pn.load(path)
