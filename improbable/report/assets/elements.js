// Building the page. Users' text enters it only as text nodes and attribute values, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const formatted = (number) => number.toLocaleString("en");
const plural = (count, noun) => `${formatted(count)} ${noun}${count === 1 ? "" : "s"}`;
const decimal = (number, places) => number.toFixed(places).replace("-", "−");

const note = (...text) => el("p", { class: "note" }, text);
const place = (id, content) => fill(byId(id), {}, [byId(id).replaceChildren(), content]);

function button(label, action) {
  const node = el("button", { type: "button" }, label);
  node.addEventListener("click", action);
  return node;
}

// An address holds what narrows the list, and the document or group that is open. An empty id is still an id.
const addressOf = (parts) =>
  `#${new URLSearchParams(Object.entries(parts).filter(([name, value]) => value || (name === "doc" && value === "")))}`;

const nameOf = (entry) => entry.title || entry.id.trim() || JSON.stringify(entry.id);
const linesOf = (text) => (text ? text.split("\n") : []);

// The author, the date, and the id where the title has taken its place.
const bylineOf = (entry) => [entry.author, entry.date.slice(0, 10), entry.title && entry.id].filter(Boolean);

const languageName = (code) => (code === "none" ? "Unknown language" : new Intl.DisplayNames("en", { type: "language" }).of(code));

// Right to left if a third of the letters are. A browser would go by the first, and Hebrew or Arabic often starts with a Latin name.
function directionOf(text) {
  const leftward = text.match(/(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/gu)?.length;
  return leftward && 3 * leftward >= text.match(/\p{L}/gu).length ? "rtl" : "ltr";
}

// An element of users' text.
function written(tag, attributes, ...children) {
  const node = el(tag, attributes, children);
  node.dir = directionOf(node.textContent);
  return node;
}

const DOT = "\u00a0· ";

const separated = (parts, separator) =>
  parts.map((part, place) => [place > 0 && separator, written("bdi", {}, part)]);

// Data files hold a table as an object of columns, and a column of lists as its bounds and items.
function rowOf(table, place) {
  if (Array.isArray(table)) return table[place];
  if (table.bounds) {
    const first = table.bounds[place];
    return Array.from({ length: table.bounds[place + 1] - first }, (_, item) => rowOf(table.items, first + item));
  }
  const row = {};
  for (const name in table) row[name] = rowOf(table[name], place);
  return row;
}
