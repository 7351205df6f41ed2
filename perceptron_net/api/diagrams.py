"""Diagrams of a circuit."""

from perceptron_net.api.sources import taking_any_circuit
from perceptron_net.drawing.diagrams import diagram as drawn

diagram = taking_any_circuit(drawn.diagram, clocked=True)
