"""Trying a piece on a change network, with a tail in each bit of the vectors.

For one head, most signals are the same under every tail of a block. Such a signal only moves the
needs of its readers, and a unit that the others cannot change costs nothing more. The remaining
pushes are added up with full adders, one binary place after another.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from perceptron_net.numeric.compiling import compiled, entry_point
from perceptron_net.numeric.signs import Array
from perceptron_net.robustness.flips import neighbours
from perceptron_net.robustness.flips.changes import ChangeNetwork
from perceptron_net.robustness.flips.lanes import WORDS, any_high, full_add, load, store
from perceptron_net.robustness.flips.neighbours import TAILS_IN_A_BLOCK, Piece, Tally
from perceptron_net.simulation.packing import aligned_empty

# A plane has a bit for each tail. A slot is a plane and then its inverse, and is known by the
# position of its first word. The first slot is low throughout, and serves both constants.
_PLANE = TAILS_IN_A_BLOCK // 64
_SLOT = 2 * _PLANE + WORDS  # At a power of two, slots would crowd into a few sets of the cache.
_NEVER, _ALWAYS = 0, _PLANE

_advance = compiled(neighbours.advance)


class _Memory(NamedTuple):
    """What the kernel works in, since it allocates nothing."""

    words: Array  # Slots, and from `carries` on two planes for each term of a sum.
    carries: int
    planes: Array  # Of each signal.
    free: Array  # Slots that can be used again.
    terms: Array  # A sum's planes, their sizes, and those of one binary place.
    sizes: Array
    column: Array
    tails: Array
    sums: Array  # Of one wide unit, for each tail.
    digits: Array  # For each wide unit: its least sum, first slot, and mask of places.


class _Checking(event.Listener):  # type: ignore[misc]
    def __init__(self, check: Callable[[], None]) -> None:
        self.check = check

    def on_start(self, started: object) -> None:
        self.check()

    def on_end(self, ended: object) -> None:
        pass


def load_kernel(network: ChangeNetwork, check: Callable[[], None]) -> None:
    """Load the machine code, or compile it. `check` may raise between numba's passes."""
    with event.install_listener("numba:run_pass", _Checking(check)):
        try_in_lanes(network, False, Piece((0,), 1, (), 0))


def try_in_lanes(network: ChangeNetwork, counting: bool, piece: Piece) -> Tally:
    """Unless `counting`, stop at the first head that changes an output."""
    (wide, inputs), units = network.dense.shape, len(network.needs)
    if not 0 < piece.tails <= TAILS_IN_A_BLOCK:
        raise AssertionError("a bug in flips gave the kernel more tails than a plane has bits")
    largest = max(int(network.dense.max(initial=0)), -int(network.dense.min(initial=0)))
    places = (2 * len(piece.tail) * largest).bit_length()
    slots = 1 + min(inputs, piece.tails * len(piece.tail)) + wide * places + units
    terms = int(np.diff(network.starts).max()) + places + 1
    memory = _Memory(
        aligned_empty(((slots + terms) * _SLOT,), np.int64), slots * _SLOT,
        np.zeros(inputs + units, np.int64), np.empty(units, np.int64),
        np.empty(terms, np.int64), np.empty(terms, np.int64), np.empty(2 * terms, np.int64),
        np.empty((piece.tails, len(piece.tail)), np.int64), np.zeros(TAILS_IN_A_BLOCK, np.int64),
        np.empty((wide, 3), np.int64),
    )  # fmt: skip
    tail, head = np.array(piece.tail, np.int64), np.array(piece.head, np.int64)
    first = np.empty(len(tail) + len(head), np.int64)
    tried, changed = _try_piece(network, memory, tail, head, piece.heads, counting, first)
    return Tally(tried, changed, tuple(sorted(first.tolist())) if changed else None)


@entry_point
def _try_piece(
    network: ChangeNetwork,
    memory: _Memory,
    tail: Array,
    head: Array,
    heads: int,
    counting: bool,
    first: Array,
) -> tuple[int, int]:
    planes, tails, last = memory.planes, memory.tails, network.dense.shape[1] - 1
    unused = _add_up_wide_units(network, memory, _flip_tails(memory, tail))
    tried, changed, below = 0, 0, len(tails)
    for _ in range(heads):
        # Flip the head's inputs in every lane. A tail must lie wholly below the head, or a set of
        # flips would be tried twice, so only the first `below` tails count. The lowest input
        # of a head never rises from one head to the next, so a tail that is dropped stays dropped,
        # and the planes of the head's inputs can be overwritten.
        for member in head:
            planes[last - member] = _ALWAYS
            while tails[below - 1, len(tail) - 1] >= last - member:
                below -= 1
        goal = _propagate(network, memory, head, -(-below // (64 * WORDS)) * WORDS, unused)
        tried += below
        for word in range(-(-below // 64) if goal != _NEVER else 0):
            hits = memory.words[goal + word]
            if below - 64 * word < 64:
                hits &= ~(-1 << (below - 64 * word))
            if hits and not changed:
                lane = 64 * word
                while not hits >> (lane & 63) & 1:
                    lane += 1
                for place in range(len(tail)):
                    first[place] = tails[lane, place]
                for place in range(len(head)):
                    first[len(tail) + place] = last - head[place]
            while hits:
                hits &= hits - 1
                changed += 1
        if changed and not counting:
            break
        for member in head:
            planes[last - member] = _NEVER
        _advance(head)
    return tried, changed


@compiled
def _flip_tails(memory: _Memory, tail: Array) -> int:
    """List the tails, and give their inputs planes. Returns the first unused slot."""
    words, planes, unused = memory.words, memory.planes, _SLOT
    for word in range(_PLANE):
        words[_NEVER + word], words[_ALWAYS + word] = 0, -1
    for lane in range(len(memory.tails)):
        for place in range(len(tail)):
            member = memory.tails[lane, place] = tail[place]
            if planes[member] == _NEVER:
                planes[member] = unused
                for word in range(0, 2 * _PLANE, WORDS):
                    store(words, unused + word, load(words, word))
                unused += _SLOT
            words[planes[member] + (lane >> 6)] ^= 1 << (lane & 63)
            words[planes[member] + _PLANE + (lane >> 6)] ^= 1 << (lane & 63)
        _advance(tail)
    return unused


@compiled
def _add_up_wide_units(network: ChangeNetwork, memory: _Memory, unused: int) -> int:
    """Keep the binary digits of what each tail adds to each wide unit, over the least it adds."""
    tails, sums = memory.tails, memory.sums
    for unit in range(len(network.dense)):
        least, places = 1 << 62, 0
        for lane in range(len(tails)):
            total = 0
            for place in range(tails.shape[1]):
                total += network.dense[unit, np.uint64(tails[lane, place])]
            sums[lane] = total
            if total < least:
                least = total
        for lane in range(len(tails)):
            sums[lane] -= least
            places |= sums[lane]
        memory.digits[unit, 0], memory.digits[unit, 1] = least, unused
        memory.digits[unit, 2] = places
        for place in range(62):
            if places >> place & 1:
                for word in range(_PLANE):
                    bits = 0
                    for bit in range(64):
                        bits |= (sums[64 * word + bit] >> place & 1) << bit
                    memory.words[unused + word] = bits
                unused += _SLOT
    return unused


@compiled
def _propagate(
    network: ChangeNetwork, memory: _Memory, head: Array, width: int, unused: int
) -> int:
    """The goal's plane for one head. Only the first `width` words of planes are worked out."""
    planes, terms, sizes = memory.planes, memory.terms, memory.sizes
    inputs, free, retired, plane = network.dense.shape[1], 0, 0, _NEVER
    for unit in range(len(network.needs)):
        need, count = network.needs[unit], np.uint64(0)
        # Unsigned positions spare numba a test for negative ones. Each term is written, and then
        # counted only if it is not constant, which is quicker than a mispredicted branch.
        for wire in range(np.uint64(network.starts[unit]), np.uint64(network.starts[unit + 1])):
            source, push = planes[np.uint64(network.sources[wire])], network.pushes[wire]
            terms[count], sizes[count] = source, push
            count += np.uint64(source > _ALWAYS)
            need -= push * (source == _ALWAYS)
        length: Any = np.int64(count)
        wide = network.wide[unit]
        if wide >= 0:
            need -= memory.digits[wide, 0]
            for member in head:
                need -= network.dense[wide, inputs - 1 - member]
            slot, places = memory.digits[wide, 1], memory.digits[wide, 2]
            while places:
                terms[length], sizes[length] = slot, places & -places
                length, slot, places = length + 1, slot + _SLOT, places & (places - 1)

        if not free:
            memory.free[0], free, unused = unused, 1, unused + _SLOT
        plane = planes[inputs + unit] = _decide(memory, length, need, width, memory.free[free - 1])
        free -= plane > _ALWAYS
        while retired < len(network.needs):
            done = network.retiring[retired]
            if network.last_readers[done] > unit:
                break
            if planes[inputs + done] > _ALWAYS:
                memory.free[free] = planes[inputs + done]
                free += 1
            retired += 1
    return plane


@compiled
def _decide(memory: _Memory, length: int, need: int, width: int, slot: int) -> int:
    """Where the terms reach the need: `slot`, filled in, or else a constant."""
    words, terms, sizes = memory.words, memory.terms, memory.sizes
    total, smallest, places = 0, 1 << 62, 0
    for term in range(length):
        # A negative push is a positive one from the inverse, with more needed.
        negative = sizes[term] < 0
        size = sizes[term] = -sizes[term] if negative else sizes[term]
        terms[term] += _PLANE * negative
        need, total, places = need + size * negative, total + size, places | size
        smallest = size if size < smallest else smallest
    if need <= 0 or need > total:
        return _ALWAYS if need <= 0 else _NEVER

    if need <= smallest or need > total - smallest:
        for word in range(0, width, WORDS):
            result = load(words, terms[0] + word)
            for term in range(1, length):
                other = load(words, terms[term] + word)
                result = result | other if need <= smallest else result & other
            store(words, slot + word, result)
    else:
        _add_and_compare(memory, length, need, total, places, width, slot)

    some, missing, ones = False, False, load(words, _ALWAYS)
    for word in range(0, width, WORDS):
        result = load(words, slot + word)
        store(words, slot + _PLANE + word, result ^ ones)
        some, missing = some | any_high(result), missing | any_high(result ^ ones)
    return slot if some and missing else _ALWAYS if some else _NEVER


@compiled
def _add_and_compare(
    memory: _Memory, length: int, need: int, total: int, places: int, width: int, slot: int
) -> None:
    """`places` marks the binary places in which some term's size has a 1."""
    words, column, carried, place = memory.words, memory.column, 0, 0
    while total >> place:
        height = carried
        for term in range(length if places >> place & 1 else 0):
            column[np.uint64(height)] = memory.terms[term]
            height += memory.sizes[term] >> place & 1
        column[height] = _NEVER  # The first plane starts the sum, and the others join it in pairs.
        carried, carries = height >> 1, memory.carries + (place & 1) * _PLANE
        for word in range(0, width, WORDS):
            digit = load(words, column[0] + word)
            for pair in range(carried):
                a = load(words, column[2 * pair + 1] + word)
                digit, carry = full_add(a, load(words, column[2 * pair + 2] + word), digit)
                store(words, carries + pair * _SLOT + word, carry)
            # Whether the sum's places so far reach the need's.
            lower = load(words, (slot if place else _ALWAYS) + word)
            store(words, slot + word, digit & lower if need >> place & 1 else digit | lower)
        for pair in range(carried):
            column[pair] = carries + pair * _SLOT
        place += 1
