"""What the circuit's page has in view, how large its text is, and the words that it uses."""

from pathlib import Path

import pytest

import perceptron_net as pn

pytest.importorskip("selenium")
from selenium.webdriver import ActionChains

from tests.drawing.browsers import DESKTOP, one_browser

pytestmark = pytest.mark.xdist_group("browser")

SMALL_PHONE = (390, 720)
DATA = Path(__file__).parents[2] / "examples" / "data"
SCROLLERS = """return [...document.querySelectorAll("main *:not(input, select, svg *)")].filter(
  (e) => /auto|scroll/.test(getComputedStyle(e).overflow)).length"""


@pytest.fixture(scope="session")
def picnic():
    return pn.train(DATA / "picnic.csv").to_circuit()


@pytest.fixture(scope="session")
def ring():
    """High outside a square of side 4. The two lines on its right meet the others far away."""
    targets = [{"name": "place", "labels": ["inside", "outside"]}]
    inputs = [{"name": "east"}, {"name": "north"}]
    encoding = {"columns": ["east", "north", "place"], "inputs": inputs, "targets": targets}
    builder = pn.Builder("ring", encoding=encoding)
    east, north = (builder.input(name, real=True) for name in ("east", "north"))
    sides = [{north: 1}, {north: -1}, {east: -1}, {east: 1, north: 0.01}, {east: 1, north: -0.01}]
    beyond = [builder.unit(f"h{n}", weights, bias=-2) for n, weights in enumerate(sides)]
    builder.output(builder.unit("place", dict.fromkeys(beyond, 1)))
    return builder.build()


@pytest.fixture(scope="session")
def adder():
    """Too deep for any screen, and with no parts to close."""
    return pn.make("adder", 8)


@pytest.fixture(scope="session")
def flowers(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "flowers.csv"
    rows = "100,0,setosa\n101,1,setosa\n110,0,versicolor\n105,10,virginica\n"
    path.write_text("petal length (cm),petal width (cm),kind\n" + rows)
    return path


@pytest.fixture(scope="session")
def species(flowers):
    return pn.train(flowers, scale=True).to_circuit()


def in_view(page, selector):
    width, height = page.size
    boxes = page.boxes(selector)
    return boxes and all(
        box["left"] >= 0 and box["right"] <= width and box["top"] >= 0 and box["bottom"] <= height
        for box in boxes
    )


def smallest_text(page):
    pixels = page.each("#picture text", "e.getAttribute('font-size') * e.getScreenCTM().a")
    return round(min(pixels), 1)


def ticks(page):
    return page.each("#plane > text", "[e.textContent, e.getBoundingClientRect().toJSON()]")


@pytest.mark.parametrize("size", [DESKTOP, SMALL_PHONE])
def test_it_opens_with_the_whole_circuit_in_view_and_legible(
    visit, picnic, ring, adder, species, size
):
    for circuit, least in (
        ("half_adder", 11), ("alu", 11), (picnic, 11), (ring, 11), ("hopfield", 11),
        ("counter", 10), (adder, 11), (species, 10),
    ):  # fmt: skip
        page = visit(circuit, size)
        assert in_view(page, "#picture .node, #picture text, #inputs > *, #outputs > *")
        assert smallest_text(page) >= least and page.texts(
            ".block" if circuit is adder else ".unit"
        )
        assert page.run("return document.documentElement.scrollWidth") <= size[0]
        assert page.run(SCROLLERS) == 0


def test_a_circuit_too_large_to_read_opens_as_a_block_between_its_ports(visit, adder):
    page = visit(adder)
    page.type("a", "200")
    page.type("b", "57")
    assert page.texts("#picture .statement") == [
        "a[0..7] = 200", "b[0..7] = 57", "cin = 0", "sum[0..7] = 1", "cout = 1",
    ]  # fmt: skip
    page.click("#picture .block")
    assert len(page.texts(".unit")) == 16 and page.text("#cropped") == "Press + to read it."
    assert in_view(page, "#picture .node, #cropped")
    page.click("#zoom-in")
    assert smallest_text(page) == 11


def test_a_trained_gate_speaks_the_words_of_its_data(visit, picnic):
    page = visit(picnic, SMALL_PHONE)
    page.type("degrees", "24.5")
    page.control("sky").send_keys("sunny")
    assert page.texts("td.current") == ["sunny", "24.5", "no", "go"]
    assert page.texts("#outputs output") == ["picnic = go"] and len(page.texts("tbody tr")) == 6
    assert in_view(page, "#inputs > *, #outputs > *, td.current")
    # An address gives each bit, and those that it leaves out are low.
    page.open(page.driver.current_url.split("#")[0] + "#in.sky%3Drain=1&end", SMALL_PHONE)
    page.until(lambda: page.texts("td.current") == ["rain", "0", "no", "stay"])


def test_the_plane_holds_the_regions_and_moves_only_when_asked(visit, ring):
    page = visit(ring, SMALL_PHONE)
    page.click("[aria-label='bias of place']")
    assert in_view(page, "#plane, #outputs > *, [aria-label='bias of place']")
    before = ticks(page)
    assert [text for text, _ in before[:3]] == ["−2", "0", "2"]

    def mouse(x=0):
        return ActionChains(page.driver, duration=0).move_to_element_with_offset(border, x, 0)

    border = page.find("#plane .border")
    mouse(round(border.rect["width"] / 2) - 1).click().perform()
    assert page.texts("#outputs output") == ["place = outside"] and ticks(page) == before
    page.find("#closer").click()
    border = page.find("#plane .border")
    middle = page.boxes("#plane .border")[0]["x"] + border.rect["width"] / 2
    mouse().click_and_hold().move_by_offset(10, 0).move_by_offset(20, 0).release().perform()
    (marker,) = page.boxes("#plane .current")
    assert marker["x"] + marker["width"] / 2 == pytest.approx(middle + 30, abs=1.5)


@one_browser
def test_the_plane_opens_on_the_rows_of_a_model_of_many_classes(visit, species, flowers):
    page = visit(species, data=flowers)
    assert page.texts("#lines li") == ["setosa", "versicolor", "virginica"]
    assert len(page.texts("#plane .row")) == 4
    assert page.each("#inputs input", "e.value") == ["105", "5"]
    page.type("petal length (cm)", "110")
    page.type("petal width (cm)", "0")
    assert page.texts("#outputs output") == ["kind = versicolor"]


def test_data_needs_a_plane(pnet):
    result = pnet("render", "marathon", "--format", "html", "--data", str(DATA / "and.csv"))
    assert result.exit_code == 2 and "only a circuit of two inputs" in result.stderr
