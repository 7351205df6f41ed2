"""Proving circuits equal, and solving for inputs."""

from collections.abc import Iterable, Mapping

from perceptron_net.api.sources import SpecificationLike, load_pair
from perceptron_net.circuit.pairing.ports import Pairing
from perceptron_net.notes import Listener
from perceptron_net.progress import Progress, silent
from perceptron_net.verification.deadline import DEFAULT_TIMEOUT, Deadline
from perceptron_net.verification.equivalence import Equivalence, prove_equal


def equivalent(
    a: SpecificationLike,
    b: SpecificationLike,
    *,
    by_position: bool = False,
    mapping: Mapping[str, str] | None = None,
    fixed: Mapping[str, object] | None = None,
    outputs: str | Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    note: Listener | None = None,
    progress: Progress = silent,
) -> Equivalence:
    """Whether two circuits agree on every input, leaving aside don't-cares.

    Clocked circuits must agree at every step of every run from their starts.
    Each may also be a table, a specification, or the name of a file or library circuit.
    Ports pair by name, or `by_position`. `mapping` pairs a port of `a` with one of `b`, `fixed`
    holds inputs still, and `outputs` limits what is compared. `timeout` is in seconds, or None.

    >>> equivalent("half_adder", "half_adder_merged").equivalent
    True
    >>> equivalent("xor", "or", by_position=True).counterexample
    {'x1': 1, 'x2': 1}
    """
    pairing = Pairing.of(by_position, mapping, fixed, outputs)
    sides = load_pair(a, b, pairing.mapping, note=note)
    return prove_equal(*sides, pairing, Deadline.start(timeout, progress))
