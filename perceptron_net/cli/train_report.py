"""The report of `pnet train`, as text."""

from collections.abc import Iterator, Sequence

from perceptron_net.cli.output import columns
from perceptron_net.cli.train_verdict import short, some, verdict_lines
from perceptron_net.datasets.dataset import percent
from perceptron_net.datasets.schema import Input, Target, spelt
from perceptron_net.errors import for_terminal, plural
from perceptron_net.numeric.exact import format_number, to_number
from perceptron_net.training import trace
from perceptron_net.training.fit import Fit
from perceptron_net.training.gate_fit import GateFit, Plain
from perceptron_net.training.models.decision_functions import Linear

_ON_ONE_LINE = 8
_KEPT = {
    "best": "the best weights seen",
    "averaged": "the average of the weights over the run",
    "minimal": "the integer weights with the least Σ|w|",
    "smallest": "the smallest integer weights found; the budget ran out before a proof",
    "lp": "the weights of the linear program",
}


def fit_text(fit: Fit, traced: bool) -> str:
    schema = fit.data.schema
    source = f"{fit.data.table.path}, " if fit.data.table else ""
    head = [
        ("Data", source + plural(len(fit.data.points), "row")),
        ("Inputs", some(list(map(_input, schema.inputs)), 64)),
        *(("Target", _target(target)) for target in schema.targets),
        ("Rule", _rule(fit)),
    ]
    totals = []
    if len(fit.gates) > 1 and fit.accuracy is not None:
        totals.append(("Accuracy of all gates together", percent(fit.accuracy)))
    if fit.test_data and fit.test_accuracy is not None:
        rows = plural(len(fit.test_data.points), "row")
        totals.append(("Test accuracy", f"{percent(fit.test_accuracy)} of {rows}"))
    blocks = [columns(head, "<<")]
    for gate in fit.gates:
        if traced:
            blocks += _trace(gate)
        blocks.append(f"{for_terminal(gate.name)}: {gate.status}\n" + _indented(_figures(gate)))
        if gate.errors:
            blocks.append("\n".join(f"  {line}".rstrip() for line in verdict_lines(gate)))
    return "\n\n".join([*blocks, columns(totals, "<<")] if totals else blocks)


def _indented(rows: Sequence[Sequence[str]]) -> str:
    return columns([("", *row) for row in rows], "<<<")


def _input(item: Input) -> str:
    if len(item.values) == 2:
        return f"{item.name} ({item.values[1]} is 1)"
    return f"{item.name} ({len(item.values)} categories)" if item.values else item.name


def _target(target: Target) -> str:
    labels = list(map(spelt, target.labels))
    if len(labels) > 2:
        return f"{target.name}: a gate for each of {some(labels)}"
    low = "the rest are" if target.rest else f"{labels[0]} is"
    return f"{target.name}: {labels[1]} is high, {low} low"


def _rule(fit: Fit) -> str:
    options = fit.gates[0].options
    words = [" and ".join(sorted({gate.rule for gate in fit.gates}))]
    if options.kernel:
        words[0] += f" {options.kernel}"
    if any(gate.run for gate in fit.gates):
        words += [f"rate {format_number(options.rate)}", f"{options.order} order"]
    if options.penalty:
        words.append(f"{options.penalty} penalty {format_number(options.alpha)}")
    return ", ".join(words + ["fixed bias"] * options.fixed_bias)


def _figures(gate: GateFit) -> list[tuple[str, str]]:
    rows = []
    if gate.kept in _KEPT:
        rows.append(("Kept", _KEPT[gate.kept]))
    if isinstance(gate.decider, Linear):
        pairs = zip(gate.features, gate.decider.weights, strict=True)
        weights = [f"{name}: {format_number(weight)}" for name, weight in pairs]
        lines = [", ".join(weights)] if len(weights) <= _ON_ONE_LINE else weights
        rows += [("" if number else "Weights", line) for number, line in enumerate(lines)]
    rows.append(("Bias", format_number(gate.decider.bias)))
    if gate.alpha is not None:
        rows.append(("α", _alpha(gate.alpha)))
    if gate.run:
        bound = gate.novikoff_bound
        beside = "" if bound is None else f" (Novikoff bound: {bound:,})"
        rows += [("Updates", f"{gate.updates:,}{beside}"), ("Epochs", f"{gate.epochs:,}")]
    count = len(gate.labels)
    rows.append(("Loss", short(to_number(gate.loss))))
    right = f"{count - gate.errors:,} of {plural(count, 'row')}"
    rows.append(("Accuracy", f"{percent(gate.accuracy)} ({right})"))
    if gate.skipped:
        rows.append(("Skipped", plural(gate.skipped, "don't-care row")))
    if gate.margin is not None:
        rows.append(
            ("Margin", "under 1e-300" if 0 < gate.margin < 1e-300 else f"{gate.margin:.6g}")
        )
    if gate.run and gate.run.why_floats:
        rows.append(("Arithmetic", f"float64, since {gate.run.why_floats}"))
    return rows


def _alpha(alpha: list[Plain]) -> str:
    if len(alpha) <= trace.SMALL_DUAL_ROWS:
        return ", ".join(short(to_number(value)) for value in alpha)
    used = sum(map(bool, alpha))
    return f"above 0 on {plural(used, 'row')}, at most {short(to_number(max(alpha)))}"


def _trace(gate: GateFit) -> Iterator[str]:
    numbers = list(map(str, gate.row_numbers[: trace.SMALL_DUAL_ROWS]))
    if matrix := trace.gram(gate):
        rows = [[number, *map(short, row)] for number, row in zip(numbers, matrix, strict=True)]
        yield "Gram matrix\n" + columns([["row", *numbers], *rows], ">" * (len(numbers) + 1))
    if not gate.run:
        return
    steps = trace.steps(gate)
    head = ["update", "epoch", "row"]
    head += [f"α{number}" for number in numbers] if steps[0].alpha else []
    head += [f"w({name})" for name in gate.features] if steps[0].weights else []
    rows = [
        [
            *(str("" if n is None else n) for n in (step.update, step.epoch, step.row)),
            *map(format_number, (*(step.alpha or ()), *(step.weights or ()), step.bias)),
        ]
        for step in steps
    ]
    more = gate.updates + 1 - len(steps)
    ending = f"\n... and {plural(more, 'more update')}" if more else ""
    table = columns([[*head, "b"], *rows], ">" * (len(head) + 1))
    yield f"Updates of {for_terminal(gate.name)}\n{table}{ending}"
