"""The half adder as NAND gates, and then as perceptrons: python half_adder_figures.py [FOLDER]"""

import sys
from pathlib import Path

import perceptron_net as pn

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
folder.mkdir(parents=True, exist_ok=True)

for name, symbols in (("half_adder_gates", True), ("half_adder_perceptrons", False)):
    figure = pn.diagram("half_adder", symbols=symbols, subscripts=True)
    figure.save(folder / f"{name}.svg")
