"""Conway's Life in two units a cell. A glider goes round an 8 × 8 torus in 32 steps."""

from itertools import product

import perceptron_net as pn

SIZE = 8
GLIDER = {(0, 1), (1, 2), (2, 0), (2, 1), (2, 2)}


def cell(row, column):
    return f"r{row % SIZE}c{column % SIZE}"


builder = pn.Builder("life", on_tie="high")
for row, column in product(range(SIZE), repeat=2):
    name = cell(row, column)
    block = {cell(row + down, column + across): 1 for down, across in product((-1, 0, 1), repeat=2)}
    neighbours = {other: 1 for other in block if other != name}
    # A cell lives if its block of nine has three or more alive, unless it is overcrowded.
    over = builder.unit(f"{name}_over", neighbours, threshold=4)
    lives = builder.unit(f"{name}_lives", block | {over: -7}, threshold=3)
    builder.output(builder.delay(name, lives, start=int((row, column) in GLIDER)))

run = pn.run(builder.build())  # With no inputs, it runs until its state repeats.
boards = run.outputs.reshape(run.steps, SIZE, SIZE)
for row in range(SIZE):
    print("   ".join("".join(".#"[alive] for alive in board[row]) for board in boards[::4]))
print(f"Every fourth step is shown. The period is {run.period}.")
