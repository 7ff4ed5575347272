"""XML: a feed's entries, a list of records, or one document, with what TEI, JATS and DocBook state about it."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

import orjson

from improbable.readers.extractors import Extracted, web_page
from improbable.readers.extractors.titles import titled
from improbable.readers.extractors.visible_text import text_without
from improbable.readers.extractors.xml_tree import first_line, line_of, parse, text_of
from improbable.readers.options import ReadOptions


class Vocabulary(NamedTuple):
    """Where a kind of document keeps things, as paths from its root."""

    titles: tuple[str, ...]
    authors: tuple[str, ...]
    dates: tuple[str, ...]
    left_out: frozenset[str]


_TEI = Vocabulary(
    ("teiHeader//titleStmt/title",),
    ("teiHeader//titleStmt/author", "teiHeader//sourceDesc//author"),
    tuple(f"teiHeader//{place}//date" for place in ("creation", "correspAction", "sourceDesc", "publicationStmt")),
    # `fw` is a running head, `del` is struck out, and `rdg` is another manuscript's reading.
    frozenset(["teiHeader", "facsimile", "standOff", "fw", "del", "rdg", "figDesc", "formula", "egXML", "eg"]),
)
_JATS = Vocabulary(
    ("front//article-title",),
    ("front//contrib/name", "front//contrib/string-name"),
    ("front//pub-date/year",),
    frozenset(["journal-meta", "ref-list", "math", "tex-math", "code", "object-id"]),
)
_HEADS = (".", "info", "articleinfo", "bookinfo", "head", "header", "meta", "metadata")
_OTHER = Vocabulary(
    tuple(f"{head}/title" for head in _HEADS),
    tuple(f"{head}/{name}" for head in _HEADS for name in ("author", "authorgroup/author", "creator")),
    tuple(f"{head}/{name}" for head in _HEADS for name in ("date", "pubdate")),
    frozenset(["programlisting", "indexterm", "script", "style", "binary", "math"]),
)
_BLOCKS = frozenset(["p", "para", "head", "title", "note", "footnote", "item", "listitem", "cell", "entry", "td", "li"])
_CORRECTIONS = {"sic", "abbr", "orig"}
_SITE_INDEXES = ("urlset", "sitemapindex", "OpenSearchDescription")
_TEI_ROOTS = ("TEI", "TEI.2")


def extract(data: bytes, options: ReadOptions) -> Extracted | list[Extracted] | bytes | str:
    """One document, several, records as JSON Lines, or the kind of a file that is passed over."""
    root = parse(data, is_utf8=True)
    if root.tag in ("rss", "feed") or (root.tag == "RDF" and root.find("channel") is not None):
        return list(_entries(root))
    if root.tag in _SITE_INDEXES:
        return "index file"
    if root.tag == "html":
        return web_page.extract(data, options)
    if root.tag == "teiCorpus":
        return [_tei(text) for text in root.iter() if text.tag in _TEI_ROOTS]
    if root.tag in _TEI_ROOTS:
        return _tei(root)
    if root.find("front/article-meta") is not None:
        return _document(root, _JATS)
    return _records(root, options) or _document(root, _OTHER)


def _tei(root: Element) -> Extracted:
    for choice in root.iter("choice"):  # Of a misprint and its correction, the correction.
        choice[:] = [each for each in choice if each.tag not in _CORRECTIONS][:1] or choice[:1]
        for each in choice:
            each.tag, each.tail, choice.text = "seg", None, None
    return _document(root, _TEI)


def _document(root: Element, vocabulary: Vocabulary) -> Extracted:
    authors = next(filter(None, map(root.findall, vocabulary.authors)), [])
    dates = (each.get("when") or line_of(each) for path in vocabulary.dates for each in root.iterfind(path))
    metadata = {"author": list(map(line_of, authors)), "date": next(filter(None, dates), None)}
    title = first_line(root, *vocabulary.titles)
    for front in root.iterfind("front/article-meta"):
        front[:] = front.findall("abstract")
    for field in [*authors, *(each for path in vocabulary.dates for each in root.findall(path)[:1])]:
        del field[:]
        field.text = None
    return titled(text_of(root, vocabulary.left_out, _BLOCKS), title, metadata)


def _entries(feed: Element) -> Iterator[Extracted]:
    """RSS's items or Atom's entries."""
    owners = [line_of(name) for name in feed.iterfind("author/name")]
    for entry in feed.findall("entry") or feed.iter("item"):
        texts = (
            _markup(each) for tag in ("encoded", "content", "description", "summary") for each in entry.findall(tag)
        )
        authors = entry.findall("author/name") or entry.findall("creator") or entry.findall("author")[:1]
        links = (
            each.get("href") or each.text for each in entry.findall("link") if each.get("rel") in (None, "alternate")
        )
        metadata = {
            "author": list(map(line_of, authors)) or owners,
            "date": first_line(entry, "published", "pubDate", "date", "updated"),
            "link": next(links, None),
            "category": [each.get("term") or line_of(each) for each in entry.findall("category")],
        }
        title = entry.find("title")
        heading = _markup(title) if title is not None and "html" in title.get("type", "") else line_of(title)
        yield titled(next(filter(None, texts), ""), heading, metadata)


def _markup(element: Element) -> str:
    """A feed holds HTML either escaped or as elements."""
    if element.get("type") == "text":
        return (element.text or "").strip()
    page = (element.text or "") + "".join(tostring(child, "unicode", method="html") for child in element)
    return text_without(page.encode(), "pre").strip()


def _records(root: Element, options: ReadOptions) -> bytes:
    """The root's children, if they are of one kind and most have a field that --text-field names."""
    wanted = {name.strip().split(".")[0].casefold() for name in options.text_field.split(",")}
    holders = [
        each for each in root if any(name.casefold() in wanted for name in (*each.attrib, *(part.tag for part in each)))
    ]
    kind = root.findall(holders[0].tag) if holders else []
    is_list = 2 * len(holders) > len(kind) and 2 * len(kind) >= len(root)
    return b"\n".join(orjson.dumps(_fields(each)) for each in kind) if is_list else b""


def _fields(record: Element) -> dict[str, Any]:
    """A child's fields are named as `revision.text`, and a repeated one is a list."""
    fields: dict[str, list[str]] = {name.rpartition("}")[2]: [value] for name, value in record.attrib.items()}
    for child in record:
        fields.setdefault(child.tag, []).append(text_of(child, (), _BLOCKS) if len(child) else child.text or "")
        for part in child:
            fields.setdefault(f"{child.tag}.{part.tag}", []).append(text_of(part, (), _BLOCKS))
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}
