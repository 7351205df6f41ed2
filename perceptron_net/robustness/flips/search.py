"""Looking for few flips that change an output, where there are too many sets to try them all.

Several walkers each hold a set of flips. They steer by the gradient of the outputs, taken as if
each unit's step were a smooth slope. Once one has changed an output, all keep to smaller sets, and
swap their least useful flips for others.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_circuit
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.arrays import Block, product_plan, signal_values

WALKERS = 32
_STEPS_BETWEEN_AIMS = 12


def walk(
    circuit: Circuit, row: Array, sizes: range, rng: np.random.Generator
) -> Iterator[tuple[int, ...] | None]:
    """For each step: flips that change an output, if fewer than any before, or else None.

    Their number is among `sizes`. The walk ends only once it has reached the least of those.
    """
    plan, most = product_plan(circuit), sizes[-1]
    outputs = signal_values(circuit, plan, row[None])[0, plan.outputs]
    flipped = np.zeros((WALKERS, len(row)), bool)
    for step in count():
        values, held = signal_values(circuit, plan, row ^ flipped), flipped.sum(axis=1)
        hits = (values[:, plan.outputs] != outputs).any(axis=1) & (held <= most)
        if hits.any():
            best = np.flatnonzero(flipped[np.where(hits, held, most + 1).argmin()])
            yield tuple(best.tolist())
            if (most := len(best) - 1) not in sizes:
                return
        else:
            yield None

        if not step % _STEPS_BETWEEN_AIMS:
            # Each walker favours a few outputs, and has its own slope, noise and ambition.
            aims = rng.random((WALKERS, len(outputs))) ** 8 * (1 - 2.0 * outputs)
            steepness = np.exp2(rng.uniform(1, 6, (WALKERS, 1)), dtype=np.float32)
            noise = np.exp2(rng.uniform(-3, 2, (WALKERS, 1)), dtype=np.float32)
            ambition = np.minimum(np.exp2(rng.uniform(-10, 1, WALKERS)), 1)
        gains = _gradient(circuit, values, aims, steepness) * (1 - 2 * row.astype(np.float32))
        chance = rng.random(gains.shape, np.float32)
        gains = gains * (1 + noise * chance) + np.float32(1e-30) * chance
        caps = most - (ambition * (most - sizes[0])).astype(int)
        strides = 1 + rng.integers(held // 4 + 1)
        for walker in range(WALKERS):
            _move(flipped[walker], gains[walker], int(strides[walker]), int(caps[walker]))


def _move(flipped: Array, gains: Array, stride: int, cap: int) -> None:
    """Add the best flip and up to `stride` that help. Drop the worst, if it harms or past `cap`."""
    held, others = np.flatnonzero(flipped), np.where(flipped, -np.inf, gains)
    best = others.argmax()
    if stride > 1:
        added = np.argpartition(others, -stride)[-stride:]
        held = np.concatenate([held, added[(others[added] > 0) & (added != best)]])
    held = held[np.argsort(-gains[held])]
    flipped[:] = False
    flipped[held[: min(cap - 1, max(len(held) - stride, (gains[held] > 0).sum()))]] = True
    flipped[best] = True


@np.errstate(all="ignore")  # In a deep circuit it can overflow, and is then only a poor guide.
def _gradient(circuit: Circuit, values: Array, aims: Array, steepness: Array) -> Array:
    """How much raising each input bit helps each walker's aim."""
    gradient = np.zeros(values.shape, np.float32)
    np.add.at(gradient.T, product_plan(circuit).outputs, aims.T.astype(np.float32))
    for block, weights, biases in reversed(_scaled_blocks(circuit)):
        distances = steepness * (values[:, block.reads].astype(np.float32) @ weights + biases)
        gradient[:, block.reads] += gradient[:, block.writes] / (1 + distances**2) @ weights.T
    return np.nan_to_num(gradient[:, FIRST_INPUT : circuit.first_unit]).clip(-1e30, 1e30)


@per_circuit
def _scaled_blocks(circuit: Circuit) -> list[tuple[Block, Array, Array]]:
    """Each block with weights of length 1, and thresholds halfway between whole sums."""
    scaled = []
    for block in product_plan(circuit).blocks:
        assert isinstance(block, Block)
        weights, biases = block.planes.rounded
        biases = biases + (1 / (2 * np.maximum(block.planes.reach, 1))).astype(np.float64)
        lengths = np.maximum(np.linalg.norm(weights, axis=0), 1e-6)
        weights, biases = (weights / lengths).astype(np.float32), biases / lengths
        scaled.append((block, weights, biases.astype(np.float32)))
    return scaled
