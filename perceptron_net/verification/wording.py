"""The phrases that proofs and marks over time share."""

from collections.abc import Mapping, Sequence

from perceptron_net.circuit.values import spelt
from perceptron_net.errors import listed, plural
from perceptron_net.numeric.exact import Number


def given(inputs: Mapping[str, Number | Sequence[Number]], steps: int | None) -> str:
    """What follows "with" in a counterexample."""
    return spelt(inputs) or ("no inputs" if steps is None else f"a run of {plural(steps, 'step')}")


def assumed_starts(names: Sequence[str]) -> list[str]:
    """The line that goes with a verdict, if any state bit has an unknown start."""
    return [f"This takes the unknown start of {listed(names)} as low."] if names else []
