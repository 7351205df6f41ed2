"""What most of a class's files say about how to read a table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.circuit.values import output_index
from perceptron_net.columns.roles import hold_bits
from perceptron_net.columns.selection import Selection


def takes_reals(answers: Sequence[Circuit], selection: Selection) -> bool:
    """Whether columns of whole numbers are real inputs, and not buses."""
    reals = sum(bool(answer.reals) for answer in answers)
    buses = sum(not a.reals and len(a.input_names) > len(selection.inputs) for a in answers)
    return reals > buses if reals or buses else hold_bits(selection.targets, buses=False)


def commonest_ports(answers: Iterable[Circuit], selection: Selection) -> Circuit | None:
    """A circuit with the commonest ports, among those that have the selection's outputs."""
    outputs = {column.name.casefold() for column in selection.targets}
    votes: Counter[tuple[frozenset[str], frozenset[str]]] = Counter()
    example = {}
    for answer in answers:
        if outputs.issubset(map(str.casefold, output_index(answer).fields)):
            ports = frozenset(answer.input_names), frozenset(answer.output_names)
            votes[ports] += 1
            example[ports] = answer
    if not votes:
        return None
    circuit = example[votes.most_common(1)[0][0]]
    names = selection.table.names
    return replace(
        circuit,
        inputs=_as_headed(circuit.inputs, names),
        outputs=_as_headed(circuit.outputs, names),
    )


def _as_headed(ports: Sequence[Port], columns: Sequence[str]) -> tuple[Port, ...]:
    """A port that has a column takes its spelling, with bit 0 lowest, whatever one file wrote."""
    spelling = {name.casefold(): name for name in columns}
    return tuple(
        replace(port, name=port.name if port.name in columns else name, indices=None)
        if (name := spelling.get(port.name.casefold()))
        else port
        for port in ports
    )
