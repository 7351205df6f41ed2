// The controls for the inputs, and the outputs' values. Here and in the other `show` functions,
// `row` is the result of `Circuit.run`, or null while a box cannot be read.

function inputControl(state, port, update) {
  const { label, signals, real } = port;
  if (real || signals.length > 1) {
    const { element, input, show } = numberField(state, state.input(port), update);
    return { element: make("label", {}, `${label} = `, element), input, show };
  }
  const element = onClick(make("button", { type: "button", "aria-label": label }), () => {
    state.flip(signals[0]);
    update();
  });
  const show = () =>
    element.setAttribute("aria-pressed", showChip(element, state.circuit, port, state.given));
  return { element, show };
}

function outputChip(state, port) {
  const element = make("output");
  return { element, show: (row) => showChip(element, state.circuit, port, row?.values) };
}

/** Returns whether the port is a bit that is high. */
function showChip(element, circuit, port, values) {
  const text = `${port.label} = ${values ? circuit.portValue(values, port) : "?"}`;
  if (element.textContent !== text) element.textContent = text; // A screen reader speaks each change.
  const high =
    Boolean(values) && port.signals.length === 1 && circuit.isHigh(values, port.signals[0]);
  return element.classList.toggle("high", high);
}
