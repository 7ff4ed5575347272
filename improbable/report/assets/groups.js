// Groups and periods: their distinctive phrases, and charts of them.
"use strict";

const GROUPS_AT_FIRST = matchMedia("(min-width: 40rem)").matches ? 12 : 6;
const PERIODS_AT_FIRST = 7;

const perMillion = (count, terms) => (terms ? (1e6 * count) / terms : 0);
const rounded = (number) => number.toLocaleString("en", { maximumSignificantDigits: 2 });
const phraseLink = ({ key, phrase }) =>
  el("a", { href: addressOf({ phrase: key }), title: "The documents that have this phrase" }, written("bdi", {}, phrase));

// A list of the first few items, and a button for the others.
function firstFew(attributes, items, few, label, rowFor) {
  const list = el("ol", attributes, items.slice(0, items.length > few + 2 ? few : undefined).map(rowFor));
  const more = list.children.length < items.length && button(label, () => {
    list.append(...items.slice(few).map(rowFor));
    list.children[few].querySelector("a").focus({ preventScroll: true });
    more.remove();
  });
  return [list, more];
}

function groupsOf({ groups, groupBy, against, allGroups }) {
  const row = ({ name, documents, phrases }) =>
    el("li", {}, rowLink({ group: name }, name, [plural(documents, "document")], phrases.length ? phrases : ["–"]));
  return [
    el("h2", {}, `By ${groupBy}`),
    note(`What each says more than ${othersOf(against)}.`, allGroups > groups.length && ` These are ${groups.length} of ${formatted(allGroups)}.`),
    firstFew({ class: "documents cards" }, groups, GROUPS_AT_FIRST, `Show all ${formatted(groups.length)}`, row),
  ];
}

const othersOf = (against) => ({ rest: "the other documents do", earlier: "earlier documents did" })[against] ?? `${against} does`;

const isTimeline = ({ groupBy, against, period }) => against === "earlier" && groupBy.toLowerCase() === period;

function timelineOf(overview) {
  const { periods, period: unit } = overview;
  const row = (period) => el("li", {},
    el("div", { class: "finding" },
      el("h3", {}, el("a", { href: addressOf(isTimeline(overview) ? { group: period.name } : { from: period.name, to: period.name }) }, period.name)),
      note(plural(period.documents, "document"))),
    el("ul", { class: "novelties" }, period.phrases.map((phrase) =>
      el("li", {}, phraseLink(phrase), bars(periods, ratesOf(periods, phrase), period)))));
  const eventful = periods.filter(({ phrases }) => phrases.length).reverse();
  return [
    el("h2", {}, "Timeline"),
    chart(periods, periods.map(({ documents }) => documents), `Documents in each ${unit}`, (name) => ({ from: name, to: name })),
    note(!eventful.length ? `No ${unit} has a phrase that stands out from the earlier ones.`
      : `What was new: phrases that a ${unit} uses more than earlier ones did, each with its rate over all the ${unit}s.`
        + (eventful[0] === periods.at(-1) ? "" : ` Nothing stands out after ${eventful[0].name}.`)),
    firstFew({ class: "findings" }, eventful, PERIODS_AT_FIRST, `Show all ${eventful.length}`, row),
  ];
}

const ratesOf = (periods, { overTime }) => periods.map(({ terms }, place) => perMillion(overTime[place], terms));

function bars(periods, values, chosen, linkTo) {
  const most = Math.max(...values);
  return el("div", { class: "bars", ...(!linkTo && { "aria-hidden": "true" }) }, periods.map((period, place) => {
    const bar = el("span", chosen && period !== chosen ? { class: "faint" } : {});
    bar.style.height = values[place] ? `max(2px, ${(100 * values[place]) / most}%)` : 0;
    const title = `${period.name}: ${values[place] < 10 ? rounded(values[place]) : formatted(Math.round(values[place]))}`;
    return linkTo ? el("a", { href: addressOf(linkTo(period.name)), title, tabindex: -1 }, bar) : el("span", { title }, bar);
  }));
}

function chart(periods, values, caption, linkTo) {
  const most = Math.max(...values);
  const named = periods.length <= 8 && periods[0].name.length < 8 ? periods : [periods[0], periods.at(-1)];
  return el("figure", { class: "chart" },
    el("figcaption", { class: "note" }, `${caption}; the most is ${most < 10 ? rounded(most) : formatted(Math.round(most))}`),
    bars(periods, values, null, linkTo),
    el("div", { class: named === periods ? "note axis each" : "note axis" }, named.map(({ name }) => el("span", {}, name))));
}

// Of a distinctive phrase, or else of the documents that were found.
function trendOf(periods, phrase, found, asked) {
  if (periods.length < 2) return null;
  const linkTo = (name) => ({ ...asked, from: name, to: name });
  if (phrase) return chart(periods, ratesOf(periods, phrase), "Uses in a million terms, in all documents", linkTo);
  const counts = periods.map(() => 0);
  for (const entry of found) for (const period of entry.periods) counts[period] += 1;
  return chart(periods, counts, "Documents found", linkTo);
}

function groupPageOf(group, profile, overview, entries) {
  const { periods, groupBy, against } = overview;
  const finding = (row) => el("li", {},
    el("div", { class: "finding" },
      el("h3", {}, phraseLink(row)),
      note(`${plural(row.count, "time")} in ${plural(row.documents, "document")} here · ${formatted(row.otherCount)} elsewhere`),
      periods.length > 1 && bars(periods, ratesOf(periods, row))),
    el("div", {},
      written("blockquote", {}, row.passage.map(([text, isMarked]) => (isMarked ? el("mark", {}, text) : flowing(text.replaceAll("\n", "\n\n"))))),
      entries[row.doc] && note(el("a", { href: addressOf({ doc: entries[row.doc].id, in: group.name }) }, separated([entries[row.doc].date.slice(0, 10), nameOf(entries[row.doc])].filter(Boolean), DOT)))));
  return [
    el("header", {},
      written("h1", { tabindex: -1 }, group.name),
      el("p", { class: "byline" }, separated([groupBy, el("a", { href: addressOf({ in: group.name }) }, plural(group.documents, "document")), plural(group.terms, "term")], DOT))),
    el("div", { class: "columns group" },
      el("section", { id: "distinctive" },
        el("h2", {}, "Distinctive phrases"),
        note(profile.phrases.length ? `What it says more than ${othersOf(against)}, most telling first.` : "No phrase stands out. It may be too small, or have nothing to be compared with.",
          profile.phrases.length > 0 && periods.length > 1 && ` The bars show each one's rate from ${periods[0].name} to ${periods.at(-1).name}.`),
        el("ol", { class: "findings stacked" }, profile.phrases.map(finding))),
      profile.phrases.length > 0 && el("aside", {},
        el("h2", {}, "Here and elsewhere"),
        ratesPlotOf(profile.phrases),
        el("h2", {}, "Typical documents"),
        note("Those that use its phrases most."),
        el("ol", { class: "documents", id: "typical" }, profile.typical.map((number) => el("li", {}, documentLink(entries[number], { in: group.name })))))),
  ];
}

// A row for each phrase, with its two rates on a logarithmic scale. A rate of 0 has a place of its own, on the left.
function ratesPlotOf(phrases) {
  const rates = phrases.map(({ count, size, otherCount, otherSize }) => [perMillion(otherCount, otherSize), perMillion(count, size)]);
  const logs = rates.flat().filter(Boolean).map(Math.log10);
  const least = Math.floor(Math.min(...logs));
  const most = Math.max(Math.ceil(Math.max(...logs)), least + 1);
  const across = (rate) => (rate ? 14 + (80 * (Math.log10(rate) - least)) / (most - least) : 2);
  const at = (rate, attributes, text) => {
    const node = el("span", attributes, text);
    node.style.left = `${across(rate)}%`;
    return node;
  };
  const ticks = [0, ...Array.from({ length: most - least + 1 }, (_, power) => 10 ** (least + power))];
  const label = (tick) => tick.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 1 });
  return el("figure", { id: "rates" },
    el("p", { class: "note legend" }, el("span", { class: "dot here" }), " here ", el("span", { class: "dot" }), " elsewhere"),
    el("div", { class: "rates" },
      phrases.map(({ phrase }, row) => {
        const [other, own] = rates[row];
        const line = at(other, { class: "gap" });
        line.style.width = `${across(own) - across(other)}%`;
        const title = `${rounded(own)} in a million terms here, ${rounded(other)} elsewhere`;
        return [el("span", {}, written("bdi", {}, phrase)), el("div", { role: "img", title },
          ticks.slice(1).map((tick) => at(tick, { class: "rule" })), line, at(other, { class: "dot" }), at(own, { class: "dot here" }))];
      }),
      el("span"), el("div", { class: "note" }, ticks.map((tick) => at(tick, { class: "tick" }, label(tick))))),
    el("figcaption", { class: "note" }, "Uses in a million terms, on a logarithmic scale"));
}
