// Choosing the picture that is whole and legible on this screen, and zooming and panning it.

// Scales. A picture's smallest text has a size of 12.
const LEGIBLE = 11 / 12;
const BARELY_LEGIBLE = 9.5 / 12; // Still better than a summary.
const LARGEST_AT_FIRST = 1.4;
const LARGEST = 4;
const ZOOM_STEP = 1.25;
const HINT_PIXELS = 30;
const SUMMARIES = { layers: "Layers", overview: "Overview" };
const DETAILS = { wires: "Every wire", parts: "Parts", buses: "Buses", ...SUMMARIES };

class Viewport {
  /** For each view that has been open: any `detail` that was chosen, and any `zoomed` view of it. */
  looks = new Map();

  /** `redraw` is called when the user chooses another picture. */
  constructor(frame, redraw) {
    Object.assign(this, { frame, redraw });
    onClick(byId("zoom-in"), () => this.zoom(Math.max(ZOOM_STEP, LEGIBLE / this.scale)));
    onClick(byId("zoom-out"), () => this.zoom(1 / ZOOM_STEP));
    onClick(byId("fit"), () => this.zoom(0));
    byId("detail").addEventListener("change", ({ target }) => this.choose(target.value));
    allowMoving(frame, {
      movable: () => Boolean(this.look.zoomed),
      pan: (right, down) => {
        const { scale, middle } = this.look.zoomed;
        this.move(scale, [middle[0] - right / scale, middle[1] - down / scale]);
      },
      zoom: (way, event) => this.zoom(ZOOM_STEP ** way, event),
    });
  }

  choose(detail) {
    Object.assign(this.look, { detail, zoomed: null });
    this.redraw();
  }

  lookOf(view) {
    const key = JSON.stringify(view.names());
    if (!this.looks.has(key)) this.looks.set(key, {});
    return this.looks.get(key);
  }

  /** Draw the view within `height` pixels, leaving `spare` of them if it is legible without. */
  show(view, acts, height, spare) {
    this.look = this.lookOf(view);
    const pictures = view.drawing?.pictures ?? [];
    const details = [...new Set(pictures.map(({ detail }) => detail))];
    byId("detail").replaceChildren(
      ...details.map((value) => make("option", { value }, DETAILS[value])),
    );
    byId("detail").hidden = details.length < 2;
    for (const id of ["zoom-in", "zoom-out", "fit"]) byId(id).disabled = !view.drawing;
    this.plan = null;
    if (!view.drawing) return this.frame.replaceChildren();

    const width = this.frame.clientWidth;
    const fitted = ({ bounds }, room = height) => Math.min(width / bounds[2], room / bounds[3]);
    const offered = details.slice(details.indexOf(view.drawing.first));
    const plan = bestPicture(
      pictures,
      this.look.detail ? [this.look.detail] : offered,
      fitted,
      width > height,
    );
    if (this.look.plan !== plan) Object.assign(this.look, { plan, zoomed: null });
    const modest = Math.max(fitted(plan, height - spare), LEGIBLE);
    this.whole = Math.min(fitted(plan), modest, LARGEST_AT_FIRST);
    // A picture that needs zooming gets the whole height to move in.
    const tall = this.whole < BARELY_LEGIBLE ? height - HINT_PIXELS : this.whole * plan.bounds[3];
    this.size = [width, tall];
    const picture = new Picture(view, plan, acts);
    Object.assign(this, { plan, svg: picture.svg });
    this.svg.style.height = `${this.size[1]}px`;
    this.frame.replaceChildren(this.svg);
    byId("detail").value = plan.detail;
    this.move(this.look.zoomed?.scale ?? 0, this.look.zoomed?.middle ?? [0, 0]);
    return picture;
  }

  /** Show the picture at a scale round a point, or as near that as leaves no empty frame. */
  move(wanted, point) {
    const { bounds } = this.plan;
    const scale = Math.min(Math.max(wanted, this.whole), LARGEST);
    const sides = this.size.map((pixels) => pixels / scale);
    const middle = point.map((place, axis) => {
      const centre = bounds[axis] + bounds[axis + 2] / 2;
      const slack = Math.max(bounds[axis + 2] - sides[axis], 0) / 2;
      return Math.min(Math.max(place, centre - slack), centre + slack);
    });
    this.svg.setAttribute(
      "viewBox",
      [...middle.map((m, axis) => m - sides[axis] / 2), ...sides].join(" "),
    );
    Object.assign(this, { scale, middle });
    this.look.zoomed = scale > 1.001 * this.whole ? { scale, middle } : null;
    this.frame.classList.toggle("cropped", Boolean(this.look.zoomed));
    byId("cropped").textContent = this.look.zoomed
      ? "Drag the diagram to see the rest, or press Fit."
      : scale < BARELY_LEGIBLE
        ? "Press + to read it."
        : this.plan.detail in SUMMARIES
          ? "Click a grey block to see inside it."
          : "";
  }

  /** Change the scale, and keep the middle, or the place of an event, where it is. */
  zoom(factor, event = null) {
    if (!this.plan) return;
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    const off = event ? [event.x - left - width / 2, event.y - top - height / 2] : [0, 0];
    const scale = Math.min(Math.max(this.scale * factor, this.whole), LARGEST);
    this.move(
      scale,
      this.middle.map((m, axis) => m + off[axis] / this.scale - off[axis] / scale),
    );
  }
}

/** The most detailed picture that is legible, or else the one that comes nearest. */
function bestPicture(pictures, details, fitted, landscape) {
  const largest = (some) => some.reduce((a, b) => (fitted(b) > fitted(a) ? b : a));
  const best = details.map((detail) => {
    const fits = pictures.filter((picture) => picture.detail === detail);
    const preferred = fits.filter(({ fit }) => (landscape ? fit !== "downward" : fit === "wide"));
    return preferred.find((picture) => fitted(picture) >= LEGIBLE) ?? largest(fits);
  });
  const drawn = best.filter(({ detail }) => !(detail in SUMMARIES));
  const reaching = (some, scale) => some.find((picture) => fitted(picture) >= scale);
  return (
    reaching(drawn, LEGIBLE) ??
    reaching(drawn, BARELY_LEGIBLE) ??
    reaching(best, LEGIBLE) ??
    largest(best)
  );
}
