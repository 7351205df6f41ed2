// Which part is open, how to read the diagram, and why there are no results.

/** `close` goes back out to a view, and `replace` to another copy of the open part. */
function showPath(view, close, replace) {
  const back = (outer) => {
    const { label } = outer.box;
    const button = make("button", { type: "button", "aria-label": `Back to ${label}` }, label);
    return [onClick(button, () => close(outer)), " › "];
  };
  let here = make(view.outer ? "b" : "h2", {}, view.outer ? view.box.label : "Diagram");
  const copies = view.outer?.copiesOf(view.box) ?? [];
  if (copies.length > 1) {
    const options = copies.map(({ label }) => make("option", {}, label));
    here = make("select", { "aria-label": "Copy of the part" }, ...options);
    here.selectedIndex = copies.indexOf(view.box);
    here.addEventListener("change", () => replace(view.outer.opened(copies[here.selectedIndex])));
  }
  byId("path").replaceChildren(...view.path().slice(0, -1).flatMap(back), here);
  byId("part-note").textContent = sentences(
    view.box.description?.replace(/[^.!?]$/, "$&."),
    view.outer && "An edit here changes only this copy of the part.",
    !view.drawing && "It is too large to draw, but its equations follow.",
  );
}

const UPDATES = {
  together: "At each step, all units update together.",
  in_order: "At each step, the units update in turn, and Σ is the sum that each meets in its turn.",
};

/** The rule for ties, said once for all the units in view. */
function tieWords(units) {
  if (units.length > 0 && units.every(({ tieHigh }) => tieHigh))
    return "Ties are high: being equal is enough.";
  return sentences(
    units.some(({ tieHigh }) => tieHigh) && "Where an equation has ≥, being equal is enough.",
    units.some(({ keeps }) => keeps) && "At a tie, shown by =, a unit keeps its value.",
  );
}

function diagramKey({ circuit, view, thresholds }) {
  return sentences(
    `The number in a unit's circle is its ${thresholds ? "threshold" : "bias"}.`,
    "Σ adds up each input times the weight on its wire,",
    thresholds
      ? "and the unit is high when Σ is above the threshold."
      : "plus the bias, and the unit is high when Σ is above 0.",
    tieWords(view.units().map((signal) => circuit.unit(signal))),
    "High signals are orange and thick, and negative weights have hollow arrows.",
    data.update && `A unit is lit by the value that it holds. ${UPDATES[data.update]}`,
    view.boxes().length > 0
      ? "Click an input to change it, or a part to open it."
      : "Click an input, a weight or a unit to change it.",
  );
}

/** Name the first box that cannot be read, and offer to put back its last number. */
function showPaused({ mistakes }, update) {
  const [[key, mistake] = []] = mistakes;
  if (!mistake) return byId("paused").replaceChildren();
  const content = mistake.text.trim() ? `holds ${quoted(mistake.text)}` : "is empty";
  byId("paused").replaceChildren(
    `There are no results while the box for ${mistake.label} ${content}. `,
    onClick(make("button", { type: "button" }, `Put back ${mistake.last.short()}`), () => {
      mistakes.delete(key);
      update();
    }),
  );
  if (document.activeElement.matches("input"))
    document.activeElement.scrollIntoView({ block: "nearest" });
}
