"""One file against the reference: its verdict, its score, and hints for its author."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import Circuit, summary
from perceptron_net.circuit.pairing.lenient import pair_ports
from perceptron_net.circuit.pairing.ports import Matching, Pairing
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.stepping import step_of
from perceptron_net.errors import PerceptronNetError, for_terminal, listed, plural
from perceptron_net.marking.reference import Reference
from perceptron_net.marking.rows import compared, given_to, outputs_on, wrong_bits
from perceptron_net.numeric.exact import to_number
from perceptron_net.simulation.definition import run_row, run_sequence
from perceptron_net.verification.deadline import Deadline, OutOfRoom, OutOfTime
from perceptron_net.verification.equivalence import Difference, find_difference


@dataclass(frozen=True)
class Comparison:
    """`equivalent` says whether it is right wherever the reference says, and is None if undecided.

    `wrong` is what the answer does on a row, or the shortest run, that shows a mistake.
    """

    matching: Matching
    equivalent: bool | None
    rows_right: int
    rows: int
    sampled: bool
    wrong: Difference | None = None
    too_large: bool = False  # Whether more time would leave it undecided still.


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
        last = failed[np.argmin(failed % rows.steps)]
        run = [list(map(to_number, row)) for row in inputs[last - last % rows.steps : last + 1]]
        *_, moment = run_sequence(answer, run)
        differing = list(compress(matching.outputs, wrong[last]))
        score = replace(score, wrong=Difference(run, moment.outputs, differing))
    # A proof's example is the shortest run, or has the simplest numbers.
    can_improve = rows.steps > 1 or reference.ports.reals
    if not (rows.sampled and reference.function) or (score.wrong and not can_improve):
        return score
    try:
        sides = (reference.function, Specification(answer))
        found, _ = find_difference(sides, _turned_round(matching), deadline)
    except OutOfTime as stop:
        undecided = replace(score, equivalent=None, too_large=isinstance(stop, OutOfRoom))
        return score if score.wrong else undecided
    if found is None:
        return score
    # A mistake that only the proof found counts too, so that a wrong answer never has full marks.
    return replace(score, equivalent=False, rows=total + (not score.wrong), wrong=found[1])


def _turned_round(matching: Matching) -> Matching:
    inputs, outputs = ({y: x for x, y in p.items()} for p in (matching.inputs, matching.outputs))
    return Matching(inputs, outputs, matching.held[::-1])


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


def swap_hint(
    answer: Circuit, reference: Reference, matching: Matching, deadline: Deadline
) -> str | None:
    """Advice, if the answer would be right with its outputs in another order."""
    if len(matching.outputs) < 2:
        return None
    rows = reference.rows(matching.held[1])
    inputs = given_to(answer, reference.ports, rows, matching)
    got = outputs_on(Specification(answer), inputs, rows.steps)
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
    answer: Circuit, wrong: Difference, reference: Reference, matching: Matching,
    demanded: str | None, deadline: Deadline,
) -> str | None:  # fmt: skip
    """Advice, if the answer would be right with every tie decided the other way."""
    step, tied = step_of(answer), set()
    for row, moment in zip(wrong.rows, run_sequence(answer, wrong.rows), strict=True):
        _, sums = run_row(step, [*row, *moment.state])
        tied |= {unit.tie_high for unit, total in zip(step.units, sums, strict=True) if total == 0}
    for high in sorted(not rule for rule in tied):
        units = tuple(replace(unit, tie_high=high) for unit in answer.units)
        if compare_answer(replace(answer, units=units), reference, matching, deadline).equivalent:
            now, then = ("low", "high") if high else ("high", "low")
            mend = f"write `on_tie: {then}`, or " if demanded in (None, then) else ""
            return (
                f"hint: a sum of exactly 0 is {now} here. Every row would be right if it were "
                f"{then}: {mend}move the biases off the tie."
            )
    return None


def mismatch(answer: Circuit, reference: Circuit, *, by_option: bool) -> str:
    """What to tell the author of a file whose ports cannot be paired."""
    if by_option:
        return "its inputs and outputs could not be matched with those of the exercise."
    wanted, given = (
        f"{plural(len(side.input_names), 'input')} ({summary(side.inputs)}) and "
        f"{plural(len(side.output_names), 'output')} ({summary(side.outputs)})"
        for side in (reference, answer)
    )
    return for_terminal(f"the ports do not match: the exercise has {wanted}, but this has {given}.")
