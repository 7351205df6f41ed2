"""Synthesis."""

from perceptron_net.api.sources import SpecificationLike, as_specification
from perceptron_net.circuit.model import Circuit
from perceptron_net.progress import Progress, silent
from perceptron_net.synthesis.search.schedule import Goal
from perceptron_net.synthesis.synthesize import Basis, confirmed


def synthesize(
    source: SpecificationLike,
    *,
    max_fanin: int = 16,
    max_weight: int = 255,
    margin: float = 0,
    goal: Goal = "units",
    basis: Basis = "threshold",
    effort: float = 1,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Circuit:
    """A circuit with the source's ports that is proved equal to it on the rows that matter.

    `effort` scales the search, and 0 leaves it out. The same seed gives the same circuit. Every
    unit has at least the `margin`, as `tolerance` measures it.

    >>> synthesize("xor_nand")
    <Circuit xor_nand: (x1, x2) -> (y), 2 units>
    """
    wanted = as_specification(source)
    return confirmed(
        wanted, max_fanin, max_weight, margin, goal, basis, effort, seed, jobs, progress
    )[0]
