"""Marking one run with follow-through: a line is right if it follows from the lines above it.

Each line is tried from the true run, from the unrounded result of the line above, and from what
the student wrote there. So a slip costs the line that it is on, and no other. But values that are
copied down the sheet are not followed: from a column of zeros, most lines would follow.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import NamedTuple, cast

from perceptron_net.alignment import Cell
from perceptron_net.datasets.schema import Label
from perceptron_net.marking.worksheets.cells import (
    Written,
    half_unit,
    is_ditto,
    is_label,
    number_written,
    truth_written,
)
from perceptron_net.marking.worksheets.exercise import ROW_DATA, Exercise
from perceptron_net.marking.worksheets.reading import Cells, in_turn, is_attempted
from perceptron_net.marking.worksheets.replay import (
    State,
    Values,
    by_alphas,
    change_in,
    values_of,
    visit_in,
    with_sums,
)
from perceptron_net.numeric.exact import Number
from perceptron_net.training.steps import Heading, Slot, Visit

_CARRIED = ("weight", "b", "α")
_FLOAT_NOISE = Fraction(1, 10**9)  # A spreadsheet's 0.30000000000000004 is 0.3.
_WRONG_TOO_OFTEN = 3  # Two slips can leave the same values wrong twice.

_Nonzero = frozenset[tuple[Slot, Number]]


class Slip(NamedTuple):
    """The first wrong cell of a line. `wanted` follows from the student's own lines above."""

    heading: Heading
    written: str
    wanted: Cell


class Marked(NamedTuple):
    """One line. It is not `attempted` if only its given cells are there.

    `ends_on` are the student's values after it, and `misplaced` says that they are wrong there.
    It is `copied` if they have been so too often to be followed.
    """

    epoch: int
    row: int
    slip: Slip | None
    attempted: bool
    ends_on: _Nonzero
    misplaced: bool
    copied: bool


class _Attempt(NamedTuple):
    visit: Visit
    after: State
    slips: list[Slip]


@dataclass(frozen=True)
class Marker:
    exercise: Exercise

    def mark(self, lines: Sequence[Cells]) -> list[Marked]:
        """A mark for each line of the key, but for those left blank after the student's own end."""
        marks = list(self._marks(lines, ()))
        worked = [mark for mark in marks if mark.attempted]
        wrong = Counter(mark.ends_on for mark in worked if mark.misplaced)
        never_change = len({mark.ends_on for mark in worked}) == 1
        copied = {values for values, n in wrong.items() if n + never_change >= _WRONG_TOO_OFTEN}
        return list(self._marks(lines, copied)) if copied else marks

    def _marks(self, lines: Sequence[Cells], copied: Container[_Nonzero]) -> Iterator[Marked]:
        exercise, gate = self.exercise, self.exercise.gate
        carried = own = self._true_states[0]
        epoch, index, finished = 1, 0, False
        clean: Counter[int] = Counter()  # In each epoch, the right lines that have no update.
        turns = zip(exercise.key, self._true_states, in_turn(exercise, lines), strict=False)
        for right, true, cells in turns:
            stalled = _nonzero(own) in copied
            if stalled or not exercise.restarts:
                epoch, index = right.epoch, right.index
            states = [carried, own, by_alphas(gate, own), *[true] * (index == right.index)]
            attempts = self._attempts([true] if stalled else states, index, epoch, cells)
            best = min(attempts, key=lambda attempt: len(attempt.slips))
            attempted = is_attempted(cells)

            decided = self._as_decided(best.visit, cells)
            carried = best.after
            own = self._as_written(own, best, decided, cells) if attempted else carried
            # After a slip, the student's own run may rightly end before the true one does.
            if attempted or not finished:
                first = best.slips[0] if best.slips else None
                misplaced = any(slip.heading.kind in _CARRIED for slip in best.slips)
                ends_on = _nonzero(own)
                yield Marked(epoch, best.visit.row, first, attempted, ends_on, misplaced, stalled)
            clean[epoch] += not (best.slips or best.visit.updated)
            finished |= clean[epoch] == len(gate.rows)
            ends_epoch = decided.updated or index + 1 == len(gate.rows)
            epoch, index = (epoch + 1, 0) if ends_epoch else (epoch, index + 1)

    def _after(self, state: State, visit: Visit) -> State:
        gate = self.exercise.gate
        waits = gate.options.batch and visit.index != self.exercise.one_pass[-1]
        return state.after(change_in(gate, visit), waits=waits)

    @cached_property
    def _true_states(self) -> list[State]:
        """Before each line of the key, and after the last."""
        states = [State(values_of(self.exercise.key[0].before))]
        for right in self.exercise.key:
            visit = visit_in(self.exercise.gate, states[-1], right.index, right.epoch)
            states.append(self._after(states[-1], visit))
        return states

    def _attempts(
        self, states: Sequence[State], index: int, epoch: int, cells: Cells
    ) -> list[_Attempt]:
        """The line as worked from each state in turn, until one gives what is written."""
        gate, attempts = self.exercise.gate, []
        for state in (state for n, state in enumerate(states) if state not in states[:n]):
            visit = visit_in(gate, state, index, epoch)
            # The delta rule's new weights may come from its error as that was rounded.
            rounded = [self._as_decided(visit, cells)] if gate.rule == "delta" else []
            for after in (self._after(state, each) for each in (visit, *rounded)):
                slips = list(self._slips(visit, state.values, after.values, cells))
                attempts.append(_Attempt(visit, after, slips))
                if not slips:
                    return attempts
        return attempts

    def _as_decided(self, visit: Visit, cells: Cells) -> Visit:
        """The visit with the update that the student's own sums, error or choice lead to."""
        gate = self.exercise.gate
        if gate.rule == "delta":
            error = number_written(cells.get(Heading("error", "error"), ""))
            total = visit.sums[0] + visit.error - error.value if error else None
            return visit if total is None else with_sums(gate, visit, [total])
        updates = truth_written(cells.get(Heading("update", "update"), ""))
        if updates is False:
            return replace(visit, updated=False, after=visit.before)
        if updates and gate.classes:
            sums = [number_written(text) for h, text in cells.items() if h.kind == "sum"]
            return with_sums(gate, visit, [n.value for n in sums if n]) if all(sums) else visit
        if updates and not visit.updated:
            return with_sums(gate, visit, [-int(gate.labels[visit.index])])
        return visit

    def _as_written(self, own: State, best: _Attempt, decided: Visit, cells: Cells) -> State:
        """The student's values after a line. Where a cell is no number, the right value stands."""
        values, worked = dict(own.values), self._after(own, decided)
        line = self.exercise.line(best.visit)
        shown = {slot: cells.get(h, "") for h, (slot, _) in line.items() if h.kind in _CARRIED}
        values |= {slot: value for slot, value in worked.values.items() if slot not in shown}
        for slot, text in shown.items():
            if not is_ditto(text):
                number = number_written(text)
                values[slot] = number.value if number else best.after.values.get(slot, 0)
        return State(values, worked.pending)

    def _slips(self, visit: Visit, before: Values, after: Values, cells: Cells) -> Iterator[Slip]:
        for heading, (slot, wanted) in self.exercise.line(visit).items():
            text = cells.get(heading, "")
            if heading.kind in _CARRIED:
                wanted = after.get(slot, 0)
                above = Written(before.get(slot, 0), None)
                if is_ditto(text) and self._is_near(above, wanted, slot):
                    continue
            if not self._is_right(slot, text, wanted):
                yield Slip(heading, text, wanted)

    def _is_right(self, slot: Slot, text: str, wanted: Cell) -> bool:
        kind = slot.kind
        if kind in ("gate", "why") or (kind in ROW_DATA and not text):
            return True
        if kind == "update":
            return (not is_ditto(text) and truth_written(text)) is (wanted == "yes")
        if kind in ("prediction", "target"):
            return self._is_class(text, cast(Label, wanted))
        number = number_written(text)
        return number is not None and self._is_near(number, cast(Number, wanted), slot)

    def _is_class(self, text: str, wanted: Label) -> bool:
        """Two classes may also be written as ±1, 1 and 0, or yes and no."""
        gate = self.exercise.gate
        low, high = (-1, 1) if gate.rule == "delta" else (gate.low, gate.high)
        named = any(label is not None and is_label(text, label) for label in (low, high))
        if gate.classes or named or is_ditto(text) or is_label(text, wanted):
            return is_label(text, wanted)
        return truth_written(text) is (wanted == high)

    def _is_near(self, written: Written, wanted: Number, slot: Slot) -> bool:
        """No rounding is to whole numbers, or so coarse that it would hide a value's updates."""
        change = self._largest_changes.get(slot) or max(self._largest_changes.values()) or 1
        allowed = _FLOAT_NOISE * max(wanted, -wanted, change)
        if written.places is not None:
            least = next(places for places in count(1) if half_unit(places) < change)
            allowed += half_unit(max(written.places, least))
        return -allowed <= written.value - wanted <= allowed

    @cached_property
    def _largest_changes(self) -> Values:
        largest: dict[Slot, Number] = {}
        for visit in self.exercise.key:
            for slot, by in change_in(self.exercise.gate, visit).items():
                largest[slot] = max(largest.get(slot, 0), by, -by)
        return largest


def _nonzero(state: State) -> _Nonzero:
    return frozenset((slot, value) for slot, value in state.values.items() if value)
