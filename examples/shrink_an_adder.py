"""Shrink a gate-level adder to a few threshold units, and see what that costs in tolerance."""

import perceptron_net as pn

gates = pn.load("adder4")
small = pn.centre_thresholds(pn.synthesize(gates, effort=0.1))
for name, circuit in (("gates", gates), ("threshold units", small)):
    survival = pn.tolerance(circuit, sigma=0.02).share
    print(f"{len(circuit.units)} {name}: right in {survival:.0%} of trials with 2% noise")
pn.save(small, "adder4_small.v")
