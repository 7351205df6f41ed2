// A square plot with axes. A point is [x, y], and a line [a, b, c] is where a·x + b·y + c = 0.

const LINE_COLOURS = [
  "#1d5fbf",
  "#1b7f4b",
  "#8e3bb0",
  "#b3261e",
  "#00798c",
  "#7a5c00",
  "#c2187a",
  "#1c2430",
];
const PLOT = { left: 58, top: 8, side: 250, width: 322, height: 300 };

const heightAt = ([a, b, c], [x, y]) => a * x + b * y + c;

/** The part of a convex polygon on the line's positive side, and where the line meets its edge. */
function cut(polygon, line) {
  const [kept, meetings] = [[], []];
  polygon.forEach((point, place) => {
    const next = polygon[(place + 1) % polygon.length];
    const [here, there] = [heightAt(line, point), heightAt(line, next)];
    if (here > 0) kept.push(point);
    if (here > 0 === there > 0) return;
    const meeting = point.map(
      (start, axis) => start + (next[axis] - start) * (here / (here - there)),
    );
    kept.push(meeting);
    meetings.push(meeting);
  });
  return { kept, meetings };
}

/** 1, 2 or 5 times a power of ten, and at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

class Plane {
  /** `axes` holds a `name`, a `low` and a `high` end, and perhaps `ticks` of [place, text]. */
  constructor(svg, axes) {
    Object.assign(this, { svg, axes });
    const [x, y] = axes;
    this.corners = [
      [x.low, y.low],
      [x.high, y.low],
      [x.high, y.high],
      [x.low, y.high],
    ];
    svg.setAttribute("viewBox", `0 0 ${PLOT.width} ${PLOT.height}`);
  }

  pixel(point) {
    const [across, up] = this.axes.map(({ low, high }, axis) => (point[axis] - low) / (high - low));
    return [PLOT.left + PLOT.side * across, PLOT.top + PLOT.side * (1 - up)];
  }

  /** The point under the pointer, or the nearest one in the plot. */
  pointAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      this.svg.getScreenCTM().inverse(),
    );
    const shares = [(x - PLOT.left) / PLOT.side, 1 - (y - PLOT.top) / PLOT.side];
    return this.axes.map(
      ({ low, high }, axis) => low + (high - low) * Math.min(Math.max(shares[axis], 0), 1),
    );
  }

  /** One path through each list of points. */
  lines(lists, attributes, ending = "") {
    const through = (points) => `M${points.map((point) => this.pixel(point)).join("L")}${ending}`;
    return makeShape("path", {
      d: lists
        .filter(({ length }) => length)
        .map(through)
        .join(""),
      ...attributes,
    });
  }

  area(polygons, attributes) {
    return this.lines(polygons, attributes, "Z");
  }

  /** The line, with a tick towards its positive side. */
  line(line, attributes) {
    const ends = cut(this.corners, line).meetings.map((point) => this.pixel(point));
    if (ends.length < 2) return "";
    const [across, up] = this.axes.map(({ low, high }, axis) => line[axis] * (high - low));
    const tick = [across, -up].map((part) => (8 * part) / Math.hypot(across, up));
    const middle = ends[0].map((start, axis) => (start + ends[1][axis]) / 2);
    return makeShape("path", {
      class: "boundary",
      d: `M${ends[0]}L${ends[1]}M${middle}l${tick}`,
      ...attributes,
    });
  }

  dot(point, r, attributes) {
    const [cx, cy] = this.pixel(point);
    return makeShape("circle", { cx, cy, r, ...attributes });
  }

  /** Replace the picture, with the axes between the areas and the marks. */
  draw(areas, marks) {
    const { left, top, side } = PLOT;
    const text = (x, y, words, more = {}) => makeShape("text", { x, y, ...more }, words);
    const grid = (d) => makeShape("path", { class: "grid", d });
    const [across, up] = this.axes.map((axis) => axis.ticks ?? evenTicks(axis));
    this.svg.replaceChildren(
      ...areas,
      ...across.flatMap(([place, words]) => {
        const [x] = this.pixel([place, 0]);
        return [grid(`M${x},${top}v${side}`), text(x, top + side + 13, words)];
      }),
      ...up.flatMap(([place, words]) => {
        const [, y] = this.pixel([0, place]);
        return [
          grid(`M${left},${y}h${side}`),
          text(left - 5, y, words, { style: "text-anchor: end" }),
        ];
      }),
      this.area([this.corners], { class: "border" }),
      text(left + side / 2, top + side + 32, this.axes[0].name),
      text(-top - side / 2, 8, this.axes[1].name, { transform: "rotate(-90)" }),
      makeShape("g", {}, ...marks),
    );
  }
}

function evenTicks({ low, high }) {
  const step = roundStep((high - low) / 6);
  const first = Math.ceil(low / step);
  const places = Array.from({ length: 7 }, (_, n) => (first + n) * step).filter(
    (place) => place <= high,
  );
  return places.map((place) => {
    const number = Number(place.toPrecision(12));
    const spellings = [String(number), number.toExponential().replace("+", "")];
    const shorter = spellings[0].length > 5 && spellings[1].length < spellings[0].length;
    return [place, spellings[Number(shorter)].replaceAll("-", "−")];
  });
}
