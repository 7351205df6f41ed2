"""Shrinking a circuit when only some known rows matter, such as those that it was learnt from."""

import random

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import DataError
from perceptron_net.progress import Progress, silent
from perceptron_net.synthesis.conversion import circuit_of, network_of
from perceptron_net.synthesis.network import Limits, tidied
from perceptron_net.synthesis.search.known_rows import MOST_ROWS, KnownRows, outputs_on
from perceptron_net.synthesis.search.rounds import Search
from perceptron_net.synthesis.search.schedule import best_network
from perceptron_net.synthesis.search.walks import CAPACITY
from perceptron_net.synthesis.starts.candidates import starts

_BITS_TO_BREAK_UP = 3000  # Each high bit of a weight becomes about one adder.


def shrink(
    circuit: Circuit,
    rows: ArrayLike,
    *,
    max_fanin: int | None = None,
    max_weight: int | None = None,
    effort: float = 1,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Circuit:
    """A small circuit with the same ports, and the same outputs on `rows`. Other rows are free.

    `rows` has a column for each input bit, in which a positive number means high. Past `MOST_ROWS`
    distinct rows, the result is equal on every input.
    """
    network, bits = tidied(network_of(circuit)), np.asarray(rows) > 0
    if bits.shape[1:] != (network.inputs,) or not len(bits):
        raise DataError(f"one or more rows of {network.inputs} bits are needed, not {bits.shape}.")
    widest = max([CAPACITY.fan_in, *(len(unit.sources) for unit in network.units)])
    heaviest = max([CAPACITY.weight, *(abs(w) for unit in network.units for w in unit.weights)])
    limits = Limits(
        widest if max_fanin is None else max_fanin, heaviest if max_weight is None else max_weight
    )
    packed = np.ascontiguousarray(np.packbits(bits, axis=1))
    _, distinct = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)
    care = np.ones((len(distinct), len(network.outputs)), np.uint8)
    known = KnownRows(bits[distinct].view(np.uint8), care) if len(distinct) <= MOST_ROWS else None
    search = Search(limits, effort, random.Random(seed), known, jobs)
    candidates = [network] if network.obeys(limits) else starts(network, None, limits, False)
    # The search cannot touch a unit past its capacity, so it also starts with those broken up.
    wide = [u.weights for u in candidates[0].units if not CAPACITY.allow(u.weights)]
    if 0 < sum(w.bit_count() for weights in wide for w in weights) <= _BITS_TO_BREAK_UP:
        narrow = Limits(min(limits.fan_in, CAPACITY.fan_in), min(limits.weight, CAPACITY.weight))
        candidates += starts(network, None, narrow, False)
    result = best_network(candidates, search, "units", progress or silent)
    if not result.obeys(limits) or not np.array_equal(
        outputs_on(result, bits), outputs_on(network, bits)
    ):
        raise AssertionError("a bug in shrinking changed a known row or broke the limits")
    return circuit_of(result, circuit)
