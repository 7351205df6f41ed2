"""What all commands share: the grammar of NAME=VALUE, and the headings of --help."""

from pathlib import Path

import pytest

from perceptron_net.cli.main import main
from perceptron_net.cli.options import assignments

SPELLINGS = ["--set a=5 b=1", "--set a=5,b=1", "--set a=5 --set b=1", "--set=a=5 --json b=1"]


@pytest.mark.parametrize("held", SPELLINGS)
@pytest.mark.parametrize("words", ["table adder4", "count adder4", "solve adder4 sum=7"])
def test_set_has_one_grammar(pnet, words, held):
    wanted = pnet(*words.split(), "--set", "a=5", "--set", "b=1", "--json")
    assert wanted.exit_code == 0
    assert pnet(*words.split(), *held.split(), "--json").stdout == wanted.stdout


def test_set_leaves_the_files_after_it(pnet):
    pnet("convert", "or", "x1=1.yaml")
    assert pnet("equiv", "--set", "x1=1", "x2=1", "x1=1.yaml", "and").exit_code == 0
    assert pnet("render", "xor", "--at", "x1=1,x2=0", "-o", "x=1.dot").exit_code == 0
    assert Path("x=1.dot").exists()


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("a=1, b=0", {"a": "1", "b": "0"}),
        ("a=1,1,0,b=0,1", {"a": "1,1,0", "b": "0,1"}),
        ("colour=red=1,a,b=0", {"colour=red": "1,a", "b": "0"}),
        ("town=Ely, Cambs=1", {"town=Ely, Cambs": "1"}),
        ("a,b=1", {"a,b": "1"}),
    ],
)
def test_commas(word, values):
    assert assignments([word]) == values


@pytest.mark.parametrize("name", main.list_commands(None))
def test_help_puts_a_few_options_first(pnet, name):
    first = pnet(name, "--help").stdout.partition("\nOptions:\n")[2].partition("\n\n")[0]
    assert 1 < first.count("\n  -") < 9
    assert f"\n  {name} " in pnet("--help").stdout
