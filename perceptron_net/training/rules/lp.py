"""No updates: the weights are those with which the linear program shows the rows separable."""

from dataclasses import replace

from perceptron_net.progress import Progress
from perceptron_net.training.rules import rule_named
from perceptron_net.training.rules.driver import PATIENT_EPOCHS
from perceptron_net.training.rules.rule import Rule, RuleResult
from perceptron_net.training.training_set import TrainingSet

_OF_A_RUN = (
    "rate", "start", "order", "mistake", "epochs", "tolerance", "penalty", "keep", "kernel",
    "scale",
)  # fmt: skip


def _solve(examples: TrainingSet, progress: Progress) -> RuleResult:
    if sums := examples.verdict.sums:
        return RuleResult(sums, "lp", "converged", None, None)
    # No weights are right on every row, so a short run finds some that are right on many.
    short = replace(examples, options=replace(examples.options, epochs=PATIENT_EPOCHS))
    return rule_named("primal", argmax=examples.gates > 1).solve(short, progress)


RULE = Rule(_solve, refuses=dict.fromkeys(_OF_A_RUN, "the linear program makes no updates"))
