# `each` makes a full adder for every bit. Copy 0 takes the carry in, and each
# other copy takes the carry of the one below it.
name: adder4
description: A four-bit ripple adder, in which a + b + cin = sum + 16 × cout
inputs: {a: 4, b: 4, cin: 1}
outputs: {sum: fa.sum, cout: "fa.cout[3]"}
units:
  fa:
    use: full_adder
    each: 4
    inputs: {a: a, b: b, cin: [cin, "fa.cout[0..2]"]}
expect:
  - {a: 0, b: 0, cin: 0, sum: 0, cout: 0}
  - {a: 2, b: 3, cin: 0, sum: 5, cout: 0}
  - {a: 7, b: 8, cin: 1, sum: 0, cout: 1}
  - {a: 9, b: 8, cin: 0, sum: 1, cout: 1}
  - {a: 15, b: 15, cin: 1, sum: 15, cout: 1}
