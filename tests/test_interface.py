"""The public names, as a type checker and a careless caller see them."""

import inspect
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn

FUNCTIONS = [name for name in pn.__all__ if name.islower()]
SCRIPT = """import perceptron_net as pn
fit: pn.Fit = pn.train([[0], [1]], [0, 1], rate=1, rule="dual")
updates: int = fit.updates
verdict: pn.Check = pn.check("xor", against="or", max_units=3)
rows: int = pn.count("xor").rows
pn.lod(1)  # wrong
pn.train([[0]], ratee=1)  # wrong
pn.check("xor", max_unit=1)  # wrong
fit.wieghts  # wrong
name: str = pn.info("xor").units  # wrong
"""


def test_mypy_sees_every_name_keyword_and_attribute(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(Path(pn.__file__).parents[1])  # Where a check of the source left its cache.
    (script := tmp_path / "script.py").write_text(SCRIPT)
    report = api.run([str(script)])[0].splitlines()
    found = {
        int(line.partition("script.py:")[2].split(":")[0])
        for line in report
        if "script.py:" in line
    }
    assert found == {n for n, line in enumerate(SCRIPT.splitlines(), 1) if "wrong" in line}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_keyword_is_swallowed(name):
    kinds = {each.kind for each in inspect.signature(getattr(pn, name)).parameters.values()}
    assert inspect.Parameter.VAR_KEYWORD not in kinds


@pytest.mark.parametrize(
    "wrong", [3, None, {"a": 1}, object(), np.zeros((2, 2))], ids=lambda x: type(x).__name__
)
@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "library"])
def test_a_wrong_argument_is_explained(name, wrong, pnet):
    function = getattr(pn, name)
    needed = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    for arguments in ([wrong] * len(needed), ["xor", *[wrong] * (len(needed) - 1)]):
        try:
            function(*arguments)
        except pn.PerceptronNetError as error:
            assert "--" not in str(error) or "pnet " in str(error)
