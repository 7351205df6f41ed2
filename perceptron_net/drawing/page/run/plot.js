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
  const ring = moment.step ? plane.dot(moment.step.places[1], 9, { class: "ring" }) : "";
  plane.draw(areas, [...lines, ...marks, ring]);
  byId("plot-note").textContent = plotNote(run.plot, moment);
}

function regionPlot({ axes, points }, { before, after }) {
  const plane = new Plane(byId("plane"), axes);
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
    ...(step?.places.map(([, height]) => height) ?? []),
  ];
  const reach = roundStep(1.05 * Math.max(...heights.map(Math.abs)) || 1);
  const plane = new Plane(byId("plane"), [axes[0], { ...axes[1], low: -reach, high: reach }]);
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

function showLegend({ classes }) {
  const key = (code) =>
    makeShape(
      "svg",
      { viewBox: "0 0 12 12", "aria-hidden": true },
      makeShape("path", { d: classMark(code, [6, 6]) }),
    );
  byId("classes").replaceChildren(
    ...classes.map((name, code) => make("li", { style: classStyle(code) }, key(code), ` ${name}`)),
  );
}

function plotNote(plot, { after }) {
  return sentences(
    "The ring marks the row that is visited.",
    plot.points
      ? "The solid line is the boundary after the step, and the dashed line the one before it."
      : "With this many inputs, the boundary is the line at 0. A grey line shows how the step moved each row.",
    after.borders?.length === 0 && "Now there is no boundary in view.",
    plot.codes.length < plot.rows &&
      `${counted(plot.codes.length)} of ${counted(plot.rows)} rows are drawn.`,
  );
}
