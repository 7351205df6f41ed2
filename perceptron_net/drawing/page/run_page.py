"""The page that steps through training. A run is worked out here, and the scripts only show it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from perceptron_net.drawing.labels import short_name
from perceptron_net.drawing.page.assembly import assemble
from perceptron_net.drawing.page.run_equations import class_name
from perceptron_net.drawing.page.run_plots import plot_for
from perceptron_net.drawing.page.run_words import ending, labels_of, rule_sentences
from perceptron_net.drawing.page.run_working import FEW_FEATURES, Working, as_the_rule_saw_it
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.progress import Progress, silent
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear
from perceptron_net.training.steps import STEP_CELLS, STEP_LINES, visits, visits_shown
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
    description = ""
    if len(shown) < len(runs):
        description = f"These are the first {len(shown)} of {len(runs):,} gates."
    return assemble("run", title, description, {"runs": data})


def _run(gate: GateFit, sharing: int) -> dict[str, object]:
    plot, working = plot_for(gate), Working(gate)
    models: list[dict[str, object]] = []
    steps: list[dict[str, object]] = []
    size = cells = 0

    def raw(sums: Sums) -> Sums:
        """A step's model for the rows as they are plotted."""
        return tuple(gate.examples.unscaled(f) if isinstance(f, Linear) else f for f in sums)

    def add_model(sums: Sums) -> None:
        nonlocal size
        models.append({"numbers": working.numbers(sums), **plot.model(raw(sums))})
        size += len(str(models[-1]))

    for visit in islice(visits(as_the_rule_saw_it(gate)), STEP_LINES // sharing):
        if size > PAGE_CHARACTERS // sharing or cells > STEP_CELLS // sharing:
            break
        cells += sum(_cells(function) for function in visit.before)
        if not models:
            add_model(visit.before)
        update, moved = working.count(visit), visit.after is not visit.before
        if moved or visit.updated or working.visits <= PAGE_QUIET_VISITS:
            step = working.step(visit) | {"visit": working.visits, "update": update}
            step["before"] = len(models) - 1
            if moved:
                add_model(visit.after)
            places = [plot.place(raw(sums), visit.index) for sums in (visit.before, visit.after)]
            steps.append(step | {"after": len(models) - 1, "places": places})
            size += len(str(steps[-1]))

    witness = sorted(gate.witness) if gate.errors and gate.separable is False else []
    result = {
        "numbers": working.numbers(gate.sums, _kept_alpha(gate, working.listed_alpha)),
        "witness": [plot.place(gate.sums, row) for row in witness],
    }
    rule = "The least weights" if gate.rule == "minimal" else f"The {gate.rule} rule"
    return {
        "name": short_name(gate.run_name),
        "title": rule + ", with argmax" * bool(gate.classes),
        "rule": [*rule_sentences(gate), *working.shortcuts()],
        "classes": list(map(class_name, labels_of(gate))),
        "inputs": [name + "′" * gate.options.scale for name in working.features],
        "wide": len(gate.features) > FEW_FEATURES,
        "names": working.names,
        "plot": plot.frame(),
        "steps": steps,
        "models": models,
        "result": result | plot.model(gate.sums),
        "ending": ending(gate),
        "omitted": _omitted(gate, working.visits, len(steps)),
    }


def _cells(function: DecisionFunction) -> int:
    return len(function.weights) if isinstance(function, Linear) else function.support.size


def _kept_alpha(gate: GateFit, rows: int) -> list[dict[int, Number]]:
    """The α of the first rows in the result, for each gate of the run."""
    gates = (replace(gate, position=position) for position in range(len(gate.sums)))
    return [dict(enumerate(map(to_number, own.alpha or ()))) if rows else {} for own in gates]


def _omitted(gate: GateFit, reached: int, kept: int) -> str:
    """What the page leaves out of a long run."""
    total = gate.run.visits if gate.run else 0
    repeats = ", after which they repeat" * (reached == visits_shown(gate))
    notes = [
        f"The steps cover the first {reached:,} of {total:,} visits{repeats}." * (reached < total),
        f"After visit {PAGE_QUIET_VISITS:,}, only updates are shown." * (kept < reached),
    ]
    return " ".join(filter(None, notes))
