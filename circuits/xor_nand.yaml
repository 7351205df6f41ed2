# n2 falls when only x1 is high, and n3 when only x2 is. Either raises y.
name: xor_nand
description: XOR from four NAND units
inputs: [x1, x2]
outputs: [y]
units:
  n1: {gate: nand, inputs: [x1, x2]}
  n2: {gate: nand, inputs: [x1, n1]}
  n3: {gate: nand, inputs: [x2, n1]}
  y: {gate: nand, inputs: [n2, n3]}
expect:
  - {x1: 0, x2: 0, y: 0}
  - {x1: 0, x2: 1, y: 1}
  - {x1: 1, x2: 0, y: 1}
  - {x1: 1, x2: 1, y: 0}
