// Stepping and playing. A run's moments are its start, each of its steps, and its result.

let [run, moments, position, timer] = [null, [], 0, null];

function momentsOf({ steps, models, result }) {
  const still = (model, more) => ({ before: model, after: model, ...more });
  return [
    ...(steps.length > 0 ? [still(models[0])] : []),
    ...steps.map((step) => ({ step, before: models[step.before], after: models[step.after] })),
    still(models[result], { isResult: true }),
  ];
}

function goTo(wanted) {
  position = Math.min(Math.max(wanted, 0), moments.length - 1);
  const moment = moments[position];
  for (const show of [showPlot, showStory, showWeights]) show(run, moment);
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
  while (byId("only-updates").checked && moments[next]?.step?.updated === false) next += direction;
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
  byId("omitted").textContent = run.omitted;
  showLegend(run);
  moveTo(0);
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
  if (direction && !altKey && !metaKey && !target.matches("#run, #position, #scroller"))
    moveTo(neighbour(direction));
});
byId("run").replaceChildren(...data.runs.map(({ name }) => make("option", {}, name)));
byId("run").hidden = data.runs.length === 1;
byId("run").addEventListener("change", chooseRun);
chooseRun();
