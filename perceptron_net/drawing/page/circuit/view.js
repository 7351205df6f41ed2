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

  nodes(kind) {
    return this.drawing?.nodes.filter((node) => node.kind === kind) ?? [];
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
    this.inputs ??= new Map(
      this.nodes("input").map((node) => [this.signals[node.signal], node.label]),
    );
    const prefix = this.path()
      .slice(1)
      .map(({ box }) => `${box.name}.`)
      .join("");
    const whole = data.labels[signal];
    return (
      this.inputs.get(signal) ?? (whole.startsWith(prefix) ? whole.slice(prefix.length) : whole)
    );
  }

  /** The units that have equations: those drawn, or all of a part that has no drawing. */
  units() {
    if (!this.drawing) return this.signals.slice(this.box.firstUnit);
    return this.nodes("unit").map(({ signal }) => this.signals[signal]);
  }
}
