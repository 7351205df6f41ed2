// Joining the pieces. Every change ends in `update`; one that needs new controls goes by `rebuild`.

let state = new State();
let [inputs, outputs, equations, picture] = [[], [], [], null];
const [addressBar, changes, viewport] = [
  new AddressBar(),
  new Changes(),
  new Viewport(byId("picture")),
];
const regions =
  state.circuit.firstUnit === 2 + INPUTS.length ? new Regions(state.original, setPoint) : null;

function update() {
  const { circuit, original, given, mistakes } = state;
  const row = mistakes.size > 0 ? null : circuit.run(given);
  const forms = row && [circuit, original].map((version) => new IntegerForm(version, given));
  const edits = state.edits();
  for (const { show } of [...inputs, ...outputs, ...equations]) show(row);
  picture.show(state, row);
  regions?.show(state, row);
  showTable(state, forms, goToRow);

  const held = state.inputSettings().filter((_, place) => data.inputs[place].real);
  const subject =
    row && edits.length > 0
      ? [...edits, ...held].map(({ key, get }) => `${key}=${get()}`).join()
      : "";
  changes.compare(subject, circuit, forms);
  addressBar.show(addressOf(state, edits));
  byId("damaged").textContent = "";
  byId("paused").textContent = whyPaused(state);
  byId("download").disabled = !row;
  byId("reset").disabled =
    Boolean(row) &&
    edits.length === 0 &&
    !state.inputSettings().some(differs) &&
    state.thresholds === data.thresholds;
}

function rebuild() {
  const fill = (id, widgets) => {
    byId(id).replaceChildren(...widgets.map(({ element }) => element));
    return widgets;
  };
  const { view, thresholds } = state;
  inputs = fill(
    "inputs",
    data.inputs.map((port) => inputControl(state, port, update)),
  );
  outputs = fill(
    "outputs",
    data.outputs.map((port) => outputChip(state, port)),
  );
  equations = fill(
    "equations",
    view.units().map((signal) => equation(state, signal, update)),
  );
  byId("equations").classList.toggle("undrawn", !view.drawing);
  if (equations.length === 0 && view.nodes("box").length > 0) {
    byId("equations").append(
      make("p", { class: "hint" }, "The weights are inside the parts. Click one to open it."),
    );
  }
  byId(thresholds ? "thresholds" : "biases").checked = true;
  byId("key").textContent = diagramKey(state);
  if (picture?.view !== view) {
    picture = new Picture(byId("picture"), view, actionFor);
    viewport.show(picture.svg);
    showPath(view, openView);
  }
  update();
}

/** What a click on a node of the diagram does, if anything. */
function actionFor(node) {
  const { kind, signal } = node;
  if (kind === "box") return () => openView(state.view.opened(node));
  if (kind === "unit")
    return () => typeOver(equations.find((item) => item.signal === signal).input);
  const place = data.inputs.findIndex((port) => port.signals.includes(signal));
  if (kind !== "input" || place < 0) return null;
  if (data.inputs[place].real) return () => typeOver(inputs[place].input);
  return () => {
    state.flip(signal);
    update();
  };
}

function openView(view) {
  state.view = view;
  rebuild();
  byId("picture").focus({ preventScroll: true });
  byId("circuit").scrollIntoView({ block: "nearest" });
}

function goToRow(number) {
  state.setBits(state.circuit.counter, number);
  update();
}

function setPoint(values) {
  state.given = [ZERO, ONE, ...values];
  for (const { key } of state.inputSettings()) state.mistakes.delete(key);
  update();
}

function followAddress() {
  const address = location.hash.slice(1);
  let message = "";
  try {
    state = stateAt(address);
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    state = new State();
    message = `This link is damaged, so the page shows the original circuit. ${error.message}`;
  }
  rebuild();
  byId("damaged").textContent = message;
  if (message) addressBar.show(address); // It stays until the first change, so that it can be mended.
}

for (const id of OFFSET_WORDS) {
  byId(id).addEventListener("change", () => {
    state.thresholds = id === "thresholds";
    rebuild();
  });
}
onClick(byId("reset"), () => {
  state.reset();
  rebuild();
});
onClick(byId("download"), () => download(state.circuit));
onClick(byId("go-to-change"), () => goToRow(changes.next()));
byId("scroller").addEventListener("keydown", (event) => {
  const step = { ArrowUp: state.circuit.rows - 1n, ArrowDown: 1n }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  goToRow(packed(state.given, state.circuit.counter) + step);
});
addEventListener("resize", fitTable);
addEventListener("hashchange", followAddress);
followAddress();
