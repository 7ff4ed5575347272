"""A web page's visible text, in the lines and paragraphs that a browser would show."""

from collections.abc import Iterator
from typing import BinaryIO

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from improbable.readers.decoding import to_utf8
from improbable.readers.file import Document, File, Item
from improbable.readers.html_nesting import limit_nesting
from improbable.readers.limits import read_whole

_UNSEEN = {
    *("script", "style", "template", "noscript", "noembed", "noframes", "title", "desc", "metadata"),
    *("iframe", "audio", "video", "canvas", "datalist", "rp"),
}
_PREFORMATTED = {"pre", "textarea", "listing", "xmp", "plaintext"}
_BLOCKS = {
    *("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "blockquote", "address", "center", "hgroup"),
    *("article", "aside", "footer", "header", "main", "nav", "search", "section", "figure", "figcaption"),
    *("ul", "ol", "li", "dl", "dt", "dd", "menu", "dir", "table", "caption", "tr", "td", "th"),
    *("form", "fieldset", "legend", "button", "option", "details", "summary", "dialog", "text"),
    "body",
}
_HIDDEN = ", ".join(
    [
        "[hidden]",
        *(f'[style*="{rule}" i]' for rule in ("display:none", "display: none")),
        *(f'[style*="{rule}" i]' for rule in ("visibility:hidden", "visibility: hidden")),
    ]
)

# Line ends in the source are only blanks, so the page's real ones are marked with a control until those have gone.
_BREAK = "\x1e"


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    page = to_utf8(read_whole(stream, file.options), file.options.encoding, is_html=True)
    yield Document(file.name, visible_text(page), file.source, file.member)


def parse(page: bytes) -> LexborHTMLParser:
    # With events, each change to the tree would visit all that lies below it.
    return LexborHTMLParser(limit_nesting(page, _BLOCKS), options=LexborDocumentOptions.WO_EVENTS)


def visible_text(page: bytes) -> bytes:
    """Both in UTF-8. A blank line stands between blocks, and `<br>` ends a line."""
    body = parse(page).body
    if body is None:  # A page of frames.
        return b""
    for node in body.css(_HIDDEN):
        if node.tag != "body":  # A page that hides itself does so only until its scripts have run.
            node.decompose(recursive=False)
    preformatted = []
    for node in [node for node in body.traverse() if node.tag not in _BLOCKS]:
        tag = node.tag
        if tag in _UNSEEN:
            node.decompose(recursive=False)
        elif tag in _PREFORMATTED:
            preformatted.append(node)
        elif tag == "br":
            node.replace_with(_BREAK)
        else:
            node.unwrap(delete_empty=True)
    # Only blocks are left, so once neighbours are merged each run of text lies between two edges of blocks.
    body.merge_text_nodes()
    done: set[int] = set()
    for node in preformatted:
        for inner in [] if node.mem_id in done else list(node.traverse(include_text=True)):
            if inner.is_text_node:
                inner.replace_with(inner.text().replace("\n", _BREAK))
            else:
                done.add(inner.mem_id)
    return body.text(separator=_BREAK * 2, skip_empty=True).replace("\n", " ").replace(_BREAK, "\n").encode()
