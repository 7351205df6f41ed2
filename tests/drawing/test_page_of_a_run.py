"""The page that steps through training, against runs worked by hand and in Python."""

import json
import re

import numpy as np
import pytest
from matplotlib.path import Path

import perceptron_net as pn
from perceptron_net.drawing.page import run_page as module
from perceptron_net.drawing.page.run_page import run_page

THREE = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
BROWSER = pytest.mark.xdist_group("browser")


def recorded(fit):
    return json.loads(re.search(r'id="data">(.*?)</script>', run_page(fit.runs))[1])["runs"]


@pytest.fixture
def visit(tab, tmp_path):
    def open_page(fit, *size):
        (tmp_path / "run.html").write_text(run_page(fit.runs), encoding="utf-8")
        return tab.open((tmp_path / "run.html").as_uri(), *size)

    return open_page


@BROWSER
def test_it_steps_forward_and_back_and_plays(visit):
    page = visit(pn.train(*THREE))
    page.click("#only-updates")
    page.click("#forward")
    page.click("#forward")
    # The textbook's run: (3, 3) is added, then (1, 1) is taken away.
    assert page.texts("#story p")[0] == "Epoch 1, row 3"
    assert page.text(".sum") == "Sum: 3 · 1 + 3 · 1 + 1 = 7"
    assert page.texts("#weights td") == ["3", "−1", "2", "3", "−1", "2", "1", "−1", "0"]
    ring, lows = page.boxes(".ring, .mark")[::-2]
    assert ring["left"] < lows["left"] < lows["right"] < ring["right"]
    before, after = page.each(".before, .after", "e.getAttribute('d')")
    assert before and after and before != after
    page.click("#only-updates")
    page.click("#back")
    assert "row 2" in page.text("#story") and "Nothing changes" in page.text("#story")
    page.click("#last")
    assert page.numbers("#weights td") == [1, 1, -3] and "7 updates" in page.text("#story")
    page.click("#play")
    page.until(lambda: "Epoch 1" in page.text("#story"))
    page.click("#play")
    assert page.text("#play") == "Play"


@BROWSER
def test_many_inputs_and_classes_on_a_phone_with_names_as_text(visit):
    names = ["</script>", "<b>b</b>", "$c"]
    page = visit(pn.train(np.eye(3, dtype=int), names), (360, 740))
    page.click("#forward")
    assert len(page.texts(".sum")) == 3 and sorted(page.texts("#classes li")) == sorted(names)
    assert page.run("return document.documentElement.scrollWidth") <= 360
    assert len(page.texts("script")) == 2
    controls = page.driver.find_elements("css selector", "button, input, [tabindex]")
    assert all(control.accessible_name for control in controls)


@pytest.mark.parametrize(
    ("rows", "labels", "options"),
    [
        (*THREE, {}),
        (*THREE, {"rule": "lp"}),
        (CORNERS, [0, 1, 1, 0], {"kernel": "rbf"}),
        (CORNERS, [0, 1, 1, 0], {"products": 2}),
        ([[0, 0], [4, 1], [1, 4]], [0, 1, 2], {}),
    ],
)
def test_the_regions_of_the_result_are_the_models(rows, labels, options):
    fit = pn.train(rows, labels, **options)
    (run,) = recorded(fit)
    places = np.random.default_rng(0).uniform(0, 1000, (300, 2))
    low, high = np.array([[axis["low"], axis["high"]] for axis in run["plot"]["axes"]]).T
    points = low + (high - low) * places / 1000
    sums = np.array([gate.decision_values(points) for gate in fit.gates])
    wanted = sums.argmax(axis=0) if len(sums) > 1 else sums[0] >= 0
    for code, rings in enumerate(run["models"][run["result"]]["regions"]):
        inside = sum(Path(ring).contains_points(places) for ring in rings) % 2
        assert np.mean(inside == (wanted == code)) > 0.98


def test_a_long_run_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(module, "PAGE_QUIET_VISITS", 3)
    (run,) = recorded(pn.train(*THREE))
    assert [step["updated"] for step in run["steps"]] == [True, False] + [True] * 6
    assert "only updates" in run["omitted"] and "first" not in run["omitted"]
    monkeypatch.setattr(module, "PAGE_CHARACTERS", 1000)
    (run,) = recorded(pn.train(*THREE))
    assert re.match(r"The steps cover the first \d of 18 visits", run["omitted"])
    assert run["models"][run["result"]]["numbers"] == [["1", "1", "−3"]]


def test_the_command_writes_it(pnet, tmp_path):
    (tmp_path / "and.csv").write_text("a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    assert pnet("train", "and.csv", "--plot", "run.html").exit_code == 0
    assert (tmp_path / "run.html").read_text("utf-8") == run_page(pn.train("and.csv").runs)
