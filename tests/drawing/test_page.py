import itertools
import random
from fractions import Fraction

import pytest

import perceptron_net as pn
from tests.oracle import random_circuit

QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


@pytest.fixture(scope="module")
def browser(program):
    playwright = pytest.importorskip("playwright.sync_api")
    path = program("chromium", "chromium-browser", "google-chrome")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a circuit's page, and afterwards checks that it logged and fetched nothing."""
    page = browser.new_page()
    noise, requests = [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda item: noise.append(str(item)))
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "page.html"

    def open_page(circuit, **options):
        pn.diagram(pn.load(circuit) if isinstance(circuit, str) else circuit, **options).save(path)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert noise == [] and set(requests) == {path.as_uri()}


def number(text):
    return Fraction(text.rpartition("= ")[2].replace("−", "-"))


def numbers(page, selector):
    return [number(text) for text in page.locator(selector).all_text_contents()]


def outputs(page):
    return numbers(page, "#outputs output")


def fractional():
    builder = pn.Builder("fractional")
    a, b, c = map(builder.input, "abc")
    builder.output(builder.unit("never", {a: 0.1, b: 0.2}, bias=-0.3))
    builder.output(builder.unit("both", {a: 0.1, b: 0.7}, threshold=0.8, on_tie="high"))
    builder.output(builder.unit("thirds", {a: "1/3", c: "2/3", "both": "-1/7"}, bias=-1))
    return builder.build()


@pytest.mark.parametrize("circuit", [pn.load("half_adder"), fractional()], ids=repr)
def test_clicking_through_every_input_agrees_with_python(visit, circuit):
    page = visit(circuit)
    names = circuit.input_names
    before = (0,) * len(names)
    for row in itertools.product((0, 1), repeat=len(names)):
        for place, name in enumerate(names):
            if row[place] != before[place]:  # Raise by the diagram, and lower by the button.
                page.click(f"#s{place + 2}" if row[place] else f"button[aria-label={name}]")
        before, inputs = row, dict(zip(names, row, strict=True))
        wanted = list(pn.simulate(circuit, inputs).values())
        steps = pn.trace(circuit, inputs)
        assert outputs(page) == wanted
        assert numbers(page, "tr[aria-current=true] td") == [*row, *wanted]
        for signal, step in enumerate(steps, circuit.first_unit):
            assert numbers(page, f"#s{signal} .value") == [step.sum]
        lit = sum(sum(step.inputs) for step in steps) + sum(wanted)
        assert page.locator(".edge.high").count() == lit


@pytest.mark.parametrize("seed", range(3))
def test_the_table_agrees_with_python_on_random_circuits(visit, seed):
    circuit = random_circuit(random.Random(seed), 4, 6, reals=1)
    at = dict.fromkeys(circuit.input_names, 1) | {"r0": Fraction(-2, 3)}
    page = visit(circuit, at=at, parts="boxes", input_nodes=bool(seed))
    table = pn.truth_table(circuit, fixed={"r0": at["r0"]})
    assert numbers(page, "td") == [value for row in table for value in row.values()]
    assert outputs(page) == list(pn.simulate(circuit, at).values())


def test_the_table_follows_an_edited_threshold(visit):
    page = visit("marathon")
    page.get_by_label("threshold of go").fill("3")
    eager = [row["go"] for row in pn.truth_table(pn.load("marathon_eager"))]
    assert numbers(page, "td.first-output") == eager
    assert page.locator("td.edited").count() == 1 and numbers(page, "#s5 .inside") == [3]
    page.get_by_label("Biases").check()
    assert number(page.get_by_label("bias of go").input_value()) == -3
    page.get_by_label("weight from weather to go").fill("-1/2")
    assert numbers(page, "td.first-output") == [0, 0, 0, 0, 0, 1, 0, 1]
    assert page.locator(".edge.negative").all_text_contents()[0].strip() == "−0.5"
    page.click("#reset")
    assert numbers(page, "td.first-output") == [0, 0, 1, 1, 0, 0, 1, 1]


def test_wide_buses_are_exact_and_bad_values_are_explained(visit):
    builder = pn.Builder("comparator")
    powers = [2**bit for bit in range(70)]
    weights = {builder.input("a", 70): powers, builder.input("b", 70): [-p for p in powers]}
    builder.output(builder.unit("more", weights))
    page = visit(builder.build())
    a, b = (page.get_by_label(name, exact=True) for name in "ab")
    a.fill(str(2**69 + 1))
    b.fill(hex(2**69))
    assert outputs(page) == [1]
    assert numbers(page, "tr[aria-current=true] td") == [2**69 + 1, 2**69, 1]
    for wrong in ("-1", "0.5", str(2**70), "1/0", "1e999999999", "", "x"):
        b.fill(wrong)
        assert "from 0 to 2^70 − 1" in page.inner_text("#inputs") and outputs(page) == [1]
    b.fill(str(2**69 + 1))
    assert outputs(page) == [0] and "Type" not in page.inner_text("#inputs")


def test_real_inputs_are_exact(visit):
    page = visit("triangle")
    page.get_by_label("x", exact=True).fill("0.7")
    for y, inside in (("0.3", 0), ("0.29999999999999999999", 1), ("3e-1", 0)):
        page.get_by_label("y", exact=True).fill(y)
        assert outputs(page) == [inside]


def test_it_works_by_keyboard_at_a_phones_width(visit):
    page = visit("half_adder")
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for key in ("Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    assert outputs(page) == [0, 1]
    page.locator("#scroller").press("ArrowUp")
    assert numbers(page, "tr[aria-current=true] td") == [1, 0, 1, 0]
    page.get_by_label("bias of sum").press("ArrowDown")
    assert outputs(page) == [0, 0]


def test_a_cone_runs_the_whole_circuit(visit):
    page = visit("adder4", cone="cout", depth=1, at={"a": 9, "b": 8, "cin": 0})
    assert outputs(page) == [1, 1] and page.locator(".equation").count() == 1
    assert sorted(numbers(page, ".cut .value")) == [0, 1]


def test_names_stay_text(visit, awkward, awkward_names):
    page = visit(awkward)
    assert page.title() == awkward.name and page.inner_text("header > p") == awkward.description
    assert page.locator("th").all_text_contents() == [*awkward_names, *awkward.output_names]
    assert page.locator(".input text").all_text_contents() == [f"{n} = 0" for n in awkward_names]
    assert page.locator("script").count() == 2
    assert page.locator(".node").count() == 3 * len(awkward_names)
