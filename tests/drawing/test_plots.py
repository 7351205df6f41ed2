import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import perceptron_net as pn
from perceptron_net.drawing.plots import animation, plane, plot_epochs, plot_fit, save_plot
from perceptron_net.errors import OptionError

# Matplotlib reports a degenerate plot as a warning. Not every machine has a Chinese font.
pytestmark = pytest.mark.filterwarnings("ignore:the plot.s fonts", "error::RuntimeWarning")

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
XOR = [0, 1, 1, 0]


@pytest.fixture(scope="module")
def three_points():
    return pn.train([[3, 3], [4, 3], [1, 1]], [1, 1, -1])


def drawn(fit, **options):
    return plot_fit(fit, Figure().add_subplot(), **options)


def marks(ax, label):
    (found,) = (item for item in ax.collections if item.get_label().startswith(label))
    return found.get_offsets().tolist()


def lines(ax, gid):
    return [line.get_xydata() for line in ax.lines if line.get_gid() == gid]


def colour_at(ax, point):
    """Whether the picture is warm (the + side) or cool (the − side) at a point."""
    stream = io.BytesIO()
    ax.figure.savefig(stream, format="png", dpi=ax.figure.dpi)
    image = Image.open(stream)
    x, y = ax.transData.transform(point)
    red, _, blue, _ = image.getpixel((int(x), int(image.height - y)))
    return "+" if red > blue else "−" if blue > red else None


def test_points_boundary_margin_and_normal(three_points):
    ax = drawn(three_points)
    assert (marks(ax, "y = 1"), marks(ax, "y = −1")) == ([[3, 3], [4, 3]], [[1, 1]])
    assert np.allclose(lines(ax, "boundary")[0].sum(axis=1), 3)
    assert np.allclose([line.sum(axis=1) for line in lines(ax, "margin")], [[2, 2], [4, 4]])
    (arrow,) = (text for text in ax.texts if text.get_gid() == "normal")
    step = np.subtract(arrow.xy, arrow.xyann)
    assert step[0] == pytest.approx(step[1]) and step[0] > 0
    assert (colour_at(ax, (4, 4)), colour_at(ax, (0.5, 0.5))) == ("+", "−")


def test_each_step_shows_the_mistake_against_the_line_before_it_moves(three_points):
    history = [(0, 0), (3, 1), (2, 0), (1, -1), (0, -2), (3, -1), (2, -2)]
    for updates, ((w, b), row) in enumerate(zip(history, "1333133", strict=True)):
        ax = drawn(three_points, updates=updates)
        assert marks(ax, f"mistake: row {row}") == [[3, 3] if row == "1" else [1, 1]]
        assert f"w = ({w}, {w}), b = {b}".replace("-", "−") in ax.get_title()
        for line in lines(ax, "boundary"):
            assert np.allclose(w * line.sum(axis=1) + b, 0)
    with pytest.raises(OptionError, match="from 0 to 7"):
        drawn(three_points, updates=8)


@pytest.mark.parametrize(("updates", "side"), [(0, "+"), (4, "−")])
def test_zero_weights_have_one_region_and_no_line(three_points, updates, side):
    ax = drawn(three_points, updates=updates)
    assert not lines(ax, "boundary") and ax.texts[0].get_text().startswith("w = 0")
    assert colour_at(ax, (2, 2)) == side


@pytest.mark.parametrize("rows", [[[4], [5]], [[4, 0], [5, 0]]])
def test_a_vertical_boundary(rows):
    (line,) = lines(drawn(pn.train(rows, [-1, 1])), "boundary")
    assert np.allclose(line[:, 0], 4.5) and line[:, 1].min() < 0 < line[:, 1].max()


@pytest.mark.parametrize("options", [{"kernel": "poly"}, {"kernel": "rbf"}, {"products": True}])
def test_curved_regions_hold_their_points(options):
    fit = pn.train(CORNERS, XOR, **options)
    ax = drawn(fit)
    outside = np.array(CORNERS) * 1.4 - 0.2  # Just clear of the marks.
    wanted = ["+" if label else "−" for label in fit.predict(outside)]
    assert [colour_at(ax, point) for point in outside] == wanted and len(set(wanted)) == 2


def test_only_rows_that_carry_weight_are_ringed():
    fit = pn.train([[3, 3], [4, 3], [1, 1]], [1, 1, -1], rule="dual")
    assert marks(drawn(fit), "α > 0") == [[3, 3], [1, 1]]


def test_the_witness_is_marked():
    ax = drawn(pn.train(CORNERS, XOR))
    assert marks(ax, "witness: rows 1, 2, 3, 4") == CORNERS and "not separable" in ax.get_title()


def test_more_features_are_drawn_as_distances():
    rows = np.random.default_rng(0).integers(-9, 9, (30, 5))
    labels = np.where(rows @ [1, -2, 3, 0, 1] > 0, 1, -1)
    fit = pn.train(rows, labels)
    distances = (rows @ fit.weights + fit.bias) / np.linalg.norm(fit.weights)
    wanted = np.column_stack([np.arange(1, 31), distances])
    assert np.allclose(marks(drawn(fit), "y = 1"), wanted[labels > 0])


def test_many_rows_are_sampled_and_say_so(monkeypatch):
    monkeypatch.setattr(plane, "PLOTTED_ROWS", 50)
    rows = np.random.default_rng(0).integers(-99, 99, (400, 2))
    ax = drawn(pn.train(rows, rows[:, 0] > 0))
    assert len(marks(ax, "y = True") + marks(ax, "y = False")) == 50
    assert ax.get_legend().get_title().get_text() == "50 of 400 rows"


def test_mistakes_and_loss_by_epoch(three_points):
    for show, wanted in (("mistakes", [2, 1, 1, 2, 1, 0]), ("loss", [7, 4, 1, 7, 2, 0])):
        (line,) = plot_epochs(three_points, Figure().add_subplot(), show=show).lines
        assert line.get_xydata().tolist() == [[n, value] for n, value in enumerate(wanted, 1)]
    (line,) = plot_epochs(pn.train(CORNERS, XOR, epochs=450), Figure().add_subplot()).lines
    assert set(line.get_ydata()) == {4} and line.get_xdata()[-1] == 450


def test_a_run_that_restarts_shows_the_errors_after_each_update():
    fit = pn.train(CORNERS, [0, 0, 0, 1], order="restart")
    (line,) = plot_epochs(fit, Figure().add_subplot()).lines
    sums = [np.array(CORNERS) @ m.weights + m.bias for m in fit.after(range(fit.updates + 1))]
    wanted = [((each >= 0) != [0, 0, 0, 1]).sum() for each in sums]
    assert line.get_ydata().tolist() == wanted and (wanted[0], wanted[-1]) == (3, 0)


@pytest.mark.parametrize("width", [1, 2, 4])
def test_one_map_holds_each_row_in_its_own_class(width):
    rows = np.array(
        [[1, 0, 2, 1], [2, 1, 0, 0], [4, 5, 1, 1], [5, 4, 0, 3], [7, 0, 1, 1], [8, 1, 2, 0]]
    )
    fit = pn.train(rows[:, :width], list("AABBCC"), rule="lp")
    ax = drawn(fit)
    regions = {item.get_gid(): item.get_paths()[0] for item in ax.collections if item.get_gid()}
    for code, label in enumerate("ABC"):
        assert (
            regions[f"region{code}"].contains_points(marks(ax, f"y = {label}")).tolist()
            == [True] * 2
        )


def test_many_classes_of_many_features_show_their_leads(tmp_path):
    fit = pn.train(np.eye(4) * 2, list("ABCD"))
    scores = fit.model.decision_values(np.eye(4) * 2)[2]
    assert marks(drawn(fit), "y = C") == [[3, scores[2] - np.delete(scores, 2).max()]]
    save_plot(fit, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as image:
        assert image.n_frames == fit.updates + 1


def test_a_gif_has_a_frame_for_each_update_up_to_a_limit(three_points, tmp_path, monkeypatch):
    for most, frames in ((100, 8), (4, 5)):
        monkeypatch.setattr(animation, "ANIMATED_UPDATES", most)
        save_plot(three_points, tmp_path / "run.gif")
        with Image.open(tmp_path / "run.gif") as image:
            assert image.n_frames == frames


def test_names_stay_text(awkward_names, tmp_path):
    across, up, target, low = (" ".join(awkward_names[n::4]) for n in range(4))
    rows = [(across, up, target), (0, 0, "_" + low), (2, 3, "$b$")]
    text = "\n".join(",".join('"' + str(c).replace('"', '""') + '"' for c in row) for row in rows)
    (tmp_path / "data.csv").write_text(text, encoding="utf-8")
    fit = pn.train(tmp_path / "data.csv")
    for name in ("a.svg", "b.svg"):
        save_plot(fit, tmp_path / name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    shown = {text.text for text in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert {across, up, f"{target} = _{low}", f"{target} = $b$"} <= shown
    assert target in ElementTree.fromstring(f"<p>{fit._repr_html_()}</p>").itertext()


def test_the_command_plots_every_gate(pnet, tmp_path):
    (tmp_path / "data.csv").write_text("x,z,kind\n0,0,ant\n4,0,bee\n0,4,cat\n")
    assert pnet("train", "data.csv", "--plot", "plot.svg").exit_code == 0
    assert (tmp_path / "plot.svg").read_text(encoding="utf-8").count("converged") == 1
    pnet("train", "data.csv", "--plot", "plot.svg", "--multiclass", "one-vs-rest")
    assert (tmp_path / "plot.svg").read_text(encoding="utf-8").count("converged") == 3
    result = pnet("train", "data.csv", "--plot", "plot.bmp")
    assert result.exit_code == 2 and ".png, .svg, .pdf, .gif" in result.stderr


def test_characters_that_the_fonts_lack_are_named_once(tmp_path, recwarn):
    fit = pn.train([0, 1], ["a", "\U00010450\U00010451"])
    save_plot(fit, tmp_path / "a.svg")
    assert not recwarn
    save_plot(fit, tmp_path / "a.png")
    (warning,) = recwarn
    assert "lack '\U00010450', '\U00010451'" in str(warning.message)


def test_a_fit_shows_itself_in_a_notebook(three_points):
    html = three_points._repr_html_()
    assert "w = (1, 1), b = −3" in html and "data:image/png;base64," in html


def test_the_command_names_missing_characters_in_a_note(pnet, tmp_path, recwarn):
    (tmp_path / "data.csv").write_text("\U00010450,y\n0,0\n1,1\n", encoding="utf-8")
    result = pnet("train", "data.csv", "--plot", "plot.png")
    assert "the plot's fonts lack '\U00010450'" in result.stderr and not recwarn


@pytest.mark.parametrize(
    ("rows", "labels"),
    [([[30, 33], [34, 31], [31, 21]], [1, 1, -1]), ([[-5], [-3]], [0, 1]), (CORNERS, [0, 1, 2, 2])],
)
def test_the_boundary_alone_has_its_axes_through_the_origin(rows, labels):
    ax = drawn(pn.train(rows, labels), boundary_only=True)
    ax.figure.draw_without_rendering()
    x, y = origin = ax.transData.transform((0, 0))
    assert ax.bbox.contains(*origin) and not lines(ax, "margin")
    left, bottom = (ax.spines[side] for side in ("left", "bottom"))
    assert left.get_transform().transform(left.get_path().vertices)[:, 0] == pytest.approx(x)
    assert bottom.get_transform().transform(bottom.get_path().vertices)[:, 1] == pytest.approx(y)


def test_the_command_draws_the_boundary_alone(pnet, tmp_path):
    (tmp_path / "rows.csv").write_text("a,b,y\n3,3,1\n4,3,1\n1,1,0\n")
    assert pnet("train", "rows.csv", "--plot", "alone.svg", "--boundary-only").exit_code == 0
    drawing = (tmp_path / "alone.svg").read_text("utf-8")
    assert 'id="boundary"' in drawing and 'id="margin"' not in drawing
    assert "needs --plot" in pnet("train", "rows.csv", "--boundary-only").stderr
    page = pnet("train", "rows.csv", "--plot", "run.html", "--boundary-only")
    assert "--boundary-only is for a figure" in page.stderr and not page.stdout


def test_a_file_of_the_boundary_alone_has_no_curves(three_points, tmp_path):
    save_plot(three_points, tmp_path / "alone.svg", boundary_only=True)
    svg = (tmp_path / "alone.svg").read_text("utf-8")
    assert 'id="boundary"' in svg and "epoch" not in svg and "margin" not in svg
    with pytest.raises(OptionError, match="boundary_only=True is for a figure"):
        save_plot(three_points, tmp_path / "alone.html", boundary_only=True)
