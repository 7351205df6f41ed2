# All four results are worked out, and two ranks of multiplexers choose one.
name: alu
description: >-
  A four-bit ALU. op is 0 for a + b (modulo 16), 1 for AND, 2 for OR and 3 for XOR, and zero is
  high when the result is 0
inputs: {op: 2, a: 4, b: 4}
outputs: [result, zero]
units:
  add: {use: adder4, inputs: {a: a, b: b, cin: 0}}
  both: {gate: and, inputs: [a, b], each: 4}
  either: {gate: or, inputs: [a, b], each: 4}
  differ: {use: xor, inputs: [a, b], each: 4}
  low: {use: multiplexer, inputs: ["op[0]", add.sum, both], each: 4}
  high: {use: multiplexer, inputs: ["op[0]", either, differ], each: 4}
  result: {use: multiplexer, inputs: ["op[1]", low, high], each: 4}
  zero: {gate: nor, inputs: [result]}
expect:
  - {op: 0, a: 5, b: 6, result: 11, zero: 0}
  - {op: 0, a: 9, b: 7, result: 0, zero: 1}
  - {op: 1, a: 12, b: 10, result: 8, zero: 0}
  - {op: 2, a: 12, b: 10, result: 14, zero: 0}
  - {op: 3, a: 12, b: 10, result: 6, zero: 0}
  - {op: 3, a: 7, b: 7, result: 0, zero: 1}
