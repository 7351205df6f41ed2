"""The circuit's page, used with mouse and keyboard in each browser."""

import itertools
import random
import re
from dataclasses import replace
from fractions import Fraction

import pytest

import perceptron_net as pn
from perceptron_net import limits
from tests.oracle import random_circuit

pytest.importorskip("selenium")
from selenium.webdriver import ActionChains, Keys

from tests.drawing.browsers import DESKTOP, PHONE, one_browser

pytestmark = pytest.mark.xdist_group("browser")


def outputs(page):
    return page.numbers("#outputs output")


def value(page, label):
    return page.control(label).get_property("value")


def comparison(page):
    page.until(lambda: "Comparing" not in page.text("#changed"))
    return page.text("#changed")


def fractional():
    builder = pn.Builder("fractional")
    a, b, c = map(builder.input, "abc")
    builder.output(builder.unit("never", {a: 0.1, b: 0.2}, bias=-0.3))
    builder.output(builder.unit("both", {a: 0.1, b: 0.7}, threshold=0.8, on_tie="high"))
    builder.output(builder.unit("thirds", {a: "1/3", c: "2/3", "both": "-1/7"}, bias=-1))
    return builder.build()


def comparator(width):
    builder = pn.Builder("comparator")
    powers = [2**bit for bit in range(width)]
    a, b = builder.input("a", width), builder.input("b", width)
    builder.output(builder.unit("more", {a: powers, b: [-power for power in powers]}))
    return builder.build()


@one_browser
def test_clicking_through_every_input_agrees_with_python(visit):
    circuit = fractional()
    page, row = visit(circuit), [0, 0, 0]
    for place in (0, 1, 0, 2, 0, 1, 0):  # Raise by the diagram, and lower by the button.
        row[place] ^= 1
        page.click(f"#s{place + 2}" if row[place] else f"button[aria-label={'abc'[place]}]")
        inputs = dict(zip("abc", row, strict=True))
        wanted, steps = list(pn.simulate(circuit, inputs).values()), pn.trace(circuit, inputs)
        assert outputs(page) == wanted
        assert page.numbers("td.current") == [*row, *wanted]
        assert page.numbers(".unit .value") == [step.sum for step in steps]
        lit = sum(sum(step.inputs) for step in steps) + sum(wanted)
        assert len(page.texts(".edge.high")) == lit


@pytest.mark.parametrize("seed", range(2))
@one_browser
def test_the_table_and_the_download_agree_with_python_on_random_circuits(visit, seed):
    circuit = random_circuit(random.Random(seed), 4, 6, reals=1)
    at = dict.fromkeys(circuit.input_names, 1) | {"r0": Fraction(-2, 3)}
    page = visit(circuit, at=at, parts="flat", input_nodes=bool(seed), thresholds=True)
    assert outputs(page) == list(pn.simulate(circuit, at).values())
    page.type(f"threshold of {circuit.units[0].name}", "1/3")
    edited = replace(circuit.units[0], bias=Fraction(-1, 3))
    edited = replace(circuit, units=(edited, *circuit.units[1:]))
    for same in (edited, pn.load(page.download("#download"))):
        table = pn.truth_table(same, fixed={"r0": at["r0"]})
        assert page.numbers("td") == [value for row in table for value in row.values()]


@one_browser
def test_an_edit_in_a_part_of_other_signals_downloads_as_the_same_function(visit):
    def build(weight):
        part = pn.Builder("signed", signals="bipolar")
        p, q = part.input("p"), part.input("q")
        part.output(part.unit("y", {p: weight, q: 1}, threshold=-2, on_tie="low"))
        builder = pn.Builder()
        builder.input("a", 2)
        builder.part("one", part.build(), ["a[0]", "a[1]"])
        builder.part("987654321", pn.load("xor"), ["one.y", "1"])
        builder.output("y", "987654321.y")
        return builder.build()

    page = visit(build(1), parts="boxes", thresholds=True)
    page.click("[aria-label='Open one']")
    assert page.texts("#picture .input text") == ["p = −1", "q = −1"]
    page.type("weight from a[0] to one.y", "-3")
    saved = pn.load(page.download("#download"))
    tables = [list(pn.truth_table(circuit)) for circuit in (saved, build(-3), build(1))]
    assert tables[0] == tables[1] != tables[2]


def test_the_table_follows_an_edited_threshold(visit):
    page = visit("marathon")
    page.click("#s5 .inside")
    page.press("3")  # The old number is selected.
    eager = [row["go"] for row in pn.truth_table("marathon_eager")]
    assert page.numbers("td.first-output") == eager
    assert len(page.texts("td.edited")) == 1 and page.numbers("#s5 .inside") == [3]
    assert "is its threshold" in page.text("#key")
    page.click("#biases")
    assert value(page, "bias of go") == "−3" and "plus the bias" in page.text("#key")
    page.type("weight from weather to go", "-1/2")
    assert page.numbers("td.first-output") == [0, 0, 0, 0, 0, 1, 0, 1]
    assert page.texts(".tag .edited") == ["−0.5"] and len(page.texts(".edge.negative")) == 1
    page.click("#reset")
    assert page.numbers("td.first-output") == [0, 0, 1, 1, 0, 0, 1, 1]
    assert not page.find("#reset").is_enabled() and "#" not in page.driver.current_url
    page.click("#undo")
    assert page.numbers("td.first-output") == [0, 0, 0, 0, 0, 1, 0, 1]
    page.click("[aria-label='bias of go']")
    page.press("x")  # The click selected the number.
    assert value(page, "bias of go") == "x" and page.text("#paused button") == "Put back −3"
    page.click("#paused button")
    assert (value(page, "bias of go"), value(page, "weight from weather to go")) == ("−3", "−0.5")


@one_browser
def test_a_rejected_number_gives_no_result_until_it_is_mended(visit):
    page = visit("adder4")
    for wrong in ("99", "0xff", "011", "-1", "1.5", "1/0", "1e999999999", ""):
        page.type("a", wrong)
        assert page.texts("#outputs output") == ["sum = ?", "cout = ?"]
    page.type("a", "9")
    page.press("9")
    page.type("b", "0011")
    page.click("[aria-label=cin]")
    assert value(page, "a") == "99" and "from 0 to 15" in page.text("#inputs")
    assert set(page.texts("td.output")) == {"?"} and not page.texts(".edge.high")
    assert "in.a" not in page.driver.current_url and not page.find("#download").is_enabled()
    page.type("a", "11")
    assert outputs(page) == [15, 0] and not page.text(".problem, #paused").strip()
    page.type("a", "x")
    page.click("#reset")
    assert outputs(page) == [0, 0] and value(page, "a") == "0"


@one_browser
def test_real_inputs_are_exact_and_a_decimal_comma_is_read(visit):
    page = visit("triangle")
    page.type("x", "0,7")
    for y, inside in (("0.3", 0), ("0.29999999999999999999", 1), ("3e-1", 0)):
        page.type("y", y)
        assert outputs(page) == [inside]
    assert value(page, "x") == "0.7"
    page.type("x", "1,000")
    assert "comma" in page.text(".problem") and page.texts("output") == ["inside = ?"]


def test_the_address_keeps_the_edits_through_reload_and_back(visit, address):
    page = visit("marathon")
    page.click("[aria-label=friend]")
    page.type("threshold of go", "3/2")
    page.click("#biases")
    link = page.driver.current_url
    for return_to_it in (
        page.driver.refresh,
        lambda: page.open("about:blank").driver.back(),
        lambda: page.open(address("marathon")).open(link),
    ):
        return_to_it()
        page.until(lambda: outputs(page) == [1])
        assert value(page, "bias of go") == "−1.5" and page.numbers("#s5 .inside") == [-1.5]
        assert page.find("#biases").is_selected()


@one_browser
def test_a_damaged_address_is_named_and_not_used(visit, address):
    page = visit("marathon")
    for damaged in (
        "in.weather=1&bias.go=-3", "in.weather=1&bias.go=x&end", "in.weather=2&end",
        "in.weather=1&__proto__=1&end", "in.weather=1&part=go&end", "%E0%A4&end",
        "in.weather=1&in.weather=0&end", "w4.go=1&end", "<img src=x>=1&end",
    ):  # fmt: skip
        page.run("document.getElementById('damaged').textContent = ''")
        page.open(f"{address('marathon')}#{damaged}")
        assert "link is damaged" in page.until(lambda: page.text("#damaged"))
        assert outputs(page) == [0] and value(page, "threshold of go") == "5"
    assert "<img src=x>" in page.text("#damaged") and not page.texts("img")


@one_browser
def test_changed_rows_are_counted_and_visited(visit):
    page = visit(comparator(8))
    page.type("weight from a[7] to more", "0")
    changed = [(a, b) for a in range(256) for b in range(256) if (a > b) != (a % 128 > b)]
    assert comparison(page).startswith(f"{len(changed):,} of the 65,536 rows differ")
    page.click("#go-to-change")
    assert tuple(page.numbers("td.current")[:2]) == changed[0]


@one_browser
def test_wide_buses_are_exact_and_their_changes_are_sampled(visit):
    page = visit(comparator(70))
    page.open(f"{page.driver.current_url}#in.a={2**69 + 1}&in.b={hex(2**69)}&end")
    page.until(lambda: outputs(page) == [1])
    assert page.numbers("td.current") == [2**69 + 1, 2**69, 1]
    page.type("weight from a[69] to more", "0")
    found = re.match(r"The 2\^140 .* so (\S+) were drawn at random: (\S+) of", comparison(page))
    tried, changed = (int(text.replace(",", "")) for text in found.groups())
    assert changed / tried == pytest.approx(1 / 4, abs=0.01)
    page.click("#go-to-change")
    a, b, more = page.numbers("td.current")
    assert a > b and not more


@one_browser
def test_a_part_opens_and_shows_only_its_own_equations(visit):
    page = visit("adder4")
    assert page.texts(".equation") == []
    page.type("b", "2")
    page.control("Open fa[1]").send_keys(Keys.ENTER)
    page.driver.refresh()
    assert page.numbers(".input :is(.statement, .value)") == [0, 1, 0]
    assert len(page.texts(".equation")) == 11
    page.type("bias of fa[1].cout", "1")
    assert outputs(page) == [6, 0]
    page.click("[aria-label='Back to adder4']")
    edited = page.until(lambda: page.each(".box.edited", "e.getAttribute('aria-label')"))
    assert edited == ["Open fa[1]"]


@one_browser
def test_a_cone_runs_the_whole_circuit(visit):
    page = visit("adder4", cone="cout", depth=1, at={"a": 9, "b": 8, "cin": 0})
    assert outputs(page) == [1, 1] and len(page.texts(".equation")) == 1
    assert sorted(page.numbers(".cut .statement")) == [0, 1]


def test_back_closes_a_part_and_keeps_the_view_and_the_edits(visit):
    page = visit("alu", PHONE)
    page.click("#zoom-in")
    (before,) = page.boxes("#s100 ellipse")
    drag = ActionChains(page.driver, duration=0).click_and_hold(page.find("#picture"))
    drag.move_by_offset(10, 0).move_by_offset(10, 0).release().perform()
    assert page.boxes("#s100 ellipse")[0]["left"] == pytest.approx(before["left"] + 20, abs=1)
    page.run("document.querySelector('[aria-label^=\"Open low\"]').focus()")
    view = page.boxes("#s100 ellipse")
    page.press(Keys.ENTER)
    page.control("Copy of the part").send_keys(Keys.ARROW_DOWN)
    page.type("bias of low[1].y", "1")
    page.driver.back()
    assert page.until(lambda: page.boxes("#s100 ellipse")) == view
    assert outputs(page) == [2, 0] and page.driver.current_url.endswith("#bias.low%5B1%5D.y=1&end")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_long_names_stay_text_and_leave_outputs_in_view(visit, awkward, awkward_names, size):
    circuit = replace(awkward, outputs=awkward.outputs[7:9])
    page = visit(circuit, size)
    assert (page.driver.title, page.text("header > p")) == (awkward.name, awkward.description)
    assert page.texts("th") == [*awkward_names, *circuit.output_names]
    shown = page.texts(".input :is(.statement, .name)")
    assert [text.removesuffix(" = 0") for text in shown] == awkward_names
    assert len(page.texts("script")) == 2
    frame, *cells = page.boxes("#rows, th, td")
    assert all(frame["left"] <= c["left"] and c["right"] <= frame["right"] + 1 for c in cells)
    page.type("bias of </script> unit", "1")
    page.driver.refresh()
    saved = pn.load(page.download("#download"))
    assert saved.names == circuit.names and saved.units[7].bias == 1


def test_long_numbers_keep_to_their_places(visit):
    page = visit("marathon")
    page.type("threshold of go", "-123456.789")
    page.type("weight from free to go", "99999999")
    circle, number = page.boxes("#s5 ellipse, #s5 .inside")
    assert circle["left"] < number["left"] and number["right"] < circle["right"]
    assert page.texts("#picture text.edited") == ["≈1e8", "≈−1e5"]


def test_it_works_by_keyboard_and_its_controls_have_names(visit):
    page = visit("half_adder", PHONE)
    page.press(Keys.TAB, Keys.SPACE, Keys.TAB, Keys.ENTER)
    assert outputs(page) == [0, 1]
    page.press(*[Keys.TAB] * 5, Keys.ARROW_UP)  # Past the diagram and its buttons, to the table.
    assert page.numbers("td.current") == [1, 0, 1, 0]
    page.control("bias of sum").send_keys(Keys.ARROW_DOWN)
    assert outputs(page) == [0, 0]
    controls = page.driver.find_elements("css selector", "button, input, select, [tabindex]")
    names = [control.accessible_name for control in controls if control.is_displayed()]
    assert all(re.search(r"\w\w", name) for name in names) and len(set(names)) == len(names)


def shaded(page, points, low=-0.5, high=1.5):
    """Whether the plane is orange at each point, for axes with these ends."""
    return page.run(
        """const { x, y, width } = document.querySelector("#plane .border").getBBox();
        return arguments[0].map(([u, v]) => document.querySelector("#plane .high").isPointInFill(
          new DOMPoint(x + width * u, y + width * (1 - v))));""",
        [[(place - low) / (high - low) for place in point] for point in points],
    )


def test_the_regions_follow_the_weights_and_take_clicks(visit):
    points = list(itertools.product([n / 7 - 0.26 for n in range(11)], repeat=2))
    page = visit("triangle")
    assert shaded(page, points, -0.3, 1.3) == [x > 0 and y > 0 and x + y < 1 for x, y in points]
    lines = page.each("#plane .boundary", "e.getAttribute('d')")
    page.type("weight from y to under", "-2")
    assert shaded(page, points, -0.3, 1.3) == [x > 0 and y > 0 and x + 2 * y < 1 for x, y in points]
    moved = page.each("#plane .boundary", "e.getAttribute('d')")
    assert [a == b for a, b in zip(lines, moved, strict=True)] == [True, True, False]
    eighth = round(page.boxes("#plane .border")[0]["width"] / 8)
    page.click("#plane .border", -eighth, eighth)
    assert [float(value(page, name)) for name in "xy"] == pytest.approx([0.3, 0.3], abs=0.03)
    assert outputs(page) == [1]

    page = visit("half_adder")
    assert shaded(page, [(0, 0), (0, 1), (1, 0), (1, 1)]) == [False, True, True, False]
    page.click("#plane .border", 50, -50)
    assert outputs(page) == [0, 1]


@one_browser
def test_a_page_near_the_limit_runs_and_compares(visit):
    rng, part = random.Random(0), pn.Builder("wide")
    part.input("x", 100)
    hidden = [
        part.unit(f"h{n}", {"x": [rng.choice([-1, 1]) for _ in range(100)]}) for n in range(196)
    ]
    part.output(part.unit("y", {name: rng.choice([-1, 1]) for name in hidden}))
    builder = pn.Builder("large")
    builder.part("p", part.build(), [builder.input("x", 100)])
    builder.output(builder.unit("same", {"p.y": 2}, bias=-1))
    circuit, x = builder.build(), rng.getrandbits(100)
    assert 0.98 * limits.PAGE_WIRES < circuit.wires <= limits.PAGE_WIRES
    page = visit(circuit, at={"x": x})
    assert outputs(page) == [pn.simulate(circuit, {"x": x})["same"]]
    page.type("bias of same", "1")
    assert "drawn at random" in comparison(page)
    page.click("#go-to-change")
    x, same = page.numbers("td.current")
    assert same == 1 and pn.simulate(circuit, {"x": int(x)}) == {"same": 0}
