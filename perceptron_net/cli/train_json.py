"""The report of `pnet train --json`."""

import numpy as np

from perceptron_net.api.training import Fit
from perceptron_net.training import trace
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import Linear

_OF_A_RUN = (
    "target", "status", "rule", "kept", "skipped", "updates", "epochs", "converged", "errors",
    "accuracy", "loss", "margin", "novikoff_bound", "separable", "failure",
)  # fmt: skip


def fit_json(fit: Fit, traced: bool) -> dict[str, object]:
    schema = fit.data.schema
    runs = {id(gate.examples): _run_json(gate) for gate in fit.runs}
    return {
        "inputs": [item.name for item in schema.inputs],
        "targets": [target.name for target in schema.targets],
        "features": schema.features,
        "rows": len(fit.data.points),
        "accuracy": fit.accuracy,
        "test_rows": fit.test_data and len(fit.test_data.points),
        "test_accuracy": fit.test_accuracy,
        "gates": [_gate_json(gate, traced) | runs[id(gate.examples)] for gate in fit.gates],
    }


def _gate_json(gate: GateFit, traced: bool) -> dict[str, object]:
    return {
        "name": gate.name,
        "high": gate.high,
        "low": gate.low,
        "weights": gate.decider.weights if isinstance(gate.decider, Linear) else None,
        "bias": gate.decider.bias,
        "alpha": gate.alpha,
        **({"trace": trace.steps(gate), "gram": trace.gram(gate)} if traced else {}),
    }


def _run_json(gate: GateFit) -> dict[str, object]:
    numbers, verdict, kernel = gate.row_numbers, gate.verdict, gate.options.kernel
    labels, classes = gate.examples.labels, gate.classes

    def entry(row: int, share: object, **names: object) -> dict[str, object]:
        return {"row": numbers[row], **names, "share": share, "values": gate.rows[row]}

    if classes:
        witness = [
            entry(row, share, label=classes[labels[row]], rival=classes[rival])
            for (row, rival), share in verdict.rivals.items()
        ]
    else:
        witness = [entry(row, share, label=labels[row]) for row, share in verdict.witness.items()]
    in_order = np.array_equal(numbers, np.arange(1, len(numbers) + 1))
    return {
        **{name: getattr(gate, name) for name in _OF_A_RUN},
        "on_tie": gate.options.on_tie,
        "support": None if gate.support is None else numbers[gate.support],
        "repeat": gate.repeat and gate.repeat._asdict(),
        "argmax": bool(classes),
        "kernel": kernel and {"name": kernel.name, **kernel.parameters},
        "arithmetic": "exact" if gate.exact else "float64",
        "row_numbers": None if in_order else numbers,
        "witness": witness or None,
        "contradictions": [numbers[list(group)] for group in verdict.contradictions],
    }
