// Joining the pieces. Every change ends in `update`; one that needs new controls goes by `rebuild`.

const opening = State.opening();
let state = opening;
let [inputs, starts, outputs, equations, picture] = [[], [], [], [], null];
let beforeReset = null; // The state that Undo brings back.
let beforeRestart = null; // The steps that it brings back.
const [addressBar, changes, timeline] = [new AddressBar(), new Changes(), new Timeline()];
const viewport = new Viewport(byId("picture"), redraw);
const regions = data.plane && new Regions(state.original, setPoint);
const waveform = CLOCKED ? new Waveform() : null;
const table = !CLOCKED && ROWS > 1n ? new Table(goToRow) : null;

function update() {
  const { circuit, original, given, mistakes } = state;
  const rows = mistakes.size > 0 ? [] : timeline.run(state);
  const row = rows.at(-1) ?? null;
  const forms =
    row && !CLOCKED ? [circuit, original].map((version) => new IntegerForm(version, given)) : null;
  const edits = state.edits();
  for (const { show } of [...inputs, ...starts, ...outputs, ...equations]) show(row);
  picture?.show(state, row);
  regions?.show(state, row);
  table?.show(state, forms);
  waveform?.show(circuit, rows);

  const held = data.inputs.filter(({ real }) => real).map((port) => state.input(port));
  const subject =
    forms && edits.length > 0
      ? [...edits, ...held].map(({ key, get }) => `${key}=${get()}`).join()
      : "";
  changes.compare(subject, circuit, forms);
  addressBar.show(addressOf(state));
  byId("damaged").textContent = "";
  showPaused(state, update);
  showButtons(row, edits);
  measureCover();
}

function showButtons(row, edits) {
  const stepped = state.past.length > 0;
  if (edits.length > 0) beforeReset = null; // Undo would now lose work itself.
  if (stepped) beforeRestart = null;
  byId("download").disabled = !row;
  byId("reset").disabled = Boolean(row) && !addressOf(state, View.whole());
  byId("undo").hidden = !beforeReset;
  byId("step").disabled = !row || state.past.length >= MOST_STEPS;
  byId("restart").disabled = !stepped;
  byId("step-back").disabled = !stepped && !beforeRestart;
  byId("step-back").textContent = beforeRestart ? "Undo restart" : "Step back";
}

function rebuild() {
  const fill = (id, items, widget) => {
    const widgets = items.map(widget);
    byId(id).replaceChildren(...widgets.map(({ element }) => element));
    return widgets;
  };
  const { view, thresholds } = state;
  inputs = fill("inputs", data.columns.inputs, (column) => inputControl(state, column, update));
  starts = fill("starts", data.state, (port) => inputControl(state, port, update, "start"));
  outputs = fill("outputs", data.columns.outputs, (column) => outputChip(state, column));
  equations = fill("equations", view.units(), (signal) => equation(state, signal, update));
  byId("given").hidden = inputs.length === 0;
  byId("equations").classList.toggle("undrawn", !view.drawing);
  if (equations.length === 0 && view.boxes().length > 0) {
    byId("equations").append(
      make("p", { class: "hint" }, "The weights are inside the parts. Click one to open it."),
    );
  }
  byId(thresholds ? "thresholds" : "biases").checked = true;
  byId("key").textContent = diagramKey(state);
  showPath(view, closeTo, showView);
  if (picture?.view === view) update();
  else redraw();
}

/** Fit the diagram to the room that the filled panels leave it. */
function redraw() {
  picture = null;
  update();
  const { height, spare } = roomForDiagram();
  picture = viewport.show(state.view, { onNode, onWeight }, height, spare);
  update();
}

/** What a click on a node of the diagram does, if anything. */
function onNode({ kind, own, boxes }) {
  const [signal] = own;
  if (kind === "block") {
    const { detail } = state.view.drawing.pictures.findLast(({ detail }) => !(detail in SUMMARIES));
    return () => viewport.choose(detail);
  }
  if (kind === "box") return () => open(state.view.opened(boxes[0]));
  if (kind === "unit") return onWeight(signal, -1);
  const place = data.columns.inputs.findIndex(({ signals }) => signals.includes(signal));
  if (kind !== "input" || place < 0) return null;
  if (data.columns.inputs[place].real || own.length > 1) {
    return () => {
      const { input, element } = inputs[place];
      if (input?.select) typeOver(input);
      else (input ?? element).focus();
    };
  }
  return () => {
    state.flip(signal);
    update();
  };
}

/** Going to the box of a unit's weight, or with the place −1, of its bias. */
function onWeight(signal, place) {
  const find = () => equations.find((item) => item.signal === signal);
  return find() && (() => typeOver(find().boxes.at(place)));
}

function open(view) {
  viewport.look.scrollY = scrollY;
  addressBar.push(addressOf(state, view));
  showView(view);
  byId("circuit").scrollIntoView({ block: "nearest" });
}

/** Go back by the browser's history, if that is how the parts were opened. */
function closeTo(view) {
  const levels = state.view.path().length - view.path().length;
  if (levels <= addressBar.entry.depth) history.go(-levels);
  else showView(view);
}

function showView(view) {
  const closed = state.view.path()[view.path().length]?.box;
  state.view = view;
  rebuild();
  const box = picture?.nodes.find(({ boxes }) => boxes.includes(closed));
  (box?.group ?? byId("picture")).focus({ preventScroll: true });
  if (closed && "scrollY" in viewport.look) scrollTo(0, viewport.look.scrollY);
}

function goToRow(number) {
  state.give(withRow(state.given, number), COUNTED);
  update();
}

function setPoint(values) {
  state.give([ZERO, ONE, ...values], data.inputs);
  update();
}

function followAddress() {
  const address = location.hash.slice(1);
  let message = "";
  try {
    state = stateAt(address);
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    state = State.opening();
    message = `This link is damaged, so the page shows the original circuit. ${error.message}`;
  }
  rebuild();
  byId("damaged").textContent = message;
  if (message) addressBar.show(address); // It stays until the first change, so that it can be mended.
}

/** Back or Forward within a visit changes only which part is open. Any other address is followed. */
function followHistory({ state: entry }) {
  const sameVisit = entry?.visit === addressBar.entry.visit;
  addressBar.entry = entry ?? addressBar.newVisit();
  if (!sameVisit) return followAddress();
  const inside = (view, name) => (view.boxNamed(name) ? view.opened(view.boxNamed(name)) : view);
  showView(new URLSearchParams(location.hash.slice(1)).getAll("part").reduce(inside, View.whole()));
}

/** Put another state in place, with the same part open. */
function replaceState(other) {
  other.view = state.view;
  state = other;
  rebuild();
}

for (const id of OFFSET_WORDS) {
  byId(id).addEventListener("change", () => {
    state.thresholds = id === "thresholds";
    rebuild();
  });
}
onClick(byId("reset"), () => {
  beforeReset ??= state;
  replaceState(State.opening());
  byId("undo").focus();
});
onClick(byId("undo"), () => {
  const earlier = beforeReset;
  beforeReset = null;
  replaceState(earlier);
  byId("reset").focus();
});
onClick(byId("step"), () => {
  state.past.push(state.given);
  update();
});
onClick(byId("restart"), () => {
  [beforeRestart, state.past] = [state.past, []];
  update();
  byId("step").focus();
});
onClick(byId("step-back"), () => {
  if (beforeRestart) state.past = beforeRestart;
  else state.given = [...state.past.pop().slice(0, FIRST_STATE), ...state.given.slice(FIRST_STATE)];
  update();
});
onClick(byId("download"), () => download(state.circuit));
onClick(byId("go-to-change"), () => goToRow(changes.next()));

// A phone's height changes with its keyboard and its address bar, which must not move the diagram.
let lastWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== lastWidth || matchMedia("(pointer: fine)").matches) redraw();
  lastWidth = innerWidth;
});
history.scrollRestoration = "manual";
addEventListener("popstate", followHistory);
followAddress();
