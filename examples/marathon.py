"""Build one unit in Python, and watch its decision change with its threshold."""

import perceptron_net as pn

for threshold in (5, 3):
    builder = pn.Builder(f"marathon_{threshold}")
    weights = {builder.input("free"): 2, builder.input("weather"): 6, builder.input("friend"): 2}
    builder.output(builder.unit("go", weights, threshold=threshold))
    print(f"Threshold {threshold}\n{pn.truth_table(builder.build())}\n")
