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
