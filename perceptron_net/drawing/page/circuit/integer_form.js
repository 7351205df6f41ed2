// The circuit in whole numbers on 0/1 bits, for the many rows of a table or a comparison.

class IntegerForm {
  /** `held` gives the real inputs their values. Without it, they stay among the sources. */
  constructor(circuit, held = null) {
    this.firstUnit = circuit.firstUnit;
    this.units = circuit.units.map((written) => {
      const unit = circuit.converted(written, false);
      const [sources, terms] = [[], []];
      let { bias } = unit;
      unit.sources.forEach((source, place) => {
        if (held && circuit.reals.has(source)) {
          bias = bias.plus(unit.weights[place].times(held[source]));
        } else {
          sources.push(source);
          terms.push(unit.weights[place]);
        }
      });
      const weights = wholeNumbers([...terms, bias]);
      return { sources, bias: weights.pop(), weights, tieHigh: unit.tieHigh };
    });
    this.bits = new Uint8Array(this.firstUnit + this.units.length);
    this.bits[1] = 1;
  }

  /** Work out `bits` for every unit, from those of the inputs. */
  run() {
    const { bits } = this;
    let signal = this.firstUnit;
    for (const { sources, weights, bias, tieHigh } of this.units) {
      let sum = bias;
      for (let place = 0; place < sources.length; place++)
        if (bits[sources[place]]) sum += weights[place];
      bits[signal++] = (tieHigh ? sum >= 0 : sum > 0) ? 1 : 0;
    }
    return bits;
  }

  /** Take the bits of the inputs from a list of exact values. */
  set(given) {
    given.forEach((value, signal) => (this.bits[signal] = value === ONE ? 1 : 0));
    return this;
  }
}

/** A positive multiple of the numbers: as floats if every sum of those is exact, else as BigInts. */
function wholeNumbers(numbers) {
  const factor = commonDenominator(numbers);
  const whole = numbers.map(({ top, bottom }) => top * (factor / bottom));
  return whole.reduce((sum, n) => sum + abs(n), 0n) <= Number.MAX_SAFE_INTEGER
    ? whole.map(Number)
    : whole;
}
