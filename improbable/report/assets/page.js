// One document's page.
"use strict";

const [CUT_BEFORE, CUT_AFTER] = [1, 2];
// An opening's text starts this many bytes after its title.
const AFTER_TITLE = 2;

// `sought` is the query that led here, if one did. The phrase most like it gets the id "sought".
function pageOf(entry, page, overview, entries, asked, sought) {
  const [opening] = page.opening;
  const { passage, marked } = passagesIn(opening.whole ? unwrapped(page.excerpt) : page.excerpt);
  const heading = written("h1", { tabindex: -1 }, nameOf(entry));
  const text = el("div", { id: "text", lang: entry.language });
  const highlight = (rows) => {
    const title = el("span", {}, marked(opening.low, opening.start - AFTER_TITLE, rows));
    if (entry.title && title.textContent.trim() === entry.title) heading.replaceChildren(title);
    text.replaceChildren(written("p", {}, marked(opening.start, opening.high, rows)));
  };
  const likeness = (phrase) => sought?.likeness(phrase, entry.language) ?? 0;
  const best = [...page.keyPhrases, ...page.trigrams, ...page.terms].sort((a, b) => likeness(b.phrase) - likeness(a.phrase))
    .find(({ phrase }) => likeness(phrase) > (opening.whole ? 0 : likeness(nameOf(entry))));
  const usual = best ? [best] : page.keyPhrases;
  if (opening.whole) highlight(usual);

  const finding = (row, leadsOn, ...details) => {
    const phrase = leadsOn ? el("a", { href: addressOf({ q: `"${row.phrase}"` }), title: "Other documents with this phrase" }, row.phrase) : row.phrase;
    const item = el("li", row === best ? { id: "sought" } : {},
      el("div", { class: "finding" }, el("h3", { lang: entry.language }, written("bdi", {}, phrase)), details),
      !opening.whole && written("blockquote", { lang: entry.language }, passage(row)));
    if (opening.whole) {
      for (const event of ["mouseenter", "focusin"]) item.addEventListener(event, () => highlight([row]));
      for (const event of ["mouseleave", "focusout"]) item.addEventListener(event, () => highlight(usual));
    }
    return item;
  };
  const trigramCount = page.trigrams.reduce((sum, { members }) => sum + members.length, 0);
  const limit = (count) => (count >= overview.mostPhrases ? ` The first ${count} are shown.` : "");
  const sections = [
    ["key-phrases", "Key phrases",
      `What it is about. The score rises with a phrase's use here and its rarity elsewhere, and compares phrases only within a document.${limit(page.keyPhrases.length)}`,
      "It has no key phrase.",
      page.keyPhrases.map((row) => finding(row, true, gauge(row.score / page.keyPhrases[0].score, `score ${decimal(row.score, 2)}`)))],
    ["trigrams", "Least frequent trigrams",
      "Its least probable runs of three words. log p is the logarithm of the chance of drawing the three from the corpus: the lower, the rarer. "
      + `Those that overlap are merged into a super SIP (statistically improbable phrase).${limit(trigramCount)}`,
      "None of its lines has three terms.",
      page.trigrams.map((row) => finding(row, false, note(rarity(row)), row.members.length > 1 && membersOf(row)))],
    ["terms", "Top terms", "Frequent here and rare in other documents of its language, by tf-idf. Stop words are left out.",
      "It has only words that are common in its language.",
      page.terms.map((row) => finding(row, row.df > 1,
        gauge(row.score / page.terms[0].score, `tf-idf ${decimal(row.score, 2)}`),
        note(`${plural(row.tf, "time")} here · in ${plural(row.df, "document")}`)))],
    ["similar", "Similar documents", "By the telling terms that they share. A cosine runs from 0, for none, to 1 for a copy.",
      "No other document shares a term that counts.",
      page.similar.map((row) => neighbourOf(row, entries, asked))],
  ];
  const source = page.record ? `${page.file}, record ${formatted(page.record)}` : page.file;
  const groups = entry.groups.map((group) => overview.groups[group].name).map((name) => el("a", { href: addressOf({ group: name }) }, name));
  const byline = bylineOf(entry).filter((part) => !groups.some(({ textContent }) => textContent === part));
  return [
    el("header", {}, heading,
      el("p", { class: "byline" }, separated([...groups, ...byline, page.length && languageName(entry.language), plural(page.length, "term"), source].filter(Boolean), DOT)),
      !opening.whole && written("p", { class: "opening", lang: entry.language }, passage(opening)),
      !page.length && el("p", { class: "notice" }, page.excerpt.trim() ? "This document has no words." : "This document is empty."),
      page.length && !opening.whole && el("nav", { class: "contents", "aria-label": "On this page" }, sections.map(([id, title]) => jumpTo(id, title)))),
    el("div", opening.whole ? { class: "whole" } : {},
      opening.whole && text,
      page.length && el("div", {}, sections.map(([id, title, about, none, items]) =>
        el("section", { id },
          el("h2", { tabindex: -1 }, title),
          note(items.length ? about : none),
          el("ol", { class: id === "similar" ? "findings documents" : "findings" }, items))))),
  ];
}

function neighbourOf({ other, id, score, shared, copies }, entries, asked) {
  const entry = entries[other];
  const terms = el("span", { class: "phrases" }, el("span", { class: "note" }, "Both have "), separated(shared.split(", "), ", "));
  const link = entry ? documentLink(entry, asked) : el("div", {}, written("bdi", { class: "name" }, id), el("span"));
  link.lastChild.replaceWith(terms);
  return el("li", {},
    el("div", { class: "finding" }, gauge(score, `cosine ${decimal(score, 2)}`),
      copies > 0 && note(`and ${formatted(copies)} near-${copies === 1 ? "copy" : "copies"} of it`)),
    link);
}

const flowing = (words) =>
  words.replace(/\r\n?/g, "\n").split(/\n[^\S\n]*\n\s*/).map((paragraph, place) =>
    [place > 0 && el("span", { class: "pilcrow" }, " "), paragraph.replace(/\s+/g, " ")]);

// Joins the lines of hard-wrapped prose, and keeps every offset.
const unwrapped = (text) => text.replace(/(?<=.{35}[^\s.!?:])\r?\n(?! {3}|\t|\s*\n)/g, (end) => " ".repeat(end.length));

// Offsets count the bytes of the excerpt's UTF-8.
function passagesIn(excerpt) {
  const bytes = new TextEncoder().encode(excerpt);
  const text = (from, to) => new TextDecoder().decode(bytes.subarray(from, to));
  return {
    passage: ({ low, start, end, high, cuts }) => [
      cuts & CUT_BEFORE && "…\u00a0",
      flowing(text(low, start).trimStart()),
      end > start && el("mark", {}, flowing(text(start, end))),
      flowing(text(end, high).trimEnd()),
      cuts & CUT_AFTER && "\u00a0…",
    ],
    // A stretch as it was written, with these rows' phrases highlighted.
    marked(done, stop, rows) {
      const parts = [];
      for (const { start, end } of [...rows].sort((a, b) => a.start - b.start)) {
        if (start < done || end <= start || end > stop) continue;
        parts.push(text(done, start), el("mark", {}, text(start, end)));
        done = end;
      }
      return [parts, text(done, stop).trimEnd()];
    },
  };
}

const rarity = ({ rank, score }) => `rank ${formatted(rank)} · log p ${decimal(score, 2)}`;

function membersOf({ phrase, members }) {
  const words = phrase.split(" ");
  return el("details", { class: "note" },
    el("summary", {}, `super SIP of ${members.length} trigrams`),
    el("ul", {}, members.map((member) =>
      el("li", {}, written("bdi", {}, words.slice(member.word, member.word + 3).join(" ")), el("span", {}, rarity(member))))));
}

function gauge(share, label) {
  const bar = el("span");
  bar.style.width = `${Math.round(100 * (share || 0))}%`;
  return el("p", { class: "note score" }, el("span", { class: "gauge", "aria-hidden": "true" }, bar), label);
}

// A button, since the address's fragment is taken by the document's id.
const jumpTo = (id, title) => button(title, () => {
  byId(id).scrollIntoView();
  byId(id).querySelector("h2").focus({ preventScroll: true });
});
