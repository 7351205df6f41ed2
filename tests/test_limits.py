"""Past a limit comes a clear refusal, and within one the work is done: both under a cap."""

import json
import os
import subprocess
import sys

import pytest

import perceptron_net as pn
from perceptron_net import limits
from perceptron_net.datasets.circuits import add_argmax
from perceptron_net.errors import LimitError

pytest.importorskip("resource", reason="this system cannot cap a process")

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({megabytes} << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({seconds},) * 2)
from perceptron_net.cli.main import main
main(sys.argv[1:])
"""


def capped(folder, *words, megabytes, seconds):
    # Each thread of a matrix library reserves memory, so their number must not vary by machine.
    return subprocess.run(
        [sys.executable, "-c", CAPPED.format(megabytes=megabytes, seconds=seconds), *words],
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )


def part(units):
    return f"{{inputs: [a], outputs: [y], units: {{{units}}}}}"


def twice(name):
    return part(f"h: {{use: {name}, inputs: [a]}}, y: {{use: {name}, inputs: [h]}}")


def two_copies(name):
    return part(f"h: {{use: {name}, inputs: [a], each: 2}}, y: {{gate: or, inputs: [h]}}")


def doublings(times, double=twice):
    """The text of each part, by name. The last is called c."""
    names = [*(f"p{level}" for level in range(times)), "c"]
    return dict(
        zip(names, [part("y: {gate: not, inputs: [a]}"), *map(double, names)], strict=False)
    )


def in_one_file(parts):
    listing = "".join(f"  {name}: {text}\n" for name, text in parts.items())
    return {
        "c.yaml": "inputs: [a]\noutputs: [y]\nunits: {y: {use: c, inputs: [a]}}\nparts:\n" + listing
    }


def in_many_files(parts):
    return {f"{name}.yaml": text for name, text in parts.items()}


def alias_bomb():
    levels = [f"  - &n{n + 1} [{', '.join([f'*n{n}'] * 9)}]\n" for n in range(12)]
    return {"c.yaml": "outputs: [y]\ninputs:\n  - &n0 [a, a]\n" + "".join(levels)}


NESTING, UNITS = "too many parts inside one another", "too many units once parts are expanded"
REFUSED = {
    "40 doublings": (in_one_file(doublings(40)), NESTING),
    "25 doublings": (in_one_file(doublings(25)), UNITS),
    "25 doublings by each": (in_one_file(doublings(25, two_copies)), UNITS),
    "40 doublings across files": (in_many_files(doublings(40)), NESTING),
    "25 doublings across files": (in_many_files(doublings(25)), UNITS),
    "alias bomb": (alias_bomb(), "too many values in aliases"),
    "exponent": ({"c.yaml": part("y: {weights: {a: 1e999999999}}")}, "too many powers of ten"),
    "wide bus": ({"c.yaml": "inputs: {a: 1000000000}\noutputs: [a]"}, "too many bits in a bus"),
    "wide each": (
        {"c.yaml": part("y: {gate: not, inputs: a, each: 1e9}")},
        "too many bits in a bus",
    ),
    "binary AIGER": ({"c.aig": "aig 1000000002 2 0 1 1000000000\n6\n"}, "too many"),
    "ASCII AIGER": ({"c.aag": "aag 1000000002 2 0 1 1000000000\n2\n4\n6\n"}, "too many"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_past_a_limit_comes_a_refusal(tmp_path, case):
    texts, message = REFUSED[case]
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    result = capped(tmp_path, "info", list(texts)[-1], megabytes=200, seconds=5)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert "the limit is" in result.stderr


def test_doublings_within_the_limits_are_expanded(tmp_path):
    (tmp_path / "c.yaml").write_text(in_one_file(doublings(10))["c.yaml"])
    result = capped(tmp_path, "info", "c.yaml", "--json", megabytes=200, seconds=5)
    assert json.loads(result.stdout)["depth"] == 1024


DEPTH = 100_000


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """A folder whose c.yaml is a buffer and then an odd number of inverters."""
    units = "".join(f"  n{n}: {{gate: not, inputs: n{n - 1}}}\n" for n in range(2, DEPTH + 1))
    folder = tmp_path_factory.mktemp("chain")
    (folder / "c.yaml").write_text(
        f"inputs: [a]\noutputs: {{y: n{DEPTH}}}\nexpect: [{{a: 0, y: 1}}]\n"
        f"units:\n  n1: {{gate: buffer, inputs: a}}\n{units}"
    )
    return folder


@pytest.mark.parametrize(
    ("command", "key", "value"),
    [
        ("table", "rows", [{"a": 0, "y": 1}, {"a": 1, "y": 0}]),
        ("simulate a=1", "outputs", {"y": 0}),
        ("count", "ones", {"y": 1}),
        ("check", "ok", True),
        ("info", "depth", DEPTH),
    ],
)
def test_a_very_deep_chain(chain, command, key, value):
    name, *words = command.split()
    result = capped(chain, name, "c.yaml", *words, "--json", megabytes=1000, seconds=60)
    assert (result.returncode, result.stderr) == (0, "")
    report = json.loads(result.stdout)
    assert (report["files"][0] if name == "check" else report)[key] == value


def test_layers_and_classes_are_counted_before_any_unit_is_made(monkeypatch):
    monkeypatch.setattr(limits, "WIRES", 20)
    monkeypatch.delattr("perceptron_net.circuit.builder.Builder.unit")
    with pytest.raises(LimitError, match="wires: 21"):
        pn.from_layers([[[1] * 6] * 3, [[1] * 3]], [[0] * 3, [0]])
    sums = [(dict.fromkeys("abcde", weight), 0) for weight in (1, 2, 3)]
    with pytest.raises(LimitError, match="largest score: 21"):  # Three pairs of 5, and 6 votes.
        add_argmax(pn.Builder(), ["p", "q", "r"], sums, set(), bipolar=False)
