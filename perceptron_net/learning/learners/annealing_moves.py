"""The compiled loops of the annealer, on rows packed 64 to a word.

Signal 0 is low, then come the inputs, then slots for gates, and the last slot is the output. A
literal is twice a signal, plus 1 if it is inverted. `gates[signal]` is two literals and AND or XOR.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64
from numba.extending import intrinsic

from perceptron_net.numeric.compiling import compiled, entry_point
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.packing import aligned_zeros, pack

AND, XOR = 0, 1
_LONGEST_TERM = 6
_UNUSED_INPUTS_TRIED = 48
_MOST_GATES = 1000


class State(NamedTuple):
    """A circuit, its values on every row, and room to work."""

    inputs: int
    gates: Array  # (signals, 3)
    values: Array  # (signals, words)
    labels: Array
    rows: Array  # Set for each row, and clear in the padding.
    order: Array  # The gates in use, each after its sources.
    noise: Array  # Gumbel variates: adding them and taking the best draws from a softmax.
    flipped: Array  # (signals, words)
    masks: Array  # (4, words)
    used: Array
    changed: Array
    cost: Array
    stack: Array
    tried: Array
    term: Array


def new_state(bits: Array, labels: Array, random: np.random.Generator) -> State:
    """For (rows, inputs) bytes of 0 and 1. The caller sets the gates."""
    inputs = bits.shape[1]
    signals = inputs + _MOST_GATES + 2
    wanted, rows = pack(np.column_stack([labels, np.ones(len(labels))]).astype(np.uint8))
    values, flipped, masks = (aligned_zeros((n, len(rows))) for n in (signals, signals, 4))
    values[1 : inputs + 1] = pack(bits)
    gates, noise = np.zeros((signals, 3), np.int64), random.gumbel(size=16 * signals)
    order, *lists = np.zeros((7, signals), np.int64)
    return State(inputs, gates, values, wanted, rows, order, noise, flipped, masks, *lists)


@intrinsic  # type: ignore[untyped-decorator]
def ones(context: Any, word: Any) -> Any:
    """The number of bits that are set."""
    return int64(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@compiled
def _sign(literal: int) -> Any:
    return np.uint64(-(literal & 1))


@compiled
def _simulate(out: Array, first: Array, second: Array, a: int, b: int, kind: int) -> None:
    sign, other = _sign(a), _sign(b)
    if kind == AND:
        for w in range(len(out)):
            out[w] = (first[w] ^ sign) & (second[w] ^ other)
    else:
        for w in range(len(out)):
            out[w] = first[w] ^ second[w] ^ sign ^ other


@compiled
def _refresh(state: State) -> int:
    """Order the gates in use, update those after a `changed` one, and return their number."""
    gates, used, stack, changed = state.gates, state.used, state.stack, state.changed
    for signal in range(len(used)):
        used[signal] = 0
    stack[0], depth, size = len(gates) - 1, 1, 0
    while depth:
        gate = stack[depth - 1]
        a, b = gates[gate, 0], gates[gate, 1]
        waiting = a >> 1 if a >> 1 > state.inputs and not used[a >> 1] else b >> 1
        if waiting > state.inputs and not used[waiting]:
            stack[depth] = waiting
            depth += 1
            continue
        depth -= 1
        used[gate] = used[a >> 1] = used[b >> 1] = 1
        state.order[size] = gate
        size += 1
        if changed[gate] or changed[a >> 1] or changed[b >> 1]:
            changed[gate] = 1
            values = state.values
            _simulate(values[gate], values[a >> 1], values[b >> 1], a, b, gates[gate, 2])
    return size


@compiled
def _observe(state: State, size: int, source: int, reader: int) -> None:
    """Flip the wire from `source` to `reader`, or to all readers if that is 0.

    `masks[0]` becomes the rows where the output follows, and `masks[1]` the value that the wire
    needs there. The gates downstream are left marked as `changed`.
    """
    gates, values, flipped, changed = state.gates, state.values, state.flipped, state.changed
    for signal in range(len(changed)):
        changed[signal] = 0
    for position in range(size):
        gate = state.order[position]
        a, b = gates[gate, 0], gates[gate, 1]
        cut = reader == 0 or reader == gate
        flip_a, flip_b = cut and a >> 1 == source, cut and b >> 1 == source
        if flip_a or flip_b or changed[a >> 1] or changed[b >> 1]:
            changed[gate] = 1
            first = flipped[a >> 1] if changed[a >> 1] else values[a >> 1]
            second = flipped[b >> 1] if changed[b >> 1] else values[b >> 1]
            _simulate(flipped[gate], first, second, a ^ flip_a, b ^ flip_b, gates[gate, 2])
    now, then, wire = values[len(gates) - 1], flipped[len(gates) - 1], values[source]
    care, wanted, rows, labels = state.masks[0], state.masks[1], state.rows, state.labels
    for w in range(len(care)):
        care[w] = (now[w] ^ then[w]) & rows[w]
    for w in range(len(care)):
        wanted[w] = wire[w] ^ now[w] ^ labels[w]


@compiled
def _gather(state: State, size: int) -> int:
    """List the signals that the wire could come from, with a few of the inputs not yet in use."""
    count, stride = 0, 1 + state.inputs // _UNUSED_INPUTS_TRIED
    chosen = 1 + _below(stride)
    for signal in range(1, state.inputs + 1):
        if state.used[signal] or signal == chosen:
            state.tried[count] = signal
            count += 1
        chosen += stride * (signal == chosen)
    for position in range(size):
        if not state.changed[state.order[position]]:
            state.tried[count] = state.order[position]
            count += 1
    return count


@compiled
def _below(bound: int) -> int:
    return int(np.random.random() * bound)


@compiled
def _differences(state: State, signal: int) -> tuple[int, int]:
    """In how many rows of `masks[2]`, and of `masks[3]`, a signal is not the value needed."""
    wanted, left, right, value = (
        state.masks[1],
        state.masks[2],
        state.masks[3],
        state.values[signal],
    )
    first = second = 0
    for w in range(len(value)):
        wrong = value[w] ^ wanted[w]
        first += ones(wrong & left[w])
        second += ones(wrong & right[w])
    return first, second


@compiled
def _split(state: State, by: Array) -> tuple[int, int]:
    """Part the rows of `masks[0]` into `masks[2]`, where `by` is low, and `masks[3]`."""
    care, left, right = state.masks[0], state.masks[2], state.masks[3]
    low = high = 0
    for w in range(len(care)):
        left[w], right[w] = care[w] & ~by[w], care[w] & by[w]
        low += ones(left[w])
        high += ones(right[w])
    return low, high


@compiled
def _price(state: State, size: int, source: int, reader: int, kept: int) -> int:
    """Count the gates that only the wire needs, and `kept` does not.

    `cost` becomes about how many of them each signal would keep in use.
    """
    gates, cost = state.gates, state.cost
    for position in range(size):
        cost[state.order[position]] = 1
    cost[len(gates) - 1] = cost[kept] = freed = 0
    for position in range(size - 1, -1, -1):
        gate = state.order[position]
        freed += cost[gate]
        for side in range(2 - 2 * cost[gate]):
            if gates[gate, side] >> 1 != source or (reader != 0 and reader != gate):
                cost[gates[gate, side] >> 1] = 0
    for position in range(size):
        gate = state.order[position]
        if cost[gate]:
            cost[gate] = min(freed, 1 + cost[gates[gate, 0] >> 1] + cost[gates[gate, 1] >> 1])
    cost[source] = freed
    return freed


@compiled
def _add(state: State, a: int, b: int, kind: int) -> int:
    gate = state.inputs + 1
    while state.used[gate]:
        gate += 1
        if gate == len(state.gates):
            raise AssertionError("a bug in the annealer added a gate with every slot taken")
    state.gates[gate, 0], state.gates[gate, 1], state.gates[gate, 2] = a, b, kind
    state.used[gate] = state.changed[gate] = 1
    state.cost[gate] = 0
    return 2 * gate


@compiled
def _resubstitute(
    state: State, size: int, count: int, source: int, reader: int, price: float, heat: float
) -> int:
    """Draw a literal for the wire: another signal, or a gate on one and on a nearby `base`."""
    base = source
    while base > state.inputs and np.random.random() < (0.55 if base == source else 0.25):
        base = state.gates[base, _below(2)] >> 1
    freed = _price(state, size, source, reader, base * (base != source))
    low, high = _split(state, state.values[base])
    wrong_low, wrong_high = _differences(state, source)
    needs_low, needs_high = _differences(state, 0)  # The rows of each part that need a 1.
    draw = _below(len(state.noise) - 10 * count - 1)
    best = wrong_low + wrong_high + price * freed - heat * state.noise[draw]
    choice, partner = -1, 0
    forms = 6 if size <= _MOST_GATES else 1  # With every slot taken, only the form with no gate.
    for position in range(count):
        signal = state.tried[position]
        left, right = _differences(state, signal)
        alone = price * state.cost[signal]
        joined = price * (1.0 + (freed if base == source else state.cost[signal]))
        for inverted in range(2):
            # With the literal s: s, base and s, not base and s, base or s, not base or s, XOR.
            energies = (
                left + right + alone,
                needs_low + right + joined,
                left + needs_high + joined,
                left + high - needs_high + joined,
                low - needs_low + right + joined,
                left + high - right + joined + price / 4,
            )
            for form in range(forms):
                if energies[form] < best + 8 * heat:
                    draw = (draw + 1) % len(state.noise)
                    energy = energies[form] - heat * state.noise[draw]
                    if energy < best and (form == 0 or signal != base):
                        best, choice, partner = energy, form, 2 * signal + inverted
            left, right = low - left, high - right
    if choice <= 0:
        return partner if choice == 0 else 2 * source
    if choice == 5:
        return _add(state, 2 * base, partner, XOR)
    either = int(choice >= 3)
    return _add(state, 2 * base + int(choice in (2, 3)), partner ^ either, AND) ^ either


@compiled
def _add_term(state: State, count: int, source: int, price: float, heat: float) -> int:
    """Grow a product that covers rows where the wire is wrong, and keep it if it pays."""
    care, wanted, wire = state.masks[0], state.masks[1], state.values[source]
    form = _below(5) // 2  # The product raises the wire, lowers it, or inverts it.
    for w in range(len(care)):
        care[w] &= ~wire[w] if form == 0 else wire[w] if form == 1 else ~np.uint64(0)
        wanted[w] ^= wire[w]
    best, length = -heat * np.log(np.random.random() + 1e-300), 0
    for step in range(_LONGEST_TERM):
        right, wrong = _split(state, wanted)
        if wrong == 0 or price * (step + 1) - wrong >= best:
            break
        draw, most, literal, change = _below(len(state.noise) - count), -np.inf, 0, 0
        share = wrong / (right + wrong)
        for position in range(count):
            broken, missed = _differences(state, state.tried[position])
            mended = wrong - missed
            covered = mended + broken
            if 0 < covered < right + wrong:
                excess = mended - share * covered
                if excess < 0:
                    mended, broken = missed, right - broken
                spread = share * (1 - share) * covered * (1 - covered / (right + wrong))
                score = (
                    abs(excess) / np.sqrt(spread + 1e-9) * (1 + 0.15 * state.noise[draw + position])
                )
                if score > most:
                    most, change = score, broken - mended
                    literal = 2 * state.tried[position] + (excess < 0)
        if not literal:
            break
        state.term[step] = literal
        if change + price * (step + 1) < best:
            best, length = change + price * (step + 1), step + 1
        value, sign = state.values[literal >> 1], _sign(literal)
        for w in range(len(care)):
            care[w] &= value[w] ^ sign
    if not length:
        return 2 * source
    product = state.term[0]
    for step in range(1, length):
        product = _add(state, product, state.term[step], AND)
    if form == 2:
        return _add(state, 2 * source, product, XOR)
    return _add(state, 2 * source + 1 - form, product ^ 1, AND) ^ 1 - form


@entry_point
def anneal(state: State, price: float, heat: float, work: int, seed: int) -> tuple[int, int]:
    """Make moves at one temperature, and return the number of wrong rows and of gates.

    The energy is the wrong rows, plus `price` for each gate. `work` counts signals visited.
    """
    np.random.seed(seed)
    gates, output = state.gates, len(state.gates) - 1
    for signal in range(len(gates)):
        state.changed[signal] = 1
    size = _refresh(state)
    while work > 0:
        reader = state.order[_below(size)]
        source = gates[reader, 0 if reader == output else _below(2)] >> 1
        if source > state.inputs and np.random.random() < 0.7:
            reader = 0
        _observe(state, size, source, reader)
        count = _gather(state, size)
        work -= count + size + 20
        if size + _LONGEST_TERM <= _MOST_GATES and np.random.random() < 0.3:
            literal = _add_term(state, count, source, price, heat)
            work -= 2 * count
        else:
            literal = _resubstitute(state, size, count, source, reader, price, heat)
        if literal != 2 * source:
            for position in range(size):
                gate = state.order[position]
                for side in range(2 if gate != output else 1):
                    if gates[gate, side] >> 1 == source and (reader == 0 or reader == gate):
                        gates[gate, side] = literal ^ gates[gate, side] & 1
            size = _refresh(state)
    wrong = 0
    for w in range(len(state.rows)):
        wrong += ones((state.values[output, w] ^ state.labels[w]) & state.rows[w])
    return wrong, size - 1
