// For a circuit of two inputs, the plane: what it gives where, the first layer's lines, and any
// rows of data. A bit's axis runs through 0 and 1 here, whatever its labels say.

const AXES = [2, 3];
const PLANE_ZOOM = 2;
const NARROWEST = 1e-9; // A range, as a share of its distance from 0. Floats can show no less.
const FURTHEST = 1e100;
const CLASS_MARKS = [LINE_COLOURS[0], "#c2570c", ...LINE_COLOURS.slice(1)];

/** A round number within about a hundredth of `range` from the place. */
function roundNumber(place, range) {
  const power = Math.floor(Math.log10(range / 100));
  return Exact.parse(`${Math.round(place / 10 ** power)}e${power}`);
}

class Regions {
  /** `choose` hears of a click, as the two inputs' values. */
  constructor(original, choose) {
    this.isReal = AXES.map((signal) => original.reals.has(signal));
    this.ranges = this.home = this.isReal.map((real, axis) =>
      real ? data.plane.ranges[axis] : [-0.5, 1.5],
    );
    this.outputs = data.columns.outputs.flatMap((column) =>
      column.words
        ? column
        : column.bits.map((label, bit) => ({ label, signals: [column.signals[bit]] })),
    );
    byId("shaded").replaceChildren(...this.outputs.map(({ label }) => make("option", {}, label)));
    byId("shaded").hidden = this.outputs.length === 1;
    byId("shaded").addEventListener("change", () => this.draw());

    const movable = this.isReal.includes(true);
    byId("plane-zoom").hidden = !movable;
    byId("plane").classList.toggle("movable", movable);
    onClick(byId("wider"), () => this.zoom(PLANE_ZOOM));
    onClick(byId("closer"), () => this.zoom(1 / PLANE_ZOOM));
    onClick(byId("home"), () => this.move((_, axis) => this.home[axis]));
    allowMoving(byId("plane"), {
      movable: () => movable,
      pan: (right, down) => {
        const side = PLOT.side * byId("plane").getScreenCTM().a;
        const shares = [-right / side, down / side];
        this.move(([low, high], axis) =>
          [low, high].map((end) => end + (high - low) * shares[axis]),
        );
      },
      zoom: (way) => this.zoom(ZOOM_STEP ** -way),
    });
    onClick(byId("plane"), (event) => {
      const values = this.plane.pointAt(event).map((place, axis) => this.valueAt(place, axis));
      this.point = values.map((value) => value.toFloat()); // So the plane does not follow it.
      choose(values);
    });
    byId("regions").hidden = false;
  }

  valueAt(place, axis) {
    const [low, high] = this.ranges[axis];
    return this.isReal[axis] ? roundNumber(place, high - low) : place > 0.5 ? ONE : ZERO;
  }

  /** Give each real axis another range. */
  move(changed) {
    this.ranges = this.ranges.map((range, axis) => {
      const [low, high] = this.isReal[axis] ? changed(range, axis) : range;
      const size = high - low;
      const usable =
        size > NARROWEST * Math.abs(high) && size > 1 / FURTHEST && size < 10 * FURTHEST;
      return usable ? [low, high] : range;
    });
    this.draw();
  }

  /** Zooming in brings the marker to the middle, and zooming out leaves it where it is. */
  zoom(factor) {
    this.move(([low, high], axis) => {
      const marker = this.point[axis];
      const anchor = factor < 1 ? (low + high) / 2 : marker;
      return [low, high].map((end) => marker + (end - anchor) * factor);
    });
  }

  /** The plane stays still while the lines move, but widens to hold a point that is typed. */
  show(state, row) {
    const before = this.point;
    Object.assign(this, { state, row });
    this.point = AXES.map((signal) =>
      Math.min(Math.max(state.given[signal].toFloat(), -FURTHEST), FURTHEST),
    );
    this.move(([low, high], axis) => {
      const place = this.point[axis];
      if (place === before?.[axis] || (low <= place && place <= high)) return [low, high];
      const beyond = place + 0.1 * (place - (low + high) / 2);
      return [Math.min(low, beyond), Math.max(high, beyond)];
    });
  }

  axis(number) {
    const [low, high] = this.ranges[number];
    const { words, label } =
      COUNTED.find(({ signals }) => signals.join() === `${AXES[number]}`) ?? {};
    const name = words ? label : data.labels[AXES[number]];
    if (this.isReal[number]) return { name, low, high };
    return { name, low, high, ticks: [...(words ?? [data.bipolar ? "−1" : "0", "1"]).entries()] };
  }

  draw() {
    const plane = (this.plane = new Plane(byId("plane"), [this.axis(0), this.axis(1)]));
    if (!this.row) return plane.draw([], []);
    const form = new IntegerForm(this.state.circuit);
    const output = this.outputs[byId("shaded").selectedIndex];
    const classes = classesOf(output);
    const lines = firstLines(form);
    const cells = cellsOf(form, plane.corners, Math.max(...output.signals));
    const areas = classes.map(({ fill }, code) => {
      const own = cells?.filter(({ bits }) => classIn(output.signals.map((s) => bits[s])) === code);
      const kind = classes.length === 2 && code === 1 ? "region high" : "region";
      return plane.area(own?.map(({ polygon }) => polygon) ?? [], {
        class: kind,
        style: `--colour: ${fill}`,
      });
    });
    const named = lines.length <= LINE_COLOURS.length && classes.length === 2;
    const style = (n) => ({ style: named ? `--colour: ${LINE_COLOURS[n]}` : "stroke-width: 0.5" });
    const inView = (point) =>
      this.ranges.every(([low, high], n) => low <= point[n] && point[n] <= high);
    const marker = this.point.map((place, n) =>
      Math.min(Math.max(place, this.ranges[n][0]), this.ranges[n][1]),
    );
    plane.draw(areas, [
      ...this.rowMarks(output, classes, inView),
      ...lines.map(({ line }, n) => plane.line(line, style(n))),
      ...this.cornerMarks(form, output),
      plane.dot(marker, 8, {
        class: "current",
        "stroke-dasharray": inView(this.point) ? "none" : 3,
      }),
    ]);
    byId("lines").replaceChildren(
      ...classes.map(({ word, fill, mark }) =>
        make("li", { class: "region", style: `--colour: ${fill}; --mark: ${mark}` }, word),
      ),
      ...(named ? lines : []).map(({ signal }, n) => make("li", style(n), data.labels[signal])),
    );
    const { rows, count } = data.plane;
    byId("plane-note").textContent = sentences(
      !cells && "There are too many regions to shade.",
      "A first-layer unit is high on the side of its line that has the tick.",
      count > 0 &&
        `The dots are ${count > rows.length ? `${counted(rows.length)} of ` : ""}the ${counted(count)} rows.`,
      this.isReal.includes(false) && "A bit has only its two marked values.",
      "Click to set the inputs, which the ring marks.",
      this.isReal.includes(true) && "Drag to move the plane.",
    );
  }

  /** Each row of data, in the colour of its label. */
  rowMarks(output, classes, inView) {
    const signals = data.outputs.flatMap((port) => port.signals);
    const places = output.signals.map((signal) => AXES.length + signals.indexOf(signal));
    return data.plane.rows.filter(inView).map((row) => {
      const labelled = row.length > AXES.length;
      const mark =
        (labelled && classes[classIn(places.map((place) => row[place]))]?.mark) || "gray";
      return this.plane.dot(row, 2.5, { class: "row", style: `--colour: ${mark}` });
    });
  }

  cornerMarks(form, { signals }) {
    if (this.isReal.includes(true) || data.plane.count > 0) return [];
    return [0n, 1n, 2n, 3n].map((number) => {
      const given = withBits([ZERO, ONE], AXES, number);
      const lit = signals.length === 1 && form.set(given).run()[signals[0]];
      const place = AXES.map((signal) => given[signal].toFloat());
      return this.plane.dot(place, 5, { class: lit ? "corner lit" : "corner" });
    });
  }
}

/** What an output can be: each value's word, the colour of its region, and that of its rows. */
function classesOf({ label, words }) {
  const all = words ?? [data.bipolar ? "−1" : "0", "1"].map((value) => `${label} = ${value}`);
  return all.map((word, code) => {
    const mark = CLASS_MARKS[code % CLASS_MARKS.length];
    const fill =
      all.length > 2
        ? `color-mix(in srgb, ${mark} 22%, white)`
        : ["white", "var(--lit-fill)"][code];
    return { word, fill, mark };
  });
}

/** The class that an output's bits stand for, or −1 for none. */
function classIn(bits) {
  return bits.length === 1 ? bits[0] : bits.indexOf(1);
}
