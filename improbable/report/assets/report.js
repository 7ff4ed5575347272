// Loading the data, and going between the list (#q=…) and a document (#doc=…).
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
        const fail = () => reject(new Error(`${name}.js is missing or damaged`));
        script.onload = () => (this.received.has(name) ? resolve(this.received.get(name)) : fail());
        script.onerror = fail;
        document.head.append(script);
      }));
    }
    return this.loading.get(name);
  },
};

function complain(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

function explainFailure(error) {
  console.error(error);
  complain(`${error.message}. If the report has been rebuilt, reload this page; if it was copied, copy its whole folder.`);
}

const place = (id, content) => fill(byId(id), {}, [byId(id).replaceChildren(), content]);

class Report {
  constructor(overview, entries) {
    this.overview = overview;
    this.entries = entries;
    this.listScroll = 0;
    this.list = new DocumentList(entries, () => history.replaceState(null, "", this.listAddress()));
    history.scrollRestoration = "manual";
    addEventListener("hashchange", () => this.route().catch(explainFailure));
    addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
  }

  listAddress() {
    return this.list.query ? `#q=${encodeURIComponent(this.list.query)}` : "#";
  }

  async route() {
    const address = location.hash;
    const asked = new URLSearchParams(address.slice(1));
    const entry = asked.has("doc") && this.entries.find(({ id }) => id === asked.get("doc"));
    complain(asked.has("doc") && !entry ? `This report has no document “${asked.get("doc")}”.` : "");
    if (!entry) return this.showList(asked.get("q") ?? asked.get("doc") ?? "");
    const pages = await improbable.load(`pages-${entry.file}`);
    if (location.hash === address) this.showPage(entry, rowOf(pages, pages.number.indexOf(entry.number)));
  }

  showList(query) {
    this.list.filter(query);
    this.turnTo("home", `${this.overview.name} · Improbable`, "#", []);
    scrollTo(0, this.listScroll);
    const link = this.open && [...this.list.rows.querySelectorAll("a")].find(({ hash }) => hash === addressOf(this.open.id));
    (this.wantsFilter ? this.list.input : link)?.focus();
    this.open = this.wantsFilter = null;
  }

  showPage(entry, page) {
    if (!this.open) this.listScroll = scrollY;
    this.open = entry;
    const listed = this.list.found?.includes(entry) ? this.list.found : this.entries;
    const here = listed.indexOf(entry);
    const link = (other, rel, text) => other && el("a", { href: addressOf(other.id), rel, title: nameOf(other) }, text);
    place("page", pageOf(entry, page, this.overview, this.entries));
    this.turnTo("page", `${nameOf(entry)} · Improbable`, this.listAddress(), [
      el("a", { href: this.listAddress() }, "List"),
      link(listed[here - 1], "prev", "← Previous"),
      link(listed[here + 1], "next", "Next →"),
    ]);
    scrollTo(0, 0);
    byId("page").querySelector("h1").focus({ preventScroll: true });
  }

  turnTo(view, title, home, links) {
    for (const id of ["home", "page"]) byId(id).hidden = id !== view;
    if (view === "home") byId("page").replaceChildren();
    byId("corpus-name").hidden = view === "home";
    document.title = title;
    byId("home-link").href = home;
    place("neighbours", links);
  }

  // Returns whether the key was taken.
  press({ key, target, altKey, ctrlKey, metaKey }) {
    if (altKey || ctrlKey || metaKey) return false;
    if (this.open) {
      const rel = { ArrowLeft: "prev", ArrowRight: "next" }[key];
      const link = key === "/" || key === "Escape" ? byId("home-link") : rel && document.querySelector(`a[rel=${rel}]`);
      this.wantsFilter = key === "/";
      link?.click();
      return Boolean(link);
    }
    if (key === "ArrowDown" || key === "ArrowUp") return this.list.step(key === "ArrowDown" ? 1 : -1);
    if (key !== "/" || target === this.list.input) return false;
    this.list.input.focus();
    return true;
  }
}

async function start() {
  improbable.load("catalogue-0").catch(explainFailure);
  const overview = await improbable.load("corpus");
  const built = new Date(overview.built).toLocaleString("en", { dateStyle: "long", timeStyle: "short" });
  place("summary", summaryOf(overview));
  place("overview", vocabularyOf(overview));
  place("corpus-name", overview.name);
  place("built", `Built on ${built} from ${plural(overview.files, "file")}.`);
  const names = Array.from({ length: overview.catalogueFiles }, (_, number) => `catalogue-${number}`);
  const entries = [];
  for (const { id, title, author, keyPhrases, trigrams, terms, file, similar } of await Promise.all(names.map((name) => improbable.load(name)))) {
    id.forEach((_, row) => entries.push({
      number: entries.length, id: id[row], title: title[row], author: author[row], file: file[row],
      keyPhrases: keyPhrases[row], trigrams: trigrams[row], terms: terms[row], folded: null,
      similar: () => rowOf({ similar }, row).similar,
    }));
  }
  await new Report(overview, entries).route();
}

start().catch(explainFailure);
