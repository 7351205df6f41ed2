"""Hebb's rule: the perceptron's update at every row, mistake or not, for one pass."""

from perceptron_net.datasets.matrix import SUM_LIMIT, checked_floats
from perceptron_net.errors import option
from perceptron_net.training.rules.primal import PrimalRun
from perceptron_net.training.rules.run import Caveat
from perceptron_net.training.training_set import TrainingSet


class HebbRun(PrimalRun):
    mistake_driven, most_epochs = False, 1

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        if "epochs" in examples.options.given:  # To stop there is to finish, not to run out.
            self.most_epochs = examples.options.epochs or 1
        reason = "Hebb's rule adds up the rows, and never looks at its mistakes"
        self.caveat = Caveat(reason, f"try {option('rule', 'primal')}")
        checked_floats(self.form.rows.x)

    def safe_updates(self, limit: float = SUM_LIMIT) -> float:
        # A sum is at most ‖ŵ‖·R, and an update adds at most R to ‖ŵ‖.
        radius, length = self.form.radius2**0.5, self.form.length2(self.weights) ** 0.5
        return float((limit / radius - length) / (self.form.rows.step * radius))
