// Draws a picture that Python laid out, and relabels and relights it. Its colours are in picture.css.

// The characters that have room. A longer number is rounded, so as not to overprint.
const ROOM = { wire: 6, sum: 6, port: 7 };
const DIGIT_WIDTH = 0.56; // As a share of the size of text.
const TAG = { size: 12, padding: 3.5 };
const ARROW_WIDTH = 0.36; // Each side, as a share of its length.

class Picture {
  /** `acts` has `onNode` and `onWeight`, which give what a click does, if anything. */
  constructor(view, plan, acts) {
    Object.assign(this, { view, plan });
    this.wires = plan.wires.map((wire) => this.drawWire(wire, acts));
    this.nodes = plan.nodes.map((node) => this.drawNode(node, acts));
    this.svg = makeShape(
      "svg",
      { "font-family": data.font },
      ...plan.frames.map((frame) => drawFrame(frame, plan.fit === "downward")),
      ...this.wires.map(({ group }) => group),
      ...this.wires.flatMap(({ tag }) => tag ?? []),
      ...this.nodes.map(({ group }) => group),
    );
  }

  drawWire(wire, acts) {
    const { id, controls, tips, dots, thick } = wire;
    const heads = [controls[0], controls.at(-1)].flatMap((base, end) =>
      tips[end] ? arrowhead(base, tips[end]) : [],
    );
    const group = makeShape(
      "g",
      { id, class: thick ? "edge bus" : "edge" },
      makeShape("path", { d: `M${controls[0]}C${controls.slice(1).join(" ")}` }),
      ...heads,
      ...dots.map(([cx, cy]) => makeShape("circle", { cx, cy, r: thick ? 3 : 2 })),
    );
    const signals = wire.signals.map((own) => this.view.shown(own));
    const slots = wire.slots.map(([own, place]) => [this.view.signals[own], place]);
    if (!wire.tag) return { group, signals, slots };
    const [x, y] = wire.tag;
    const label = makeShape("text", { x, y, "font-size": TAG.size, "text-anchor": "middle" });
    const tag = makeShape("g", { class: "tag" }, rectangle([x, y, 0, 7.5], { rx: 5 }), label);
    if (slots.length > 0) clickable(tag, acts.onWeight(...slots[0]));
    return { group, signals, slots, tag, label, note: wire.note };
  }

  drawNode(plan, acts) {
    const { view } = this;
    const { id, kind, shape, outline } = plan;
    const [x, y, across, up] = outline;
    const boxes = plan.boxes.map((name) => view.boxNamed(name));
    const own = plan.signals.map((signal) => view.signals[signal]);
    const node = { ...plan, boxes, own, signals: plan.signals.map((signal) => view.shown(signal)) };
    const body =
      shape === "circle"
        ? makeShape("ellipse", { class: "shape", cx: x, cy: y, rx: across, ry: up })
        : rectangle(outline, { class: shape === "text" ? "target" : "shape" });
    node.group = makeShape("g", { id, class: `node ${kind}` }, body);
    for (const [role, words, size, right, down, anchor] of plan.texts) {
      const place = { x: x + right, y: y + down, "font-size": size, "text-anchor": anchor };
      node[role] = makeShape("text", { class: role, ...place }, words);
      node.group.append(node[role]);
    }
    // The units whose edits a box, a layer or a repeated unit is marked for.
    node.within = boxes.flatMap((box) => view.opened(box).signals.slice(box.firstUnit));
    if (own.length > 1 || kind === "block") node.within = own.filter((s) => s >= FIRST_UNIT);
    const action = acts.onNode(node);
    clickable(node.group, action);
    if (kind === "box") makeButton(node.group, `Open ${plan.label}`, action);
    return node;
  }

  show(state, row) {
    const { circuit } = state;
    const allHigh = (signals) =>
      Boolean(row) && signals.length > 0 && signals.every((s) => circuit.isHigh(row.values, s));
    for (const node of this.nodes) {
      const { kind, group, signals, within } = node;
      group.classList.toggle("high", signals.length === 1 && allHigh(signals));
      group.classList.toggle("edited", kind !== "output" && within.some((s) => state.isEdited(s)));
      if (node.shape === "layer") node.value.textContent = layerWords(node, circuit, row);
      else if (kind === "unit") showUnit(node, state, row);
      else if (kind !== "delay") this.showPort(node, circuit, row);
    }
    const signs = new Set();
    for (const wire of this.wires) {
      const { group, signals, slots } = wire;
      group.classList.toggle("high", allHigh(signals));
      group.classList.toggle("real", circuit.reals.has(signals[0]));
      const settings = slots.map((slot) => state.weight(...slot));
      const negative = settings.every(({ get }) => get().sign < 0);
      if (slots.length > 0) signs.add(group.classList.toggle("negative", negative));
      if (wire.tag) showTag(wire, settings, state);
    }
    this.svg.parentNode.classList.toggle("both-signs", signs.size === 2);
  }

  showPort({ kind, label, signals, outline, inside, value, statement }, circuit, row) {
    if (!(inside ?? value ?? statement)) return;
    const [signal] = signals;
    const worded = kind === "output" && !this.view.outer && wordedOutput(signal);
    let words = "?";
    if (row && signals.length > 1) words = new Exact(packed(row.values, signals)).short();
    else if (row && worded) words = circuit.portValue(row.values, worded);
    else if (row)
      words = circuit.read(row.values, signal, this.view.drawing.bipolar).short(ROOM.port);
    if (inside) writeInside(inside, words, outline);
    else if (value) value.textContent = words;
    else statement.textContent = equality(kind === "cut" ? `… ${label}` : label, words);
  }
}

function layerWords({ signals, count }, circuit, row) {
  if (!row || signals.some((signal) => circuit.reals.has(signal))) return count[0];
  const high = signals.filter((signal) => circuit.isHigh(row.values, signal));
  return `${high.length} of ${signals.length} high`;
}

function showUnit({ own, outline, inside, value }, state, row) {
  const offsets = own.map((signal) => state.offset(signal, state.thresholds));
  writeInside(inside, numbersIn(offsets, state, roomInside(outline) + 1), outline);
  inside.classList.toggle("edited", offsets.some(differs));
  if (!value) return;
  value.textContent = equality("Σ", row ? unitSum(state, row, own[0]).short(ROOM.sum) : "?");
}

function showTag({ tag, label, note }, settings, state) {
  const room = Math.max(ROOM.wire, ...settings.map(({ first }) => first.short().length));
  const words = sentences(numbersIn(settings, state, room), note);
  label.classList.toggle("edited", settings.some(differs));
  if (label.textContent === words) return;
  label.textContent = words;
  const half = (DIGIT_WIDTH * TAG.size * Math.max(words.length, 1.4)) / 2 + TAG.padding;
  filled(tag.firstChild, { x: label.getAttribute("x") - half, width: 2 * half }, []);
}

/** The number that the settings share. A bus, or a wire with two heads, may come to have more. */
function numbersIn(settings, { mistakes }, room) {
  const each = settings.map(({ key, get }) => (mistakes.has(key) ? "?" : get().short(room)));
  const distinct = [...new Set(each)];
  return distinct.length > 2 ? "…" : distinct.join(" | ");
}

function equality(name, words) {
  if (name.includes("=")) return `${name}: ${words}`;
  return words.startsWith("≈") ? `${name} ≈ ${words.slice(1)}` : `${name} = ${words}`;
}

function roomInside([, , across]) {
  return Math.max(4, Math.round((across - 5) / 3.9));
}

/** Write in a circle, squeezing the text if need be. */
function writeInside(text, words, outline) {
  text.textContent = words;
  text.removeAttribute("textLength");
  const squeezed = { textLength: 2 * outline[2] - 5, lengthAdjust: "spacingAndGlyphs" };
  if (words.length > roomInside(outline)) filled(text, squeezed, []);
}

function rectangle([x, y, across, up], attributes) {
  const place = { x: x - across, y: y - up, width: 2 * across, height: 2 * up };
  return makeShape("rect", { ...place, ...attributes });
}

function arrowhead([x, y], [tipX, tipY]) {
  const [across, up] = [ARROW_WIDTH * (tipY - y), ARROW_WIDTH * (x - tipX)];
  return makeShape("polygon", { points: [tipX, tipY, x + across, y + up, x - across, y - up] });
}

/** An opened part. In a picture that runs downward, its title runs down its side. */
function drawFrame({ label, outline, title }, downward) {
  const transform = `translate(${title}) rotate(${downward ? -90 : 0})`;
  const text = makeShape("text", { transform, "font-size": 12, "text-anchor": "middle" }, label);
  return makeShape("g", { class: "frame" }, rectangle(outline, { rx: 8 }), text);
}

function clickable(group, act) {
  if (act) onClick(group, act).classList.add("clickable");
}

function makeButton(group, name, act) {
  filled(group, { role: "button", tabindex: 0, "aria-label": name }, []);
  group.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  });
}
