"""An EPUB book: its pages in reading order, without the table of contents."""

import posixpath
import re
from urllib.parse import unquote

from improbable.readers.extractors import Extracted
from improbable.readers.extractors.main_content import is_code
from improbable.readers.extractors.package import open_package, properties, read_part
from improbable.readers.extractors.titles import titled
from improbable.readers.extractors.visible_text import parse as parse_page
from improbable.readers.extractors.visible_text import remove, visible_text
from improbable.readers.extractors.xml_tree import parse
from improbable.readers.limits import Refusal, too_large
from improbable.readers.options import ReadOptions

_NOT_TEXT = (
    r"nav, .toc, .navheader, .navfooter, .pagenum, .link-target, [role=doc-pagebreak], [epub\:type=pagebreak], rt"
)
# In XHTML `<title/>` is empty, where an HTML parser would take the whole page for its text.
_SELF_CLOSED = re.compile(rb"<(?!br)(\w+)((?:\s[^<>]*)?)/>")
_ENCRYPTION = "META-INF/encryption.xml"


def extract(data: bytes, options: ReadOptions) -> Extracted:
    package, size = open_package(data, options)
    path = next(parse(package.read("META-INF/container.xml")).iter("rootfile")).attrib["full-path"]
    book = parse(read_part(package, path, options))
    pages = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.attrib["href"])))
        for item in book.iterfind("manifest/item")
        if "html" in item.get("media-type", "")
    }
    spine = dict.fromkeys(pages[key] for each in book.iterfind("spine/itemref") if (key := each.get("idref")) in pages)
    if _ENCRYPTION in package.NameToInfo:  # Books that anyone may read list their scrambled fonts there.
        locked = {unquote(each.get("URI", "")) for each in parse(package.read(_ENCRYPTION)).iter("CipherReference")}
        if not locked.isdisjoint(spine):
            raise Refusal("it is encrypted (DRM); use a copy that is not, or leave it out with --exclude")
    if sum(package.getinfo(name).file_size for name in spine) > options.max_document_bytes:
        raise too_large(options)
    text = "\n\n".join(_page_text(package.read(name)) for name in spine)
    return titled(text, *properties(book))._replace(unpacked_bytes=size)


def _page_text(page: bytes) -> str:
    if page.startswith((b"\xff\xfe", b"\xfe\xff")):  # The format allows UTF-8 and UTF-16.
        page = page.decode("utf-16").encode()
    body = parse_page(_SELF_CLOSED.sub(rb"<\1\2></\1>", page.removeprefix(b"\xef\xbb\xbf"))).body
    if body is not None:
        for node in body.css(f"pre, {_NOT_TEXT}"):
            if node.tag != "pre" or is_code(node):
                remove(node)
    return visible_text(body)
