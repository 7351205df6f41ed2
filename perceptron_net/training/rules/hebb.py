"""Hebb's rule: the perceptron's update at every row, mistake or not, for one pass."""

from perceptron_net.datasets.matrix import checked_floats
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
