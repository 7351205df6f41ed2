"""The page of a clocked circuit, against the defining evaluator."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

import perceptron_net as pn
from perceptron_net.circuit.values import output_index
from perceptron_net.simulation.definition import run_sequence

pytest.importorskip("selenium")

from tests.drawing.browsers import one_browser

pytestmark = pytest.mark.xdist_group("browser")

STEP = """for (const row of arguments[0]) {
  document.querySelectorAll("#inputs button").forEach((button, n) => {
    if (button.getAttribute("aria-pressed") !== String(row[n] === 1)) button.click();
  });
  if (row !== arguments[0].at(-1)) document.getElementById("step").click();
}"""


def lanes(page):
    spoken = page.each(".lane.output", "e.getAttribute('aria-label').replaceAll('−', '-')")
    return [[int(word) for word in text.split()[1:]] for text in spoken]


def wanted(circuit, rows):
    steps = (output_index(circuit).values(m.outputs).values() for m in run_sequence(circuit, rows))
    return [list(lane) for lane in zip(*steps, strict=True)]


@pytest.mark.parametrize(
    "name", ["latch", "counter", "serial_adder", "sequence_detector", "heat_and_cold", "hopfield"]
)
@one_browser
def test_the_waveform_agrees_with_python(visit, name):
    circuit, rng = pn.load(name), random.Random(1)
    rows = [[int(rng.random() < 0.6) for _ in circuit.input_names] for _ in range(9)]
    page = visit(name)
    page.run(STEP, rows)
    assert lanes(page) == wanted(circuit, rows)


@pytest.mark.parametrize(
    ("browser", "update"),
    [("chromium", "together"), ("firefox", "in_order")],
    indirect=["browser"],
    scope="session",
)
def test_an_edit_replays_the_steps_and_downloads(visit, update):
    builder = pn.Builder("keeper", update=update, on_tie="keep")
    up, down = builder.input("up"), builder.input("down")
    builder.output(builder.unit("held", {up: 1, down: -2}))
    builder.output(builder.unit("echo", {"held": 2}, bias=-1))
    circuit, rows = builder.build(), [[1, 0], [0, 0], [1, 1], [0, 0], [0, 1], [0, 0], [0, 0]]
    page = visit(circuit)
    page.run(STEP, rows)
    assert lanes(page) == wanted(circuit, rows)
    page.type("weight from up to held", "2")
    edited = replace(circuit.units[0], weights=(Fraction(2), -2))
    edited = replace(circuit, units=(edited, circuit.units[1]))
    page.driver.refresh()
    saved = pn.load(page.download("#download"))
    assert lanes(page) == wanted(edited, rows) == wanted(saved, rows) != wanted(circuit, rows)
    page.click("#restart")
    assert lanes(page) == [[0], [0]]
    page.click("#step-back")  # It undoes the restart.
    assert lanes(page) == wanted(edited, rows)
