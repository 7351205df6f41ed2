"""An independent definition of what a circuit computes, and random circuits to try it on."""

import itertools
from fractions import Fraction

import perceptron_net as pn


def oracle(circuit, row):
    """The output bits (0 or 1) for input bits (0 or 1) and exact real inputs."""
    values = [0, 1, *row]
    for unit in circuit.units:
        read = [
            2 * values[s] - 1 if unit.bipolar and s not in circuit.reals else values[s]
            for s in unit.sources
        ]
        total = unit.bias + sum(Fraction(w) * x for w, x in zip(unit.weights, read, strict=True))
        values.append(int(total > 0 or (total == 0 and unit.tie_high)))
    return [values[signal] for signal in circuit.output_signals]


def all_rows(circuit):
    return [list(row) for row in itertools.product((0, 1), repeat=len(circuit.input_names))]


def oracle_table(circuit):
    return [oracle(circuit, row) for row in all_rows(circuit)]


def random_weight(rng, kind):
    if kind == "small":
        return rng.randint(-3, 3)
    if kind == "decimal":
        return Fraction(rng.randint(-9, 9), rng.choice([10, 10, 3]))
    return rng.choice([-1, 1]) * 2 ** rng.choice([0, 30, 70]) + rng.randint(-1, 1)


def random_circuit(rng, inputs=5, units=8, *, reals=0, fan_in=6, parts=True):
    """Ties, fractions, huge weights, constants, parallel wires, gates and parts, out of order."""
    builder = pn.Builder("random", signals=rng.choice(["binary", "binary", "bipolar"]))
    bits = [builder.input(f"x{n}") for n in range(inputs)]
    numbers = [builder.input(f"r{n}", real=True) for n in range(reals)]
    steps = []
    for n in range(units):
        name, choice = f"u{n}", rng.random()
        sources = rng.choices([*bits, *bits, *bits, "0", "1"], k=rng.randint(1, fan_in))
        if choice < 0.2:
            kind = rng.choice(["and", "or", "nand", "nor", "majority", "xor", "xnor"])
            steps.append((builder.gate, (name, kind, sources), {}))
        elif choice < 0.3 and parts:
            part = random_circuit(rng, len(sources), 3, parts=rng.random() < 0.3)
            steps.append((builder.part, (name, part, sources), {}))
            name = f"{name}.{rng.choice(part.output_names)}"
        else:
            kind = rng.choice(["small", "small", "decimal", "huge"])
            sources += rng.sample(numbers, rng.randint(0, reals))
            weights = [random_weight(rng, kind) for _ in sources]
            # A reachable sum, so that ties are common.
            offset = {
                rng.choice(["bias", "threshold"]): sum(rng.sample(weights, len(weights) // 2))
            }
            options = {"inputs": sources, "on_tie": rng.choice(["low", "high"]), **offset}
            steps.append((builder.unit, (name, weights), options))
        bits.append(name)
    rng.shuffle(steps)
    for add, arguments, options in steps:
        add(*arguments, **options)
    for n, source in enumerate([*bits[-2:], rng.choice([*bits, "0", "1"])]):
        builder.output(f"y{n}", source)
    return builder.build()


def oracle_run(circuit, rows):
    """The output bits at each step of a clocked circuit, from its start."""
    state, outputs = [delay.start or 0 for delay in circuit.delays], []
    for row in rows:
        values = [0, 1, *row, *state]
        before = {d.source: bit for d, bit in zip(circuit.delays, state, strict=True) if d.of_unit}
        for unit in circuit.units:
            read = [
                2 * values[s] - 1 if unit.bipolar and s not in circuit.reals else values[s]
                for s in unit.sources
            ]
            total = unit.bias + sum(w * x for w, x in zip(unit.weights, read, strict=True))
            tie = before[len(values)] if unit.keeps else unit.tie_high
            values.append(int(tie if total == 0 else total > 0))
        outputs.append([values[signal] for signal in circuit.output_signals])
        state = [values[delay.source] for delay in circuit.delays]
    return outputs
