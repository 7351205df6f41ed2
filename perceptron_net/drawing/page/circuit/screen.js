// Sharing out the screen, so that what belongs together is in view together.

const PORTS_SHARE = 0.3; // Ports that take more of the screen's height go beneath the diagram.
const DIAGRAM_SHARE = 0.55; // The diagram has this much, however long the heading.
const FOOT = 8; // Pixels left beneath it.

const isSticky = (element) => getComputedStyle(element).position === "sticky";

/** The `height` that the diagram may have, and how much to `spare` for a panel beneath it. */
function roomForDiagram() {
  const main = document.querySelector("main");
  main.classList.toggle("no-side", !byId("side").querySelector("section:not([hidden])"));
  main.classList.remove("crowded");
  main.classList.toggle("crowded", byId("ports").offsetHeight > PORTS_SHARE * innerHeight);
  const top = byId("picture").getBoundingClientRect().top + scrollY;
  const beneath = !isSticky(byId("side")) && byId("side").querySelector("section:not([hidden])");
  return {
    height: Math.max(innerHeight - top - FOOT, DIAGRAM_SHARE * innerHeight),
    spare: beneath ? beneath.offsetHeight + FOOT : 0,
  };
}

/** Tell the styles how much of the screen's top is covered by what stays there. */
function measureCover() {
  const [ports, plane] = [byId("ports"), byId("regions")].map((element) =>
    isSticky(element) ? element.offsetHeight : 0,
  );
  // A side that is too tall to stay whole scrolls until its foot is in view.
  const side = Math.min(ports + FOOT, innerHeight - byId("side").offsetHeight);
  const { style } = document.documentElement;
  for (const [name, pixels] of Object.entries({ ports, plane, "side-top": side }))
    style.setProperty(`--${name}`, `${pixels}px`);
}
