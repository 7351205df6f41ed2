"""One file against the reference: its verdict, its score, and what to tell its author."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import Circuit, summary
from perceptron_net.circuit.pairing.lenient import pair_ports
from perceptron_net.circuit.pairing.ports import Matching, Pairing
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.values import input_index, output_index, spelt
from perceptron_net.errors import PerceptronNetError, for_terminal, listed, plural
from perceptron_net.marking.reference import Reference
from perceptron_net.marking.rows import compared, given_to, rows_of, wrong_bits
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.definition import Trace, run_row, trace
from perceptron_net.simulation.evaluation import output_bits
from perceptron_net.verification.deadline import Deadline

_UNITS_SHOWN = 30

_Values = Mapping[str, Number]


@dataclass(frozen=True)
class Comparison:
    """`equivalent` is None if undecided. A mistake is told in the names of the file's own ports."""

    matching: Matching
    equivalent: bool | None
    rows_right: int
    rows: int
    sampled: bool
    counterexample: dict[str, Number] | None = None
    mistake: str = ""


def compare_answer(
    answer: Circuit, reference: Reference, matching: Matching, deadline: Deadline
) -> Comparison:
    """The rows decide where they are all that matter. Past random ones, a proof is needed."""
    rows = reference.rows(matching.held[1])
    inputs = given_to(answer, reference.ports, rows, matching)
    wrong = wrong_bits(answer, inputs, rows, matching)
    total, failed = int(compared(rows, matching).sum()), np.flatnonzero(wrong.any(axis=1))
    score = Comparison(matching, not len(failed), total - len(failed), total, rows.sampled)
    if len(failed):
        row = list(map(to_number, inputs[failed[0]].tolist()))
        return _with_mistake(score, answer, row, wrong[failed[0]])
    if not rows.sampled:
        return score
    if answer.reals or not reference.function:
        return replace(score, equivalent=None)

    from perceptron_net.verification.equivalence import compare

    sides = (Specification(answer), reference.function)
    proof = compare(sides, matching, deadline)
    if proof.counterexample is None:
        return replace(score, equivalent=proof.equivalent)
    row = input_index(answer).row(proof.counterexample)
    theirs = input_index(reference.ports).row(proof.second_inputs or {})
    one = rows_of(reference.function, dict(enumerate(map(int, theirs))))
    wrong = wrong_bits(answer, np.array([row], np.uint8), one, matching)
    # The row that the proof found counts too, so that a wrong answer never has full marks.
    score = replace(score, equivalent=False, rows=total + 1)
    return _with_mistake(score, answer, row, wrong[0])


def compare_again(
    answer: Circuit, reference: Reference, pairing: Pairing, first: Comparison, deadline: Deadline
) -> Comparison:
    """The comparison with the ports as `pairing` has them, if that does better than the `first`."""
    with suppress(PerceptronNetError):
        if (matching := pair_ports(answer, reference.ports, pairing)) != first.matching:
            second = compare_answer(answer, reference, matching, deadline)
            if second.equivalent or second.rows_right > first.rows_right:
                return second
    return first


def _with_mistake(
    score: Comparison, answer: Circuit, row: Sequence[Number], wrong: Array
) -> Comparison:
    """`wrong` says which pairs of outputs differ on the answer's input `row`."""
    signals, _ = run_row(answer, row)
    bits = [signals[signal] for signal in answer.output_signals]
    flipped = dict(zip(score.matching.outputs, wrong, strict=True))
    mended = [1 - bit if flipped.get(position) else bit for position, bit in enumerate(bits)]
    got, expected = (output_index(answer).values(side) for side in (bits, mended))
    inputs = input_index(answer).values(row)
    return replace(score, counterexample=inputs, mistake=mistake(inputs, expected, got))


def mistake(inputs: _Values, expected: _Values, got: _Values) -> str:
    """A sentence on the outputs that differ."""
    wrong = [name for name in expected if got[name] != expected[name]]
    wanted, given = (spelt({name: side[name] for name in wrong}) for side in (expected, got))
    return for_terminal(f"with {spelt(inputs) or 'no inputs'}, expected {wanted} but got {given}.")


def working(answer: Circuit, inputs: _Values) -> str:
    """Each unit's sum on a row, as a table."""
    steps = trace(answer, inputs)
    more = len(steps) - _UNITS_SHOWN
    rest = f"\n... and {more:,} more, which `pnet simulate` can trace." if more > 0 else ""
    return repr(Trace(steps[:_UNITS_SHOWN])) + rest


def swap_hint(
    answer: Circuit, reference: Reference, matching: Matching, deadline: Deadline
) -> str | None:
    """Advice, if the answer would be right with its outputs in another order."""
    if len(matching.outputs) < 2:
        return None
    rows = reference.rows(matching.held[1])
    got = output_bits(answer, given_to(answer, reference.ports, rows, matching))
    pairs: dict[int, int] = {}
    # An output with don't-cares may fit several, so it chooses last.
    for theirs in sorted(
        matching.outputs.values(), key=lambda n: (rows.outputs[:, n] == DONT_CARE).sum()
    ):
        wanted = rows.outputs[:, theirs]
        free = sorted(matching.outputs.keys() - pairs, key=lambda n: matching.outputs[n] != theirs)
        fits = (own for own in free if ((got[:, own] == wanted) | (wanted == DONT_CARE)).all())
        if (own := next(fits, None)) is None:
            return None
        pairs[own] = theirs
    moved = [answer.output_names[n] for n in sorted(pairs) if pairs[n] != matching.outputs[n]]
    if (
        moved
        and compare_answer(answer, reference, replace(matching, outputs=pairs), deadline).equivalent
    ):
        return f"hint: every row would be right if the outputs {listed(moved)} were swapped."
    return None


def tie_hint(
    answer: Circuit, inputs: _Values, reference: Reference, matching: Matching, deadline: Deadline
) -> str | None:
    """Advice, if the answer would be right with every tie decided the other way."""
    tied = {step.unit.tie_high for step in trace(answer, inputs) if step.sum == 0}
    for high in sorted(not rule for rule in tied):
        units = tuple(replace(unit, tie_high=high) for unit in answer.units)
        if compare_answer(replace(answer, units=units), reference, matching, deadline).equivalent:
            now, then = ("low", "high") if high else ("high", "low")
            return (
                f"hint: a sum of exactly 0 is {now} here. Every row would be right if it were "
                f"{then}: write `on_tie: {then}`, or move the biases off the tie."
            )
    return None


def mismatch(answer: Circuit, reference: Circuit, *, by_option: bool) -> str:
    """What to tell the author of a file whose ports cannot be paired."""
    if by_option:
        return "the marker's pairing of the ports does not fit this file."
    wanted, given = (
        f"{plural(len(side.input_names), 'input')} ({summary(side.inputs)}) and "
        f"{plural(len(side.output_names), 'output')} ({summary(side.outputs)})"
        for side in (reference, answer)
    )
    return for_terminal(f"the ports do not match: the exercise has {wanted}, but this has {given}.")
