"""Judging a circuit file: whether it loads, gives its `expect` rows, and meets a marker's terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Expectation
from perceptron_net.circuit.pairing.lenient import pair_ports, renamed_ports, unused_settings
from perceptron_net.circuit.pairing.ports import Pairing
from perceptron_net.circuit.state import with_start
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.circuit.wiring import depth
from perceptron_net.errors import Location, OptionError, PerceptronNetError, option
from perceptron_net.marking import demands
from perceptron_net.marking.comparison import (
    Comparison,
    compare_again,
    compare_answer,
    mismatch,
    swap_hint,
    tie_hint,
)
from perceptron_net.marking.feedback import explained, mistake
from perceptron_net.marking.gradebook import percentage
from perceptron_net.marking.lint import remarks
from perceptron_net.marking.reference import Exercise, Reference
from perceptron_net.progress import silent
from perceptron_net.simulation.definition import run_sequence
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.goals import Inputs, named_inputs
from perceptron_net.verification.wording import assumed_starts, given


@dataclass(frozen=True)
class Check:
    """One file's verdict. `status` is its exit status, and `problems` are written for its author.

    A problem marked `note:` or `hint:` is no fault. `rows_checked` counts `expect` rows. Against a
    reference, `rows_right` of its `rows` are right, which are random ones if `sampled`. A file that
    is not marked has neither. `paired` has the reference's name for each port that the file calls
    something else. `equivalent` is true only if the reference covers every input.

    `score` is out of 100: the share of rows that are right, or 0 if a demand is not met. A file
    that is not marked, or undecided, has none.

    If either is clocked, the mark is `over_time`: its rows are the steps of random runs, and the
    counterexample is the shortest run that fails, with a list of `steps` values for each input.
    """

    path: str
    ok: bool
    status: int
    problems: list[str]
    rows_checked: int = 0
    units: int | None = None
    depth: int | None = None
    equivalent: bool | None = None
    counterexample: Inputs | None = None
    rows_right: int | None = None
    rows: int | None = None
    sampled: bool = False
    paired: dict[str, str] = field(default_factory=dict)
    advice: str | None = None
    """For the marker: which options might help."""
    over_time: bool = False
    steps: int | None = None
    unknown_starts: tuple[str, ...] = ()
    score: float | None = None


def judge(
    path: str,
    circuit: Circuit,
    exercise: Exercise | None,
    demanded: demands.Demands,
    pairing: Pairing,
    timeout: float | None,
) -> Check:
    # The units of a netlist or a table are mostly our own making, and no news to a student.
    linted = not exercise or demands.has_weights(circuit)
    try:
        notes = [_placed(f"note: {text}", at) for text, at in (remarks(circuit) if linted else ())]
    except PerceptronNetError as error:
        return unreadable(path, error)
    circuits = _with_own_parts(circuit)
    failed = [fault for each in circuits for fault in _failed_rows(each)]
    unmet = list(demanded.faults(circuits))
    faults = failed + unmet
    rows = sum(len(each.expect) + len(each.sequences) for each in circuits)
    verdict = Check(
        path, not faults, int(bool(faults)), [_placed(*fault) for fault in faults],
        rows, len(circuit.units), depth(circuit),
    )  # fmt: skip
    unknown = circuit.unknown_starts if circuit.sequences else ()
    if exercise:
        reference = exercise.reference_for(circuit)
        if not reference.named and set(circuit.input_names) != set(reference.ports.input_names):
            pairing = replace(pairing, by_position=True)
        deadline = Deadline.start(timeout, silent)
        verdict = _marked(verdict, circuit, reference, pairing, demanded.conventions, deadline)
        if verdict.rows is not None:
            unknown = (*circuit.unknown_starts, *reference.ports.unknown_starts)
    names = tuple(dict.fromkeys(unknown))
    notes += [f"note: {line[0].lower()}{line[1:]}" for line in assumed_starts(names)]
    # Each of the file's own rows that fails counts as one row more.
    score = 0 if unmet else percentage(verdict.rows_right or 0, (verdict.rows or 0) + len(failed))
    return replace(
        verdict, problems=verdict.problems + notes, unknown_starts=names,
        score=score if verdict.status < 2 else None,
    )  # fmt: skip


def unreadable(path: str, error: PerceptronNetError) -> Check:
    return Check(path, False, 2, error.lines())


def _marked(
    verdict: Check, answer: Circuit, reference: Reference, pairing: Pairing,
    conventions: demands.Conventions, deadline: Deadline,
) -> Check:  # fmt: skip
    try:
        matching = pair_ports(answer, reference.ports, pairing)
    except PerceptronNetError as error:
        problem = mismatch(answer, reference.ports, by_option=isinstance(error, OptionError))
        return replace(_failed(verdict, 2, problem), advice=str(error))
    weighs_bits = len(answer.reals) < len(answer.input_names) and demands.has_weights(answer)
    if reference.ports.bipolar and not (answer.bipolar or conventions.signals) and weighs_bits:
        problem = _placed(demands.wrong_signals("bipolar"), answer.location)
        advice = f"{option('signals', 'bipolar')} says so for the whole class."
        return _failed(replace(verdict, advice=advice), 2, problem)
    if over_time := answer.clocked or reference.ports.clocked:
        if not reference.function:
            problem = "the exercise's outputs depend only on its inputs, but this has memory."
            return _failed(verdict, 2, _placed(problem, answer.location))
        reference = reference.over_time
    try:
        found = compare_answer(answer, reference, matching, deadline)
    except OptionError:
        raise  # The marker's slip, and not the author's.
    except PerceptronNetError as error:
        return _failed(verdict, 2, str(error))
    if found.wrong:
        found = compare_again(answer, reference, replace(pairing, by_value=True), found, deadline)
    # Rows of bits say nothing of the other numbers that a real input can take.
    reals = sum(own + FIRST_INPUT in answer.reals for own in found.matching.inputs)
    whole = reference.covers_every_input and reals <= len(reference.ports.reals)
    verdict = replace(
        verdict, equivalent=found.equivalent and (whole or None), rows_right=found.rows_right,
        rows=found.rows, sampled=found.sampled, over_time=over_time,
        paired=renamed_ports(answer, reference.ports, found.matching),
    )  # fmt: skip
    if found.equivalent is None:
        advice = f"a proof was not found in time. Allow more with {option('timeout')}."
        if found.too_large:
            advice = "the proof grew too large, so more time would not help."
        problem = "no mistake was found, but it could not be proved right on every input."
        return _failed(replace(verdict, advice=advice), verdict.status or 3, problem)
    if (wrong := found.wrong) is None:
        return verdict
    hint = swap_hint(answer, reference, found.matching, deadline)
    hint = hint or tie_hint(answer, wrong, reference, found.matching, conventions.on_tie, deadline)
    verdict = replace(
        verdict, counterexample=named_inputs(answer, wrong.rows, over_time=over_time),
        steps=len(wrong.rows) if over_time else None,
        advice=_pairing_advice(answer, reference, pairing, found, deadline),
    )  # fmt: skip
    return _failed(verdict, 1, explained(answer, wrong, over_time=over_time), *filter(None, [hint]))


def _pairing_advice(
    answer: Circuit, reference: Reference, pairing: Pairing, found: Comparison, deadline: Deadline
) -> str | None:
    """For the marker, if the options for ports may be why an answer is wrong."""
    if unused := unused_settings(answer, reference.ports, pairing):
        return f"{option('fixed', unused)} names no input of this file or of the reference."
    in_order = compare_again(answer, reference, replace(pairing, by_position=True), found, deadline)
    return f"it is right with {option('by_position', True)}." if in_order.equivalent else None


def _failed(verdict: Check, status: int, *problems: str) -> Check:
    return replace(verdict, ok=False, status=status, problems=[*verdict.problems, *problems])


def _with_own_parts(circuit: Circuit) -> list[Circuit]:
    """The circuit, and the parts that are written in its file."""
    file = circuit.location and circuit.location.path
    found = [circuit]
    for outer in found:
        for part in (instance.circuit for instance in outer.instances):
            if (part.location and part.location.path) == file and part not in found:
                found.append(part)
    return found


def _failed_rows(circuit: Circuit) -> Iterator[demands.Fault]:
    for row in circuit.expect:
        yield from ((message, row.location) for _, message in _wrong_steps(circuit, [row]))
    for sequence in circuit.sequences:
        started = with_start(circuit, sequence.start) if sequence.start else circuit
        # Later mistakes mostly follow from the first.
        if first := next(_wrong_steps(started, sequence.steps), None):
            step, message = first
            yield f"at step {step}, {message}", sequence.location


def _wrong_steps(circuit: Circuit, steps: Sequence[Expectation]) -> Iterator[tuple[int, str]]:
    moments = run_sequence(circuit, (input_index(circuit).row(row.inputs) for row in steps))
    for step, (row, moment) in enumerate(zip(steps, moments, strict=True)):
        got = {name: output_index(circuit).value(name, moment.outputs) for name in row.outputs}
        if got != row.outputs:
            yield step, mistake(given(row.inputs, None), row.outputs, got)


def _placed(message: str, at: Location | None) -> str:
    return message if at is None else f"{at}: {message}"
