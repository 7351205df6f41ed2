"""How circuits, tables and training results show themselves in Jupyter."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.values import PortIndex
from perceptron_net.drawing.diagrams.diagram import diagram
from perceptron_net.errors import LimitError, MissingToolError, for_terminal
from perceptron_net.numeric.exact import format_number
from perceptron_net.tables.truth_table import ROWS_IN_A_PREVIEW, TruthTable

if TYPE_CHECKING:
    from perceptron_net.training.fit import TrainedGates

# Naming something at the end of a cell should not start a long layout, or a large linear program.
_MOST_WIRES_UNASKED = 500
_MOST_GATES_UNASKED = 4
_MOST_CELLS_UNASKED = 100_000
_RULE = ' style="border-left: 1px solid"'


def circuit_bundle(circuit: Circuit) -> dict[str, str]:
    """The diagram, or for a large circuit a line of text and how to draw some of it."""
    hint = (
        "It is large: try diagram(circuit, summary=True) or diagram(circuit, cone=NAME, depth=2)."
    )
    try:
        picture = diagram(circuit)
        if len(picture.figure.sketch.wires) <= _MOST_WIRES_UNASKED:
            return {"text/plain": repr(circuit), "image/svg+xml": picture.svg}
    except LimitError:
        pass
    except MissingToolError as error:
        hint = str(error)
    return {"text/plain": f"{circuit!r}\n{hint}"}


def table_html(table: TruthTable) -> str:
    """The first rows, with a rule between the inputs and the outputs."""
    ports = (*table.inputs, *table.output_columns)
    values = PortIndex(ports, "port", table.bipolar)
    rows = [
        [
            "-" if table.dont_cares and n >= len(table.inputs) and v == 2 else format_number(v)
            for n, v in enumerate(values.value(port.name, [*given, *result]) for port in ports)
        ]
        for left, right in table.head(ROWS_IN_A_PREVIEW).pieces()
        for given, result in zip(left.tolist(), right.tolist(), strict=True)
    ]
    more = table.rows - len(rows)
    rest = f"<p>… {more:,} more rows</p>" if more else ""
    return _html_table([port.name for port in ports], rows, len(table.inputs)) + rest


def fit_html(fit: "TrainedGates") -> str:
    """A line for each gate, and for a small fit its plots."""
    from perceptron_net.drawing.plots.axes import figure_bytes
    from perceptron_net.drawing.plots.decision import formula
    from perceptron_net.drawing.plots.figures import training_figure

    rows = [
        (g.run_name, formula(g, g.decider), f"{g.updates:,}", f"{g.epochs:,}", f"{g.errors:,}")
        for g in fit.runs
    ]
    table = _html_table(("gate", "model", "updates", "epochs", "rows wrong"), rows, 1)
    cells = sum(gate.rows.size for gate in fit.runs)
    if len(fit.runs) > _MOST_GATES_UNASKED or cells > _MOST_CELLS_UNASKED:
        return table
    picture = b64encode(figure_bytes(training_figure(fit.runs), "png")).decode()
    size = "max-width: 100%; zoom: 0.6"
    return (
        f'{table}<img alt="Training plots" style="{size}" src="data:image/png;base64,{picture}"/>'
    )


def _html_table(heading: Sequence[str], rows: Iterable[Sequence[str]], rule: int) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        joined = "".join(
            f"<{tag}{_RULE if column == rule else ''}>{escape(for_terminal(cell))}</{tag}>"
            for column, cell in enumerate(cells)
        )
        return f"<tr>{joined}</tr>\n"

    body = "".join(line("td", row) for row in rows)
    # Without these classes, Jupyter would typeset whatever lies between two dollar signs.
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}\n<thead>{line('th', heading)}</thead>\n<tbody>{body}</tbody></table>"
