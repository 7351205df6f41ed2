// Relabels and relights the diagram that Graphviz drew. Its colours are in page.css.

class Picture {
  constructor(frame, data, onClick) {
    this.frame = frame;
    const svg = frame.querySelector("svg");
    // It may shrink to fit a phone, but scrolls before its text is too small to read.
    const { width } = svg.viewBox.baseVal;
    Object.assign(svg.style, { minWidth: `${0.45 * width}px`, maxWidth: `${1.5 * width}px` });
    this.nodes = data.nodes.map((node) => {
      const group = svg.getElementById(node.id);
      group.classList.add(node.kind);
      group.addEventListener("click", () => onClick(node));
      return { ...node, group, ...changingTexts(group, node.kind) };
    });
    this.wires = data.wires.map((wire, number) => {
      const group = svg.getElementById(`w${number}`);
      const label = group.querySelector("text");
      if (label) anchor(label, "middle");
      return { ...wire, group, label };
    });
  }

  show(circuit, original, { values, sums }, thresholds) {
    for (const { kind, name, signal, group, inside, value } of this.nodes) {
      group.classList.toggle("high", circuit.isHigh(values, signal));
      if (kind === "unit") {
        const { bias } = circuit.unit(signal);
        inside.textContent = (thresholds ? bias.negated() : bias).short();
        inside.classList.toggle("edited", !bias.equals(original.unit(signal).bias));
        value.textContent = `Σ = ${(thresholds ? sums[signal] : sums[signal].plus(bias)).short()}`;
      } else {
        const prefix = inside ? "" : `${kind === "cut" ? "… " : ""}${name} = `;
        value.textContent = prefix + circuit.read(values, signal).short();
      }
    }
    const signs = new Set();
    for (const { signal, slot, group, label } of this.wires) {
      group.classList.toggle("high", circuit.isHigh(values, signal));
      group.classList.toggle("real", circuit.reals.has(signal));
      if (!slot) continue;
      const [weight, before] = [circuit, original].map((c) => c.unit(slot[0]).weights[slot[1]]);
      label.textContent = weight.short();
      label.classList.toggle("edited", !weight.equals(before));
      signs.add(group.classList.toggle("negative", weight.sign < 0));
    }
    this.frame.classList.toggle("both-signs", signs.size === 2);
  }
}

/** The text in the middle of a node's circle, if it has one, and the text that gives its value. */
function changingTexts(group, kind) {
  const texts = [...group.querySelectorAll("text")];
  const value = texts.at(-1);
  value.classList.add("value");
  const circle = group.querySelector("ellipse");
  if (!circle) {
    anchor(value, kind === "output" ? "start" : "end");
    return { value };
  }
  const distance = (text) => Math.abs(text.getAttribute("y") - circle.getAttribute("cy"));
  const inside = texts.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  inside.classList.add("inside");
  for (const text of texts) anchor(text, "middle", circle.getAttribute("cx"));
  return { inside, value };
}

/** Hold text by its start, middle or end, so that it stays in place when its length changes. */
function anchor(text, side, x = null) {
  const box = text.getBBox();
  text.setAttribute("x", x ?? box.x + box.width * { start: 0, middle: 0.5, end: 1 }[side]);
  text.setAttribute("text-anchor", side);
}
