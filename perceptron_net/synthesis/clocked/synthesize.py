"""A small clocked network that acts as its source does, from the start and for all time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.stepping import step_of, with_step
from perceptron_net.circuit.transforms import with_explicit_delays
from perceptron_net.circuit.wiring import depth, rewired_ports
from perceptron_net.errors import listed, plural
from perceptron_net.logic.lowering import require_bits
from perceptron_net.notes import Listener, Note, tell
from perceptron_net.progress import Progress, silent
from perceptron_net.synthesis.clocked.delays import merged_by_induction, merged_on, without_unread
from perceptron_net.synthesis.clocked.reached import few_states, step_within
from perceptron_net.synthesis.synthesize import Confirmation, Options, confirmed, proof
from perceptron_net.verification.wording import assumed_starts

_Result = tuple[Circuit, Confirmation]


def from_netlist(
    wanted: Specification, options: Options, progress: Progress, note: Listener
) -> _Result:
    """The delays that stay keep their names and their meaning."""
    source = wanted.circuit
    require_bits(source, "synthesis")
    tell(note, (Note("assumed", line) for line in assumed_starts(source.unknown_starts)))
    circuit = with_explicit_delays(source)
    circuit = replace(
        circuit,
        delays=tuple(replace(delay, start=delay.start or 0) for delay in circuit.delays),
        sequences=tuple(sequence for sequence in source.sequences if not sequence.start),
    )
    if len(circuit.sequences) < len(source.sequences):
        note(Note("skipped", "The `expect` sequences with a start of their own are left out."))
    # A file's own don't-cares are given in terms of all of its delays.
    circuit, step = (circuit, _own_step(wanted)) if wanted.care else _least_state(circuit, note)
    result, confirmation = _around(circuit, step, options, progress)
    kept = set(result.state_names)
    if dropped := [name for name in source.state_names if name not in kept]:
        note(Note("skipped", f"Delays that are not needed are dropped: {listed(dropped)}."))
    return result, confirmation


def from_codings(codings: Sequence[Specification], options: Options, progress: Progress) -> _Result:
    """The best of several codings of one state table. Each gets a share of the search first."""

    def rank(circuit: Circuit) -> tuple[int, int]:
        return depth(circuit) if options.goal == "depth" else 0, len(circuit.units)

    steps = list(map(_own_step, codings))
    brief = replace(options, effort=options.effort / len(steps))
    trials: list[Circuit] = []
    for step in steps:
        progress(len(trials), len(steps))
        trials.append(confirmed(step, brief, silent)[0])
    best = min(range(len(steps)), key=lambda number: rank(trials[number]))
    step = replace(steps[best], circuit=trials[best])
    result, confirmation = _around(coded := codings[best].circuit, step, options, progress)
    if len(result.delays) < len(coded.delays):  # The codes that it lists no longer hold.
        result = replace(result, description="")
    return result, confirmation


def _own_step(wanted: Specification) -> Specification:
    return Specification(step_of(wanted.circuit), wanted.care, wanted.rows, cubes=wanted.cubes)


def _least_state(circuit: Circuit, note: Listener) -> tuple[Circuit, Specification]:
    """The circuit without the delays that it does not need, and its step where that matters."""
    circuit = merged_by_induction(without_unread(circuit))
    if circuit.clocked and (states := few_states(circuit)) is not None:
        found = plural(len(states), "state")
        note(Note("assumed", f"{found} can be reached, and any other is a don't-care."))
        circuit, states = merged_on(circuit, states)
        if circuit.clocked:
            return circuit, step_within(circuit, np.unique(states, axis=0))
    elif circuit.clocked:
        note(Note("assumed", "The states are too many to search, so all of them matter."))
    return circuit, Specification(step_of(circuit))


def _around(circuit: Circuit, step: Specification, options: Options, progress: Progress) -> _Result:
    """The circuit with its step synthesised."""
    # Units are named after the step's outputs, and `q_next` must stay free for the state table.
    taken = {*circuit.input_names, *circuit.state_names, *circuit.output_names}
    taken.update(port.name for port in circuit.inputs + circuit.outputs)
    coming = [Port(claim_name(f"next_{name}", taken), (0,)) for name in circuit.state_names]
    ports = rewired_ports((*circuit.outputs, *coming), step.circuit.output_signals)
    named = replace(step, circuit=replace(step.circuit, outputs=ports))
    small, confirmation = confirmed(named, options, progress)

    if small.bipolar != circuit.bipolar:
        circuit = replace(circuit, bipolar=small.bipolar, sequences=())
    result = with_step(replace(circuit, location=None), small)
    # An output that shows a delay may have that delay's name, so it must go on showing it.
    signals = zip(circuit.output_signals, result.output_signals, strict=True)
    shown = (old if old < circuit.first_unit else new for old, new in signals)
    result = without_unread(replace(result, outputs=rewired_ports(result.outputs, shown)))
    return (result if result.clocked else replace(result, sequences=())), confirmation


def over_time(wanted: Specification, result: Circuit, of_step: Confirmation) -> Confirmation:
    """A second opinion on the whole, or else the one on its step."""
    return proof(wanted, result) or replace(of_step, method=f"{of_step.method}, on one step")
