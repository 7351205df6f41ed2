// What is being looked at: the whole circuit, or one use of a part within it.

class View {
  /** `signals[s]` is what the signal `s` of this view's drawing is in the whole circuit. */
  constructor(outer, box, signals) {
    Object.assign(this, { outer, box, signals });
    this.drawing = data.drawings[box.drawing]; // A part that was too large to lay out has none.
  }

  static whole() {
    return new View(null, { label: byId("title").textContent, drawing: 0 }, [...data.names.keys()]);
  }

  boxes() {
    return this.drawing?.boxes ?? [];
  }

  boxNamed(name) {
    return this.boxes().find((box) => box.name === name);
  }

  /** The parts that are drawn as one box with this one, such as low[0] to low[3]. */
  copiesOf(box) {
    const nodes = this.drawing.pictures.flatMap((picture) => picture.nodes);
    const family = nodes.find(({ boxes }) => boxes.length > 1 && boxes.includes(box.name));
    return family?.boxes.map((name) => this.boxNamed(name)) ?? [];
  }

  /** The signal whose value a node or wire shows. Under `update`, that is the one held. */
  shown(own) {
    return this.signals[this.drawing.held[own] ?? own];
  }

  /** The names of the open parts, outermost first. */
  names() {
    return this.path()
      .slice(1)
      .map(({ box }) => box.name);
  }

  opened(box) {
    return new View(
      this,
      box,
      box.signals.map((signal) => this.signals[signal]),
    );
  }

  /** The views from the whole circuit down to this one. */
  path() {
    return [...(this.outer?.path() ?? []), this];
  }

  /** A signal's name. Within a part, that is the name which the drawing gives it. */
  label(signal) {
    this.inputs ??= new Map(this.drawing?.inputs.map(([own, label]) => [this.signals[own], label]));
    const prefix = this.names()
      .map((name) => `${name}.`)
      .join("");
    const whole = data.labels[signal];
    return (
      this.inputs.get(signal) ?? (whole.startsWith(prefix) ? whole.slice(prefix.length) : whole)
    );
  }

  /** The units that have equations: those drawn, or all of a part that has no drawing. */
  units() {
    if (!this.drawing) return this.signals.slice(this.box.firstUnit);
    return this.drawing.units.map((own) => this.signals[own]);
  }
}
