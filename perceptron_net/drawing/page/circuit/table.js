// The truth table, or for a wide circuit the stretch of it that holds the current row.

const TABLE_ROWS = 64n;

/** The numbers of the rows that the table shows. */
function shownRows({ circuit, given }) {
  const first = (packed(given, circuit.counter) / TABLE_ROWS) * TABLE_ROWS;
  const length = Number(circuit.rows < TABLE_ROWS ? circuit.rows : TABLE_ROWS);
  return Array.from({ length }, (_, n) => first + BigInt(n));
}

function allRows({ counter, rows }) {
  return counter.length > 32 ? `2^${counter.length}` : counted(rows);
}

/** `forms` are the integer forms of the circuit now and at first, or null to show no results. */
function showTable(state, forms, goTo) {
  const { circuit, given } = state;
  const current = packed(given, circuit.counter);
  const cell = (tag, place, content) =>
    make(tag, { class: place < 0 ? "" : place ? "output" : "output first-output" }, content);
  const line = (tag, attributes, inputs, outputs) =>
    make(
      "tr",
      attributes,
      ...circuit.inputs.map((port) => cell(tag, -1, inputs(port))),
      ...circuit.outputs.map((port, place) => cell(tag, place, outputs(port))),
    );
  const lines = shownRows(state).map((number) => {
    const row = withBits(given, circuit.counter, number);
    const [now, before] = forms?.map((form) => form.set(circuit.counter, number).run()) ?? [];
    const values = now && Array.from(now, (bit) => (bit ? ONE : ZERO));
    const element = line(
      "td",
      { "aria-current": Boolean(forms) && number === current },
      (port) =>
        port.real ? (forms ? given[port.signals[0]].short() : "?") : circuit.portValue(row, port),
      (port) => (forms ? circuit.portValue(values, port) : "?"),
    );
    circuit.outputs.forEach(({ signals }, place) => {
      const changed = forms && signals.some((signal) => now[signal] !== before[signal]);
      if (changed) element.cells[circuit.inputs.length + place].classList.add("edited");
    });
    return onClick(element, () => goTo(number));
  });
  const title = (port) => make("span", {}, port.label);
  const heading = line("th", {}, title, title);
  byId("table").replaceChildren(make("thead", {}, heading), make("tbody", {}, ...lines));
  byId("table-note").textContent = sentences(
    circuit.rows > TABLE_ROWS &&
      `${TABLE_ROWS} of ${allRows(circuit)} rows, around the current input.`,
    circuit.reals.size > 0 && "Real inputs are held at the values typed.",
    byId("table").querySelector(".edited") && "Underlined values differ from the original circuit.",
  );
  fitTable();

  const [scroller, { offsetTop, offsetHeight }] = [
    byId("scroller"),
    lines[Number(current % TABLE_ROWS)],
  ];
  const lowest = offsetTop + offsetHeight - scroller.clientHeight;
  scroller.scrollTop = Math.min(
    Math.max(scroller.scrollTop, lowest),
    offsetTop - heading.offsetHeight,
  );
}

const PAPER_WIDTH = 620; // Pixels, within the margins of A4 or Letter.

/** Keep the outputs in view: stand the headings upright, and then pin the outputs at the right. */
function fitTable() {
  const [table, scroller] = [byId("table"), byId("scroller")];
  const tooWide = () => table.offsetWidth > scroller.clientWidth + 1;
  table.className = "";
  if (tooWide()) table.classList.add("upright");
  table.style.setProperty(
    "--print-zoom",
    tooWide() ? Math.min(PAPER_WIDTH / table.offsetWidth, 1) : 1,
  );
  if (!tooWide()) return;
  const outputs = [...table.querySelectorAll("th.output")];
  const beyond = outputs.map((cell) => table.offsetWidth - cell.offsetLeft - cell.offsetWidth);
  if (beyond[0] + outputs[0].offsetWidth > 0.8 * scroller.clientWidth) {
    scroller.scrollLeft ||= outputs[0].offsetLeft - 0.2 * scroller.clientWidth; // Too many to pin.
    return;
  }
  table.classList.add("pinned");
  table
    .querySelectorAll(".output")
    .forEach((cell, n) => (cell.style.right = `${beyond[n % beyond.length]}px`));
}
