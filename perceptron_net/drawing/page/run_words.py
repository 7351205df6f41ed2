"""What the page of a run says in words: the rule, what it made of a row, and how it ended."""

from collections.abc import Iterator

from perceptron_net.datasets.schema import Label, spelt
from perceptron_net.drawing.page.run_equations import class_name, equals, figure
from perceptron_net.errors import for_terminal, plural
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.spelling import number_in
from perceptron_net.training import outcome
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.rules.penalty import Penalty
from perceptron_net.training.rules.primal import PrimalRun
from perceptron_net.training.steps import Visit

_SOLVED = {
    "lp": "A linear program finds the weights",
    "margin": "The widest margin is solved for",
    "minimal": "An integer program seeks the least weights",
}
_ORDERS = {
    "restart": "After each update, a new epoch begins at the first row.",
    "random": "Each epoch takes the rows in a random order, and ends at its first update.",
    "shuffle": "Each epoch takes the rows in a fresh random order.",
    "batch": "In batch order, the rows' changes add up in Δ, which is applied as the epoch ends.",
}


def is_dual(gate: GateFit) -> bool:
    return gate.rule == "dual" or gate.options.kernel is not None


def penalty_of(gate: GateFit) -> Penalty | None:
    return gate.run.penalty if isinstance(gate.run, PrimalRun) else None


def labels_of(gate: GateFit) -> tuple[Label, ...]:
    """The classes in order, or the low label and the high."""
    return gate.classes or (f"not {spelt(gate.high)}" if gate.low is None else gate.low, gate.high)


def error_values(gate: GateFit) -> tuple[Number, Number]:
    """What the low and the high label count as in t − o."""
    low, high = (number_in(spelt(label), ".") for label in labels_of(gate))
    if low is None or high is None or abs(high - low) != gate.examples.error:
        return 0, gate.examples.error
    return min(low, high), max(low, high)


def rule_sentences(gate: GateFit) -> Iterator[str]:
    """All that is needed to work a step out."""
    options = gate.options
    if gate.run is None:
        yield f"{_SOLVED[gate.rule]}, so there are no steps."
        return
    if gate.rule in _SOLVED:
        yield "No weights were found that fit every row, so a short run looked for good ones."
    yield f"{_when(gate)}: {_update(gate)}, with η {equals(gate.run.rate)}."
    if options.fixed_bias or gate.rule == "winnow":
        yield "The bias b is fixed."
    yield from _answer(gate)
    if options.scale:
        yield (
            "The rule sees each input scaled, as x′ = (x − mean)/deviation, and the steps' weights "
            "are for x′. The result's are for the raw inputs: each is divided by its deviation, "
            "and then Σ w·mean is taken from b."
        )
    if penalty := penalty_of(gate):
        yield from _penalty(gate, penalty)
    if not isinstance(options.order, str):
        yield f"Each epoch visits rows {outcome.some(list(map(str, options.order)))}."
    elif options.order in _ORDERS:
        yield _ORDERS[options.order]
    if not gate.exact:
        yield f"The run is in float64, since {gate.why_floats}."


def formula(gate: GateFit, visit: Visit) -> str:
    """The update in letters, to stand above its numbers."""
    term = "± η·x" if gate.classes else f"+ η·{_factor(gate)}·x"
    if gate.options.batch and visit.after is not visit.before:
        return _alpha_update(gate) if is_dual(gate) else "w ← w + Δw" + f" {term}" * visit.updated
    if not visit.updated:
        return ""
    if gate.rule == "winnow":
        return f"w ← w{'·' if visit.target == gate.high else '/'}η where x is 1"
    if is_dual(gate):
        return _alpha_update(gate) + " as the epoch ends" * gate.options.batch
    return f"Δw ← Δw {term}" if gate.options.batch else f"w ← w {term}"


def _factor(gate: GateFit) -> str:
    return "e" if gate.rule == "delta" else "(t − o)" if gate.options.update == "error" else "y"


def _alpha_update(gate: GateFit) -> str:
    return "α ← α + η" + "·|t − o|" * (gate.examples.error != 1)


def _when(gate: GateFit) -> str:
    if gate.rule in ("hebb", "delta"):
        return "At every row"
    if gate.rule == "winnow" or gate.options.mistake == "prediction":
        return "On a wrong answer"
    return "On a wrong answer or a tie"


def _update(gate: GateFit) -> str:
    if gate.rule == "winnow":
        return "where x is 1, w ← w·η if the target is high, and w ← w/η if it is low"
    factor, free = _factor(gate), not gate.options.fixed_bias
    if gate.classes:
        own, rival = (
            ("α ← α + η" if is_dual(gate) else f"w ← w {sign} η·x") + f" and b ← b {sign} η" * free
            for sign in "+−"
        )
        return f"{own} for the row's class, and {rival} for the best other"
    alpha = f"the row's {_alpha_update(gate)}"
    return (alpha if is_dual(gate) else f"w ← w + η·{factor}·x") + f" and b ← b + η·{factor}" * free


def _answer(gate: GateFit) -> Iterator[str]:
    total = "w·x + b"
    if is_dual(gate):
        total = f"Σ α·y·K(x, z) + b over the rows z, where K(x, z) = {gate.options.kernel or 'x·z'}"
    if gate.classes:
        yield f"Each class's sum is {total}. The largest wins, or the first of those that tie."
        if is_dual(gate):
            yield "In a class's sum, y is 1 for its own rows, and −1 for the others."
    else:
        low, high = map(class_name, labels_of(gate))
        edge = "0 or more" if gate.examples.tie > 0 else "above 0"
        yield f"The sum is {total}. If it is {edge}, the answer is {high}."
        if gate.options.update == "error":
            least, most = map(figure, error_values(gate))
            yield f"As the target t or answer o, {high} counts as {most}, and {low} as {least}."
        if gate.rule != "winnow" and (is_dual(gate) or gate.options.update != "error"):
            error = ", and the error is e = y − sum" * (gate.rule == "delta")
            yield f"A row's y is 1 if its target is {high}, and otherwise −1{error}."
    if is_dual(gate) and not gate.options.kernel:
        yield "The weights w = Σ α·y·z give the same sums."


def _penalty(gate: GateFit, penalty: Penalty) -> Iterator[str]:
    name = f"the {gate.options.penalty} penalty of {figure(gate.options.alpha)}"
    if penalty.l2_factor != 1:
        factor = figure(to_number(penalty.l2_factor))
        yield f"At every row, after the sum, {name} multiplies each w by {factor}."
    if penalty.l1_step:
        yield (
            f"At every row, last of all, {name} draws each w towards 0: a positive one by u + q, "
            f"and a negative one by u − q. Here u grows by {figure(to_number(penalty.l1_step))} a "
            "row, and q is the total of that weight's earlier such moves."
        )


def judgement(gate: GateFit, visit: Visit) -> str:
    """The answer, and why it does or does not lead to an update."""
    answer, target = class_name(visit.prediction), class_name(visit.target)
    right, level = visit.prediction == visit.target, not gate.classes and visit.sums[0] == 0
    said = f"It answers {answer}{' at a sum of 0' * level}, and the target is {target}."
    if gate.run and not gate.run.mistake_driven:
        return said
    if visit.tie:
        rival = "" if visit.rival is None else f" with {class_name(gate.classes[visit.rival])}"
        return f"{said} The tie{rival} {'counts as' if right else 'causes'} a mistake."
    if right == visit.updated:
        return f"{said} The sum is so near a tie that rounding decides."
    return f"{said} {'That is right' if right else 'That is a mistake'}."


def ending(gate: GateFit) -> dict[str, object]:
    """Why the run stopped, and then the report's own verdict."""
    lines = list(outcome.ending_lines(gate))
    if gate.run and not (gate.failure or gate.stopped_by_epochs):  # The report's status says it.
        lines.insert(0, f"The run stopped because {outcome.stop_reason(gate)}.")
    if gate.options.scale:
        lines.append("These weights are for the raw inputs.")
    if gate.kept in outcome.KEPT:
        lines.append(f"Kept: {outcome.KEPT[gate.kept]}.")
    if gate.support and gate.margin:
        lines.append(f"It is {gate.margin:.6g}, and rests on {outcome.support_rows(gate)}.")
    wrong = f"{gate.errors:,} of {plural(len(gate.rows), 'row')} wrong"
    work = f"{plural(gate.updates, 'update')} in {plural(gate.epochs, 'epoch')}, and "
    return {
        "status": gate.status,
        "lines": [f"{work * bool(gate.run)}{wrong}.", *lines],
        "verdict": [
            part if isinstance(part, str) else [list(map(for_terminal, row)) for row in part.rows]
            for part in (*outcome.verdict_lines(gate), *outcome.scale_hint(gate))
        ],
    }
