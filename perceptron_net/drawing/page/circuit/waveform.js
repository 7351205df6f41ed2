// A clocked circuit's inputs, state and outputs against time, for as many steps as fit.

const LANE = { pitch: 24, height: 15, letter: 7.3, gap: 8, narrowest: 22 };
const NAMES_SHARE = 0.35; // Of the width, at most.

class Waveform {
  earlier = 0; // How many of the latest steps are out of view.

  constructor() {
    const shown = new Set(data.outputs.map(({ signals }) => signals.join()));
    this.lanes = [
      ...data.inputs.map((port) => ({ port, kind: "input" })),
      ...data.state
        .filter(({ signals }) => !shown.has(signals.join()))
        .map((port) => ({ port, kind: "state" })),
      ...data.outputs.map((port) => ({ port, kind: "output" })),
    ];
    const turn = (way) => {
      this.earlier = Math.max(this.earlier + way * this.fitting, 0);
      this.draw();
    };
    onClick(byId("steps-before"), () => turn(1));
    onClick(byId("steps-after"), () => turn(-1));
    byId("time").hidden = byId("clock").hidden = false;
    byId("time-note").textContent = sentences(
      "Set the inputs, then press Step. An edit, or another start, replays every step.",
      data.unknownStarts.length > 0 &&
        `The file leaves the start of ${data.unknownStarts.join(", ")} unknown. It is low unless set.`,
    );
  }

  /** `rows` has the result of each step so far, and is empty while a box cannot be read. */
  show(circuit, rows) {
    if (rows.length !== this.rows?.length) this.earlier = 0;
    Object.assign(this, { circuit, rows });
    const full = rows.length > MOST_STEPS ? ", the last that the page keeps" : "";
    byId("now").textContent = rows.length ? `Step ${counted(rows.length - 1)}${full}` : "";
    this.draw();
  }

  draw() {
    const { circuit, rows, lanes } = this;
    const svg = byId("waveform");
    const { width } = svg.getBoundingClientRect();
    const longest = (texts) => texts.reduce((most, text) => Math.max(most, text.length), 0);
    const letters = Math.min(
      longest(["step", ...lanes.map(({ port }) => port.label)]),
      Math.floor((NAMES_SHARE * width) / LANE.letter),
    );
    const left = letters * LANE.letter + LANE.gap;
    const values = lanes.map(({ port }) =>
      rows.map((row) => circuit.portValue(row.values, port).short()),
    );
    const written = lanes.flatMap(({ port }, n) => (isBit(port) ? [] : values[n]));
    const pitch = Math.max(
      LANE.narrowest,
      longest([String(rows.length), ...written]) * LANE.letter + LANE.gap,
    );
    this.fitting = Math.max(Math.floor((width - left) / pitch), 1);
    this.earlier = Math.min(this.earlier, Math.max(rows.length - this.fitting, 0));
    const end = rows.length - this.earlier;
    const first = Math.max(end - this.fitting, 0);
    const steps = Array.from({ length: end - first }, (_, n) => first + n);
    const x = (step) => left + (step - first) * pitch;
    const text = (x, y, words, kind = "") => makeShape("text", { x, y, class: kind }, words);
    const height = LANE.pitch * (lanes.length + 1);

    const lane = ({ port, kind }, n) => {
      const y = LANE.pitch * (n + 1.5);
      const [top, bottom] = [y - LANE.height / 2, y + LANE.height / 2];
      const isHigh = (step) => isBit(port) && circuit.isHigh(rows[step].values, port.signals[0]);
      const stretch = (step) => {
        if (isBit(port))
          return `${step === first ? "M" : "L"}${x(step)},${isHigh(step) ? top : bottom}h${pitch}`;
        const changed = step === first || values[n][step] !== values[n][step - 1];
        return `M${x(step)},${top}h${pitch}M${x(step)},${bottom}h${pitch}${changed ? `M${x(step)},${top}V${bottom}` : ""}`;
      };
      const name =
        port.label.length > letters ? `${port.label.slice(0, letters - 1)}…` : port.label;
      const spoken = `${port.label}: ${steps.map((step) => values[n][step]).join(" ")}`;
      return makeShape(
        "g",
        { class: `lane ${kind}`, role: "img", "aria-label": spoken },
        text(left - LANE.gap / 2, y, name, "name"),
        ...steps
          .filter(isHigh)
          .map((step) =>
            rectangle([x(step + 0.5), y, pitch / 2, LANE.height / 2], { class: "high" }),
          ),
        makeShape("path", { d: steps.map(stretch).join("") }),
        ...(isBit(port) ? [] : steps.map((step) => text(x(step + 0.5), y, values[n][step]))),
      );
    };
    const now = rectangle([x(end - 0.5), height / 2, pitch / 2, height / 2], { class: "now" });
    svg.style.height = `${height}px`;
    svg.replaceChildren(
      this.earlier || !rows.length ? "" : now,
      text(left - LANE.gap / 2, LANE.pitch / 2, "step", "step name"),
      ...steps.map((step) => text(x(step + 0.5), LANE.pitch / 2, step, "step")),
      ...lanes.map(lane),
    );
    byId("steps-before").disabled = first === 0;
    byId("steps-after").disabled = this.earlier === 0;
  }
}

function isBit({ real, signals }) {
  return !real && signals.length === 1;
}
