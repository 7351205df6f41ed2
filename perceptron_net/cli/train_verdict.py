"""What the report says of a gate that gets rows wrong: why, and what to try next."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import mul

from perceptron_net.cli.output import columns
from perceptron_net.errors import plural
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.rules.driver import PLATEAU_EPOCHS

_MOST_FEATURES = 8
_MOST_GROUPS = 10


def short(number: Number) -> str:
    """The number in full if it is short, else to six digits."""
    text = format_number(number)
    return text if len(text) <= 12 or not -1e300 < number < 1e300 else f"≈{float(number):.6g}"


def some(words: Sequence[str], most: int = 12) -> str:
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def verdict_lines(gate: GateFit) -> Iterator[str]:
    verdict, options = gate.verdict, gate.options
    if verdict.contradictions:
        for group in verdict.contradictions[:_MOST_GROUPS]:
            numbers = list(map(str, dict.fromkeys(gate.row_numbers[list(group)].tolist())))
            yield f"Rows {some(numbers)} contradict each other: equal inputs, different labels."
        if (more := len(verdict.contradictions) - _MOST_GROUPS) > 0:
            yield f"So do {plural(more, 'more group')} of rows."
    elif verdict.separable is False:
        yield from _witness(gate)
    elif verdict.separable is None:
        yield "Whether any gate fits is undecided: the exact test is past its size limits."
    else:
        yield f"Weights that fit every row exist, but {_why_stopped(gate)}."
    if not options.allow_errors:
        yield f"Next: {_advice(gate)}, or accept the wrong rows with --allow-errors."


def _witness(gate: GateFit) -> Iterator[str]:
    witness, fixed = gate.witness, gate.options.fixed_bias
    shown = not gate.options.kernel and len(gate.features) <= _MOST_FEATURES
    values = {row: list(map(to_number, gate.rows[row])) if shown else [] for row in witness}
    space = " in the kernel's space" if gate.options.kernel else ""
    if fixed:
        yield f"No gate with this bias fits: the two classes' weighted sums coincide{space},"
        yield "so only the bias could part them, and its sign does not."
    else:
        yield f"No gate fits: the two classes' weighted averages of these rows coincide{space}."
    head = ["", "row", "class", "share", *(gate.features if shown else ())]
    numbers = gate.row_numbers
    rows = [
        ["", str(numbers[row] or "unlisted"), "high" if gate.labels[row] > 0 else "low"]
        + [short(value) for value in (witness[row], *values[row])]
        for row in sorted(witness, key=lambda row: -gate.labels[row])
    ]
    if shown and not fixed:
        high = [row for row in witness if gate.labels[row] > 0]
        shares = [Fraction(witness[row]) for row in high]
        means = (sum(map(mul, shares, c)) for c in zip(*map(values.get, high), strict=True))
        rows.append(["", "", "either", "average", *map(short, means)])
    yield from columns([head, *rows], "<><" + ">" * (len(head) - 3)).split("\n")


def _why_stopped(gate: GateFit) -> str:
    stop = gate.stop
    if stop == "converged":
        return "the average still leans on the early, wrong ones"
    if stop == "tolerance":
        return f"the loss was level for {PLATEAU_EPOCHS} passes"
    if gate.run and gate.run.caveat:
        return gate.run.caveat.reason
    limit = "the work budget ran out" if stop == "budget" else "the run ended"
    return f"{limit} after {plural(gate.epochs, 'epoch')}"


def _advice(gate: GateFit) -> str:
    verdict, options, stop = gate.verdict, gate.options, gate.stop
    if verdict.contradictions:
        return "correct those rows, add an input that tells them apart"
    if gate.options.kernel and verdict.separable is False:
        return "try --kernel rbf" + (
            ", a higher --degree" if gate.options.kernel.name == "poly" else ""
        )
    if verdict.separable is False:
        first = "free the bias, " if options.fixed_bias else ""
        other = "a higher --degree" if options.products else "--products"
        return f"{first}try --rule kernel, --kernel rbf or {other}"
    if stop == "converged":
        return "use --keep last"
    if stop == "tolerance":
        return "leave out --tolerance"
    if gate.run and gate.run.caveat:
        return gate.run.caveat.advice
    if gate.options.kernel:
        return "give more --epochs, try another --gamma"
    if gate.rule == "lp":
        return "try --rule primal with many --epochs"
    return "try --rule lp, which solves for the weights; give more --epochs"
