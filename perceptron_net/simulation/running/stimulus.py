"""What a run is given: the state that it starts from, and its inputs at each step."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.state import start_bits, state_index
from perceptron_net.circuit.values import input_index, is_series
from perceptron_net.errors import DataError, OptionError, listed, option, plural, quoted
from perceptron_net.numeric.arrays import exact_array
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import checked_rows
from perceptron_net.simulation.listing import random_rows

_MARKS = {"+": 1, "1": 1, "#": 1, "-": 0, "−": 0, "0": 0, ".": 0}


@dataclass(frozen=True, eq=False)
class Stimulus:
    """Inputs as `run_bits` takes them. `given` is (runs, steps, bits), and its last step holds.

    The bits at the positions `random` are drawn from the `seed` instead.
    """

    given: Array
    random: tuple[int, ...] = ()
    seed: int = 0

    def rows(self, start: int, stop: int) -> Array:
        """(runs, steps, bits), from one step up to another."""
        runs, length, width = self.given.shape
        rows = self.given[:, start:stop]
        if stop > length or self.random:
            held = np.broadcast_to(self.given[:, -1:], (runs, stop - start - rows.shape[1], width))
            rows = np.concatenate([rows, held], axis=1)
        if self.random:
            early = start % 64  # Random rows come 64 to a word.
            drawn = random_rows(width, self.seed).rows(stop - start + early, start - early)[early:]
            chosen = np.isin(np.arange(width), self.random)
            np.copyto(rows, drawn, where=bool(chosen.all()) or chosen)
        return rows


def named_inputs(circuit: Circuit, values: Mapping[str, object], seed: int | None) -> Stimulus:
    """From a value or a sequence for each name. With a `seed`, the other bits are random."""
    index = input_index(circuit)
    series = {name: list(v) if is_series(v) else [v] for name, v in values.items()}
    if empty := [name for name, entries in series.items() if not entries]:
        raise DataError(f"input {listed(empty)} has no values. Give it one for each step.")
    shape = (1, max(map(len, series.values()), default=1), index.width)
    given = np.zeros(shape, object if circuit.reals else np.uint8)
    for name, entries in series.items():
        first, width, _ = index.field(name)
        for step, value in enumerate(entries):
            try:
                given[0, step, first : first + width] = [*index.assign({name: value}).values()]
            except DataError as error:
                raise DataError(f"at step {step}, {error.message}", culprit=name) from None
        given[0, len(entries) :, first : first + width] = given[0, step, first : first + width]
    named = index.assign({name: entries[0] for name, entries in series.items()})
    others = tuple(position for position in range(index.width) if position not in named)
    missing = [p for p in others if seed is None or p + FIRST_INPUT in circuit.reals]
    if missing:
        names = []
        for port in circuit.inputs:
            unset = [name for name in port.bit_names if index.fields[name][0] not in named]
            if port.real or seed is None:
                names += [port.name] if len(unset) == port.width else unset
        drawn = f", or draw random bits with {option('seed', 0)}" if seed is None else ""
        raise DataError(
            f"no value for input {listed(names)}. "
            f"Give each a value or a sequence, such as {names[0]}=1,1,0{drawn}."
        )
    return Stimulus(given, others, seed or 0)


def array_inputs(circuit: Circuit, rows: Array) -> Stimulus:
    """From (runs, steps, bits) in the circuit's kind of bit."""
    try:
        checked = checked_rows(circuit, rows.reshape(len(rows) * rows.shape[1], rows.shape[2]))
    except DataError as error:
        if not (place := re.match(r"row (\d+)", error.message)):
            raise
        run, at = divmod(int(place[1]) - 1, rows.shape[1])
        where = f"run {run}, step {at}" if len(rows) > 1 else f"step {at}"
        raise DataError(where + error.message[place.end() :]) from None
    # Steps are taken on demand, by which time the caller may have changed the array.
    own = checked.copy() if np.may_share_memory(checked, rows) else checked
    return Stimulus(own.reshape(rows.shape))


def starting_state(circuit: Circuit, start: Any) -> tuple[Array, tuple[str, ...]]:
    """The start as (state bits,) or (runs, state bits) bytes, and the bits that nothing settles.

    `start` has some values by name, or a whole pattern as text or an array.
    """
    if isinstance(start, Mapping):
        bits = [delay.start for delay in circuit.delays]
        for position, bit in start_bits(circuit, start).items():
            bits[position] = bit
        unknown = tuple(n for n, bit in zip(circuit.state_names, bits, strict=True) if bit is None)
        return np.array([bit or 0 for bit in bits], np.uint8), unknown
    array = _pattern(start) if isinstance(start, str) else exact_array(start)
    if array.ndim not in (1, 2) or array.shape[-1] != len(circuit.delays):
        found = plural(len(array), "bit") if array.ndim == 1 else f"shape {array.shape}"
        state = f"{plural(len(circuit.delays), 'state bit')}: {listed(circuit.state_names)}"
        raise DataError(f"the start has {found}, but the circuit has {state}.")
    low = 0 if array.dtype == bool else state_index(circuit).low
    if len(wrong := array[(array != 1) & (array != low)]):
        raise DataError(f"a bit of the start is {low} or 1, not {quoted(wrong[0])}.")
    return (array == 1).astype(np.uint8), ()


def _pattern(text: str) -> Array:
    """Bits from `++--`, `1100`, `##..` or `1,1,-1,-1`, with any spaces or slashes among them."""
    # In a pattern with digits, a sign belongs to the 1 after it.
    marks = re.sub(r"[\s,/]", "", re.sub(r"[-−]1", "0", text.replace("+1", "1")))
    if others := sorted(set(marks) - _MARKS.keys()):
        raise DataError(
            f"the start {quoted(text)} is not NAME=VALUE, and as a pattern it has "
            f"{listed(others)}. Write a pattern like ++-- or 1100."
        )
    return np.array([_MARKS[mark] for mark in marks], bool)


def with_noise(state: Array, noise: object, seed: int) -> Array:
    """Each run's (runs, bits) state with that share of its bits flipped, to the nearest bit."""
    if not isinstance(noise, Real) or not 0 <= float(noise) <= 1:
        name = option("noise").removesuffix("=")
        raise OptionError(f"{name} is a share of the state bits, from 0 to 1, not {quoted(noise)}.")
    if not noise:
        return state
    flipped = np.arange(state.shape[1]) < int(float(noise) * state.shape[1] + 0.5)
    return np.asarray(
        state ^ np.random.default_rng(seed).permuted(np.tile(flipped, (len(state), 1)), axis=1)
    )
