// The truth table, or the stretch of it that holds the current row. It is never wider than its
// place: its headings stand upright if they must, and failing that it lies on its side.

const TABLE_SHAPES = [
  { name: "", rows: 16n },
  { name: "upright", rows: 16n },
  { name: "sideways", rows: 4n },
];

class Table {
  shape = TABLE_SHAPES[0];

  /** `goTo` hears the number of a row that is chosen. */
  constructor(goTo) {
    this.goTo = goTo;
    const move = (rows) => goTo((((this.current + rows) % ROWS) + ROWS) % ROWS);
    onClick(byId("rows-before"), () => move(-this.shape.rows));
    onClick(byId("rows-after"), () => move(this.shape.rows));
    byId("rows").addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1n, ArrowDown: 1n }[event.key];
      if (step === undefined) return;
      event.preventDefault();
      move(step);
    });
    byId("truth").hidden = false;
  }

  /** `forms` are the integer forms of the circuit now and at first, or null to show no results. */
  show(state, forms) {
    this.current = rowNumber(state.given);
    for (this.shape of TABLE_SHAPES) {
      this.draw(state, forms);
      if (byId("table").offsetWidth <= byId("rows").clientWidth + 1) break;
    }
    const paged = ROWS > this.shape.rows;
    byId("table-pages").hidden = !paged;
    byId("table-note").textContent = sentences(
      paged && `${this.shape.rows} of ${allRows()} rows, around the current input.`,
      state.circuit.reals.size > 0 && "Real inputs are held at the values typed.",
      byId("table").querySelector(".edited") &&
        "Underlined values differ from the original circuit.",
    );
  }

  draw({ circuit, given }, forms) {
    const { inputs, outputs } = data.columns;
    const { name, rows } = this.shape;
    const cells = (tag, content) =>
      [...inputs, ...outputs].map((column, place) => {
        const cell = make(tag, {}, content(column, place >= inputs.length));
        cell.classList.toggle("output", place >= inputs.length);
        cell.classList.toggle("first-output", place === inputs.length);
        return cell;
      });
    const line = (number) => {
      const row = withRow(given, number);
      const [now, before] = forms?.map((form) => form.set(row).run()) ?? [];
      const values = now && Array.from(now, (bit) => (bit ? ONE : ZERO));
      const found = cells("td", (column, isOutput) => {
        if (!forms && (isOutput || column.real)) return "?";
        if (column.real) return given[column.signals[0]].short();
        return circuit.portValue(isOutput ? values : row, column);
      });
      outputs.forEach(({ signals }, place) => {
        const changed = forms && signals.some((signal) => now[signal] !== before[signal]);
        if (changed) found[inputs.length + place].classList.add("edited");
      });
      const current = Boolean(forms) && row.every((value, signal) => value === given[signal]);
      for (const cell of found) {
        if (current) filled(cell, { "aria-current": true }, []).classList.add("current");
        onClick(cell, () => this.goTo(number));
      }
      return found;
    };
    const first = (this.current / rows) * rows;
    const length = Number(ROWS - first < rows ? ROWS - first : rows);
    const lines = Array.from({ length }, (_, n) => line(first + BigInt(n)));
    const headings = cells("th", ({ label }) => make("span", {}, label));
    const group = (tag, lists) => make(tag, {}, ...lists.map((list) => make("tr", {}, ...list)));
    byId("table").className = name;
    byId("table").replaceChildren(
      ...(name === "sideways"
        ? [
            group(
              "tbody",
              headings.map((heading, n) => [heading, ...lines.map((list) => list[n])]),
            ),
          ]
        : [group("thead", [headings]), group("tbody", lines)]),
    );
  }
}
