// The list of documents, which narrows as you type or choose. Only the rows in view, and a few more, are ever made.
"use strict";

const ROWS_AT_ONCE = matchMedia("(min-width: 56rem)").matches ? 25 : 10;
const PHRASES_SHOWN = 5;
// The parts of an address that narrow the list.
const NARROWING = ["q", "in", "language", "from", "to", "phrase"];

const phrasesOf = (entry) => [entry.keyPhrases, entry.trigrams, entry.terms].flatMap(linesOf);

class DocumentList {
  constructor(entries, overview, onChange) {
    Object.assign(this, { entries, overview, input: byId("filter"), rows: byId("documents") });
    const periods = overview.periods.map(({ name }) => name);
    const choice = (name, all, values, label = String) => values.length > 1 &&
      el("select", { name, "aria-label": all }, el("option", { value: "" }, all), values.map((value) => el("option", { value }, label(value))));
    this.choices = [
      choice("in", "Any group", overview.groups.map(({ name }) => name).sort(new Intl.Collator().compare)),
      choice("language", "Any language", [...new Set(entries.map(({ language }) => language))].sort(), languageName),
      choice("from", "From the start", periods, (period) => `From ${period}`),
      choice("to", "To the end", periods, (period) => `To ${period}`),
    ].filter(Boolean);
    for (const control of [this.input, ...this.choices]) {
      control.addEventListener("input", () => {
        this.narrow({ ...this.asked, [control.name || "q"]: control.value }, this.phrase);
        onChange();
      });
    }
    place("facets", [this.choices, el("span", { id: "chosen-phrase" })]);
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.rows.querySelector("a")?.click();
    });
    byId("more").addEventListener("click", () => this.focusAfter(this.stop, this.first, this.stop + 4 * ROWS_AT_ONCE));
    byId("earlier").addEventListener("click", () => this.focusAfter(this.first - 1, this.first - 4 * ROWS_AT_ONCE, this.stop));
  }

  // `phrase` is the distinctive one that `asked` names, with the documents that have it. Returns whether anything changed.
  narrow(asked, phrase) {
    asked = Object.fromEntries(NARROWING.map((name) => [name, asked[name] ?? ""]));
    if (!phrase) asked.phrase = "";
    if (this.asked && addressOf(asked) === addressOf(this.asked)) return false;
    Object.assign(this, { asked, phrase, query: new Query(asked.q) });
    if (this.input.value !== asked.q) this.input.value = asked.q;
    for (const choice of this.choices) choice.value = asked[choice.name];
    const among = phrase ? phrase.docs.map((number) => this.entries[number]) : this.entries;
    const { found, whole } = this.query.select(among.filter((entry) => this.admits(entry)));
    this.found = found;
    this.show(0, ROWS_AT_ONCE);
    const isNarrowed = addressOf(asked) !== "#";
    place("chosen-phrase", phrase && el("a", { href: addressOf({ ...asked, phrase: "" }), title: "Any phrase" }, "With ", written("bdi", {}, phrase.phrase), " ×"));
    place("matches", isNarrowed && this.told(whole));
    place("trend", (phrase || asked.q) && found.length > 1 && trendOf(this.overview.periods, phrase, found, asked));
    return true;
  }

  admits({ groups, language, periods: [period] }) {
    const { asked, overview } = this;
    const name = overview.periods[period]?.name;
    return (!asked.in || groups.some((group) => overview.groups[group].name === asked.in))
      && (!asked.language || language === asked.language)
      && (!asked.from || name >= asked.from) && (!asked.to || name <= asked.to);
  }

  told(whole) {
    const rest = this.found.length - whole;
    const counted = !this.found.length ? "No document matches."
      : `${formatted(whole || rest)} of ${plural(this.entries.length, "document")}`
        + (!rest ? "." : whole ? `, then ${formatted(rest)} with a longer word.` : ", with a longer word.");
    return [counted, this.asked.q && [" This looks at names and listed phrases; ", el("code", {}, "improbable search"), " reads whole texts."]];
  }

  show(first, stop) {
    [this.first, this.stop] = [Math.max(first, 0), Math.min(stop, this.found.length)];
    const counts = this.phrase && new Map(this.phrase.docs.map((number, place) => [number, this.phrase.counts[place]]));
    place("documents", this.found.slice(this.first, this.stop).map((entry) =>
      el("li", {}, documentLink(entry, this.asked, this.query, counts && plural(counts.get(entry.number), "use")))));
    byId("earlier").hidden = !this.first;
    byId("more").hidden = this.stop === this.found.length;
    byId("more").textContent = `Show more (${formatted(this.found.length - this.stop)} left)`;
  }

  focusAfter(row, first, stop) {
    this.show(first, stop);
    this.rows.children[row - this.first]?.firstChild.focus();
  }

  // Its link, which is made if need be.
  reveal(entry) {
    const row = this.found.indexOf(entry);
    if (row < 0) return null;
    if (row < this.first || row >= this.stop + 4 * ROWS_AT_ONCE) this.show(row - ROWS_AT_ONCE, row + ROWS_AT_ONCE);
    if (row >= this.stop) this.show(this.first, row + ROWS_AT_ONCE);
    return this.rows.children[row - this.first].firstChild;
  }

  // Returns whether the key was taken.
  step(by) {
    const stops = [...byId("home").querySelectorAll(".documents a, #filter")];
    const place = stops.indexOf(document.activeElement);
    if (place < 0 && by > 0) stops.find((stop) => stop !== this.input && stop.getBoundingClientRect().top > 0)?.focus();
    else if (place < 0) return false;
    else if (place + by < stops.length) stops[place + by]?.focus();
    else if (this.stop < this.found.length) this.focusAfter(this.stop, this.first, this.stop + ROWS_AT_ONCE);
    return true;
  }
}

// The phrases most like the query go first. Those that repeat the title, or each other, are left out.
function documentLink(entry, asked, query, remark) {
  const likeness = new Map(phrasesOf(entry).map((phrase) => [phrase, query?.likeness(phrase, entry.language) ?? 0]));
  const shown = [];
  for (const phrase of [...likeness.keys()].sort((a, b) => likeness.get(b) - likeness.get(a))) {
    const isSaid = (said) => wordsOf(said).includes(wordsOf(phrase));
    if (shown.length < PHRASES_SHOWN && !shown.some(isSaid) && (likeness.get(phrase) || !isSaid(entry.title))) shown.push(phrase);
  }
  const isBest = (phrase) => likeness.get(phrase) > 0 && likeness.get(phrase) === likeness.get(shown[0]);
  return rowLink({ doc: entry.id, ...asked }, nameOf(entry), [remark, ...bylineOf(entry)].filter(Boolean),
    shown.map((phrase) => (isBest(phrase) ? el("mark", {}, phrase) : phrase)));
}

function rowLink(address, name, byline, phrases) {
  return written("a", { href: addressOf(address) },
    written("bdi", { class: "name" }, name), " ",
    byline.length > 0 && el("span", { class: "byline" }, separated(byline, DOT)),
    written("span", { class: "phrases" }, separated(phrases, DOT)));
}
