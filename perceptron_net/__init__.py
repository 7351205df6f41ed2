"""A workbench for circuits made of perceptrons.

>>> import perceptron_net as pn
>>> pn.simulate(pn.load("half_adder"), {"x1": 1, "x2": 1})
{'sum': 0, 'carry': 1}
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Names load on first use, so that a short script never waits for libraries that it does not need.
_HOMES = {
    "PerceptronNetError": "errors",
    "Circuit": "circuit.model",
    "Builder": "circuit.builder",
    "from_layers": "circuit.layers",
    "flatten": "circuit.transforms",
    "merge_wires": "circuit.transforms",
    "centre_thresholds": "circuit.transforms",
    "load_specification": "formats.registry",
    "library": "formats.registry",
    "load": "formats.registry",
    "save": "formats.registry",
    "simulate": "simulation.definition",
    "trace": "simulation.definition",
    "evaluate": "simulation.evaluation",
    "truth_table": "simulation.tabulation",
    "count": "simulation.sweeps",
    "info": "analysis.info",
    "check": "analysis.check",
    "tolerance": "analysis.tolerance",
    "plot_tolerance": "drawing.yield_plot",
    "read_table": "tables.reader",
    "simulate_rows": "simulation.data_rows",
    "diagram": "drawing.diagram",
    "plot_fit": "drawing.plots",
    "plot_epochs": "drawing.plots",
    "save_plot": "drawing.plots",
    "train": "training.fitting",
    "predict": "training.prediction",
    "load_model": "training.model_file",
    "equivalent": "verification.equivalence",
    "solve": "verification.solving",
    "synthesize": "synthesis.synthesize",
    "from_expressions": "synthesis.expressions",
    "make": "synthesis.generators",
    "minimal_weights": "threshold.minimal",
}

__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
