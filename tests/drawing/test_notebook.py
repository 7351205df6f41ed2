import re
from xml.etree import ElementTree

import numpy as np

import perceptron_net as pn


def cells(html):
    rows = ElementTree.fromstring(f"<div>{html}</div>").iter("tr")
    return [[cell.text for cell in row] for row in rows]


def test_a_circuit_shows_as_its_diagram():
    circuit = pn.load("xor")
    assert circuit._repr_mimebundle_() == {
        "text/plain": repr(circuit),
        "image/svg+xml": pn.diagram(circuit)._repr_svg_(),
    }


def test_a_large_circuit_shows_as_text():
    for size in (30, 300):
        bundle = pn.from_layers([np.ones((size, size))], [np.zeros(size)])._repr_mimebundle_()
        assert list(bundle) == ["text/plain"]
        assert f"{size} units" in bundle["text/plain"] and "summary=True" in bundle["text/plain"]


def test_a_table_shows_its_first_rows():
    shown = cells(pn.truth_table(pn.load("nand"))._repr_html_())
    assert shown == [["x1", "x2", "y"], list("001"), list("011"), list("101"), list("110")]
    html = pn.truth_table(pn.load("adder4"))._repr_html_()
    assert cells(html)[-1] == ["1", "15", "1", "1", "1"] and "448 more rows" in html


def test_names_stay_text_in_tables(awkward, awkward_names):
    table = pn.truth_table(awkward).head(1)
    names = [*awkward_names, *awkward.output_names]
    assert cells(table._repr_html_())[0] == names

    heading = table.format("markdown").splitlines()[0]
    written = [cell.strip() for cell in re.findall(r"(?:\\.|[^|\\])+", heading)]
    assert [re.sub(r"\\(.)", r"\1", cell) for cell in written] == names
    assert not re.search(r"[<>&$]", re.sub(r"\\.", "", heading))

    heading = next(line for line in table.format("latex").splitlines() if "fa:sum" in line)
    assert heading.count(" & ") == len(names) - 1
    for spelt in (r"Q\textbackslash{}", r"\$x\_1", r"a\textbar{}b", r"\textgreater{} \& \textless"):
        assert spelt in heading
