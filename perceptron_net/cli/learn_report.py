"""What `pnet learn` prints."""

from dataclasses import asdict
from typing import Any

from perceptron_net.api.learning import Learned
from perceptron_net.circuit.info import info
from perceptron_net.cli.output import columns
from perceptron_net.datasets.dataset import percent
from perceptron_net.datasets.schema import spelt
from perceptron_net.errors import listed, option, plural
from perceptron_net.learning.learners import constant
from perceptron_net.learning.result import Recall
from perceptron_net.numeric.exact import format_number


def figures(learned: Learned) -> dict[str, Any]:
    def accuracies(result: Learned) -> dict[str, float | None]:
        return {"accuracy": result.accuracy, "test_accuracy": result.test_accuracy}

    return {
        "method": learned.method,
        **accuracies(learned),
        **asdict(info(learned.circuit)),
        "one_gate": accuracies(learned.one_gate),
        "commonest": accuracies(learned.commonest),
        "classes": [recall._asdict() for recall in learned.classes],
        "test_classes": [recall._asdict() for recall in learned.test_classes],
        "tried": [score._asdict() for score in learned.scores],
    }


def text(learned: Learned, figures: dict[str, Any], tried: bool) -> str:
    size = (
        f"{plural(figures['units'], 'unit')}, {plural(figures['wires'], 'wire')}, "
        f"depth {figures['depth']}, fan-in up to {figures['max_fanin']}, "
        f"weights up to {format_number(figures['max_weight'])}"
    )
    summary = columns([("method", learned.method), ("size", size)], "<<")
    parts = [summary, _accuracies(learned), _classes(learned), _tried(learned) if tried else ""]
    return "\n\n".join(filter(None, [*parts, "\n".join(_remarks(learned))]))


def _accuracies(learned: Learned) -> str:
    train, test = learned.data.train, learned.data.test
    gates = "one gate" if len(train.schema.gate_names) == 1 else "one gate each"
    rows = [["", plural(int(train.labelled.sum()), "training row")]]
    if tested := test and learned.test_accuracy is not None:
        rows[0].append(plural(int(test.labelled.sum()), "test row"))
    compared = {
        "this circuit": learned,
        gates: learned.one_gate,
        constant.METHOD: learned.commonest,
    }
    for name, result in compared.items():
        rows.append([name, percent(result.accuracy)])
        rows[-1] += [percent(result.test_accuracy or 0)] if tested else []
    return columns(rows, "<>>"[: len(rows[0])])


def _classes(learned: Learned) -> str:
    """Nothing for a truth table whose output bits are all right."""
    classes, tested = learned.classes, learned.test_classes
    on_bits = {own.label for own in classes} <= {-1, 0, 1}
    if learned.exact and learned.accuracy == 1 and on_bits and not tested:
        return ""

    def cells(own: Recall) -> list[str]:
        return [f"{own.rows:,}", "-" if own.recall is None else percent(own.recall)]

    rows = [["class", "rows", "recall", *["test rows", "recall"] * bool(tested)]]
    for number, own in enumerate(classes):
        rows.append([_name(own, learned), *cells(own), *(cells(tested[number]) if tested else ())])
    return columns(rows, "<>>>>"[: len(rows[0])])


def _tried(learned: Learned) -> str:
    several = len(learned.data.train.schema.targets) > 1
    rows = [["target", "tried", "units", "accuracy" if learned.exact else "held back", ""]]
    rows += [
        [own.target, own.method, f"{own.units:,}", percent(own.accuracy), "chosen" * own.chosen]
        for own in learned.scores
    ]
    shown = slice(0 if several else 1, None)
    return columns([row[shown] for row in rows], "<<>><"[shown]) if learned.scores else ""


def _remarks(learned: Learned) -> list[str]:
    remarks, pairs = [], zip(learned.data.train.schema.targets, learned.methods, strict=False)
    if constants := [target.name for target, method in pairs if method == constant.METHOD]:
        remarks.append(
            f"Nothing beat the commonest label of {listed(constants)}, so that is given."
        )
    if missed := [own for own in learned.classes if own.rows and not own.predicted]:
        names = listed(_name(own, learned) for own in missed)
        verb = "is" if len(missed) == 1 else "are"
        remarks.append(
            f"{names} {verb} never predicted, so no such row is caught. To make a rare class count "
            f"for more, see {option('class_weight', 'balanced')}."
        )
    return remarks


def _name(own: Recall, learned: Learned) -> str:
    several = len(learned.data.train.schema.targets) > 1
    return f"{own.target}={spelt(own.label)}" if several else spelt(own.label)
