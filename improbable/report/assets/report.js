// Loading the data, and going between the list (#q=…), a document (#doc=…) and a group (#group=…).
"use strict";

const improbable = {
  received: new Map(),
  loading: new Map(),

  receive(name, value) {
    this.received.set(name, value);
  },

  load(name) {
    if (!this.loading.has(name)) {
      this.loading.set(name, new Promise((resolve, reject) => {
        const script = el("script", { src: `${document.body.dataset.folder}/${name}.js` });
        const fail = () => {
          this.loading.delete(name);
          reject(new Error(`${name}.js is missing or damaged`));
        };
        script.onload = () => (this.received.has(name) ? resolve(this.received.get(name)) : fail());
        script.onerror = fail;
        document.head.append(script);
      }));
    }
    return this.loading.get(name);
  },
};

function complain(message, retry) {
  place("trouble", [message, retry && [" ", button("Try again", retry)]]);
  byId("trouble").hidden = !message;
}

function explainFailure(error, retry) {
  console.error(error);
  byId("loading").hidden = true;
  complain(`${error.message}. If the report has been rebuilt, reload this page; if it was copied, copy its whole folder.`, retry);
}

class Report {
  constructor(overview, entries) {
    Object.assign(this, { overview, entries });
    this.list = new DocumentList(entries, overview, () => {
      history.replaceState(null, "", addressOf(this.list.asked));
      this.shown = location.hash;
      complain("");
    });
    history.scrollRestoration = "manual";
    addEventListener("hashchange", () => this.go());
    addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
    addEventListener("scroll", () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.keepPlace(), 100);
    });
    addEventListener("click", ({ target }) => {
      const link = target.closest("a");
      if (link) this.keepPlace(link);
      // A link to the present address changes nothing by itself, yet its page may have failed to load.
      if (link?.hash === location.hash && this.shown !== location.hash) this.go();
    });
  }

  // The history entry holds it, for Back and for a reload.
  keepPlace(link = document.activeElement) {
    if (this.shown !== location.hash) return;
    const state = { scroll: scrollY, rows: [this.list.first, this.list.stop], link: link.closest("main a")?.getAttribute("href") };
    if (!this.open) this.listPlace = { ...state, address: addressOf(this.list.asked) };
    history.replaceState(state, "");
  }

  go() {
    return this.route().catch((error) => {
      if (this.shown === undefined) {
        this.list.narrow({});
        this.showList();
      }
      explainFailure(error, () => this.go());
    });
  }

  async route() {
    const address = location.hash;
    const asked = Object.fromEntries(new URLSearchParams(address.slice(1)));
    const entry = "doc" in asked && this.entries.find(({ id }) => id === asked.doc);
    const group = !entry && this.overview.groups.find(({ name }) => name === asked.group);
    const uses = asked.phrase && (this.overview.groupBy || this.overview.period) && await improbable.load("uses");
    const data = entry ? await improbable.load(`pages-${entry.file}`) : group && await improbable.load("profiles");
    if (location.hash !== address) return;

    const phrase = uses && uses.key.includes(asked.phrase) && rowOf(uses, uses.key.indexOf(asked.phrase));
    const lacking = entry || group ? null : ["doc", "group", ...(phrase ? [] : ["phrase"])].find((name) => name in asked);
    complain(lacking && `This report has no ${lacking === "doc" ? "document" : lacking} “${asked[lacking]}”.`);
    const isNewList = this.list.narrow(lacking === "doc" ? { q: asked.doc } : asked, phrase);
    if (entry) this.showPage(entry, rowOf(data, data.number.indexOf(entry.number)));
    else if (group) this.showGroup(group, data[this.overview.groups.indexOf(group)]);
    else this.showList(history.state, !isNewList && this.open);
    this.shown = address;
  }

  // `left` is the document or group that the reader has come back from.
  showList(state, left) {
    const address = addressOf(this.list.asked);
    this.turnTo(null, this.overview.name, []);
    state ??= left && this.listPlace?.address === address && { ...this.listPlace, link: null };
    if (state?.rows) this.list.show(...state.rows);
    if (state) this.returnTo(state);
    else if (address === "#") scrollTo(0, 0);
    else byId("list").scrollIntoView();
    if (this.wantsFilter) this.chooseFilter();
    else if (left && !state?.link) (this.list.reveal(left) ?? this.linkTo(addressOf({ group: left.name })))?.focus();
    this.wantsFilter = false;
  }

  showPage(entry, page) {
    const { found, asked, query, phrase } = this.list;
    const isFound = found.includes(entry);
    const sought = isFound && (asked.q ? query : phrase && new Query(`"${phrase.phrase}"`));
    this.showArticle(entry, isFound ? found : this.entries, nameOf, (other) => ({ doc: other.id, ...asked }),
      pageOf(entry, page, this.overview, this.entries, asked, sought || null));
  }

  showGroup(group, profile) {
    this.showArticle(group, this.overview.groups, ({ name }) => name, ({ name }) => ({ group: name }),
      groupPageOf(group, profile, this.overview, this.entries));
  }

  showArticle(item, items, nameFor, addressFor, content) {
    const here = items.indexOf(item);
    const link = (other, rel, text) => other && el("a", { href: addressOf(addressFor(other)), rel, title: nameFor(other) }, text);
    place("page", content);
    this.turnTo(item, nameFor(item), [
      el("a", { href: addressOf(this.list.asked), rel: "up" }, "List"),
      link(items[here - 1], "prev", "← Previous"),
      link(items[here + 1], "next", "Next →"),
    ]);
    byId("page").querySelector("h1").focus({ preventScroll: true });
    this.returnTo(history.state ?? { scroll: 0 });
    const sought = !history.state && byId("sought") && (byId("page").querySelector("h1 mark, #text mark") ?? byId("sought"));
    if (sought && sought.getBoundingClientRect().bottom > innerHeight) sought.scrollIntoView({ block: "center" });
  }

  returnTo({ scroll, link }) {
    scrollTo(0, scroll);
    this.linkTo(link)?.focus({ preventScroll: true });
  }

  linkTo(address) {
    return [...byId(this.open ? "page" : "home").querySelectorAll("a")].find((link) => link.getAttribute("href") === address);
  }

  turnTo(item, title, links) {
    this.open = item;
    byId("home").hidden = Boolean(item);
    byId("page").hidden = byId("corpus-name").hidden = !item;
    if (!item) byId("page").replaceChildren();
    document.title = `${title} · Improbable`;
    place("neighbours", links);
  }

  chooseFilter() {
    this.list.input.focus();
    this.list.input.select();
  }

  // Returns whether the key was taken. Some keyboards need Shift for a slash.
  press({ key, target, altKey, ctrlKey, metaKey, shiftKey, isComposing }) {
    if (altKey || ctrlKey || metaKey || (shiftKey && key !== "/") || isComposing || target.matches("select")) return false;
    if (this.open) {
      const rel = { ArrowLeft: "prev", ArrowRight: "next", Escape: "up", "/": "up" }[key];
      const link = rel && byId("neighbours").querySelector(`[rel=${rel}]`);
      this.wantsFilter = key === "/";
      link?.click();
      return Boolean(link);
    }
    if (key === "ArrowDown" || key === "ArrowUp") return this.list.step(key === "ArrowDown" ? 1 : -1);
    if (key !== "/" || target === this.list.input) return false;
    this.chooseFilter();
    return true;
  }
}

async function start() {
  byId("loading").hidden = false;
  improbable.load("catalogue-0").catch(() => {});
  const overview = await improbable.load("corpus");
  const built = new Date(overview.built).toLocaleString("en", { dateStyle: "long", timeStyle: "short" });
  place("summary", summaryOf(overview));
  place("overview", vocabularyOf(overview));
  place("corpus-name", written("bdi", {}, overview.name));
  place("built", `Built on ${built} from ${plural(overview.files, "file")}.`);
  // Periods that are set against earlier ones are the timeline itself.
  byId("groups").hidden = !overview.groups.length || isTimeline(overview);
  byId("timeline").hidden = !overview.period;
  if (!byId("groups").hidden) place("groups", groupsOf(overview));
  if (!byId("timeline").hidden) place("timeline", timelineOf(overview));
  const names = Array.from({ length: overview.catalogueFiles }, (_, number) => `catalogue-${number}`);
  const entries = [];
  for (const table of await Promise.all(names.map((name) => improbable.load(name)))) {
    table.id.forEach((_, row) => entries.push({ number: entries.length, ...rowOf(table, row), names: null, index: null }));
  }
  await new Report(overview, entries).go();
  byId("loading").hidden = true;
}

start().catch((error) => explainFailure(error, () => location.reload()));
