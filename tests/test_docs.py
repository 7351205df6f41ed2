"""The README, the manual, the docstrings and the examples do what they say."""

import doctest
import json
import re
import runpy
import shlex
import shutil
import sys
from importlib import import_module
from pathlib import Path

import jsonschema
import pytest
import yaml

import perceptron_net as pn
from perceptron_net import limits
from perceptron_net.cli.main import main

pytestmark = pytest.mark.xdist_group("synthesis")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SCHEMA = jsonschema.Draft7Validator(
    json.loads((ROOT / "docs/circuit.schema.json").read_text("utf-8"))
)


def run_console(block, pnet):
    for command, wanted in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
        program, *words = shlex.split(command)
        result = pnet(*words)
        assert program == "pnet"
        assert result.exit_code != 2 or wanted, result.output
        shown = (result.stdout, result.output)
        check = doctest.OutputChecker().check_output
        assert any(check(wanted, text, doctest.ELLIPSIS) for text in shown), (
            f"{command}\n{shown[1]}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_and_links(page, pnet):
    if page.name == "onnx.md":
        pytest.importorskip("onnx")
        pytest.importorskip("onnxruntime")
    shutil.copytree(ROOT / "examples", "examples")
    text, namespace = page.read_text("utf-8"), {}
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        if language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "console":
            run_console(block, pnet)
        elif named := re.match(r"# (\S+\.yaml)\n", block):
            Path(named[1]).write_text(block, "utf-8")
            SCHEMA.validate(yaml.safe_load(block))
    for target in re.findall(r"\]\((?!http)([^)#]+)[^)]*\)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_examples(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out or any(tmp_path.iterdir())


def test_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public, tried = {name: getattr(pn, name) for name in pn.__all__}, 0
    for path in ROOT.glob("perceptron_net/**/*.py"):
        if ">>> " in path.read_text("utf-8"):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            failed, attempted = doctest.testmod(import_module(name), extraglobs=public)
            assert not failed, name
            tried += attempted
    assert tried > 20


def test_the_schema_takes_the_library_and_what_we_save(tmp_path):
    for path in ROOT.glob("circuits/*.yaml"):
        pn.save(pn.load(path), tmp_path / "saved.yaml")
        for file in (path, tmp_path / "saved.yaml"):
            SCHEMA.validate(yaml.safe_load(file.read_text("utf-8")))
    for unit in ({"wieghts": {"a": 1}}, {"gate": "nadn", "inputs": ["a"]}, {"bias": "high"}):
        assert not SCHEMA.is_valid({"outputs": ["y"], "units": {"y": unit}})


def test_every_limit_is_stated_with_its_value():
    rows = re.findall(
        r"\| ([\d,]+)(?:\^(\d+))? \| `(\w+)` \|", (ROOT / "docs/limits.md").read_text("utf-8")
    )
    stated = {
        name: float(int(base.replace(",", "")) ** int(power or 1)) for base, power, name in rows
    }
    assert stated == {name: float(value) for name, value in vars(limits).items() if name.isupper()}


def test_every_name_and_command_is_in_the_manual():
    python, commands = (
        (ROOT / f"docs/{page}.md").read_text("utf-8") for page in ("python", "commands")
    )
    assert [name for name in pn.__all__ if f"`{name}`" not in python] == []
    assert [name for name in main.list_commands(None) if f"| `{name}" not in commands] == []
