// For a circuit of two inputs, the plane: where an output is high, and the first layer's lines.
// A bit's axis runs through 0 and 1 here, whatever its labels say.

const INPUTS = [2, 3];

class Regions {
  /** `choose` hears of a click, as the two inputs' values. */
  constructor(original, choose) {
    this.isReal = INPUTS.map((signal) => original.reals.has(signal));
    this.home = landmarkRanges(firstLines(new IntegerForm(original)).map(({ line }) => line));
    this.zoom = 1;
    const outputs = original.outputs.flatMap(({ bits, signals }) =>
      bits.map((name, bit) => make("option", { value: signals[bit] }, name)),
    );
    byId("shaded").replaceChildren(...outputs);
    byId("shaded").hidden = outputs.length === 1;
    byId("shaded").addEventListener("change", () => this.show(...this.shown));
    byId("plane-zoom").hidden = !this.isReal.includes(true);
    for (const [id, factor] of [
      ["wider", 2],
      ["closer", 0.5],
    ]) {
      onClick(byId(id), () => {
        this.zoom = Math.min(Math.max(this.zoom * factor, 2 ** -8), 2 ** 30);
        this.show(...this.shown);
      });
    }
    onClick(byId("plane"), (event) =>
      choose(this.plane.pointAt(event).map((place, axis) => this.valueAt(place, axis))),
    );
    byId("regions").hidden = false;
  }

  /** The nearest bit, or a round number within about a pixel. */
  valueAt(place, axis) {
    if (!this.isReal[axis]) return place > 0.5 ? ONE : ZERO;
    const { low, high } = this.plane.axes[axis];
    const power = Math.floor(Math.log10((high - low) / 100));
    return Exact.parse(`${Math.round(place / 10 ** power)}e${power}`);
  }

  /** A real input's axis stays still while the lines move, but widens to hold the current point. */
  axis(number, place, bipolar) {
    const name = data.labels[INPUTS[number]];
    if (!this.isReal[number])
      return {
        name,
        low: -0.5,
        high: 1.5,
        ticks: [
          [0, bipolar ? "−1" : "0"],
          [1, "1"],
        ],
      };
    const [middle, reach] = [this.home[number].middle, this.home[number].reach * this.zoom];
    const beyond = (side) =>
      side * (place - middle) > 1.01 * reach
        ? place + 0.1 * (place - middle)
        : middle + side * reach;
    return { name, low: beyond(-1), high: beyond(1) };
  }

  show(state, row) {
    this.shown = [state, row];
    const { circuit, given } = state;
    const point = INPUTS.map((signal) =>
      Math.min(Math.max(given[signal].toFloat(), -1e100), 1e100),
    );
    const plane = new Plane(
      byId("plane"),
      point.map((place, n) => this.axis(n, place, circuit.bipolar)),
    );
    this.plane = plane;
    if (!row) return plane.draw([], []);

    const form = new IntegerForm(circuit);
    const output = byId("shaded").selectedOptions[0];
    const [lines, cells] = [firstLines(form), highCells(form, plane.corners, Number(output.value))];
    const named = lines.length <= LINE_COLOURS.length;
    const style = (n) => ({ style: named ? `--colour: ${LINE_COLOURS[n]}` : "stroke-width: 0.5" });
    const corners = this.isReal.includes(true)
      ? []
      : [0n, 1n, 2n, 3n].map((number) => {
          const lit = form.set(INPUTS, number).run()[output.value];
          return plane.dot([Number(number & 1n), Number(number >> 1n)], 5, {
            class: lit ? "corner lit" : "corner",
          });
        });
    plane.draw(
      [plane.area(cells ?? [], { class: "high" })],
      [
        ...lines.map(({ line }, n) => plane.line(line, style(n))),
        ...corners,
        plane.dot(point, 8, { class: "current" }),
      ],
    );
    byId("lines").replaceChildren(
      ...(named ? lines : []).map(({ signal }, n) => make("li", style(n), data.labels[signal])),
    );
    byId("plane-note").textContent = sentences(
      cells ? `Orange is where ${output.text} is high.` : "There are too many regions to shade.",
      "A first-layer unit is high on the side of its line that has the tick.",
      this.isReal.includes(false) &&
        "A bit has only its two marked values; the space between shows the lines.",
      "Click to set the inputs, which the ring marks.",
    );
  }
}

/** For each axis, the middle and half the length of a range that shows where the lines meet. */
function landmarkRanges(allLines) {
  const lines = allLines.slice(0, 50);
  const crossings = lines.flatMap(([a, b, c], n) =>
    lines
      .slice(0, n)
      .map(([d, e, f]) => [b * f - e * c, c * d - f * a].map((top) => top / (a * e - b * d))),
  );
  const usable = (points) =>
    points.filter((point) => point.every((place) => Math.abs(place) < 1e100));
  let points = usable(crossings);
  if (points.length < 3) {
    const intercepts = lines.flatMap(([a, b, c]) => [
      [-c / a, 0],
      [0, -c / b],
    ]);
    points = usable([...points, ...intercepts, [0, 0]]);
  }
  return [0, 1].map((axis) => {
    const places = points.map((point) => point[axis]).sort((a, b) => a - b);
    const spare = places.length > 20 ? Math.floor(places.length / 10) : 0; // Near-parallels meet far off.
    const [low, high] = [places[spare], places.at(-1 - spare)];
    const tiny = high - low <= 1e-9 * Math.abs(high);
    return { middle: (low + high) / 2, reach: tiny ? Math.abs(high) || 1 : high - low };
  });
}
