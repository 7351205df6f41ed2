"""The report of `pnet train --json`."""

import numpy as np

from perceptron_net.training import tracing
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.results import Fit


def fit_json(fit: Fit, trace: bool) -> dict[str, object]:
    schema = fit.data.schema
    return {
        "inputs": [item.name for item in schema.inputs],
        "targets": [target.name for target in schema.targets],
        "features": schema.features,
        "rows": len(fit.data.points),
        "accuracy": fit.accuracy,
        "test_rows": fit.test_data and len(fit.test_data.points),
        "test_accuracy": fit.test_accuracy,
        "gates": [_gate_json(gate, trace) for gate in fit.gates],
    }


def _gate_json(gate: GateFit, trace: bool) -> dict[str, object]:
    numbers, verdict, kernel = gate.row_numbers, gate.verdict, gate.kernel
    witness = [
        {"row": numbers[row], "label": gate.labels[row], "share": share, "values": gate.rows[row]}
        for row, share in verdict.witness.items()
    ]
    traced = {"trace": tracing.steps(gate), "gram": tracing.gram(gate)} if trace else {}
    in_order = np.array_equal(numbers, np.arange(1, len(numbers) + 1))
    return {
        "name": gate.name,
        "target": gate.target,
        "high": gate.high,
        "low": gate.low,
        "status": gate.status,
        "rule": gate.rule,
        "kernel": kernel and {"name": kernel.name, **kernel.parameters},
        "arithmetic": "exact" if gate.exact else "float64",
        "kept": gate.kept.how,
        "weights": gate.decider.weights if isinstance(gate.decider, Linear) else None,
        "bias": gate.decider.bias,
        "alpha": gate.alpha,
        "row_numbers": None if in_order else numbers,
        "skipped": gate.skipped,
        "updates": gate.updates,
        "epochs": gate.epochs,
        "converged": gate.converged,
        "errors": gate.errors,
        "accuracy": gate.accuracy,
        "loss": gate.loss,
        "margin": gate.margin,
        "novikoff_bound": gate.novikoff_bound,
        "separable": verdict.separable,
        "witness": witness or None,
        "contradictions": [numbers[list(group)] for group in verdict.contradictions],
        **traced,
    }
