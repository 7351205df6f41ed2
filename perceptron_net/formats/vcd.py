"""Writing a run as a value change dump, for GTKWave or Surfer. Step t is time t."""

import codecs
import re
from typing import IO, BinaryIO, cast

import numpy as np
from vcd import VCDWriter

from perceptron_net.circuit.names import claim_name
from perceptron_net.numeric.signs import as_floats
from perceptron_net.progress import Progress
from perceptron_net.tables.step_table import StepTable


def write_vcd(table: StepTable, name: str, stream: BinaryIO, progress: Progress) -> None:
    """A bus is a vector, −1 is 0, and a real input or the energy is the nearest float."""
    writer = VCDWriter(cast(IO[str], codecs.getwriter("utf-8")(stream)), "1 ns", date="")
    ports = {port.name: port for port in (*table.inputs, *table.outputs)}
    scope, taken = (_word(name),), set[str]()
    variables = [
        writer.register_var(scope, claim_name(_word(port.name), taken), *kind)
        for port in ports.values()
        for kind in [("real", 64) if port.real else ("wire", port.width)]
    ]
    for steps, columns in table.columns():
        values = np.array(list(columns.values()), object)
        for row, port in enumerate(ports.values()):
            if port.real:
                values[row] = as_floats(values[row])
            elif table.bipolar:
                values[row] = np.maximum(values[row], 0)
        changed = np.ones(values.shape, bool)
        changed[:, 1:] = values[:, 1:] != values[:, :-1]
        at, rows = np.nonzero(changed.T)
        for step, row, value in zip(
            (at + steps.start).tolist(), rows.tolist(), values[rows, at], strict=True
        ):
            writer.change(variables[row], step, value)
        progress(steps.stop, table.rows)
    writer.close(table.rows)


def _word(name: str) -> str:
    """A space would end the name, and a `$` could start a keyword."""
    return re.sub(r"^\$|\$(?=end)|[\s\x00-\x1f\x7f]", "_", name) or "_"
