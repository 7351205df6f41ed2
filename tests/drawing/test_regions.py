from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import perceptron_net as pn
from perceptron_net.api.plots import plot_regions


def drawn(circuit, **options):
    return plot_regions(circuit, Figure().add_subplot(), **options)


def is_shaded_high(ax, point):
    (region,) = (each for each in ax.collections if each.get_gid() == "region1")
    rings = region.get_paths()[0].to_polygons()
    return sum(type(region.get_paths()[0])(ring).contains_point(point) for ring in rings) % 2 == 1


def test_the_triangle_shows_its_triangle_and_three_lines():
    ax = drawn("triangle")
    points = [(0.2, 0.2), (0.9, 0.05), (0.6, 0.6), (-0.1, 0.5), (0.5, -0.1)]
    assert [is_shaded_high(ax, point) for point in points] == [True, True, False, False, False]
    right_of, above, under = (line.get_xydata() for line in ax.lines)
    assert np.allclose([right_of[:, 0], above[:, 1], under.sum(axis=1) - 1], 0)


def test_xor_is_high_between_its_two_lines():
    ax = drawn("xor")
    assert sorted(round(line.get_xydata()[0].sum(), 9) for line in ax.lines) == [0.5, 1.5]
    assert [is_shaded_high(ax, (x, x)) for x in (0.1, 0.5, 0.9)] == [False, True, False]


@pytest.mark.parametrize("outer", ["binary", "bipolar"])
@pytest.mark.parametrize("inner", ["binary", "bipolar"])
def test_held_inputs_and_parts_of_either_kind_agree_with_the_circuit(outer, inner):
    part = pn.Builder(signals=inner)
    part.input("x", 3)
    part.output(part.unit("y", {"x": [2, -2, 2]}, bias=-1))
    builder = pn.Builder(signals=outer)
    builder.output("y", builder.part("p", part.build(), [list(map(builder.input, "abc"))]))
    circuit, low = builder.build(), -1 if outer == "bipolar" else 0
    for c in (low, 1):
        ax = drawn(circuit, at={"c": c})
        for a, b in [(low, low), (low, 1), (1, low), (1, 1)]:
            high = pn.simulate(circuit, {"a": a, "b": b, "c": c})["y"] == 1
            assert is_shaded_high(ax, (a, b)) == high


def test_rows_are_marked_by_their_own_labels(pnet):
    Path("rows.csv").write_text("y,x,inside\n0.1,0.2,0\n3,2,1\n")
    ax = drawn("triangle", data="rows.csv")
    marks = {c.get_label(): c.get_offsets().tolist() for c in ax.collections if not c.get_gid()}
    assert marks == {"inside = 0": [[0.2, 0.1]], "inside = 1": [[2, 3]]}
    assert pnet("render", "triangle", "--regions", "--data", "rows.csv").stdout.count("<svg") == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("full_adder --regions", "Hold the others, as in --at cin=0"),
        ("not --regions", "has 1"),
        ("xor --regions -o x.html", "names no kind of plot"),
        ("xor --regions --summary", "--summary is for diagrams"),
        ("xor --data rows.csv", "--data goes with --regions"),
    ],
)
def test_what_cannot_be_drawn_is_explained(pnet, words, cause):
    result = pnet("render", *words.split())
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_a_few_rows_do_not_crop_the_triangle():
    rows = pytest.importorskip("pandas").DataFrame({"x": [0.2, 0.7], "y": [0.2, 0.6]})
    ax = pn.plot_regions("triangle", Figure().subplots(), data=rows)
    assert all(low < 0 and high > 1 for low, high in (ax.get_xlim(), ax.get_ylim()))


def test_a_lone_line_is_seen_to_slope_whatever_the_inputs_scales():
    builder = pn.Builder()
    builder.input("income", real=True)
    builder.input("age", real=True)
    builder.unit("y", {"income": 0.001, "age": 2}, bias=-150)
    builder.output("y")
    ax = pn.plot_regions(builder.build(), Figure().subplots())
    assert ax.get_xlim()[1] > 150_000 and 75 < ax.get_ylim()[1] < 150


def test_three_classes_whose_lines_meet_in_a_point_get_a_view_of_their_own_size():
    fit = pn.train([[1, 1], [5, 2], [3, 7]], ["a", "b", "c"])
    assert np.ptp(drawn(fit.to_circuit()).get_xlim()) > 1


def test_rows_labelled_minus_one_are_low_for_a_circuit_of_zeros_and_ones(tmp_path):
    (path := tmp_path / "rows.csv").write_text("x,y,inside\n0.2,0.2,1\n2,2,-1\n")
    marks = {each.get_label(): each for each in drawn("triangle", data=path).collections}
    assert marks["inside = 0"].get_offsets().tolist() == [[2, 2]]
