// One moment of a run in words and numbers, all of which Python wrote.

/** Text that can wrap between the words of a name, such as petal_length or petalLength. */
function wrappable(text) {
  const pieces = text.split(/(?<=\p{L}[_.])(?=\p{L})|(?<=\p{Ll})(?=\p{Lu})/u);
  return pieces.flatMap((piece, n) => (n ? [make("wbr"), piece] : [piece]));
}

/** A formula or an option in it stays on one line, if it can. */
function paragraph(text, attributes = {}) {
  const pieces = text.split(/((?:K\(x, )?\S+(?: [←=+−] \S+)+|--\S+)/);
  const kept = (piece) => [make("span", { class: "term" }, piece)];
  return make("p", attributes, ...pieces.flatMap((piece, n) => (n % 2 ? kept : wrappable)(piece)));
}

/** A name and its equation, which wraps between terms where it can. */
function equation([name, text], attributes = {}) {
  const terms = text.split(/ (?=[+−=≈] )/).map((term) => make("span", { class: "term" }, term));
  if (terms.length > 1) terms.at(-1).replaceChildren(make("b", {}, terms.at(-1).textContent));
  return make("li", attributes, ...wrappable(name), ...terms.flatMap((term) => [" ", term]));
}

function equations(items, attributes = {}) {
  return make("ul", { class: "equations", ...attributes }, ...items);
}

function listOf(pairs, id) {
  const items = pairs.map((pair) => equation(pair));
  return equations(items, { id });
}

function showStory(run, { step, isResult }) {
  const heading = (text) => make("p", {}, make("b", {}, text));
  const [story, more] = [byId("story"), byId("more")];
  if (isResult) {
    const { status, lines, verdict } = run.ending;
    story.replaceChildren(heading(`Result: ${status}`), paragraph(lines.join(" ")));
    more.replaceChildren(...verdict.map((part) => (Array.isArray(part) ? table : paragraph)(part)));
    for (const shown of more.querySelectorAll("table"))
      shown.classList.toggle("stacked", shown.offsetWidth > more.offsetWidth);
    return;
  }
  if (!step) {
    story.replaceChildren(heading("Start (update 0)"), paragraph("Press Next or Play."));
    return more.replaceChildren();
  }
  const named = run.inputs.map((name, n) => [name, step.inputs[n]]);
  const inputs = listOf(named, "inputs");
  const sumName = (n) => (step.sums.length > 1 ? `Sum for ${run.classes[n]}` : "Sum");
  const row = step.row ? `row ${counted(step.row)}` : "an unlisted row";
  story.replaceChildren(
    heading(`Epoch ${counted(step.epoch)}, ${row}: ${deed(step)}`),
    run.wide ? "" : inputs,
    equations(step.sums.map((text, n) => equation([sumName(n), text], { class: "sum" }))),
    paragraph(step.judgement, { class: step.right ? "" : "wrong" }),
    step.formula &&
      equations([make("li", {}, step.formula), ...step.factors.map((pair) => equation(pair))], {
        id: "factors",
      }),
  );
  more.replaceChildren(
    ...(step.kernels.length
      ? [make("h3", {}, "Each term of a sum is α·y·K, with"), listOf(step.kernels, "kernels")]
      : []),
    ...(run.wide ? [make("h3", {}, "The row's inputs"), inputs] : []),
  );
}

function deed({ update, updated, changes }) {
  if (update) return `update ${counted(update)}`;
  if (updated) return "added to the batch";
  return changes.length ? "only the penalty" : "no update";
}

function table([head, ...rows]) {
  const title = (n) => make("span", { class: "head" }, ...wrappable(`${head[n]} `));
  const cell = (text, n) => make("td", {}, ...(text && [title(n), ...wrappable(text)]));
  return make(
    "table",
    {},
    make("thead", {}, make("tr", {}, ...head.map((text) => make("th", { scope: "col" }, text)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...row.map(cell)))),
  );
}

/** For each gate, what the step changes with its working, and then the rest. */
function showWeights(run, { step, after }) {
  const lists = after.numbers.map((numbers, gate) => {
    const changes = (step?.changes ?? []).filter(([own]) => own === gate);
    const places = new Set(changes.map(([, place]) => place));
    const title = make("li", {}, make("b", {}, ...wrappable(`${run.classes[gate]}:`)));
    return equations([
      after.numbers.length > 1 ? title : "",
      ...changes.map(([, , ...pair]) => equation(pair, { class: "changed" })),
      ...run.names.flatMap((name, n) => (places.has(n) ? [] : [equation([name, numbers[n]])])),
    ]);
  });
  byId("weights").replaceChildren(...lists);
}
