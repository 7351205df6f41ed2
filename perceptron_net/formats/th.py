"""The `.th` list of threshold gates, as TLCollapseVerify reads and writes it."""

from collections.abc import Iterator, Sequence
from itertools import compress, product
from pathlib import PurePath

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import FIRST_INPUT, HIGH, Circuit, Unit
from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, Location, PerceptronNetError, plural, quoted
from perceptron_net.files import decode
from perceptron_net.formats.covers import SMALL
from perceptron_net.formats.netlist import file_text, names_for, spelling
from perceptron_net.numeric.exact import format_number, parse_number
from perceptron_net.tables.reading.statements import statements, unknown_directive

_ONE = "CONST1"
_SPELL = spelling("#\\", rf"\.|{_ONE}$")
_DIRECTIVES = (".model", ".input", ".output", ".threshold", ".end")
_BUFFER, _INVERTER = ((1,), 1), ((-1,), 0)
_LARGEST = 2**31 - 1  # TLCollapseVerify reads each number into a C int.


def read(data: bytes, path: str) -> Circuit:
    lines = list(statements(decode(data, path), path))
    if lines and not lines[0][0][0].startswith("."):
        del lines[0]  # The first line is free text.
    title = next((words[-1] for words, _ in lines if words[0] == ".model" and words[1:]), path)
    builder = Builder(
        PurePath(title).name.removesuffix(".th") or "circuit",
        on_tie="high",
        plain_names=True,
        at=Location(path),
    )
    remaining = iter(lines)
    for (word, *rest), at in remaining:
        if word in (".input", ".inputs"):
            for name in rest:
                builder.input(_declared(name, at), at=at)
        elif word in (".output", ".outputs"):
            for name in rest:
                builder.output(name, at=at)
        elif word == ".threshold":
            if not rest:
                raise FormatError("`.threshold` needs its inputs and then its output.", at)
            _add_gate(builder, rest, at, *next(remaining, ([], at)))
        elif word not in _DIRECTIVES:
            raise unknown_directive(word, _DIRECTIVES, at)
    return builder.build()


def _declared(name: str, at: Location) -> str:
    if name == _ONE:
        raise FormatError(f"{_ONE} is the constant 1, so nothing else can have that name.", at)
    return name


def _add_gate(
    builder: Builder, names: Sequence[str], at: Location, words: Sequence[str], words_at: Location
) -> None:
    *sources, name = names
    if len(words) != len(names):
        raise FormatError(
            f"gate {quoted(name)} has {plural(len(sources), 'input')}, so the line after it needs "
            f"{plural(len(names), 'number')}: a weight for each input, then the threshold.",
            words_at,
        )
    try:
        *weights, threshold = map(parse_number, words)
    except PerceptronNetError as error:
        raise type(error)(f"gate {quoted(name)}: {error}", words_at) from None
    wires = list(zip(sources, weights, strict=True))
    builder.unit(
        _declared(name, at),
        [weight for source, weight in wires if source != _ONE],
        inputs=[source for source in sources if source != _ONE],
        threshold=threshold - sum(weight for source, weight in wires if source == _ONE),
        at=at,
    )


def write(circuit: Circuit) -> str:
    return file_text(_lines(circuit))


def _in_32_bits(gate: ExactUnit, unit: Unit) -> ExactUnit:
    """The gate itself if its numbers fit, or else the least weights with the same function."""
    if max(map(abs, (*gate.weights, gate.threshold))) <= _LARGEST:
        return gate
    if len(gate.sources) <= SMALL:
        from perceptron_net.threshold.minimal import minimal_weights

        rows = list(product((0, 1), repeat=len(gate.sources)))
        fires = [sum(compress(gate.weights, row)) >= gate.threshold for row in rows]
        if least := minimal_weights(rows, fires):
            return ExactUnit(gate.sources, *least)
    raise FormatError(
        f"unit {quoted(unit.name)} needs a number past 32 bits, which a .th file cannot hold. "
        "Save it as YAML or Verilog, or first run `pnet synth` to limit the weights.",
        unit.location,
    )


def _lines(circuit: Circuit) -> Iterator[str]:
    names = names_for(circuit, _SPELL, pass_through=False)
    yield "Threshold logic gate list written by perceptron-net."
    yield f".model {_SPELL(circuit.name)}"
    yield " ".join((".input", *names.inputs))
    yield " ".join((".output", *names.outputs))

    # The first gates are a buffer or inverter for each output, and no gate may read them.
    gates = dict(
        enumerate(map(_in_32_bits, exact_form(circuit), circuit.units), circuit.first_unit)
    )
    inner = {source for gate in gates.values() for source in gate.sources}
    seen: set[int] = set()
    for signal in circuit.output_signals:
        (inner if signal in seen else seen).add(signal)
    called, heads = list(names.signals), {}
    for signal in sorted(seen & gates.keys()):
        if signal not in inner and gates[signal][1:3] in (_BUFFER, _INVERTER):
            heads[signal] = gates.pop(signal)
        else:
            called[signal] = claim_name(f"{called[signal]}_gate", names.taken)

    def lines(name: str, sources: Sequence[int], weights: Sequence[int], threshold: int) -> str:
        read = [called[source] for source in sources]
        if not read:
            read, (weights, threshold) = [_ONE], _BUFFER if threshold <= 0 else _INVERTER
        numbers = " ".join(map(format_number, (*weights, threshold)))
        return f".threshold {' '.join(read)} {name}\n{numbers}"

    for name, signal in zip(names.outputs, circuit.output_signals, strict=True):
        if signal < FIRST_INPUT:
            yield lines(name, (), (), int(signal != HIGH))
        elif signal in heads:
            yield lines(name, *heads[signal][:3])
        else:
            yield lines(name, (signal,), *_BUFFER)
    for signal, gate in gates.items():
        yield lines(called[signal], *gate[:3])
