// Zooming and panning the diagram, which starts as large as fits but never too small to read.

const SMALLEST_TEXT = 11; // Pixels.
const ZOOM_STEP = 1.25;
const DRAG_PIXELS = 5; // A click may slip this far.

class Viewport {
  constructor(frame) {
    this.frame = frame;
    onClick(byId("zoom-in"), () => this.zoom(this.scale * ZOOM_STEP));
    onClick(byId("zoom-out"), () => this.zoom(this.scale / ZOOM_STEP));
    onClick(byId("fit"), () => this.zoom(this.fitted()));
    frame.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey || !this.svg) return; // A pinch on a touchpad also comes this way.
        event.preventDefault();
        const { left, top } = frame.getBoundingClientRect();
        this.zoom(
          this.scale * ZOOM_STEP ** -Math.sign(event.deltaY),
          event.clientX - left,
          event.clientY - top,
        );
      },
      { passive: false },
    );
    this.allowDragging();
    addEventListener("resize", () => this.resize());
  }

  /** Start on a new diagram, or on none, with its first unit or part in view. */
  show(svg) {
    Object.assign(this, { svg, chosen: null });
    for (const id of ["zoom-in", "zoom-out", "fit"]) byId(id).disabled = !svg;
    this.resize();
    this.frame.scrollTo(0, 0);
    const nodes = [...this.frame.querySelectorAll(".unit, .box")].map((node) =>
      node.getBoundingClientRect(),
    );
    const [first] = nodes.sort((a, b) => a.left + a.top / 4 - (b.left + b.top / 4));
    const { top, right, height } = this.frame.getBoundingClientRect();
    if (first) this.frame.scrollTo(first.right - right + 20, first.top - top - height / 4);
  }

  /** The scale at which all of the diagram is in view. */
  fitted() {
    const { width, height } = this.svg.viewBox.baseVal;
    const tallest = parseFloat(getComputedStyle(this.frame).maxHeight) || Infinity;
    return Math.min((this.frame.offsetWidth - 2) / width, (tallest - 2) / height, 1.5);
  }

  resize() {
    const { frame, svg } = this;
    if (svg) {
      const sizes = [...svg.querySelectorAll("text")].map((text) =>
        Number(text.getAttribute("font-size")),
      );
      this.scale =
        this.chosen ?? Math.max(this.fitted(), SMALLEST_TEXT / Math.min(...new Set(sizes)));
      svg.style.width = `${this.scale * svg.viewBox.baseVal.width}px`;
    }
    const cropped =
      frame.scrollWidth > frame.clientWidth + 1 || frame.scrollHeight > frame.clientHeight + 1;
    frame.classList.toggle("cropped", cropped);
    byId("cropped").textContent = cropped
      ? "The diagram goes on beyond this frame: drag it, or press Fit."
      : "";
  }

  /** Change the scale, and keep one spot of the frame on the same part of the diagram. */
  zoom(scale, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const { scrollLeft, scrollTop } = this.frame;
    this.chosen = Math.min(Math.max(scale, this.fitted() / 2), 4);
    const factor = this.chosen / this.scale;
    this.resize();
    this.frame.scrollTo((scrollLeft + x) * factor - x, (scrollTop + y) * factor - y);
  }

  /** A finger scrolls the frame by itself, but a mouse needs this. */
  allowDragging() {
    const { frame } = this;
    let grip = null;
    frame.addEventListener("pointerdown", ({ pointerType, target, x, y }) => {
      const onDiagram = pointerType === "mouse" && target !== frame; // The frame has the scroll bars.
      grip = onDiagram ? { x, y, left: frame.scrollLeft, top: frame.scrollTop } : null;
    });
    frame.addEventListener("pointermove", ({ buttons, pointerId, x, y }) => {
      if (!grip || buttons !== 1) return;
      grip.moved ||= Math.hypot(x - grip.x, y - grip.y) > DRAG_PIXELS;
      if (!grip.moved) return;
      frame.setPointerCapture(pointerId);
      frame.scrollTo(grip.left + grip.x - x, grip.top + grip.y - y);
    });
    frame.addEventListener("click", (event) => grip?.moved && event.stopPropagation(), {
      capture: true,
    });
  }
}
