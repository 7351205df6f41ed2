// A plane in the screen's own pixels, so that its text is never scaled, with room for its ticks.

const TICK_GAP = 5;
const TICK_HEIGHT = 16;
const MOST_TICKS = 6;

class FittedPlane extends Plane {
  /** The axes' names are left to the page, where they can wrap. An axis may be `whole`. */
  constructor(svg, axes) {
    super(svg, axes);
    svg.removeAttribute("viewBox");
    const { width, height } = svg.getBoundingClientRect();
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`); // It then shrinks to fit paper.
    const widest = (ticks) => Math.max(0, ...ticks.map(([, words]) => this.textWidth(words)));
    const box = (this.box = { top: TICK_HEIGHT / 2, height: height - 1.5 * TICK_HEIGHT - TICK_GAP });
    this.up = roundTicks(axes[1], Math.min(MOST_TICKS, box.height / (2 * TICK_HEIGHT)));
    for (let most = MOST_TICKS; most >= 1; most--) {
      this.across = roundTicks(axes[0], most);
      const room = widest(this.across);
      // Small numbers all get the same room, so that the plot holds still from step to step.
      box.left = Math.max(Math.max(widest(this.up), 2 * TICK_HEIGHT) + 2 * TICK_GAP, room / 2 + 1);
      box.width = width - box.left - Math.max(room / 2 + 1, 2 * TICK_GAP);
      if (box.width / most > room + 2 * TICK_GAP) break;
    }
  }

  textWidth(words) {
    const text = this.svg.appendChild(makeShape("text", {}, words));
    const width = text.getComputedTextLength();
    text.remove();
    return width;
  }

  pixel(point) {
    const [across, up] = this.axes.map(({ low, high }, axis) => (point[axis] - low) / (high - low));
    return [this.box.left + this.box.width * across, this.box.top + this.box.height * (1 - up)];
  }

  draw(areas, marks) {
    const { left, top, width, height } = this.box;
    const grid = (d) => makeShape("path", { class: "grid", d });
    this.svg.replaceChildren(
      ...areas,
      ...this.across.flatMap(([place, words]) => {
        const [[x], y] = [this.pixel([place, 0]), top + height + TICK_GAP + TICK_HEIGHT / 2];
        return [grid(`M${x},${top}v${height}`), makeShape("text", { x, y }, words)];
      }),
      ...this.up.flatMap(([place, words]) => {
        const at = { x: left - TICK_GAP, y: this.pixel([0, place])[1], style: "text-anchor: end" };
        return [grid(`M${left},${at.y}h${width}`), makeShape("text", at, words)];
      }),
      makeShape("rect", { class: "border", x: left, y: top, width, height }),
      ...marks,
    );
  }
}

/** Round places at least 1/`most` of the axis apart, each with its shortest spelling. */
function roundTicks({ low, high, whole, name }, most) {
  if (!name) return [];
  const step = Math.max(roundStep((high - low) / most), whole ? 1 : 0);
  const first = Math.ceil(low / step);
  const places = Array.from({ length: MOST_TICKS + 1 }, (_, n) => (first + n) * step);
  const shown = places.filter((place) => place <= high).map((n) => Number(n.toPrecision(14)));
  const length = (spell) => Math.max(...shown.map((number) => spell(number).length));
  const power = (number) => (number ? number.toExponential().replace("+", "") : "0");
  const spell = length(String) > Math.max(length(power), 6) ? power : String;
  return shown.map((number) => [number, spell(number).replaceAll("-", "−")]);
}
