// Matching a query with a document's names and phrases, by the rules of improbable/retrieval/folding.py.
"use strict";

const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed]/g;
const PLAINER = { ł: "l", ø: "o", đ: "d", ħ: "h", ٱ: "ا", ى: "ي", ی: "ي", ک: "ك", ة: "ه", æ: "ae", œ: "oe" };
const ELISIONS = "c|d|j|l|m|n|s|t|qu|jusqu|lorsqu|puisqu|quoiqu|all|dall|dell|nell|sull|quell|quest|un";
const KOREAN_PARTICLE = "들?(?:에게서|에게|에서|한테|께서|으로서|으로써|으로|로서|로써|부터|까지|보다|처럼|마다|조차|이나|이다|입니다|이며|[에로와과만])?[은는이가을를의도만]?";
const ELIDING = ["ca", "fr", "it", "none"];
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]\p{M}*/gu;
const JOINED = new RegExp(`^(?:${ELISIONS})['’ʼ]|['’ʼ]s$|(?<=[가-힣]{2})${KOREAN_PARTICLE}$`, "gi");
// How well a word is matched, from best to worst.
const [WHOLE, INFLECTED, BEGUN, INSIDE, ABSENT] = [0, 1, 2, 3, 4];

const foldings = new Map([..."йїўЙЇЎ"].map((letter) => [letter, letter.toLowerCase()]));

function foldCharacter(character) {
  if (!foldings.has(character)) {
    const bare = character.normalize("NFD").replace(OPTIONAL_MARKS, "").normalize("NFC");
    foldings.set(character, bare.toLowerCase().toUpperCase().toLowerCase().replace(/./gu, (each) => PLAINER[each] ?? each));
  }
  return foldings.get(character);
}

// Folded words, with a blank on either side of each. Where a script has no blanks, each letter stands as a word.
function wordsOf(text, apostrophe = "") {
  const lines = ` ${text.normalize("NFKC").replace(/['’ʼ]/g, apostrophe).replaceAll("\n", " \n ")} `;
  // Several times quicker, for a list of 100,000.
  if (!/[^\0-\x7f]/.test(lines)) return lines.toLowerCase().replace(/[^a-z0-9\n]{2,}|[^a-z0-9\n ]/g, " ");
  const folded = lines.replace(/\u0640|(?!\u200b)\p{Cf}/gu, "").replace(/[^\0-\x7f]/gu, foldCharacter).toLowerCase();
  return folded.replace(UNSPACED, " $& ").replace(/[^\p{L}\p{M}\p{N}\n]+/gu, " ");
}

// "l'homme" is both one word and two.
const indexOf = (text) => wordsOf(text) + (/['’ʼ]/.test(text) ? `\n${wordsOf(text, " ")}` : "");

// One word of a query, or a quoted phrase. A leading minus excludes it.
class Clause {
  constructor(sign, text, isQuoted) {
    this.excludes = sign === "-";
    this.worst = isQuoted || this.excludes ? INFLECTED : INSIDE;
    this.typed = wordsOf(text).trim();
    this.bare = wordsOf(text.replace(JOINED, "")).trim();
    const singular = this.bare.replace(/(?<=\p{L}{2}[^s\d])s$/u, "");
    const forms = `(?:${this.typed}|(?:${singular}|${singular.replace(/(?<=[sxz]|[cs]h)e$/, "")})(?:e?s|${KOREAN_PARTICLE}))`;
    this.core = singular.slice(0, Math.max(1, singular.length - 1));
    this.inflected = new RegExp(` ${forms} `);
    this.elided = new RegExp(` (?:${ELISIONS})${forms} `);
  }

  match(index, language) {
    if (!index.includes(this.core)) return ABSENT;
    const how = index.includes(` ${this.typed} `) ? WHOLE
      : this.inflected.test(index) || (ELIDING.includes(language) && this.elided.test(index)) ? INFLECTED
      : index.includes(` ${this.bare}`) ? BEGUN
      : index.includes(this.bare) ? INSIDE : ABSENT;
    return how > this.worst ? ABSENT : how;
  }
}

class Query {
  constructor(text) {
    const clauses = [...text.matchAll(/([-+]?)(?:["“„]([^"“”]*)["“”]?|(\S+))/g)]
      .map(([, sign, phrase, word]) => new Clause(sign, phrase ?? word, phrase !== undefined))
      .filter(({ bare }) => bare);
    this.text = text;
    this.wanted = clauses.filter(({ excludes }) => !excludes);
    this.unwanted = clauses.filter(({ excludes }) => excludes);
    this.together = ` ${this.wanted.map(({ typed }) => typed).join(" ")} `;
  }

  // More for each word that the text has, and more for a better match.
  likeness(text, language) {
    const index = indexOf(text);
    return this.wanted.reduce((sum, clause) => sum + ABSENT - clause.match(index, language), 0);
  }

  // The matching entries, best first, and how many of them have every word whole.
  select(entries) {
    if (!this.wanted.length && !this.unwanted.length) {
      const signs = this.text.replaceAll('"', "").trim();
      const found = signs ? entries.filter(({ id, title }) => id.includes(signs) || title.includes(signs)) : entries;
      return { found, whole: found.length };
    }
    const ranked = entries.map((entry) => this.rank(entry)).filter(({ how }) => how < ABSENT);
    const better = ranked.filter(({ how }) => how < INSIDE);
    const found = (better.length ? better : ranked).sort((a, b) => a.order - b.order).map(({ entry }) => entry);
    return { found, whole: ranked.filter(({ how }) => how < BEGUN).length };
  }

  // Among matches of one kind: the very id, then words in a name, then words side by side, then exact spellings.
  rank(entry) {
    entry.names ??= indexOf([entry.id, entry.title, entry.author].join("\n"));
    entry.index ??= entry.names + "\n" + indexOf([entry.keyPhrases, entry.trigrams, entry.terms].join("\n"));
    if (entry.id === this.text) return { entry, how: WHOLE, order: -1 };
    const worstIn = (index) => Math.max(WHOLE, ...this.wanted.map((clause) => clause.match(index, entry.language)));
    const how = this.unwanted.some((clause) => clause.match(entry.index, entry.language) < ABSENT) ? ABSENT : worstIn(entry.index);
    if (how === ABSENT) return { how };
    const kind = Math.max(how, INFLECTED);
    return { entry, how, order: 8 * kind + 4 * (worstIn(entry.names) > kind) + 2 * !entry.index.includes(this.together) + (how > WHOLE) };
  }
}
