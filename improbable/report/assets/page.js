// One document's page.
"use strict";

const [CUT_BEFORE, CUT_AFTER] = [1, 2];

function pageOf(entry, page, overview, entries) {
  const passage = passagesIn(page.excerpt);
  const { tf, idf, norm } = overview.weighing;
  const variant = tf === "raw" && idf === "plain" && norm === "none" ? "" : ` (${tf} tf, ${idf} idf, norm: ${norm})`;
  const trigramCount = page.trigrams.reduce((sum, { members }) => sum + members.length, 0);
  const limit = (count) => (count >= overview.mostPhrases ? ` The first ${count} are shown.` : "");
  const finding = (row, ...details) =>
    el("li", {},
      el("div", { class: "finding" }, el("h3", {}, el("bdi", {}, row.phrase)), details),
      el("blockquote", { dir: "auto" }, passage(row)));
  const note = (text) => el("p", { class: "note" }, text);
  const sections = [
    ["key-phrases", "Key phrases", `What it is about.${limit(page.keyPhrases.length)}`,
      "It has no key phrase.",
      page.keyPhrases.map((row) => finding(row, gauge(row.score / page.keyPhrases[0].score, `score ${decimal(row.score, 2)}`)))],
    ["trigrams", "Least frequent trigrams",
      `Its least probable runs of three words. Those that overlap are merged.${limit(trigramCount)}`,
      "None of its lines has three terms.",
      page.trigrams.map((row) => finding(row, note(rarity(row)), row.members.length > 1 && membersOf(row)))],
    ["terms", "Top terms", `Frequent here and missing from other documents, by tf-idf${variant}.`,
      "No term scores above 0: none is missing from any other document.",
      page.terms.map((row) => finding(row,
        gauge(row.score / page.terms[0].score, `tf-idf ${decimal(row.score, 2)}`),
        note(`${plural(row.tf, "time")} here · in ${plural(row.df, "document")}`)))],
    ["similar", "Similar documents", "By the cosine of their tf-idf vectors.",
      "No other document shares a term that counts.",
      entry.similar().map(({ other, cosine }) => el("li", {},
        el("div", { class: "finding" }, gauge(cosine, `cosine ${decimal(cosine, 3)}`)), documentLink(entries[other])))],
  ];
  const source = page.record ? `${page.file}, record ${formatted(page.record)}` : page.file;
  return [
    el("header", {},
      el("h1", { dir: "auto", tabindex: -1 }, nameOf(entry)),
      el("p", { class: "byline" }, separated([...bylineOf(entry), plural(page.length, "term"), source], DOT)),
      el("p", { class: "opening", dir: "auto" }, passage(page.opening[0])),
      el("nav", { class: "contents", "aria-label": "On this page" }, sections.map(([id, title]) => jumpTo(id, title)))),
    sections.map(([id, title, about, none, items]) =>
      el("section", { id },
        el("h2", { tabindex: -1 }, title),
        note(items.length ? about : none),
        el("ol", { class: id === "similar" ? "findings documents" : "findings" }, items))),
  ];
}

// Offsets count the bytes of the excerpt's UTF-8.
function passagesIn(excerpt) {
  const bytes = new TextEncoder().encode(excerpt);
  const text = (from, to) => new TextDecoder().decode(bytes.subarray(from, to));
  const flowing = (words) =>
    words.replace(/\r\n?/g, "\n").split(/\n[^\S\n]*\n\s*/).map((paragraph, place) =>
      [place > 0 && el("span", { class: "pilcrow" }, " "), paragraph.replace(/\s+/g, " ")]);
  return ({ low, start, end, high, cuts }) => [
    cuts & CUT_BEFORE && "…\u00a0",
    flowing(text(low, start).trimStart()),
    end > start && el("mark", {}, flowing(text(start, end))),
    flowing(text(end, high).trimEnd()),
    cuts & CUT_AFTER && "\u00a0…",
  ];
}

const rarity = ({ rank, score }) => `rank ${formatted(rank)} · log p ${decimal(score, 2)}`;

function membersOf({ phrase, members }) {
  const words = phrase.split(" ");
  return el("details", { class: "note" },
    el("summary", {}, `super SIP of ${members.length} trigrams`),
    el("ul", {}, members.map((member) =>
      el("li", {}, el("bdi", {}, words.slice(member.word, member.word + 3).join(" ")), el("span", {}, rarity(member))))));
}

function gauge(share, label) {
  const bar = el("span");
  bar.style.width = `${Math.round(100 * (share || 0))}%`;
  return el("p", { class: "note score" }, el("span", { class: "gauge", "aria-hidden": "true" }, bar), label);
}

// A button, since the address's fragment is taken by the document's id.
function jumpTo(id, title) {
  const button = el("button", { type: "button" }, title);
  button.addEventListener("click", () => {
    byId(id).scrollIntoView();
    byId(id).querySelector("h2").focus({ preventScroll: true });
  });
  return button;
}
