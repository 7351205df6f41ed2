// The controls, the equations and the truth table. Every change ends in `update`.

const TABLE_ROWS = 64n;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const original = new Circuit(data);
let circuit = new Circuit(data);
let given = [
  ZERO,
  ONE,
  ...data.start.map((text, n) =>
    circuit.reals.has(n + 2) ? Exact.parse(text) : text === "1" ? ONE : ZERO,
  ),
];

/** An element. Its children go in as nodes or as text, never as markup. */
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function setGiven(values) {
  given = values;
  update();
}

function flip(signal) {
  setGiven(withBits(given, [signal], 1n - given[signal].top));
}

/** A box for a number, whose `show` brings it up to date unless it is being typed in. */
function numberField({ label, get, set, accepts = () => true, wanted = "a number, such as 1/3" }) {
  const input = make("input", {
    type: "text", "aria-label": label, autocomplete: "off", autocapitalize: "off", spellcheck: "false",
  });
  const problem = make("span", { class: "problem", role: "alert" });
  let typing = false;
  const mark = (valid) => {
    input.style.width = `calc(${Math.min(Math.max(input.value.length, 3), 24)}ch + 1.2rem)`;
    input.setAttribute("aria-invalid", !valid);
    problem.textContent = valid ? "" : `Type ${wanted}.`;
  };
  const take = () => {
    const number = Exact.parse(input.value, data.mostDigits);
    const valid = number !== null && accepts(number);
    mark(valid);
    if (!valid) return;
    set(number);
    typing = true;
    update();
    typing = false;
  };
  const show = () => {
    if (typing) return;
    input.value = get();
    mark(true);
  };
  input.addEventListener("input", take);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowUp: ONE, ArrowDown: MINUS_ONE }[event.key];
    if (!step) return;
    event.preventDefault();
    if (!accepts(get().plus(step))) return;
    set(get().plus(step));
    update();
  });
  return { input, show, element: make("span", {}, input, problem) };
}

function bitChip(element, port) {
  const show = ({ values }) => {
    const high = port.signals.length === 1 && circuit.isHigh(values, port.signals[0]);
    element.textContent = `${port.name} = ${circuit.portValue(values, port)}`;
    element.classList.toggle("high", high);
    if (element.matches("button")) element.setAttribute("aria-pressed", high);
  };
  return { element, show };
}

function inputControl(port) {
  const { name, signals, real } = port;
  if (signals.length === 1 && !real) {
    const button = make("button", { type: "button", "aria-label": name });
    button.addEventListener("click", () => flip(signals[0]));
    return bitChip(button, port);
  }
  const most = (1n << BigInt(signals.length)) - 1n;
  const bus = {
    set: ({ top }) => (given = withBits(given, signals, top)),
    accepts: ({ top, bottom }) => bottom === 1n && top >= 0n && top <= most,
    wanted: `a whole number from 0 to ${signals.length > 32 ? `2^${signals.length} − 1` : most}`,
  };
  const { element, show } = numberField({
    label: name,
    get: () => circuit.portValue(given, port),
    ...(real ? { set: (number) => (given[signals[0]] = number) } : bus),
  });
  return { element: make("label", {}, `${name} = `, element), show };
}

/** One unit's rule, as a line of arithmetic in which the weights and the bias can be typed over. */
function equation(signal, thresholds) {
  const [unit, before, name] = [circuit.unit(signal), original.unit(signal), data.names[signal]];
  const weights = unit.sources.map((source, place) =>
    numberField({
      label: `weight from ${data.names[source]} to ${name}`,
      get: () => unit.weights[place],
      set: (number) => (unit.weights[place] = number),
    }),
  );
  const offset = numberField({
    label: `${thresholds ? "threshold" : "bias"} of ${name}`,
    get: () => (thresholds ? unit.bias.negated() : unit.bias),
    set: (number) => (unit.bias = thresholds ? number.negated() : number),
  });
  const products = unit.sources.map((source, place) =>
    make("span", {}, place ? "+ " : "", weights[place].element, ` · ${data.names[source]}`),
  );
  const [total, result] = [make("span"), make("span", { class: "result" })];
  const ending = thresholds
    ? [total, offset.element]
    : [make("span", {}, products.length ? "+ " : "", offset.element), total];
  const element = make(
    "div", { class: "equation", id: `equation-${signal}` },
    make("b", {}, name, make("small", {}, unit.note)),
    make("div", { class: "terms" }, ...products, ...ending, result),
  );
  const show = ({ values, sums }) => {
    const high = circuit.isHigh(values, signal);
    const relation = unit.tieHigh ? (high ? "≥" : "<") : high ? ">" : "≤";
    total.textContent = thresholds
      ? `= ${sums[signal]} ${relation}`
      : `= ${sums[signal].plus(unit.bias)} ${relation} 0`;
    result.textContent = `→ ${circuit.read(values, signal, unit.bipolar)}`;
    result.classList.toggle("high", high);
    weights.forEach(({ input }, place) =>
      input.classList.toggle("edited", !unit.weights[place].equals(before.weights[place])),
    );
    offset.input.classList.toggle("edited", !unit.bias.equals(before.bias));
    for (const field of [...weights, offset]) field.show();
  };
  return { element, show };
}

/** The whole table, or for a wide circuit the stretch of it that holds the current row. */
function showTable(edited) {
  const current = packed(given, circuit.counter);
  const first = current - (current % TABLE_ROWS);
  const end = first + TABLE_ROWS < circuit.rows ? first + TABLE_ROWS : circuit.rows;
  const ports = [...circuit.inputs, ...circuit.outputs];
  const cell = (tag, column, text) =>
    make(tag, column === circuit.inputs.length ? { class: "first-output" } : {}, text);
  const body = make("tbody");
  for (let number = first; number < end; number++) {
    const row = withBits(given, circuit.counter, number);
    const { values } = circuit.run(row);
    const before = edited ? original.run(row).values : values;
    const line = body.appendChild(make("tr", { "aria-current": number === current }));
    line.addEventListener("click", () => setGiven(row));
    ports.forEach((port, column) => {
      const value = circuit.portValue(values, port);
      const changed = !value.equals(circuit.portValue(before, port));
      line.appendChild(cell("td", column, value)).classList.toggle("edited", changed);
    });
  }
  const heading = make("tr", {}, ...ports.map((port, column) => cell("th", column, port.name)));
  byId("table").replaceChildren(make("thead", {}, heading), body);

  const rows = circuit.counter.length > 32 ? `2^${circuit.counter.length}` : circuit.rows.toLocaleString("en");
  byId("table-note").textContent = [
    circuit.rows > TABLE_ROWS && `${TABLE_ROWS} of ${rows} rows, around the current input.`,
    circuit.reals.size > 0 && "Real inputs are held at the values typed.",
    body.querySelector(".edited") && "Underlined values differ from the original circuit.",
  ].filter(Boolean).join(" ");

  const [scroller, { offsetTop, offsetHeight }] = [byId("scroller"), body.rows[Number(current - first)]];
  const lowest = offsetTop + offsetHeight - scroller.clientHeight;
  scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), offsetTop - heading.offsetHeight);
}

function update() {
  const row = circuit.run(given);
  for (const { show } of [...ports, ...equations]) show(row);
  picture.show(circuit, original, row, byId("thresholds").checked);
  const edited = byId("equations").querySelector(".edited") !== null;
  byId("reset").disabled = !edited;
  showTable(edited);
}

function fill(id, widgets) {
  byId(id).replaceChildren(...widgets.map(({ element }) => element));
  return widgets;
}

function rewriteEquations() {
  const thresholds = byId("thresholds").checked;
  equations = fill("equations", data.editable.map((signal) => equation(signal, thresholds)));
  update();
}

const inputs = fill("inputs", circuit.inputs.map(inputControl));
const ports = [...inputs, ...fill("outputs", circuit.outputs.map((port) => bitChip(make("output"), port)))];
let equations = [];
const picture = new Picture(byId("picture"), data, ({ kind, signal }) => {
  if (kind === "unit") {
    [...byId(`equation-${signal}`).querySelectorAll("input")].at(-1).focus();
  } else if (circuit.reals.has(signal)) {
    const place = circuit.inputs.findIndex((port) => port.signals[0] === signal);
    inputs[place].element.querySelector("input").focus();
  } else if (kind === "input") {
    flip(signal);
  }
});

byId(data.thresholds ? "thresholds" : "biases").checked = true;
for (const id of ["biases", "thresholds"]) byId(id).addEventListener("change", rewriteEquations);
byId("reset").addEventListener("click", () => {
  circuit = new Circuit(data);
  rewriteEquations();
});
byId("scroller").addEventListener("keydown", (event) => {
  const step = { ArrowUp: circuit.rows - 1n, ArrowDown: 1n }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  setGiven(withBits(given, circuit.counter, packed(given, circuit.counter) + step));
});
rewriteEquations();
