// All that the user can change. A "setting" is one number of it: its `key` in the address, a
// `label` to speak, `read` for typed text, `get` and `set`, and the `first` value that it had.

class State {
  constructor() {
    this.original = new Circuit(data);
    const value = (text, n) =>
      this.original.reals.has(n + 2) ? Exact.parse(text) : text === "1" ? ONE : ZERO;
    this.start = [ZERO, ONE, ...data.start.map(value)];
    this.view = View.whole();
    this.reset();
  }

  reset() {
    this.circuit = new Circuit(data);
    this.given = this.start;
    this.thresholds = data.thresholds;
    this.mistakes = new Map(); // By key, the text of each box that cannot be read.
  }

  /** Set input bits, which replaces anything mistyped for their ports. */
  setBits(signals, number) {
    this.given = withBits(this.given, signals, number);
    const changed = new Set(signals);
    for (const port of data.inputs) {
      if (port.signals.some((signal) => changed.has(signal)))
        this.mistakes.delete(this.input(port).key);
    }
  }

  flip(signal) {
    this.setBits([signal], 1n - this.given[signal].top);
  }

  input({ name, label, signals, real }) {
    const valueIn = (given) => (real ? given[signals[0]] : new Exact(packed(given, signals)));
    return {
      key: `in.${name}`,
      label,
      read: real ? readNumber : (text) => readBus(text, signals.length),
      first: valueIn(this.start),
      get: () => valueIn(this.given),
      set: (number) => {
        this.given = real
          ? withReal(this.given, signals[0], number)
          : withBits(this.given, signals, number.top);
      },
    };
  }

  weight(signal, place) {
    const unit = this.circuit.unit(signal);
    const source = unit.sources[place];
    const parallel = unit.sources.indexOf(source) !== unit.sources.lastIndexOf(source);
    return {
      key: `w${place + 1}.${data.names[signal]}`,
      label: `weight ${parallel ? `${place + 1} ` : ""}from ${data.labels[source]} to ${data.labels[signal]}`,
      read: readNumber,
      first: this.original.unit(signal).weights[place],
      get: () => unit.weights[place],
      set: (number) => (unit.weights[place] = number),
    };
  }

  /** A unit's bias, or the same number as a threshold. */
  offset(signal, asThreshold = false) {
    const unit = this.circuit.unit(signal);
    const turned = (number) => (asThreshold ? number.negated() : number);
    return {
      key: `bias.${data.names[signal]}`,
      label: `${asThreshold ? "threshold" : "bias"} of ${data.labels[signal]}`,
      read: readNumber,
      first: turned(this.original.unit(signal).bias),
      get: () => turned(unit.bias),
      set: (number) => (unit.bias = turned(number)),
    };
  }

  inputSettings() {
    return data.inputs.map((port) => this.input(port));
  }

  unitSettings(signals) {
    return signals.flatMap((signal) => [
      ...this.circuit.unit(signal).sources.map((_, place) => this.weight(signal, place)),
      this.offset(signal),
    ]);
  }

  unitSignals() {
    return data.units.map((_, number) => this.circuit.firstUnit + number);
  }

  isEdited(signal) {
    const [now, before] = [this.circuit.unit(signal), this.original.unit(signal)];
    return (
      !now.bias.equals(before.bias) ||
      now.weights.some((weight, n) => !weight.equals(before.weights[n]))
    );
  }

  /** The weights and biases that are no longer the file's. */
  edits() {
    return this.unitSettings(this.unitSignals().filter((signal) => this.isEdited(signal))).filter(
      differs,
    );
  }
}

function differs(setting) {
  return !setting.get().equals(setting.first);
}
