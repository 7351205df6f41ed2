// Running a clocked circuit. Only the inputs of past steps are kept, so an edit or another start
// replays them all.

const CLOCKED = data.state.length > 0;
const FIRST_STATE = FIRST_UNIT - data.next.length;
const MOST_REPLAYED = 1e6; // Steps times wires. Past this, the page would lag behind the typing.
const MOST_STEPS = Math.min(
  1000,
  Math.floor(MOST_REPLAYED / data.units.reduce((sum, unit) => sum + unit.sources.length, 1)),
);

class Timeline {
  rows = [];

  /** The result of `Circuit.run` at each step, up to the present one. */
  run(state) {
    const { circuit, given, past } = state;
    const start = given.slice(FIRST_STATE);
    const subject = [...state.edits().map(({ key, get }) => `${key}=${get()}`), ...start].join();
    const known = subject === this.subject ? this.rows : [];
    let kept = 0;
    while (kept < past.length && known[kept]?.inputs === past[kept]) kept++;
    const rows = known.slice(0, kept);
    for (const inputs of [...past.slice(kept), given]) {
      const held = rows.length ? data.next.map((signal) => rows.at(-1).values[signal]) : start;
      rows.push({ inputs, ...circuit.run([...inputs.slice(0, FIRST_STATE), ...held]) });
    }
    return Object.assign(this, { subject, rows }).rows;
  }
}

/** Each run of equal steps as its inputs and its length, such as `1_0*3 0_0*1`. */
function spellSteps(past) {
  const runs = [];
  for (const given of past) {
    const values = data.inputs.map(({ real, signals }) =>
      real ? given[signals[0]].saved() : packed(given, signals),
    );
    if (runs.at(-1)?.[0] === values.join("_")) runs.at(-1)[1]++;
    else runs.push([values.join("_"), 1]);
  }
  return runs.map((run) => run.join("*")).join(" ");
}

function readSteps(text, state) {
  const [past, now] = [[], state.given];
  for (const run of text.split(" ")) {
    const [, spelt, count] = /^(.*)\*([1-9]\d*)$/.exec(run) ?? [];
    const values = spelt ? spelt.split("_") : [];
    if (values.length !== data.inputs.length || !(past.length + Number(count) <= MOST_STEPS))
      throw new Mistake();
    data.inputs.forEach((port, place) => {
      const setting = state.input(port);
      setting.set(setting.read(values[place]));
    });
    past.push(...Array(Number(count)).fill(state.given));
  }
  state.given = now;
  return past;
}
