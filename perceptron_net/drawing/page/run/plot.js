// The plot of one moment of a run. A moment has the models `before` and `after`, and perhaps a step.

const CLASS_COLOURS = [LINE_COLOURS[0], "var(--lit)", ...LINE_COLOURS.slice(1)];
// Each is drawn from its middle: −, +, ×, and then a triangle, a square and a diamond.
const MARKS = [
  "m-4,0h8",
  "m-4,0h8m-4,-4v8",
  "m-3,-3l6,6m0,-6l-6,6",
  "m0,-4l4,7h-8z",
  "m-3,-3h6v6h-6z",
  "m0,-4l4,4l-4,4l-4,-4z",
  "m0,-4v8",
];
const DIAMOND = "m0,-10l10,10l-10,10l-10,-10z";
const HALO_ROWS = 100; // More would hide the boundary.
const OUTLINE_SIDE = 1000;

const classStyle = (code) => `--colour: ${CLASS_COLOURS[code % CLASS_COLOURS.length]}`;
const classMark = (code, at) => `M${at}${MARKS[code % MARKS.length]}`;

function showPlot(run, moment) {
  const { plane, areas, lines, points } = (run.plot.points ? regionPlot : sumPlot)(
    run.plot,
    moment,
  );
  const marks = run.classes.map((_, code) => {
    const own = points.filter((_, row) => run.plot.codes[row] === code);
    const d = own.map((point) => classMark(code, plane.pixel(point))).join("");
    return makeShape("path", { class: "mark", style: classStyle(code), d });
  });
  // Without it, a − that lies on the boundary could not be seen.
  const outline = marks.map((mark) => mark.getAttribute("d")).join("");
  const halo = makeShape("path", { class: "halo", d: points.length <= HALO_ROWS ? outline : "" });
  const ring = moment.step ? plane.dot(moment.step.places[1], 9, { class: "ring" }) : "";
  const diamonds = (moment.after.witness ?? []).map((point) => `M${plane.pixel(point)}${DIAMOND}`);
  const witness = makeShape("path", { class: "witness", d: diamonds.join("") });
  plane.draw(areas, [...lines, halo, ...marks, ring, witness]);
  byId("plot-note").textContent = plotNote(run.plot, moment);
}

function regionPlot({ axes, points }, { before, after }) {
  const plane = new FittedPlane(byId("plane"), axes);
  const scaled = (line) =>
    line.map((point) =>
      axes.map(({ low, high }, n) => low + ((high - low) * point[n]) / OUTLINE_SIDE),
    );
  const border = (lines, kind) => plane.lines(lines.map(scaled), { class: `boundary ${kind}` });
  // Two classes may both have a border. The white covers the first's dashes, which would fill the gaps.
  const dashed = (line) => [border([line], "backing"), border([line], "before")];
  return {
    plane,
    points,
    areas: after.regions.map((rings, code) =>
      plane.area(rings.map(scaled), { class: "region", style: classStyle(code) }),
    ),
    lines: [
      ...(before === after ? [] : before.borders.flatMap(dashed)),
      border(after.borders, "after"),
    ],
  };
}

function sumPlot({ axes, across }, { before, after, step }) {
  const heights = [
    ...before.heights,
    ...after.heights,
    ...(step?.places ?? after.witness ?? []).map(([, height]) => height),
  ];
  // A power of 2, so that the scale seldom changes between steps.
  const reach = 2 ** Math.ceil(Math.log2(1.05 * Math.max(...heights.map(Math.abs)) || 1));
  const plane = new FittedPlane(byId("plane"), [axes[0], { ...axes[1], low: -reach, high: reach }]);
  const shifts = across.map((x, row) => [
    [x, before.heights[row]],
    [x, after.heights[row]],
  ]);
  return {
    plane,
    points: shifts.map(([, point]) => point),
    areas: [],
    lines: [
      plane.lines(shifts, { class: "shift" }),
      plane.lines(
        [
          [
            [axes[0].low, 0],
            [axes[0].high, 0],
          ],
        ],
        { class: "boundary" },
      ),
    ],
  };
}

function showLegend({ classes, plot }) {
  const [across, up] = plot.axes.map(({ name }) => name);
  byId("across").replaceChildren(...wrappable(`${across}\u00a0→`));
  byId("up").replaceChildren(...wrappable(up && `↑\u00a0${up}`));
  const key = (code) =>
    makeShape(
      "svg",
      { viewBox: "0 0 12 12", "aria-hidden": true },
      makeShape("path", { d: classMark(code, [6, 6]) }),
    );
  // Beside a bare number, a mark would read as its sign.
  const words = (name) => wrappable(/^−?\d/.test(name) ? ` class ${name}` : ` ${name}`);
  byId("classes").replaceChildren(
    ...classes.map((name, code) => make("li", { style: classStyle(code) }, key(code), ...words(name))),
  );
}

function plotNote(plot, { after, step }) {
  return sentences(
    !plot.points && "With this many inputs, the boundary is the line at 0.",
    after.witness?.length && "Diamonds mark the rows of the witness.",
    step && "The ring marks the row that is visited.",
    step &&
      (plot.points
        ? "The solid line is the boundary after the step, and the dashed line the one before it."
        : "A grey line shows how the step moved each row."),
    after.borders?.length === 0 && "Now there is no boundary in view.",
    plot.codes.length < plot.rows &&
      `${counted(plot.codes.length)} of ${counted(plot.rows)} rows are drawn.`,
  );
}
