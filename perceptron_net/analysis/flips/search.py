"""Looking for few flips that change an output, where there are too many sets to try them all.

Several walkers each hold a set of flips. They steer by the gradient of the outputs, taken as if
each unit's step were a smooth slope. Once one has changed an output, all keep to smaller sets, and
swap their least useful flips for others.
"""

from collections.abc import Iterator

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_circuit
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.arrays import Block, product_plan, signal_values

WALKERS = 32
_STEPS_BETWEEN_AIMS = 12


def walk(circuit: Circuit, row: Array, seed: int) -> Iterator[tuple[int, ...] | None]:
    """For each step without end: flips that change an output, if fewer than any before."""
    plan, rng, inputs = product_plan(circuit), np.random.default_rng(seed), len(row)
    outputs = signal_values(circuit, plan, row[None])[0, plan.outputs]
    flipped, most, step = np.zeros((WALKERS, inputs), bool), inputs, 0
    while True:
        rows = row ^ flipped
        values, sizes = signal_values(circuit, plan, rows), flipped.sum(axis=1)
        hits = (values[:, plan.outputs] != outputs).any(axis=1) & (sizes <= most)
        if hits.any():
            best = np.where(hits, sizes, inputs + 1).argmin()
            most = int(sizes[best]) - 1
            yield tuple(np.flatnonzero(flipped[best]).tolist())
        else:
            yield None

        if not step % _STEPS_BETWEEN_AIMS:
            # Each walker favours a few outputs, and has its own slope and share of chance.
            aims = rng.random((WALKERS, len(outputs))) ** 8 * (1 - 2.0 * outputs)
            steepness = 2 ** rng.uniform(*STEEP, (WALKERS, 1)).astype(np.float32)
            noise = 2 ** rng.uniform(*NOISE, (WALKERS, 1)).astype(np.float32)
        step += 1
        gains = _gradient(circuit, values, aims, steepness) * (1 - 2 * row.astype(np.float32))
        gains /= np.abs(gains).max(axis=1, keepdims=True) + np.float32(1e-30)
        gains += noise * rng.random(gains.shape, np.float32)
        for own, gain, size in zip(flipped, gains, sizes.tolist(), strict=True):
            stride = 1 + size // 8
            held = np.flatnonzero(own)
            spare = size + stride - most
            if spare > 0:
                own[held[np.argsort(gain[held])[:spare]]] = False
            gain[held] = -np.inf
            own[np.argpartition(gain, -min(stride,inputs))[-stride:] if stride > 1 else gain.argmax()] = True


STEEP, NOISE = (-1, 3), (-5, 0)


def _gradient(circuit: Circuit, values: Array, aims: Array, steepness: Array) -> Array:
    """How much raising each input bit helps each walker's aim."""
    gradient = np.zeros(values.shape, np.float32)
    np.add.at(gradient.T, product_plan(circuit).outputs, aims.T.astype(np.float32))
    for block, weights, biases in reversed(_scaled_blocks(circuit)):
        distances = steepness * (values[:, block.reads].astype(np.float32) @ weights + biases)
        gradient[:, block.reads] += gradient[:, block.writes] / (1 + distances**2) @ weights.T
    return gradient[:, FIRST_INPUT : circuit.first_unit]


@per_circuit
def _scaled_blocks(circuit: Circuit) -> list[tuple[Block, Array, Array]]:
    """Each block with weights of length 1, and thresholds halfway between whole sums."""
    scaled = []
    for block in product_plan(circuit).blocks:
        assert isinstance(block, Block)
        weights, biases = block.planes.rounded
        biases = biases + (1 / (2 * np.maximum(block.planes.reach, 1))).astype(np.float64)
        lengths = np.maximum(np.linalg.norm(weights, axis=0), 1e-6)
        scaled.append((block, np.float32(weights / lengths), np.float32(biases / lengths)))
    return scaled
