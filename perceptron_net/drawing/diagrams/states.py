"""State diagrams: a node for each state, and one arrow for all the ways from one to another."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

from perceptron_net import limits
from perceptron_net.circuit.state import state_ports
from perceptron_net.circuit.state_machine import state_labels
from perceptron_net.drawing.diagrams.figure import DEFAULT_FONT
from perceptron_net.drawing.diagrams.markup import stack, text
from perceptron_net.drawing.diagrams.renderer import graphviz
from perceptron_net.drawing.labels import INK, MUTED, PANEL
from perceptron_net.dynamics.reaching import Reachable
from perceptron_net.errors import LimitError, OptionError, listed, option, quoted
from perceptron_net.formats.transition_list import Transition, list_transitions

FORMATS = ("svg", "png", "pdf", "dot")
_LABEL_LINES = 10
_CAPTION_WIDTH = 60
_ROUND_LETTERS = 4  # A longer name would make too large a circle.


def state_diagram(reached: Reachable, format: str) -> bytes:
    """The content of a file in one of `FORMATS`."""
    if format not in FORMATS:
        raise OptionError(f"a state diagram cannot be {quoted(format)}. Use {listed(FORMATS)}.")
    source = "\n".join(_statements(reached))
    if format == "dot":
        return source.encode()
    try:
        return graphviz(source, "dot", format)
    except LimitError:
        message = f"the layout took over {limits.LAYOUT_SECONDS} seconds. {_less()}"
        raise LimitError(message) from None


def _less() -> str:
    return f"Hold some inputs still with {option('fixed')}."


def _statements(reached: Reachable) -> Iterator[str]:
    circuit = reached.source.circuit
    limits.require(
        reached.reachable, limits.DRAWN_STATES, "states to draw", circuit.location, _less()
    )
    table = list_transitions(reached)
    arrows: dict[tuple[int, int | None], list[Transition]] = defaultdict(list)
    for row in table.rows:
        arrows[row.source, row.target].append(row)
    limits.require(len(arrows), limits.DRAWN_ARROWS, "arrows to draw", circuit.location, _less())
    # In a Moore machine the outputs follow from the state alone, and are written in it.
    outputs = {row.source: row.outputs for row in table.rows}
    moore = all(row.outputs == outputs[row.source] for row in table.rows)
    named = bool(state_labels(reached.source))
    own_state = circuit.output_signals == tuple(range(circuit.first_state, circuit.first_unit))
    inside = outputs if moore and (named or not own_state) else {}

    state = "name" if named else " ".join(port.name for port in state_ports(circuit))
    inputs, results = " ".join(table.inputs), " ".join(table.outputs)
    caption = [
        f"States: {state}, over {results}" if inside else "" if named else f"States: {state}",
        f"Arrows: {inputs}" + ("" if moore else f" / {results}") if inputs else "",
        *(f"{name} is held at {value}" for name, value in reached.fixed.items()),
        "x stands for either bit" if any("-" in r.inputs + r.outputs for r in table.rows) else "",
        "0 stands for −1" if circuit.bipolar and (inputs or inside) else "",
        "An unknown start is taken as low" if reached.unknown_starts else "",
    ]
    lines = [line for words in caption for line in textwrap.wrap(words, _CAPTION_WIDTH)]
    font = f'fontname="{DEFAULT_FONT}"'
    longest = max(map(len, [*reached.names, *inside.values()]))
    shape = "shape=circle, margin=0.03" if longest <= _ROUND_LETTERS else "shape=box"
    yield "digraph states {"
    yield f"graph [rankdir=LR, pad=0.15, {font}, label={_label([' ', *lines], 11, MUTED)}]"
    yield f'node [{shape}, style="filled,rounded", color="{INK}", fillcolor="{PANEL}", {font}]'
    yield f'edge [color="{MUTED}", arrowsize=0.7, {font}]'
    bare = 'shape=plain, style=""'
    yield f"start [{bare}, label={_label(['start'], 11, MUTED)}]"
    yield "start -> s0"
    for number, name in enumerate(reached.names):
        below = [text(inside[number].replace("-", "x"), 11, MUTED)] if number in inside else []
        yield f"s{number} [label={stack([text(name), *below])}]"
    if any(target is None for _, target in arrows):
        yield f"sNone [{bare}, label={_label(['any state'], 11, MUTED)}]"
    for (source, target), rows in arrows.items():
        words = [row.inputs if moore else f"{row.inputs} / {row.outputs}" for row in rows]
        words = [word.replace("-", "x") for word in words]  # Dashes would run together.
        if len(words) > _LABEL_LINES:
            words[_LABEL_LINES - 1 :] = [f"and {len(words) - _LABEL_LINES + 1:,} more"]
        yield f"s{source} -> s{target}" + (f" [label={_label(words, 11, INK)}]" if inputs else "")
    yield "}\n"


def _label(lines: Sequence[str], size: int, colour: str) -> str:
    return stack([text(line, size, colour) for line in lines])
