// Relabels and relights a diagram that Graphviz drew. Its colours are in picture.css.

const DRAWINGS = [
  byId("picture").firstElementChild,
  ...[...document.querySelectorAll("template")].map(({ content }) => content.firstElementChild),
];
// The characters that always have room. A longer number is rounded, so as not to overprint.
const ROOM = { circle: 5, wire: 5, sum: 7, input: 8 };
const INPUT_MARGIN = 60; // Points, for a real input's value to grow into.

class Picture {
  /** Put the view's drawing in the frame. `act` gives what a click on a node does, if anything. */
  constructor(frame, view, act) {
    Object.assign(this, { frame, view, nodes: [], wires: [] });
    this.svg = DRAWINGS[view.box.drawing]?.cloneNode(true);
    frame.replaceChildren(this.svg ?? "");
    if (!this.svg) return;
    const groups = new Map(
      [...this.svg.querySelectorAll("g[id]")].map((group) => [group.id, group]),
    );
    const anchors = []; // Measuring all the texts before moving any saves a layout for each.
    this.nodes = view.drawing.nodes.map((own) => {
      const [node, group] = [{ ...own, signal: view.signals[own.signal] }, groups.get(own.id)];
      group.classList.add(node.kind);
      const action = act(node);
      if (action) onClick(group, action).classList.add("clickable");
      if (node.kind !== "box")
        return { ...node, group, ...changingTexts(group, node.kind, anchors) };
      makeButton(group, `Open ${node.label}`, action);
      return { ...node, group, units: view.opened(own).signals.slice(own.firstUnit) };
    });
    this.wires = view.drawing.wires.map(({ signal, slot }, number) => {
      const group = groups.get(`w${number}`);
      const label = group.querySelector("text");
      if (label) anchors.push(anchor(label, "middle"));
      const room = Math.max(ROOM.wire, label?.textContent.length ?? 0);
      return {
        signal: view.signals[signal],
        slot: slot && [view.signals[slot[0]], slot[1]],
        group,
        label,
        room,
      };
    });
    for (const apply of anchors) apply();
    if (data.inputs.some((port) => port.real)) {
      const { x, y, width, height } = this.svg.viewBox.baseVal;
      this.svg.setAttribute(
        "viewBox",
        `${x - INPUT_MARGIN} ${y} ${width + INPUT_MARGIN} ${height}`,
      );
    }
  }

  show(state, row) {
    const { circuit, thresholds } = state;
    const isHigh = (signal) => Boolean(row) && circuit.isHigh(row.values, signal);
    for (const { kind, label, signal, group, inside, value, room, units } of this.nodes) {
      if (kind === "box") {
        group.classList.toggle(
          "edited",
          units.some((unit) => state.isEdited(unit)),
        );
        continue;
      }
      group.classList.toggle("high", isHigh(signal));
      if (kind === "unit") {
        const offset = state.offset(signal, thresholds);
        writeNumber(inside, state.mistakes.has(offset.key) ? null : offset.get(), room);
        inside.classList.toggle("edited", differs(offset));
        value.textContent = statement("Σ", row && unitSum(state, row, signal), ROOM.sum);
        continue;
      }
      const number = row && circuit.read(row.values, signal, this.view.drawing.bipolar);
      if (inside) writeNumber(inside, number, room);
      else value.textContent = statement(kind === "cut" ? `… ${label}` : label, number, ROOM.input);
    }
    const signs = new Set();
    for (const { signal, slot, group, label, room } of this.wires) {
      group.classList.toggle("high", isHigh(signal));
      group.classList.toggle("real", circuit.reals.has(signal));
      if (!slot) continue;
      const setting = state.weight(...slot);
      writeNumber(label, state.mistakes.has(setting.key) ? null : setting.get(), room);
      label.classList.toggle("edited", differs(setting));
      signs.add(group.classList.toggle("negative", setting.get().sign < 0));
    }
    this.frame.classList.toggle("both-signs", signs.size === 2);
  }
}

function statement(name, number, room) {
  const words = number?.short(room) ?? "?";
  return words.startsWith("≈") ? `${name} ≈ ${words.slice(1)}` : `${name} = ${words}`;
}

/** Write a number in the width of `room` characters: rounded if need be, and then squeezed. */
function writeNumber(text, number, room) {
  const words = number?.short(room + 1) ?? "?";
  if (text.textContent === words) return;
  text.textContent = words;
  text.removeAttribute("textLength");
  const textLength = 0.53 * room * text.getAttribute("font-size");
  if (words.length > room) filled(text, { textLength, lengthAdjust: "spacingAndGlyphs" }, []);
}

function makeButton(group, name, act) {
  filled(group, { role: "button", tabindex: 0, "aria-label": name }, []);
  group.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  });
}

/** The text in the middle of a node's circle, if it has one, and the text that gives its value. */
function changingTexts(group, kind, anchors) {
  const texts = [...group.querySelectorAll("text")];
  const value = texts.at(-1);
  value.classList.add("value");
  const circle = group.querySelector("ellipse");
  if (!circle) {
    anchors.push(anchor(value, kind === "output" ? "start" : "end"));
    return { value };
  }
  const distance = (text) => Math.abs(text.getAttribute("y") - circle.getAttribute("cy"));
  const inside = texts.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  inside.classList.add("inside");
  anchors.push(...texts.map((text) => anchor(text, "middle", circle.getAttribute("cx"))));
  return {
    inside,
    value,
    room: Math.max(ROOM.circle, Math.round((circle.getAttribute("rx") - 5) / 3.9)),
  };
}

/** A function that holds text by its start, middle or end, so that it stays put as it changes. */
function anchor(text, side, x = null) {
  const box = text.getBBox();
  x ??= box.x + box.width * { start: 0, middle: 0.5, end: 1 }[side];
  return () => filled(text, { x, "text-anchor": side }, []);
}
