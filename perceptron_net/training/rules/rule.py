"""What a rule is, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from perceptron_net.progress import Progress
from perceptron_net.training.rules.run import Run, Stop
from perceptron_net.training.training_set import Sums, TrainingSet

PLAIN_WEIGHTS = {
    "kernel": "only the dual rule takes a kernel",
    "penalty": "it is for the primal rule",
}
"""What most rules refuse."""


@dataclass(frozen=True, eq=False, repr=False)
class RuleResult:
    """`kept` says which weights `sums` are, such as "last" or "best".

    `run` is None for a rule that makes no updates. `kept_updates` is how many of them went into
    the weights, or None for all.
    """

    sums: Sums
    kept: str
    stop: Stop
    run: Run | None
    kept_updates: int | None


@dataclass(frozen=True)
class Rule:
    """`refuses` has the reason for each `option`, or `option=choice`, that makes no sense."""

    solve: Callable[[TrainingSet, Progress], RuleResult]
    refuses: Mapping[str, str]
