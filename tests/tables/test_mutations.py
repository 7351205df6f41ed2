"""Whatever is done to a valid table, the outcome is a table or one of our own errors."""

import io
import os
import random
import zipfile
from contextlib import suppress

import pytest

from perceptron_net.columns.functions import to_cubes
from perceptron_net.columns.selection import select_columns
from perceptron_net.errors import PerceptronNetError
from perceptron_net.tables.dialects import DIALECTS

ROUNDS = int(os.environ.get("PNET_FUZZ_ROUNDS", "120"))
SAMPLES = [
    'Title\n,a,"b c",y\n0,1.5,"x ""y""",true\n1,-2e3,z,false\n',
    "sep=;\na;b;y\n1,5;0;1\n1.234,5;1;0\n",
    "# c\nen d[3..0] | q\n~~~~~~~~\n0 1x0- | 1\n1 A | x\n",
    '"a","d[1..0]",,"|","q:1","q:0"\n0,1,-,"|",1,0\n1,0,0,"|",x,1\n',
    "a,b,,y\n0,X,,1\n1,1,,0\n",
    "| a | y |\n|---|--:|\n| 0 | 1 |\n| 1 | 0 |\n",
    " a c in | y\n--------+--\n12    0 | 1\n 3    1 | 0\n",
    "+1 1:0.5 3:2\n-1 2:1\n",
    "0\n1\n",
    "@relation r\n@attribute 'a b' real\n@attribute y {no,'x y'}\n@data\n1,no % c\n{1 'x y'}\n",
    "2 2 1\n0 0\n1\n0 1\n0\n",
    "Id,a,y\n1,011,0\n2,1x0,1\n",
]
SCRAPS = [*',;|\t "\n#:-~x019.e\\[]', "\n\n", ",,", "é", "−", "\0", "\f", "1e999999999", "9" * 30]


def mutated(text, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 8])):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 0, 1, 1, 3, 12, 99])
        text = text[:start] + rng.choice(["", rng.choice(SCRAPS), text[start:end] * 2]) + text[end:]
    return text


def usable(read, content, **options):
    """Whether it reads as a table, every use of which then works or is refused."""
    try:
        table = read(content, **options)
    except PerceptronNetError:
        return False
    assert len(table) and table.columns
    for column in table.columns:
        for use in (column.numbers, column.bits, lambda c=column: c.categories().codes):
            with suppress(PerceptronNetError):
                assert len(use()) == len(table)
    with suppress(PerceptronNetError):
        to_cubes(select_columns(table)).plain_rows()
    return True


@pytest.mark.parametrize("sample", range(len(SAMPLES)))
def test_mutated_text(read, sample):
    rng, survivors = random.Random(sample), 0
    assert usable(read, SAMPLES[sample])
    for _ in range(ROUNDS):
        forced = {"dialect": rng.choice(DIALECTS), "header": rng.random() < 0.5, "skip": 1}
        options = {name: value for name, value in forced.items() if rng.random() < 0.15}
        survivors += usable(read, mutated(SAMPLES[sample], rng), **options)
    assert 0 < survivors < ROUNDS


def test_mutated_workbooks(read):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["a", "y"], [0.5, True], [2, False]):
        book.active.append(row)
    book.save(original := io.BytesIO())
    archive, rng, survivors = zipfile.ZipFile(original), random.Random(5), 0
    for _ in range(ROUNDS // 2):
        with zipfile.ZipFile(changed := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                text = archive.read(name).decode()
                copy.writestr(name, mutated(text, rng) if "sheet1" in name else text)
        damaged = bytearray(original.getvalue())
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        survivors += usable(read, changed.getvalue()) + usable(read, bytes(damaged))
    assert 0 < survivors < ROUNDS
