"""Data frames, truth tables and names as the arguments of simulation."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.api.tables import as_table
from perceptron_net.errors import DataError, OptionError

pd = pytest.importorskip("pandas")


def test_a_frame_goes_by_name():
    circuit = pn.from_expressions("y = a & ~b")
    for frame in ({"b": [0], "a": [1]}, {"B": [False], "note": ["hi"], "A": [True]}):
        assert pn.evaluate(circuit, pd.DataFrame(frame)).tolist() == [[1]]
        assert list(pn.simulate_rows(circuit, pd.DataFrame(frame))) == [{"a": 1, "b": 0, "y": 1}]
    assert pn.evaluate(circuit, pd.DataFrame([[1, 0], [0, 1]])).tolist() == [[1], [0]]
    with pytest.raises(DataError, match="no column for input 'a', 'b'"):
        pn.evaluate(circuit, pd.DataFrame({"p": [1], "q": [0]}))


def test_a_bus_is_one_column_of_numbers_or_of_text():
    frame = pd.DataFrame({"cin": [0, 1], "b": [11, 15], "a": ["0011", "10"]})
    assert [row["sum"] + 16 * row["cout"] for row in pn.simulate_rows("adder4", frame)] == [14, 26]
    assert pn.evaluate("adder4", frame).tolist() == [[0, 1, 1, 1, 0], [0, 1, 0, 1, 1]]
    with pytest.raises(DataError, match="'1001' is not a whole number from 0 to 15"):
        pn.evaluate("adder4", frame.assign(b=[1001, 1001]))


@pytest.mark.parametrize("names", ["pq", "PQ"])
def test_columns_of_different_types_stay_exact(names):
    builder = pn.Builder("above")
    builder.input("p", real=True), builder.input("q", real=True)
    builder.output(builder.unit("y", {"p": 1, "q": -1}, bias=0))
    p, q = names
    narrow = pd.DataFrame({q: [0.1, 0.09], p: np.float32([0.1, 0.1])})
    large = pd.DataFrame({q: [2.0**53, 2.0**53], p: [2**53, 2**53 + 1]})
    for frame in (narrow, large):
        assert pn.evaluate(builder.build(), frame).tolist() == [[0], [1]]
    assert next(iter(pn.simulate_rows(builder.build(), narrow)))["p"] == Fraction(1, 10)


def test_numbers_in_a_frame_are_never_written_as_text():
    column = as_table(pd.DataFrame({"a": np.random.default_rng(0).normal(size=99)})).columns[0]
    assert (column.kind, column.numbers().dtype) == ("number", np.float64)
    assert "_written" not in vars(column.cells)


def test_missing_values_are_named_or_skipped():
    frame, notes = pd.DataFrame({"x1": [1, None, 0], "x2": [1, 1, 1], "z": None}), []
    with pytest.raises(DataError, match=r"row 2, column 'x1'.*missing='skip'"):
        pn.simulate_rows("xor", frame)
    rows = pn.simulate_rows("xor", frame, missing="skip", note=notes.append)
    assert [row["y"] for row in rows] == [0, 1] and "skipped 1 row of 3" in notes[0]


@pytest.mark.parametrize("signals", ["binary", "bipolar"])
def test_a_truth_table_is_a_table(signals):
    circuit = pn.from_layers([[[2, -1, 1], [1, 1, 1]]], [[-0.5, -1.5]], signals=signals)
    table = pn.truth_table(circuit)
    assert list(pn.simulate_rows(circuit, table)) == list(table)
    assert (pn.evaluate(circuit, table) == table.to_array()[:, 3:]).all()
    assert pn.predict(circuit, table).accuracy == 1


def test_evaluate_gives_one_row_for_each_row():
    with pytest.raises(DataError, match="don't-care"):
        pn.evaluate("xor", pd.DataFrame({"x1": ["1", "x"], "x2": [0, 1]}))


def test_a_trace_prints_as_a_table_and_is_still_a_list(pnet):
    steps = pn.trace("half_adder", {"x1": 1, "x2": 1})
    assert [step.unit for step in steps] == list(pn.load("half_adder").units)
    assert steps[-1].output in (0, 1) and str(steps).count("\n") == len(steps)
    assert pnet("simulate", "half_adder", "x1=1", "x2=1", "--trace").stdout.startswith(f"{steps}\n")


def test_wrong_arguments_give_our_errors():
    wrong = [None, 3, {"a": 1}, [[]], object(), pd.Series([1]), pd.DataFrame()]
    for function, value in itertools.product((pn.evaluate, pn.simulate_rows, pn.predict), wrong):
        with pytest.raises((DataError, OptionError)):
            function("xor", value)
        with pytest.raises((DataError, OptionError)):
            function(value, [[0, 1]])
    assert pn.count("xor").ones == {"y": 2}
