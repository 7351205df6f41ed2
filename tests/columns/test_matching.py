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


def test_a_model_without_names_takes_a_table_by_position(pnet):
    Path("rows.csv").write_text("x[0],x[1],y\n0,0,0\n0,1,0\n1,0,1\n1,1,0\n")
    pn.train("rows.csv").save("model.json")
    for text in ("p,q 1,0 0,1", "p,q,ok 1,0,1 0,1,0", "id,p,q 7,1,0 8,0,1"):
        Path("new.csv").write_text(text.replace(" ", "\n"))
        result = pnet("predict", "model.json", "new.csv")
        assert result.stdout.split()[:3] == ["y", "1", "0"]
        assert "takes 'p', 'q' in that order" in result.stderr
    Path("new.csv").write_text("label,p,q\n1,1,0\n0,0,1\n")
    assert pnet("predict", "model.json", "new.csv").exit_code == 2
