"""The page that steps through training, against runs worked by hand and in Python."""

import json
import math
import re
from fractions import Fraction
from itertools import chain

import numpy as np
import pytest
from matplotlib.path import Path

import perceptron_net as pn
from perceptron_net.drawing.page import run_page as module
from perceptron_net.drawing.page.run_page import run_page
from perceptron_net.training import trace

THREE = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
BROWSER = pytest.mark.xdist_group("browser")
PHONE = 390, 720
# Each word or number that is small, cropped or broken over two lines, and ticks that overlap.
FAULTS = r"""
const [faults, texts] = [[], document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)];
while (texts.nextNode()) {
  const [node, parent] = [texts.currentNode, texts.currentNode.parentElement];
  const frame = (parent.closest("svg, section") ?? document.body).getBoundingClientRect();
  const size = parseFloat(getComputedStyle(parent).fontSize) * (parent.getScreenCTM?.().a ?? 1);
  for (const word of node.data.matchAll(/[\p{L}\d.]+/gu)) {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    const [box, ...rest] = [...range.getClientRects()].filter(({ width }) => width > 0);
    if (!box) continue;
    const inside = box.left >= frame.left && box.right <= frame.right && box.bottom <= frame.bottom;
    if (size < 12.5 || !inside || rest.some(({ top }) => top > box.top + 5)) faults.push(word[0]);
  }
}
const ticks = [...document.querySelectorAll("#plane text")].map((e) => e.getBoundingClientRect());
const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
if (ticks.some((a, n) => ticks.slice(0, n).some((b) => meet(a, b)))) faults.push("ticks overlap");
if (document.documentElement.scrollWidth > innerWidth) faults.push("too wide");
return faults;
"""


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["runs"]


def recorded(fit):
    return data_in(run_page(fit.runs))


@pytest.fixture
def visit(tab, tmp_path):
    def open_page(fit, *size, at=""):
        path = tmp_path / f"run{len(list(tmp_path.iterdir()))}.html"
        path.write_text(run_page(fit.runs), encoding="utf-8")
        tab.open(f"{path.as_uri()}#{at}", *size)
        # Firefox's driver can take a change of the last page's address for this one's loading.
        shown = "return document.querySelector('#story p') && location.href.split('#')[0]"
        tab.until(lambda: tab.run(shown) == path.as_uri())
        return tab

    return open_page


@BROWSER
def test_it_steps_forward_and_back_and_plays(visit):
    page = visit(pn.train(*THREE))
    assert "w ← w + η·y·x and b ← b + η·y, with η = 1." in page.text("#rule")
    page.click("#only-updates")
    page.click("#forward")
    assert "The tie counts as a mistake" in page.text("#story")
    page.click("#forward")
    # The textbook's run: (3, 3) is added, then (1, 1) is taken away.
    assert page.texts("#story p")[0] == "Epoch 1, row 3: update 2"
    assert page.text(".sum") == "Sum = 3·1 + 3·1 + 1 = 7"
    assert page.texts("#factors li") == ["w ← w + η·y·x", "η = 1", "y = −1"]
    assert page.texts("#weights li")[1:] == ["w(x2) = 3 + 1·(−1)·1 = 2", "b = 1 + 1·(−1) = 0"]
    ring, lows = page.boxes(".ring, .mark")[::-2]
    assert ring["left"] < lows["left"] < lows["right"] < ring["right"]
    before, after = page.each(".before, .after", "e.getAttribute('d')")
    assert before and after and before != after
    page.until(lambda: page.driver.current_url.endswith("#update=2"))
    page.click("#only-updates")
    page.click("#back")
    assert page.texts("#story p")[0] == "Epoch 1, row 2: no update"
    page.until(lambda: page.driver.current_url.endswith("#visit=2"))
    page.run("location.hash = 'update=8'")
    page.until(lambda: page.find("#lost").is_displayed())
    page.click("#last")
    assert page.numbers("#weights li") == [1, 1, -3] and "7 updates" in page.text("#story")
    page.click("#play")
    page.until(lambda: "Epoch 1" in page.text("#story"))
    page.click("#play")
    assert page.text("#play") == "Play"


@BROWSER
def test_many_inputs_and_classes_on_a_phone_with_names_as_text(visit):
    names = ["</script>", "<b>b</b>", "$c"]
    page = visit(pn.train(np.eye(3, dtype=int), names), PHONE, at="visit=1")
    assert len(page.texts(".sum")) == 3 and sorted(page.texts("#classes li")) == sorted(names)
    assert len(page.texts("script")) == 2
    controls = page.driver.find_elements("css selector", "button, input")
    assert all(control.accessible_name for control in controls)
    assert page.run(FAULTS) == []


@BROWSER
@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"rule": "dual"}, PHONE),
        ({"rule": "delta", "scale": True, "epochs": 2}, PHONE),
        ({}, (1280, 800)),
    ],
)
def test_the_plot_and_the_weights_are_seen_together(visit, options, size):
    page = visit(pn.train(*THREE, **options), size, at="update=2")
    assert page.texts("#story p")[0].endswith("update 2")
    plot, weights = page.boxes("#plane, #weights")
    assert plot["top"] > 0 and plot["height"] >= 150 and weights["bottom"] <= size[1]
    assert page.run(FAULTS) == []


@BROWSER
def test_long_names_and_large_numbers_stay_whole(visit, tmp_path):
    head = "annual_household_income_before_tax_in_euros_as_declared,secondsSinceTheEpochBegan,y"
    rows = [f"{-25_000_000 * a},{1_700_000_000 + b},{a ^ b}" for a, b in CORNERS]
    (tmp_path / "long.csv").write_text("\n".join([head, *rows]))
    page = visit(pn.train(tmp_path / "long.csv", epochs=2), PHONE, at="update=2")
    assert "1700000001" in page.texts("#plane text") and page.run(FAULTS) == []
    page.run("document.getElementById('weights').scrollIntoView({block: 'end'})")
    plot, weights = page.boxes("#plane, #weights")
    assert 0 < plot["top"] < plot["bottom"] < weights["top"] < weights["bottom"] < PHONE[1] + 1
    page.run("document.getElementById('last').click()")
    assert "No gate fits" in page.text("#more") and len(page.texts("#more tbody tr")) == 5
    assert page.run(FAULTS) == []


def value(text):
    """Arithmetic as the page writes it, done in fractions."""
    text = re.sub(r"[\d.]+(e-?\d+)?", r"Fraction('\g<0>')", text.replace("−", "-"))
    text = text.replace("·", "*").replace("²", "**2").replace("³", "**3")
    return eval(text, {"Fraction": Fraction, "exp": math.exp, "tanh": math.tanh})


def checked(equation):
    """The number that an equation ends on, if its working comes to that."""
    *working, result = map(value, re.split("[=≈]", equation)[1:])
    for total in working:
        assert total == (pytest.approx(result, rel=1e-4, abs=1e-4) if "≈" in equation else result)
    return result


BITS = np.random.default_rng(0).integers(0, 2, (20, 10))
AND, XOR = (CORNERS, [0, 0, 0, 1]), (CORNERS, [0, 1, 1, 0])
MANY, WIDE = ([[0, 1], [4, 1], [1, 4], [5, 2]], list("abcb")), (BITS, BITS[:, 0] | BITS[:, 3])


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (THREE, {"rate": "1/3", "start": "1,-2,0.5"}),
        (THREE, {"update": "error", "order": "3,1,2"}),
        (THREE, {"rule": "dual", "update": "error", "order": "batch"}),
        (THREE, {"rule": "dual", "scale": True}),
        (THREE, {"rule": "dual", "scale": True, "order": "batch"}),
        (THREE, {"rule": "hebb", "fixed_bias": True}),
        (THREE, {"rule": "delta", "scale": True, "epochs": 3}),
        (THREE, {"rule": "delta", "order": "batch", "epochs": 3}),
        (THREE, {"penalty": "elasticnet", "alpha": 0.1, "epochs": 9}),
        (THREE, {"penalty": "l1", "alpha": 0.7, "epochs": 9}),
        (THREE, {"kernel": "rbf", "gamma": 0.5}),
        (AND, {"update": "error", "on_tie": "low", "order": "restart"}),
        (AND, {"order": "batch", "rate": 0.1}),
        (XOR, {"kernel": "poly", "degree": 3, "gamma": 2, "order": "shuffle"}),
        (XOR, {"kernel": "sigmoid", "coef0": -1, "epochs": 3}),
        (XOR, {"products": True}),
        (MANY, {"rate": 2}),
        (MANY, {"order": "batch", "scale": True}),
        (MANY, {"penalty": "l2", "alpha": 0.1, "epochs": 3}),
        (MANY, {"kernel": "poly"}),
        (WIDE, {"rule": "winnow", "rate": 3}),
        (WIDE, {"rule": "dual"}),
        (WIDE, {"kernel": "rbf"}),
    ],
)
def test_every_step_adds_up_and_is_numbered_as_in_the_trace(data, options):
    fit = pn.train(*data, **options)
    (run,) = recorded(fit)
    for step in run["steps"]:
        named = [equation for _, equation in step["kernels"] + step["factors"]]
        for equation in step["inputs"] + step["sums"] + named:
            checked(equation)
        before, after = (run["models"][step[when]]["numbers"] for when in ("before", "after"))
        numbers = [list(map(checked, own)) for own in before]
        for gate, place, _, equation in step["changes"]:
            result = checked(equation)
            if place is not None:
                first = re.search(r"−?[\d.]+(e−?\d+)?(/\d+(?=\)))?", equation.replace("(0, ", "("))
                assert value(first[0]) == numbers[gate][place]
                numbers[gate][place] = result
        assert numbers == [list(map(checked, own)) for own in after]
    updates = [step for step in run["steps"] if step["update"]]
    traced = trace.steps(fit.gates[0])[1:]
    assert [(s["update"], s["epoch"]) for s in updates] == [(t.update, t.epoch) for t in traced]
    ties = [s["row"] for s in run["steps"] if "The tie" in s["judgement"]]
    assert ties == [row for update in traced for row in update.ties]
    if not options.get("scale"):
        assert run["models"][-1]["numbers"] == run["result"]["numbers"]


def test_the_scaling_is_shown_and_the_result_is_for_the_raw_inputs():
    fit = pn.train([[10], [30]], [0, 1], scale=True)
    (run,) = recorded(fit)
    assert run["steps"][0]["inputs"] == ["= (10 − 20)/10 = −1"]
    assert run["models"][-1]["numbers"] == [["= 2", "= 0"]]
    assert run["result"]["numbers"] == [["= 0.2", "= −4"]]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("0,0,0 0,1,1 1,0,1 1,1,0", []),
        ("0,0,0 0,0,1 1,0,1", []),
        ("3,3,1 4,3,1 1,1,0", ["--epochs", "2"]),
        ("3,3,1 4,3,1 1,1,0", ["--rule", "delta", "--rate", "1"]),
        ("3,3,1 4,3,1 1,1,0", ["--rule", "hebb"]),
    ],
)
def test_the_ending_is_the_commands(pnet, tmp_path, rows, options):
    (tmp_path / "rows.csv").write_text("\n".join(["a,b,y", *rows.split()]))
    report = pnet("train", "rows.csv", "--plot", "run.html", *options).stdout
    ending = data_in((tmp_path / "run.html").read_text("utf-8"))[0]["ending"]
    said = [*ending["lines"], *ending["verdict"]]
    words = " ".join(part if isinstance(part, str) else " ".join(chain(*part)) for part in said)
    assert f"y: {ending['status']}\n" in report
    for line in report.split("\n\n")[2].splitlines():
        assert " ".join(line.split()) in " ".join(words.split())


@pytest.mark.parametrize("options", [{"rule": "lp"}, {"rule": "margin"}, {"minimal": True}])
def test_only_lp_is_called_a_linear_program(options):
    (run,) = recorded(pn.train(*AND, **options))
    assert ("linear program" in str(run)) == (options == {"rule": "lp"}) and not run["steps"]


def test_the_widest_margin_says_what_it_rests_on():
    (run,) = recorded(pn.train(*THREE, rule="margin"))
    assert run["ending"]["lines"][-1] == f"It is {math.sqrt(2):.6g}, and rests on rows 1, 3."


def test_an_input_called_b_is_told_from_the_bias(tmp_path):
    (tmp_path / "or.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n")
    assert recorded(pn.train(tmp_path / "or.csv"))[0]["names"] == ["w(a)", "w(b)", "bias"]


@pytest.mark.parametrize(
    ("options", "working"),
    [
        ({"rule": "delta", "epochs": 30}, "= 0.03 + 0.01·0.78·4 = 0.0612"),
        ({"order": "batch"}, "= 6 + 0 + 1·(−1)·1 = 5"),
    ],
)
def test_a_second_update_is_as_by_hand(options, working):
    (run,) = recorded(pn.train(*THREE, **options))
    (step,) = (step for step in run["steps"] if step["update"] == 2)
    assert step["changes"][0][2:] == ["w(x1)", working]


@pytest.mark.parametrize(("tie", "shaded"), [("low", [True, False]), ("high", [False, True])])
def test_a_tie_is_shaded_as_its_answer(tie, shaded):
    (run,) = recorded(pn.train(*AND, on_tie=tie))
    assert list(map(bool, run["models"][0]["regions"])) == shaded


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
    for code, rings in enumerate(run["result"]["regions"]):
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
    assert run["result"]["numbers"] == [["= 1", "= 1", "= −3"]]


def test_the_command_writes_it(pnet, tmp_path):
    (tmp_path / "and.csv").write_text("a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    assert pnet("train", "and.csv", "--plot", "run.html").exit_code == 0
    assert (tmp_path / "run.html").read_text("utf-8") == run_page(pn.train("and.csv").runs)
