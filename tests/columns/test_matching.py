"""The columns of a table that a circuit is compared with."""

from pathlib import Path

import pytest

import perceptron_net as pn


@pytest.mark.parametrize(
    ("expression", "rows"),
    [
        ("y = a & ~b", "id,B,a,Y\n1,0,0,0\n2,1,0,0\n3,0,1,1\n4,1,1,0\n"),
        ("y = ~index", "index,y\n0,1\n1,0\n"),
    ],
)
def test_a_column_that_numbers_the_rows_is_passed_over_unless_it_is_a_port(pnet, expression, rows):
    pn.save(pn.from_expressions(expression), "c.yaml")
    Path("rows.csv").write_text(rows)
    assert pnet("equiv", "c.yaml", "rows.csv").exit_code == 0
    Path("rows.csv").write_text(rows[:-2] + "1\n")
    assert pnet("equiv", "c.yaml", "rows.csv").exit_code == 1
