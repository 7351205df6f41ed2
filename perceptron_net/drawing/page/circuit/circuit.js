// The circuit and its arithmetic. Signals are numbered as in Python: the constants 0 and 1, the
// input bits, any state bits, then the units. A `given` list holds all before the units, with bits
// as ZERO and ONE.

const FIRST_UNIT = data.names.length - data.units.length;

class Circuit {
  constructor(data) {
    this.bipolar = data.bipolar;
    this.firstUnit = FIRST_UNIT;
    this.reals = new Set(data.inputs.filter((port) => port.real).map((port) => port.signals[0]));
    this.units = data.units.map((unit) => ({
      ...unit,
      weights: unit.weights.map((weight) => Exact.parse(weight)),
      bias: Exact.parse(unit.bias),
    }));
    this.wires = this.units.reduce((count, unit) => count + unit.sources.length, 0);
  }

  unit(signal) {
    return this.units[signal - this.firstUnit];
  }

  /** The value of every signal, and by signal each unit's weighted sum without its bias. */
  run(given) {
    const values = [...given];
    const sums = given.map(() => null);
    for (const unit of this.units) {
      let sum = ZERO;
      unit.sources.forEach((source, place) => {
        const value = this.read(values, source, unit.bipolar);
        if (value !== ZERO) sum = sum.plus(unit.weights[place].times(value));
      });
      const { sign } = sum.plus(unit.bias);
      const onTie = unit.keeps ? values[unit.held] : unit.tieHigh ? ONE : ZERO;
      values.push(sign === 0 ? onTie : sign > 0 ? ONE : ZERO);
      sums.push(sum);
    }
    return { values, sums };
  }

  /** A signal as a number, with low as −1 where signals are bipolar. */
  read(values, signal, bipolar = this.bipolar) {
    return bipolar && !this.reals.has(signal) && values[signal] === ZERO
      ? MINUS_ONE
      : values[signal];
  }

  isHigh(values, signal) {
    return !this.reals.has(signal) && values[signal] === ONE;
  }

  /** The unit's weights and bias on ±1 signals, or on 0 and 1, with ±1 = 2·bit − 1. */
  converted(unit, bipolar) {
    if (unit.bipolar === bipolar) return unit;
    let { bias } = unit;
    const weights = unit.weights.map((weight, place) => {
      if (this.reals.has(unit.sources[place])) return weight;
      const scaled = weight.times(bipolar ? new Exact(1n, 2n) : new Exact(2n));
      bias = bias.plus(bipolar ? scaled : weight.negated());
      return scaled;
    });
    return { ...unit, weights, bias, bipolar };
  }

  /** A port's value, with a bus as a number; or a column's, in the data's words. */
  portValue(values, { signals, words }) {
    if (words) {
      if (signals.length === 1) return words[values[signals[0]].top];
      return words.filter((_, place) => values[signals[place]] === ONE).join(", ") || "none";
    }
    return signals.length === 1
      ? this.read(values, signals[0])
      : new Exact(packed(values, signals));
  }
}

/** The number that these bits spell, the first being the lowest. */
function packed(values, signals) {
  return signals.reduceRight((number, signal) => 2n * number + values[signal].top, 0n);
}

/** A copy of the values, in which these bits spell the number. */
function withBits(values, signals, number) {
  const copy = [...values];
  signals.forEach((signal, place) => (copy[signal] = (number >> BigInt(place)) & 1n ? ONE : ZERO));
  return copy;
}

function withReal(values, signal, number) {
  return values.map((value, place) => (place === signal ? number : value));
}
