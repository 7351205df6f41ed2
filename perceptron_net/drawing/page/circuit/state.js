// All that the user can change. A "setting" is one number of it: its `key` in the address, a
// `label` to speak, `read` for typed text, `get` and `set`, and the `first` value that it had.

class State {
  /** The state that an address's settings are changes to. */
  constructor() {
    [this.original, this.circuit] = [new Circuit(data), new Circuit(data)];
    const value = (text, n) =>
      this.original.reals.has(n + 2) ? Exact.parse(text) : text === "1" ? ONE : ZERO;
    this.start = [ZERO, ONE, ...data.start.map(value)];
    this.given = this.start; // The inputs now, and the state that a clocked circuit starts from.
    this.past = []; // What was given at each earlier step.
    this.view = View.whole();
    this.thresholds = data.thresholds;
    this.mistakes = new Map(); // By key, the text of each box that cannot be read.
  }

  /** The state that the page opens in: on a row that the data could have had. */
  static opening() {
    const state = new State();
    if (data.startChosen) return state;
    for (const column of COUNTED) state.choose(column, 0n);
    const ranges = data.plane?.ranges ?? [];
    if (ranges.every(([low, high]) => low <= 0 && 0 <= high)) return state;
    ranges.forEach(([low, high], axis) => {
      if (!state.circuit.reals.has(AXES[axis])) return;
      state.given = withReal(state.given, AXES[axis], roundNumber((low + high) / 2, high - low));
    });
    return state;
  }

  choose(column, choice) {
    this.given = withChoice(this.given, column, choice);
  }

  /** Set the inputs, which replaces anything mistyped for the ports that these columns have. */
  give(given, columns) {
    this.given = given;
    for (const { name } of columns) this.mistakes.delete(`in.${name}`);
  }

  /** Flip a bit, or choose the category that it stands for. */
  flip(signal) {
    const column = COUNTED.find(({ signals }) => signals.includes(signal));
    if (!column) this.given = withBits(this.given, [signal], 1n - this.given[signal].top);
    else if (isOneHot(column)) this.choose(column, BigInt(column.signals.indexOf(signal)));
    else this.give(withBits(this.given, [signal], 1n - this.given[signal].top), [column]);
  }

  /** An input, or with the `kind` "start", the first value of some state. */
  input({ name, label, signals, real }, kind = "in") {
    const valueIn = (given) => (real ? given[signals[0]] : new Exact(packed(given, signals)));
    return {
      key: `${kind}.${name}`,
      label: kind === "in" ? label : `start of ${label}`,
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
    return [
      ...data.inputs.map((port) => this.input(port)),
      ...data.state.map((port) => this.input(port, "start")),
    ];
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
