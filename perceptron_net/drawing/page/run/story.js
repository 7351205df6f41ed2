// One moment of a run in words and numbers, all of which Python wrote.

const MOST_TERMS = 8; // A longer sum is not written out.

function showStory(run, { step, before, isResult }) {
  const line = (text, attributes = {}) => make("p", attributes, text);
  const heading = (text) => line(make("b", {}, text));
  if (!step) {
    const [title, text] = isResult
      ? ["Result", run.ending]
      : ["Start", "The weights before the first row. Press Next or Play."];
    return byId("story").replaceChildren(heading(title), line(text));
  }
  const inputs = run.features.slice(0, MOST_TERMS).map((name, n) => `${name} = ${step.inputs[n]}`);
  byId("story").replaceChildren(
    heading(`Epoch ${counted(step.epoch)}, row ${counted(step.row)}`),
    line([...inputs, ...(run.features.length > MOST_TERMS ? ["…"] : [])].join(", ")),
    ...step.sums.map((sum, n) =>
      line(`Sum${forClass(run, n)}: ${arithmetic(run, step, before.numbers[n])}${sum}`, {
        class: "sum",
      }),
    ),
    line(`It predicts ${step.prediction}, and the target is ${step.target}. ${verdict(step)}`, {
      class: step.right ? "" : "wrong",
    }),
    ...(step.rowChanges ?? []).map(
      (change, n) =>
        change && line(`This row's coefficient${forClass(run, n)} changes by ${change}.`),
    ),
  );
}

/** Two classes share one sum, and more have one each. */
function forClass({ models, classes }, number) {
  return models[0].numbers.length > 1 ? ` for ${classes[number]}` : "";
}

function arithmetic({ linear }, { inputs }, numbers) {
  if (!linear || inputs.length > MOST_TERMS) return "";
  const bracketed = (number) => (/[−/≈]/.test(number) ? `(${number})` : number);
  const products = inputs.map((input, n) => `${bracketed(numbers[n])} · ${bracketed(input)}`);
  return `${[...products, bracketed(numbers.at(-1))].join(" + ")} = `;
}

function verdict({ right, updated, changes }) {
  if (updated) return right ? "The rule updates all the same." : "The rule updates.";
  return changes?.flat().some(Boolean)
    ? "The penalty alone changes the weights."
    : "Nothing changes.";
}

/** A line for each weight and bias. Under argmax, an update shows only the classes that it moves. */
function showWeights(run, { step, before, after }) {
  const names = [...(run.linear ? run.features.map((name) => `w(${name})`) : []), "bias"];
  const moved = (sum) => step?.changes?.[sum].some(Boolean);
  const all = [...after.numbers.keys()];
  const lines = (all.some(moved) ? all.filter(moved) : all).flatMap((sum) =>
    names.map((name, n) => {
      const change = step?.changes?.[sum][n] ?? "";
      const cells = [...(step ? [before.numbers[sum][n], change] : []), after.numbers[sum][n]];
      const title = make("th", { scope: "row" }, name + forClass(run, sum));
      return make(
        "tr",
        { class: change ? "changed" : "" },
        title,
        ...cells.map((cell) => make("td", {}, cell)),
      );
    }),
  );
  const titles = (step ? ["before", "change", "after"] : ["value"]).map((title) =>
    make("th", {}, title),
  );
  byId("weights").replaceChildren(
    make("thead", {}, make("tr", {}, make("th"), ...titles)),
    make("tbody", {}, ...lines),
  );
}
