"""A workbench for circuits made of perceptrons.

>>> import perceptron_net as pn
>>> pn.simulate(pn.load("half_adder"), {"x1": 1, "x2": 1})
{'sum': 0, 'carry': 1}
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that a short script never waits for libraries that it does not need.
_HOMES = {
    "errors": ("PerceptronNetError",),
    "circuit.model": ("Circuit",),
    "circuit.builder": ("Builder",),
    "circuit.graphs": ("from_networkx",),
    "circuit.layers": ("from_layers",),
    "circuit.transforms": ("centre_thresholds", "flatten", "merge_wires"),
    "formats.registry": ("library", "load", "load_specification", "save"),
    "tables.reading.reader": ("read_table",),
    "simulation.definition": ("simulate", "trace"),
    "simulation.evaluation": ("evaluate",),
    "simulation.data_rows": ("simulate_rows",),
    "simulation.tabulation": ("truth_table",),
    "simulation.sweeps": ("count",),
    "analysis.info": ("info",),
    "analysis.check": ("check",),
    "analysis.tolerance": ("tolerance",),
    "training.train": ("train",),
    "training.models.prediction": ("predict",),
    "training.models.model_file": ("load_model",),
    "threshold.minimal": ("minimal_weights",),
    "verification.equivalence": ("equivalent",),
    "verification.solving": ("solve",),
    "synthesis.synthesize": ("synthesize",),
    "synthesis.expressions": ("from_expressions",),
    "synthesis.generators": ("make",),
    "drawing.diagrams.diagram": ("diagram",),
    "drawing.plots.figures": ("plot_epochs", "plot_fit", "save_plot"),
    "drawing.plots.yield_plot": ("plot_tolerance",),
}

__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
