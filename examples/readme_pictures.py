"""Draw the pictures in the README and the manual: python readme_pictures.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np

import perceptron_net as pn
from perceptron_net.drawing.plots import save_plot
from perceptron_net.drawing.plots.learning import save_learning_plot

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
folder.mkdir(parents=True, exist_ok=True)

half_adder = pn.load("half_adder")
pn.diagram(half_adder).save(folder / "half_adder.svg")
pn.diagram(half_adder, at={"x1": 1, "x2": 0}, shorthand=True).save(folder / "half_adder_lit.svg")
pn.diagram(pn.load("xor"), input_nodes=True).save(folder / "xor.svg")
pn.diagram(pn.load("counter")).save(folder / "counter.svg")
pn.diagram(pn.load("hopfield"), subscripts=True).save(folder / "hopfield.svg")

# Random points on either side of a line, with a gap between the two classes.
points = np.random.default_rng(19).uniform(0, 5, (60, 2)).round(1)
sums = points @ [2, 3] - 12
points, sums = points[abs(sums) > 1.5], sums[abs(sums) > 1.5]
save_plot(pn.train(points, np.where(sums > 0, 1, -1)), folder / "training.png")

# Points inside and outside a circle, which take a few hidden units.
ring = pn.learn(Path(__file__).parent / "data" / "ring.csv", hidden=[4])
save_learning_plot(ring, folder / "learning.png")
