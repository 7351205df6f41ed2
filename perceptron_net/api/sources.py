"""Whatever stands for a circuit: itself, a library name, a path, or a table of its rows."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar

from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.circuit.refusal import require_stateless
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import OptionError, option, quoted
from perceptron_net.files import PathLike
from perceptron_net.formats.library import find_circuit
from perceptron_net.formats.loading import holds_a_table, load_file
from perceptron_net.formats.registry import suffix_of
from perceptron_net.notes import Listener, Note, tell, unheard
from perceptron_net.tables.options import ColumnChoice, Reading

if TYPE_CHECKING:
    from perceptron_net.api.tables import TableLike

CircuitLike: TypeAlias = Circuit | PathLike
SpecificationLike: TypeAlias = "Circuit | Specification | TableLike"
"""A function of bits in any form: a circuit, a table, a data frame, a library name or a path."""

_Others = ParamSpec("_Others")
_Result = TypeVar("_Result", covariant=True)


def as_specification(
    source: SpecificationLike,
    reading: Reading = Reading(),
    choice: ColumnChoice = ColumnChoice(),
    *,
    beside: Circuit | None = None,
    input_bits: Signals | None = None,
    note: Listener | None = None,
) -> Specification:
    """The ports of the circuit `beside` say which columns of a table are outputs and buses."""
    if isinstance(source, Circuit | Specification):
        return Specification(source) if isinstance(source, Circuit) else source
    if isinstance(source, str | os.PathLike):
        source = find_circuit(os.fspath(source))
        # A PLA of any width is read as cubes, unless columns are chosen from it.
        if not (holds_a_table(source) or (choice.given and suffix_of(source) == ".pla")):
            found = load_file(source, input_bits)
            idle = (f"{option(name)} is for tables" for name in reading.given + choice.given)
            unused = (Note("skipped", f"{t}, so it has no effect on this circuit.") for t in idle)
            tell(note, (*found.notes, *unused))
            return found
    from perceptron_net.api.tables import as_table, is_table  # Tables are slow to load.
    from perceptron_net.formats.tabular import from_table

    if not is_table(source):
        hint = " Use its .to_circuit()." if hasattr(source, "to_circuit") else ""
        raise OptionError(
            f"a circuit, its name or its path is needed, not a {type(source).__name__}.{hint}"
        )
    return from_table(as_table(source, reading, note), choice, beside, note or unheard)


def as_circuit(
    source: SpecificationLike,
    input_bits: Signals | None = None,
    note: Listener | None = None,
    *,
    clocked: bool = False,
    caller: str = "",
) -> Circuit:
    """A clocked circuit is refused in the name of the `caller`, unless that says `clocked`."""
    if isinstance(source, Circuit) and (clocked or not source.clocked):
        return source
    found = as_specification(source, input_bits=input_bits, note=note)
    if not clocked:
        require_stateless(found.circuit, caller)
    if note and found.care:
        low = "The don't-cares are taken as 0, unless the file's own logic gives 1 there."
        note(Note("assumed", low))
    return found.circuit


def stands_for_rows(source: SpecificationLike) -> bool:
    if isinstance(source, str | os.PathLike):
        return holds_a_table(source)
    return not isinstance(source, Circuit | Specification)


def load_pair(
    a: SpecificationLike,
    b: SpecificationLike,
    mapping: Mapping[str, str],
    reading: Reading = Reading(),
    choice: ColumnChoice = ColumnChoice(),
    *,
    input_bits: Signals | None = None,
    note: Listener | None = None,
) -> tuple[Specification, Specification]:
    """The two sides of a comparison. A table is read in the light of the other side's ports."""
    tables = stands_for_rows(a), stands_for_rows(b)

    def read(source: SpecificationLike, beside: Circuit | None = None) -> Specification:
        options = (reading, choice) if stands_for_rows(source) or not any(tables) else ()
        return as_specification(source, *options, beside=beside, input_bits=input_bits, note=note)

    def as_mapped(circuit: Circuit) -> Circuit:
        other = {y: x for x, y in mapping.items()} | dict(mapping)

        def renamed(ports: Iterable[Port]) -> tuple[Port, ...]:
            return tuple(replace(port, name=other.get(port.name, port.name)) for port in ports)

        return replace(circuit, inputs=renamed(circuit.inputs), outputs=renamed(circuit.outputs))

    if tables == (True, False):
        second = read(b)
        return read(a, as_mapped(second.circuit)), second
    first = read(a)
    return first, read(b, as_mapped(first.circuit))


def check_input_bits(input_bits: object, sources: Iterable[object]) -> None:
    """Refuse an `input_bits` that means nothing, or would do nothing."""
    if input_bits not in (None, "binary", "bipolar"):
        raise OptionError(f"{option('input_bits')} is binary or bipolar, not {quoted(input_bits)}.")
    paths = (source for source in sources if isinstance(source, str | os.PathLike))
    if input_bits and ".onnx" not in map(suffix_of, paths):
        raise OptionError(
            f"{option('input_bits')} is for ONNX models. Any other circuit says itself what its "
            "inputs are."
        )


class OnAnyCircuit(Protocol[_Others, _Result]):
    def __call__(
        self, circuit: SpecificationLike, *args: _Others.args, **kwargs: _Others.kwargs
    ) -> _Result: ...


def taking_any_circuit(
    function: Callable[Concatenate[Circuit, _Others], _Result], *, clocked: bool = False
) -> OnAnyCircuit[_Others, _Result]:
    """An engine's function as a public one, so that its options are not spelt a second time."""

    @wraps(function)
    def public(circuit: SpecificationLike, *args: Any, **kwargs: Any) -> _Result:
        found = as_circuit(circuit, clocked=clocked, caller=function.__name__)
        return function(found, *args, **kwargs)

    signature = inspect.signature(function)
    first, *others = signature.parameters.values()
    shown = signature.replace(parameters=[first.replace(annotation=CircuitLike), *others])
    vars(public)["__signature__"] = shown
    public.__module__ = "perceptron_net"  # Where pickle will find it.
    return public
