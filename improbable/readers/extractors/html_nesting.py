"""Bounding how deep a page nests, since the HTML standard's parsing takes time in proportion to depth for each tag."""

import re
from collections import Counter
from collections.abc import Collection

# Browsers stop nesting at 512 too.
MAX_DEPTH = 512
# The standard has unclosed formatting opened again in every later block, so far less of it is let pass.
_MAX_FORMATTING_DEPTH = 16
_FORMATTING = {b"b", b"big", b"code", b"em", b"font", b"i", b"nobr", b"s", b"small", b"strike", b"strong", b"tt", b"u"}
# A page of fewer tags, nearly all closed, is not looked into. Others have their depth taken every so many tags.
_FEW_TAGS, STEP_TAGS = 10_000, 256

# Tags that cannot pile up are not counted: the empty, those that hold only text, and those that the next one closes.
_TAG = re.compile(
    rb"<(?!/?(?:p|a|br|hr|img|t[dhr]|tbody|thead|tfoot|col|input|meta|link|option|script|style|title|textarea)[\s/>])"
    rb"(/?[a-z][^\s/<>]*)",
    re.IGNORECASE,
)
_TABLE_PART = re.compile(rb"</?(?:t[dhr]|caption)(?=[\s/>])", re.IGNORECASE)


def limit_nesting(page: bytes, blocks: Collection[str]) -> bytes:
    """The page, with the kinds of tag that nest too deep turned into empty ones. Its text and paragraphs stay."""
    tags = page.count(b"<")
    if tags < MAX_DEPTH or (tags < _FEW_TAGS and tags - 2 * page.count(b"</") < MAX_DEPTH):
        return page
    depths = _greatest_depths(page)
    formatting = Counter({name: depths.pop(name) for name in _FORMATTING & depths.keys()})
    flattened = _deepest(formatting, _MAX_FORMATTING_DEPTH) | _deepest(depths, MAX_DEPTH)
    if not flattened:
        return page
    empty = {name: b"<hr" if name.decode("latin-1") in blocks else b"<embed" for name in flattened}
    page = _TAG.sub(lambda tag: empty.get(tag[1].lower().lstrip(b"/"), tag[0]), page)
    return _TABLE_PART.sub(b"<hr", page) if b"table" in flattened else page


def _greatest_depths(page: bytes) -> Counter[bytes]:
    """For each kind of tag, the most that are open at once."""
    tags = _TAG.findall(page.lower())
    opened: Counter[bytes] = Counter()
    greatest: Counter[bytes] = Counter()
    for start in range(0, len(tags), STEP_TAGS):
        counts = Counter(tags[start : start + STEP_TAGS])
        for name in {tag.lstrip(b"/") for tag in counts}:
            if change := counts.get(name, 0) - counts.get(b"/" + name, 0):
                opened[name] = max(opened[name] + change, 0)
                greatest[name] = max(greatest[name], opened[name])
    return greatest


def _deepest(depths: Counter[bytes], limit: int) -> set[bytes]:
    """The fewest kinds without which the rest stay within the limit."""
    excess, names = depths.total() - limit, set()
    for name, depth in depths.most_common():
        if excess <= 0:
            break
        names.add(name)
        excess -= depth
    return names
