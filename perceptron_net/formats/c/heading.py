"""The comment that says what each element of `x` and `y` is."""

from collections.abc import Iterator

from perceptron_net import __version__
from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.circuit.values import bus_range
from perceptron_net.datasets.circuits import stored_schema
from perceptron_net.datasets.schema import spelt
from perceptron_net.formats.c.names import for_comment


def heading(circuit: Circuit) -> list[str]:
    lines = [f"{circuit.name}, written by perceptron-net {__version__}."]
    lines += [*circuit.description.splitlines(), "", *_elements(circuit)]
    if circuit.bipolar:
        lines += ["", "The circuit's -1 is 0 here. In x, -1 will do as well."]
    if circuit.reals:
        lines += ["", "A number must be finite, and stands for its shortest decimal."]
        lines += ["Ties are exact, unless this is compiled with -ffast-math."]
    return ["/*", *(f" * {for_comment(line)}".rstrip() for line in lines), " */"]


def _elements(circuit: Circuit) -> Iterator[str]:
    meanings, gaps, answers = {}, {}, {}
    if schema := stored_schema(circuit):
        for item, positions in schema.input_positions:
            names = [circuit.input_names[position] for position in positions]
            for name, value in zip(names, item.marked, strict=False):
                other = f'0 if it is "{item.values[0]}"' if len(item.values) == 2 else "else 0"
                meanings[name] = f'1 if {item.name} is "{value}", {other}'
            if item.fill:
                gaps[item.name if item.width else names[0]] = item
        gates = iter(circuit.output_names)
        for target in schema.targets:
            labels = list(map(spelt, target.labels))
            other = f'0 if it is "{labels[0]}"' if len(labels) == 2 else "else 0"
            for code in target.gate_codes:
                answers[next(gates)] = f'1 if {target.name} is "{labels[code]}", {other}'
    for number, port in enumerate(circuit.inputs):
        gap = gaps.get(port.name)
        stand_in = f'. Take a missing {gap.name} as "{gap.fill}".' if gap else ""
        yield f"x[{number}]  {meanings.get(port.name) or _plain(port)}{stand_in}"
    yield ""
    for number, port in enumerate(circuit.outputs):
        yield f"y[{number}]  {answers.get(port.name) or _plain(port)}"


def _plain(port: Port) -> str:
    holds = "a number" if port.real else bus_range(port.width) if port.width > 1 else "0 or 1"
    return f"{port.name}: {holds}"
