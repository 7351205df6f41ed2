"""How a run ended, in the words that the report and the page share: why, and what to try next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from perceptron_net.datasets.schema import spelt
from perceptron_net.errors import plural, quoted
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.rules.delta import SETTLED
from perceptron_net.training.rules.driver import PLATEAU_EPOCHS

KEPT = {
    "best": "the best weights seen",
    "averaged": "the average of the weights over the run",
    "minimal": "the integer weights with the least Σ|w|",
    "smallest": "the smallest integer weights found; the budget ran out before a proof",
    "lp": "the weights of the linear program",
    "margin": "the widest margin, with y(w·x + b) = 1 on the nearest rows",
}

_MOST_FEATURES = 8
_MOST_GROUPS = 10
_MOST_RIVALS = 12
_UNEVEN = 50  # Ranges that differ by this factor slow the rules down.
_SLOW_EPOCHS = 1000


class Table(NamedTuple):
    """The first row is the head. `align` has `<` or `>` for each column."""

    rows: list[list[str]]
    align: str


def short(number: Number) -> str:
    """The number in full if it is short, else to six digits."""
    text = format_number(number)
    return text if len(text) <= 12 or not -1e300 < number < 1e300 else f"≈{float(number):.6g}"


def some(words: Sequence[str], most: int = 12) -> str:
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def support_rows(gate: GateFit) -> str:
    """Those on which the widest margin rests."""
    numbers = [str(n or "unlisted") for n in dict.fromkeys(gate.row_numbers[gate.support])]
    return f"row{'s' * (len(numbers) > 1)} {some(numbers)}"


def stop_reason(gate: GateFit) -> str:
    epochs = plural(gate.epochs, "epoch")
    return {
        "converged": "a whole epoch had no mistake",
        "settled": f"an epoch moved no weight by 1/{1 / SETTLED:,.0f} of the largest",
        "done": f"this rule ends after {epochs}",
        "epochs": f"it was allowed {epochs}",
        "tolerance": f"the loss was level for {PLATEAU_EPOCHS} passes",
        "verdict": "no weights can fit every row",
        "budget": f"the work budget ran out after {epochs}",
    }[gate.stop]


def ending_lines(gate: GateFit) -> Iterator[str]:
    """Why a run that did not converge is not worth carrying on, or was not carried on."""
    if repeat := gate.repeat:
        when = f"after epoch {repeat.earlier}" if repeat.earlier else "at the start"
        what = "sums" if gate.options.kernel else "weights"
        yield f"The {what} after epoch {repeat.epoch} are as {when}, so the run repeats for ever."
    if gate.stopped_by_epochs:
        yield f"The run was stopped by --epochs, after {plural(gate.epochs, 'epoch')}."


def verdict_lines(gate: GateFit) -> Iterator[str | Table]:
    if gate.failure:
        yield gate.failure
    if not gate.errors or (gate.stopped_by_epochs and gate.ran_out and not gate.repeat):
        return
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
    elif gate.failure:
        yield "Weights that fit every row exist."
    else:
        yield f"Weights that fit every row exist, but {_why_rows_are_wrong(gate)}."
    if verdict.separable is False and not verdict.contradictions:
        yield "A network of several units can do what one cannot: see pnet learn."
    if not (options.allow_errors or gate.failure):
        yield f"Next: {_advice(gate)}, or accept the wrong rows with --allow-errors."


def scale_hint(gate: GateFit) -> Iterator[str]:
    """For a slow or poor run on features whose ranges differ widely."""
    options, poor = gate.options, gate.errors or gate.epochs > _SLOW_EPOCHS
    if (
        not poor
        or options.scale
        or options.kernel
        or options.fixed_bias
        or gate.rule in ("lp", "margin")
    ):
        return
    ranges = np.ptp(gate.examples.matrix.floats, axis=0)
    widest, narrowest = ranges.argmax(), np.where(ranges > 0, ranges, np.inf).argmin()
    if ranges[widest] >= _UNEVEN * ranges[narrowest] > 0:
        wide, narrow = (
            f"{quoted(gate.features[n])} spans {ranges[n]:.6g}" for n in (widest, narrowest)
        )
        yield f"The features' ranges differ widely ({wide}, and {narrow}): try --scale."


def _witness(gate: GateFit) -> Iterator[str | Table]:
    """Why nothing fits, and the rows that prove it."""
    codes, fixed, rivals = gate.examples.labels, gate.options.fixed_bias, gate.verdict.rivals
    names = list(map(spelt, gate.classes))
    involved = sorted({rival for _, rival in rivals} | {codes[row] for row, _ in rivals})
    space = " in the kernel's space" if gate.options.kernel else ""
    if not names and fixed:
        yield (
            f"No gate with this bias fits: the two classes' weighted sums coincide{space},\n"
            "so only the bias could part them, and its sign does not."
        )
    elif not names:
        yield f"No gate fits: the two classes' weighted averages of these rows coincide{space}."
    elif fixed:
        yield f"No weights with these biases fit: as rows and as rivals, the sums coincide{space}."
    elif len(involved) == 2:
        pair = " and ".join(quoted(names[code]) for code in involved)
        yield f"No weights fit: the weighted averages of these rows of {pair} coincide{space}."
    else:
        yield (
            f"No weights fit: each class has the same weighted sum{space} over its own rows here\n"
            "as over those where it is the rival, so not every row can beat its rival."
        )
    width = len(gate.features) * (not space and len(gate.features) <= _MOST_FEATURES)

    def line(row: int, share: Number, *classes: str) -> list[str]:
        values = [share, *map(to_number, gate.rows[row, :width])]
        return [str(gate.row_numbers[row] or "unlisted"), *classes, *map(short, values)]

    if names:
        pairs = sorted(rivals, key=lambda pair: codes[pair[0]])[:_MOST_RIVALS]
        lines = [line(row, rivals[row, c], names[codes[row]], names[c]) for row, c in pairs]
    else:
        high = {row: share for row, share in gate.witness.items() if codes[row] > 0}
        lines = [line(row, share, "high") for row, share in high.items()]
        lines += [line(row, share, "low") for row, share in gate.witness.items() if row not in high]
        if width and not fixed:
            means = (sum(s * to_number(x[row]) for row, s in high.items()) for x in gate.rows.T)
            lines.append(["", "either", "average", *map(short, means)])
    head = ["row", "class", *["rival"] * bool(names)]
    table = [[*head, "share", *gate.features[:width]], *lines]
    yield Table(table, "><<"[: len(head)] + ">" * (width + 1))
    if len(rivals) > _MOST_RIVALS:
        yield f"  and {plural(len(rivals) - _MOST_RIVALS, 'more row')}, which --json lists."


def _why_rows_are_wrong(gate: GateFit) -> str:
    stop = gate.stop
    if stop == "converged":
        return "the average still leans on the early, wrong ones"
    if stop != "tolerance" and gate.run and gate.run.caveat:
        return gate.run.caveat.reason
    if stop in ("tolerance", "budget"):
        return stop_reason(gate)
    return f"the run ended after {plural(gate.epochs, 'epoch')}"


def _advice(gate: GateFit) -> str:
    verdict, options, stop = gate.verdict, gate.options, gate.stop
    if verdict.contradictions:
        return "correct those rows, add an input that tells them apart"
    if gate.options.kernel and verdict.separable is False:
        return "try --kernel rbf" + ", a higher --degree" * (gate.options.kernel.name == "poly")
    if verdict.separable is False:
        first = "free the bias, " if options.fixed_bias else ""
        other = "a higher --degree" if options.products else "--products"
        kernel = "--kernel poly" if gate.rule == "margin" else "--rule kernel"
        return f"{first}try {kernel}, --kernel rbf or {other}"
    if stop == "converged":
        return "use --keep last"
    if stop == "tolerance":
        return "leave out --tolerance"
    if gate.run and gate.run.caveat:
        return gate.run.caveat.advice
    if gate.options.kernel:
        return "give more --epochs, try another --gamma"
    if gate.rule in ("lp", "margin"):
        return "try --rule primal with many --epochs"
    return "try --rule lp, which solves for the weights; give more --epochs"
