// The list of documents, which filters as you type. Only the rows in view, and a few more, are ever made.
"use strict";

const ROWS_AT_ONCE = matchMedia("(min-width: 56rem)").matches ? 25 : 10;
const PHRASES_SHOWN = 5;

// As the tokeniser folds text, so that "Brown's Elite" finds "browns elite".
const folded = (text) => text.normalize("NFKC").replaceAll("İ", "i").toLowerCase().replace(/['’ʼ\u00ad\u0640]/g, "");

const phrasesOf = (entry) => [entry.keyPhrases, entry.trigrams, entry.terms].flatMap(linesOf);

class DocumentList {
  constructor(entries, onFilter) {
    this.entries = entries;
    this.query = null;
    this.input = byId("filter");
    this.rows = byId("documents");
    this.input.addEventListener("input", () => {
      this.filter(this.input.value);
      onFilter(this.input.value);
    });
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.rows.querySelector("a")?.click();
    });
    byId("more").addEventListener("click", () => this.showMore(4 * ROWS_AT_ONCE)?.querySelector("a").focus());
  }

  filter(query) {
    if (query === this.query) return;
    this.query = query;
    if (this.input.value !== query) this.input.value = query;
    const whole = folded(query).trim();
    const words = whole.match(/[\p{L}\p{M}\p{N}]+/gu) ?? (whole ? [whole] : []);
    this.words = words;
    this.found = words.length ? this.matching(query, whole, words) : this.entries;
    this.rows.replaceChildren();
    this.showMore(ROWS_AT_ONCE);
    byId("matches").textContent = !words.length ? ""
      : this.found.length ? `${formatted(this.found.length)} of ${plural(this.entries.length, "document")}`
      : "No document matches. To look through whole texts, use improbable search.";
  }

  // Every word must occur. The very id comes first, then documents that have the words side by side.
  matching(query, whole, words) {
    const [exact, together, apart] = [[], [], []];
    const phrase = words.join(" ");
    for (const entry of this.entries) {
      const { id, title, author, keyPhrases, trigrams, terms } = entry;
      const text = (entry.folded ??= folded([id, title, author, keyPhrases, trigrams, terms].join("\n")));
      if (words.every((word) => text.includes(word))) {
        (id === query ? exact : text.includes(whole) || text.includes(phrase) ? together : apart).push(entry);
      }
    }
    return [...exact, ...together, ...apart];
  }

  // Returns the first of the new rows.
  showMore(count) {
    const shown = this.rows.children.length;
    const rows = this.found.slice(shown, shown + count).map((entry) => el("li", {}, documentLink(entry, this.words)));
    this.rows.append(...rows);
    const left = this.found.length - shown - rows.length;
    byId("more").hidden = !left;
    byId("more").textContent = `Show more (${formatted(left)} left)`;
    return rows[0];
  }

  step(by) {
    const stops = [this.input, ...this.rows.querySelectorAll("a")];
    const place = stops.indexOf(document.activeElement);
    if (place < 0) return false;
    if (place + by >= 0) (stops[place + by] ?? this.showMore(ROWS_AT_ONCE)?.querySelector("a"))?.focus();
    return true;
  }
}

// The phrases that hold the most of the words go first. Those that repeat the title, or each other, are left out.
function documentLink(entry, words = []) {
  const hits = (phrase) => words.filter((word) => folded(phrase).includes(word)).length;
  const shown = [];
  for (const phrase of phrasesOf(entry).sort((a, b) => hits(b) - hits(a))) {
    const isSaid = (said) => folded(said).includes(folded(phrase));
    if (shown.length < PHRASES_SHOWN && !shown.some(isSaid) && (hits(phrase) || !isSaid(entry.title))) shown.push(phrase);
  }
  const isBest = (phrase) => hits(phrase) > 0 && hits(phrase) === hits(shown[0]);
  const byline = bylineOf(entry);
  return el("a", { href: addressOf(entry.id) },
    el("span", { class: "name" }, el("bdi", {}, nameOf(entry))),
    byline.length > 0 && el("span", { class: "byline" }, separated(byline, DOT)),
    el("span", { class: "phrases" }, separated(shown.map((phrase) => (isBest(phrase) ? el("mark", {}, phrase) : phrase)), DOT)));
}
