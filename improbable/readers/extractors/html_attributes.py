"""Bounding the attributes of one tag, since the HTML parser compares each with all those before it."""

import re

MAX_ATTRIBUTES = 1000
# A page is looked into only if it goes this far without a tag's start, or without a tag's end.
_STRETCH_BYTES = 1 << 14

# As the HTML standard's tokeniser finds them.
_ATTRIBUTE = rb"""(?:[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+)"""
_TAG = re.compile(rb"(<[a-zA-Z][^\s/>]*+%s{0,%d}+)(%s*+)" % (_ATTRIBUTE, MAX_ATTRIBUTES, _ATTRIBUTE))
_SOME = re.compile(rb"%s{1,%d}+" % (_ATTRIBUTE, MAX_ATTRIBUTES))


def limit_attributes(page: bytes) -> bytes:
    """The page, with a tag's excess moved to empty tags after it. Nothing is cut, as it may be script and no tag."""
    stretches = (page[at - _STRETCH_BYTES : at] for at in range(_STRETCH_BYTES, len(page), _STRETCH_BYTES))
    if all(b"<" in stretch and b">" in stretch for stretch in stretches):
        return page
    return _TAG.sub(lambda tag: tag[1] + _SOME.sub(rb"><wbr \g<0>", tag[2]) if tag[2] else tag[0], page)
