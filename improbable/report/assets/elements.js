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

const addressOf = (id) => `#doc=${encodeURIComponent(id)}`;
const nameOf = (entry) => entry.title.trim() || entry.id.trim() || JSON.stringify(entry.id);
const linesOf = (text) => (text ? text.split("\n") : []);

// The id, where the title has taken its place, and the author.
const bylineOf = (entry) => [entry.author, entry.title.trim() && entry.id].filter(Boolean);

const DOT = "\u00a0· ";

const separated = (parts, separator) =>
  parts.map((part, place) => [place > 0 && separator, el("bdi", {}, part)]);

// Data files hold a table as an object of columns: fractions as scaled integers, and lists as bounds and items.
function rowOf(table, place) {
  const row = {};
  for (const [name, column] of Object.entries(table)) {
    if (Array.isArray(column)) {
      row[name] = column[place];
    } else if (column.scaled) {
      row[name] = column.scaled[place] / column.scale;
    } else {
      const first = column.bounds[place];
      row[name] = Array.from({ length: column.bounds[place + 1] - first }, (_, item) => rowOf(column.items, first + item));
    }
  }
  return row;
}
