"""What a student must be told: the start, the rule, and when to stop."""

from collections.abc import Iterator, Sequence

from perceptron_net.datasets.schema import spelt
from perceptron_net.errors import plural
from perceptron_net.marking.worksheets.exercise import Exercise
from perceptron_net.numeric.exact import format_number, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.trace import is_small_dual

_RULES = {
    "primal": "the perceptron rule", "dual": "the perceptron rule in its dual form",
    "kernel": "the kernel perceptron rule", "hebb": "Hebb's rule", "delta": "the delta rule",
    "winnow": "Winnow",
}  # fmt: skip


def instructions(exercises: Sequence[Exercise]) -> list[str]:
    """Sentences. Those that do not hold for all the runs say which they are for."""
    told = {each.gate.run_name: list(_sentences(each)) for each in exercises}
    shared = set.intersection(*map(set, told.values()))
    sentences = (
        sentence if sentence in shared else f"For gate {name}: {sentence}"
        for position in range(max(map(len, told.values())))
        for name, own in told.items()
        for sentence in own[position : position + 1]
    )
    return list(dict.fromkeys(sentences))


def _sentences(exercise: Exercise) -> Iterator[str]:
    gate, options = exercise.gate, exercise.gate.options
    rate = format_number(gate.run.rate if gate.run else options.rate)
    yield f"Apply {_RULES[gate.rule]}, with the rate η = {rate}."
    yield f"Start from {_start(exercise)}."
    if exercise.restarts:
        yield f"The rows are {_rows(exercise)}."
        yield "Take them in order. After each update, go back to the first and begin a new epoch."
    yield _sum(gate)
    yield _prediction(gate)
    why = " The column why is for your reason, and is not marked." * exercise.open_ended
    yield f"Under update, write yes {_when(gate)}.{why}"
    yield f"An update {_update(gate)}{', and leaves b as it is' * options.fixed_bias}."
    if options.batch:
        yield "Make all of an epoch's updates together, on its last line."
    yield "End each line with the values after it. Those that stay the same may be left blank."
    yield _ending(exercise)


def _start(exercise: Exercise) -> str:
    first = exercise.key[0]
    if exercise.gate.rule in ("dual", "kernel"):
        return f"0 for b and for every α{' and weight' * (exercise.gate.rule == 'dual')}"
    starts = (
        (heading.name, exercise.gate.examples.start[slot.gate][slot.place if weight else -1])
        for heading, (slot, _) in exercise.line(first).items()
        if (weight := slot.kind == "weight") or slot.kind == "b"
    )
    return ", ".join(f"{name} = {format_number(number)}" for name, number in starts)


def _rows(exercise: Exercise) -> str:
    gate, targets = exercise.gate, exercise.targets
    return "; ".join(
        f"{number}: ({', '.join(format_number(to_number(x)) for x in row)}) with target {target}"
        for number, row, target in zip(gate.row_numbers, gate.rows, targets, strict=True)
    )


def _sum(gate: GateFit) -> str:
    whose = "Each class's sum" if gate.classes else "The sum"
    if not (kernel := gate.options.kernel):
        return f"{whose} is w·x + b, from the values before this line."
    signs = " Here y is 1 for a row of that class, and −1 for any other." * bool(gate.classes)
    return f"{whose} is b + Σ α·y·K(x, z) over the rows z, with K(x, z) = {kernel}.{signs}"


def _prediction(gate: GateFit) -> str:
    if gate.classes:
        return "The prediction is the class with the largest sum, or the first of those that tie."
    high = spelt(gate.high)
    low = f"not {high}" if gate.low is None else spelt(gate.low)
    high, low = ("1", "-1") if gate.rule == "delta" else (high, low)
    fires = "0 or more" if gate.options.on_tie == "high" else "above 0"
    sentence = f"The prediction is {high} if the sum is {fires}, and otherwise {low}."
    if gate.rule == "delta":
        return f"{sentence} The error is target − sum."
    if gate.options.update == "error":
        size = format_number(gate.examples.error)
        sentence += f" The error is {size} for a missed {high}, −{size} for a missed {low}, else 0."
    if gate.rule == "winnow" or (gate.options.update == "error" and not gate.options.kernel):
        return sentence
    if (high, low) == ("1", "-1"):
        return f"{sentence} Take y as the target."
    return f"{sentence} Take y as 1 if the target is {high}, and otherwise as -1."


def _when(gate: GateFit) -> str:
    if gate.rule in ("hebb", "delta"):
        return "on every line"
    if gate.rule == "winnow" or gate.options.mistake == "prediction":
        return "if the prediction is wrong, and otherwise no"
    tie = "another class ties with the target" if gate.classes else "the sum is 0"
    return f"if the prediction is wrong or {tie}, and otherwise no"


def _update(gate: GateFit) -> str:
    options = gate.options
    if gate.rule == "winnow":
        return (
            "takes the weights of the inputs that are 1, and multiplies them by η if the target is "
            f"{spelt(gate.high)}, or else divides them by η. It never changes b"
        )
    by_error = gate.rule == "delta" or (options.update == "error" and not gate.classes)
    amount = "η" if gate.classes else "η·error" if by_error else "η·y"
    added = [f"{amount}·x to w"] * (not options.kernel)
    added += [f"{amount} to b"] * (not options.fixed_bias)
    if options.kernel or is_small_dual(gate):
        added.insert(0, f"{format_number(gate.examples.step)} to the row's α")
    *firsts, last = added
    sentence = f"adds {', '.join(firsts)} and {last}" if firsts else f"adds {last}"
    if gate.classes:
        sentence += " for the target's class. It takes as much from the best other class"
        sentence += ", whose α also grows" * (gate.rule != "primal")
        sentence += " (the first, if they tie)"
    return sentence


def _ending(exercise: Exercise) -> str:
    if not exercise.open_ended:
        return "Fill in every line."
    epochs = exercise.gate.options.epochs
    values = "every row's sum" if exercise.gate.options.kernel else "w and b"
    other = f", or one that leaves {values} as at the start of any epoch so far"
    if epochs or exercise.gate.options.order == "shuffle":
        other = f", or after {plural(epochs, 'epoch')}" if epochs else ""
    return f"Stop after an epoch with no update{other}. You may not need every line."
