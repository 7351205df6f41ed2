import pytest

import perceptron_net as pn

AWKWARD = [
    "fa:sum", "Q\\", "\\N1", "<a> & <b>", "node", "a|b", "$x_1", "</script>", "进位", "&amp;",
    "\"it's\"", "$a$ <!-- b",
]  # fmt: skip


@pytest.fixture(scope="session")
def awkward_names():
    return AWKWARD


@pytest.fixture(scope="session")
def awkward():
    """A circuit with each awkward name as an input, and again within a unit's and an output's."""
    builder = pn.Builder("</title> <b>", description="</p><script>alert(1)</script> $data")
    for name in AWKWARD:
        builder.output(f"{name} out", builder.unit(f"{name} unit", {builder.input(name): 1}))
    return builder.build()


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, program, tmp_path_factory):
    pytest.importorskip("selenium")
    from tests.drawing import browsers

    downloads = tmp_path_factory.mktemp("downloads")
    with browsers.start(request.param, program, downloads) as driver:
        yield browsers.Tab(driver, downloads)


@pytest.fixture
def tab(browser):
    """A browser's tab, in which no page may log, fail or fetch anything."""
    browser.noise.clear()
    yield browser
    assert browser.run("return performance.getEntriesByType('resource').length") == 0
    assert browser.noise == []


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    """The address of a circuit's page, which is written once for all tests and browsers."""
    folder, written = tmp_path_factory.mktemp("pages"), {}

    def write(circuit, **options):
        if (key := (circuit, repr(options))) not in written:
            written[key] = folder / f"{len(written)}.html"
            pn.diagram(circuit, **options).save(written[key])
        return written[key].as_uri()

    return write


@pytest.fixture
def visit(tab, address):
    from tests.drawing.browsers import DESKTOP

    return lambda circuit, size=DESKTOP, **options: tab.open(address(circuit, **options), size)
