// Moving a view by dragging it, by the arrow keys, and by Ctrl with the wheel.

const DRAG_PIXELS = 6; // A click may slip this far.
const KEY_PIXELS = 40;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** While `movable()`, `pan` hears of each move in pixels. `zoom` hears of 1 or −1, and the event. */
function allowMoving(element, { movable, pan, zoom }) {
  let grip = null;
  element.addEventListener("pointerdown", ({ isPrimary, x, y }) => {
    grip = isPrimary && movable() ? { x, y, moved: false } : null;
  });
  element.addEventListener("pointermove", ({ buttons, pointerId, x, y }) => {
    if (!grip || buttons !== 1) return;
    if (!grip.moved && Math.hypot(x - grip.x, y - grip.y) <= DRAG_PIXELS) return;
    element.setPointerCapture(pointerId);
    pan(x - grip.x, y - grip.y);
    grip = { x, y, moved: true };
  });
  element.addEventListener("click", (event) => grip?.moved && event.stopImmediatePropagation(), {
    capture: true,
  });
  element.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || event.altKey || !movable()) return;
    event.preventDefault();
    pan(...ARROWS[event.key].map((way) => way * KEY_PIXELS));
  });
  const onWheel = (event) => {
    if (!event.ctrlKey) return; // A pinch on a touchpad also comes this way.
    event.preventDefault();
    zoom(-Math.sign(event.deltaY), event);
  };
  element.addEventListener("wheel", onWheel, { passive: false });
}
