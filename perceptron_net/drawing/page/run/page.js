// Stepping and playing. A run's moments are its start, each of its steps, and its result.

const LEAST_PLOT = 150; // In pixels. Where that leaves a step too little room, the step scrolls.
const PAGE_EDGE = 12;
const [PLOT_SHAPE, STRIP_SHAPE] = [0.9, 0.35]; // Height over width: the second for one input.

let [run, moments, position, timer] = [null, [], 0, null];

function momentsOf({ steps, models, result }) {
  const still = (model, more) => ({ before: model, after: model, ...more });
  return [
    ...(steps.length > 0 ? [still(models[0])] : []),
    ...steps.map((step) => ({ step, before: models[step.before], after: models[step.after] })),
    still(result, { isResult: true }),
  ];
}

function goTo(wanted) {
  position = Math.min(Math.max(wanted, 0), moments.length - 1);
  const moment = moments[position];
  for (const show of [showStory, showWeights, showPlot]) show(run, moment);
  writeAddress(addressOf(byId("run").selectedIndex, moment));
  byId("lost").hidden = true;
  byId("position").value = position;
  byId("position").setAttribute("aria-valuetext", byId("story").firstChild.textContent);
  // A button that was really disabled would drop the keyboard's focus.
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", position === 0);
  for (const id of ["forward", "last"])
    byId(id).setAttribute("aria-disabled", Boolean(moment.isResult));
  if (moment.isResult) setPlaying(false);
}

/** The next position in a direction, past any steps that the user chose to skip. */
function neighbour(direction) {
  let next = position + direction;
  while (byId("only-updates").checked && moments[next]?.step?.update === null) next += direction;
  return next;
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(() => goTo(neighbour(1)), moments.length <= 40 ? 900 : 300) : null;
  byId("play").textContent = playing ? "Pause" : "Play";
  byId("story").setAttribute("aria-live", playing ? "off" : "polite");
}

function moveTo(wanted) {
  setPlaying(false);
  goTo(wanted);
}

function chooseRun() {
  run = data.runs[byId("run").selectedIndex];
  moments = momentsOf(run);
  byId("position").max = moments.length - 1;
  // Weights that were solved for have no steps.
  for (const control of byId("controls").querySelectorAll("button, #position, label"))
    control.hidden = moments.length === 1;
  byId("omitted").textContent = run.omitted;
  byId("rule-title").textContent = run.title;
  byId("rule").replaceChildren(...run.rule.map((sentence) => paragraph(sentence)));
  showLegend(run);
  fitPlot();
}

/** Give the plot the height that the longest step leaves, so that both are seen and neither jumps. */
function fitPlot() {
  const box = (id) => byId(id).getBoundingClientRect();
  const length = ({ step }) => (step ? `${step.changes}${step.sums}${step.judgement}`.length : 0);
  const longest = moments.reduce((a, b) => (length(b) > length(a) ? b : a));
  const heights = [longest, moments.at(-1)].map((moment) => {
    for (const show of [showStory, showWeights]) show(run, moment);
    return box("weights").bottom - box("step").top + PAGE_EDGE;
  });
  const beneath = box("step").left < box("view").right ? Math.max(...heights) : 0;
  const around = document.querySelector("main").offsetTop + box("view").height - box("plane").height;
  const shape = run.plot.axes[1].name ? PLOT_SHAPE : STRIP_SHAPE;
  const height = Math.min(innerHeight - around - beneath - PAGE_EDGE, shape * box("plane").width);
  byId("plane").style.height = `${Math.max(height, LEAST_PLOT)}px`;
}

function followAddress() {
  const { gate, isMeant } = readAddress();
  byId("run").selectedIndex = gate in data.runs ? gate : 0;
  chooseRun();
  const found = gate in data.runs ? moments.findIndex(isMeant) : -1;
  moveTo(found);
  byId("lost").hidden = found >= 0;
}

onClick(byId("first"), () => moveTo(0));
onClick(byId("back"), () => moveTo(neighbour(-1)));
onClick(byId("forward"), () => moveTo(neighbour(1)));
onClick(byId("last"), () => moveTo(Infinity));
onClick(byId("play"), () => {
  setPlaying(timer === null);
  if (timer !== null) goTo(moments[position].isResult ? 0 : neighbour(1));
});
byId("position").addEventListener("input", ({ target }) => moveTo(Number(target.value)));
addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (direction && !altKey && !metaKey && !target.matches("#run, #position"))
    moveTo(neighbour(direction));
});
byId("run").replaceChildren(...data.runs.map(({ name }) => make("option", {}, name)));
byId("title").replaceChildren(...wrappable(byId("title").textContent));
byId("run").hidden = data.runs.length === 1;
byId("run").addEventListener("change", () => {
  chooseRun();
  moveTo(0);
});
addEventListener("hashchange", followAddress);
// A phone's height changes as its address bar slides away, and the plot should not follow that.
let fittedWidth = innerWidth;
addEventListener("resize", () => {
  if (fittedWidth === innerWidth) return;
  fittedWidth = innerWidth;
  fitPlot();
  goTo(position);
});
followAddress();
