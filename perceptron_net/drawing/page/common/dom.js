// Making elements. Children go in as nodes or as text, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function make(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function makeShape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function onClick(element, act) {
  element.addEventListener("click", act);
  return element;
}

/** The sentences that apply, as one text. */
function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}

function counted(number) {
  return number.toLocaleString("en");
}
