// One unit's rule, as a line of arithmetic in which the weights and the bias can be typed over.

function equation(state, signal, update) {
  const { circuit, thresholds, view } = state;
  const unit = circuit.unit(signal);
  const settings = [
    ...unit.sources.map((_, place) => state.weight(signal, place)),
    state.offset(signal, thresholds),
  ];
  const fields = settings.map((setting) => numberField(state, setting, update));
  const offset = fields.at(-1);
  const products = unit.sources.map((source, place) =>
    make("span", {}, place ? "+ " : "", fields[place].element, ` · ${view.label(source)}`),
  );
  const [total, result] = [make("span"), make("span", { class: "result" })];
  const ending = thresholds
    ? [total, offset.element]
    : [make("span", {}, products.length ? "+ " : "", offset.element), total];
  const element = make(
    "div",
    { class: "equation" },
    make("b", {}, view.label(signal), make("small", {}, unit.note)),
    make("div", { class: "terms" }, ...products, ...ending, result),
  );
  const column = wordedOutput(signal);
  const show = (row) => {
    const high = Boolean(row) && circuit.isHigh(row.values, signal);
    const sum = row ? unitSum(state, row, signal) : "?";
    const relation = row ? relationOf(unit, row.sums[signal].plus(unit.bias).sign) : "against";
    total.textContent = `= ${sum} ${relation}${thresholds ? "" : " 0"}`;
    result.textContent = sentences(
      `→ ${row ? circuit.read(row.values, signal, unit.bipolar) : "?"}`,
      unit.held && "next",
      row && column && `(${circuit.portValue(row.values, column)})`,
    );
    result.classList.toggle("high", high);
    fields.forEach((field, place) => {
      field.input.classList.toggle("edited", differs(settings[place]));
      field.show();
    });
  };
  return { element, signal, boxes: fields.map(({ input }) => input), show };
}

/** How a sum with this sign compares, in the terms of the unit's rule for ties. */
function relationOf({ keeps, tieHigh }, sign) {
  const [below, tie, above] = keeps ? "<=>" : tieHigh ? "<≥≥" : "≤≤>";
  return sign < 0 ? below : sign > 0 ? above : tie;
}

/** Σ, which includes a bias but not a threshold. */
function unitSum({ circuit, thresholds }, { sums }, signal) {
  return thresholds ? sums[signal] : sums[signal].plus(circuit.unit(signal).bias);
}
