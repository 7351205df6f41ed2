// The controls for the inputs, and the outputs' values. Here and in the other `show` functions,
// `row` is the result of `Circuit.run`, or null while a box cannot be read.

const WIDEST_BOX = 24; // Characters.
const REAL_BOX = 6;

/** A control for a column of inputs, or with the `kind` "start", for the start of some state. */
function inputControl(state, column, update, kind = "in") {
  const { label, signals, real } = column;
  if (isOneHot(column)) return categoryControl(state, column, update);
  const setting = state.input(column, kind);
  if (real || signals.length > 1) {
    const width = real ? REAL_BOX : Math.min(String(valuesOf(column)).length + 1, WIDEST_BOX);
    const { element, input, show } = numberField(state, setting, update, width);
    return { element: make("label", {}, `${label} = `, element), input, show };
  }
  const element = onClick(chip("button", column), () => {
    state.flip(signals[0]);
    update();
  });
  filled(element, { type: "button", "aria-label": setting.label }, []);
  const show = () =>
    element.setAttribute("aria-pressed", showChip(element, state.circuit, column, state.given));
  return { element, show };
}

function categoryControl(state, column, update) {
  const options = column.words.map((word) => make("option", {}, word));
  const input = make("select", { "aria-label": column.label }, ...options);
  input.addEventListener("change", () => {
    state.choose(column, BigInt(input.selectedIndex));
    update();
  });
  const show = () => (input.selectedIndex = Number(choiceIn(state.given, column)));
  return { element: make("label", {}, `${column.label} = `, input), input, show };
}

function outputChip(state, column) {
  const element = chip("output", column);
  return { element, show: (row) => showChip(element, state.circuit, column, row?.values) };
}

function chip(tag, column) {
  const values = column.words ?? [data.bipolar ? "−1" : "", String(valuesOf(column) - 1n)];
  const longest = values.reduce((a, b) => (b.length > a.length ? b : a));
  return make(tag, { "data-longest": `${column.label} = ${longest}` });
}

/** Returns whether the port is a bit that is high. */
function showChip(element, circuit, port, values) {
  const text = `${port.label} = ${values ? circuit.portValue(values, port) : "?"}`;
  if (element.textContent !== text) element.textContent = text; // A screen reader speaks each change.
  const high =
    Boolean(values) && port.signals.length === 1 && circuit.isHigh(values, port.signals[0]);
  return element.classList.toggle("high", high);
}

/** The output column of two words that a signal decides, if there is one. */
function wordedOutput(signal) {
  return data.columns.outputs.find(
    ({ words, signals }) => words && signals.length === 1 && signals[0] === signal,
  );
}
