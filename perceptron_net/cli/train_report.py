"""The report of `pnet train`, as text."""

from collections.abc import Iterator, Sequence
from textwrap import indent

import numpy as np

from perceptron_net.api.training import Fit
from perceptron_net.cli.output import columns
from perceptron_net.datasets.dataset import percent
from perceptron_net.datasets.schema import Input, Target, spelt
from perceptron_net.errors import for_terminal, plural
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.training import trace
from perceptron_net.training.gate_fit import GateFit, Plain
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.outcome import (
    KEPT,
    Table,
    ending_lines,
    scale_hint,
    short,
    some,
    support_rows,
    verdict_lines,
)

_ON_ONE_LINE = 8
_MOST_CLASSES = 30


def fit_text(fit: Fit, traced: bool) -> str:
    schema = fit.data.schema
    source = f"{fit.data.path}, " if fit.data.path else ""
    head = [
        ("Data", source + plural(len(fit.data.points), "row")),
        ("Inputs", some(list(map(_input, schema.inputs)), 64)),
        *(("Target", _target(target, fit.gates[0].options.argmax)) for target in schema.targets),
        ("Rule", _rule(fit)),
    ]
    totals = []
    if len(fit.runs) > 1 and fit.accuracy is not None:
        totals.append(("Accuracy of all gates together", percent(fit.accuracy)))
    if fit.test_data and fit.test_accuracy is not None:
        rows = plural(len(fit.test_data.points), "row")
        totals.append(("Test accuracy", f"{percent(fit.test_accuracy)} of {rows}"))
    blocks = [columns(head, "<<")]
    for gate in fit.runs:
        together = [other for other in fit.gates if other.examples is gate.examples]
        if traced:
            blocks += _trace(together)
        figures = columns([("", *row) for row in _figures(gate)], "<<<")
        blocks.append(f"{for_terminal(gate.run_name)}: {gate.status}\n{figures}")
        if gate.classes:
            blocks.append(_classes(together))
        if lines := [*ending_lines(gate), *verdict_lines(gate), *scale_hint(gate)]:
            blocks.append(indent("\n".join(map(_as_text, lines)), "  "))
    return "\n\n".join([*blocks, columns(totals, "<<")] if totals else blocks)


def _as_text(part: str | Table) -> str:
    return indent(columns(*part), "  ") if isinstance(part, Table) else part


def _input(item: Input) -> str:
    if len(item.values) == 2:
        return f"{item.name} ({item.values[1]} is 1)"
    return f"{item.name} ({len(item.values)} categories)" if item.values else item.name


def _target(target: Target, argmax: bool) -> str:
    labels = list(map(spelt, target.labels))
    if len(labels) > 2:
        how = "the largest sum among" if argmax else "a gate for each of"
        return f"{target.name}: {how} {some(labels)}"
    low = "the rest are" if target.rest else f"{labels[0]} is"
    return f"{target.name}: {labels[1]} is high, {low} low"


def _rule(fit: Fit) -> str:
    options = fit.gates[0].options
    words = [" and ".join(sorted({gate.rule for gate in fit.gates}))]
    if options.kernel:
        words[0] += f" {options.kernel}"
    words += ["argmax"] * any(gate.classes for gate in fit.runs)
    if rates := sorted({gate.run.rate for gate in fit.runs if gate.run}):
        order = options.order
        how = f"{order} order" if isinstance(order, str) else f"rows {some(list(map(str, order)))}"
        words += [f"rate {' and '.join(map(format_number, rates))}", how]
    words += ["update by t − o"] * (options.update == "error")
    words += ["a sum of 0 is low"] * (options.on_tie == "low")
    if options.penalty:
        words.append(f"{options.penalty} penalty {format_number(options.alpha)}")
    return ", ".join(words + ["fixed bias"] * options.fixed_bias + ["scaled"] * options.scale)


def _classes(gates: Sequence[GateFit]) -> str:
    """A line for each class of an argmax run."""
    first = gates[0]
    codes, shown = first.examples.labels, len(first.features) <= _ON_ONE_LINE
    counts, wrong = (np.bincount(c, minlength=len(gates)) for c in (codes, codes[first.wrong_rows]))
    names = first.features if shown and first.weights else ()
    rows = [["", "class", "rows right", *(f"w({name})" for name in names), "bias"]]
    for gate, count, missed in zip(gates[:_MOST_CLASSES], counts, wrong, strict=False):
        numbers = [*(gate.weights or ())[: len(names)], gate.bias]
        right = f"{count - missed:,} of {count:,}"
        rows.append(["", spelt(gate.high), right, *(short(to_number(n)) for n in numbers)])
    table = columns(rows, "<<" + ">" * (len(names) + 2))
    if (first.weights and not shown) or len(gates) > _MOST_CLASSES:
        weights = plural(len(first.features), "weight")
        table += f"\n  --json gives the {weights} of each of the {len(gates)} classes."
    return table


def _model(gate: GateFit) -> list[tuple[str, str]]:
    rows = []
    if isinstance(gate.decider, Linear):
        pairs = zip(gate.features, gate.decider.weights, strict=True)
        weights = [f"{name}: {format_number(weight)}" for name, weight in pairs]
        lines = [", ".join(weights)] if len(weights) <= _ON_ONE_LINE else weights
        rows += [("" if number else "Weights", line) for number, line in enumerate(lines)]
    rows.append(("Bias", format_number(gate.decider.bias)))
    return rows if gate.alpha is None else [*rows, ("α", _alpha(gate.alpha))]


def _figures(gate: GateFit) -> list[tuple[str, str]]:
    rows = [("Kept", KEPT[gate.kept])] if gate.kept in KEPT else []
    rows += [] if gate.classes else _model(gate)
    if gate.run:
        bound = gate.novikoff_bound
        beside = "" if bound is None else f" (Novikoff bound: {bound:,})"
        rows += [("Updates", f"{gate.updates:,}{beside}"), ("Epochs", f"{gate.epochs:,}")]
        rows += [(name, f"{value:.9g}") for name, value in gate.run.figures().items()]
    count = len(gate.rows)
    rows.append(("Loss", short(to_number(gate.loss))))
    right = f"{count - gate.errors:,} of {plural(count, 'row')}"
    rows.append(("Accuracy", f"{percent(gate.accuracy)} ({right})"))
    if gate.skipped:
        rows.append(("Skipped", plural(gate.skipped, "don't-care row")))
    if gate.margin is not None:
        rows.append(
            ("Margin", "under 1e-300" if 0 < gate.margin < 1e-300 else f"{gate.margin:.6g}")
        )
    if gate.support:
        rows.append(("Rests on", support_rows(gate)))
    if gate.why_floats:
        rows.append(("Arithmetic", f"float64, since {gate.why_floats}"))
    return rows


def _alpha(alpha: list[Plain]) -> str:
    if len(alpha) <= trace.SMALL_DUAL_ROWS:
        return ", ".join(short(to_number(value)) for value in alpha)
    used = sum(map(bool, alpha))
    return f"above 0 on {plural(used, 'row')}, at most {short(to_number(max(alpha)))}"


def _trace(gates: Sequence[GateFit]) -> Iterator[str]:
    """The updates of one run, with columns for each of its gates."""
    gate = gates[0]
    numbers = list(map(str, gate.row_numbers[: trace.SMALL_DUAL_ROWS]))
    if matrix := trace.gram(gate):
        rows = [[number, *map(short, row)] for number, row in zip(numbers, matrix, strict=True)]
        yield "Gram matrix\n" + columns([["row", *numbers], *rows], ">" * (len(numbers) + 1))
    if not gate.run:
        return
    traces = list(map(trace.steps, gates))
    steps, batch, delta = traces[0], gate.record.batch, gate.rule == "delta"
    head = ["update", "epoch", "rows" if batch else "row"]
    rows = [[str(s.update), str(s.epoch or ""), some(list(map(str, s.rows)))] for s in steps]

    def shown(number: Number) -> str:
        return format_number(trace.readable(number) if delta else number)

    if delta:
        head.append("Σe²" if batch else "error")
        for row, step in zip(rows, steps, strict=True):
            row.append("" if step.error is None else shown(step.error))
    for member, own in zip(gates, traces, strict=True):
        mark = f"[{spelt(member.high)}]" if gate.classes else ""
        head += [f"α{mark}{number}" for number in numbers] if own[0].alpha else []
        head += [f"w{mark}({name})" for name in gate.features] if own[0].weights else []
        head.append(f"b{mark}")
        for row, step in zip(rows, own, strict=True):
            row += map(shown, (*(step.alpha or ()), *(step.weights or ()), step.bias))
    for row, step in zip(rows, steps, strict=True):
        row.append(
            (f"tie: {some(list(map(str, step.ties)))}" if batch else "tie") * bool(step.ties)
        )
    more = gate.updates + 1 - len(steps)
    ending = f"\n... and {plural(more, 'more update')}" if more else ""
    if (last := trace.last_epoch_shown(gate)) and steps[-1].epoch == last:
        ending = "\n... and from here the weights repeat"
    table = columns([[*head, ""], *rows], ">" * len(head) + "<")
    yield f"Updates of {for_terminal(gate.run_name)}\n{table}{ending}"
