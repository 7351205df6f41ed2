"""The page that steps through training. A run is worked out here, and the scripts only show it."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from perceptron_net.datasets.schema import spelt
from perceptron_net.drawing.labels import short_name, short_number
from perceptron_net.drawing.page.assembly import assemble
from perceptron_net.drawing.page.run_plots import plot_for
from perceptron_net.errors import plural
from perceptron_net.numeric.exact import Number, simplest
from perceptron_net.progress import Progress, silent
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import DecisionFunction, KernelSum, Linear
from perceptron_net.training.steps import STEP_CELLS, STEP_LINES, Visit, visits
from perceptron_net.training.training_set import Sums

PAGE_RUNS = 16
PAGE_QUIET_VISITS = 2_000  # After this many visits, only those that update are kept.
PAGE_CHARACTERS = 3_000_000  # For the steps of all the runs.


def run_page(runs: Sequence[GateFit], progress: Progress = silent) -> str:
    """A page for the first gate of each run. The runs share the limits on steps."""
    shown = runs[:PAGE_RUNS]
    data = []
    for gate in shown:
        data.append(_run(gate, len(shown)))
        progress(len(data), len(shown))
    title = "Training " + ", ".join(dict.fromkeys(gate.target for gate in shown))
    description = f"The {runs[0].rule} rule{', with argmax' * bool(runs[0].classes)}."
    if len(shown) < len(runs):
        description += f" These are the first {len(shown)} of {len(runs):,} gates."
    return assemble("run", title, description, {"runs": data})


def _run(gate: GateFit, sharing: int) -> dict[str, object]:
    plot = plot_for(gate)
    models: list[dict[str, object]] = []
    steps: list[dict[str, object]] = []
    reached = size = cells = 0

    def add_model(sums: Sums) -> int:
        nonlocal size
        numbers = [list(map(short_number, _numbers(function))) for function in sums]
        models.append({"numbers": numbers, **plot.model(sums)})
        size += len(str(models[-1]))
        return len(models) - 1

    for visit in islice(visits(gate), STEP_LINES // sharing):
        if size > PAGE_CHARACTERS // sharing or cells > STEP_CELLS // sharing:
            break
        reached += 1
        cells += sum(_cells(function) for function in visit.before)
        before = len(models) - 1 if models else add_model(visit.before)
        moved = visit.after is not visit.before
        if moved or reached <= PAGE_QUIET_VISITS:
            after = add_model(visit.after) if moved else before
            places = [plot.place(sums, visit.index) for sums in (visit.before, visit.after)]
            steps.append(_step(visit) | {"before": before, "after": after, "places": places})
            size += len(str(steps[-1]))

    low = f"not {spelt(gate.high)}" if gate.low is None else gate.low
    is_linear = isinstance(gate.decider, Linear)
    return {
        "name": short_name(gate.run_name),
        "classes": [short_name(spelt(label)) for label in gate.classes or (low, gate.high)],
        "features": list(map(short_name, gate.features)),
        "linear": is_linear,
        "plot": plot.frame(),
        "steps": steps,
        "result": add_model(gate.sums),
        "models": models,
        "ending": _ending(gate),
        "omitted": _omitted(gate, reached, len(steps)),
    }


def _step(visit: Visit) -> dict[str, Any]:
    step = {
        "epoch": visit.epoch,
        "row": visit.row,
        "inputs": list(map(short_number, visit.inputs)),
        "sums": list(map(short_number, visit.sums)),
        "prediction": short_name(spelt(visit.prediction)),
        "target": short_name(spelt(visit.target)),
        "right": visit.prediction == visit.target,
        "updated": visit.updated,
    }
    if visit.after is visit.before:
        return step
    pairs = list(zip(visit.before, visit.after, strict=True))
    step["changes"] = [list(map(_change, _numbers(old), _numbers(new))) for old, new in pairs]
    step["rowChanges"] = [
        _change(sum(old.coefficients), sum(new.coefficients))
        for old, new in pairs
        if isinstance(old, KernelSum) and isinstance(new, KernelSum)
    ]
    return step


def _numbers(function: DecisionFunction) -> tuple[Number, ...]:
    """The weights, which a kernel's sum lacks, and then the bias."""
    return (*(function.weights if isinstance(function, Linear) else ()), function.bias)


def _cells(function: DecisionFunction) -> int:
    return len(function.weights) if isinstance(function, Linear) else function.support.size


def _change(old: Number, new: Number) -> str:
    text = "" if new == old else "+" * (new > old) + short_number(simplest(new - old))
    return text.replace("+≈", "≈+")


def _ending(gate: GateFit) -> str:
    work = f"{plural(gate.updates, 'update')} in {plural(gate.epochs, 'epoch')}"
    how = f"After {work}" if gate.run else "Found by a linear program, which has no steps"
    kept = "" if gate.kept in ("last", "lp") else f" These are the weights kept ({gate.kept})."
    wrong = f"{gate.errors:,} of {plural(len(gate.rows), 'row')} wrong"
    return f"{how}: {gate.status}, with {wrong}.{kept} {gate.failure or ''}".strip()


def _omitted(gate: GateFit, reached: int, kept: int) -> str:
    """What the page leaves out of a long run."""
    total = gate.run.visits if gate.run else 0
    notes = [
        f"The steps cover the first {reached:,} of {total:,} visits." * (reached < total),
        f"After visit {PAGE_QUIET_VISITS:,}, only updates are shown." * (kept < reached),
    ]
    return " ".join(filter(None, notes))
