"""The report of `pnet train --json`."""

import numpy as np

from perceptron_net.training import trace
from perceptron_net.training.fit import Fit
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import Linear

_ATTRIBUTES = (
    "name", "target", "high", "low", "status", "rule", "kept", "alpha", "skipped", "updates",
    "epochs", "converged", "errors", "accuracy", "loss", "margin", "novikoff_bound", "separable",
)  # fmt: skip


def fit_json(fit: Fit, traced: bool) -> dict[str, object]:
    schema = fit.data.schema
    return {
        "inputs": [item.name for item in schema.inputs],
        "targets": [target.name for target in schema.targets],
        "features": schema.features,
        "rows": len(fit.data.points),
        "accuracy": fit.accuracy,
        "test_rows": fit.test_data and len(fit.test_data.points),
        "test_accuracy": fit.test_accuracy,
        "gates": [_gate_json(gate, traced) for gate in fit.gates],
    }


def _gate_json(gate: GateFit, traced: bool) -> dict[str, object]:
    numbers, verdict, kernel = gate.row_numbers, gate.verdict, gate.options.kernel
    witness = [
        {"row": numbers[row], "label": gate.labels[row], "share": share, "values": gate.rows[row]}
        for row, share in verdict.witness.items()
    ]
    steps = {"trace": trace.steps(gate), "gram": trace.gram(gate)} if traced else {}
    in_order = np.array_equal(numbers, np.arange(1, len(numbers) + 1))
    return {
        **{name: getattr(gate, name) for name in _ATTRIBUTES},
        "kernel": kernel and {"name": kernel.name, **kernel.parameters},
        "arithmetic": "exact" if gate.exact else "float64",
        "weights": gate.decider.weights if isinstance(gate.decider, Linear) else None,
        "bias": gate.decider.bias,
        "row_numbers": None if in_order else numbers,
        "witness": witness or None,
        "contradictions": [numbers[list(group)] for group in verdict.contradictions],
        **steps,
    }
