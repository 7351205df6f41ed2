// Which part is open, how to read the diagram, and why there are no results.

function showPath(view, openView) {
  const steps = view
    .path()
    .flatMap((step) =>
      step === view
        ? [make("b", {}, step.box.label)]
        : [
            onClick(
              make(
                "button",
                { type: "button", "aria-label": `Back to ${step.box.label}` },
                step.box.label,
              ),
              () => openView(step),
            ),
            " › ",
          ],
    );
  byId("path").replaceChildren(...(view.outer ? steps : [make("h2", {}, "Diagram")]));
  byId("part-note").textContent = sentences(
    view.box.description?.replace(/[^.!?]$/, "$&."),
    view.outer && "An edit here changes only this copy of the part.",
    !view.drawing && "It is too large to draw, but its equations follow.",
  );
}

function diagramKey({ circuit, view, thresholds }) {
  return sentences(
    `The number in a unit's circle is its ${thresholds ? "threshold" : "bias"}.`,
    "Σ adds up each input times the weight on its wire,",
    thresholds
      ? "and the unit is high when Σ is above the threshold."
      : "plus the bias, and the unit is high when Σ is above 0.",
    view.units().some((signal) => circuit.unit(signal).tieHigh) &&
      "Where an equation has ≥ or <, being equal is enough.",
    "High signals are orange and thick, and negative weights have hollow arrows.",
    view.nodes("box").length > 0
      ? "Click an input to change it, or a part to open it."
      : "Click an input or a unit to change it.",
  );
}

function whyPaused({ mistakes }) {
  const [mistake] = mistakes.values();
  if (!mistake) return "";
  const content = mistake.text.trim() ? `holds ${quoted(mistake.text)}` : "is empty";
  return `There are no results while the box for ${mistake.label} ${content}. Mend it, or press Reset.`;
}
